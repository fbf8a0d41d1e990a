"""Generated pictures for image fills: mountains under a sky that is bright on the left and dark on the right."""

from functools import lru_cache
from io import BytesIO
from itertools import pairwise
from random import Random

from PIL import Image, ImageColor, ImageDraw, ImageFilter, ImageOps

WIDTH, HEIGHT = 1200, 800
RIDGES = 5
# Sky on the left, sky on the right, the farthest ridge, the nearest.
PALETTES = [
    ("#ffd9a0", "#5f9ea8", "#8fb5ae", "#0d3b36"),
    ("#ffc9a3", "#7a6bb0", "#b591b8", "#2a2050"),
    ("#eaf6ff", "#4f93d1", "#a5c6e3", "#16385c"),
    ("#ffe9b3", "#e2764f", "#e7a072", "#5c2420"),
]


@lru_cache(maxsize=128)
def placeholder(ref: str) -> bytes:
    """A PNG that depends only on `ref`, whose last character picks the colours."""
    random = Random(ref)
    bright, dark, far, near = PALETTES[ord(ref[-1]) % len(PALETTES)]
    glow = ImageOps.colorize(Image.radial_gradient("L"), bright, dark)
    image = glow.resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR, (63, 20, 243, 240))
    pen = ImageDraw.Draw(image)
    pen.circle((WIDTH * random.uniform(0.3, 0.42), HEIGHT * 0.34), 40, "#fffaf0")
    for index in range(RIDGES):
        heights = _ridge(random, HEIGHT * (0.46 + 0.085 * index), 95 - 12 * index)
        line = [(WIDTH * step / (len(heights) - 1), y) for step, y in enumerate(heights)]
        channels = zip(ImageColor.getrgb(far), ImageColor.getrgb(near), strict=True)
        shade = tuple(start + (end - start) * index // (RIDGES - 1) for start, end in channels)
        pen.polygon([*line, (WIDTH, HEIGHT), (0, HEIGHT)], shade)
    out = BytesIO()
    image.filter(ImageFilter.BoxBlur(0.7)).save(out, "png", compress_level=1)
    return out.getvalue()


def _ridge(random: Random, level: float, roughness: float) -> list[float]:
    heights = [level + random.uniform(-roughness, roughness) * 0.8 for _ in range(6)]
    for _ in range(5):
        roughness *= 0.45
        halves = (
            (left, (left + right) / 2 + random.uniform(-roughness, roughness)) for left, right in pairwise(heights)
        )
        heights = [*(height for pair in halves for height in pair), heights[-1]]
    return heights
