"""Where a node is, how it follows its parent, and how it arranges its children."""

import math
from operator import attrgetter
from typing import NamedTuple

from msgspec import Raw

from figma_tools.design.figma.wire import AnyNode, decode_node, keyword
from figma_tools.design.model import Box, Cell, Layout, Placement, Value

MODES = {"HORIZONTAL": "row", "VERTICAL": "column"}
ALIGNMENTS = {"MIN": "start", "MAX": "end", "SPACE_BETWEEN": "between", "AUTO": ""}
PINS = {"LEFT_RIGHT": "stretch", "TOP_BOTTOM": "stretch"}
ON_SCROLL = {"FIXED": "fixed", "STICKY_SCROLLS": "sticky"}

# Everything of the node's that `placement_of` and `layout_of` read.
placement_fields = attrgetter(
    *("constraints", "layout_sizing_horizontal", "layout_sizing_vertical", "layout_align", "layout_grow"),
    *("layout_positioning", "min_width", "max_width", "min_height", "max_height", "target_aspect_ratio"),
    *("scroll_behavior", "is_fixed", "layout_mode", "primary_axis_sizing_mode", "counter_axis_sizing_mode"),
)
layout_fields = attrgetter(
    *("layout_mode", "layout_wrap", "primary_axis_align_items", "counter_axis_align_items", "item_spacing"),
    *("counter_axis_align_content", "counter_axis_spacing", "padding_top", "padding_right", "padding_bottom"),
    *("padding_left", "horizontal_padding", "vertical_padding", "item_reverse_z_index", "strokes_included_in_layout"),
    *("grid_row_count", "grid_column_count", "grid_row_gap", "grid_column_gap", "grid_rows_sizing"),
    "grid_columns_sizing",
)


class Space(Value, frozen=True):
    """The coordinates that a parent gives its children: its top left corner on the page, and its axes."""

    x: float = 0
    y: float = 0
    turn: float = 0  # radians
    mirrored: bool = False


class Pose(NamedTuple):
    box: Box
    rotation: float
    flipped: bool
    flip_unknown: bool
    size_unknown: bool
    inside: Space


def turned_pose(node: AnyNode, bounds: Box, parent: Space) -> Pose:
    """Figma gives the upright outline of a turned layer. A builder needs its own size, and the angle."""
    angle, flipped = node.rotation, None
    if node.relative_transform:
        (a, b, _), (c, d, _) = node.relative_transform
        angle, flipped = math.atan2(c, a), a * d < b * c
    turn = parent.turn + (-angle if parent.mirrored else angle)
    if flipped is None and (is_upside_down := _is_upside_down(node, bounds, turn)) is not None:
        flipped = is_upside_down != ((math.cos(turn) < 0) != parent.mirrored)
    size = (node.size.x, node.size.y) if node.size else _true_size(bounds, turn, is_line=node.type == "LINE")
    width, height = size or (bounds.width, bounds.height)

    centre_x, centre_y = bounds.x + bounds.width / 2, bounds.y + bounds.height / 2
    x, y = _rotate(centre_x - parent.x, centre_y - parent.y, -parent.turn)
    box = Box(x - width / 2, (-y if parent.mirrored else y) - height / 2, width, height)

    mirrored = parent.mirrored != bool(flipped)
    half_x, half_y = _rotate(width / 2, -height / 2 if mirrored else height / 2, turn)
    degrees = round(math.degrees(math.remainder(angle, math.tau)), 2)
    inside = Space(centre_x - half_x, centre_y - half_y, turn, mirrored)
    flip_unknown = flipped is None and degrees != 0
    return Pose(box, 180 if degrees == -180 else degrees, bool(flipped), flip_unknown, size is None, inside)


def _is_upside_down(node: AnyNode, bounds: Box, turn: float) -> bool | None:
    """Whether a level layer's top is at its bottom on the page, where its auto layout shows it.

    Without paths Figma gives only the angle, which a layer shares with its mirror image.
    """
    if node.layout_mode not in MODES or abs(math.sin(turn)) > 1e-3:
        return None
    layout = layout_of(node)
    children = (decode_node(child, whole=False) if isinstance(child, Raw) else child for child in node.children)
    first = next((child for child in children if child.visible and child.layout_positioning != "ABSOLUTE"), None)
    starts_at_top = layout.align == "start" if layout.mode == "row" else layout.justify in ("start", "between")
    if not (starts_at_top and first and (box := first.absolute_bounding_box)):
        return None
    margins = box.y - bounds.y, bounds.y + bounds.height - box.y - box.height
    at_top, at_bottom = (abs(margin - layout.padding[0]) < 0.1 for margin in margins)
    return None if at_top == at_bottom else at_bottom


