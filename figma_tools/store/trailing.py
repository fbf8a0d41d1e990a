"""Figma's content trails an edit by seconds, while its metadata moves at once. Which state is a new copy of?"""

from datetime import timedelta

from django.utils import timezone

from connections.figma.replies import FileMeta, parse_time
from figma_tools.store.copies import copies_of
from figma_tools.store.freshness import DRAWING_LAG, EARLY, Check
from figma_tools.store.known import note_check
from figma_tools.store.models import Copy, KnownFile, stamp_of
from figma_tools.store.pack import Reply

SETTLED_AFTER = timedelta(minutes=1)  # where content and metadata still differ by then, they simply differ


def is_settling(known: KnownFile) -> bool:
    return timezone.now() - known.changed_at < SETTLED_AFTER


def stamp_for_layers(check: Check, reply: Reply) -> str:
    known = check.known
    lead = _lead(reply.last_modified, known.touched_at)
    other_version = bool(known.version) and reply.version not in ("", known.version)
    if is_settling(known) and _is_behind(known, lead, other_version):
        Copy.objects.filter(file=known, stamp=known.stamp + EARLY).delete()
        return stamp_of(reply.version, reply.last_modified)
    if check.failure:
        # The reply has told us what the check could not.
        changed = lead > 0 or (lead == 0 and other_version) or not known.is_stamped
        version, touched_at = (reply.version, reply.last_modified) if changed else (known.version, known.touched_at)
        note_check(known, FileMeta(reply.name, version, touched_at, known.editor_type))
    return known.stamp


def stamp_for_blobs(check: Check) -> str | None:
    """Only layers show whether the vendor has caught up. None while they show that it hasn't."""
    known = check.known
    if not is_settling(known) or any(map(check.is_current, layers := list(copies_of(known, Copy.LAYERS)))):
        return known.stamp
    if any(map(check.trails, layers)):
        return None
    return known.stamp + EARLY if timezone.now() - known.edited_at < DRAWING_LAG else known.stamp


def _is_behind(known: KnownFile, lead: float, other_version: bool) -> bool:
    if lead < 0 and other_version:
        return True
    # Either sign alone may be just how the two endpoints differ, so it counts only after a recent edit.
    if lead > 0 or timezone.now() - known.edited_at >= SETTLED_AFTER:
        return False
    # Nor does a gap count that settled content has shown too.
    gaps = (_lead(copy.modified_at, copy.stamp.partition("@")[2]) for copy in copies_of(known, Copy.LAYERS))
    return other_version or (lead < 0 and lead not in gaps)


def _lead(modified: str, touched: str) -> float:
    """Seconds by which the content is ahead, as precisely as both times are given. 0 where one can't be read."""
    content, meta = parse_time(modified), parse_time(touched)
    if not (content and meta):
        return 0
    if not (content.microsecond and meta.microsecond):
        content, meta = content.replace(microsecond=0), meta.replace(microsecond=0)
    return (content - meta).total_seconds()
