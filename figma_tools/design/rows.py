"""One walk over the layers that turns each into the parts of its line."""

import re
from dataclasses import dataclass, field

from msgspec.structs import replace

from figma_tools.design.brackets import Brackets
from figma_tools.design.css import tenths
from figma_tools.design.facts import Piece, optional_fact, pieces_of, plain_pieces_of, size_of
from figma_tools.design.model import Component, Image, Layer, Text
from figma_tools.design.quoting import quote, shortened, word
from figma_tools.design.row import CLIPPED_AWAY, HIDDEN, UNSEEN, Row
from figma_tools.design.sight import EVERYTHING, Sight
from figma_tools.design.sizes import drop_implied_sizes, whole_size
from figma_tools.design.tree import (
    CONTAINERS,
    DRAWING,
    PATHS,
    component_of_icon,
    has_image,
    in_instance,
    is_icon,
    is_straight,
    walk,
)

KINDS = {"RECTANGLE": "box", "CANVAS": "page", "BOOLEAN_OPERATION": "vector", "REGULAR_POLYGON": "polygon"}
# Any other type has its id printed, since an agent might read it, comment on it or follow a connector to it.
UNREMARKABLE = (DRAWING | {"TEXT", "TABLE_CELL", "SHAPE"}) - {"INSTANCE", "COMPONENT"}
AUTOMATIC_NAME = re.compile(
    r"((frame|group|rectangle|ellipse|oval|line|vector|path|shape|polygon|union|subtract|intersect|exclude|text"
    r"|mask group|combined shape|connector|table cell|svg)"
    r"( ?\d+(\.\d+)?)?( copy( \d+)?)?|(star|image) ?\d+|[0-9a-f-]{24,}( \d+)?|(?=.*\d)(?a:[\w-]){80,})?",
    re.IGNORECASE,
)
MAX_NAME = 200
MAX_ICON_SIZE = 128
# A container with this many lines is worth reading or commenting on by itself. Ids inside instances are long.
SIZEABLE, SIZEABLE_IN_INSTANCE = 8, 40


@dataclass
class Walk:
    """Rows for a stretch of one root's layers. Visible layers are numbered in order from 0, the root."""

    brackets: Brackets
    depth: int | None
    start: int
    room: int
    max_text: int | None
    outline: bool
    position: int = 0
    too_deep: int = 0
    texts_cut: int = 0
    rows: list[Row] = field(default_factory=list)
    _names: dict[str, str] = field(default_factory=dict)
    _wordings: set[str] = field(default_factory=set)

    def visit(self, layer: Layer, parent: Layer | None, level: int, sight: Sight, instance: Row | None) -> Row:
        below = layer.below
        # An icon that is read by its id shows its parts.
        icon = (layer.type in PATHS or (below > 0 and level > 0)) and is_icon(layer)
        row = self._row(layer, parent, icon=icon)
        if self.position < self.start:
            row.is_context = True
            if not self.outline and (layout := self.brackets.arrangement(layer, icon=False)):
                row.styles = (layout,)  # what follows needs its parents only for that
        else:
            self.rows.append(row)
            if not self.outline:
                row.styles = self.brackets.of(layer, icon=icon)
                if layer.bound_properties or layer.hidden_below:
                    self._note_properties(row, row if layer.component else instance)
            if visibility := _visibility(layer, parent, sight):
                row.styles += (self.brackets.group([(visibility, "")]),)
        if row.component:
            instance = row
        if icon or (layer.look.fills and has_image(layer)):
            row.art = _art(row, instance.component if instance else None, icon=icon)
        self.position += 1
        is_landmark = layer.type not in UNREMARKABLE and not in_instance(layer)
        if below and (icon or not layer.children or level == self.depth):
            self.position += below
            row.more = 0 if icon else below
            self.too_deep += row.more
        elif below:
            first = len(self.rows)
            self._visit_children(row, level + 1, sight.inside(layer), instance)
            is_landmark = is_landmark or _is_sizeable(layer, parent, len(self.rows) - first)
        if (is_landmark or self.outline or not level or row.art or row.more) and not row.is_context:
            row.id = layer.id
        return row

    def _visit_children(self, row: Row, level: int, sight: Sight, instance: Row | None) -> None:
        layer = row.layer
        row.is_whole = not row.is_context
        for child in layer.children:
            if child.hidden:
                continue
            if self.position + child.below < self.start:
                self.position += child.below + 1
            elif len(self.rows) >= self.room:
                row.is_whole = False
                break
            else:
                row.children.append(self.visit(child, layer, level, sight, instance))
            if child.look.mask and child.bounds:
                sight = sight.within(child.bounds)
        if not self.outline:
            drop_implied_sizes(row)

    def _row(self, layer: Layer, parent: Layer | None, *, icon: bool) -> Row:
        kind, component = KINDS.get(layer.type) or layer.type.lower(), layer.component
        if icon and layer.type in CONTAINERS:
            kind, component = "icon" if max(size_of(layer)) <= MAX_ICON_SIZE else "drawing", component_of_icon(layer)
        elif layer.type == "VECTOR" and is_straight(layer):
            kind = "line"
        row = Row(layer, kind, component, self._name(layer, component))
        if box := layer.box:
            row.size, row.lengths = whole_size(box.width, box.height)
            if parent and not self.outline and (parent.layout is None or layer.placement.absolute):
                at = f"@{tenths(box.x)},{tenths(box.y)}"
                row.is_placed = True
                row.at = at if at != "@0,0" or parent.layout else ""
        if layer.text and (layer.text.characters or layer.type == "TEXT"):
            row.text = self._text(layer, layer.text)
        return row

    def _name(self, layer: Layer, component: Component | None) -> str:
        name = self._names.get(layer.name)
        if name is None:
            is_automatic = AUTOMATIC_NAME.fullmatch(layer.name) and not self.outline
            name = self._names[layer.name] = "" if is_automatic else quote(shortened(layer.name, MAX_NAME))
        if layer.text:
            self._wordings.add(layer.text.characters)
            # An instance's text keeps the name of its component's wording, which the first use often still has.
            is_stale = layer.name in self._wordings and in_instance(layer)
            return "" if not name or is_stale or _repeats_text(layer.name, layer.text.characters) else name
        if not (component and component.name):
            return name or (quote(layer.name) if layer.type == "COMPONENT" and layer.name else "")
        if component.name == layer.name:
            return quote(layer.name) if not name or len(layer.name) > MAX_NAME else name
        return f"{name} of {quote(component.name)}".lstrip()

    def _text(self, layer: Layer, text: Text) -> tuple[Piece, ...]:
        if self.max_text is None or len(text.characters) <= self.max_text:
            return plain_pieces_of(layer, text) if self.outline else pieces_of(layer, text, self.brackets.names)
        self.texts_cut += 1
        rest = f"<{len(text.characters) - self.max_text} more characters>"
        return (*self._text(layer, _beginning(text, self.max_text)), (rest, ""))

    def _note_properties(self, row: Row, instance: Row | None) -> None:
        layer = row.layer
        if instance and instance.is_context:
            instance = None
        if instance and layer.bound_properties and layer.text:
            _label(row, layer.text, instance)
        if layer.hidden_below and (optional := _optional_children(layer)):
            if instance:
                instance.optional += optional
            else:
                row.styles += (self.brackets.group([optional_fact(optional)]),)


