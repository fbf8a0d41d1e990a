"""From stored nodes to layers. Zeplin's API has no auto layout, constraints, hidden layers or outlines of shapes."""

import math
from collections.abc import Mapping
from itertools import groupby

import msgspec
from msgspec.structs import replace

from connections.zeplin.replies import Annotation
from figma_tools.design.figma.text import LINE_BREAK
from figma_tools.design.model import (
    Blur,
    Box,
    Color,
    Effect,
    Extras,
    Font,
    Gradient,
    Layer,
    Look,
    Paint,
    Point,
    Run,
    Shadow,
    Solid,
    Stroke,
    Text,
    Unknown,
)
from figma_tools.design.pins import layer_under
from figma_tools.design.quoting import counted, shortened
from figma_tools.design.zeplin import wire
from figma_tools.design.zeplin.nodes import Node
from figma_tools.design.zeplin.tokens import key_of

Names = Mapping[str, str]

MAX_NAME_CHARS = 60
DOWNWARDS = 180
CENTRED: tuple[Point, Point, Point] = ((0.5, 0.5), (0.5, 0), (1, 0.5))


def parse_layer(json: bytes, names: Names) -> Layer:
    """`names` are those of the project's `Tokens`."""
    return _layer(msgspec.json.decode(json, type=Node), names)


def _layer(node: Node, names: Names) -> Layer:
    layer, rect = node.layer, node.layer.rect
    text, text_fills = (None, ()) if layer.content is None else _text(layer.content, layer.text_styles, names)
    built = Layer(
        node.id,
        node.type,
        layer.name,
        bounds=node.bounds,
        box=Box(rect.x, rect.y, rect.width, rect.height) if node.bounds else None,
        rotation=-layer.rotation or 0,  # Zeplin's own CSS export negates it
        look=_look(node, text_fills, names),
        text=text,
        component=node.component,
        extras=Extras(
            shape="exportable" if layer.exportable else "",
            annotations=_remarks(node),
            unread=_unread(layer),
        ),
        children=tuple(_layer(child, names) for child in node.children + node.unread),
    )
    if not node.annotations:
        return built
    # They stay on the screen's line, where no cut in depth can hide them.
    notes = (*built.extras.annotations, *(_annotation(one, built) for one in node.annotations))
    return replace(built, extras=replace(built.extras, annotations=notes))


def _remarks(node: Node) -> tuple[str, ...]:
    unplaced = f"Components used here that no layer names: {', '.join(node.unplaced)}" if node.unplaced else ""
    count = node.annotations_unread
    unread = f"Not read here: {counted(count, 'annotation')}. Use design_read on the current screen." if count else ""
    return tuple(filter(None, (node.description, unplaced, unread)))


def _annotation(annotation: Annotation, screen: Layer) -> str:
    place = ""
    if annotation.position and screen.bounds:
        x, y = annotation.position.x * screen.bounds.width, annotation.position.y * screen.bounds.height
        under = layer_under(screen, (x, y))
        place = f" at {x:.0f},{y:.0f}" + (
            "" if under is screen else f" on {shortened(under.name, MAX_NAME_CHARS)} #{under.id}"
        )
    return f"{annotation.type.name}{place}: {annotation.content}"


def _unread(layer: wire.Layer) -> tuple[str, ...]:
    """What the description of this layer can't vouch for."""
    gradients = [fill.gradient for fill in layer.fills if fill.gradient]
    doubts = {
        "gradient geometry": any(one.type != "linear" or one.angle is None for one in gradients),
        "further borders": len(layer.borders) > 1,
    }
    return (*layer.unreadable, *(name for name, applies in doubts.items() if applies))


def _look(node: Node, text_fills: tuple[Paint, ...], names: Names) -> Look:
    layer = node.layer
    effects: list[Effect] = [
        Shadow(_color(one.color), one.offset_x, one.offset_y, one.blur_radius, one.spread, one.type == "inner")
        for one in layer.shadows
    ]
    if layer.blur and layer.blur.radius:
        effects.append(Blur(layer.blur.radius, backdrop=layer.blur.type == "background"))
    radius = layer.border_radius
    fills = tuple(_paint(fill, layer.rect) for fill in layer.fills) or text_fills
    stroke = _stroke(layer.borders[-1], layer.rect) if layer.borders else None
    return Look(
        fills=fills,
        stroke=stroke,
        radii=(radius, radius, radius, radius),
        effects=tuple(effects),
        opacity=layer.opacity,
        blend=_blend(layer.blend_mode),
        clips=node.type == "FRAME" and node.bounds is not None,
        fill_style=_name(fills, names),
        stroke_style=_name(stroke.paints, names) if stroke else "",
    )


