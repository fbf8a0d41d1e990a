"""The import: a first read as whoever linked the design, so that their later reads find layers and pictures stored.

The row says what is due, and the queue only prompts. So a prompt may come twice or be lost, and a worker may die.
"""

import time
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django_q.tasks import async_task

from aicoven.covens import allowances
from aicoven.covens.leases import StillHeld, hold
from aicoven.covens.models import AuditEntry
from aicoven.errors import AICovenError, RateLimited, Unreachable
from figma_tools import signed
from figma_tools.gate import Caller, Gate
from figma_tools.linked.document import read_document
from figma_tools.linked.models import Design, Status, Step

MAX_ATTEMPTS = 5
FIRST_WAIT_SECONDS = 5
LONGEST_WAIT_SECONDS = 15 * 60
IMPORT_SECONDS = 280  # the worker stops a job at 300
PROMPT_SECONDS = 15


def start_import(design: Design, caller: Caller) -> None:
    fresh = {"status": Status.IMPORTING, "step": Step.QUEUED, "attempts": 0, "due_at": timezone.now(), "error": ""}
    fields = {**fresh, "added_by_id": caller.member.pk, "importer": signed.ids_of(caller)}
    Design.objects.filter(pk=design.pk).update(**fields)
    vars(design).update(fields)
    transaction.on_commit(partial(_prompt, design))


def resume_imports(designs: QuerySet[Design] | None = None) -> None:
    """Runs on a schedule, and whenever someone looks at an import's progress."""
    designs = Design.objects.all() if designs is None else designs
    for design in designs.filter(status=Status.IMPORTING, due_at__lte=timezone.now()).only("id"):
        if allowances.take(f"import:{design.pk}", limit=1, seconds=PROMPT_SECONDS):
            _prompt(design)


def import_design(design_id: str) -> None:
    with suppress(StillHeld), hold(f"import:{design_id}", wait=0):
        due = Design.objects.filter(pk=design_id, status=Status.IMPORTING, due_at__lte=timezone.now())
        if not (design := due.first()):
            return
        if design.attempts >= MAX_ATTEMPTS:
            fail_import(design, "The import was interrupted each time. The server's log may say why.")
        elif caller := signed.find_caller(design.importer):
            _attempt(design, Gate(caller, seconds=IMPORT_SECONDS))
        else:
            fail_import(design, "The member, key or run that linked this design has ended. Link it again.")


def fail_import(design: Design, reason: str) -> None:
    _update(design, status=Status.FAILED, error=reason)


def _attempt(design: Design, gate: Gate) -> None:
    # Counted first, so that a file that kills its worker isn't tried forever.
    _update(design, attempts=design.attempts + 1, step=Step.LAYERS)
    began, failure = time.monotonic(), None
    try:
        failure = read_document(gate, design, before_drawing=partial(_update, design, step=Step.PICTURES)).failure
    except AICovenError as error:
        failure = error
    if failure:
        _retry_or_fail(design, failure)
    gate.record("import_design", failure.kind if failure else AuditEntry.OK, seconds=time.monotonic() - began)


def _retry_or_fail(design: Design, failure: AICovenError) -> None:
    wait = max(failure.retry_after or 0, FIRST_WAIT_SECONDS * 2 ** (design.attempts - 1))
    passes = isinstance(failure, RateLimited | Unreachable) and wait <= LONGEST_WAIT_SECONDS
    if passes and design.attempts < MAX_ATTEMPTS:
        _update(design, step=Step.RETRY, due_at=timezone.now() + timedelta(seconds=wait), error=str(failure))
    else:
        fail_import(design, str(failure))


def _update(design: Design, **fields: Any) -> None:
    """Leaves alone a design that a reader has imported meanwhile."""
    Design.objects.filter(pk=design.pk).exclude(status=Status.READY).update(**fields)
    vars(design).update(fields)


def _prompt(design: Design) -> None:
    async_task(f"{__name__}.import_design", str(design.pk), save=False)
