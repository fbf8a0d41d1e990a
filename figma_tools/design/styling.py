"""A layer's styling as named, printable facts. Defaults are left out, and a flag's value is empty."""

from collections.abc import Iterator, Sequence

from figma_tools.design import css
from figma_tools.design.css import number, tenths
from figma_tools.design.model import (
    Blur,
    Cell,
    Effect,
    Font,
    Gradient,
    Image,
    Layout,
    Look,
    Paint,
    Pairs,
    Placement,
    Point,
    Shadow,
    Solid,
    Stroke,
    Text,
)
from figma_tools.design.names import Names, translucent
from figma_tools.design.quoting import quote

Facts = Iterator[tuple[str, str]]

PILL_RADIUS = 9999  # Figma writes a pill's radius as anything up to tens of millions

# The fact that each variable binding is printed beside, by the start of the binding's name.
BINDINGS = {
    "font": ("font-", "line-height", "letter-spacing"),
    "gap": ("gap",),
    "cross-gap": ("cross-gap",),
    "padding": ("padding-",),
    "radius": ("radius-", "corner-radius"),
    "stroke": ("stroke-",),
    "opacity": ("opacity",),
    "effect": ("effects",),
}


def bound_to(fact: str, variables: Pairs) -> list[str]:
    return [variable for name, variable in variables if name.startswith(BINDINGS[fact])] if variables else []


def other_bindings(variables: Pairs, names: Names) -> Facts:
    """Bindings of what has no fact of its own in the brackets, such as the width or the wording."""
    beside_facts = tuple(prefix for prefixes in BINDINGS.values() for prefix in prefixes)
    for name, variable in variables:
        if not name.startswith(beside_facts):
            yield f"bind {quote(name)}", names.bound("", [variable])


def sizing_facts(placement: Placement) -> Facts:
    if placement.horizontal != "fixed":
        yield "width", placement.horizontal
    if placement.vertical != "fixed":
        yield "height", placement.vertical


def placement_facts(placement: Placement) -> Facts:
    limits = {
        "min-w": placement.min_width,
        "max-w": placement.max_width,
        "min-h": placement.min_height,
        "max-h": placement.max_height,
        "aspect-ratio": placement.aspect_ratio,
    }
    yield from [(name, number(limit)) for name, limit in limits.items() if limit is not None]
    if placement.absolute:
        yield "absolute", ""
    if placement.align_self:
        yield "align-self", placement.align_self
    if (placement.pin_x, placement.pin_y) != ("left", "top"):
        yield "constraints", " ".join(dict.fromkeys((placement.pin_x, placement.pin_y)))
    if placement.on_scroll:
        yield "position", placement.on_scroll
    if placement.cell:
        yield from _cell_facts(placement.cell)


def _cell_facts(cell: Cell) -> Facts:
    area = f"{cell.row + 1}/{cell.column + 1}"
    if (cell.row_span, cell.column_span) != (1, 1):
        area += f"/{cell.row + 1 + cell.row_span}/{cell.column + 1 + cell.column_span}"
    yield "grid-area", area
    yield from ((name, value) for name, value in (("justify-self", cell.justify), ("align-self", cell.align)) if value)


def layout_facts(layout: Layout, variables: Pairs, names: Names) -> Facts:
    yield "layout", layout.mode
    if layout.mode == "grid":
        yield "columns", layout.columns
        yield "rows", layout.rows
    if layout.wraps:
        yield "wrap", ""
    if layout.gap:
        yield (
            "column-gap" if layout.mode == "grid" else "gap",
            names.bound(tenths(layout.gap), bound_to("gap", variables)),
        )
    if layout.cross_gap:
        name = "column-gap" if layout.mode == "column" else "row-gap"
        yield name, names.bound(tenths(layout.cross_gap), bound_to("cross-gap", variables))
    if any(layout.padding):
        yield "padding", names.bound(css.sides(layout.padding, tenths), bound_to("padding", variables))
    if layout.justify != "start":
        yield "justify", layout.justify
    if layout.align != "start":
        yield "align", layout.align
    if layout.spreads_lines:
        yield "align-content", "between"
    if layout.first_on_top:
        yield "first-on-top", ""
    if layout.counts_strokes:
        yield "strokes-take-space", ""


