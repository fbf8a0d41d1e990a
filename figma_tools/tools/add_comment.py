from typing import Annotated

from pydantic import Field, StringConstraints

from aicoven.covens.models import Level
from figma_tools.design.ids import owner_of
from figma_tools.gate import Draft, Gate
from figma_tools.tools.tool import DesignLink, Tool, ToolInput, ToolResult

MAX_MESSAGE_CHARS = 10_000

Trimmed = Annotated[str, StringConstraints(strip_whitespace=True)]


class AddCommentInput(ToolInput):
    link: DesignLink = Field(description="A new comment is pinned to the link's node.")
    message: Trimmed = Field(min_length=1, max_length=MAX_MESSAGE_CHARS)
    reply_to: Trimmed | None = Field(default=None, description="A thread's id from read_comments.")


def add_comment(gate: Gate, args: AddCommentInput) -> ToolResult:
    """Post a comment or a reply in a Figma file, under the user's name. Everyone in the file sees it, and it can't be
    edited."""
    gate.rights().require(Level.COMMENT)
    file = gate.open_figma(args.link)
    asked = file.link.node_id
    # Figma refuses a pin inside an instance.
    node_id = asked and owner_of(asked)
    posted = file.post_comment(Draft(args.message, node_id, args.reply_to or None))

    place = f"pinned to {node_id}" if node_id else "on the canvas"
    if args.reply_to:
        place = f"in thread {posted.thread_id}"
    elif node_id != asked:
        place += f", which holds {asked}"
    text = f"Posted comment {posted.comment_id}, {place}."
    if posted.repeated:
        text = f"Not posted again: the same comment is already there as {posted.comment_id}, {place}."
    elif not posted.read_back:
        text += " Figma accepted it, but it could not be read back."
    data = {
        "file_key": file.link.key,
        "comment_id": posted.comment_id,
        "thread_id": posted.thread_id,
        "repeated": posted.repeated,
    }
    return ToolResult(text, data=data)


ADD_COMMENT = Tool(add_comment, AddCommentInput, title="Add a comment", needs=Level.COMMENT)
