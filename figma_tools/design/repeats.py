"""Finds rows that repeat an earlier one, so that only their differences need writing."""

from msgspec import Struct

from figma_tools.design.brackets import Brackets
from figma_tools.design.row import Row

MAX_ORIGINALS_TRIED = 3
LINE_COST, CHANGE_COST, TEXT_CHANGE_COST = 2, 5, 2  # roughly, in tokens
RENAME_COST = 4  # more than its tokens, since a copy of something else is hard to read


class Change(Struct, gc=False):
    """How `row` differs from `original`. Changes within a nested copy are nested, since its layers have no lines."""

    row: Row
    original: Row  # what the row is compared with
    marked: Row  # the line that stands for it
    inner: list["Change"]


class Repeats:
    def __init__(self, roots: list[Row], brackets: Brackets) -> None:
        self.copies: dict[Row, Change] = {}
        self._brackets = brackets
        self._shapes: dict[Row, int] = {}
        self._costs: dict[Row, int] = {}
        self._shape_numbers: dict[object, int] = {}
        self._originals: dict[object, list[Row]] = {}
        for root in roots:
            self._measure(root)
            self._find_among(root.children)

    def _measure(self, row: Row) -> int:
        """Rows have the same shape where each could be written as changes to the other."""
        shape: object = outline_of(row)
        cost = LINE_COST + line_cost(row)
        if row.children:
            shape = (shape, *map(self._measure, row.children))
            cost += sum(map(self._costs.__getitem__, row.children))
        self._costs[row] = cost
        number = self._shapes[row] = self._shape_numbers.setdefault(row if row.is_context else shape, len(self._shapes))
        return number

    def _find_among(self, rows: list[Row]) -> None:
        for row in rows:
            if row.children or row.art:
                self._find(row)

    def _find(self, row: Row) -> None:
        # A lone icon is only worth copying as it is.
        originals = self._originals.setdefault((self._shapes[row], None if row.children else row.art), [])
        best, lowest = None, self._costs[row] * 7 // 8
        for original in originals[: -MAX_ORIGINALS_TRIED - 1 : -1]:
            if (cost := CHANGE_COST + change_cost(row, original, self._brackets)) > lowest:
                continue
            inner = self._changes(row, original, original, [])
            if (cost := cost + sum(map(self._cost, inner))) <= lowest:
                best, lowest = Change(row, original, original, inner), cost - 1
        if best:
            self.copies[row] = best
            return
        self._find_among(row.children)
        originals.append(row)

    def _changes(self, row: Row, original: Row, marked: Row, found: list[Change]) -> list[Change]:
        for child, twin, line in zip(row.children, original.children, marked.children, strict=True):
            if copy := self.copies.get(line):
                inner = self._changes(child, twin, copy.original, [])
                if inner or _differs(child, twin):
                    found.append(Change(child, twin, line, inner))
            else:
                if _differs(child, twin):
                    found.append(Change(child, twin, line, []))
                if child.children:
                    self._changes(child, twin, line, found)
        return found

    def _cost(self, change: Change) -> int:
        row, twin = change.row, change.original
        cost = TEXT_CHANGE_COST if row.text and row.styles == twin.styles else CHANGE_COST
        cost += change_cost(row, twin, self._brackets)
        return cost + sum(map(self._cost, change.inner)) if change.inner else cost


def outline_of(row: Row) -> object:
    """What a copy can't change."""
    return row.kind, not row.layer.box, not row.text, not row.more, not row.art, row.label, row.properties


def _differs(row: Row, twin: Row) -> bool:
    return bool(
        row.text != twin.text
        or row.size != twin.size
        or row.at != twin.at
        or row.styles != twin.styles
        or row.name != twin.name
        or row.art != twin.art
        or row.more
    )


def line_cost(row: Row) -> int:
    """Roughly the tokens of a row's parts, but for its text."""
    cost = (len(row.size) + len(row.at)) * 2 // 3
    if row.name:
        cost += 2 + len(row.name) // 4
    if row.art:
        cost += 1 + len(row.id) // 2
    return cost + 2 + len(row.styles) if row.styles else cost


def change_cost(row: Row, twin: Row, brackets: Brackets) -> int:
    """Likewise, of those that differ from its twin's."""
    cost = 0
    if row.name != twin.name:
        cost += RENAME_COST + len(row.name) // 4
    if row.art != twin.art:
        cost += 1 + len(row.id) // 2
    if row.size != twin.size:
        cost += 1 + len(row.size) * 2 // 3
    if row.at != twin.at:
        cost += 4
    if row.styles != twin.styles:
        changes = brackets.changes(row.styles, twin.styles)
        cost += 2 + sum(1 if group in row.styles else 1 + group.count(" ") for group in changes)
    return cost
