"""Copies' rows and bytes. A row is written after its bytes and deleted before them, so a crash leaves no bad copy."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DatabaseError
from django.db.models import UUIDField
from django.utils import timezone

from aicoven.covens.database import Prepared, Slot, release_connection
from figma_tools.store.known import PRECISION
from figma_tools.store.models import Copy, KnownFile
from figma_tools.store.upkeep import make_room, oldest_kept

logger = logging.getLogger(__name__)

_NEWEST_FIRST = Copy.objects.order_by("-modified_at", "-created_at")
_of_kind = Prepared(lambda: _NEWEST_FIRST.filter(file_id=Slot("file", UUIDField), kind=Slot("kind")))
_of_subject = Prepared(
    lambda: _NEWEST_FIRST.filter(file_id=Slot("file", UUIDField), kind=Slot("kind"), subject=Slot("subject"))
)


def copies_of(known: KnownFile, kind: str, subjects: Sequence[str] | None = None) -> Iterator[Copy]:
    """Newest first. A file that is often edited gathers thousands of pictures, so name the subjects where possible."""
    found: Iterable[Copy]
    if subjects is None:
        found = _of_kind.lazily(file=known.pk, kind=kind)
    elif len(subjects) == 1:
        found = _of_subject.lazily(file=known.pk, kind=kind, subject=subjects[0])
    else:
        found = _NEWEST_FIRST.filter(file=known, kind=kind, subject__in=subjects)
    oldest = oldest_kept()
    return (copy for copy in found if copy.created_at > oldest)


def save_copy(copy: Copy, data: bytes) -> None:
    """A copy that can't be kept, as on a full disk, costs a later read some quota but doesn't fail this one."""
    copy.size = len(data)
    try:
        if make_room(copy.size):
            release_connection()
            default_storage.save(copy.path, ContentFile(data))
            copy.save(force_insert=True)
    except Exception as exc:  # each storage backend raises its own errors
        logger.warning("Could not keep a copy: %s", type(exc).__name__)
        if isinstance(exc, DatabaseError | OSError):
            with suppress(OSError):
                default_storage.delete(copy.path)


def load_copy(copy: Copy) -> bytes:
    """Raises FileNotFoundError where the bytes are gone or cut short, as after restoring the database alone."""
    with default_storage.open(copy.path) as stored:
        data: bytes = stored.read()
    if len(data) != copy.size:
        raise FileNotFoundError(copy.path)
    return data


def note_use(copy: Copy) -> None:
    now = timezone.now()
    if now - copy.used_at > PRECISION:
        Copy.objects.filter(pk=copy.pk).update(used_at=now)


def discard(copy: Copy) -> None:
    Copy.objects.filter(pk=copy.pk).delete()
