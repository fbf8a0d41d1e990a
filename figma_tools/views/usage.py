"""Usage: what a coven's agents asked for, what that cost in Figma's quota, and the waits that Figma imposed."""

from collections import Counter
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from aicoven.covens.access import access_membership
from aicoven.covens.models import Membership
from aicoven.covens.usage import daily_usage
from aicoven.covens.views.signed_in import SignedInRequest
from connections.calls import budget_of
from connections.models import Connection, Cooldown
from figma_tools.views.chart import chart_of
from figma_tools.views.file_names import file_names

SPANS = {"7": 7, "30": 30, "90": 90}
REQUESTS = {"Tier 1": "tier1", "Tier 2": "tier2", "Tier 3": "tier3", "Saved by the store": "saved"}


@require_safe
def usage(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    member = access_membership(request.user, coven_id)
    span = SPANS.get(request.GET.get("days", ""), 30)
    days = daily_usage(member.coven, days=span)
    calls = {
        day: {"Answered": sums["calls"] - sums["refusals"], "Refused or failed": sums["refusals"]}
        for day, sums in days.items()
    }
    requests = {day: {label: sums[name] for label, name in REQUESTS.items()} for day, sums in days.items()}
    context = {
        "member": member,
        "span": span,
        "spans": SPANS.values(),
        "days": [(day, sums) for day, sums in reversed(days.items()) if sums["calls"]],
        "totals": sum(days.values(), Counter[str]()),
        "calls": chart_of(calls),
        "requests": chart_of(requests),
        "waits": _waits(member),
    }
    return render(request, "tools/usage.html", context)


def _waits(member: Membership) -> list[dict[str, object]]:
    """On this coven's files and for its accounts only: a wait that another coven met is none of its business."""
    serving = Connection.objects.filter(member__coven=member.coven).select_related("account__credential")
    accounts = {
        budget_of(row.account): row.account for row in (serving if member.is_owner else serving.filter(member=member))
    }
    cooldowns = Cooldown.objects.filter(budget__in=accounts, until__gt=timezone.now()).order_by("until")
    names = file_names(member.coven, {cooldown.subject for cooldown in cooldowns})
    return [
        {
            "cooldown": cooldown,
            "name": names[cooldown.subject] or cooldown.subject,
            "account": accounts[cooldown.budget],
        }
        for cooldown in cooldowns
        if cooldown.subject in names
    ]
