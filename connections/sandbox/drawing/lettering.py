"""Text, always in the one Latin typeface that Pillow brings. Heavier weights are outlined."""

from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from connections.sandbox.drawing.shapes import Box
from connections.sandbox.messages import Json

MEASURING_SIZE = 100
MAX_FONT_PIXELS = 2000
SUPERSAMPLED_BELOW = 48
MAX_OUTLINE_EMS = 0.019
SHARES = {"CENTER": 0.5, "RIGHT": 1, "BOTTOM": 1}


@lru_cache(maxsize=128)
def _font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def font_size(style: Json) -> float:
    return float(style.get("fontSize", 14))


def line_height(style: Json) -> float:
    return float(style.get("lineHeightPx", font_size(style) * 1.2))


def width_of(text: str, style: Json) -> float:
    return _font(MEASURING_SIZE).getlength(text) * font_size(style) / MEASURING_SIZE


def wrap(text: str, style: Json, width: float) -> list[str]:
    if style.get("textAutoResize") == "WIDTH_AND_HEIGHT":
        return text.splitlines()
    lines = []
    for paragraph in text.splitlines():
        line, *words = paragraph.split(" ")
        for word in words:
            if width_of(f"{line} {word}", style) > width:
                lines.append(line)
                line = word
            else:
                line += f" {word}"
        lines.append(line)
    return lines


def placed_lines(node: Json) -> list[tuple[str, float, float]]:
    """Each line with the start of its baseline, measured from the node's top left."""
    style, bounds, text = node.get("style", {}), node["absoluteBoundingBox"], node.get("characters", "")
    lines = wrap(text.upper() if style.get("textCase") == "UPPER" else text, style, bounds["width"])
    across, down = (SHARES.get(style.get(name, ""), 0) for name in ("textAlignHorizontal", "textAlignVertical"))
    step = line_height(style)
    baseline = (bounds["height"] - len(lines) * step) * down + step / 2 + font_size(style) * 0.36
    return [
        (line, (bounds["width"] - width_of(line, style)) * across, baseline + index * step)
        for index, line in enumerate(lines)
    ]


def overflow(node: Json) -> float:
    """How far the text runs past its box, as it can in a typeface that is not the design's, or after an edit."""
    style, bounds = node.get("style", {}), node["absoluteBoundingBox"]
    past = [
        max(-x, x + width_of(line, style) - bounds["width"], y - bounds["height"]) for line, x, y in placed_lines(node)
    ]
    return max([0, *past]) + font_size(style) / 3


def text_mask(node: Json, box: Box, region: Box, scale: float) -> Image.Image:
    style, place = node.get("style", {}), box.seen_from(region)
    pixels = min(font_size(style) * scale, MAX_FONT_PIXELS)
    if pixels < 1:
        return Image.new("L", region.size)
    # At small sizes the font's hinting spaces letters unevenly.
    factor = 3 if pixels < SUPERSAMPLED_BELOW and max(region.size) < MAX_FONT_PIXELS else 1
    mask = Image.new("L", (region.size[0] * factor, region.size[1] * factor))
    pen, font = ImageDraw.Draw(mask), _font(round(pixels * factor, 1))
    boldness = min(max(style.get("fontWeight", 400) - 400, 0) / 12_000, MAX_OUTLINE_EMS) * pixels * factor
    for line, x, y in placed_lines(node):
        start = ((place.left + x * scale) * factor, (place.top + y * scale) * factor)
        pen.text(start, line, 255, font, anchor="ls", stroke_width=boldness)
    return mask.reduce(factor)
