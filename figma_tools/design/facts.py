"""Everything said about one layer, by name."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from figma_tools.design import styling
from figma_tools.design.css import number
from figma_tools.design.model import (
    NO_EXTRAS,
    Component,
    Extras,
    Font,
    Image,
    Interaction,
    Layer,
    Paint,
    Point,
    Property,
    Run,
    Text,
)
from figma_tools.design.names import Names
from figma_tools.design.quoting import quote, word
from figma_tools.design.spelling import PROPERTY, differences, spell
from figma_tools.design.styling import Facts
from figma_tools.design.tree import PATHS
from figma_tools.design.variables import Variables

MAX_ICON_COLORS = 6
MIN_LEGIBLE_SIZE = 3
MIN_VISIBLE_OPACITY = 0.02

# A stretch of quoted text or a list marker, and how its style differs from the layer's.
Piece = tuple[str, str]
StyledPaints = tuple[tuple[Paint, ...], str]  # with the name of their style


def facts_of(layer: Layer, variables: Variables | None = None) -> dict[str, str]:
    """The layer's own facts, for comparing two versions of it. A default is absent, and a flag's value is "yes"."""
    names, box, text = Names(variables), layer.box, layer.text
    facts = {"type": layer.type, "name": quote(layer.name)}
    if layer.hidden:
        facts["hidden"] = ""
    if box:
        facts["size"] = f"{number(box.width, 1)}x{number(box.height, 1)}"
        facts["x,y"] = f"{number(box.x, 1)},{number(box.y, 1)}"
    facts |= {"width": layer.placement.horizontal, "height": layer.placement.vertical}
    facts.update(styling.placement_facts(layer.placement))
    if layer.layout:
        facts.update(styling.layout_facts(layer.layout, layer.variables, names))
    facts.update(styling.look_facts(layer.look, size_of(layer), layer.variables, names))
    if images := [paint.ref[:8] for paint in layer.look.fills if isinstance(paint, Image)]:
        facts["image"] = " ".join(images)
    if text:
        facts["text"] = join_pieces(pieces_of(layer, text, names))
        facts.update(styling.font_facts(text.font, layer.variables, names) if text.font else ())
        facts.update(styling.paragraph_facts(text, layer.placement))
    if layer.component:
        facts["component"] = quote(layer.component.name) if layer.component.name else f"#{layer.component.id}"
    facts.update((PROPERTY + name, value) for name, value in property_values(layer.component, layer.properties).items())
    facts.update(detail_facts(layer, names))
    facts.update(binding_facts(layer))
    return {name: value or "yes" for name, value in facts.items()}


def size_of(layer: Layer) -> Point:
    return (layer.box.width, layer.box.height) if layer.box else (1, 1)


def property_values(component: Component | None, properties: tuple[Property, ...]) -> dict[str, str]:
    """An instance's variant and properties, or a component's defaults."""
    values = {word(name): word(value) for name, value in component.variant} if component else {}
    return values | {word(each.name): _property_value(each) for each in properties}


def _property_value(each: Property) -> str:
    if isinstance(each.value, bool):
        return str(each.value).lower()
    if each.kind == "variant":
        return "|".join(map(word, dict.fromkeys((each.value, *each.options))))
    return "slot" if each.kind == "slot" else quote(each.value)


def binding_facts(layer: Layer) -> Facts:
    for field, name in layer.bound_properties:
        yield f"{field}-from", quote(name)


def optional_fact(hidden: Iterable[tuple[str, str]]) -> tuple[str, str]:
    """From hidden layers' names, each with the property that shows it."""
    phrases = (
        quote(layer) if layer.lower() in name.lower() else f"{quote(layer)} if {quote(name)}" for layer, name in hidden
    )
    return "optional", ", ".join(dict.fromkeys(phrases))


def detail_facts(layer: Layer, names: Names) -> Facts:
    """What only a few layers have."""
    if layer.rotation or layer.flipped:
        yield from _pose_facts(layer)
    if layer.size_unknown:
        yield "outline-size", ""
    if layer.extras is not NO_EXTRAS:
        yield from _extra_facts(layer.extras, names)
    if layer.variables:
        yield from styling.other_bindings(layer.variables, names)


def _pose_facts(layer: Layer) -> Facts:
    """A half turn and a flip from left to right have the same angle."""
    is_half_turn = layer.rotation == 180
    if layer.flipped and is_half_turn:
        yield "flip-x", ""
        return
    if layer.rotation:
        doubt = "" if not layer.flip_unknown else " or flip-x" if is_half_turn else " maybe mirrored"
        yield "rotate", f"{number(layer.rotation, 1)}deg{doubt}"
    if layer.flipped:
        yield "flip-y", ""


