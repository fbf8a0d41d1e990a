"""Two layer trees, matched by id."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from figma_tools.design.changes import geometry
from figma_tools.design.changes.details import detail_edits, outline_edits
from figma_tools.design.changes.edits import Edit, edits_of, excerpts
from figma_tools.design.changes.geometry import Pair
from figma_tools.design.changes.narrow import State
from figma_tools.design.css import number
from figma_tools.design.facts import facts_of
from figma_tools.design.model import Layer, Point
from figma_tools.design.sight import EVERYTHING, Sight
from figma_tools.design.tree import PAGES, walk
from figma_tools.design.variables import Variables

_NOT_OWN = ("id", "bounds", "box", "children", "below", "hidden_below")
_own = attrgetter(*(name for name in Layer.__struct_fields__ if name not in _NOT_OWN))


@dataclass(frozen=True)
class Change:
    kind: str  # changed, added or removed
    layer: Layer  # as it is now, or was before its removal
    parent: Layer | None
    frame: Layer | None  # the top frame that it is in, where more than one frame is compared
    unseen: bool  # it is text that nobody looking at the design can read
    edits: Sequence[Edit] = ()


class _Place(NamedTuple):
    layer: Layer
    parent: Layer | None
    frame: Layer | None
    sight: Sight

    def change(self, kind: str, edits: Sequence[Edit] = ()) -> Change:
        layer = self.layer
        unseen = layer.text is not None and self.sight.hides(layer, layer.text)
        return Change(kind, layer, self.parent, self.frame, unseen, edits)


def compare(old: State, new: State, variables: Variables | None = None) -> list[Change]:
    """What somebody edited. Places and sizes that follow from an edit are told only if there is nothing else."""
    comparison = _Comparison(old, new, variables)
    return list(comparison.changes(consequences=False)) or list(comparison.changes(consequences=True))


def _index(root: Layer) -> dict[str, _Place]:
    places, waiting = {}, [_Place(root, None, None, EVERYTHING)]
    while waiting:
        place = waiting.pop()
        layer = place.layer
        places[layer.id] = place
        if layer.children:
            is_top = place.parent is not None and place.parent.type in (*PAGES, "SECTION")
            frame = place.frame or (layer if is_top and layer.type not in (*PAGES, "SECTION") else None)
            sight = place.sight.inside(layer)
            waiting += [_Place(child, layer, frame, sight) for child in reversed(layer.children)]
    return places


class _Comparison:
    def __init__(self, old: State, new: State, variables: Variables | None) -> None:
        self._before, self._after = _index(old.root), _index(new.root)
        self._details = old.details, new.details
        self._variables = variables
        self._drifts: dict[str, Point] = {}
        self._reordered: dict[str, Edit] = {}
        self._scaled: set[str] = set()  # groups resized as a whole, and those inside them
        self._hugging: set[str] = set()  # groups whose size only follows from their parts

    def changes(self, *, consequences: bool) -> Iterator[Change]:
        """In the order of the layers panel, so a parent is always seen before its children."""
        for key, place in self._after.items():
            if not (was := self._before.get(key)):
                if place.parent and self._is_open(place.parent.id) and not place.layer.hidden:
                    yield place.change("added")
                continue
            if place.parent and place.layer.hidden and was.layer.hidden:
                continue
            if edits := list(self._edits(was, place, consequences=consequences)):
                yield place.change("changed", edits)
            if was.layer.children:
                self._note_group(was, place)
                self._note_children((was.layer, place.layer))
                if gone := [child for child in was.layer.children if child.id not in self._after and not child.hidden]:
                    yield from (self._before[child.id].change("removed") for child in gone if self._is_open(key))

    def _is_open(self, key: str) -> bool:
        """Whether the layer's children can be matched: not those of a hidden layer, nor of another component."""
        if key not in self._before:
            return False
        was, place = self._before[key], self._after[key]
        if place.parent and (was.layer.hidden or place.layer.hidden):
            return False
        return not _is_swapped((was.layer, place.layer))

    def _edits(self, was: _Place, place: _Place, *, consequences: bool) -> Iterator[Edit]:
        pair = old, new = was.layer, place.layer
        told = edits_of(old, new, self._variables) if _own(old) != _own(new) else []
        yield from told
        before, after = (details.get(new.id) for details in self._details)
        if _is_swapped(pair):
            yield from self._inner_wording(pair)
        elif before and after:
            yield from outline_edits(before, after, pair, (was.sight, place.sight))
            yield from detail_edits(before, after, new, told)
        parents = (was.parent, place.parent) if was.parent and place.parent else None
        if parents and parents[0].id != parents[1].id:
            yield Edit("parent", f"#{parents[0].id}", f"#{parents[1].id}")
            parents = None
        if new.id in self._reordered:
            yield self._reordered[new.id]
        if old.box != new.box or (parents and parents[1].id in self._drifts):
            yield from self._geometry(pair, parents, consequences=consequences)

    def _geometry(self, pair: Pair, parents: Pair | None, *, consequences: bool) -> Iterator[Edit]:
        """A layer without `parents` is the root, whose place on the page is no part of it, or has changed parent."""
        parent_id = parents[1].id if parents else None
        if parent_id in self._scaled and not consequences:
            return
        names, pulled = [], parent_id not in self._hugging
        resized = consequences or geometry.was_resized(pair, parents if pulled else None)
        if resized and geometry.differs(geometry.growth(pair), (0, 0)):
            names.append("size")
        if parents:
            shifted = consequences and geometry.differs(geometry.shift(pair), (0, 0))
            if shifted or geometry.was_moved(pair, parents, self._drifts.get(parents[1].id, (0, 0)), pulled=pulled):
                names.append("x,y")
        for name in names:
            before, after = (facts_of(layer).get(name, "none") for layer in pair)
            if name == "x,y" and before == after and parents:  # it is its group's corner, and took that along
                before, after = (_on_page(layer) for layer in pair)
                name = "x,y on the page"
            if before != after:
                yield Edit(name, before, after)

    def _note_group(self, was: _Place, place: _Place) -> None:
        """Constraints tie a group's parts to the frame around it, so they explain nothing unless that was resized."""
        layer, parent = place.layer, place.parent
        if layer.type not in geometry.WRAPPERS:
            return
        if geometry.is_scaled((was.layer, layer)) or (parent and parent.id in self._scaled):
            self._scaled.add(layer.id)
        elif (
            not (was.parent and parent) or parent.id in self._hugging or not geometry.pulls((was.parent, parent), layer)
        ):
            self._hugging.add(layer.id)

    def _note_children(self, pair: Pair) -> None:
        if any(drift := geometry.drift(pair)):
            self._drifts[pair[1].id] = drift
        before, after = ([child.id for child in layer.children] for layer in pair)
        if before != after:
            was, now = ({key: index for index, key in enumerate(keys, 1)} for keys in (before, after))
            for key in _out_of_order([key for key in after if key in was], was):
                self._reordered[key] = Edit("order", f"{was[key]} of {len(was)}", f"{now[key]} of {len(now)}")

    def _inner_wording(self, pair: Pair) -> Iterator[Edit]:
        """Another component brings layers with other ids. Its name stands for them, but not for their words."""
        before, after = (
            " | ".join(
                part.text.characters
                for part in walk(layer)
                if part.text and part.id not in others and not places[part.id].change("").unseen
            )
            for layer, places, others in ((pair[0], self._before, self._after), (pair[1], self._after, self._before))
        )
        if before != after:
            yield Edit("text inside", *excerpts(before, after))


def _is_swapped(pair: Pair) -> bool:
    old, new = (layer.component and layer.component.id for layer in pair)
    return bool(old and new and old != new)


def _on_page(layer: Layer) -> str:
    bounds = layer.bounds or geometry.NOWHERE
    return f"{number(bounds.x, 1)},{number(bounds.y, 1)}"


def _out_of_order(keys: list[str], places: dict[str, int]) -> list[str]:
    """The fewest that must have been moved: all but a longest run that keeps its earlier order."""
    ends: list[str] = []  # of the best run of each length
    previous: dict[str, str | None] = {}
    for key in keys:
        length = bisect_left(ends, places[key], key=places.__getitem__)
        previous[key] = ends[length - 1] if length else None
        ends[length : length + 1] = [key]
    kept, last = set(), ends[-1] if ends else None
    while last and last not in kept:
        kept.add(last)
        last = previous[last]
    return [key for key in keys if key not in kept]
