"""Writes rows as lines, naming once the styling that repeats."""

from collections import Counter
from collections.abc import Iterator
from itertools import count, product
from string import ascii_uppercase

from msgspec import Struct

from figma_tools.design.facts import Piece, join_pieces
from figma_tools.design.repeats import Change
from figma_tools.design.rows import Row

ALWAYS_SPELLED_OUT = frozenset({"unseen", "hidden", "clipped away"})


class Line(Struct):
    indent: int
    row: Row
    lead: str | Change  # the row's kind, or the change that the line writes
    name: str
    id: str
    place: str
    styles: tuple[str, ...] | None
    text: tuple[Piece, ...]
    is_copy: bool = False


class Writer:
    def __init__(self, roots: list[Row], copies: dict[Row, Change]) -> None:
        self._copies = copies
        self._marked: set[Row] = set()
        self._lines: list[list[Line]] = [[] for _ in roots]
        for root, lines in zip(roots, self._lines, strict=True):
            self._add(root, 0, lines)
        every = [line for lines in self._lines for line in lines]
        marked = (line.row for line in every if line.row in self._marked)
        self._marks = {row: f"&{number}" for number, row in enumerate(marked, 1)}
        self.shared = _shared_styles(every)
        self._brackets: dict[tuple[str, ...], str] = {}

    def texts(self) -> list[str]:
        return ["\n".join(map(self._write, lines)) for lines in self._lines]

    def _add(self, row: Row, indent: int, lines: list[Line]) -> None:
        if change := self._copies.get(row):
            self._add_change(change, indent, lines, is_copy=True)
            return
        kind = f"within {row.kind}" if row.is_context else row.kind
        lines.append(Line(indent, row, kind, row.name, row.id, row.size + row.at, row.styles or None, row.text))
        for child in row.children:
            self._add(child, indent + 1, lines)

    def _add_change(self, change: Change, indent: int, lines: list[Line], *, is_copy: bool) -> None:
        row, twin = change.row, change.original
        self._marked.add(change.marked)
        keeps_id = row.more or row.art != twin.art or (is_copy and ";" not in row.id)
        size = row.size if row.size != twin.size else ""
        # A copy is placed like any other line. A layer inside one stays where it was unless it says otherwise.
        at = row.at if is_copy else "" if row.at == twin.at else row.at or "@0,0"
        name = row.name if row.name != twin.name else ""
        styles = row.styles if row.styles != twin.styles else None
        text = row.text if row.text != twin.text else ()
        lines.append(Line(indent, row, change, name, row.id if keeps_id else "", size + at, styles, text, is_copy))
        for inner in change.inner:
            self._add_change(inner, indent + 1, lines, is_copy=False)

    def _write(self, line: Line) -> str:
        lead, row = line.lead, line.row
        if not isinstance(lead, str):
            lead = f"like {self._marks[lead.marked]}" if line.is_copy else self._marks[lead.marked]
        words = [" " * line.indent + lead]
        if line.name:
            words.append(line.name)
        if line.id:
            words.append(f"#{line.id}")
        if line.place:
            words.append(line.place)
        if row.more:
            words.append(f"+{row.more}")
        if row in self._marks:
            words.append(self._marks[row])
        if line.styles is not None:
            words.append(self._brackets.get(line.styles) or self._bracket(line.styles))
        head = " ".join(words)
        return f"{head}: {join_pieces(line.text, self._style_name)}" if line.text else head

    def _style_name(self, style: str) -> str:
        return self.shared.get(style, style)

    def _bracket(self, styles: tuple[str, ...]) -> str:
        names = " ".join([self.shared[style] for style in styles if style in self.shared])
        spelled = [style for style in styles if style not in self.shared]
        bracket = self._brackets[styles] = f"[{'; '.join([names, *spelled] if names else spelled)}]"
        return bracket


def _shared_styles(lines: list[Line]) -> dict[str, str]:
    uses = Counter([style for line in lines for style in line.styles or ()])
    uses.update([style for line in lines for _, style in line.text if style])
    # A definition costs about as much as 12 characters, and each use of its name as 2.
    worthwhile = (
        style
        for style, times in uses.items()
        if times * (len(style) - 2) > len(style) + 12 and style not in ALWAYS_SPELLED_OUT
    )
    return dict(zip(worthwhile, _style_names(), strict=False))


def _style_names() -> Iterator[str]:
    for length in count(1):
        yield from map("".join, product(ascii_uppercase, repeat=length))