def _extra_facts(extras: Extras, names: Names) -> Facts:
    if extras.shape:
        yield "shape", extras.shape
    if line := extras.connector:
        ends = ((line.start, line.start_cap), (line.end, line.end_cap))
        start, end = (f"{f'#{node}' if node else 'nothing'} {cap}".rstrip() for node, cap in ends)
        yield "from", start
        yield "to", end
        yield "path", line.line
    if extras.interactions:
        yield "on", ", on ".join(map(_interaction, extras.interactions))
    if extras.annotations:
        yield "note", " ".join(map(quote, extras.annotations))
    if extras.status:
        yield "status", extras.status
    if extras.modes:
        yield "mode", ", ".join(names.mode(*mode) for mode in extras.modes)
    if extras.unread:
        yield "unreadable", ", ".join(extras.unread)


def _interaction(link: Interaction) -> str:
    words = (link.trigger or "interaction", link.action, "->", _target(link.target), link.transition)
    return " ".join(filter(None, words)) if link.target else f"{words[0]} {link.action}"


def _target(target: str) -> str:
    return f"#{target}" if target and not target.strip("I0123456789:;") else quote(target)


def icon_paints(icon: Layer) -> tuple[StyledPaints, ...]:
    """The paints of a drawing's parts, the one that covers most first."""
    areas: defaultdict[StyledPaints, int] = defaultdict(int)
    stack = list(icon.children)
    while stack:
        part = stack.pop()
        look, (width, height) = part.look, size_of(part)
        if part.hidden or look.mask:
            continue
        if look.fills:
            areas[look.fills, look.fill_style] += round(width * height)
        if look.stroke:
            areas[look.stroke.paints, look.stroke_style] += round(2 * (width + height) * max(look.stroke.widths))
        if part.type not in PATHS:  # the operands of a union or subtraction take its paint
            stack += part.children
    return tuple(sorted(areas, key=areas.__getitem__, reverse=True))


def icon_colors(paints: tuple[StyledPaints, ...], size: Point, names: Names) -> str:
    colors = dict.fromkeys(styling.paints(stack, style, size, names) for stack, style in paints[:MAX_ICON_COLORS])
    rest = len(paints) - MAX_ICON_COLORS
    return ", ".join([*colors, f"{rest} more"] if rest > 0 else colors)


def is_unreadable(font: Font | None, fills: tuple[Paint, ...], *, stroked: bool) -> bool:
    """Whether text in this style is too small or too faint for anyone to see."""
    if font is None:
        return False
    if font.size < MIN_LEGIBLE_SIZE:
        return True
    return not (stroked or (fills and max(map(styling.strongest_alpha, fills)) >= MIN_VISIBLE_OPACITY))


def pieces_of(layer: Layer, text: Text, names: Names) -> tuple[Piece, ...]:
    if not text.font or not (text.runs or text.lists):
        return ((quote(text.characters), ""),)
    base = Run(text.characters, text.font, layer.look.fills, "", layer.look.fill_style)
    base_facts = _run_facts(base, layer, names)
    pieces: list[Piece] = []
    line, at_line_start = 0, True
    for run in text.runs or (base,):
        style = spell(differences(_run_facts(run, layer, names), base_facts))
        for stretch in run.characters.splitlines(keepends=True) if text.lists else [run.characters]:
            kind, level = text.lists[line] if at_line_start and line < len(text.lists) else ("", 0)
            if kind:
                pieces.append((f"<{kind}>" if level == 1 else f"<{kind} {level}>", ""))
            pieces.append((quote(stretch), style))
            at_line_start = stretch.endswith("\n")
            line += at_line_start
    return tuple(pieces)


def plain_pieces_of(layer: Layer, text: Text) -> tuple[Piece, ...]:
    """The wording without its styling, but with what nobody sees still marked."""
    stroked = layer.look.stroke is not None
    stretches = groupby(text.runs, key=lambda run: is_unreadable(run.font, run.fills, stroked=stroked))
    pieces = [(quote("".join(run.characters for run in runs)), "unseen" * unseen) for unseen, runs in stretches]
    return tuple(pieces) or ((quote(text.characters), ""),)


def _run_facts(run: Run, layer: Layer, names: Names) -> dict[str, str]:
    facts = dict(
        styling.font_facts(run.font, layer.variables if layer.text and run.font == layer.text.font else (), names)
    )
    if run.fills:
        facts["fill"] = styling.paints(run.fills, run.fill_style, size_of(layer), names)
    if run.link:
        facts["link"] = _target(run.link)
    if is_unreadable(run.font, run.fills, stroked=bool(layer.look.stroke)):
        facts["unseen"] = ""
    return facts


def join_pieces(pieces: tuple[Piece, ...]) -> str:
    return " ".join([f"{piece}[{style}]" if style else piece for piece, style in pieces])
