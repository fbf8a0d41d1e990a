"""Refusals that only a Tier 1 request brings out. Each is remembered, or an agent that tries again spends the quota."""

from collections.abc import Iterator
from contextlib import contextmanager

from aicoven.covens import allowances
from aicoven.crypto import digest
from aicoven.errors import AICovenError, NotFound
from connections.figma.errors import NotExportable
from figma_tools.store.freshness import Check

NO_VERSION_SECONDS = 3600
NOT_EXPORTABLE_MINUTES = 5  # short, since nothing tells when the owner lifts it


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
        allowances.take(name, limit=1, seconds=NO_VERSION_SECONDS)
        raise NoSuchVersion(version) from denial


@contextmanager
def exporting(check: Check) -> Iterator[None]:
    """Around a request for layers or a render. The file's metadata opens whether or not its owner allows these."""
    known = check.known  # whose own id won't do: it is forgotten with the copies
    name = f"not exportable:{digest(f'{known.account_id} {known.token_mark} {known.key}')}"
    if allowances.is_taken(name):
        raise NotExportable(f"To spare its quota, Figma is asked again only every {NOT_EXPORTABLE_MINUTES} minutes.")
    try:
        yield
    except NotExportable:
        allowances.take(name, limit=1, seconds=60 * NOT_EXPORTABLE_MINUTES)
        raise
