"""Pictures that every model provider accepts. No I/O."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from PIL import Image

from aicoven.errors import TooLarge, Unreachable

MAX_SIDE = 1568
MAX_BYTES = 1_000_000
MAX_TILES = 3
MAX_PIXELS = 40_000_000  # Figma itself stops at 32 megapixels
MAX_SCALE = 2
TALL = 2.3  # taller than any phone's screen
FORMATS = ("PNG", "JPEG", "WEBP", "GIF")


@dataclass(frozen=True)
class Picture:
    node_id: str
    media_type: str
    data: bytes
    width: int
    height: int


def scale_for(width: float, height: float) -> float:
    """The scale at which to have a node drawn, so that it fills its picture or its tiles."""
    room = MAX_SIDE * (MAX_TILES if height > TALL * width else 1)
    return math.floor(min(MAX_SCALE, MAX_SIDE / max(width, 1), room / max(height, 1)) * 1000) / 1000


@contextmanager
def open_image(data: bytes) -> Iterator[Image.Image]:
    """Refuses an oversized image by its header, before any pixel is decoded."""
    too_large = TooLarge(f"The picture has more than {MAX_PIXELS // 10**6} megapixels. Ask for a smaller frame.")
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise too_large from None
    except (OSError, SyntaxError, ValueError):
        raise Unreachable("What came back was not a whole picture. Try again shortly.") from None


def verified(data: bytes) -> bytes:
    with open_image(data) as image:
        image.verify()
    return data


def fit(data: bytes, node_id: str, *, tiled: bool) -> list[Picture]:
    """One picture, or with `tiled` a very tall one's tiles from the top down."""
    with open_image(data) as image:
        image.load()
        width, height = image.size
        if max(width, height) <= MAX_SIDE and len(data) <= MAX_BYTES and image.format == "PNG":
            return [Picture(node_id, "image/png", data, width, height)]
        count = 1
        if tiled and height > TALL * width:
            count = min(MAX_TILES, math.ceil(height * min(1, MAX_SIDE / width) / MAX_SIDE))
        whole = image.convert("RGBA" if image.has_transparency_data else "RGB")
    edges = [height * index // count for index in range(count + 1)]
    return [_encode(whole.crop((0, edges[at], width, edges[at + 1])), node_id) for at in range(count)]


def _encode(image: Image.Image, node_id: str) -> Picture:
    image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS)
    if len(data := _saved(image, "PNG", compress_level=3)) <= MAX_BYTES:
        return Picture(node_id, "image/png", data, *image.size)
    opaque = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    for quality in (88, 70, 50, 25):
        if len(data := _saved(opaque, "JPEG", quality=quality)) <= MAX_BYTES:
            break
    return Picture(node_id, "image/jpeg", data, *image.size)


def _saved(image: Image.Image, format: str, **options: int) -> bytes:
    image.save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()
