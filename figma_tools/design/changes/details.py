"""What Figma says of a layer beyond the layer model. No description prints it, but an edit to it is still an edit."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import msgspec
from msgspec import Raw

from figma_tools.design import css
from figma_tools.design.changes.edits import MAX_OLD_CHARS, Edit
from figma_tools.design.changes.geometry import NOWHERE, TOLERANCE, Pair, differs
from figma_tools.design.figma.wire import ABSENT, ODD_VALUE, loads
from figma_tools.design.model import Box, Color, Layer
from figma_tools.design.quoting import quote, shortened, word
from figma_tools.design.sight import Sight
from figma_tools.design.tree import PATHS

MAX_EDITS = 3
UNREAD = (
    *("fillOverrideTable", "strokeMiterAngle", "complexStrokeProperties", "variableWidthPoints", "textBackground"),
    *("layoutGrids", "exportSettings", "flowStartingPoints", "measurements"),
)
# The model reads only part of these, so each is looked into unless one of its facts has changed.
PARTLY_READ = {
    "fills": {"fill", "image", "text runs"},
    "strokes": {"stroke"},
    "effects": {"effect"},
    "interactions": {"on"},
}
OUTLINES = ("fillGeometry", "strokeGeometry", "vectorNetwork")  # in a reply only if paths were asked for
FIELDS = (*UNREAD, *PARTLY_READ, *OUTLINES, "style", "backgroundColor", "absoluteRenderBounds")

Details = Any  # a struct of FIELDS, each still its bytes

_STRUCT: Any = msgspec.defstruct("Details", [(name, Raw, ABSENT) for name in ("id", "children", *FIELDS)], gc=False)
_CHILDREN = msgspec.json.Decoder(list[_STRUCT])
_OUTLINED = re.compile(rb'"type": ?"(?:VECTOR|STAR|REGULAR_POLYGON|TEXT_PATH)"')  # in a text, quotes are escaped


def has_outlines(json: bytes) -> bool:
    """Whether any layer has a shape that its fields don't settle."""
    return bool(_OUTLINED.search(json))


def details_by_id(json: bytes) -> dict[str, Details]:
    found = _CHILDREN.decode(b"[%b]" % json)
    for node in found:  # grows as it is read
        if node.children:
            with suppress(msgspec.ValidationError):  # the layer model names such children as unreadable
                found += _CHILDREN.decode(node.children)
    return {str(loads(node.id)): node for node in found}


def detail_edits(old: Details, new: Details, layer: Layer, told: Sequence[Edit]) -> Iterator[Edit]:
    """Under Figma's own names, and without what `told` accounts for."""
    facts = {edit.property for edit in told}
    names = [*UNREAD, *(name for name, its_facts in PARTLY_READ.items() if not its_facts & facts)]
    names += [] if facts else ["style"]
    names += ["backgroundColor"] if layer.type == "CANVAS" else []  # elsewhere it is a leftover copy of the fill
    edits = (
        edit
        for name in names
        if (before := getattr(old, name)) != (after := getattr(new, name))
        for edit in _differences(name, _shown(loads(before), name), _shown(loads(after), name))
    )
    return islice(edits, MAX_EDITS)


def _shown(value: Any, name: str) -> Any:
    if name in PARTLY_READ and isinstance(value, list):
        return [entry for entry in value if not isinstance(entry, dict) or entry.get("visible") is not False]
    return value


def _differences(path: str, old: Any, new: Any) -> Iterator[Edit]:
    before, after = _parts(old), _parts(new)
    if before and after:
        for key in before | after:
            yield from _differences(f"{path}.{word(key)}", before.get(key), after.get(key))
    elif (was := _written(old)) != (now := _written(new)):
        yield Edit(path, shortened(was, MAX_OLD_CHARS), shortened(now, MAX_OLD_CHARS))


def _parts(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(index): item for index, item in enumerate(value)}
    return value if isinstance(value, dict) and "r" not in value else {}


def _written(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return css.number(value, 3) if isinstance(value, float) else str(value)
        case str():
            return quote(value)
        case {"r": red, "g": green, "b": blue}:
            with suppress(*ODD_VALUE):
                return css.color(Color.from_channels(red, green, blue, value.get("a", 1)))
    parts = [text for part in _parts(value).values() if (text := _written(part)) != "none"]
    return " ".join(parts) or "none"


def outline_edits(old: Details, new: Details, pair: Pair, sights: tuple[Sight, Sight]) -> Iterator[Edit]:
    """What shows of a path redrawn within its box: chiefly the area that it paints, which Figma always gives."""
    if pair[1].type not in PATHS or pair[1].children or not _would_paint_alike(*pair):
        return
    before, after = _painted(old, pair[0], sights[0]), _painted(new, pair[1], sights[1])
    if before and after:
        shifted = pair[0].bounds == pair[1].bounds and differs((before.x, before.y), (after.x, after.y))
        if shifted or differs(_size(before), _size(after)):
            yield Edit("outline", _area(before), _area(after))
            return
    outlines = ((getattr(old, name), getattr(new, name)) for name in OUTLINES)
    if any(was and now and was != now and loads(was) != loads(now) for was, now in outlines):
        yield Edit("outline", "as it was", "redrawn")


def _would_paint_alike(old: Layer, new: Layer) -> bool:
    before, after = (
        (look.stroke and msgspec.structs.replace(look.stroke, paints=()), look.effects, look.radii, layer.rotation)
        for layer, look in ((old, old.look), (new, new.look))
    )
    return before == after and not differs(_size(old.bounds or NOWHERE), _size(new.bounds or NOWHERE))


def _painted(details: Details, layer: Layer, sight: Sight) -> Box | None:
    """From the layer's corner. None where it reaches the edge of a frame that clips it, since Figma cuts it there."""
    try:
        area = msgspec.json.decode(details.absoluteRenderBounds, type=Box)
    except msgspec.DecodeError:
        return None
    right, bottom = area.x + area.width, area.y + area.height
    margin = min(area.x - sight.left, area.y - sight.top, sight.right - right, sight.bottom - bottom)
    if not layer.bounds or margin < TOLERANCE:
        return None
    return Box(area.x - layer.bounds.x, area.y - layer.bounds.y, area.width, area.height)


def _size(box: Box) -> tuple[float, float]:
    return box.width, box.height


def _area(box: Box) -> str:
    return f"{css.tenths(box.width)}x{css.tenths(box.height)} at {css.tenths(box.x)},{css.tenths(box.y)}"
