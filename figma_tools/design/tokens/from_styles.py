"""Styles as tokens. Figma serves only their names, so each value is read off the layers that wear it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from figma_tools.design import css
from figma_tools.design.figma import Catalog, parse_layer
from figma_tools.design.model import Blur, Effect, Font, Gradient, Layer, Paint, Shadow, Solid
from figma_tools.design.tokens.model import Background, Shadows, Token, TokenSet, TokenValue
from figma_tools.design.variables import Collection

Worn = tuple[Paint, ...] | tuple[Effect, ...] | Font

GROUPS = {"FILL": "color", "TEXT": "typography", "EFFECT": "effect"}
UNWORN = "are on no visible layer, and Figma didn't send their definitions"
NO_EQUAL = "are empty, or hold an image, a blend mode or something else that no CSS value equals"
GRIDS = "are layout grids, not values"


class Style(msgspec.Struct, frozen=True, rename="camel"):
    name: str | None = None
    style_type: str | None = None
    description: str | None = None
    remote: bool | None = None


class _Tables(msgspec.Struct):
    styles: dict[str, Style | None] | None = None


@dataclass(frozen=True)
class Styles:
    listed: Mapping[str, Style]
    worn: Mapping[str, Worn]

    @property
    def unworn(self) -> list[str]:
        return [key for key, style in self.listed.items() if style.style_type in GROUPS and key not in self.worn]


def parse_styles(catalog: bytes) -> dict[str, Style]:
    return {key: style for key, style in (msgspec.json.decode(catalog, type=_Tables).styles or {}).items() if style}


def find_worn(json: bytes, style_ids: Iterable[str]) -> dict[str, Worn]:
    """A layer can depart from its style, so the value that most of them have counts."""
    # Two styles can share a name, so each goes by its id here.
    waiting = [parse_layer(json, Catalog(styles={key: key for key in style_ids}))]
    votes = Counter[tuple[str, Worn]]()
    for layer in waiting:
        waiting += layer.children
        votes.update(vote for vote in _worn_by(layer) if vote[0])
    worn: dict[str, Worn] = {}
    for (key, value), _ in votes.most_common():
        worn.setdefault(key, value)
    return worn


def _worn_by(layer: Layer) -> Iterator[tuple[str, Worn]]:
    look = layer.look
    yield look.fill_style, look.fills
    yield look.effect_style, look.effects
    if look.stroke:
        yield look.stroke_style, look.stroke.paints
    if layer.text and layer.text.font:
        yield layer.text.font.style, layer.text.font
        for run in layer.text.runs:
            yield run.font.style, run.font
            yield run.fill_style, run.fills


def tokens_of_styles(styles: Styles, definitions: Mapping[str, Layer]) -> TokenSet:
    """`definitions` are the styles' own nodes, for those that no layer wears."""
    collections = {kind: Collection(kind, name, {"": ""}) for kind, name in GROUPS.items()}
    tokens: dict[str, Token] = {}
    left_out = defaultdict(list)
    for key, style in sorted(styles.listed.items(), key=lambda item: (bool(item[1].remote), item[1].name or "")):
        name, kind = style.name or "", style.style_type or ""
        worn = styles.worn.get(key, _defined(definitions[key], kind) if key in definitions else None)
        values = list(_values(worn)) if worn else []
        if kind not in GROUPS or not values:
            left_out[GRIDS if kind == "GRID" else UNWORN if worn is None else NO_EQUAL].append(name)
            continue
        for index, (token_kind, value, part) in enumerate(values):
            part_id, part_name = (f"{key}/{index}", f"{name} {part}") if index else (key, name)
            description = style.description or ""
            tokens[part_id] = Token(part_id, part_name, collections[kind], token_kind, {"": value}, description)
    groups = [
        Collection(kind, each.name, each.modes, tuple(key for key in tokens if tokens[key].collection is each))
        for kind, each in collections.items()
    ]
    return TokenSet(tokens, [group for group in groups if group.variable_ids], dict(left_out))


def _defined(node: Layer, kind: str) -> Worn | None:
    if kind == "TEXT":
        return node.text.font if node.text else None
    return node.look.fills if kind == "FILL" else node.look.effects


def _values(worn: Worn) -> Iterator[tuple[str, TokenValue, str]]:
    """A kind, a value and a word for each token of one style. Shadows and blurs are separate properties in CSS."""
    if isinstance(worn, Font):
        yield "font", worn, ""
    elif paints := [paint for paint in worn if isinstance(paint, Paint)]:
        shown = css.visible_paints(paints)
        layers = tuple(paint for paint in shown if isinstance(paint, Solid | Gradient) and _has_css(paint))
        if len(layers) == len(shown):
            if len(layers) == 1 and isinstance(layers[0], Solid):
                yield "color", replace(layers[0].color, variable=""), ""
            else:
                yield "background", Background(layers), ""
    else:
        if shadows := tuple(effect for effect in reversed(worn) if isinstance(effect, Shadow)):
            yield "shadow", Shadows(shadows), ""
        for blur in (effect for effect in worn if isinstance(effect, Blur)):
            yield "blur", blur.radius, "backdrop blur" if blur.backdrop else "blur"


def _has_css(paint: Solid | Gradient) -> bool:
    if isinstance(paint, Gradient) and (paint.kind == "diamond" or not css.gradient(paint, 1, 1).endswith(")")):
        return False
    return not paint.blend