def look_facts(look: Look, size: Point, variables: Pairs, names: Names) -> Facts:
    if look.fills:
        yield "fill", paints(look.fills, look.fill_style, size, names)
    if look.stroke:
        value = _stroke(look.stroke, paints(look.stroke.paints, look.stroke_style, size, names))
        yield "stroke", names.bound(value, bound_to("stroke", variables))
    if any(look.radii):
        a, b, c, d = (min(radius, PILL_RADIUS) for radius in look.radii)
        yield "radius", names.bound(css.sides((a, b, c, d)), bound_to("radius", variables))
        if look.smoothing:
            yield "corner-smoothing", css.percent(look.smoothing)
    if look.effects:
        # Figma lists the top effect last, and CSS the top shadow first.
        value = ", ".join(map(_effect, reversed(look.effects)))
        yield "effect", names.styled("effect", look.effect_style, value, bound_to("effect", variables))
    if look.opacity < 0.995:
        yield "opacity", names.bound(number(look.opacity), bound_to("opacity", variables))
    if look.blend:
        yield "blend", look.blend
    if look.clips:
        yield "clip", ""
    if look.scrolls:
        yield "scroll", look.scrolls
    if look.mask:
        yield "mask", look.mask


def paints(stack: Sequence[Paint], style: str, size: Point, names: Names) -> str:
    shown = stack if len(stack) == 1 else css.visible_paints(stack)
    value = " over ".join([_paint(paint, size, names) for paint in shown])
    return names.styled("fill", style, value)


def _paint(paint: Paint, size: Point, names: Names) -> str:
    match paint:
        case Solid():
            value = names.bound(translucent(paint.color), [paint.color.variable])
        case Gradient():
            value = names.bound(css.gradient(paint, *size), [stop.variable for _, stop in paint.stops])
        case Image():
            value = " ".join(_image(paint))
        case _:
            return f"undescribed {quote(paint.type)}"
    return f"{value} {paint.blend}" if paint.blend else value


def _image(image: Image) -> Iterator[str]:
    yield "image"
    if crop := image.crop:
        yield f"crop({' '.join(map(css.percent, (crop.x, crop.y, crop.width, crop.height)))})"
    else:
        yield image.fit if image.scale == 1 else f"{image.fit} scale({number(image.scale)})"
    if image.rotation:
        yield f"rotate({number(image.rotation, 1)}deg)"
    if image.opacity != 1:
        yield f"opacity({number(image.opacity)})"
    yield from (f"{name}({number(value)})" for name, value in image.filters)


def _stroke(stroke: Stroke, paint: str) -> str:
    words = [css.sides(stroke.widths), paint]
    if stroke.align != "inside":
        words.append(stroke.align)
    if stroke.dashes:
        words.append(f"dash({' '.join(map(number, stroke.dashes))})")
    if stroke.cap:
        words.append(f"cap {stroke.cap}")
    if stroke.join:
        words.append(f"join {stroke.join}")
    return " ".join(words)


def _effect(effect: Effect) -> str:
    match effect:
        case Shadow():
            return f"shadow {css.shadow(effect)} {effect.blend}".rstrip()
        case Blur():
            ramp = "" if effect.start_radius is None else f" progressive from {css.pixels(effect.start_radius)}"
            return f"{'backdrop ' if effect.backdrop else ''}{css.blur(effect)}{ramp}"
    return f"undescribed {quote(effect.type)}"


def font_facts(font: Font, variables: Pairs, names: Names) -> Facts:
    spacing = css.pixels(font.letter_spacing)
    value = css.font(font) if spacing == "0" else f"{css.font(font)} letter-spacing {spacing}"
    yield "font", names.styled("font", font.style, value, bound_to("font", variables))
    if font.case:
        yield "case", font.case
    if font.decoration:
        yield "decoration", font.decoration
    if font.position:
        yield "script", font.position
    if font.face:
        yield "font-face", quote(font.face)
    if font.features:
        yield "font-features", ", ".join(f"{quote(tag)} {value}" for tag, value in font.features)


def paragraph_facts(text: Text, placement: Placement) -> Facts:
    if text.align != "left":
        yield "text-align", text.align
    # A box that hugs its text has no room to align it in, and one paragraph has no neighbour to stand apart from.
    if text.vertical_align != "top" and (placement.vertical != "hug" or placement.min_height):
        yield "valign", text.vertical_align
    if text.paragraph_spacing and "\n" in text.characters:
        yield "paragraph-gap", number(text.paragraph_spacing)
    if text.indent:
        yield "text-indent", number(text.indent)
    if text.truncates:
        yield "ellipsis", ""
    if text.max_lines:
        yield "max-lines", str(text.max_lines)


def strongest_alpha(paint: Paint) -> float:
    match paint:
        case Solid():
            return paint.color.alpha
        case Gradient():
            return max((stop.alpha for _, stop in paint.stops), default=0)
        case Image():
            return paint.opacity
    return 1
