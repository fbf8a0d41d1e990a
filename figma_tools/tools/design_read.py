from dataclasses import replace

from pydantic import Field

from aicoven.errors import AICovenError
from connections.links import FileLink
from connections.models import Vendor
from figma_tools.design.css import number
from figma_tools.design.describe import Limits
from figma_tools.design.quoting import quote
from figma_tools.design.tree import PAGES, needs_variables, top_frames, walk
from figma_tools.gate import Gate
from figma_tools.gate.file import GatedFile
from figma_tools.gate.rights import NotAllowed
from figma_tools.gate.snapshot import Snapshot
from figma_tools.pictures import Picture
from figma_tools.token_source import UNASKED, read_tokens
from figma_tools.tools.diff_design import frame_note
from figma_tools.tools.layer_pages import LayerPage, cited, heading, moved_note, read_snapshot
from figma_tools.tools.paging import PagedInput, page_of
from figma_tools.tools.tool import DesignLink, Tool, ToolResult, Version

MAX_DEPTH = 6
PICTURES_PER_RUN = 6
MAX_COMPONENTS = 150
MAX_VARIANTS = 20
MAX_TOKENS = 250


class DesignReadInput(PagedInput):
    link: DesignLink = Field(description="A frame's link, with its node-id.")
    depth: int = Field(default=3, ge=1, le=MAX_DEPTH)
    full: bool = Field(default=False, description="Every level.")
    version: Version | None = Field(default=None, description="One that a ticket cites.")
    image: bool = True


def design_read(gate: Gate, args: DesignReadInput) -> ToolResult:
    """Describe a frame: layers, styling, components, tokens and a picture. To build it, read with full: true and
    follow the cursor, reuse the repository's components, use the tokens, and cite the link and version. If it says
    "design moved", tell the user."""
    file = gate.open(args.link)
    version = args.version or file.link.version
    snapshot = read_snapshot(file, version, args.cursor)
    moved = moved_note(version or args.start.version, snapshot)
    changed = frame_note(gate, file, snapshot) if version or moved else ""
    notes = [snapshot.warning, f"{moved} {changed}".strip()]
    depth = None if args.full else args.depth
    if not file.link.node_id or snapshot.layer(depth).type in PAGES:
        return _ask_for_frame(snapshot, file.link, args, notes)

    asks = snapshot.derive(("needs variables", depth), lambda: needs_variables(snapshot.layer(depth)), weight=1)
    tokens = read_tokens(file) if asks or file.link.vendor == Vendor.ZEPLIN else UNASKED
    if tokens.warning and not snapshot.warning:
        notes.append(f"Of the variables: {tokens.warning}")
    if tokens.identity and snapshot.version != snapshot.current_version:
        notes.append("Tokens are named as they are now: earlier ones can't be read.")
    pictures: list[Picture] = []
    if args.image and not args.cursor:
        pictures, note = _picture(gate, file, file.link.node_id, snapshot)
        notes.append(note)

    limits = Limits(depth=depth, components=MAX_COMPONENTS, variants=MAX_VARIANTS, tokens=MAX_TOKENS)
    deeper = "give full: true, or put an id in the link's node-id"
    return replace(LayerPage(snapshot, file.link, args, limits, deeper, notes, tokens).answer(), images=pictures)


def _picture(gate: Gate, file: GatedFile, node_id: str, snapshot: Snapshot) -> tuple[list[Picture], str]:
    """The frame's picture or tiles, and what must be said of them. Only a refusal by the gate fails the call."""
    if reason := gate.caller.no_images_reason:
        return [], f"No picture: {reason}"
    # Reading a frame again, or deeper, doesn't use up another of the run's pictures.
    frame = f"picture:{file.link.key}:{node_id}"
    is_new = gate.spend(frame, limit=1)
    if is_new and not gate.spend("pictures", limit=PICTURES_PER_RUN):
        gate.refund(frame)
        return [], f"No picture: this run has had its {PICTURES_PER_RUN}. render_frame gives more."
    try:
        served = file.pictures([node_id], version=snapshot.version, tiled=True)
    except NotAllowed:
        raise
    except AICovenError as failure:
        tiles, note = [], f"No picture: {failure}"
    else:
        tiles = served.value.get(node_id, [])
        note = _picture_note(len(tiles), "" if snapshot.warning else served.warning)
    if is_new and not tiles:
        gate.refund(frame)
        gate.refund("pictures")
    return tiles, note


def _picture_note(tiles: int, warning: str) -> str:
    if not tiles:
        return "No picture: this layer draws nothing."
    notes = [warning and f"Of the picture: {warning}", f"The picture is {tiles} tiles, top first." if tiles > 1 else ""]
    return " ".join(filter(None, notes))


def _ask_for_frame(snapshot: Snapshot, link: FileLink, args: DesignReadInput, notes: list[str]) -> ToolResult:
    frames = snapshot.derive("top frames", lambda: _frame_lines(snapshot, link))
    what = "a page" if link.node_id else "a whole file"
    remedy = (
        "Call again with the link of one of these frames." if frames else "It has no frames: read_file outlines it."
    )
    return page_of(
        frames,
        args,
        notes=[*notes, f"This link is to {what}, and design_read needs a frame's link. {remedy}"],
        heading=heading(snapshot, link),
        data=cited(snapshot, link),
        mark=snapshot.mark,
        version=snapshot.version,
    )


def _frame_lines(snapshot: Snapshot, link: FileLink) -> list[str]:
    lines, depth = [], 2 if link.node_id is None else 1
    while any(layer.type == "SECTION" and layer.below and not layer.children for layer in walk(snapshot.layer(depth))):
        depth += 1
    for page, frame in top_frames(snapshot.layer(depth)):
        size = f" {number(frame.box.width, 0)}x{number(frame.box.height, 0)}" if frame.box else ""
        address = replace(link, node_id=frame.id).url
        lines.append(f"{quote(frame.name[:100])}{size} on {quote(page[:100])}: {address}")
    return lines


DESIGN_READ = Tool(design_read, DesignReadInput, title="Read a design", vendors=tuple(Vendor))
