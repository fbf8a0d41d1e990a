"""Versions that Figma has said it doesn't have. A ticket that cites one would otherwise spend quota at every read."""

from collections.abc import Iterator
from contextlib import contextmanager

from aicoven.covens import allowances
from aicoven.crypto import digest
from aicoven.errors import AICovenError, NotFound
from figma_tools.store.freshness import Check

MEMORY_SECONDS = 3600


class NoSuchVersion(NotFound):
    def __init__(self, version: str) -> None:
        super().__init__(
            f"Figma has no version {version} of this file. "
            "Give one that an earlier answer cited, or none for the current design."
        )


@contextmanager
def asking_for(version: str | None, check: Check, *, denials: tuple[type[AICovenError], ...]) -> Iterator[None]:
    """Around a request for a past version. Only after a check is it known that the file itself isn't what's missing."""
    if not version or check.failure:
        yield
        return
    name = f"no version:{digest(f'{check.known.pk} {check.known.stamp} {version}')}"
    if allowances.is_taken(name):
        raise NoSuchVersion(version)
    try:
        yield
    except denials as denial:
        allowances.take(name, limit=1, seconds=MEMORY_SECONDS)
        raise NoSuchVersion(version) from denial
