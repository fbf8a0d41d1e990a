"""A node tree as pixels. Rotation, masks, blend modes, blurs and inner shadows are left out."""

import math
from dataclasses import dataclass, replace

from PIL import Image, ImageChops, ImageFilter

from connections.sandbox.drawing.lettering import overflow, text_mask
from connections.sandbox.drawing.paints import Assets, faded, pixels, rgba, shown
from connections.sandbox.drawing.shapes import (
    Box,
    Corners,
    corners_of,
    drawn_bounds,
    path_mask,
    rounded_mask,
    scaled,
    widened,
)
from connections.sandbox.messages import Json

VECTORS = {"VECTOR", "STAR", "REGULAR_POLYGON", "BOOLEAN_OPERATION"}
UNKNOWN_OUTLINE_OPACITY = 0.35
STROKE_OUTSIDE = {"INSIDE": 0, "CENTER": 0.5, "OUTSIDE": 1}
SHARP_BLUR_PIXELS = 4


@dataclass(frozen=True)
class Canvas:
    image: Image.Image
    area: Box
    """Where the image lies on the scaled page."""
    clip: Box
    scale: float
    assets: Assets

    def blank(self, area: Box) -> "Canvas":
        return replace(self, image=Image.new("RGBA", area.size), area=area, clip=area)

    def lay(self, image: Image.Image, region: Box, mask: Image.Image | None = None) -> None:
        if mask:
            image.putalpha(ImageChops.multiply(image.getchannel("A"), mask))
        self.image.alpha_composite(image, region.seen_from(self.area)[:2])

    def paint(self, paints: list[Json], box: Box, region: Box, mask: Image.Image) -> None:
        for paint in paints:
            self.lay(pixels(paint, box, region, self.assets), region, mask)


def draw(node: Json, area: Box, scale: float, assets: Assets) -> Image.Image:
    canvas = Canvas(Image.new("RGBA", area.size), area, area, scale, assets)
    if node.get("type") == "CANVAS":
        canvas.image.paste(rgba(node.get("backgroundColor", {"r": 1, "g": 1, "b": 1})), (0, 0, *area.size))
        _draw_children(canvas, node)
    else:
        _draw_node(canvas, node)
    return canvas.image


def _draw_children(canvas: Canvas, node: Json) -> None:
    for child in shown(node, "children"):
        _draw_node(canvas, child)


def _draw_node(canvas: Canvas, node: Json) -> None:
    drawn = drawn_bounds(node)
    if not drawn or not node.get("absoluteBoundingBox") or node.get("isMask"):
        return
    box = scaled(node["absoluteBoundingBox"], canvas.scale)
    reach = scaled(drawn, canvas.scale).grown(1)
    region, opacity = reach.within(canvas.clip), node.get("opacity", 1)
    if region.empty or max(box.size) == 0:
        return
    if node.get("type") in VECTORS and not canvas.assets.outline(node):
        opacity *= UNKNOWN_OUTLINE_OPACITY
    if opacity < 1:
        layer = canvas.blank(region)
        _draw_opaque(layer, node, box)
        canvas.lay(faded(layer.image, opacity), region)
    else:
        _draw_opaque(canvas, node, box)


def _draw_opaque(canvas: Canvas, node: Json, box: Box) -> None:
    if node.get("type") == "TEXT":
        _draw_text(canvas, node, box)
    elif canvas.assets.outline(node):
        _draw_path(canvas, node, box)
    else:
        corners, fills, region = corners_of(node, box, canvas.scale), shown(node, "fills"), box.within(canvas.clip)
        for effect in shown(node, "effects"):
            if effect["type"] == "DROP_SHADOW" and fills:
                _draw_shadow(canvas, effect, box, corners)
        if fills and not region.empty:
            canvas.paint(fills, box, region, rounded_mask(box, corners, region))
        if node.get("type") != "BOOLEAN_OPERATION":
            _draw_contents(canvas, node, box, corners)
        _draw_border(canvas, node, box, corners)


def _draw_text(canvas: Canvas, node: Json, box: Box) -> None:
    region = box.grown(math.ceil(overflow(node) * canvas.scale)).within(canvas.clip)
    if not region.empty:
        canvas.paint(shown(node, "fills"), box, region, text_mask(node, box, region, canvas.scale))


def _draw_path(canvas: Canvas, node: Json, box: Box) -> None:
    lines, weight = canvas.assets.outline(node), node.get("strokeWeight", 1) * canvas.scale
    region = box.grown(math.ceil(weight)).within(canvas.clip)
    for name, stroke in [("fills", 0), ("strokes", weight)]:
        if shown(node, name) and not region.empty:
            canvas.paint(shown(node, name), box, region, path_mask(lines, box, region, stroke))


def _draw_contents(canvas: Canvas, node: Json, box: Box, corners: Corners) -> None:
    region = box.within(canvas.clip) if node.get("clipsContent") else canvas.clip
    if region.empty or not node.get("children"):
        return
    if node.get("clipsContent") and any(x >= 1 for x, _ in corners):
        layer = canvas.blank(region)
        _draw_children(layer, node)
        canvas.lay(layer.image, region, rounded_mask(box, corners, region))
    else:
        _draw_children(replace(canvas, clip=region), node)


def _draw_border(canvas: Canvas, node: Json, box: Box, corners: Corners) -> None:
    if not (strokes := shown(node, "strokes")):
        return
    sides, even = node.get("individualStrokeWeights", {}), node.get("strokeWeight", 1)
    weights = [math.ceil(sides.get(side, even) * canvas.scale) for side in Box._fields]
    outset = math.ceil(max(weights) * STROKE_OUTSIDE[node.get("strokeAlign", "INSIDE")])
    outer = box.grown(outset)
    inner = Box(outer.left + weights[0], outer.top + weights[1], outer.right - weights[2], outer.bottom - weights[3])
    if not (region := outer.within(canvas.clip)).empty:
        ring = ImageChops.subtract(
            rounded_mask(outer, widened(corners, outset), region),
            rounded_mask(inner, widened(corners, outset - max(weights)), region),
        )
        canvas.paint(strokes, box, region, ring)


def _draw_shadow(canvas: Canvas, effect: Json, box: Box, corners: Corners) -> None:
    offset, scale = effect.get("offset", {"x": 0, "y": 0}), canvas.scale
    spread, blur = round(effect.get("spread", 0) * scale), math.ceil(effect.get("radius", 0) * scale)
    shape = box.grown(spread).moved(round(offset["x"] * scale), round(offset["y"] * scale))
    if (region := shape.grown(blur).within(canvas.clip)).empty:
        return
    # A wide blur looks the same when it is worked out at a fraction of the size.
    factor = max(1, blur // SHARP_BLUR_PIXELS)
    mask = rounded_mask(shape, widened(corners, spread), region).reduce(factor)
    mask = mask.filter(ImageFilter.GaussianBlur(blur / 2.4 / factor)).resize(region.size, Image.Resampling.BILINEAR)
    canvas.paint([effect], box, region, ImageChops.subtract(mask, rounded_mask(box, corners, region)))
