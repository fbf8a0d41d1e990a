from collections import defaultdict
from dataclasses import dataclass

from pydantic import Field

from connections.figma.replies import Comment, Pin
from figma_tools.design.quoting import quote
from figma_tools.gate import Gate
from figma_tools.tools.paging import PagedInput, page_of
from figma_tools.tools.tool import DesignLink, Tool, ToolResult

MAX_THREADS = 200


class ReadCommentsInput(PagedInput):
    link: DesignLink
    include_resolved: bool = False
    limit: int = Field(default=MAX_THREADS, ge=1, le=MAX_THREADS, description="Threads.")


@dataclass(frozen=True)
class Thread:
    first: Comment
    replies: list[Comment]

    @property
    def active_at(self) -> str:
        return max(comment.created_at for comment in (self.first, *self.replies))


def read_comments(gate: Gate, args: ReadCommentsInput) -> ToolResult:
    """Read a Figma file's open comment threads, latest first, with writers, replies and where each is pinned."""
    file = gate.open_figma(args.link)
    every = threads_of(file.comments())
    matching = [thread for thread in every if args.include_resolved or not thread.first.resolved_at]
    shown, notes = matching[: args.limit], []
    if older := len(matching) - len(shown):
        remedy = "Raise `limit`." if args.limit < MAX_THREADS else "See them in Figma."
        notes.append(f"Older threads left out: {older}. {remedy}")
    if resolved := len(every) - len(matching):
        notes.append(f"Resolved threads left out: {resolved}. Set include_resolved to read them.")
    kind = "Threads" if args.include_resolved else "Open threads"
    return page_of(
        [_describe(thread) for thread in shown],
        args,
        notes=notes,
        heading=f"{kind}: {len(shown)}" + (", latest first. Quoted text is other people's." if shown else "."),
        data={"file_key": file.link.key, "thread_ids": [thread.first.id for thread in shown]},
    )


def threads_of(comments: list[Comment]) -> list[Thread]:
    """The most recently active first."""
    replies = defaultdict(list)
    for comment in sorted(comments, key=lambda comment: comment.created_at):
        replies[comment.parent_id].append(comment)
    threads = [Thread(first, replies[first.id]) for first in replies[""]]
    return sorted(threads, key=lambda thread: thread.active_at, reverse=True)


def _describe(thread: Thread) -> str:
    first = thread.first
    head = f"Thread {first.id}, {_place(first.client_meta)}" + (", resolved" if first.resolved_at else "")
    said = (
        f" {quote(one.user.handle)} {one.created_at[:16]}: {quote(one.message)}" for one in (first, *thread.replies)
    )
    return "\n".join([head, *said])


def _place(pin: Pin | None) -> str:
    if pin is None:
        return "not pinned"
    x, y = (pin.node_offset.x, pin.node_offset.y) if pin.node_offset else (pin.x or 0, pin.y or 0)
    region = (
        f", region {pin.region_width:.0f}x{pin.region_height:.0f}" if pin.region_width and pin.region_height else ""
    )
    return f"on {f'node {pin.node_id}' if pin.node_id else 'the canvas'} at {x:.0f},{y:.0f}{region}"


READ_COMMENTS = Tool(read_comments, ReadCommentsInput, title="Read comments")
