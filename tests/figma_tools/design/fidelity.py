"""Holds a description, as the test-only reader rebuilds it, to the layers that it was made from."""

import re

import msgspec
from msgspec.structs import replace

from figma_tools.design.components import NODE_ID
from figma_tools.design.css import visible_paints
from figma_tools.design.model import Color, Gradient, Image, Solid
from figma_tools.design.rows import AUTOMATIC_NAME
from figma_tools.design.tree import is_icon, walk
from tests.figma_tools.design.reader import Reader, color, numbers, placement, sides, with_changes

KINDS = {
    "box": {"RECTANGLE"},
    "page": {"CANVAS"},
    "vector": {"VECTOR", "BOOLEAN_OPERATION"},
    "line": {"LINE", "VECTOR"},
    "polygon": {"REGULAR_POLYGON"},
}


def same(read, true, tolerance=0.0051):
    """Equal but for rounding, and for variable ids, which a description doesn't print."""
    if isinstance(true, Color):
        return read.rgb == true.rgb and same(read.alpha, true.alpha)
    if isinstance(true, msgspec.Struct):
        return type(read) is type(true) and same(
            msgspec.structs.astuple(read), msgspec.structs.astuple(true), tolerance
        )
    if isinstance(true, tuple | list):
        return len(read) == len(true) and all(same(*pair, tolerance) for pair in zip(read, true, strict=True))
    if isinstance(true, float | int) and read is not None:
        return abs(read - true) <= tolerance
    return read == true


def assert_faithful(text, root):
    reader = Reader(text)
    _compare(reader, reader.root, root, None)


def _compare(reader, read, layer, parent):
    is_art = read.kind in ("icon", "drawing", "vector", "star", "polygon")
    try:
        _identity(reader, read, layer)
        _geometry(reader, read, layer, parent, is_art)
        _look(reader, read.facts, layer.look, is_art)
        _details(reader, read.facts, layer, is_art)
        if layer.text:
            _text(reader, read, layer)
    except AssertionError as error:
        error.add_note(f"in {layer.id}: {replace(layer, children=())}\nread as {read}"[:3000])
        raise
    if is_art and is_icon(layer):
        assert read.export_id, layer.id
        _icon_colors(read, layer)
        return
    children = [child for child in layer.children if not child.hidden]
    assert len(read.children) == len(children), layer.id
    for pair in zip(read.children, children, strict=True):
        _compare(reader, *pair, layer)


def _identity(reader, read, layer):
    assert read.kind in ("icon", "drawing") or layer.type in KINDS.get(read.kind, {read.kind.upper()})
    assert read.id in ("", layer.id)
    if read.name:
        assert read.name.removesuffix("…") == layer.name[:200].removesuffix("…")
    else:
        assert layer.text or AUTOMATIC_NAME.fullmatch(layer.name)
    if layer.component and layer.component.name:
        assert (read.component or read.name) == layer.component.name
    true = dict(layer.component.variant if layer.component else ()) | {
        each.name: str(each.value).lower() if isinstance(each.value, bool) else each.value
        for each in layer.properties
        if each.kind != "slot"
    }
    true |= {each.name: "?" for each in layer.properties if each.kind == "swap" and NODE_ID.fullmatch(each.value)}
    assert true.items() <= reader.properties_of(read).items()


def _geometry(reader, read, layer, parent, is_art):
    if box := layer.box:
        assert same(read.size, (box.width, box.height), 0.051)
        if parent and (not parent.layout or layer.placement.absolute):
            assert same(read.at or (0, 0), (box.x, box.y), 0.051)
            assert read.at or not parent.layout
    facts = read.facts | ({"rotate": "180", "flip-y": ""} if "flip-x" in read.facts else {})
    angle, _, doubt = facts.get("rotate", "0").partition("deg")
    assert same(float(angle), layer.rotation, 0.051)
    assert ("flip-y" in facts, bool(doubt)) == (layer.flipped, layer.flip_unknown)
    assert ("outline-size" in facts) == layer.size_unknown
    assert same(placement(read.facts), layer.placement)
    assert is_art or same(reader.layout(read.facts), layer.layout, 0.051)


