"""One walk over Figma's nodes that builds the layers."""

from collections.abc import Callable
from typing import Any, TypeVar

from msgspec import Raw
from msgspec.structs import replace

from aicoven.errors import TooLarge
from figma_tools.design.figma.catalog import Catalog, bound_properties_of, properties_of
from figma_tools.design.figma.extras import extra_fields, extras_of, variables_of
from figma_tools.design.figma.geometry import (
    Space,
    layout_fields,
    layout_of,
    placement_fields,
    placement_of,
    turned_pose,
)
from figma_tools.design.figma.paints import Looks, look_fields
from figma_tools.design.figma.text import UNSTYLED, lift_main_run, text_of, text_style_of
from figma_tools.design.figma.wire import ODD_VALUE, AnyNode, Stub, decode_node, decode_stub, loads
from figma_tools.design.model import (
    NO_EXTRAS,
    PLAIN_LOOK,
    Box,
    Extras,
    Layer,
    Layout,
    Look,
    Placement,
    Solid,
    Stroke,
    Text,
)
from figma_tools.design.tree import DRAWING, MAX_ICON_LAYERS, PATHS, PLAIN_SHAPES

MAX_NESTING = 200
MAX_PLAIN_PARTS = 12  # a few boxes and circles may belong to an icon whose paths lie beside them
MAX_BRANCH_BYTES = 4_000_000
MAX_SPLIT_LEVELS = 16  # each split reads the bytes below it once more

T = TypeVar("T")


def parse_layer(json: bytes | Raw, catalog: Catalog, *, depth: int | None = None) -> Layer:
    """Any one node and what is below it.

    With `depth`, that many levels below the node are built and deeper ones only counted. Drawings are the exception:
    they are built whole, because an icon's line needs its colours.
    """
    try:
        return _Reader(catalog).layer(_decode(json, 0, depth), Space(), "NONE", 0, depth)
    except RecursionError as error:
        raise _too_deep() from error


def _decode(json: bytes | Raw, level: int, depth: int | None) -> AnyNode:
    """A decoded node is several times the size of its layer, so a large tree is decoded one branch at a time."""
    is_large = len(json) > MAX_BRANCH_BYTES and level < MAX_SPLIT_LEVELS
    return decode_node(json, whole=depth is None and not is_large)


def _is_symmetric(node: AnyNode, box: Box | None, look: Look, extras: Extras) -> bool:
    """Whether its mirror image would look the same."""
    if box and box.height < 0.01 and not node.children:
        return True
    stroke = look.stroke or Stroke(())
    is_even = len(set(look.radii)) == len(set(stroke.widths)) == 1 and not extras.shape
    return node.type in PLAIN_SHAPES and is_even and all(type(paint) is Solid for paint in look.fills + stroke.paints)


def _too_deep() -> TooLarge:
    return TooLarge(f"This design nests layers more than {MAX_NESTING} deep. Link to a layer further in.")


