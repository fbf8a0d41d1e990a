"""Try it: what an agent acting as this member would get for a link."""

import base64
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from aicoven import errors
from aicoven.covens.access import access_membership
from aicoven.covens.allowances import throttle
from aicoven.covens.models import Membership
from aicoven.covens.views.signed_in import SignedInRequest
from connections.access import can_manage
from connections.links import ProjectLink, parse_link
from figma_tools.gate import Caller
from figma_tools.runner import run_tool
from figma_tools.tools.tool import ToolResult
from figma_tools.views.rows import choose_url, in_words

MAX_TRIES = 60  # a minute, for each member


class TryForm(forms.Form):
    link = forms.CharField(
        label="Frame link",
        widget=forms.TextInput({"placeholder": "https://www.figma.com/design/…?node-id=1-2", "autocomplete": "off"}),
        help_text="In Figma, select a frame and choose Copy link to selection.",
    )
    depth = forms.ChoiceField(
        label="Levels",
        required=False,
        choices=[("", "Default"), *((depth, depth) for depth in range(1, 7)), ("full", "All")],
    )

    def clean_link(self) -> str:
        text: str = self.cleaned_data["link"]
        try:
            link = parse_link(text)
        except errors.InvalidRequest as exc:
            raise forms.ValidationError(str(exc)) from exc
        if isinstance(link, ProjectLink):
            raise forms.ValidationError("This is a project’s link. Paste the link of a frame in one of its files.")
        # A link to a whole file gets its outline, as an agent would be told to ask for.
        self.tool = "design_read" if getattr(link, "node_id", True) else "read_file"
        return text

    def arguments(self) -> dict[str, object]:
        link, depth = self.cleaned_data["link"], self.cleaned_data["depth"]
        if self.tool == "read_file" or not depth:
            return {"link": link}
        return {"link": link, "full": True} if depth == "full" else {"link": link, "depth": int(depth)}


def try_it(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    """Reading takes a POST, because it may spend the member's quota at Figma."""
    member = access_membership(request.user, coven_id)
    form = TryForm(request.POST or None, initial={"link": request.GET.get("link")})
    context: dict[str, object] = {"member": member, "form": form}
    if form.is_valid():
        try:
            throttle(f"tries:{member.pk}", limit=MAX_TRIES, cause=f"You can try {MAX_TRIES} links a minute.")
            context |= _shown(run_tool(Caller(member), form.tool, form.arguments()))
        except errors.AICovenError as refusal:
            fix = _fix(member, refusal, form.cleaned_data["link"])
            context |= {"refusal": refusal, "refusal_title": in_words(refusal.kind), "fix": fix}
    return render(request, "tools/try_it.html", context)


def _shown(result: ToolResult) -> dict[str, object]:
    pictures = [(picture, base64.b64encode(picture.data).decode()) for picture in result.images]
    return {"result": result, "pictures": pictures}


def _fix(member: Membership, refusal: errors.AICovenError, link: str) -> tuple[str, str] | None:
    """The label and address of the button that removes the refusal, where this member can."""
    match refusal:
        case errors.NotChosen() if can_manage(member):
            return "Choose This File…", choose_url(member, link)
        case errors.NotConnected() | errors.Forbidden():
            return "Pick an Account", reverse("connections:coven", args=[member.coven_id])
        case errors.ReconnectNeeded() | errors.MissingScope() | errors.ProjectsNeedToken():
            return "Open Connected Apps", reverse("connections:apps")
        case errors.RateLimited():
            return "See Usage", reverse("tools:usage", args=[member.coven_id])
    return None
