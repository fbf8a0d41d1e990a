"""The facts in a line's brackets, in groups that tend to repeat apart from each other."""

from collections.abc import Iterable
from itertools import chain

from msgspec.structs import replace

from figma_tools.design import styling
from figma_tools.design.facts import binding_facts, detail_facts, icon_colors, icon_paints, size_of
from figma_tools.design.model import NO_EXTRAS, Gradient, Layer, Look
from figma_tools.design.names import Names
from figma_tools.design.spelling import Stated, differences, spell
from figma_tools.design.tree import CONTAINERS, in_instance

Groups = tuple[str, ...]


class Brackets:
    """Spells each distinct group once, and remembers its facts so that a copy can give only those that differ."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self._facts: dict[str, Stated] = {}
        self._known: dict[object, str] = {}
        self._plain: dict[object, Groups] = {}
        self._changes: dict[tuple[Groups, Groups], Groups] = {}

    def group(self, facts: Iterable[tuple[str, str | None]]) -> str:
        if (spelled := self._known.get(pairs := tuple(facts))) is None:
            spelled = self._known[pairs] = spell(stated := dict(pairs))
            self._facts[spelled] = stated
        return spelled

    def of(self, layer: Layer, *, icon: bool) -> Groups:
        text, look = layer.text, layer.look
        key: object = (layer.placement, layer.layout, look, layer.variables, icon)
        if text:
            spacing = text.paragraph_spacing and "\n" in text.characters and text.paragraph_spacing
            key = key, text.font, text.align, text.vertical_align, text.truncates, text.max_lines, text.indent, spacing
        if (groups := self._plain.get(key)) is None:
            groups = tuple(
                filter(None, (self.arrangement(layer, icon=icon), self._font(layer), self._paint(layer, icon)))
            )
            if not _has_gradient(look):  # a gradient's CSS depends on the layer's size
                self._plain[key] = groups
        if icon and layer.type in CONTAINERS:
            groups += self._drawing(layer)
        is_posed = layer.rotation or layer.flipped or layer.size_unknown
        if is_posed or layer.variables or layer.bound_properties or layer.extras is not NO_EXTRAS:
            groups += self._details(layer, icon=icon)
        return groups

    def arrangement(self, layer: Layer, *, icon: bool) -> str:
        placement, layout = layer.placement, None if icon else layer.layout
        paragraph = tuple(styling.paragraph_facts(layer.text, placement)) if layer.text else ()
        key = (placement, layout, layer.variables, paragraph)
        if (group := self._known.get(key)) is None:
            flow = styling.layout_facts(layout, layer.variables, self.names) if layout else ()
            facts = chain(styling.sizing_facts(placement), styling.placement_facts(placement), paragraph, flow)
            group = self._known[key] = self.group(facts)
        return group

    def _font(self, layer: Layer) -> str:
        if not (font := layer.text and layer.text.font):
            return ""
        if (group := self._known.get(key := (font, layer.variables))) is None:
            group = self._known[key] = self.group(styling.font_facts(font, layer.variables, self.names))
        return group

    def _paint(self, layer: Layer, icon: bool) -> str:
        look = replace(layer.look, clips=False) if icon and layer.look.clips else layer.look
        size = size_of(layer)
        if (group := self._known.get(key := (look, layer.variables, _has_gradient(look) and size))) is None:
            group = self._known[key] = self.group(styling.look_facts(look, size, layer.variables, self.names))
        return group

    def _drawing(self, icon: Layer) -> Groups:
        key = icon_paints(icon), size_of(icon), icon.type
        if (groups := self._plain.get(key)) is None:
            facts = [("colors", icon_colors(key[0], key[1], self.names))] * bool(key[0])
            facts += [("component", "")] * (icon.type == "COMPONENT")
            groups = self._plain[key] = tuple(self.group([fact]) for fact in facts)
        return groups

    def _details(self, layer: Layer, *, icon: bool) -> Groups:
        # How a drawing was put together says nothing to someone who exports it.
        facts = [fact for fact in detail_facts(layer, self.names) if not (icon and fact[0] == "shape")]
        if not in_instance(layer):
            facts += binding_facts(layer)
        return (self.group(facts),) if facts else ()

    def changes(self, groups: Groups, original: Groups) -> Groups:
        """What a copy must say for the original's facts to become these."""
        if (changes := self._changes.get((groups, original))) is None:
            own = [self._facts[group] for group in groups if group not in original]
            before = {
                name: value for group in original if group not in groups for name, value in self._facts[group].items()
            }
            changed = differences({name: value for facts in own for name, value in facts.items()}, before)
            parts = [[(name, changed[name]) for name in facts if name in changed] for facts in own]
            parts.append([fact for fact in changed.items() if fact[1] is None])
            changes = self._changes[groups, original] = tuple(map(self.group, filter(None, parts)))
        return changes

    def takes_away(self, groups: Groups, original: Groups) -> bool:
        return groups != original and any(
            None in self._facts[group].values() for group in self.changes(groups, original)
        )


def _has_gradient(look: Look) -> bool:
    return Gradient in map(type, look.fills + look.stroke.paints if look.stroke else look.fills)
