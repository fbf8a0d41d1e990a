"""Entries as people read them."""

from contextlib import suppress
from dataclasses import dataclass

from django.urls import reverse
from django.utils.http import urlencode
from django.utils.text import Truncator

from aicoven.covens.models import AuditEntry, KeyKind, Level, Membership
from aicoven.covens.names import isolated
from aicoven.errors import InvalidRequest, NotChosen
from connections.access import can_manage
from connections.links import FileLink, parse_link
from connections.models import Vendor
from figma_tools.views.file_names import file_names

MAX_FACT_CHARS = 80
_SUBJECT_FIELDS = ("name", "member", "email")
# Any other action reads well enough as its own name: "Key created".
_TITLES = {
    "choice.added": "Chosen",
    "choice.removed": "No longer chosen",
    "connection.added": "Account serves here",
    "connection.removed": "Account stopped serving",
    "level.changed": "“Agents can” changed",
    "posting.allowed": "Agreed to comments",
    "posting.stopped": "Withdrew from comments",
    "signing.changed": "Comment suffix changed",
    "loops.allowed": "Loop keys allowed",
    "loops.stopped": "Loop keys stopped",
}


@dataclass(frozen=True)
class Row:
    entry: AuditEntry
    file_name: str
    choose_url: str  # where an owner can choose the file that was refused

    @property
    def is_call(self) -> bool:
        return self.entry.action == AuditEntry.CALL

    @property
    def title(self) -> str:
        return _TITLES.get(self.entry.action) or in_words(self.entry.action)

    @property
    def outcome(self) -> str:
        return in_words(self.entry.outcome)

    @property
    def subject(self) -> str:
        """What a change was about."""
        if self.file_name and (link := _design_of(self.entry)):
            return f"Node {link.node_id} of {isolated(self.file_name)}" if link.node_id else self.file_name
        return _describe(self.entry)[0]

    @property
    def facts(self) -> list[str]:
        return _describe(self.entry)[1:]


def in_words(name: str) -> str:
    return name.replace(".", " ").replace("_", " ").capitalize()


def rows_of(member: Membership, entries: list[AuditEntry]) -> list[Row]:
    """Only files that the coven reaches get a name: another's is not looked up until an owner asks to choose it."""
    keys = [link.key if (link := _design_of(entry)) else entry.file_key for entry in entries]
    names = file_names(member.coven, set(keys))
    return [
        Row(entry, names.get(key, ""), "" if key in names else _offer(member, entry))
        for entry, key in zip(entries, keys, strict=True)
    ]


def choose_url(member: Membership, link: str) -> str:
    return f"{reverse('connections:choose_confirm', args=[member.coven_id])}?{urlencode({'link': link})}"


def _offer(member: Membership, entry: AuditEntry) -> str:
    if entry.outcome == NotChosen.kind and entry.file_key and can_manage(member):
        return choose_url(member, FileLink(entry.file_key, vendor=entry.vendor).url)
    return ""


def _design_of(entry: AuditEntry) -> FileLink | None:
    """A change to the Library names its design by the link, or an upload by its file's name."""
    name = entry.detail.get("name", "") if entry.action.startswith("design.") else ""
    with suppress(InvalidRequest):
        if name.startswith("https://") and isinstance(link := parse_link(name), FileLink):
            return link
    return None


def _describe(entry: AuditEntry) -> list[str]:
    """A change's subject, then its other facts."""
    match entry.detail:
        case {"name": name, "vendor": vendor, "kind": kind, "key": key}:
            return [name, f"{Vendor(vendor).label} {kind}", key]
        case {"account": str(label)}:
            vendor, _, handle = label.partition(":")
            return [handle, Vendor(vendor).label] if vendor in Vendor.values and handle else [label]
        case {"level": level}:
            return [Level(level).label]
        case {"signs_comments": signs}:
            return ["On" if signs else "Off"]
    detail = {name: value for name, value in entry.detail.items() if value}
    subject = next((detail.pop(name) for name in _SUBJECT_FIELDS if name in detail), "")
    kind = [KeyKind(detail.pop("kind")).label] if "kind" in detail else []
    others = (f"{in_words(name)}: {_short(value)}" for name, value in detail.items() if value != entry.actor)
    return [subject, *kind, *others]


def _short(value: object) -> str:
    return isolated(Truncator(str(value)).chars(MAX_FACT_CHARS))
