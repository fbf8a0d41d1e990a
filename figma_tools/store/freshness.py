"""When a copy may answer, and what the reader is told when it isn't known to be current."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from django.utils import timezone

from aicoven.covens.leases import hold
from aicoven.errors import RateLimited, Unreachable, duration_in_words
from figma_tools.store.copies import copies_of
from figma_tools.store.models import Copy, KnownFile, stamp_of

T = TypeVar("T")
Wanted = Callable[[Copy], bool]

MAX_UNCONFIRMED = timedelta(days=1)
# A picture doesn't say what state it shows. One drawn this soon after an edit is kept only for as long again.
DRAWING_LAG = timedelta(seconds=15)
EARLY = "?"  # ends the stamp of such a picture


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
        stamp = self.known.stamp
        if copy.stamp == stamp:
            return self.known.is_stamped
        if copy.kind == Copy.LAYERS:  # which may have arrived ahead of the metadata
            return stamp_of(copy.version, copy.modified_at) == stamp and not copy.is_of_past_version
        return copy.stamp == stamp + EARLY and timezone.now() - copy.created_at < DRAWING_LAG

    def trails(self, copy: Copy) -> bool:
        """Whether these layers were read after the last change was seen, and still didn't show it."""
        since = self.known.is_stamped and copy.created_at >= self.known.changed_at
        return since and not copy.is_of_past_version and not self.is_current(copy)

    def current_version(self) -> str:
        """As the content gives it. The metadata may have none, or another."""
        current = filter(self.is_current, copies_of(self.known, Copy.LAYERS))
        return next((copy.version for copy in current), self.known.version)

    def past(self, version: str | None) -> str | None:
        """The version, unless it is known to be the current one."""
        if not version or self.failure:
            return version or None
        return None if version == self.known.version or version == self.current_version() else version

    def wanted(self, past: str | None) -> Wanted:
        if not past:
            return self.is_current
        if past == self.known.version:  # last seen as the current one, so its earlier states are known to be old
            return lambda copy: self.is_current(copy) or copy.stamp == stamp_of(past, "")
        return lambda copy: copy.version == past and not copy.stamp.endswith(EARLY)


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
    wanted = check.wanted(version)

    def may_share(copy: Copy) -> bool:
        if not version and (check.failure or copy.kind == Copy.LAYERS) and not copy.is_of_past_version:
            # Trailing layers come with a warning. A picture whose drawing began before an edit would have none.
            return copy.created_at >= check.began_at or (check.allows_copies and wanted(copy))
        return wanted(copy) and (check.allows_copies or copy.created_at >= check.began_at)

    if check.allows_copies and (held := find(wanted)) is not None:
        return Served(held, from_copy=True, warning=unconfirmed_warning(check), failure=check.failure)
    # The content has a quota of its own, so a limited check leaves it worth a try. An outage doesn't.
    if isinstance(check.failure, Unreachable):
        raise check.failure
    try:
        with hold(f"{lease}:{check.known.pk}", wait=wait):
            held = find(may_share)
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
