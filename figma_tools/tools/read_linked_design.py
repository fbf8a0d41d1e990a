from dataclasses import replace
from typing import Any

from pydantic import Field

from connections.models import Vendor
from figma_tools.design.quoting import quote
from figma_tools.gate import Gate
from figma_tools.linked import previews
from figma_tools.linked.access import Listed, access_design, designs_of, list_designs
from figma_tools.linked.actions import parse_task
from figma_tools.linked.document import GUIDANCE, Document, read_document
from figma_tools.linked.frames import Frame
from figma_tools.linked.jobs import resume_imports
from figma_tools.linked.models import Design, Status
from figma_tools.tools.paging import PagedInput, page_of
from figma_tools.tools.tool import Tool, ToolResult

MAX_ATTACHED = 3


class ReadLinkedDesignInput(PagedInput):
    design: str | None = Field(default=None, description="An id from the list. Leave it out to get the list.")
    task: str | None = Field(default=None, description="List only this task's.")


def read_linked_design(gate: Gate, args: ReadLinkedDesignInput) -> ToolResult:
    """List the designs linked to this coven's tasks, or read one as an up-to-date document with pictures."""
    if args.design is None:
        return _list(gate, args)
    design = access_design(gate.caller.member, args.design)
    document = read_document(gate, design, mark=args.start.mark or None)
    is_first = args.cursor is None
    attached = document.pictures[:MAX_ATTACHED] if is_first and not gate.caller.no_images_reason else []
    notes = [document.head or f"A member uploaded this design as {quote(design.filename)}.\n"]
    if is_first and document.is_present:
        notes.append(f"{GUIDANCE}\n")
    if is_first and document.pictures:
        notes.append(_pictures_note([frame for frame, _ in document.pictures], len(attached), gate))
    blocks = document.blocks(previews.preview_addresses(gate.caller, document), addresses_note=previews.NOTE)
    mark = document.content.snapshot.mark if document.content else ""
    page = page_of(blocks, args, notes=notes, data=facts_of(document), mark=mark)
    return replace(page, images=[picture for _, picture in attached])


def address_facts(design: Design) -> dict[str, Any]:
    return {"id": str(design.pk), "link": design.url, "task": design.task or None, "status": str(design.status)}


def facts_of(document: Document) -> dict[str, Any]:
    verdict, content = document.verdict, document.content
    return address_facts(document.design) | {
        "revision": verdict and verdict.revision,
        "freshness": verdict and verdict.freshness.value,
        "renders": content and content.renders.status.value,
    }


def listed_facts(listed: Listed) -> dict[str, Any]:
    facts = {"name": listed.name, "progress": listed.progress, "error": listed.error}
    return (
        address_facts(listed.design)
        | {key: value or None for key, value in facts.items()}
        | {"reached": listed.reached}
    )


def list_for_agent(gate: Gate, task: str | None) -> list[Listed]:
    designs = designs_of(gate.caller.member, parse_task(task or ""))
    resume_imports(designs)
    return list_designs(gate, list(designs))


def _list(gate: Gate, args: ReadLinkedDesignInput) -> ToolResult:
    if not (listed := list_for_agent(gate, args.task)):
        place = "under that task" if args.task else "in this coven"
        return ToolResult(f"No design is linked {place}. design_read reads one from its link.", data={"designs": []})
    return page_of(
        [_line(one) for one in listed],
        args,
        heading="Linked designs. Give an id as `design` to read one:",
        items=("designs", lambda at: listed_facts(listed[at])),
    )


def _line(listed: Listed) -> str:
    design = listed.design
    words = [str(design.pk), quote(listed.name) if listed.name else "", design.url or "(uploaded)"]
    if design.task:
        words.append(f"task {quote(design.task)}")
    if not listed.reached:
        words.append("- not reached: its file is no longer chosen")
    elif design.status != Status.READY:
        words.append("- importing" if design.status == Status.IMPORTING else "- its import failed; a read tries again")
    return " ".join(filter(None, words))


def _pictures_note(frames: list[Frame], attached: int, gate: Gate) -> str:
    ids = [frame.id for frame in frames]
    parts = [f"Pictures attached, in order: {', '.join(ids[:attached])}."] if attached else []
    if rest := ids[attached:]:
        parts.append(f"Not attached, but linked under References: {', '.join(rest)}. {gate.caller.no_images_reason}")
    return " ".join(parts).rstrip() + "\n"


READ_LINKED_DESIGN = Tool(
    read_linked_design,
    ReadLinkedDesignInput,
    title="Read a linked design",
    vendors=tuple(Vendor),
    offered_anyway=lambda gate: designs_of(gate.caller.member).exists(),
)
