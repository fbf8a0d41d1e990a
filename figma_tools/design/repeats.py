"""Finds rows that repeat an earlier one, so that only their differences need writing."""

from collections.abc import Iterator

from msgspec import Struct

from figma_tools.design.rows import Row

MAX_ORIGINALS_TRIED = 3
LINE_COST, CHANGE_COST = 2, 4  # roughly, in tokens


class Change(Struct):
    """How `row` differs from `original`. Changes within a nested copy are nested, since its layers have no lines."""

    row: Row
    original: Row  # what the row is compared with
    marked: Row  # the line that stands for it
    inner: list["Change"]


class Repeats:
    def __init__(self, roots: list[Row]) -> None:
        self.copies: dict[Row, Change] = {}
        self._shapes: dict[Row, int] = {}
        self._costs: dict[Row, int] = {}
        self._shape_numbers: dict[object, int] = {}
        self._originals: dict[object, list[Row]] = {}
        for root in roots:
            self._measure(root)
            for child in root.children:
                self._find(child)

    def _measure(self, row: Row) -> int:
        """Rows have the same shape where each could be written as changes to the other."""
        shape: object = (row.kind, bool(row.size), bool(row.text), bool(row.more))
        cost = LINE_COST + _line_cost(row)
        if row.children:
            shape = (shape, *[self._measure(child) for child in row.children])
            cost += sum([self._costs[child] for child in row.children])
        elif row.art:
            shape = (shape, "art")
        self._costs[row] = cost
        number = self._shapes[row] = self._shape_numbers.setdefault(row if row.is_context else shape, len(self._shapes))
        return number

    def _find(self, row: Row) -> None:
        if not (row.children or row.art):
            return
        # A lone icon is only worth copying as it is.
        originals = self._originals.setdefault((self._shapes[row], None if row.children else row.art), [])
        best, lowest = None, self._costs[row] * 7 // 8
        for original in originals[-MAX_ORIGINALS_TRIED:]:
            change = Change(row, original, original, list(self._changes(row, original, original)))
            if (cost := _cost(change)) <= lowest:
                best, lowest = change, cost
        if best:
            self.copies[row] = best
            return
        for child in row.children:
            self._find(child)
        originals.append(row)

    def _changes(self, row: Row, original: Row, marked: Row) -> Iterator[Change]:
        for child, twin, line in zip(row.children, original.children, marked.children, strict=True):
            if copy := self.copies.get(line):
                inner = list(self._changes(child, twin, copy.original))
                if inner or _differs(child, twin):
                    yield Change(child, twin, line, inner)
            else:
                if _differs(child, twin):
                    yield Change(child, twin, line, [])
                if child.children:
                    yield from self._changes(child, twin, line)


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


def _line_cost(row: Row, twin: Row | None = None) -> int:
    """Roughly the tokens of a row's parts, but for its text, or of those that differ from its twin's."""
    cost = 0
    if row.name != (twin.name if twin else ""):
        cost += 2 + len(row.name) // 4
    if row.art and not (twin and row.art == twin.art):
        cost += 1 + len(row.id) // 2
    if not (twin and row.size == twin.size):
        cost += 4
    if row.at != (twin.at if twin else ""):
        cost += 4
    if row.styles != (twin.styles if twin else ()):
        cost += 2 + len(row.styles)
    return cost


def _cost(change: Change) -> int:
    return CHANGE_COST + _line_cost(change.row, change.original) + sum(map(_cost, change.inner))