def _name(paints: tuple[Paint, ...], names: Names) -> str:
    match paints:
        case [Solid(color, "")]:
            return names.get(key_of(color), "")
    return ""


def _stroke(border: wire.Border, rect: wire.Rect) -> Stroke | None:
    width = border.thickness
    return Stroke((_paint(border.fill, rect),), (width, width, width, width), border.position) if border.fill else None


def _paint(fill: wire.Fill, rect: wire.Rect) -> Paint:
    if fill.type == "color" and fill.color:
        return Solid(_color(fill.color), _blend(fill.blend_mode))
    gradient = fill.gradient
    if fill.type != "gradient" or not gradient or not gradient.color_stops:
        return Unknown(fill.type.upper())
    if gradient.type not in ("linear", "radial", "angular"):
        return Unknown(f"GRADIENT_{gradient.type.upper()}")
    stops = tuple((stop.position, _color(stop.color, gradient.opacity)) for stop in gradient.color_stops)
    angle = DOWNWARDS if gradient.angle is None else gradient.angle
    handles = _line(angle, rect) if gradient.type == "linear" else CENTRED
    return Gradient(gradient.type, handles, stops, _blend(fill.blend_mode))


def _line(angle: float, rect: wire.Rect) -> tuple[Point, Point, Point]:
    """The handles of CSS's gradient line at this angle."""
    width, height = rect.width or 1, rect.height or 1
    across, down = math.sin(math.radians(angle)), -math.cos(math.radians(angle))
    reach = (abs(width * across) + abs(height * down)) / 2

    def at(along: float, aside: float) -> Point:
        return 0.5 + (along * across - aside * down) / width, 0.5 + (along * down + aside * across) / height

    return at(-reach, 0), at(reach, 0), at(-reach, reach)


def _color(color: wire.Color, opacity: float = 1) -> Color:
    return Color.from_channels(color.r / 255, color.g / 255, color.b / 255, color.a * opacity)


def _blend(mode: str) -> str:
    return "" if mode == "normal" else mode


def _text(content: str, spans: tuple[wire.Span, ...], names: Names) -> tuple[Text, tuple[Paint, ...]]:
    """The text and its colour. The style that covers most of it is its own."""
    characters = LINE_BREAK.sub("\n", content)
    if not spans:
        return Text(characters), ()
    base = max(spans, key=lambda span: span.range.length or 0).style
    runs = tuple(
        _run("".join(character for _, character in stretch), style, names)
        for style, stretch in groupby(_styled(content, spans, base), key=lambda pair: pair[0])
    )
    return Text(characters, _font(base, names), runs if len(runs) > 1 else (), align=base.text_align), _ink(base)


def _styled(content: str, spans: tuple[wire.Span, ...], base: wire.TextStyle) -> list[tuple[wire.TextStyle, str]]:
    """Ranges are taken to count UTF-16 units, as the design tools that export to Zeplin do."""
    waiting = sorted(spans, key=lambda span: span.range.location, reverse=True)
    styled, unit, style, end = [], 0, base, math.inf
    for character in content:
        while waiting and waiting[-1].range.location <= unit:
            span = waiting.pop()
            style, end = span.style, span.range.location + (span.range.length or math.inf)
        styled.append((style if unit < end else base, character))
        unit += 2 if character > "\uffff" else 1
    return styled


def _run(characters: str, style: wire.TextStyle, names: Names) -> Run:
    ink = _ink(style)
    return Run(LINE_BREAK.sub("\n", characters), _font(style, names), ink, fill_style=_name(ink, names))


def _font(style: wire.TextStyle, names: Names) -> Font:
    font = Font(
        family=style.font_family,
        size=style.font_size,
        weight=style.font_weight,
        italic=style.font_style in ("italic", "oblique"),
        line_height=style.line_height or None,
        letter_spacing=style.letter_spacing,
    )
    return replace(font, style=names.get(key_of(font), ""))


def _ink(style: wire.TextStyle) -> tuple[Paint, ...]:
    # No paint at all would mean that the text can't be seen.
    return (Solid(_color(style.color)) if style.color else Unknown("COLOR"),)
