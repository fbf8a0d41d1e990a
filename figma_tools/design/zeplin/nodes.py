"""Screens arranged as the store keeps any design: one tree of nodes, each with an id that a link can name."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256

from msgspec.structs import replace

from aicoven.errors import TooLarge
from connections.zeplin.replies import Annotation, Component, Screen
from figma_tools.design import model
from figma_tools.design.figma import MAX_NESTING
from figma_tools.design.model import Box
from figma_tools.design.zeplin import wire
from figma_tools.design.zeplin.wire import Version, Wire


class Node(Wire, frozen=True):
    id: str
    type: str
    bounds: Box | None = None  # on the screen
    layer: wire.Layer = wire.Layer()  # without the layers inside it
    component: model.Component | None = None
    description: str = ""
    unplaced: tuple[str, ...] = ()  # components that a screen uses, though no layer names them
    annotations: tuple[Annotation, ...] = ()
    annotations_unread: int = 0
    children: tuple["Node", ...] = ()
    # Not among the children, so that the store never takes one for a screen that it holds.
    unread: tuple["Node", ...] = ()

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


def project_node(name: str, screens: Sequence[Node], unread: Sequence[Node]) -> Node:
    """One page of screens. It has no id, as the link to a project has no node."""
    return Node("", "CANVAS", layer=wire.Layer(name=name), children=tuple(screens), unread=tuple(unread))


def unread_screen(screen: Screen) -> Node:
    """A screen known only from the project's list, which gives its picture's size and not its own."""
    return Node(screen.id, "FRAME", layer=wire.Layer(name=screen.name), description=screen.description)


def screen_node(
    screen: Screen,
    version: Version,
    components: Sequence[Component] = (),
    *,
    uses_all: bool = False,
    annotations: Sequence[Annotation] = (),
) -> Node:
    bounds, builder = Box(0, 0, version.width, version.height), _Builder(screen.id, _by_name(components))
    fills = (wire.Fill(color=version.background_color),) if version.background_color else ()
    rect = wire.Rect(width=version.width, height=version.height)
    unreadable = tuple(name for name in version.unreadable if name in ("layers", "background_color"))
    node = Node(
        screen.id,
        "FRAME",
        bounds,
        wire.Layer(name=screen.name, rect=rect, fills=fills, unreadable=unreadable),
        description=screen.description,
        annotations=tuple(annotations),
        annotations_unread=max(screen.number_of_annotations - len(annotations), 0),
        children=tuple(builder.node(layer, bounds, 1) for layer in version.layers),
    )
    placed = {inner.layer.component_name for inner in node.walk()}
    unplaced = dict.fromkeys(one.name for one in components if uses_all and one.name not in placed)
    return replace(node, unplaced=tuple(unplaced))


def _by_name(components: Sequence[Component]) -> dict[str, model.Component]:
    """A layer names its component without an id, so a name that several share says nothing more."""
    counts = Counter(component.name for component in components)
    return {
        one.name: model.Component(
            one.id, one.name, tuple((axis.name, axis.value) for axis in one.variant_properties), one.description
        )
        for one in components
        if counts[one.name] == 1
    }


class _Builder:
    def __init__(self, screen_id: str, components: Mapping[str, model.Component]) -> None:
        self.screen_id = screen_id
        self.components = components
        self.seen: Counter[str] = Counter()

    def node(self, layer: wire.Layer, parent: Box, level: int) -> Node:
        if level > MAX_NESTING:
            raise TooLarge(f"This screen nests layers more than {MAX_NESTING} deep.")
        rect, name = layer.rect, layer.component_name
        place = rect.absolute or wire.Position(parent.x + rect.x, parent.y + rect.y)
        bounds = Box(place.x, place.y, rect.width, rect.height)
        # Zeplin doesn't say what the plain x and y are measured from, so they are worked out.
        within = wire.Rect(place.x - parent.x, place.y - parent.y, rect.width, rect.height)
        return Node(
            self._id(layer),
            "INSTANCE" if name else layer.type.upper() or "LAYER",
            bounds,
            replace(layer, id="", source_id="", rect=within, layers=()),
            self.components.get(name, model.Component(name, name)) if name else None,
            children=tuple(self.node(child, bounds, level + 1) for child in layer.layers),
        )

    def _id(self, layer: wire.Layer) -> str:
        """Zeplin serves no layer alone, so the id holds its screen's. The design tool's own id outlasts versions."""
        origin = layer.source_id or layer.id
        self.seen[origin] += 1  # the parts of two instances can share one
        return f"{self.screen_id}:{sha256(f'{origin}/{self.seen[origin]}'.encode()).hexdigest()[:10]}"
