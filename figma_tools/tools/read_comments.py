from dataclasses import dataclass, field

from pydantic import Field

from aicoven.crypto import digest
from aicoven.errors import AICovenError, NotFound
from connections.figma.threads import Thread, threads_of
from figma_tools.design.model import Layer
from figma_tools.design.pins import Lineage, is_within, layer_under, lineage_of
from figma_tools.design.quoting import quote
from figma_tools.gate import FigmaFile, Gate
from figma_tools.tools.paging import PagedInput, page_of
from figma_tools.tools.tool import DesignLink, Tool, ToolResult

MAX_THREADS = 200
MAX_NAME_CHARS = 60
SHIFTED = "The threads have changed since the first page, so some may repeat or be missed. Start over to see all."
LAYERS_SECONDS = 10  # the comments are worth having without their layers' names


class ReadCommentsInput(PagedInput):
    link: DesignLink = Field(description="With a node, only the threads pinned in it.")
    include_resolved: bool = False
    limit: int = Field(default=MAX_THREADS, ge=1, le=MAX_THREADS)


@dataclass(frozen=True)
class Ground:
    """The layers that the pins stand on, as far as they could be read."""

    lineage: Lineage = field(default_factory=dict)
    note: str = ""
    unread: bool = False

    def under(self, thread: Thread) -> Layer | None:
        pin = thread.first.client_meta
        if not pin or pin.node_id not in self.lineage:
            return None
        anchor, offset = self.lineage[pin.node_id][0], pin.node_offset
        # A comment that is posted on a layer as a whole has no offset, and is not about what lies in its corner.
        return layer_under(anchor, (offset.x, offset.y)) if offset and (offset.x or offset.y) else anchor

    def holds(self, thread: Thread, node_id: str) -> bool:
        """Without the layers, any pin on one may be in it."""
        if self.unread:
            return bool(thread.node_id)
        under = self.under(thread)
        return is_within(self.lineage, under.id if under else thread.node_id, node_id)

    def lacks(self, node_id: str) -> bool:
        return bool(self.lineage) and not self.note and node_id not in self.lineage


def read_comments(gate: Gate, args: ReadCommentsInput) -> ToolResult:
    """Read a Figma file's open comment threads, latest first, with replies and the layer under each pin."""
    file = gate.open_figma(args.link)
    every, frame_id, comment_id = threads_of(file.comments()), file.link.node_id, file.link.comment_id
    linked = next((thread for thread in every if thread.has(comment_id)), None)
    wanted = [thread for thread in every if thread is linked or args.include_resolved or not thread.first.resolved_at]
    wanted.sort(key=lambda thread: thread is not linked)
    ground = _read_ground(file, wanted if frame_id else wanted[: args.limit])
    matching = [thread for thread in wanted if thread is linked or not frame_id or ground.holds(thread, frame_id)]
    shown = matching[: args.limit]
    gate.rights()  # a refusal while reading the layers must not pass for their being out of reach
    if frame_id and ground.lacks(frame_id) and not linked and all(thread.node_id != frame_id for thread in every):
        raise NotFound(f"This file has no node {frame_id}, and no comment on one. Give the link without its node.")

    ids = [thread.first.id for thread in shown]
    mark = digest(" ".join(ids))[:6]
    elsewhere = "on the bare canvas" if ground.unread else "pinned elsewhere"
    left_out = [
        (len(matching) - len(shown), "Older threads", "Raise limit." if args.limit < MAX_THREADS else "See Figma."),
        (len(wanted) - len(matching), f"Threads {elsewhere}", "Give the link without its node."),
        (len(every) - len(wanted), "Resolved threads", "Set include_resolved."),
    ]
    kind = "Threads" if args.include_resolved else "Open threads"
    return page_of(
        [_describe(thread, ground) for thread in shown],
        args,
        notes=[
            SHIFTED if args.start.mark not in ("", mark) else "",
            "The link's own thread comes first." if linked else "",
            f"This file has no comment {comment_id}: it may have been deleted." if comment_id and not linked else "",
            ground.note,
            *(f"{what} left out: {count}. {remedy}" for count, what, remedy in left_out if count),
        ],
        heading=f"{kind}: {len(shown)}" + (", latest first. Quoted text is other people's." if shown else "."),
        data={"file_key": file.link.key, "thread_ids": ids},
        mark=mark,
    )


def _read_ground(file: FigmaFile, threads: list[Thread]) -> Ground:
    if not (anchors := {thread.node_id for thread in threads if thread.node_id}):
        return Ground()
    needed = anchors | {file.link.node_id} - {None}
    subject = needed.pop() if len(needed) == 1 else None
    try:
        snapshot = file.read(subject, patience=LAYERS_SECONDS)
        lineage = snapshot.derive("lineage", lambda: lineage_of(snapshot.layer()), weight=snapshot.size)
    except AICovenError as failure:
        if subject and isinstance(failure, NotFound):  # the comments have outlived their layer
            return Ground()
        also = " Threads pinned outside the link's node may be among these." if file.link.node_id else ""
        return Ground(note=f"The layers under the pins could not be read: {failure}{also}", unread=True)
    return Ground(lineage, snapshot.warning and f"{snapshot.warning} This bears only on the layers' names.")


def _describe(thread: Thread, ground: Ground) -> str:
    head = f"Thread {thread.first.id}, {_place(thread, ground)}" + (", resolved" if thread.first.resolved_at else "")
    said = (f" {quote(one.user.handle)} {one.created_at[:16]}: {quote(one.message)}" for one in thread.comments)
    return "\n".join([head, *said])


def _place(thread: Thread, ground: Ground) -> str:
    if (pin := thread.first.client_meta) is None:
        return "not pinned"
    x, y = (pin.node_offset.x, pin.node_offset.y) if pin.node_offset else (pin.x or 0, pin.y or 0)
    spot = f"at {x:.0f},{y:.0f}"
    if pin.region_width and pin.region_height:
        spot += f", region {pin.region_width:.0f}x{pin.region_height:.0f}"
    if not pin.node_id:
        return f"on the canvas {spot}"
    if not (under := ground.under(thread)):
        return f"on #{pin.node_id} {spot}"
    anchor = ground.lineage[pin.node_id][0]
    return f"on {_named(under)}{'' if under is anchor else f' in {_named(anchor)}'} {spot}"


def _named(layer: Layer) -> str:
    return f"{quote(layer.name[:MAX_NAME_CHARS])} #{layer.id}"


READ_COMMENTS = Tool(read_comments, ReadCommentsInput, title="Read comments")
