"""A coven's Library. The page itself asks no vendor: its previews follow, one request for each file in sight."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from aicoven.covens.access import access_membership
from aicoven.covens.models import AuditEntry, Membership
from aicoven.covens.names import isolated
from aicoven.covens.views.signed_in import SignedInRequest
from aicoven.errors import AICovenError, InvalidRequest, NotChosen
from connections.access import can_manage
from connections.links import ProjectLink, parse_link
from figma_tools import runner
from figma_tools.gate import Caller, Gate
from figma_tools.linked import actions, jobs, previews
from figma_tools.linked.access import Listed, library_of, list_designs
from figma_tools.linked.document import read_document
from figma_tools.linked.models import MAX_TASK_CHARS, Design, Kind
from figma_tools.linked.thumbnails import read_thumbnails, source_of

PAGE_SIZE = 12
TABS = {"designs": (Kind.LINKED, Kind.UPLOADED), "frames": (Kind.SAVED,)}


class TaskForm(forms.Form):
    task = forms.CharField(
        label="Task (optional)",
        required=False,
        widget=forms.TextInput({"placeholder": "SHOP-142", "maxlength": MAX_TASK_CHARS}),
    )

    def clean_task(self) -> str:
        try:
            return actions.parse_task(self.cleaned_data["task"])
        except InvalidRequest as error:
            raise ValidationError(str(error)) from None


class LinkForm(TaskForm):
    link = forms.CharField(
        widget=forms.TextInput(
            {"autocomplete": "off", "inputmode": "url", "placeholder": "https://www.figma.com/design/…"}
        ),
        error_messages={"required": "Paste a link. In Figma, use Copy link to selection."},
    )


class UploadForm(TaskForm):
    prefix = "upload"
    file = forms.FileField(
        label="Markdown file",
        max_length=255,
        help_text=f"UTF-8, up to {actions.MAX_UPLOAD_BYTES // 1024} KB. Every member and their agents can read it.",
        widget=forms.FileInput({"accept": ".md,.markdown,.txt,text/markdown"}),
    )


@require_safe
def library(request: SignedInRequest, coven_id: UUID, tab: str = "designs") -> HttpResponse:
    return _page(request, access_membership(request.user, coven_id), tab)


@require_POST
def add(request: SignedInRequest, coven_id: UUID, tab: str) -> HttpResponse:
    member, form, kind = access_membership(request.user, coven_id), LinkForm(request.POST), TABS[tab][0]
    if not form.is_valid():
        return _page(request, member, tab, linking=form)
    try:
        if isinstance(link := parse_link(form.cleaned_data["link"]), ProjectLink):
            raise InvalidRequest("This is a project's link. Give that of a file or a frame in it.")
        with runner.recorded(Caller(member), "link_design") as gate:
            _, is_new = actions.link_design(gate, link, task=form.cleaned_data["task"], kind=kind)
    except NotChosen:
        form.add_error("link", "That file isn’t chosen in this coven. An owner has to choose it first.")
        return _page(request, member, tab, linking=form, offers_choice=True)
    except AICovenError as refusal:
        form.add_error("link", str(refusal))
        return _page(request, member, tab, linking=form)
    done = "Saved the frame." if kind == Kind.SAVED else "Linked the design."
    messages.success(request, done if is_new else "It was in the Library already, and now has this link’s version.")
    return redirect(_address(member, kind))


@require_POST
def upload(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    member, form = access_membership(request.user, coven_id), UploadForm(request.POST, request.FILES)
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            data = file.read(actions.MAX_UPLOAD_BYTES + 1)
            actions.upload_design(member, file.name, data, task=form.cleaned_data["task"])
        except AICovenError as refusal:
            form.add_error("file", str(refusal))
        else:
            messages.success(request, f"Uploaded {isolated(file.name)}.")
            return redirect("tools:library", coven_id)
    return _page(request, member, "designs", uploading=form)


@require_POST
def remove(request: SignedInRequest, coven_id: UUID, design_id: UUID) -> HttpResponse:
    member = access_membership(request.user, coven_id)
    design = _access(member, design_id)
    actions.remove_design(design, actor=member)
    messages.success(request, "Unlinked the design." if design.kind == Kind.LINKED else "Removed it from the Library.")
    return redirect(_address(member, design.kind))


@never_cache
@require_safe
def show(request: SignedInRequest, coven_id: UUID, design_id: UUID) -> HttpResponse:
    """The document as the viewer's own agents get it."""
    member = access_membership(request.user, coven_id)
    design, context = _access(member, design_id), dict[str, Any]()
    try:
        with runner.recorded(Caller(member), "read_linked_design") as gate:
            document = read_document(gate, design)
    except AICovenError as refusal:
        context["refusal"] = refusal
    else:
        addresses = previews.preview_addresses(gate.caller, document)
        context["document"] = document
        context["markdown"] = document.markdown(addresses, addresses_note=previews.NOTE)
        # By path, since the page may be open under another of the server's names.
        paths = [address[address.index("/api/") :] for address in addresses]
        context["pictures"] = [(frame, path) for (frame, _), path in zip(document.pictures, paths, strict=True)]
    context |= {"member": member, "card": _card(member, design), "back": _address(member, design.kind)}
    return render(request, "tools/library/design.html", context)


