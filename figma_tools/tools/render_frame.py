from pydantic import Field

from aicoven.errors import AICovenError, InvalidRequest, NotFound, RenderLimit
from connections.models import Vendor
from figma_tools.gate import Gate
from figma_tools.tools.tool import DesignLink, NodeId, Tool, ToolInput, ToolResult, Version

MAX_FRAMES = 3
CALLS_PER_RUN = 2


class RenderFrameInput(ToolInput):
    link: DesignLink
    node_ids: list[NodeId] | None = Field(
        default=None, min_length=1, max_length=MAX_FRAMES, description="Default: the link's node."
    )
    version: Version | None = None


def render_frame(gate: Gate, args: RenderFrameInput) -> ToolResult:
    """See up to 3 frames as pictures. A run gets two calls, so ask for several at once."""
    file = gate.open(args.link)
    node_ids = list(dict.fromkeys(args.node_ids or filter(None, [file.link.node_id])))
    if not node_ids:
        raise InvalidRequest("Give a frame's link, or node_ids. read_file lists the file's frames.")
    gate.trail.node_id = ",".join(node_ids)
    if not gate.spend("renders", limit=CALLS_PER_RUN):
        raise RenderLimit(f"This run has had its {CALLS_PER_RUN} render_frame calls. Use the pictures that you have.")
    try:
        served = file.pictures(node_ids, version=args.version or file.link.version)
        if not served.value:
            raise NotFound("None of those nodes exists and draws something. read_file lists the file's frames.")
    except AICovenError:
        gate.refund("renders")
        raise

    images = [picture for pictures in served.value.values() for picture in pictures]
    missing = [node_id for node_id in node_ids if node_id not in served.value]
    lines = [
        served.warning,
        *(f"No picture of {node_id}: it doesn't exist, or draws nothing." for node_id in missing),
        f"Pictures of version {gate.trail.version}, in order:" if gate.trail.version else "Pictures, in order:",
        *(f"{picture.node_id} ({picture.width}x{picture.height} px)" for picture in images),
    ]
    data = {
        "file_key": file.link.key,
        "version": gate.trail.version,
        "node_ids": list(served.value),
        "missing": missing,
    }
    return ToolResult("\n".join(filter(None, lines)), images, data)


RENDER_FRAME = Tool(render_frame, RenderFrameInput, title="Render frames", needs_images=True, vendors=tuple(Vendor))
