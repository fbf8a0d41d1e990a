"""Linking, saving, uploading and removing."""

import io
import unicodedata
from typing import Any

from django.db import transaction

from aicoven.covens.access import lock_coven
from aicoven.covens.audit import record_change
from aicoven.covens.models import Membership
from aicoven.crypto import digest
from aicoven.errors import InvalidRequest, TooLarge
from connections.links import FileLink, ShortLink
from figma_tools.gate import Gate
from figma_tools.linked import jobs
from figma_tools.linked.access import designs_of, library_of
from figma_tools.linked.models import MAX_TASK_CHARS, Design, Kind, Status

MAX_UPLOAD_BYTES = 256 * 1024
MAX_PER_TASK = 25
MAX_PER_COVEN = 10_000


def parse_task(text: str) -> str:
    task = " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "").split())
    if len(task) > MAX_TASK_CHARS:
        raise InvalidRequest(f"A task's name has at most {MAX_TASK_CHARS} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in task):
        raise InvalidRequest("A task's name can't hold control characters.")
    if {".", ".."} & set(task.split("/")):
        raise InvalidRequest("A task's name goes into an address, so no part of it can be . or .. alone.")
    return task


def link_design(
    gate: Gate, link: FileLink | ShortLink, *, task: str = "", kind: Kind = Kind.LINKED
) -> tuple[Design, bool]:
    """The design, and whether it is new. Linking again takes the later link's version, and retries what failed."""
    task, file, member = parse_task(task), gate.open(link), gate.caller.member
    link = file.link
    if kind == Kind.SAVED and not link.node_id:
        raise InvalidRequest("This link names no frame. In Figma, select the frame and use Copy link to selection.")
    file.peek(link.node_id)  # refuses what the account can't open and what has no layers, for no Tier 1 request
    known = file.confirm().known
    facts = {
        "vendor": link.vendor,
        "project_key": known.project_key,
        "version": link.version or known.version,
        "touched_at": "" if link.version else known.touched_at,
        "is_cited": bool(link.version),
    }
    with transaction.atomic():
        design, is_new = _add(member, kind, task, link.key, link.node_id or "", facts)
        design.failed_renders.filter(member=member).delete()
        if is_new or design.status == Status.FAILED:
            jobs.start_import(design, gate.caller)
    return design, is_new


@transaction.atomic
def upload_design(member: Membership, filename: str, data: bytes, *, task: str = "") -> tuple[Design, bool]:
    """The same text under the same task is one design, and another text never replaces it."""
    if len(data) > MAX_UPLOAD_BYTES:
        raise TooLarge(f"This file is larger than {MAX_UPLOAD_BYTES // 1024} KB. Split it into several.")
    not_text = InvalidRequest("This file isn't text in UTF-8. Save it as Markdown in UTF-8, then upload it again.")
    try:
        markdown = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise not_text from None
    if "\0" in markdown:
        raise not_text
    if not markdown.strip():
        raise InvalidRequest("This file is empty.")
    facts = {"filename": filename, "markdown": markdown}
    return _add(member, Kind.UPLOADED, parse_task(task), digest(markdown), "", facts)


@transaction.atomic
def remove_design(design: Design, *, actor: Membership) -> None:
    if Design.objects.filter(pk=design.pk).delete()[0]:
        _record("design.removed", design, actor)


def _add(
    member: Membership, kind: Kind, task: str, key: str, node_id: str, facts: dict[str, Any]
) -> tuple[Design, bool]:
    lock_coven(member.coven_id)
    design, is_new = Design.objects.update_or_create(
        coven_id=member.coven_id,
        kind=kind,
        task=task,
        key=key,
        node_id=node_id,
        defaults=facts,
        create_defaults={**facts, "added_by": member},
    )
    if is_new:
        if task and designs_of(member, task).count() > MAX_PER_TASK:
            raise TooLarge(f"A task has at most {MAX_PER_TASK} designs. Unlink one, or link their page instead.")
        if library_of(member).count() > MAX_PER_COVEN:
            raise TooLarge(f"A Library holds at most {MAX_PER_COVEN:,} designs. Unlink those of finished tasks.")
        _record(f"design.{kind}", design, member)
    return design, is_new


def _record(action: str, design: Design, actor: Membership) -> None:
    record_change(action, coven=actor.coven, user=actor.user, name=design.url or design.filename, task=design.task)
