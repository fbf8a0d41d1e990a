"""The fields of Figma's nodes that we read.

Nested values stay as bytes: a design repeats the same few fills and fonts, so each distinct one is decoded once.
"""

from functools import cache, lru_cache
from typing import Any, Generic, TypeVar, get_type_hints

import msgspec
from msgspec import Raw, Struct

from figma_tools.design.model import Box, Sides

Child = TypeVar("Child")

ABSENT = Raw()
# What a nested value of the wrong shape raises as it is picked apart.
ODD_VALUE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, msgspec.ValidationError)


class Vector(Struct, frozen=True, gc=False):
    x: float = 0
    y: float = 0


class Constraints(Struct, frozen=True, gc=False):
    horizontal: str = "LEFT"
    vertical: str = "TOP"


class Edges(Struct, frozen=True, gc=False):
    top: float = 0
    right: float = 0
    bottom: float = 0
    left: float = 0


class Node(Struct, Generic[Child], rename="camel", gc=False):
    id: str = ""
    type: str = "UNKNOWN"
    name: str = ""
    visible: bool = True
    children: tuple[Child, ...] = ()
    unread: tuple[str, ...] = ()  # ours, set by `_without_odd_values`

    absolute_bounding_box: Box | None = None
    size: Vector | None = None
    rotation: float = 0
    relative_transform: tuple[tuple[float, float, float], tuple[float, float, float]] | None = None

    constraints: Constraints = Constraints()
    layout_sizing_horizontal: str = ""
    layout_sizing_vertical: str = ""
    layout_align: str = ""
    layout_grow: float = 0
    layout_positioning: str = ""
    min_width: float | None = None
    max_width: float | None = None
    min_height: float | None = None
    max_height: float | None = None
    target_aspect_ratio: Vector | None = None
    scroll_behavior: str = ""
    is_fixed: bool = False
    grid_row_anchor_index: int = 0
    grid_column_anchor_index: int = 0
    grid_row_span: int = 1
    grid_column_span: int = 1
    grid_child_horizontal_align: str = "AUTO"
    grid_child_vertical_align: str = "AUTO"

    layout_mode: str = "NONE"
    layout_wrap: str = ""
    primary_axis_sizing_mode: str = "AUTO"
    counter_axis_sizing_mode: str = "AUTO"
    primary_axis_align_items: str = "MIN"
    counter_axis_align_items: str = "MIN"
    counter_axis_align_content: str = ""
    item_spacing: float = 0
    counter_axis_spacing: float = 0
    padding_top: float | None = None
    padding_right: float | None = None
    padding_bottom: float | None = None
    padding_left: float | None = None
    horizontal_padding: float = 0  # the only padding in files from before 2021
    vertical_padding: float = 0
    item_reverse_z_index: bool = False
    strokes_included_in_layout: bool = False
    grid_row_count: int = 1
    grid_column_count: int = 1
    grid_row_gap: float = 0
    grid_column_gap: float = 0
    grid_rows_sizing: str = ""
    grid_columns_sizing: str = ""

    fills: Raw = ABSENT
    strokes: Raw = ABSENT
    effects: Raw = ABSENT
    styles: Raw = ABSENT
    stroke_weight: float = 1
    individual_stroke_weights: Edges | None = None
    stroke_align: str = "INSIDE"
    stroke_dashes: tuple[float, ...] = ()
    stroke_cap: str = "NONE"
    stroke_join: str = "MITER"
    corner_radius: float = 0
    rectangle_corner_radii: Sides | None = None
    corner_smoothing: float = 0
    opacity: float = 1
    blend_mode: str = "NORMAL"
    clips_content: bool = False
    overflow_direction: str = ""
    is_mask: bool = False
    mask_type: str = "ALPHA"

    characters: str | None = None
    style: Raw = ABSENT
    character_style_overrides: tuple[int, ...] = ()
    style_override_table: Raw = ABSENT
    line_types: tuple[str, ...] = ()
    line_indentations: tuple[int, ...] = ()

    component_id: str = ""
    component_properties: Raw = ABSENT
    component_property_definitions: Raw = ABSENT
    component_property_references: Raw = ABSENT
    bound_variables: Raw = ABSENT

    explicit_variable_modes: dict[str, str] | None = None
    interactions: tuple[Any, ...] = ()
    transition_node_id: str | None = msgspec.field(default=None, name="transitionNodeID")
    transition_duration: float | None = None
    transition_easing: str | None = None
    annotations: tuple[Any, ...] = ()
    dev_status: Any = None
    arc_data: Any = None
    boolean_operation: str = ""
    shape_type: str = ""
    count: int = 0
    star_inner_scale: float = 0
    connector_start: Any = None
    connector_end: Any = None
    connector_line_type: str = ""
    connector_start_stroke_cap: str = "NONE"
    connector_end_stroke_cap: str = "NONE"


class Stub(Struct, gc=False):
    """Enough of a node to count it."""

    type: Any = None
    visible: Any = True
    children: "tuple[Stub, ...] | None" = None


class Tree(Node["Tree"]):
    children: tuple["Tree", ...] = ()


AnyNode = Node[Any]

_TREE = msgspec.json.Decoder(Tree)
_ONE_LEVEL = msgspec.json.Decoder(Node[Raw])
_STUB = msgspec.json.Decoder(Stub)


def decode_node(json: bytes | Raw, *, whole: bool) -> AnyNode:
    """A node with all that is below it, or else with its children still as bytes."""
    try:
        return (_TREE if whole else _ONE_LEVEL).decode(json)
    except msgspec.ValidationError:
        return _ONE_LEVEL.decode(_without_odd_values(json))


def decode_stub(json: Raw) -> Stub:
    try:
        return _STUB.decode(json)
    except msgspec.ValidationError:
        node = decode_node(json, whole=False)
        return Stub(node.type, node.visible, tuple(map(decode_stub, node.children)))


def _without_odd_values(json: bytes | Raw) -> bytes:
    """One field of an unexpected type must not cost the reader the design, so it is set aside by name."""
    try:
        fields = msgspec.json.decode(json, type=dict[str, Raw])
    except msgspec.ValidationError:
        return b"{}"
    kept: dict[str, object] = {}
    unread = []
    for name, decoder in _field_decoders().items():
        if name in fields and bytes(fields[name]) != b"null":
            try:
                decoder.decode(fields[name])
                kept[name] = fields[name]
            except msgspec.ValidationError:
                unread.append(name)
    return msgspec.json.encode(kept | {"unread": unread})


@cache
def _field_decoders() -> dict[str, msgspec.json.Decoder[Any]]:
    types = get_type_hints(Node) | {"children": list[Raw]}
    names = zip(Node.__struct_fields__, Node.__struct_encode_fields__, strict=True)
    return {encoded: msgspec.json.Decoder(types[name]) for name, encoded in names}


def loads(json: bytes | Raw) -> Any:
    return msgspec.json.decode(json) if json else None


@lru_cache(maxsize=1024)
def keyword(constant: str) -> str:
    """COLOR_BURN as color-burn."""
    return constant.lower().replace("_", "-")
