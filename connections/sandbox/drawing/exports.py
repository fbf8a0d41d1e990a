"""Which area a render covers, at what size and in which format."""

import math
from dataclasses import dataclass
from io import BytesIO

from PIL import Image

from connections.sandbox.drawing import raster, svg
from connections.sandbox.drawing.paints import Assets, shown
from connections.sandbox.drawing.shapes import Box, drawn_bounds, extent, scaled
from connections.sandbox.messages import Json

MAX_PIXELS = 32_000_000


@dataclass(frozen=True)
class Export:
    format: str = "png"
    scale: float = 1
    absolute_bounds: bool = False


def size(node: Json, options: Export) -> tuple[int, int] | None:
    """None where Figma has nothing to draw."""
    bounds = _bounds(node, options)
    return _area(bounds, options)[0].size if bounds else None


def export(node: Json, options: Export, assets: Assets) -> bytes:
    bounds = _bounds(node, options)
    if bounds is None:
        raise ValueError(f"Node {node['id']} has nothing to draw.")
    area, scale = _area(bounds, options)
    if options.format == "svg":
        return svg.document(node, bounds, area.size, assets)
    image, out = raster.draw(node, area, scale, assets), BytesIO()
    if options.format == "png":
        image.save(out, "png", compress_level=3)
    else:
        flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
        flat.save(out, "pdf" if options.format == "pdf" else "jpeg", quality=90)
    return out.getvalue()


def _bounds(node: Json, options: Export) -> Json | None:
    if not node.get("visible", True) or node.get("opacity") == 0:
        return None
    if node.get("type") == "CANVAS":
        return _around([bounds for child in shown(node, "children") if (bounds := _bounds(child, options))])
    return node.get("absoluteBoundingBox") if options.absolute_bounds else drawn_bounds(node)


def _around(boxes: list[Json]) -> Json | None:
    diagonals = [[(box["x"], box["y"]), (box["x"] + box["width"], box["y"] + box["height"])] for box in boxes]
    return dict(zip(("x", "y", "width", "height"), extent(diagonals), strict=True)) if boxes else None


def _area(bounds: Json, options: Export) -> tuple[Box, float]:
    """Figma scales an oversized render down without a word."""
    scale = min(options.scale, math.sqrt(MAX_PIXELS / max(bounds["width"] * bounds["height"], 1)))
    left, top, right, bottom = scaled(bounds, scale)
    return Box(left, top, max(right, left + 1), max(bottom, top + 1)), scale
