"""As much of auto layout as the sample uses: hug, fill, gaps, padding and alignment."""

import math

from connections.sandbox.drawing import lettering
from connections.sandbox.messages import Json

SHARES = {"CENTER": 0.5, "MAX": 1}
# Start, side, sizing field, and the padding before and after.
ACROSS = ("x", "width", "layoutSizingHorizontal", "paddingLeft", "paddingRight")
DOWN = ("y", "height", "layoutSizingVertical", "paddingTop", "paddingBottom")

Axis = tuple[str, str, str, str, str]


def lay_out(root: Json) -> Json:
    # Widths come first, because they decide how tall wrapped text is.
    for axis in (ACROSS, DOWN):
        _measure(root, axis)
        _place(root, axis)
    _finish(root, in_flow=False)
    return root


def _box(node: Json) -> Json:
    box: Json = node["absoluteBoundingBox"]
    return box


def _flows_along(node: Json, axis: Axis) -> bool:
    return node.get("layoutMode") == ("HORIZONTAL" if axis is ACROSS else "VERTICAL")


def _content(node: Json, axis: Axis) -> float:
    sizes: list[float] = [_box(child)[axis[1]] for child in node["children"]]
    gaps: float = node.get("itemSpacing", 0) * (len(sizes) - 1)
    return sum(sizes) + gaps if _flows_along(node, axis) else max(sizes)


def _measure(node: Json, axis: Axis) -> None:
    _, side, sizing, before, after = axis
    for child in node.get("children", []):
        _measure(child, axis)
    if node[sizing] != "HUG":
        return
    if node["type"] != "TEXT":
        _box(node)[side] = _content(node, axis) + node.get(before, 0) + node.get(after, 0)
    elif axis is ACROSS:
        _box(node)[side] = math.ceil(lettering.width_of(node["characters"], node["style"]))
    else:
        lines = lettering.wrap(node["characters"], node["style"], _box(node)["width"])
        _box(node)[side] = len(lines) * lettering.line_height(node["style"])


def _place(node: Json, axis: Axis) -> None:
    start, side, sizing, before, after = axis
    origin = _box(node)[start] + node.get(before, 0)
    room = _box(node)[side] - node.get(before, 0) - node.get(after, 0)
    if _flows_along(node, axis):
        _distribute(node, axis, origin, room)
    for child in node.get("children", []):
        if "layoutMode" not in node:
            _box(child)[start] += origin
        elif not _flows_along(node, axis):
            _box(child)[side] = room if child[sizing] == "FILL" else _box(child)[side]
            _box(child)[start] = origin + (room - _box(child)[side]) * SHARES.get(
                node.get("counterAxisAlignItems", ""), 0
            )
        _place(child, axis)


def _distribute(node: Json, axis: Axis, position: float, room: float) -> None:
    start, side, sizing, _, _ = axis
    children, gap, justify = node["children"], node.get("itemSpacing", 0), node.get("primaryAxisAlignItems", "")
    growing, spare = [child for child in children if child[sizing] == "FILL"], room - _content(node, axis)
    for child in growing:
        _box(child)[side] += spare / len(growing)
    if justify == "SPACE_BETWEEN":
        gap += spare / (len(children) - 1)
    position += spare * SHARES.get(justify, 0)
    for child in children:
        _box(child)[start] = position
        position += _box(child)[side] + gap


def _finish(node: Json, *, in_flow: bool) -> None:
    """Add the fields that Figma derives, and drop the sizing of layers that auto layout does not touch."""
    box, shadow = _box(node), (node["effects"] or [{"radius": 0, "offset": {"y": 0}}])[0]
    reach = shadow["radius"] + (node["strokeWeight"] / 2 if node["strokeAlign"] == "CENTER" else 0)
    node["absoluteRenderBounds"] = {
        "x": box["x"] - reach,
        "y": box["y"] - reach + shadow["offset"]["y"],
        "width": box["width"] + 2 * reach,
        "height": box["height"] + 2 * reach,
    }
    for axis in (ACROSS, DOWN):
        if "layoutMode" in node and node[axis[2]] != "HUG":
            node["primaryAxisSizingMode" if _flows_along(node, axis) else "counterAxisSizingMode"] = "FIXED"
        elif "layoutMode" not in node and not in_flow:
            del node[axis[2]]
    for child in node.get("children", []):
        _finish(child, in_flow="layoutMode" in node)
