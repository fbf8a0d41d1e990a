"""Cursors, and cutting a long answer into pages that each fit and stand alone."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, PlainValidator, WithJsonSchema

from figma_tools.tools.tool import ToolInput, ToolResult

DEFAULT_CHARS = 24_000
MIN_CHARS = 1_000
MAX_CHARS = 200_000

_CURSOR = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?(?:\.([0-9a-f]{6})\.([A-Za-z0-9]{0,64}))?")
_CURSOR_NOTE_CHARS = 160


@dataclass(frozen=True)
class Cursor:
    """Where to go on. With a snapshot's mark and version, it stays on the content where it began."""

    position: int
    mark: str = ""
    version: str = ""
    offset: int = 0  # into a block that is longer than a page

    def __str__(self) -> str:
        place = f"{self.position}-{self.offset}" if self.offset else str(self.position)
        return f"{place}.{self.mark}.{self.version}" if self.mark else place


def parse_cursor(text: object) -> Cursor:
    if not (match := _CURSOR.fullmatch(str(text).strip(" \n\"'`"))):
        raise ValueError("This is not a cursor that an answer gave. Leave it out to start from the beginning.")
    return Cursor(int(match[1]), match[3] or "", match[4] or "", int(match[2] or 0))


class PagedInput(ToolInput):
    cursor: Annotated[Cursor, PlainValidator(parse_cursor), WithJsonSchema({"type": "string"})] | None = None
    max_chars: int = Field(default=DEFAULT_CHARS, ge=MIN_CHARS, le=MAX_CHARS)

    @property
    def start(self) -> Cursor:
        return self.cursor or Cursor(0)


def page_of(
    blocks: Sequence[str],
    args: PagedInput,
    *,
    notes: Sequence[str] = (),
    heading: str = "",
    data: dict[str, Any] | None = None,
    items: tuple[str, Callable[[int], Any]] | None = None,
    max_blocks: int | None = None,
    mark: str = "",
    version: str = "",
) -> ToolResult:
    """Notes, the cursor and the heading, then as many blocks as fit. One is cut only if no page could hold it.

    `items` names a list in the result's data, and gives its entry for each block on this page, by number.
    """
    head = [line for line in (*notes, heading) if line]
    room = max(args.max_chars - sum(len(line) + 1 for line in head) - _CURSOR_NOTE_CHARS, MIN_CHARS // 5)
    shown, position, offset = _fill(blocks[: max_blocks and args.start.position + max_blocks], args.start, room)
    cursor = str(Cursor(position, mark, version, offset)) if position < len(blocks) else None
    if cursor:
        head.insert(len(head) - bool(heading), f'More follows: call again with cursor "{cursor}".')
    listed = {items[0]: [items[1](args.start.position + at) for at in range(len(shown))]} if items else {}
    return ToolResult("\n".join([*head, *shown]), data=(data or {}) | listed, next_cursor=cursor)


def _fill(blocks: Sequence[str], start: Cursor, room: int) -> tuple[list[str], int, int]:
    """What fits, and the block and offset at which the rest begins."""
    shown: list[str] = []
    for position in range(start.position, len(blocks)):
        offset = 0 if shown else start.offset
        block = blocks[position][offset:]
        if len(block) > room:
            if shown:
                return shown, position, 0
            cut = block.rfind("\n", 1, room) + 1 or room
            return [block[:cut].removesuffix("\n")], position, offset + cut
        shown.append(block)
        room -= len(block) + 1
    return shown, len(blocks), 0