@never_cache
@require_safe
def progress(request: SignedInRequest, coven_id: UUID, design_id: UUID) -> HttpResponse:
    member = access_membership(request.user, coven_id)
    jobs.resume_imports(library_of(member).filter(pk=design_id))
    context = {"member": member, "card": _card(member, _access(member, design_id))}
    return render(request, "tools/library/progress.html", context)


@never_cache
@require_safe
def thumbnails(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    member = access_membership(request.user, coven_id)
    try:
        asked = library_of(member).filter(pk__in=request.GET.getlist("design")[:PAGE_SIZE])
    except ValidationError:
        raise Http404 from None
    if not (found := list(asked.exclude(kind=Kind.UPLOADED))):
        raise Http404
    designs, gate = [design for design in found if source_of(design) == source_of(found[0])], Gate(Caller(member))
    try:
        context: dict[str, Any] = {"thumbnails": read_thumbnails(gate, designs)}
    except AICovenError as refusal:
        context = {"refusal": refusal, "designs": designs}
    if gate.trail.requests[1]:  # a look that spends nothing scarce would only crowd the activity
        gate.record("library_preview", AuditEntry.OK, seconds=0)
    return render(request, "tools/library/thumbnails.html", context)


def _access(member: Membership, design_id: UUID) -> Design:
    return get_object_or_404(library_of(member).select_related("added_by__user"), pk=design_id)


def _card(member: Membership, design: Design) -> Listed:
    return list_designs(Gate(Caller(member)), [design])[0]


def _address(member: Membership, kind: str) -> str:
    return reverse("tools:saved_frames" if kind == Kind.SAVED else "tools:library", args=[member.coven_id])


def _page(
    request: SignedInRequest,
    member: Membership,
    tab: str,
    *,
    linking: LinkForm | None = None,
    uploading: UploadForm | None = None,
    offers_choice: bool = False,
) -> HttpResponse:
    designs = library_of(member).filter(kind__in=TABS[tab]).select_related("added_by__user").reverse()
    if task := request.GET.get("task", "").replace("\0", ""):
        designs = designs.filter(task=task)
    page = Paginator(designs, PAGE_SIZE).get_page(request.GET.get("page"))
    counts = dict(library_of(member).order_by().values_list("kind").annotate(Count("id")))
    context = {
        "member": member,
        "is_saved": tab == "frames",
        "address": _address(member, TABS[tab][0]),
        "counts": {name: sum(counts.get(kind, 0) for kind in kinds) for name, kinds in TABS.items()},
        "task": task,
        "page": page,
        "cards": [(card, source_of(card.design)) for card in list_designs(Gate(Caller(member)), list(page))],
        "linking": linking or LinkForm(),
        "uploading": uploading or UploadForm(),
        "offers_choice": offers_choice and can_manage(member),
    }
    return render(request, "tools/library/library.html", context)
