"""What lies behind a text, where the layers prove that it is one plain colour."""

from collections.abc import Sequence
from functools import lru_cache

from figma_tools.design import css
from figma_tools.design.model import Box, Layer, Paint, Solid, Text
from figma_tools.design.tree import walk

BOXES = frozenset({"FRAME", "INSTANCE", "COMPONENT", "SECTION", "RECTANGLE"})
MAX_SIBLINGS = 500  # each text looks through them, so more would take quadratic time
MAX_UNSEEN_DIFFERENCE = 3  # of 255, in each channel


def blends_in(layer: Layer, text: Text, parents: Sequence[Layer]) -> bool:
    """Whether every letter has the colour of what is behind it. `parents` runs from the nearest outwards."""
    look = layer.look
    if look.stroke or look.effects or look.blend or not (layer.bounds and (behind := _behind(layer, parents))):
        return False
    stacks = [run.fills for run in text.runs] or [look.fills]
    if not all(_is_lost_on(stack, behind.look.fills) for stack in stacks):
        return False
    return _is_plain_around(behind, layer.bounds) and not _spills_between(layer, behind, parents)


def _behind(text: Layer, parents: Sequence[Layer]) -> Layer | None:
    """The topmost sibling or parent under it that isn't an empty wrapper."""
    area, branch = text.bounds, text
    assert area
    for parent in parents:
        if len(parent.children) > MAX_SIBLINGS or (parent.layout and parent.layout.first_on_top):
            return None
        found = parent if parent.look.fills else None
        for sibling in parent.children:
            if sibling is branch:
                break
            if (bounds := sibling.bounds) and _overlap(bounds, area) and not (sibling.hidden or sibling.look.mask):
                found = sibling
        if found or parent.look.effects or parent.look.blend:  # a bare group's shadow is cast by its letters
            return found
        branch = parent
    return None


@lru_cache(maxsize=1024)
def _is_lost_on(letters: tuple[Paint, ...], ground: tuple[Paint, ...]) -> bool:
    match css.visible_paints(ground)[:1]:
        case [Solid(color, blend="")] if color.alpha == 1:
            return all(
                type(paint) is Solid and not paint.blend and _are_alike(paint.color.rgb, color.rgb) for paint in letters
            )
    return False


def _are_alike(one: str, other: str) -> bool:
    channels = zip(bytes.fromhex(one[1:]), bytes.fromhex(other[1:]), strict=True)
    return all(abs(a - b) <= MAX_UNSEEN_DIFFERENCE for a, b in channels)


def _is_plain_around(layer: Layer, area: Box) -> bool:
    look, outer = layer.look, layer.bounds
    if layer.type not in BOXES or look.opacity != 1 or look.blend or not (outer and layer.box):
        return False
    is_upright = (layer.box.width, layer.box.height) == (outer.width, outer.height) and not layer.rotation
    spare = outer.x + outer.width - area.x - area.width, outer.y + outer.height - area.y - area.height
    return is_upright and min(area.x - outer.x, area.y - outer.y, *spare) >= 0


def _spills_between(text: Layer, behind: Layer, parents: Sequence[Layer]) -> bool:
    """Whether anything else may be painted there, since a layer's children can lie outside it."""
    area, branch = text.bounds, text
    assert area
    for parent in parents:
        earlier = parent.children[: next(at for at, child in enumerate(parent.children) if child is branch)]
        for sibling in reversed(earlier):
            if not sibling.hidden and any(part is not behind and _may_paint(part, area) for part in walk(sibling)):
                return True
            if sibling is behind:
                return False
        if parent is behind:
            break
        branch = parent
    return False


def _may_paint(layer: Layer, area: Box) -> bool:
    is_unread = layer.below > 0 and not layer.children
    return is_unread or (layer.bounds is not None and not layer.look.mask and _overlap(layer.bounds, area))


def _overlap(one: Box, other: Box) -> bool:
    return (
        one.y < other.y + other.height
        and other.y < one.y + one.height
        and one.x < other.x + other.width
        and other.x < one.x + one.width
    )