def _paints(reader, text, stack, style):
    value, name = reader.styled(text)
    assert name == (style if stack else "")
    written = value.split(" over ") if value else []
    for each, paint in zip(written, visible_paints(stack), strict=True):
        if isinstance(paint, Solid):
            assert same(color(each), paint.color)
        elif isinstance(paint, Gradient):
            assert each.startswith(paint.kind.replace("angular", "conic"))
            stops = sorted(paint.stops, key=lambda stop: stop[0])
            assert same([color(stop) for stop in re.findall(r"#\w+", each)], [stop[1] for stop in stops])
        elif isinstance(paint, Image) and paint.crop:
            shown = [number / 100 for number in numbers(each)[:4]]
            assert same(shown, msgspec.structs.astuple(paint.crop))
        else:
            assert each.startswith(f"image {paint.fit}" if isinstance(paint, Image) else "undescribed")


def _look(reader, facts, look, is_art):
    _paints(reader, facts.get("fill", ""), look.fills, look.fill_style)
    assert ("stroke" in facts) == bool(look.stroke)
    if stroke := look.stroke:
        pattern = r"([\d. ]+) (.*?)(?: (center|outside))?(?: dash\((.*)\))?(?: cap (\S+))?(?: join (\S+))?(?: \$\S*)*"
        widths, paints, align, dashes, cap, join = re.fullmatch(pattern, facts["stroke"]).groups("")
        _paints(reader, paints, stroke.paints, look.stroke_style)
        assert same((sides(widths), align or "inside", numbers(dashes), cap, join), msgspec.structs.astuple(stroke)[1:])
    assert same(sides(reader.styled(facts.get("radius", "0"))[0]), [min(radius, 9999) for radius in look.radii])
    assert same(reader.effects(facts), (look.effects, look.effect_style if look.effects else ""))
    assert same(float(reader.styled(facts.get("opacity", "1"))[0]), look.opacity)
    assert [facts.get(name, "") for name in ("blend", "scroll", "mask")] == [look.blend, look.scrolls, look.mask]
    assert is_art or ("clip" in facts) == look.clips


def _details(reader, facts, layer, is_art):
    extras = layer.extras
    assert is_art or facts.get("shape", "") == extras.shape
    assert facts.get("status", "") == extras.status
    assert tuple(map(reader.string, facts.get("note", "").split())) == extras.annotations
    targets = [reader.string(target).lstrip("#") for target in re.findall(r"-> ([^ ,]+)", facts.get("on", ""))]
    assert targets == [link.target for link in extras.interactions if link.target]
    assert all(link.transition in facts["on"] for link in extras.interactions if link.target)
    if line := extras.connector:
        assert (facts["from"].split()[0], facts["to"].split()[0]) == (f"#{line.start}", f"#{line.end}")


def _text(reader, read, layer):
    text, facts = layer.text, read.facts
    assert read.text == text.characters
    assert facts.get("text-align", "left") == text.align
    assert layer.placement.vertical == "hug" or facts.get("valign", "top") == text.vertical_align
    assert ("ellipsis" in facts, facts.get("max-lines")) == (text.truncates, text.max_lines and str(text.max_lines))
    assert "\n" not in text.characters or same(float(facts.get("paragraph-gap", 0)), text.paragraph_spacing)
    assert not text.font or same(reader.font(facts), text.font)
    if text.runs and not text.lists:
        for (characters, own), run in zip(read.pieces, text.runs, strict=True):
            assert characters == run.characters
            assert same(reader.font(with_changes(facts, own)), run.font)
            assert reader.string(own.get("link") or "").removeprefix("#") == run.link
            _paints(reader, with_changes(facts, own).get("fill", ""), run.fills, run.fill_style)


def _icon_colors(read, layer):
    if read.kind in ("icon", "drawing") and (written := read.facts.get("colors", "")):
        stacks = [(*part.look.fills, *(part.look.stroke.paints if part.look.stroke else ())) for part in walk(layer)]
        if all(len(stack) < 2 and all(isinstance(paint, Solid) for paint in stack) for stack in stacks):
            assert set(re.findall(r"#\w{6}", written)) <= {paint.color.rgb for stack in stacks for paint in stack}
