"""Boxes, and the smooth-edged masks of rectangles, ellipses and paths."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from PIL import Image, ImageChops, ImageDraw

from connections.sandbox.messages import Json

SUPERSAMPLING = 4
MAX_SUPERSAMPLED_SIDE = 512
CURVE_STEPS = 8

Point = tuple[float, float]
Corners = list[Point]
"""The horizontal and vertical radius of each corner, clockwise from the top left."""


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def size(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top

    @property
    def empty(self) -> bool:
        return self.right <= self.left or self.bottom <= self.top

    def within(self, other: "Box") -> "Box":
        return Box(max(self[0], other[0]), max(self[1], other[1]), min(self[2], other[2]), min(self[3], other[3]))

    def grown(self, by: int) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def moved(self, x: int, y: int) -> "Box":
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def seen_from(self, other: "Box") -> "Box":
        return self.moved(-other.left, -other.top)


def drawn_bounds(node: Json) -> Json | None:
    # Figma sometimes sends render bounds whose every number is null.
    drawn = node.get("absoluteRenderBounds")
    return drawn if drawn and None not in drawn.values() else node.get("absoluteBoundingBox")


def scaled(bounds: Json, scale: float) -> Box:
    left, top = round(bounds["x"] * scale), round(bounds["y"] * scale)
    return Box(left, top, left + round(bounds["width"] * scale), top + round(bounds["height"] * scale))


def corners_of(node: Json, box: Box, scale: float) -> Corners:
    width, height = box.size
    if node.get("type") == "ELLIPSE":
        return [(width / 2, height / 2)] * 4
    radii = node.get("rectangleCornerRadii") or [node.get("cornerRadius", 0)] * 4
    return [(min(radius * scale, width / 2, height / 2),) * 2 for radius in radii]


def widened(corners: Corners, by: int) -> Corners:
    return [(x + by, y + by) if x else (0, 0) for x, y in corners]


def rounded_mask(box: Box, corners: Corners, region: Box) -> Image.Image:
    """The part of a rounded box that lies in `region`. For speed, only its corners are supersampled."""
    mask, box = Image.new("L", region.size), box.seen_from(region)
    if box.empty:
        return mask
    mask.paste(255, box)
    for index, (x, y) in enumerate(corners):
        width, height, right, bottom = int(x), int(y), index in (1, 2), index in (2, 3)
        if width > 0 and height > 0:
            place = (box.right - width if right else box.left, box.bottom - height if bottom else box.top)
            mask.paste(_corner(width, height, right, bottom), place)
    return mask


@lru_cache(maxsize=256)
def _corner(width: int, height: int, right: bool, bottom: bool) -> Image.Image:
    factor = _supersampling(width, height)
    image = Image.new("L", (width * factor, height * factor))
    left, top = -image.width * right, -image.height * bottom
    ImageDraw.Draw(image).ellipse((left, top, left + 2 * image.width - 1, top + 2 * image.height - 1), 255)
    return image.reduce(factor)


def _supersampling(width: int, height: int) -> int:
    return SUPERSAMPLING if max(width, height) <= MAX_SUPERSAMPLED_SIDE else 1


def parse_path(path: str) -> list[list[Point]]:
    """The lines of a path in Figma's dialect of SVG: absolute M, L, Q, C and Z."""
    lines: list[list[Point]] = []
    for command, text in re.findall("([MLQCZ])([^MLQCZ]*)", path):
        numbers = [float(number) for number in text.split()]
        points = list(zip(numbers[::2], numbers[1::2], strict=True))
        if command == "M":
            lines.append(points)
        elif command in "QC":
            lines[-1] += [_bezier([lines[-1][-1], *points], (step + 1) / CURVE_STEPS) for step in range(CURVE_STEPS)]
        else:
            lines[-1] += points or lines[-1][:1]
    return lines


def _bezier(points: list[Point], t: float) -> Point:
    while len(points) > 1:
        points = [(x0 + (x1 - x0) * t, y0 + (y1 - y0) * t) for (x0, y0), (x1, y1) in pairwise(points)]
    return points[0]


def extent(lines: list[list[Point]]) -> tuple[float, float, float, float]:
    """Left, top, width and height."""
    xs, ys = zip(*(point for line in lines for point in line), strict=True)
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def fitted(lines: list[list[Point]], left: float, top: float, width: float, height: float) -> list[list[Point]]:
    x0, y0, old_width, old_height = extent(lines)
    x_scale, y_scale = width / (old_width or 1), height / (old_height or 1)
    return [[(left + (x - x0) * x_scale, top + (y - y0) * y_scale) for x, y in line] for line in lines]


def path_mask(lines: list[list[Point]], box: Box, region: Box, stroke: float = 0) -> Image.Image:
    """The lines stretched over `box`: stroked with round ends or, with no stroke, filled even-odd."""
    factor = _supersampling(*region.size)
    size = (region.size[0] * factor, region.size[1] * factor)
    mask, place = Image.new("1", size), box.seen_from(region)
    for line in fitted(lines, *(value * factor for value in (place.left, place.top, *box.size))):
        if stroke:
            pen = ImageDraw.Draw(mask)
            pen.line(line, 1, round(stroke * factor))
            for point in line:
                pen.circle(point, max(stroke * factor - 1, 0) / 2, 1)
        elif len(line) > 2:
            part = Image.new("1", size)
            ImageDraw.Draw(part).polygon(line, 1)
            mask = ImageChops.logical_xor(mask, part)
    return mask.convert("L").reduce(factor)
