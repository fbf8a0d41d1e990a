"""One walk over the layers that turns each into the parts of its line."""

import re
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from figma_tools.design import styling
from figma_tools.design.css import number
from figma_tools.design.facts import (
    Piece,
    binding_facts,
    detail_facts,
    icon_colors,
    join_facts,
    pieces_of,
    plain_pieces_of,
    size_of,
)
from figma_tools.design.model import NO_EXTRAS, Component, Gradient, Image, Layer, Look, Text
from figma_tools.design.names import Names
from figma_tools.design.quoting import quote, shortened
from figma_tools.design.sight import EVERYTHING, Sight
from figma_tools.design.tree import CONTAINERS, DRAWING, PATHS, component_of_icon, is_icon, is_straight, walk

KINDS = {"RECTANGLE": "box", "CANVAS": "page", "BOOLEAN_OPERATION": "vector", "REGULAR_POLYGON": "polygon"}
ORDINARY = DRAWING | {"TEXT", "TABLE_CELL", "SHAPE"}
AUTOMATIC_NAME = re.compile(
    r"((frame|group|rectangle|ellipse|oval|line|vector|path|shape|polygon|star|union|subtract|intersect|exclude|text"
    r"|image|mask group|combined shape|connector|table cell|svg)"
    r"( ?\d+(\.\d+)?)?( copy( \d+)?)?|[0-9a-f-]{24,}( \d+)?)?",
    re.IGNORECASE,
)
MAX_NAME = 200
MAX_ICON_SIZE = 128
# A container with this many layers is worth reading or commenting on by itself. Ids inside instances are long.
SIZEABLE, SIZEABLE_IN_INSTANCE = 8, 40


class Row(Struct, eq=False):
    layer: Layer
    kind: str
    component: Component | None
    name: str = ""
    id: str = ""
    size: str = ""
    at: str = ""
    is_placed: bool = False  # by coordinates, not by auto layout
    styles: tuple[str, ...] = ()  # the facts in its brackets, in groups that other rows may share
    text: tuple[Piece, ...] = ()
    more: int = 0  # layers inside it that the depth leaves out
    art: object = None  # equal for two rows only where they would export the same picture
    children: list["Row"] = []
    is_context: bool = False  # described on an earlier page, and here only to hold what follows


