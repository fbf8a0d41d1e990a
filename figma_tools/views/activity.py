"""Activity: every call and change, a page for each run, and the export."""

from datetime import UTC, date, datetime, time
from uuid import UUID

from django import forms
from django.db.models import Count, Max, Min, Q, QuerySet, Sum
from django.http import Http404, HttpResponse, HttpResponseBase, QueryDict, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from aicoven import errors
from aicoven.covens.access import access_keys, access_membership
from aicoven.covens.activity import access_entries, export_csv, page_of
from aicoven.covens.models import AuditEntry, Membership
from aicoven.covens.names import isolated
from aicoven.covens.views.signed_in import SignedInRequest
from connections.links import FileLink, parse_link
from figma_tools.registry import TOOLS
from figma_tools.views.rows import in_words, rows_of

ANY = [("", "Any")]
KINDS = sorted(error.kind for error in errors.AICovenError.__subclasses__() if hasattr(error, "kind"))


class PlaceForm(forms.Form):
    before = forms.IntegerField(required=False, min_value=0, max_value=2**63 - 1)


class FilterForm(forms.Form):
    tool = forms.ChoiceField(label="What", required=False)
    outcome = forms.ChoiceField(
        required=False,
        choices=[*ANY, (AuditEntry.OK, "OK"), ("refused", "Any but OK"), *((kind, in_words(kind)) for kind in KINDS)],
    )
    user = forms.ChoiceField(label="Member", required=False)
    key = forms.ChoiceField(required=False)
    file = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "Link or key"}))
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, member: Membership, data: QueryDict) -> None:
        super().__init__(data)
        self.member = member
        keys = access_keys(member).order_by("name")
        self._offer("tool", [("changes", "Changes of settings"), *((name, name) for name in TOOLS)])
        self._offer("key", [(str(key.pk), f"{isolated(key.name)} ({key.member.user.username})") for key in keys])
        if member.is_owner:
            fellows = member.coven.memberships.order_by("user__username").values_list("user_id", "user__username")
            self._offer("user", [(str(user_id), username) for user_id, username in fellows])
        else:
            del self.fields["user"]

    def clean_file(self) -> str:
        if not (text := self.cleaned_data["file"]):
            return ""
        try:
            link = parse_link(text)
        except errors.InvalidRequest:
            link = None
        if not isinstance(link, FileLink):
            raise forms.ValidationError("Paste a file’s link or key.")
        return link.key

    def entries(self) -> QuerySet[AuditEntry]:
        entries = access_entries(self.member)
        if not self.is_valid():
            return entries.none()
        return entries.filter(*(_condition(name, value) for name, value in self.cleaned_data.items() if value))

    def _offer(self, name: str, choices: list[tuple[str, str]]) -> None:
        self.fields[name] = forms.ChoiceField(label=self.fields[name].label, required=False, choices=ANY + choices)


@require_safe
def activity(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    member = access_membership(request.user, coven_id)
    form = FilterForm(member, request.GET)
    return render(request, "tools/activity.html", {"form": form, **_paged(request, member, form.entries())})


@require_safe
def export(request: SignedInRequest, coven_id: UUID) -> HttpResponseBase:
    member = access_membership(request.user, coven_id)
    form = FilterForm(member, request.GET)
    if not form.is_valid():
        return activity(request, coven_id)
    response = StreamingHttpResponse(export_csv(form.entries()), content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, f"{member.coven.slug}-activity.csv") or ""
    return response


@require_safe
def run(request: SignedInRequest, coven_id: UUID, run_id: UUID) -> HttpResponse:
    member = access_membership(request.user, coven_id)
    entries = access_entries(member).filter(run_id=run_id)
    totals = entries.aggregate(
        calls=Count("id"),
        began=Min("at"),
        ended=Max("at"),
        actor=Max("actor"),
        key=Max("key_name"),
        tier1=Sum("tier1_requests"),
        tier2=Sum("tier2_requests"),
        tier3=Sum("tier3_requests"),
        saved=Sum("saved_requests"),
    )
    if not totals["calls"]:
        raise Http404
    return render(request, "tools/run.html", {"run_id": run_id, "totals": totals, **_paged(request, member, entries)})


def _paged(request: SignedInRequest, member: Membership, entries: QuerySet[AuditEntry]) -> dict[str, object]:
    place = PlaceForm(request.GET)
    before = place.cleaned_data["before"] if place.is_valid() else None
    page = page_of(entries, before=before)
    older = page.entries[-1].pk if page.has_older else None
    return {"member": member, "rows": rows_of(member, page.entries), "before": before, "older": older}


def _condition(name: str, value: object) -> Q:
    refused = ~Q(outcome=AuditEntry.OK)
    match name, value:
        case "tool", "changes":
            return Q(tool="") & ~Q(action=AuditEntry.CALL)
        case "outcome", "refused":
            return refused
        case "outcome", str() if value != AuditEntry.OK:
            return refused & Q(outcome=value)  # repeats the index's condition, without which SQLite won't use it
        case "since", date() as day:
            return Q(at__gte=datetime.combine(day, time.min, UTC))
        case "until", date() as day:
            return Q(at__lte=datetime.combine(day, time.max, UTC))
    return Q(**{{"user": "user_id", "key": "key_id", "file": "file_key"}.get(name, name): value})
