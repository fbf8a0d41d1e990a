import time
from dataclasses import dataclass, field
from typing import Any

from django.utils import timezone

from aicoven.errors import AICovenError, NotChosen, duration_in_words
from connections.links import FileLink, ProjectLink
from connections.models import Choice, ChoiceKind, Vendor
from figma_tools.design.quoting import quote
from figma_tools.gate import Gate, KnownFile
from figma_tools.tools.paging import PagedInput, page_of
from figma_tools.tools.tool import Tool, ToolResult

MAX_CHECKS = 10  # a Starter plan's metadata requests for a whole minute
CHECKING_SECONDS = 15
NOTHING_CHOSEN = (
    "Nothing is chosen, so this coven's agents can open no Figma file. An owner chooses files under Connections."
)


@dataclass
class Listed:
    lines: list[str] = field(default_factory=list)
    facts: list[dict[str, Any]] = field(default_factory=list)


def list_files(gate: Gate, args: PagedInput) -> ToolResult:
    """List the design files that you may open, with their links. Any other file is refused."""
    choices = gate.choices()
    projects = [one for one in choices if one.vendor == Vendor.FIGMA and one.kind == ChoiceKind.PROJECT]
    files = _list_chosen(gate, [one for one in choices if one not in projects], checks=0 if args.cursor else MAX_CHECKS)
    contents = Listed()
    for project in projects:
        _add_project(gate, project, contents)
    gate.rights()  # one failing file doesn't fail the list, but a key that ended meanwhile does
    lines = [*files.lines, *contents.lines] or [NOTHING_CHOSEN]
    return page_of(lines, args, data={"files": files.facts, "projects": contents.facts})


def _list_chosen(gate: Gate, choices: list[Choice], *, checks: int) -> Listed:
    keys = [choice.key for choice in choices]
    before = gate.last_known(keys)
    # Longest unchecked first, so that repeated calls get round to them all.
    due = sorted(
        choices, key=lambda choice: (choice.key in before, (known := before.get(choice.key)) and known.checked_at)
    )
    outcomes, until = {}, time.monotonic() + CHECKING_SECONDS
    for choice in due[:checks]:
        if time.monotonic() < until:
            outcomes[choice.key] = _check(gate, choice)
    gate.trail.file_key = gate.trail.version = ""  # the event is about no one file

    listed, after = Listed(), gate.last_known(keys)
    for choice in choices:
        if not isinstance(failure := outcomes.get(choice.key), NotChosen):
            _add_file(choice, after.get(choice.key), listed, checked=choice.key in outcomes, failure=failure)
    return listed


def _check(gate: Gate, choice: Choice) -> AICovenError | None:
    try:
        return gate.open(FileLink(choice.key, vendor=choice.vendor)).confirm().failure
    except AICovenError as failure:
        return failure


def _add_file(
    choice: Choice, known: KnownFile | None, listed: Listed, *, checked: bool, failure: AICovenError | None
) -> None:
    link, name = FileLink(choice.key, vendor=choice.vendor).url, known.name if known else choice.name
    current = checked and not failure
    details = []
    if known and known.checked_at:
        details += [f"edited {known.touched_at}"] if known.touched_at else []
        details += [f"version {known.version}"] if known.version else []
        age = duration_in_words((timezone.now() - known.checked_at).total_seconds())
        details += [] if current else [f"last known values, from {age} ago"]
    elif not failure:
        details.append("not checked yet")
    details += [f"{failure.kind}: {failure}"] if failure else []
    listed.lines.append(f"{quote(name)} {link} ({', '.join(details)})")
    listed.facts.append(
        {
            "key": choice.key,
            "name": name,
            "link": link,
            "version": known.version if known else None,
            "edited_at": known.touched_at if known else None,
            "current": current,
            "error": failure.kind if failure else None,
        }
    )


def _add_project(gate: Gate, project: Choice, listed: Listed) -> None:
    link = ProjectLink(project.key).url
    try:
        listing = gate.list_project(project)
    except NotChosen:
        return
    except AICovenError as failure:
        listed.lines.append(f"Project {quote(project.name)} {link} is not reached ({failure.kind}: {failure})")
        listed.facts.append({"key": project.key, "name": project.name, "files": [], "error": failure.kind})
        return
    listed.lines.append(f"Project {quote(listing.name)} {link} holds" + (":" if listing.files else " no files."))
    listed.lines += [
        f" {quote(one.name)} {FileLink(one.key).url} (edited {one.last_modified})" for one in listing.files
    ]
    files = [{"key": one.key, "name": one.name, "edited_at": one.last_modified} for one in listing.files]
    listed.facts.append({"key": project.key, "name": listing.name, "files": files, "error": None})


LIST_FILES = Tool(list_files, PagedInput, title="List design files", vendors=tuple(Vendor))