@dataclass
class Walk:
    """Rows for a stretch of one root's layers. Visible layers are numbered in order from 0, the root."""

    names: Names
    depth: int | None
    start: int
    room: int
    max_text: int | None
    outline: bool
    position: int = 0
    too_deep: int = 0
    texts_cut: int = 0
    rows: list[Row] = field(default_factory=list)
    _numbers: dict[float, str] = field(default_factory=dict)
    _names: dict[str, str] = field(default_factory=dict)
    _wordings: set[str] = field(default_factory=set)
    _styles: dict[object, str] = field(default_factory=dict)

    def visit(self, layer: Layer, parent: Layer | None, level: int, sight: Sight, instance: Component | None) -> Row:
        icon = (level > 0 or layer.type in PATHS) and is_icon(layer)  # an icon that is read by its id shows its parts
        row = self._row(layer, parent, icon=icon)
        row.is_context = self.position < self.start
        if not row.is_context:
            self.rows.append(row)
        if self.outline:
            row.styles = tuple(filter(None, [_visibility(layer, parent, sight)]))
        elif row.is_context:  # what follows needs its parents only for their layout
            row.styles = tuple(filter(None, [self._arrangement(layer, "", icon=False)]))
        else:
            row.styles = self._style_groups(layer, parent, sight, icon=icon)
        instance = row.component or instance
        if icon or (layer.look.fills and any(type(paint) is Image for paint in layer.look.fills)):
            row.art = _art(row, instance, icon=icon)
        self.position += 1
        if icon or not layer.children or level == self.depth:
            self.position += layer.below
            row.more = 0 if icon else layer.below
            self.too_deep += row.more
        else:
            self._visit_children(row, level + 1, sight.inside(layer), instance)
        if not row.is_context and (self.outline or not level or row.art or row.more or _is_landmark(layer)):
            row.id = layer.id
        return row

    def _visit_children(self, row: Row, level: int, sight: Sight, instance: Component | None) -> None:
        for child in row.layer.children:
            if child.hidden:
                continue
            if self.position + child.below < self.start:
                self.position += child.below + 1
            elif len(self.rows) >= self.room:
                return
            else:
                row.children.append(self.visit(child, row.layer, level, sight, instance))
            if child.look.mask and child.bounds:
                sight = sight.within(child.bounds)

    def _row(self, layer: Layer, parent: Layer | None, *, icon: bool) -> Row:
        kind, component = KINDS.get(layer.type) or layer.type.lower(), layer.component
        if icon and layer.type in CONTAINERS:
            kind, component = "icon" if max(size_of(layer)) <= MAX_ICON_SIZE else "drawing", component_of_icon(layer)
        elif layer.type == "VECTOR" and is_straight(layer):
            kind = "line"
        row = Row(layer, kind, component, self._name(layer, component))
        if box := layer.box:
            row.size = f"{self._number(box.width)}x{self._number(box.height)}"
            if parent and not self.outline and (parent.layout is None or layer.placement.absolute):
                at = f"@{self._number(box.x)},{self._number(box.y)}"
                row.is_placed = True
                row.at = at if at != "@0,0" or parent.layout else ""
        if layer.text and (layer.text.characters or layer.type == "TEXT"):
            row.text = self._text(layer, layer.text)
        return row

    def _number(self, value: float) -> str:
        return self._numbers.get(value) or self._numbers.setdefault(value, number(value, 1))

    def _name(self, layer: Layer, component: Component | None) -> str:
        name = self._names.get(layer.name)
        if name is None:
            is_automatic = AUTOMATIC_NAME.fullmatch(layer.name) and not self.outline
            name = self._names[layer.name] = "" if is_automatic else quote(shortened(layer.name, MAX_NAME))
        if layer.text:
            self._wordings.add(layer.text.characters)
            # An instance's text keeps the name of its component's wording, which the first use often still has.
            is_stale = _in_instance(layer) and layer.name in self._wordings
            return "" if not name or is_stale or _repeats_text(layer.name, layer.text.characters) else name
        if not (component and component.name):
            return name
        return quote(layer.name) if component.name == layer.name else f"{name} of {quote(component.name)}".lstrip()

    def _text(self, layer: Layer, text: Text) -> tuple[Piece, ...]:
        write = plain_pieces_of if self.outline else partial(pieces_of, names=self.names)
        if self.max_text is None or len(text.characters) <= self.max_text:
            return write(layer, text)
        self.texts_cut += 1
        rest = f"<{len(text.characters) - self.max_text} more characters>"
        return (*write(layer, _beginning(text, self.max_text)), (rest, ""))

    def _style_groups(self, layer: Layer, parent: Layer | None, sight: Sight, *, icon: bool) -> tuple[str, ...]:
        """Arrangement, font, paint and the rest: each tends to repeat apart from the others."""
        text, look, variables, known = layer.text, layer.look, layer.variables, self._styles
        paragraph = join_facts(styling.paragraph_facts(text, layer.placement)) if text else ""
        key: object = (layer.placement, layer.layout, variables, paragraph, icon)
        if (arrangement := known.get(key)) is None:
            arrangement = known[key] = self._arrangement(layer, paragraph, icon=icon)
        font: str | None = ""
        if text and text.font and (font := known.get(key := (text.font, variables))) is None:
            font = known[key] = join_facts(styling.font_facts(text.font, variables, self.names))
        if (paint := known.get(key := (look, variables, icon))) is None:
            shown = replace(look, clips=False) if icon else look
            paint = join_facts(styling.look_facts(shown, size_of(layer), variables, self.names))
            if not _has_gradient(look):  # a gradient's CSS depends on the layer's size
                known[key] = paint
        colors = icon_colors(layer, self.names) if icon and layer.type in CONTAINERS else ""
        groups = (arrangement, font, paint, colors and f"colors {colors}", self._details(layer, icon=icon))
        return tuple(filter(None, (*groups, _visibility(layer, parent, sight))))

    def _arrangement(self, layer: Layer, paragraph: str, *, icon: bool) -> str:
        placement = layer.placement
        groups = [join_facts(chain(styling.sizing_facts(placement), styling.placement_facts(placement))), paragraph]
        if layer.layout and not icon:
            groups.append(join_facts(styling.layout_facts(layer.layout, layer.variables, self.names)))
        return "; ".join(filter(None, groups))

    def _details(self, layer: Layer, *, icon: bool) -> str:
        facts: list[tuple[str, str]] = []
        if layer.rotation or layer.flipped or layer.size_unknown or layer.variables or layer.extras is not NO_EXTRAS:
            # How a drawing was put together says nothing to someone who exports it.
            facts += [fact for fact in detail_facts(layer, self.names) if not (icon and fact[0] == "shape")]
        if layer.bound_properties and not _in_instance(layer):
            facts += binding_facts(layer)
        if layer.hidden_below:
            facts += [
                ("optional", _optional(child.name, name))
                for child in layer.children
                if child.hidden
                for bound, name in child.bound_properties
                if bound == "visible"
            ]
        return join_facts(iter(facts)) if facts else ""


