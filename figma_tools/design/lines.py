"""Lays rows out as lines, with each repeat as its differences from an earlier line."""

from collections.abc import Iterator

from msgspec import Struct

from figma_tools.design.brackets import Brackets, Groups
from figma_tools.design.facts import Piece
from figma_tools.design.repeats import Change, Repeats, change_cost, line_cost, outline_of
from figma_tools.design.row import UNSEEN, Row

MAX_TEXTS_IN_ORDER = 8  # past that a reader loses count
CHARS_PER_CHANGE = 16  # what a change's own line and mark cost, as characters of text

# A text layer's wording. Where a copy lists its texts in order, each comes after its size and place if they changed.
Wording = tuple[str, tuple[Piece, ...]]


class Line(Struct, gc=False):
    indent: int
    row: Row
    lead: str  # the row's kind, "same" or "like"; empty for a change within a copy
    refers_to: Row | None
    name: str
    id: str
    place: str
    styles: Groups
    texts: tuple[Wording, ...]


class Lines:
    def __init__(self, roots: list[Row], brackets: Brackets, *, abridged: bool) -> None:
        self._brackets = brackets
        self._abridged = abridged
        self._copies = Repeats(roots, brackets).copies if abridged else {}
        self.by_root: list[list[Line]] = [[] for _ in roots]
        for root, lines in zip(roots, self.by_root, strict=True):
            self._add(root, 0, lines)

    def _add(self, row: Row, indent: int, lines: list[Line]) -> None:
        kind = f"within {row.kind}" if row.is_context else row.kind
        texts = ((row.label and f"{row.label}=", row.text),) if row.text else ()
        lines.append(Line(indent, row, kind, None, row.name, row.id, row.size + row.at, row.styles, texts))
        above = None
        for child in row.children:
            if change := self._copies.get(child):
                lines += self._copy(change, indent + 1)
            elif above and self._is_alike(child, above):
                lines.append(self._differences(child, above, indent + 1, "same", None))
            else:
                self._add(child, indent + 1, lines)
            above = child if self._abridged and not child.children else None

    def _is_alike(self, row: Row, above: Row) -> bool:
        """Whether a line is shorter as its differences from the one above."""
        if row.children or row.more or row.name != above.name or above.is_context:
            return False
        is_near = row.styles == above.styles or (row.size == above.size and row.size != "")
        if not is_near or outline_of(row) != outline_of(above):
            return False
        if self._brackets.takes_away(row.styles, above.styles):  # a run of those is hard to follow
            return False
        return change_cost(row, above, self._brackets) < line_cost(row)

    def _copy(self, change: Change, indent: int) -> list[Line]:
        line = self._differences(change.row, change.original, indent, "like", change.marked)
        listed = _texts_in_order(change) if change.inner and not change.row.text else ()
        line.texts = line.texts or listed
        return [line, *self._inner(change, indent + 1, texts_listed=bool(listed))]

    def _inner(self, outer: Change, indent: int, *, texts_listed: bool) -> Iterator[Line]:
        for change in outer.inner:
            line = self._differences(change.row, change.original, indent, "", change.marked)
            if texts_listed and change.row.text:
                line.place, line.texts = "", ()
            inner = list(self._inner(change, indent + 1, texts_listed=texts_listed)) if change.inner else []
            if inner or line.name or line.id or line.place or line.styles or line.texts:
                yield line
                yield from inner

    def _differences(self, row: Row, twin: Row, indent: int, lead: str, marked: Row | None) -> Line:
        keeps_id = row.more or row.art != twin.art or (lead and ";" not in row.id)
        name = "" if row.name == twin.name else row.name or '""'
        styles = self._brackets.changes(row.styles, twin.styles) if row.styles != twin.styles else ()
        texts = (("", row.text),) if row.text != twin.text else ()
        if texts and UNSEEN in row.styles and UNSEEN not in styles:  # the warning stays beside the words
            styles += (UNSEEN,)
        place = _place(row, twin, is_copy=bool(lead))
        return Line(indent, row, lead, marked, name, row.id if keeps_id else "", place, styles, texts)


def _place(row: Row, twin: Row, *, is_copy: bool) -> str:
    """A copy always says where it is. A layer inside one stays where it was unless it says otherwise."""
    size = "" if row.size == twin.size else row.size or "auto"
    if not is_copy and row.at == twin.at:
        return size
    return size + (row.at or ("@0,0" if twin.at and row.is_placed else ""))


def _texts_in_order(change: Change) -> tuple[Wording, ...]:
    """All of a copy's texts, where that is shorter than a line for each that changes."""
    pairs = _text_pairs(change.row, change.original, [])
    if len(pairs) > MAX_TEXTS_IN_ORDER or any(UNSEEN in row.styles for row, _ in pairs):
        return ()
    texts, saved = [], 0
    for row, twin in pairs:
        place = _place(row, twin, is_copy=False)
        texts.append((place and f"{place} ", row.text))
        saved += CHARS_PER_CHANGE if row.text != twin.text else -sum(len(piece) + 4 for piece, _ in row.text)
    return tuple(texts) if saved > 0 else ()


def _text_pairs(row: Row, twin: Row, found: list[tuple[Row, Row]]) -> list[tuple[Row, Row]]:
    for pair in zip(row.children, twin.children, strict=True):
        if pair[0].text:
            found.append(pair)
        if pair[0].children:
            _text_pairs(*pair, found)
    return found
