from pydantic import Field

from connections.models import Vendor
from figma_tools.design.describe import Limits
from figma_tools.gate import Gate
from figma_tools.tools.layer_pages import LayerPage, moved_note, read_snapshot
from figma_tools.tools.paging import PagedInput
from figma_tools.tools.tool import DesignLink, Tool, ToolResult

MAX_DEPTH = 4
MAX_NODES = 400
MAX_TEXT = 80


class ReadFileInput(PagedInput):
    link: DesignLink
    depth: int = Field(default=2, ge=1, le=MAX_DEPTH)


def read_file(gate: Gate, args: ReadFileInput) -> ToolResult:
    """Outline a file's pages, frames and layers, or those in the link's node, with their ids. For styling, use
    design_read."""
    file = gate.open(args.link)
    snapshot = read_snapshot(file, file.link.version, args.cursor)
    limits = Limits(depth=args.depth, layers=MAX_NODES, text=MAX_TEXT, outline=True)
    deeper = f"{'raise depth, or ' if args.depth < MAX_DEPTH else ''}put an id in the link's node-id"
    notes = [snapshot.warning, moved_note(file.link.version, snapshot)]
    return LayerPage(snapshot, file.link, args, limits, deeper, notes).answer()


READ_FILE = Tool(read_file, ReadFileInput, title="Outline a file", vendors=tuple(Vendor))
