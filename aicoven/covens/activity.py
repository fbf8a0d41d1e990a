"""Reading, exporting and pruning a coven's entries."""

import csv
import io
import json
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from django_q.tasks import async_task

from aicoven.covens.invitations import prune_invitations
from aicoven.covens.models import AuditEntry, Coven, Membership
from aicoven.covens.usage import tally_usage

PAGE_ROWS = 50
BATCH_ROWS = 2000  # read or changed in one statement, so that agents' calls get their turn at the database
PAUSE_SECONDS = 0.02  # between changes: SQLite's waiting writers poll, and would seldom find it free
# The first two are also the place from which the next batch is read.
CSV_COLUMNS = (
    *("at", "id", "action", "actor", "key_name", "run_id", "tool", "source", "file_key", "node_id", "version"),
    *("outcome", "milliseconds", "tier1_requests", "tier2_requests", "tier3_requests", "saved_requests", "detail"),
)

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


@dataclass(frozen=True)
class Page:
    entries: list[AuditEntry]
    has_older: bool


def access_entries(member: Membership) -> QuerySet[AuditEntry]:
    """Newest first. An owner sees all of the coven's entries, and a member their own."""
    entries = AuditEntry.objects.filter(coven=member.coven).order_by("-at", "-id")
    return entries if member.is_owner else entries.filter(user=member.user)


def page_of(entries: QuerySet[AuditEntry], *, before: int | None) -> Page:
    """The entries that follow the one with the id `before`. If that was pruned, so were they."""
    if before is not None:
        at = entries.filter(pk=before).values_list("at", flat=True).first()
        entries = _older(entries, at, before) if at else entries.none()
    found = list(entries[: PAGE_ROWS + 1])
    return Page(found[:PAGE_ROWS], len(found) > PAGE_ROWS)


def export_csv(entries: QuerySet[AuditEntry]) -> Iterator[str]:
    # Without the byte order mark, Excel reads the file in a local code page.
    yield "\ufeff" + _lines([CSV_COLUMNS])
    rest = entries
    while rows := list(rest.values_list(*CSV_COLUMNS)[:BATCH_ROWS]):
        yield _lines(rows)
        rest = _older(entries, *rows[-1][:2])


def prune_entries() -> None:
    """Run hourly. What the Usage chart needs is added up first."""
    for coven in Coven.objects.all():
        tally_usage(coven)
    oldest = timezone.now() - timedelta(days=settings.AICOVEN_ACTIVITY_DAYS)
    for coven_id in [None, *Coven.objects.values_list("pk", flat=True)]:
        _delete(AuditEntry.objects.filter(coven=coven_id, at__lt=oldest))
    prune_invitations()
    forget_the_deleted()


def forget_the_deleted_soon() -> None:
    async_task("aicoven.covens.activity.forget_the_deleted", save=False)


def forget_the_deleted() -> None:
    """Delete the entries of covens that are gone, which no page reaches any more, and unlink those of such users."""
    for coven_id in _gone("coven", Coven.objects.all()):
        _delete(AuditEntry.objects.filter(coven=coven_id))
    for user_id in _gone("user", User.objects.all()):
        _in_batches(AuditEntry.objects.filter(user=user_id), lambda batch: batch.update(user=None))


def _gone(field: str, living: QuerySet[Any]) -> set[Any]:
    # The entries are read first, so that whatever is created meanwhile counts as living.
    named = set(AuditEntry.objects.values_list(field, flat=True).distinct())
    return named - {None, *living.values_list("pk", flat=True)}


def _delete(entries: QuerySet[AuditEntry]) -> None:
    _in_batches(entries, lambda batch: batch.delete()[0])


def _in_batches(entries: QuerySet[AuditEntry], change: Callable[[QuerySet[AuditEntry]], int]) -> None:
    """`change` takes its batch out of `entries`, and says how many rows that was."""
    while change(AuditEntry.objects.filter(pk__in=entries.values("pk")[:BATCH_ROWS])) == BATCH_ROWS:
        time.sleep(PAUSE_SECONDS)


def _older(entries: QuerySet[AuditEntry], at: datetime, entry_id: int) -> QuerySet[AuditEntry]:
    return entries.filter(at__lte=at).exclude(at=at, id__gte=entry_id)


def _lines(rows: list[tuple[object, ...]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False) if value else ""
    return value
