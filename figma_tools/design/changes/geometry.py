"""Which changes of place and size are somebody's edit, and which only follow from one."""

from collections import Counter

from figma_tools.design.model import Box, Layer, Point

TOLERANCE = 0.06  # Figma's coordinates are 32-bit floats, which wobble far from the page's origin
WRAPPERS = frozenset({"GROUP", "BOOLEAN_OPERATION"})  # their box is the outline of their children

Pair = tuple[Layer, Layer]  # before and after

NOWHERE = Box()


def differs(one: Point, other: Point) -> bool:
    return abs(one[0] - other[0]) > TOLERANCE or abs(one[1] - other[1]) > TOLERANCE


def shift(pair: Pair) -> Point:
    old, new = pair[0].box or NOWHERE, pair[1].box or NOWHERE
    return new.x - old.x, new.y - old.y


def growth(pair: Pair) -> Point:
    old, new = pair[0].box or NOWHERE, pair[1].box or NOWHERE
    return new.width - old.width, new.height - old.height


def drift(pair: Pair) -> Point:
    """How far a group's corner has moved away from its contents, as it does when its outermost child moves."""
    old, new = pair
    has_changed = differs(shift(pair), (0, 0)) or differs(growth(pair), (0, 0))
    if new.type not in WRAPPERS or not has_changed or is_scaled(pair):
        return 0, 0
    before = {child.id: child for child in old.children}
    moves = [travel((before[child.id], child)) for child in new.children if child.id in before]
    rounded = [(round(x, 1), round(y, 1)) for x, y in moves]
    votes, (x, y) = Counter(rounded), shift(pair)
    # In a tie, the child that stayed where it was on the page is the one that nobody touched.
    best = max(
        zip(rounded, moves, strict=True),
        key=lambda move: (votes[move[0]], not differs(move[1], (-x, -y))),
        default=None,
    )
    return best[1] if best else (0, 0)


def travel(pair: Pair) -> Point:
    """How far the layer's contents moved in its parent's coordinates."""
    (x, y), (drift_x, drift_y) = shift(pair), drift(pair)
    return x + drift_x, y + drift_y


def is_scaled(pair: Pair) -> bool:
    """Whether a group was resized as a whole, which scales each of its parts, and didn't grow around one of them."""
    old, new = pair
    if new.type not in WRAPPERS or len(new.children) < 2 or not differs(growth(pair), (0, 0)):
        return False
    if [child.id for child in old.children] != [child.id for child in new.children]:
        return False
    for part in zip(old.children, new.children, strict=True):
        (x, wider), (y, taller) = _pulled(part[0], pair, "scale", "scale")
        if differs(shift(part), (x, y)) or differs(growth(part), (wider, taller)):
            return False
    return True


def pulls(parents: Pair, layer: Layer) -> bool:
    """Whether the parent has a new size, and places the layer by its constraints."""
    return differs(growth(parents), (0, 0)) and (layer.placement.absolute or not parents[1].layout)


def was_moved(pair: Pair, parents: Pair, parent_drift: Point, *, pulled: bool) -> bool:
    """False where auto layout, its group's outline or, if it is `pulled`, its constraints account for the new place."""
    old, new = pair
    if parents[1].layout and not new.placement.absolute:
        return False
    x, y = travel(pair)
    (pushed_x, _), (pushed_y, _) = _constrained(old, parents if pulled else None)
    own = (x - parent_drift[0], y - parent_drift[1])
    return differs(own, (0, 0)) and differs(own, (pushed_x, pushed_y))


def was_resized(pair: Pair, parents: Pair | None) -> bool:
    """False where the new size is that of its contents, or what `parents` leave it."""
    old, new = pair
    if new.type in WRAPPERS and not is_scaled(pair):
        return False
    placement, (wider, taller) = new.placement, growth(pair)
    (_, pulled_x), (_, pulled_y) = _constrained(old, parents)
    axes = (placement.horizontal, wider, pulled_x), (placement.vertical, taller, pulled_y)
    return any(sizing == "fixed" and min(abs(grown), abs(grown - pulled)) > TOLERANCE for sizing, grown, pulled in axes)


def _constrained(old: Layer, parents: Pair | None) -> tuple[Point, Point]:
    return _pulled(old, parents, old.placement.pin_x, old.placement.pin_y) if parents else ((0, 0), (0, 0))


def _pulled(old: Layer, parents: Pair, pin_x: str, pin_y: str) -> tuple[Point, Point]:
    """The shift and the growth, across and then down, that the parent's new size gives the layer."""
    box, room, (wider, taller) = old.box or NOWHERE, parents[0].box or NOWHERE, growth(parents)
    return (
        _follow(pin_x, box.x, box.width, room.width, wider),
        _follow(pin_y, box.y, box.height, room.height, taller),
    )


def _follow(pin: str, start: float, length: float, room: float, extra: float) -> Point:
    if pin == "scale" and room:
        return start * extra / room, length * extra / room
    return {"right": (extra, 0), "bottom": (extra, 0), "center": (extra / 2, 0), "stretch": (0, extra)}.get(pin, (0, 0))
