"""A coven's calls and vendor requests, by day."""

from collections import Counter, defaultdict
from datetime import date, datetime, timedelta

from django.db import transaction
from django.db.models import Count, DateField, Func, Max, Q, Sum
from django.utils import timezone

from aicoven.covens.access import lock_coven
from aicoven.covens.models import AuditEntry, Coven, DailyUsage

SETTLING = timedelta(minutes=5)  # far longer than an entry can wait between getting its time and being committed
MEASURES = {
    "calls": Count("id"),
    "refusals": Count("id", filter=~Q(outcome=AuditEntry.OK)),
    "tier1": Sum("tier1_requests"),
    "tier2": Sum("tier2_requests"),
    "tier3": Sum("tier3_requests"),
    "saved": Sum("saved_requests"),
}

Days = dict[date, Counter[str]]


def daily_usage(coven: Coven, *, days: int) -> Days:
    """Each of the last `days` days, oldest first, up to this moment."""
    tally_usage(coven)
    today = timezone.now().date()
    # One read gives both the sums and where they end, so that a tally meanwhile can't count anything twice.
    rows = list(coven.usage.order_by("-day")[:days])
    recent = _count(coven, since=max((row.counted_until for row in rows), default=None), until=None)
    for row in rows:
        recent[row.day].update({name: getattr(row, name) for name in MEASURES})
    return {day: recent[day] for day in (today - timedelta(days=age) for age in reversed(range(days)))}


def tally_usage(coven: Coven) -> None:
    """Add the entries that have settled since the last tally to their days."""
    since, until = _counted_until(coven), timezone.now() - SETTLING
    if not (counted := _count(coven, since=since, until=until)):
        return
    with transaction.atomic():
        if not lock_coven(coven.pk) or _counted_until(coven) != since:
            return
        for row in coven.usage.filter(day__gte=min(counted), day__lte=max(counted)):
            counted[row.day].update({name: getattr(row, name) for name in MEASURES})
        DailyUsage.objects.bulk_create(
            [DailyUsage(coven=coven, day=day, counted_until=until, **sums) for day, sums in counted.items()],
            update_conflicts=True,
            unique_fields=["coven", "day"],
            update_fields=["counted_until", *MEASURES],
        )


def _counted_until(coven: Coven) -> datetime | None:
    until: datetime | None = coven.usage.aggregate(until=Max("counted_until"))["until"]
    return until


def _count(coven: Coven, *, since: datetime | None, until: datetime | None) -> Days:
    entries = coven.entries.filter(action=AuditEntry.CALL)
    if since:
        entries = entries.filter(at__gte=since)
    if until:
        entries = entries.filter(at__lt=until)
    # Not TruncDate, which on SQLite calls into Python for every row.
    by_day = entries.values(day=Func("at", function="DATE", output_field=DateField())).annotate(**MEASURES)
    rows = by_day.values_list("day", *MEASURES)
    return defaultdict(Counter, {day: Counter(dict(zip(MEASURES, sums, strict=True))) for day, *sums in rows})
