import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from aicoven.errors import NotFound
from figma_tools.design.changes.compare import compare
from figma_tools.design.changes.details import has_outlines
from figma_tools.design.changes.narrow import narrowed
from figma_tools.design.changes.report import Line, report
from figma_tools.design.quoting import counted
from figma_tools.design.variables import Variables
from figma_tools.gate import FigmaFile, Gate, GatedFile, NoSuchNode, Snapshot
from figma_tools.token_source import UNASKED, Tokens, read_tokens
from figma_tools.tools.paging import PagedInput, page_of
from figma_tools.tools.tool import DesignLink, Tool, ToolResult, Version

MAX_IDS_IN_DATA = 100
UNNAMED_VARIABLE = re.compile(r"\$VariableID:|unnamed ")
UNCOMPARED = "Its place on the page and hidden layers aren't compared."
REDRAWN = "A vector redrawn at the same size may not show"


class DiffDesignInput(PagedInput):
    link: DesignLink = Field(description="A frame's or a file's.")
    since: Version = Field(description="The cited version.")
    until: Version | None = Field(default=None, description="Default: current.")


@dataclass(frozen=True)
class Report:
    lines: Sequence[Line] = ()
    may_be_redrawn: bool = False  # the file was edited, and Figma sends no outlines to compare


@dataclass(frozen=True)
class Baseline:
    snapshot: Snapshot | None  # None where the version lacks the node
    caveat: str  # what can't be known of edits that left the version as it was


def diff_design(gate: Gate, args: DiffDesignInput) -> ToolResult:
    """What changed in a frame or file since a version, property by property. Far shorter than reading it again."""
    file = gate.open_figma(args.link)
    node_id, check = file.link.node_id, file.confirm()
    subject = f"#{node_id}" if node_id else "The file"
    held = file.recall(node_id, args.since)
    data: dict[str, Any] = {"file_key": file.link.key, "node_id": node_id, "since": args.since}
    if not held and not check.failure and args.since == check.known.version and args.until in (None, args.since):
        text = (
            f"Version {args.since} is still the current one. An edit can leave the version as it is, and no earlier "
            f"copy of this is held, so one can't be ruled out. Last edit to the file: {check.known.touched_at}."
        )
        return ToolResult(text, data=data | {"until": args.since, "changed": None, "count": 0, "changes": []})

    new = _read(file, args.start.version or args.until, args.start.mark)
    baseline = _baseline(file, held, args.since)
    old, until = baseline.snapshot, new.version if new else args.until or check.known.version
    gate.trail.version = until
    if not (old or new):
        raise NotFound(f"Neither version has a layer {node_id}. Find the file's frames with read_file.")
    heading = f"{subject}, version {args.since}{f' -> {until}' if until != args.since else ''}:"
    data["until"] = until
    if not (old and new):
        text = f"{heading} {'removed' if old else 'added; design_read describes it'}."
        changes = [{"kind": "removed" if old else "added", "node_ids": [node_id], "edits": []}]
        notes = [new.warning] if new and new.warning else []
        return ToolResult("\n".join([*notes, text]), data=data | {"changed": True, "count": 1, "changes": changes})

    found = _named_report(file, old, new)
    lines = found.lines
    if new.failure and not args.until and (not lines or new.modified_at <= old.modified_at):
        raise new.failure  # all that could be compared is an old copy
    count = sum(len(line.node_ids) for line in lines)
    verdict = "no change." if old.identity == new.identity else _verdict(count, found)
    trails = new.warning and not args.until  # a copy that trails an edit can't show it
    is_unsure = not count and (trails or found.may_be_redrawn)
    return page_of(
        [line.text for line in lines],
        args,
        notes=[new.warning],
        heading=f"{heading} {verdict} {baseline.caveat}",
        data=data | {"changed": None if is_unsure else bool(count), "count": count},
        items=("changes", lambda number: _facts(lines[number])),
        mark=new.mark,
        version=new.version,
    )


def _verdict(count: int, found: Report) -> str:
    if count:
        return f"{counted(count, 'layer')} changed." + (f" {REDRAWN}." if found.may_be_redrawn else "")
    if found.may_be_redrawn:
        return f"no change found. {REDRAWN}: compare export_assets' SVGs with yours. {UNCOMPARED}"
    return f"no change. {UNCOMPARED}"


def frame_note(gate: Gate, file: GatedFile, cited: Snapshot) -> str:
    """Whether the link's frame has changed since a cited version, if the store can tell without a request."""
    if not (isinstance(file, FigmaFile) and file.link.node_id):
        return ""
    trail = gate.trail
    event = trail.version, trail.saved_requests
    new, held = file.peek(file.link.node_id), file.recall(file.link.node_id, cited.version)
    trail.version, trail.saved_requests = event  # the call's event is about what it read, not about this glance
    if not new or new.warning:
        return ""
    found = _report(held or cited, new)
    changed = bool(found.lines)
    if new.version == cited.version:
        return "This frame was edited, though the version is the same: diff_design says how." if changed else ""
    if changed:
        return "This frame changed: diff_design says how."
    same = "This frame did not change" if held else "This frame is the same in both versions"
    return f"{same}, unless a vector was redrawn at the same size." if found.may_be_redrawn else f"{same}."


def _read(file: FigmaFile, version: str | None, mark: str = "") -> Snapshot | None:
    try:
        return file.read(file.link.node_id, version=version, mark=mark)
    except NoSuchNode:
        return None


def _baseline(file: FigmaFile, held: Snapshot | None, version: str) -> Baseline:
    if held:
        return Baseline(held, f"Edits before {held.modified_at} can't be seen.")
    return Baseline(_read(file, version), "Edits made within the cited version can't be seen.")


def _report(old: Snapshot, new: Snapshot, tokens: Tokens = UNASKED) -> Report:
    def work_out() -> Report:
        variables = tokens.source if isinstance(tokens.source, Variables) else None
        json = new.json()
        lines = report(compare(*narrowed(old.json(), json, old.catalog, new.catalog), variables))
        return Report(lines, old.mark != new.mark and has_outlines(json))

    if old.identity == new.identity:
        return Report()
    return new.derive(("changes", old.identity, tokens.identity), work_out)


def _named_report(file: FigmaFile, old: Snapshot, new: Snapshot) -> Report:
    """Variables cost a request, so they are read only where a change would print one's id."""
    found = _report(old, new)
    if any(UNNAMED_VARIABLE.search(line.text) for line in found.lines):
        tokens = read_tokens(file)
        if isinstance(tokens.source, Variables):
            return _report(old, new, tokens)
    return found


def _facts(line: Line) -> dict[str, Any]:
    edits = [edit._asdict() for edit in line.edits]
    return {"kind": line.kind, "node_ids": line.node_ids[:MAX_IDS_IN_DATA], "edits": edits}


DIFF_DESIGN = Tool(diff_design, DiffDesignInput, title="See what changed")