def walk_rows(root: Layer, walk: Walk) -> Row:
    return walk.visit(root, None, 0, EVERYTHING, None)


def _beginning(text: Text, length: int) -> Text:
    runs, left = [], length
    for run in text.runs:
        if left > 0:
            runs.append(replace(run, characters=run.characters[:left]))
        left -= len(run.characters)
    return replace(text, characters=text.characters[:length], runs=tuple(runs))


def _optional(layer_name: str, property_name: str) -> str:
    is_obvious = layer_name.lower() in property_name.lower()
    return quote(layer_name) if is_obvious else f"{quote(layer_name)} if {quote(property_name)}"


def _visibility(layer: Layer, parent: Layer | None, sight: Sight) -> str:
    if layer.text and layer.text.characters and sight.hides(layer, layer.text):
        return "unseen"
    if layer.hidden:
        return "hidden"
    is_out = layer.bounds and sight.misses(layer.bounds)
    return "clipped away" if is_out and not (parent and parent.bounds and sight.misses(parent.bounds)) else ""


def _repeats_text(name: str, characters: str) -> bool:
    """Figma names a text layer after its first words until someone renames it."""
    if name == characters:
        return True
    return " ".join(characters[: 2 * len(name)].split()).startswith(" ".join(name.rstrip("….").split()))


def _has_gradient(look: Look) -> bool:
    return any(isinstance(paint, Gradient) for paint in (*look.fills, *(look.stroke.paints if look.stroke else ())))


def _in_instance(layer: Layer) -> bool:
    return ";" in layer.id


def _is_landmark(layer: Layer) -> bool:
    """Whether an agent might read, comment on or follow a connector to this layer."""
    if _in_instance(layer):
        return layer.below >= SIZEABLE_IN_INSTANCE * layer.id.count(";")
    return layer.below >= SIZEABLE or layer.type in ("INSTANCE", "COMPONENT") or layer.type not in ORDINARY


def _art(row: Row, instance: Component | None, *, icon: bool) -> object:
    layer = row.layer
    if not icon:
        return tuple(paint for paint in layer.look.fills if isinstance(paint, Image))
    if not instance:  # paths aren't read, so only a shared component shows two to be alike
        return layer.id
    parts = tuple((part.name, part.look, part.component) for part in walk(layer))
    return instance.id, "" if row.component else layer.id.rpartition(";")[2], parts
