"""Which layer lies under a comment's pin."""

from figma_tools.design.model import Box, Layer, Point
from figma_tools.design.tree import is_icon

Lineage = dict[str, tuple[Layer, str | None]]  # by id: the layer and its parent's id


def lineage_of(root: Layer) -> Lineage:
    lineage: Lineage = {root.id: (root, None)}
    parents = [root]
    for parent in parents:  # grows as it is read
        lineage.update({child.id: (child, parent.id) for child in parent.children})
        parents += [child for child in parent.children if child.children]
    return lineage


def is_within(lineage: Lineage, node_id: str | None, ancestor_id: str) -> bool:
    while node_id in lineage and node_id != ancestor_id:
        node_id = lineage[node_id][1]
    return node_id == ancestor_id


def layer_under(anchor: Layer, offset: Point) -> Layer:
    """The topmost thing drawn at this offset from the anchor's top left, or else the anchor."""
    if anchor.bounds is None:
        return anchor
    return _hit(anchor, (anchor.bounds.x + offset[0], anchor.bounds.y + offset[1])) or anchor


def _hit(layer: Layer, point: Point) -> Layer | None:
    if layer.hidden or layer.look.mask or not layer.look.opacity:
        return None
    inside = layer.bounds is not None and _holds(layer.bounds, point)
    if not inside and layer.look.clips:
        return None
    if inside and is_icon(layer):
        return layer
    for child in reversed(layer.children):
        if found := _hit(child, point):
            return found
    return layer if inside and (layer.text or layer.look.fills or layer.look.stroke) else None


def _holds(box: Box, point: Point) -> bool:
    return box.x <= point[0] <= box.x + box.width and box.y <= point[1] <= box.y + box.height
