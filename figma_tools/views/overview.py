"""The list of a user's covens, and each coven's front page."""

from uuid import UUID

from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from aicoven.covens.access import access_keys, access_membership
from aicoven.covens.activity import access_entries
from aicoven.covens.models import Membership
from aicoven.covens.usage import daily_usage
from aicoven.covens.views.signed_in import SignedInRequest
from connections.models import Choice
from figma_tools.views.attention import ailing_connections
from figma_tools.views.checklist import checklist_before_a_coven, checklist_of
from figma_tools.views.clients import clients_for
from figma_tools.views.rows import rows_of

RECENT_ROWS = 5


@require_safe
def home(request: SignedInRequest) -> HttpResponse:
    choices = Choice.objects.filter(coven=OuterRef("coven")).values("coven").annotate(count=Count("id")).values("count")
    memberships = list(
        request.user.memberships.select_related("coven")
        .annotate(members=Count("coven__memberships"), chosen=Subquery(choices))
        .order_by(Lower("coven__name"))
    )
    context = {
        "memberships": memberships,
        "ailing": {connection.member.coven_id for connection, _ in ailing_connections(memberships)},
        "checklist": None if memberships else checklist_before_a_coven(request.user),
    }
    return render(request, "tools/home.html", context)


@require_safe
def overview(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    member = access_membership(request.user, coven_id)
    context = {
        **_progress(member),
        "clients": clients_for(member.coven),
        "rows": rows_of(member, list(access_entries(member)[:RECENT_ROWS])),
        "chosen": member.coven.choices.count(),
        "members": member.coven.memberships.count(),
        "calls": sum(day["calls"] for day in daily_usage(member.coven, days=7).values()),
    }
    return render(request, "tools/overview.html", context)


@require_safe
def checklist(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    """Polled until every step is done."""
    return render(request, "tools/partials/checklist.html", _progress(access_membership(request.user, coven_id)))


@require_safe
def first_call(request: SignedInRequest, coven_id: UUID, key_id: UUID) -> HttpResponse:
    """Polled by a new key's page until a call with that key succeeds."""
    member = access_membership(request.user, coven_id)
    key = get_object_or_404(access_keys(member), pk=key_id)
    call = member.coven.entries.filter(key_id=key.pk).order_by("-at").first()
    return render(request, "tools/partials/first_call.html", {"member": member, "key": key, "call": call})


def _progress(member: Membership) -> dict[str, object]:
    call = access_entries(member).filter(user=member.user, key_id__isnull=False).first()
    return {"member": member, "call": call, "checklist": checklist_of(member, call)}