class _Reader:
    """Designs repeat themselves, so each distinct look, layout and text style is worked out once and shared."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.read_look = Looks(catalog).of
        self.looks: dict[object, Look] = {}
        self.layouts: dict[object, Layout] = {}
        self.placements: dict[object, Placement] = {}
        self.words: dict[str, str] = {}
        self.values: dict[object, Any] = {}

    def layer(self, node: AnyNode, space: Space, parent_mode: str, level: int, depth: int | None) -> Layer:
        bounds = node.absolute_bounding_box
        box, rotation, flipped, flip_unknown, size_unknown, inside = None, 0.0, False, False, False, space
        if bounds and (node.rotation or space.turn or space.mirrored or node.relative_transform):
            box, rotation, flipped, flip_unknown, size_unknown, inside = turned_pose(node, bounds, space)
        elif bounds:
            box = Box(bounds.x - space.x, bounds.y - space.y, bounds.width, bounds.height)
            inside = Space(bounds.x, bounds.y) if node.children else space

        children: tuple[Layer, ...] = ()
        below = hidden_below = 0
        if node.children and (node.visible or not level):
            children, below, hidden_below = self._children(node, inside, level, depth)

        look = self._look(node)
        text, resize = (None, "") if node.characters is None else self._text(node, look)
        if text and text.runs:
            text, look = lift_main_run(text, look)
        properties = node.component_properties or node.component_property_definitions
        references, variables = node.component_property_references, node.bound_variables
        extras = _tolerant(node, "details", NO_EXTRAS, extras_of, node) if any(extra_fields(node)) else NO_EXTRAS
        layer = Layer(
            node.id,
            self.words.setdefault(node.type, node.type),
            self.words.setdefault(node.name, node.name),
            not node.visible,
            bounds,
            box,
            rotation,
            flipped,
            flip_unknown and not _is_symmetric(node, box, look, extras),
            size_unknown,
            self._placement(node, parent_mode, resize),
            None if node.layout_mode == "NONE" else self._layout(node),
            look,
            text,
            self.catalog.component(node.component_id) if node.component_id else None,
            self._shared(node, "properties", properties, properties_of, self.catalog) if properties else (),
            self._shared(node, "references", references, bound_properties_of) if references else (),
            self._shared(node, "variables", variables, variables_of) if variables else (),
            extras,
            children,
            below,
            hidden_below,
        )
        return replace(layer, extras=replace(extras, unread=node.unread)) if node.unread else layer

    def _children(
        self, node: AnyNode, inside: Space, level: int, depth: int | None
    ) -> tuple[tuple[Layer, ...], int, int]:
        if level >= MAX_NESTING:
            raise _too_deep()
        nodes = node.children
        if depth is not None and level >= depth:
            types: set[str] = set()
            visible, hidden = _count(tuple(map(decode_stub, nodes)), types)
            most = MAX_ICON_LAYERS if (types | {node.type}) & PATHS else MAX_PLAIN_PARTS
            if visible > most or not types <= DRAWING:
                return (), visible, hidden
            depth = None
        decoded = (_decode(child, level + 1, depth) for child in nodes) if isinstance(nodes[0], Raw) else nodes
        return tuple([self.layer(child, inside, node.layout_mode, level + 1, depth) for child in decoded]), 0, 0

    def _look(self, node: AnyNode) -> Look:
        key = (b"|".join((node.fills, node.strokes, node.effects, node.styles)), look_fields(node))
        if (look := self.looks.get(key)) is None:
            look = _tolerant(node, "paints", PLAIN_LOOK, self.read_look, node)
            if not node.unread:
                self.looks[key] = look
        return look

    def _layout(self, node: AnyNode) -> Layout:
        key = layout_fields(node)
        return self.layouts.get(key) or self.layouts.setdefault(key, layout_of(node))

    def _placement(self, node: AnyNode, parent_mode: str, resize: str) -> Placement:
        if parent_mode == "GRID":  # no two cells are alike
            return placement_of(node, parent_mode, resize)
        key = (placement_fields(node), parent_mode, resize)
        return self.placements.get(key) or self.placements.setdefault(key, placement_of(node, parent_mode, resize))

    def _text(self, node: AnyNode, look: Look) -> tuple[Text, str]:
        key = b"|".join((node.style, node.styles))
        if (style := self.values.get(key)) is None:
            style = _tolerant(node, "style", UNSTYLED, text_style_of, node, self.catalog)
            if not node.unread:
                self.values[key] = style
        try:
            return text_of(node, style, look, self.catalog), style.resize
        except ODD_VALUE:
            node.unread += ("styleOverrideTable",)
            node.character_style_overrides, node.style_override_table = (), Raw()
            return text_of(node, style, look, self.catalog), style.resize

    def _shared(
        self, node: AnyNode, name: str, json: Raw, read: Callable[..., tuple[T, ...]], *arguments: object
    ) -> tuple[T, ...]:
        key = (name, bytes(json))
        value: tuple[T, ...] | None = self.values.get(key)
        if value is None:
            nothing: tuple[T, ...] = ()
            value = _tolerant(node, name, nothing, lambda: read(loads(json) or {}, *arguments))
            if not node.unread:
                self.values[key] = value
        return value


def _tolerant(node: AnyNode, name: str, default: T, read: Callable[..., T], *arguments: object) -> T:
    """What `read` gives, or the default, with the part that made no sense named on the node."""
    try:
        return read(*arguments)
    except ODD_VALUE:
        node.unread += (name,)
        return default


def _count(stubs: tuple[Stub, ...], types: set[str]) -> tuple[int, int]:
    """The visible and hidden layers among these and below them. Adds the visible ones' types to `types`."""
    visible = hidden = 0
    stack = list(stubs)
    while stack:
        stub = stack.pop()
        if stub.visible is False:
            hidden += 1
        else:
            visible += 1
            types.add(str(stub.type))
            stack += stub.children or ()
    return visible, hidden