def walk_rows(root: Layer, walk: Walk) -> Row:
    return walk.visit(root, None, 0, EVERYTHING, None)


def _is_sizeable(layer: Layer, parent: Layer | None, lines: int) -> bool:
    if lines < SIZEABLE or in_instance(layer):
        return lines >= SIZEABLE_IN_INSTANCE * max(layer.id.count(";"), 1)
    return not (parent and parent.below == layer.below + 1)  # all that a parent holds is read by the parent's id


def _label(row: Row, text: Text, instance: Row) -> None:
    """A text that shows one of its instance's properties is also where that property is stated."""
    name = dict(row.layer.bound_properties).get("text")
    if any(each.name == name and each.value == text.characters for each in instance.layer.properties):
        row.label = word(str(name))
        instance.labels += (row.label,)
        if row.layer.name == name:
            row.name = ""


def _optional_children(layer: Layer) -> tuple[tuple[str, str], ...]:
    hidden = (child for child in layer.children if child.hidden)
    return tuple((child.name, name) for child in hidden for bound, name in child.bound_properties if bound == "visible")


def _beginning(text: Text, length: int) -> Text:
    runs, left = [], length
    for run in text.runs:
        if left > 0:
            runs.append(replace(run, characters=run.characters[:left]))
        left -= len(run.characters)
    return replace(text, characters=text.characters[:length], runs=tuple(runs))


def _visibility(layer: Layer, parent: Layer | None, sight: Sight) -> str:
    if layer.text and layer.text.characters and sight.hides(layer, layer.text):
        return UNSEEN
    if layer.hidden:
        return HIDDEN
    is_out = layer.bounds and sight.misses(layer.bounds)
    return CLIPPED_AWAY if is_out and not (parent and parent.bounds and sight.misses(parent.bounds)) else ""


def _repeats_text(name: str, characters: str) -> bool:
    """Figma names a text layer after its first words until someone renames it."""
    if name == characters:
        return True
    return " ".join(characters[: 2 * len(name)].split()).startswith(" ".join(name.rstrip("….").split()))


def _art(row: Row, instance: Component | None, *, icon: bool) -> object:
    layer = row.layer
    if not icon:
        return tuple(paint for paint in layer.look.fills if isinstance(paint, Image))
    if not instance:  # paths aren't read, so only a shared component shows two to be alike
        return layer.id
    parts = tuple((part.name, part.look, part.component) for part in walk(layer))
    return instance.id, "" if row.component else layer.id.rpartition(";")[2], parts