def _rotate(x: float, y: float, angle: float) -> tuple[float, float]:
    cos, sin = math.cos(angle), math.sin(angle)
    return x * cos - y * sin, x * sin + y * cos


def _true_size(bounds: Box, turn: float, *, is_line: bool) -> tuple[float, float] | None:
    if is_line:
        return math.hypot(bounds.width, bounds.height), 0
    cos, sin = abs(math.cos(turn)), abs(math.sin(turn))
    determinant = cos * cos - sin * sin
    if abs(determinant) < 0.01:  # at 45 degrees, all boxes with the same perimeter have the same outline
        return None
    width = (bounds.width * cos - bounds.height * sin) / determinant
    height = (bounds.height * cos - bounds.width * sin) / determinant
    return (max(width, 0), max(height, 0)) if min(width, height) > -0.1 else None


def _alignment(constant: str) -> str:
    return ALIGNMENTS.get(constant, keyword(constant))


def layout_of(node: AnyNode) -> Layout:
    across, down = node.horizontal_padding, node.vertical_padding
    padding = (
        down if node.padding_top is None else node.padding_top,
        across if node.padding_right is None else node.padding_right,
        down if node.padding_bottom is None else node.padding_bottom,
        across if node.padding_left is None else node.padding_left,
    )
    if node.layout_mode == "GRID":
        columns = " ".join(node.grid_columns_sizing.split()) or f"repeat({node.grid_column_count},1fr)"
        rows = " ".join(node.grid_rows_sizing.split()) or f"repeat({node.grid_row_count},1fr)"
        return Layout("grid", node.grid_column_gap, node.grid_row_gap, padding, columns=columns, rows=rows)
    wraps = node.layout_wrap == "WRAP"
    justify = _alignment(node.primary_axis_align_items)
    return Layout(
        mode=MODES.get(node.layout_mode) or keyword(node.layout_mode),
        gap=0 if justify == "between" else node.item_spacing,  # Figma keeps the old figure and ignores it
        cross_gap=node.counter_axis_spacing if wraps else 0,
        padding=padding,
        justify=justify,
        align=_alignment(node.counter_axis_align_items),
        wraps=wraps,
        spreads_lines=wraps and node.counter_axis_align_content == "SPACE_BETWEEN",
        first_on_top=node.item_reverse_z_index,
        counts_strokes=node.strokes_included_in_layout,
    )


def placement_of(node: AnyNode, parent_mode: str, text_resize: str) -> Placement:
    absolute = parent_mode != "NONE" and node.layout_positioning == "ABSOLUTE"
    flow = "NONE" if absolute else parent_mode
    ratio, pins = node.target_aspect_ratio, node.constraints
    hugs_width, hugs_height = text_resize == "WIDTH_AND_HEIGHT", text_resize in ("WIDTH_AND_HEIGHT", "HEIGHT")
    return Placement(
        horizontal=keyword(node.layout_sizing_horizontal) or _sizing(node, "HORIZONTAL", flow, hugs=hugs_width),
        vertical=keyword(node.layout_sizing_vertical) or _sizing(node, "VERTICAL", flow, hugs=hugs_height),
        min_width=node.min_width or None,
        max_width=node.max_width or None,
        min_height=node.min_height or None,
        max_height=node.max_height or None,
        aspect_ratio=ratio.x / ratio.y if ratio and ratio.y else None,
        absolute=absolute,
        align_self=_alignment(node.layout_align) if flow in MODES and node.layout_align in ("CENTER", "MAX") else "",
        # Constraints do nothing to a layer that auto layout places.
        pin_x=PINS.get(pins.horizontal) or keyword(pins.horizontal) if flow == "NONE" else "left",
        pin_y=PINS.get(pins.vertical) or keyword(pins.vertical) if flow == "NONE" else "top",
        on_scroll=ON_SCROLL.get(node.scroll_behavior, "fixed" if node.is_fixed else ""),
        cell=_cell(node) if flow == "GRID" else None,
    )


def _sizing(node: AnyNode, axis: str, flow: str, *, hugs: bool) -> str:
    """For nodes without `layoutSizing`: those in older files, and text outside auto layout."""
    if flow in MODES and (node.layout_grow if flow == axis else node.layout_align == "STRETCH"):
        return "fill"
    if node.layout_mode in MODES:
        hugs = (node.primary_axis_sizing_mode if node.layout_mode == axis else node.counter_axis_sizing_mode) == "AUTO"
    return "hug" if hugs else "fixed"


def _cell(node: AnyNode) -> Cell:
    return Cell(
        row=node.grid_row_anchor_index,
        column=node.grid_column_anchor_index,
        row_span=node.grid_row_span,
        column_span=node.grid_column_span,
        justify=_alignment(node.grid_child_horizontal_align),
        align=_alignment(node.grid_child_vertical_align),
    )
