"""When a copy may answer, and what the reader is told when it isn't known to be current."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from django.utils import timezone

from aicoven.covens.leases import hold
from aicoven.errors import RateLimited, Unreachable, duration_in_words
from figma_tools.store.models import Copy, KnownFile, stamp_of

T = TypeVar("T")
Wanted = Callable[[Copy], bool]

MAX_UNCONFIRMED = timedelta(days=1)


@dataclass(frozen=True)
class Check:
    """The outcome of asking the vendor, in this call, whether the file has changed."""

    known: KnownFile
    failure: RateLimited | Unreachable | None = None
    began_at: datetime = field(default_factory=timezone.now)

    @property
    def allows_copies(self) -> bool:
        checked_at = self.known.checked_at
        return not self.failure or (checked_at is not None and timezone.now() - checked_at <= MAX_UNCONFIRMED)

    def is_current(self, copy: Copy) -> bool:
        if not (self.known.version or self.known.touched_at):
            return False
        return self.known.stamp in (copy.stamp, stamp_of(copy.version, copy.modified_at))

    def past(self, version: str | None) -> str | None:
        """The version, unless it is the current one."""
        return version if version != self.known.version else None


@dataclass(frozen=True)
class Served(Generic[T]):
    value: T
    from_copy: bool = False
    warning: str = ""
    failure: RateLimited | Unreachable | None = None  # why the copy isn't known to be current


def obtain(
    check: Check,
    *,
    version: str | None,
    find: Callable[[Wanted], T | None],
    fetch: Callable[[], T],
    lease: str,
    wait: float,
) -> Served[T]:
    """From a copy where one may serve, else by one fetch among all who miss together. `version` is a past one."""

    def wanted(copy: Copy) -> bool:
        return copy.version == version if version else check.is_current(copy)

    def just_fetched(copy: Copy) -> bool:
        return copy.created_at >= check.began_at and (wanted(copy) if version else not copy.is_of_past_version)

    if check.allows_copies and (held := find(wanted)) is not None:
        return Served(held, from_copy=True, warning=unconfirmed_warning(check), failure=check.failure)
    # The content has a quota of its own, so a limited check leaves it worth a try. An outage doesn't.
    if isinstance(check.failure, Unreachable):
        raise check.failure
    try:
        with hold(f"{lease}:{check.known.pk}", wait=wait):
            held = find(lambda copy: just_fetched(copy) or (not check.failure and wanted(copy)))
            return Served(fetch()) if held is None else Served(held, from_copy=True)
    except RateLimited as limit:
        if version or not check.allows_copies or (held := find(lambda copy: True)) is None:
            raise
        warning = f"WARNING: the file has changed since this copy was read, and can't be read again yet. {limit}"
        return Served(held, from_copy=True, warning=warning, failure=limit)


def unconfirmed_warning(check: Check) -> str:
    if not check.failure or not check.known.checked_at:
        return ""
    age = duration_in_words((timezone.now() - check.known.checked_at).total_seconds())
    return f"WARNING: this stored copy may be out of date. It was last confirmed {age} ago. {check.failure}"
