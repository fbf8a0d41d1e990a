"""A solid, gradient or image paint as pixels."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from io import BytesIO
from itertools import pairwise

from PIL import Image

from connections.sandbox.drawing.shapes import Box, Point, parse_path
from connections.sandbox.messages import Json

RAMP_MARGIN = 256 * 16
RAMP = Image.frombytes("L", (2 * RAMP_MARGIN + 256, 1), bytes(RAMP_MARGIN) + bytes(range(256)) + b"\xff" * RAMP_MARGIN)
# Pillow's radial gradient turns white in its corners; a paint does so on the circle inside.
DISC = Image.radial_gradient("L").point(lambda value: min(255, round(value * math.sqrt(2))))

Rgba = tuple[int, int, int, int]


@dataclass(frozen=True)
class Assets:
    """What Figma draws with but leaves out of a node's JSON."""

    image: Callable[[str], bytes]
    paths: Mapping[str, str] = field(default_factory=dict)

    def outline(self, node: Json) -> list[list[Point]]:
        if node.get("type") in ("RECTANGLE", "ELLIPSE") or node.get("children"):
            return []
        recorded = "".join(part["path"] for part in node.get("fillGeometry", []))
        return parse_path(self.paths.get(node["id"].rpartition(";")[2], recorded))


def shown(node: Json, name: str) -> list[Json]:
    """The visible ones among a node's `fills`, `strokes`, `effects` or `children`."""
    return [entry for entry in node.get(name) or [] if entry.get("visible", True)]


def rgba(color: Json, opacity: float = 1) -> Rgba:
    red, green, blue = (round(color[channel] * 255) for channel in "rgb")
    return red, green, blue, round(color.get("a", 1) * opacity * 255)


def faded(image: Image.Image, opacity: float) -> Image.Image:
    if opacity < 1:
        image.putalpha(image.getchannel("A").point(lambda alpha: round(alpha * opacity)))
    return image


def pixels(paint: Json, box: Box, region: Box, assets: Assets) -> Image.Image:
    """The `region` of a paint that is spread over `box`."""
    opacity = paint.get("opacity", 1)
    if "color" in paint:
        return Image.new("RGBA", region.size, rgba(paint["color"], opacity))
    if paint.get("gradientStops"):
        return faded(_gradient(paint, box, region), opacity)
    if paint.get("imageRef"):
        return faded(_picture(paint, _decoded(assets.image(paint["imageRef"])), box, region), opacity)
    return Image.new("RGBA", region.size)


def _gradient(paint: Json, box: Box, region: Box) -> Image.Image:
    """Angular and diamond gradients are drawn as radial ones."""
    start, end = paint["gradientHandlePositions"][:2]
    dx, dy = end["x"] - start["x"], end["y"] - start["y"]
    width, height = (max(side, 1) for side in box.size)
    x0, y0 = (region.left - box.left) / width - start["x"], (region.top - box.top) / height - start["y"]
    length = math.hypot(dx, dy) or 1
    matrix: tuple[float, ...]
    if paint["type"] == "GRADIENT_LINEAR":
        step = 256 / length**2
        source = RAMP
        matrix = (dx * step / width, dy * step / height, RAMP_MARGIN + (x0 * dx + y0 * dy) * step, 0, 0, 0.5)
    else:
        step = 128 / length
        source, matrix = DISC, (step / width, 0, 128 + x0 * step, 0, step / height, 128 + y0 * step)
    image = source.transform(region.size, Image.Transform.AFFINE, matrix, fillcolor=255)
    stops = tuple((stop["position"], rgba(stop["color"])) for stop in paint["gradientStops"])
    image.putpalette(_palette(stops), "RGBA")
    return image.convert("RGBA")


@lru_cache(maxsize=256)
def _palette(stops: tuple[tuple[float, Rgba], ...]) -> bytes:
    spans = list(pairwise([(-1.0, stops[0][1]), *sorted(stops), (2.0, stops[-1][1])]))
    palette = bytearray()
    for index in range(256):
        (low, before), (high, after) = next(span for span in spans if span[1][0] >= index / 255)
        share = (index / 255 - low) / (high - low)
        palette += bytes(round(a + (b - a) * share) for a, b in zip(before, after, strict=True))
    return bytes(palette)


@lru_cache(maxsize=16)
def _decoded(data: bytes) -> Image.Image:
    with Image.open(BytesIO(data)) as image:
        return image.convert("RGBA")


def _picture(paint: Json, image: Image.Image, box: Box, region: Box) -> Image.Image:
    width, height = (max(side, 1) for side in box.size)
    if paint.get("scaleMode") == "STRETCH":
        (a, b, c), (d, e, f) = paint.get("imageTransform") or [[1, 0, 0], [0, 1, 0]]
    else:
        zoom = (min if paint.get("scaleMode") == "FIT" else max)(width / image.width, height / image.height)
        a, e = width / zoom / image.width, height / zoom / image.height
        b, c, d, f = 0, (1 - a) / 2, 0, (1 - e) / 2
    image = image.reduce(max(1, int(abs(a) * image.width / width)))
    x, y = (region.left - box.left) / width, (region.top - box.top) / height
    across = [value * image.width for value in (a / width, b / height, a * x + b * y + c)]
    down = [value * image.height for value in (d / width, e / height, d * x + e * y + f)]
    return image.transform(region.size, Image.Transform.AFFINE, across + down, Image.Resampling.BILINEAR)
