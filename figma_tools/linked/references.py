"""The design links in a ticket, as a list to put in front of an agent. Nothing is fetched."""

from collections.abc import Collection
from dataclasses import dataclass

from connections.links import VENDOR_NAMES, find_links
from figma_tools.design.quoting import counted

MAX_REFERENCES = 10


@dataclass(frozen=True)
class Reference:
    link: str
    version: str | None


@dataclass(frozen=True)
class References:
    references: list[Reference]
    more: int
    text: str  # empty where there are none


def find_references(text: str, *, connected: Collection[str]) -> References:
    """`connected` are the vendors whose links can be read. A design that is also cited by version comes only so."""
    links = [(Reference(link.url, getattr(link, "version", None)), link.vendor) for link in find_links(text)]
    cited = {reference.link for reference, _ in links if reference.version}
    found = [(reference, vendor) for reference, vendor in links if reference.version or reference.link not in cited]
    if not found:
        return References([], 0, "")
    shown, more = dict(found[:MAX_REFERENCES]), max(len(found) - MAX_REFERENCES, 0)
    lines = [f"- {one.link} (version {one.version})" if one.version else f"- {one.link}" for one in shown]
    advice = [f"Not listed: {counted(more, 'more design link')}."] if more else []
    vendors = dict.fromkeys(shown.values())
    if any(vendor in connected for vendor in vendors):
        advice.append("Read one with design_read, giving its version where one is cited.")
    advice += [
        f"The {VENDOR_NAMES[vendor]} links can't be read here: no {VENDOR_NAMES[vendor]} account is connected."
        for vendor in vendors
        if vendor not in connected
    ]
    return References(list(shown), more, "\n".join(["## Design references", "", *lines, "", " ".join(advice)]))
