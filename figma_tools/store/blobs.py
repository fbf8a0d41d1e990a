"""Renders, variables and whatever else is kept as the vendor sent it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar
from uuid import UUID

from aicoven.crypto import digest
from aicoven.errors import AICovenError
from figma_tools.store import copies, memory
from figma_tools.store.freshness import Check, Served, Wanted, obtain
from figma_tools.store.models import Copy, stamp_of
from figma_tools.store.trailing import stamp_for_blobs

T = TypeVar("T")
Fetched = Mapping[str, bytes | AICovenError]  # by subject


@dataclass(frozen=True)
class Blob:
    id: UUID
    version: str
    data: bytes

    def derive(self, name: str, compute: Callable[[bytes], T]) -> T:
        """`compute(data)`, worked out once in this process."""
        return memory.remember((self.id, name), lambda: compute(self.data), weigh=lambda _: 2 * len(self.data))


def obtain_blobs(
    check: Check,
    kind: str,
    subjects: Sequence[str],
    fetch: Callable[[list[str]], Fetched],
    *,
    version: str | None,
    wait: float,
) -> Served[dict[str, Blob]]:
    """`fetch` gets the subjects that aren't held, and leaves out any that the vendor has nothing for.

    Where it gives an error for one, the others are kept before that is raised: they have cost quota.
    """
    known = check.known
    held: dict[str, Blob] = {}

    def find(wanted: Wanted) -> dict[str, Blob] | None:
        held.update(find_blobs(check, kind, [subject for subject in subjects if subject not in held], wanted))
        return held if held.keys() == set(subjects) else None

    def fetch_missing() -> dict[str, Blob]:
        if check.failure:
            held.clear()  # unconfirmed, and the one request can carry them all
        stamp = stamp_of(version, "") if version else stamp_for_blobs(check)
        failure = None
        for subject, data in fetch([subject for subject in subjects if subject not in held]).items():
            if isinstance(data, AICovenError):
                failure = failure or data
                continue
            copy = Copy(
                file=known,
                kind=kind,
                subject=subject,
                stamp=stamp or "",
                version=version or ("" if check.failure else known.version),
                modified_at="" if version else known.touched_at,
            )
            if stamp:
                copies.save_copy(copy, data)
            held[subject] = Blob(copy.id, copy.version, data)
        if failure:
            raise failure
        return held

    lease = digest(f"{kind} {sorted(subjects)}")  # other frames needn't wait for these to be drawn
    return obtain(check, version=version, find=find, fetch=fetch_missing, lease=lease, wait=wait)


def find_blobs(check: Check, kind: str, subjects: Sequence[str], wanted: Wanted) -> dict[str, Blob]:
    held: dict[str, Blob] = {}
    for copy in copies.copies_of(check.known, kind):
        if copy.subject in subjects and copy.subject not in held and wanted(copy) and (blob := _open(copy)):
            held[copy.subject] = blob
    return held


def _open(copy: Copy) -> Blob | None:
    try:
        data = memory.remember(copy.id, lambda: copies.load_copy(copy), weigh=len)
    except FileNotFoundError:
        copies.discard(copy)
        return None
    copies.note_use(copy)
    return Blob(copy.id, copy.version, data)
