"""Reading, exporting and pruning a coven's entries."""

import csv
import io
import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from aicoven.covens.invitations import prune_invitations
from aicoven.covens.models import AuditEntry, Coven, Membership
from aicoven.covens.usage import tally_usage

PAGE_ROWS = 50
BATCH_ROWS = 2000  # read or deleted in one statement, so that agents' calls get their turn at the database
PAUSE_SECONDS = 0.02  # between deletions: SQLite's waiting writers poll, and would seldom find it free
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
    """Run daily. What the Usage chart needs is added up first."""
    for coven in Coven.objects.all():
        tally_usage(coven)
    oldest = timezone.now() - timedelta(days=settings.AICOVEN_ACTIVITY_DAYS)
    for coven_id in [None, *Coven.objects.values_list("pk", flat=True)]:
        delete_entries(AuditEntry.objects.filter(coven=coven_id, at__lt=oldest))
    prune_invitations()


def delete_entries(entries: QuerySet[AuditEntry]) -> None:
    while AuditEntry.objects.filter(pk__in=entries.values("pk")[:BATCH_ROWS]).delete()[0] == BATCH_ROWS:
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
