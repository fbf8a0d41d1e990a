"""What took seconds to work out from a copy, kept beside it so that no other process has to."""

from collections.abc import Callable
from importlib.metadata import version
from typing import TypeVar

import msgspec

from aicoven.crypto import digest
from figma_tools.store import copies
from figma_tools.store.models import Copy

T = TypeVar("T")

KIND = "derived"
RELEASE = version("aicoven")  # another may word the same design differently


def keep_derived(source: Copy, key: object, compute: Callable[[], T], shape: type[T]) -> T:
    """`compute()`, or what it gave before. The `repr` of `key` must be the same in every process."""
    subject = digest(repr((RELEASE, source.id, key)))
    for copy in Copy.objects.filter(file_id=source.file_id, kind=KIND, subject=subject):
        try:
            return msgspec.json.decode(copies.load_copy(copy), type=shape)
        except (FileNotFoundError, msgspec.DecodeError):
            copies.discard(copy)
    value = compute()
    copy = Copy(file_id=source.file_id, kind=KIND, subject=subject, stamp=source.stamp, version=source.version)
    copies.save_copy(copy, msgspec.json.encode(value))
    return value
