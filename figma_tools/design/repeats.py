"""Finds rows that repeat an earlier one, so that only their differences need writing."""

from collections.abc import Iterator

from msgspec import Struct

from figma_tools.design.rows import Row

MAX_ORIGINALS_TRIED = 3
COPY_COST, CHANGE_COST = 6, 4  # roughly, in tokens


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
        self._originals: dict[int, list[Row]] = {}
        for root in roots:
            self._measure(root)
            for child in root.children:
                self._find(child)

    def _measure(self, row: Row) -> int:
        """Rows have the same shape where each could be written as changes to the other."""
        shape: object = (row.kind, bool(row.name), bool(row.size), bool(row.text), bool(row.more))
        cost = 8 + len(row.name) // 3 + (4 if row.at else 0) + len(row.styles) + (len(row.id) if row.art else 0)
        if row.children:
            shape = (shape, *[self._measure(child) for child in row.children])
            cost += sum([self._costs[child] for child in row.children])
        elif row.art:
            shape = (shape, True)
        self._costs[row] = cost
        number = self._shapes[row] = self._shape_numbers.setdefault(row if row.is_context else shape, len(self._shapes))
        return number

    def _find(self, row: Row) -> None:
        if not (row.children or row.art):
            return
        originals = self._originals.setdefault(self._shapes[row], [])
        if not row.children:  # a lone icon is only worth copying as it is
            originals = self._originals.setdefault(hash((self._shapes[row], row.name, row.art)), [])
        best, lowest = None, self._costs[row] * 3 // 4
        for original in originals[-MAX_ORIGINALS_TRIED:]:
            change = Change(row, original, original, list(self._changes(row, original, original)))
            if (cost := COPY_COST + _cost(change)) <= lowest:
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


def _cost(change: Change) -> int:
    row, twin = change.row, change.original
    cost = 4 * (row.size != twin.size) + (len(row.id) if row.art != twin.art else 0)
    if change.marked is not twin or row.at != twin.at:
        cost += 4
    if row.name != twin.name:
        cost += 2 + len(row.name) // 3
    if row.styles != twin.styles:
        cost += 2 + len(row.styles)
    return cost + sum([CHANGE_COST + _cost(inner) for inner in change.inner])
