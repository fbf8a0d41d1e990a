"""Two states of a node, read into layers without the parts that are equal, or that only moved with their parent."""

import re
from itertools import zip_longest
from typing import NamedTuple

import msgspec
from msgspec import Raw

from figma_tools.design.changes.details import Details, details_by_id
from figma_tools.design.changes.geometry import differs
from figma_tools.design.figma import MAX_NESTING, Catalog, parse_catalog, parse_layer
from figma_tools.design.model import Layer, Point

Node = dict[str, Raw]  # each field is still its bytes, so a level costs one pass and comparing it one memcmp

SMALL_BYTES = 16 * 1024  # reading children this small whole is quicker than picking them apart
NO_CHILDREN = Raw(b"[]")

# Within a string its quotes would be escaped, so no layer's text can match.
_CORNER = re.compile(
    rb'"absolute(?:BoundingBox|RenderBounds)": ?\{"x": ?(-?[0-9][0-9.eE+-]*), ?"y": ?(-?[0-9][0-9.eE+-]*)'
)
_NODE = msgspec.json.Decoder(Node)
_CHILDREN = msgspec.json.Decoder(list[Node] | None)


class State(NamedTuple):
    root: Layer
    details: dict[str, Details]


def narrowed(old: bytes, new: bytes, old_catalog: bytes, new_catalog: bytes) -> tuple[State, State]:
    """Both go by today's names for components and styles, since renaming one is an edit somewhere else."""
    earlier, later = parse_catalog(old_catalog), parse_catalog(new_catalog)
    catalog = Catalog({**earlier.components, **later.components}, {**earlier.styles, **later.styles})
    narrow = map(msgspec.json.encode, _narrow(_NODE.decode(old), _NODE.decode(new), 0))
    before, after = (State(parse_layer(json, catalog), details_by_id(json)) for json in narrow)
    return before, after


def _narrow(old: Node, new: Node, level: int) -> tuple[Node, Node]:
    if old == new:
        bare = {**old, "children": NO_CHILDREN}
        return bare, bare
    inside = old.get("children", NO_CHILDREN), new.get("children", NO_CHILDREN)
    if differs(shift := _shift(old, new), (0, 0)) and _is_shifted(*map(bytes, inside), by=shift):
        return {**old, "children": NO_CHILDREN}, {**new, "children": NO_CHILDREN}
    # What is nested too deeply is refused when it is read.
    if max(map(len, inside)) <= SMALL_BYTES or level > MAX_NESTING:
        return old, new
    before, after = (_CHILDREN.decode(children) or [] for children in inside)
    places = {_id(child): index for index, child in enumerate(before)}
    for index, child in enumerate(after):
        if (place := places.pop(_id(child), None)) is not None:
            before[place], after[index] = _narrow(before[place], child, level + 1)
    return _holding(old, before), _holding(new, after)


def _shift(old: Node, new: Node) -> Point:
    before, after = (
        _CORNER.match(b'"absoluteBoundingBox":' + node.get("absoluteBoundingBox", b"")) for node in (old, new)
    )
    return _travel(before, after) if before and after else (0, 0)


def _travel(before: re.Match[bytes], after: re.Match[bytes]) -> Point:
    return float(after[1]) - float(before[1]), float(after[2]) - float(before[2])


def _is_shifted(old: bytes, new: bytes, *, by: Point) -> bool:
    """Figma gives places on the page, so moving a frame changes the bytes of every layer in it, and only there."""
    old_end = new_end = 0
    for before, after in zip_longest(_CORNER.finditer(old), _CORNER.finditer(new)):
        if not (before and after) or old[old_end : before.start(1)] != new[new_end : after.start(1)]:
            return False
        if differs(_travel(before, after), by):
            return False
        old_end, new_end = before.end(), after.end()
    return old[old_end:] == new[new_end:]


def _id(node: Node) -> bytes:
    return bytes(node.get("id", b""))


def _holding(node: Node, children: list[Node]) -> Node:
    return {**node, "children": Raw(msgspec.json.encode(children))}
