"""Fills, strokes and effects."""

import math
from functools import cache
from operator import attrgetter
from typing import Any

from figma_tools.design.figma.catalog import Catalog
from figma_tools.design.figma.wire import ODD_VALUE, AnyNode, keyword, loads
from figma_tools.design.model import (
    NO_SIDES,
    Blur,
    Box,
    Color,
    Effect,
    Gradient,
    Image,
    Look,
    Paint,
    Point,
    Shadow,
    Solid,
    Stroke,
    Unknown,
)

FITS = {"FILL": "cover", "FIT": "contain"}
STYLE_USES = ("fill", "stroke", "effect")
SCROLLS = {"HORIZONTAL_SCROLLING": "x", "VERTICAL_SCROLLING": "y", "HORIZONTAL_AND_VERTICAL_SCROLLING": "xy"}

# With the bytes of fills, strokes, effects and styles, everything that `Looks.of` reads.
look_fields = attrgetter(
    *("stroke_weight", "individual_stroke_weights", "stroke_align", "stroke_dashes", "stroke_cap", "stroke_join"),
    *("corner_radius", "rectangle_corner_radii", "corner_smoothing", "opacity", "blend_mode", "clips_content"),
    *("overflow_direction", "is_mask", "mask_type", "type"),
)


class Looks:
    """Decodes each distinct list of paints, effects or styles once, since the parts repeat more than whole looks."""

    def __init__(self, catalog: Catalog) -> None:
        self._paints = cache(lambda json: paints_of(loads(json)))
        self._effects = cache(lambda json: tuple(filter(None, map(_effect, _shown(loads(json))))))
        self._styles = cache(lambda json: [style_name(loads(json), catalog, use) for use in STYLE_USES])

    def of(self, node: AnyNode) -> Look:
        radius = node.corner_radius
        radii = node.rectangle_corner_radii or (radius, radius, radius, radius)
        fill_style, stroke_style, effect_style = self._styles(bytes(node.styles))
        strokes = self._paints(bytes(node.strokes))
        return Look(
            fills=self._paints(bytes(node.fills)),
            stroke=_stroke(node, strokes) if strokes else None,
            radii=NO_SIDES if node.type == "GROUP" else radii,  # a group only reports what its children have
            smoothing=node.corner_smoothing,
            effects=self._effects(bytes(node.effects)),
            opacity=node.opacity,
            blend=_blend(node.blend_mode),
            clips=node.clips_content,
            scrolls=SCROLLS.get(node.overflow_direction, ""),
            mask=keyword(node.mask_type) if node.is_mask else "",
            fill_style=fill_style,
            stroke_style=stroke_style,
            effect_style=effect_style,
        )


def style_name(styles: Any, catalog: Catalog, use: str) -> str:
    """Figma writes `fill` on shapes and `fills` on frames."""
    return catalog.styles.get(styles.get(use) or styles.get(f"{use}s") or "", "") if styles else ""


def paints_of(entries: Any) -> tuple[Paint, ...]:
    return tuple(map(_paint, _shown(entries)))


def _shown(entries: Any) -> list[dict[str, Any]]:
    return [entry for entry in entries or () if entry and entry.get("visible") is not False]


def _stroke(node: AnyNode, paints: tuple[Paint, ...]) -> Stroke | None:
    weight, each = node.stroke_weight, node.individual_stroke_weights
    widths = (each.top, each.right, each.bottom, each.left) if each else (weight, weight, weight, weight)
    if not any(widths):
        return None
    return Stroke(
        paints=paints,
        widths=widths,
        align=keyword(node.stroke_align),
        dashes=node.stroke_dashes,
        cap="" if node.stroke_cap == "NONE" else keyword(node.stroke_cap),
        join="" if node.stroke_join == "MITER" else keyword(node.stroke_join),
    )


def _blend(mode: str | None) -> str:
    return "" if mode is None or mode in ("NORMAL", "PASS_THROUGH") else keyword(mode)


def _color(holder: dict[str, Any], opacity: float = 1) -> Color:
    color = holder["color"]
    variable = ((holder.get("boundVariables") or {}).get("color") or {}).get("id") or ""
    return Color.from_channels(color["r"], color["g"], color["b"], color.get("a", 1) * opacity, str(variable))


def _paint(entry: dict[str, Any]) -> Paint:
    kind = str(entry.get("type", "UNKNOWN"))
    try:
        opacity, blend = float(entry.get("opacity", 1)), _blend(entry.get("blendMode"))
        if kind == "SOLID":
            return Solid(_color(entry, opacity), blend)
        if kind in ("GRADIENT_LINEAR", "GRADIENT_RADIAL", "GRADIENT_ANGULAR", "GRADIENT_DIAMOND"):
            stops = tuple((float(stop["position"]), _color(stop, opacity)) for stop in entry["gradientStops"])
            return Gradient(keyword(kind.removeprefix("GRADIENT_")), _handles(entry), stops, blend)
        if kind == "IMAGE":
            return _image(entry, opacity, blend)
    except ODD_VALUE:
        pass
    return Unknown(kind)


def _handles(entry: dict[str, Any]) -> tuple[Point, Point, Point]:
    start, end, *rest = [(float(point["x"]), float(point["y"])) for point in entry["gradientHandlePositions"]]
    at_right_angles = (start[0] - (end[1] - start[1]), start[1] + (end[0] - start[0]))
    return start, end, rest[0] if rest else at_right_angles


def _image(entry: dict[str, Any], opacity: float, blend: str) -> Image:
    mode = entry.get("scaleMode") or "FILL"
    crop, rotation = None, float(entry.get("rotation") or 0)
    # The editor's "crop" is STRETCH with a transform, which takes the layer's unit square to the image's.
    if mode == "STRETCH" and entry.get("imageTransform"):
        (a, b, x), (c, d, y) = entry["imageTransform"]
        if abs(b) > 1e-4 or abs(c) > 1e-4:
            rotation -= math.degrees(math.atan2(c, a))
            a, d = math.hypot(a, c), math.hypot(b, d)
        crop = Box(*(round(float(value), 4) for value in (x, y, a, d)))
    return Image(
        ref=str(entry.get("imageRef") or entry.get("gifRef") or ""),
        fit=FITS.get(mode) or keyword(mode),
        crop=None if crop == Box(0, 0, 1, 1) else crop,
        opacity=opacity,
        scale=float(entry.get("scalingFactor") or 1) if mode == "TILE" else 1,
        rotation=rotation,
        filters=tuple((name, float(value)) for name, value in (entry.get("filters") or {}).items() if value),
        blend=blend,
    )


def _effect(entry: dict[str, Any]) -> Effect | None:
    kind = str(entry.get("type", "UNKNOWN"))
    try:
        radius = float(entry.get("radius") or 0)
        if kind in ("DROP_SHADOW", "INNER_SHADOW"):
            offset = entry.get("offset") or {"x": 0, "y": 0}
            lengths = float(offset["x"]), float(offset["y"]), radius, float(entry.get("spread") or 0)
            return Shadow(_color(entry), *lengths, kind == "INNER_SHADOW", _blend(entry.get("blendMode")))
        if kind in ("LAYER_BLUR", "BACKGROUND_BLUR"):
            start = float(entry.get("startRadius") or 0) / 2 if entry.get("blurType") == "PROGRESSIVE" else None
            return Blur(radius / 2, kind == "BACKGROUND_BLUR", start) if radius or start else None
    except ODD_VALUE:
        pass
    return Unknown(kind)
