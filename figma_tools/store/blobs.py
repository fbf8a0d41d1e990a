"""Renders, variables and whatever else is kept as the vendor sent it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar
from uuid import UUID

from aicoven.covens import allowances
from aicoven.crypto import digest
from aicoven.errors import AICovenError, Unreachable
from figma_tools.store import copies, memory
from figma_tools.store.freshness import EARLY, Check, Served, Wanted, obtain
from figma_tools.store.models import Copy, stamp_of
from figma_tools.store.trailing import stamp_for_blobs

T = TypeVar("T")
Fetched = Mapping[str, bytes | AICovenError]  # by subject
Download = Callable[[Mapping[str, str]], Fetched]  # from addresses, by subject

ADDRESS = " address"  # ends the kind of a copy that says where an undelivered one lies
REDRAWS_A_DAY, DAY = 2, 24 * 3600


class Undelivered(Unreachable):
    """The vendor has drawn it, at the cost of quota, but the download failed, as it does behind a firewall."""

    def __init__(self, failure: Unreachable, address: str) -> None:
        super().__init__(str(failure))
        self.address = address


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
    download: Download | None = None,
) -> Served[dict[str, Blob]]:
    """`fetch` gets the subjects that aren't held, and leaves out any that the vendor has nothing for.

    Where it gives an error for one, the others are kept before that is raised: they have cost quota. With `download`,
    so is the address of one that is undelivered, and the next call tries that first.
    """
    held: dict[str, Blob] = {}
    lease = digest(f"{kind} {sorted(subjects)}")  # other frames needn't wait for these to be drawn

    def missing() -> list[str]:
        return [subject for subject in subjects if subject not in held]

    def find(wanted: Wanted) -> dict[str, Blob] | None:
        held.update(find_blobs(check, kind, missing(), wanted))
        return None if missing() else held

    def keep(fetched: Fetched, stamp: str | None) -> AICovenError | None:
        for subject, data in fetched.items():
            if isinstance(data, bytes):
                held[subject] = _keep(check, kind, subject, data, stamp=stamp, version=version)
        return next((data for data in fetched.values() if isinstance(data, AICovenError)), None)

    def fetch_missing() -> dict[str, Blob]:
        stamp = stamp_of(version, "") if version else stamp_for_blobs(check)
        if check.failure:
            held.clear()  # unconfirmed, and the one request can carry them all
        elif download and (owed := find_blobs(check, kind + ADDRESS, missing(), check.wanted(version))):
            failure = keep(download({subject: blob.data.decode() for subject, blob in owed.items()}), stamp)
            if failure and not allowances.take(f"redraw:{check.known.pk}:{lease}", limit=REDRAWS_A_DAY, seconds=DAY):
                raise failure
        if missing() and (failure := keep(fetched := fetch(missing()), stamp)):
            for subject, data in fetched.items():
                if download and isinstance(data, Undelivered) and stamp and not stamp.endswith(EARLY):
                    _keep(check, kind + ADDRESS, subject, data.address.encode(), stamp=stamp, version=version)
            raise failure
        return held

    return obtain(check, version=version, find=find, fetch=fetch_missing, lease=lease, wait=wait)


def find_blobs(check: Check, kind: str, subjects: Sequence[str], wanted: Wanted) -> dict[str, Blob]:
    held: dict[str, Blob] = {}
    for copy in copies.copies_of(check.known, kind, subjects):
        if copy.subject not in held and wanted(copy) and (blob := _open(copy)):
            held[copy.subject] = blob
            if len(held) == len(subjects):
                break
    return held


def _keep(check: Check, kind: str, subject: str, data: bytes, *, stamp: str | None, version: str | None) -> Blob:
    """Without a stamp it serves only this call."""
    copy = Copy(
        file=check.known,
        kind=kind,
        subject=subject,
        stamp=stamp or "",
        version=version or ("" if check.failure else check.known.version),
        modified_at="" if version else check.known.touched_at,
    )
    if stamp:
        copies.save_copy(copy, data)
    return Blob(copy.id, copy.version, data)


def _open(copy: Copy) -> Blob | None:
    try:
        data = memory.remember(copy.id, lambda: copies.load_copy(copy), weigh=len)
    except FileNotFoundError:
        copies.discard(copy)
        return None
    copies.note_use(copy)
    return Blob(copy.id, copy.version, data)
