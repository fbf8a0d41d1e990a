"""A node tree that stays JSON: each layer is a view into the recorded bytes, so a 140 MB file costs little more."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, islice

import msgspec
from msgspec import Raw

from connections.sandbox.messages import Json


class _Outline(msgspec.Struct, rename="camel"):
    id: str
    children: list[Raw] = []
    component_id: str | None = None
    styles: dict[str, str] | None = None


_decode_outline = msgspec.json.Decoder(_Outline).decode
_decode_fields = msgspec.json.Decoder(dict[str, Raw]).decode


class Layer(msgspec.Struct, frozen=True, gc=False):
    id: str
    raw: Raw
    children: tuple["Layer", ...]
    references: tuple[str, ...]
    """The ids of the component and the styles that it uses."""
    edited_below: bool = False
    """When true, the children inside `raw` are out of date."""

    def levels(self) -> Iterator[list["Layer"]]:
        level = [self]
        while level:
            yield level
            level = [child for layer in level for child in layer.children]

    def walk(self, depth: int | None = None) -> Iterator["Layer"]:
        return chain.from_iterable(islice(self.levels(), None if depth is None else depth + 1))

    def depth_within(self, max_layers: int) -> int:
        """How many levels below this one fit in so many layers."""
        return sum(total <= max_layers for total in accumulate(map(len, self.levels()))) - 1

    def encodable(self, depth: int | None = None) -> object:
        if not self.children or (depth is None and not self.edited_below):
            return self.raw
        below = None if depth is None else depth - 1
        return self.holding([] if depth == 0 else [child.encodable(below) for child in self.children])

    def holding(self, children: list[object]) -> Json:
        return {**_decode_fields(self.raw), "children": children}

    def as_dict(self, depth: int | None = None) -> Json:
        return msgspec.json.decode(msgspec.json.encode(self.encodable(depth)), type=dict)


def parse_layer(raw: Raw) -> Layer:
    outline = _decode_outline(raw)
    references = (*filter(None, [outline.component_id]), *(outline.styles or {}).values())
    return Layer(outline.id, raw, tuple(map(parse_layer, outline.children)), references)


@dataclass(frozen=True, eq=False)
class Document:
    """One state of a file's canvas. Editing gives a new one that shares every untouched layer."""

    root: Layer
    components: dict[str, Json]
    component_sets: dict[str, Json]
    styles: dict[str, Json]

    @cached_property
    def layers(self) -> dict[str, Layer]:
        return {layer.id: layer for layer in self.root.walk()}

    @cached_property
    def _parents(self) -> dict[str, Layer]:
        return {child.id: layer for layer in self.root.walk() for child in layer.children}

    def ancestors(self, node_id: str) -> Iterator[Layer]:
        while parent := self._parents.get(node_id):
            yield parent
            node_id = parent.id

    def maps(self, layers: Iterator[Layer] | None = None) -> Json:
        """The components, sets and styles that these layers are or use; without layers, all of them."""
        if layers is None:
            return _maps(self.components, self.component_sets, self.styles)
        used = {name for layer in layers for name in (layer.id, *layer.references)}
        components = _only(self.components, used)
        used |= {component.get("componentSetId", "") for component in components.values()}
        return _maps(components, _only(self.component_sets, used), _only(self.styles, used))

    def pruned(self, node_ids: Collection[str]) -> "Document":
        """Only these subtrees, the way down to them, and every page."""
        wanted = set(node_ids)
        kept = wanted | {layer.id for node_id in wanted for layer in self.ancestors(node_id)}
        kept |= {page.id for page in self.root.children}

        def prune(layer: Layer) -> Layer:
            if layer.id in wanted:
                return layer
            children = [prune(child) for child in layer.children if child.id in kept]
            return _with_children(layer, children)

        return replace(self, root=prune(self.root))

    def edited(self, node_id: str, change: Callable[[Json], object]) -> "Document":
        node = self.layers[node_id].as_dict()
        change(node)
        old, new = self.layers[node_id], parse_layer(Raw(msgspec.json.encode(node)))
        for parent in self.ancestors(node_id):
            old, new = parent, _with_children(parent, [new if child is old else child for child in parent.children])
        return replace(self, root=new)


def _with_children(layer: Layer, children: list[Layer]) -> Layer:
    raw = layer.raw if children else Raw(msgspec.json.encode(layer.holding([])))
    return Layer(layer.id, raw, tuple(children), layer.references, edited_below=True)


def _only(entries: dict[str, Json], ids: set[str]) -> dict[str, Json]:
    return {name: entry for name, entry in entries.items() if name in ids}


def _maps(components: Json, component_sets: Json, styles: Json) -> Json:
    return {"components": components, "componentSets": component_sets, "schemaVersion": 0, "styles": styles}
