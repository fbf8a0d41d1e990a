"""Writes rows as lines, naming once the styling that repeats."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from figma_tools.design.facts import Piece, join_pieces
from figma_tools.design.names import is_letters
from figma_tools.design.repeats import Change, Repeats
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
    def __init__(self, roots: list[Row], letters: Iterator[str], *, abridged: bool) -> None:
        self._abridged = abridged
        self._copies = Repeats(roots).copies if abridged else {}
        self._marked: set[Row] = set()
        self._lines: list[list[Line]] = [[] for _ in roots]
        for root, lines in zip(roots, self._lines, strict=True):
            self._add(root, 0, lines)
        every = [line for lines in self._lines for line in lines]
        marked = (line.row for line in every if line.row in self._marked)
        self._marks = {row: f"&{number}" for number, row in enumerate(marked, 1)}
        self.shared = dict(zip(_worth_sharing(every), letters, strict=False))
        self._brackets: dict[tuple[str, ...], str] = {}

    def texts(self) -> list[str]:
        return ["\n".join(map(self._write, lines)) for lines in self._lines]

    def _add(self, row: Row, indent: int, lines: list[Line]) -> None:
        if change := self._copies.get(row):
            self._add_change(change, indent, lines, is_copy=True)
            return
        kind = f"within {row.kind}" if row.is_context else row.kind
        lines.append(Line(indent, row, kind, row.name, row.id, row.size + row.at, row.styles or None, row.text))
        above = None
        for child in row.children:
            if above and child not in self._copies and _is_alike(child, above):
                lines.append(_differences(child, above, indent + 1, "same", is_copy=True))
            else:
                self._add(child, indent + 1, lines)
            above = child if self._abridged else None

    def _add_change(self, change: Change, indent: int, lines: list[Line], *, is_copy: bool) -> None:
        self._marked.add(change.marked)
        lines.append(_differences(change.row, change.original, indent, change, is_copy=is_copy))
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
        written = [self._style_name(style) for style in styles]
        names = " ".join(filter(is_letters, written))
        spelled = [style for style in written if not is_letters(style)]
        bracket = self._brackets[styles] = f"[{'; '.join([names, *spelled] if names else spelled)}]"
        return bracket


def _is_alike(row: Row, above: Row) -> bool:
    """Whether a line is shorter as its differences from the one above."""
    if row.children or above.children or above.is_context or row.more or above.more or row.kind != above.kind:
        return False
    has_same_parts = (bool(row.text), bool(row.size)) == (bool(above.text), bool(above.size))
    return has_same_parts and row.name == above.name and (row.styles == above.styles or row.size == above.size)


def _differences(row: Row, twin: Row, indent: int, lead: str | Change, *, is_copy: bool) -> Line:
    keeps_id = row.more or row.art != twin.art or (is_copy and ";" not in row.id)
    size = row.size if row.size != twin.size else ""
    # A copy always says where it is. A layer inside one stays where it was unless it says otherwise.
    at = row.at or ("@0,0" if twin.at and row.is_placed else "")
    if not is_copy and row.at == twin.at:
        at = ""
    name = "" if row.name == twin.name else row.name or '""'
    styles = row.styles if row.styles != twin.styles else None
    text = row.text if row.text != twin.text else ()
    return Line(indent, row, lead, name, row.id if keeps_id else "", size + at, styles, text, is_copy)


def _worth_sharing(lines: list[Line]) -> Iterator[str]:
    uses = Counter([style for line in lines for style in line.styles or ()])
    uses.update([style for line in lines for _, style in line.text if style])
    # A definition costs about as much as 12 characters, and each use of its name as 2.
    return (
        style
        for style, times in uses.items()
        if times * (len(style) - 2) > len(style) + 12 and style not in ALWAYS_SPELLED_OUT
    )
