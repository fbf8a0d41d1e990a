"""The verdict that a document gives on itself."""

from dataclasses import dataclass
from enum import StrEnum

from aicoven.errors import AICovenError, NotConnected, RateLimited, ReconnectNeeded, Unreachable
from connections.links import VENDOR_NAMES
from figma_tools.gate import GatedFile, Snapshot

# The failures that leave a document with a warning. Any other is a refusal, and leaves no document.
OBSTACLES = (NotConnected, ReconnectNeeded, RateLimited, Unreachable)


class Freshness(StrEnum):
    CONFIRMED = "confirmed"
    NO_CONNECTION = "no_connection"
    UNREADABLE_CREDENTIAL = "unreadable_credential"
    UNREACHABLE = "unreachable"
    NO_VERSION = "no_version"
    JUST_CHANGED = "just_changed"  # the source's content trails an edit, or an edit came between two pages


_REASONS = {
    Freshness.NO_CONNECTION: "there is no connection to {vendor}",
    Freshness.UNREADABLE_CREDENTIAL: "the {vendor} credential can't be read or used",
    Freshness.UNREACHABLE: "{vendor} can't be reached",
    Freshness.NO_VERSION: "{vendor} gave no version to compare",
    Freshness.JUST_CHANGED: "it has just changed in {vendor}",
}


@dataclass(frozen=True)
class Verdict:
    freshness: Freshness
    line: str
    revision: str | None = None  # set only where it is confirmed
    failure: AICovenError | None = None  # why an import isn't done yet


def judge(file: GatedFile, snapshot: Snapshot) -> Verdict:
    vendor, check = VENDOR_NAMES[file.link.vendor], file.confirm()
    revision = snapshot.version or snapshot.modified_at
    if not (check.failure or check.known.version or check.known.touched_at):
        fix = f"What follows was read just now. Compare it with the design in {vendor} before you rely on it later."
        return _warning(Freshness.NO_VERSION, vendor, fix)
    if not snapshot.warning:
        changed = f"last changed {snapshot.modified_at}, " if snapshot.modified_at else ""
        return Verdict(Freshness.CONFIRMED, f"Revision: {revision} ({changed}confirmed with {vendor})", revision)
    detail = snapshot.warning.removeprefix("WARNING: ")
    detail = f"What follows is your copy of version {revision}: {detail[0].lower()}{detail[1:]}"
    if snapshot.failure:
        return _warning(Freshness.UNREACHABLE, vendor, detail, snapshot.failure)
    return _warning(Freshness.JUST_CHANGED, vendor, detail, Unreachable(f"The design has just changed in {vendor}."))


def judge_obstacle(obstacle: AICovenError, vendor: str) -> Verdict:
    """For a read that got no content. The error's own message has the fix."""
    freshness = Freshness.UNREACHABLE
    if isinstance(obstacle, NotConnected | ReconnectNeeded):
        freshness = Freshness.NO_CONNECTION if isinstance(obstacle, NotConnected) else Freshness.UNREADABLE_CREDENTIAL
    return _warning(freshness, VENDOR_NAMES[vendor], f"No copy can be shown. {obstacle}", obstacle)


def _warning(freshness: Freshness, vendor: str, detail: str, failure: AICovenError | None = None) -> Verdict:
    reason = _REASONS[freshness].format(vendor=vendor)
    return Verdict(freshness, f"WARNING: this design isn't confirmed, because {reason}. {detail}", None, failure)
