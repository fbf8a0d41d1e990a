"""Pictures drawn from node JSON."""

from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO

from PIL import Image, ImageDraw

from connections.sandbox.messages import Json


@dataclass(frozen=True)
class Export:
    format: str = "png"
    scale: float = 1
    absolute_bounds: bool = False


def size(node: Json, options: Export) -> tuple[int, int] | None:
    box = node.get("absoluteBoundingBox")
    return (max(1, round(box["width"] * options.scale)), max(1, round(box["height"] * options.scale))) if box else None


def export(node: Json, options: Export, fills: Callable[[str], bytes]) -> bytes:
    image, out = Image.new("RGB", size(node, options) or (1, 1), "white"), BytesIO()
    ImageDraw.Draw(image).text((4, 4), str(hash(str(node))), "black")
    image.save(out, {"jpg": "jpeg", "pdf": "pdf"}.get(options.format, "png"))
    return out.getvalue()


def placeholder(ref: str) -> bytes:
    image, out = Image.new("RGB", (400, 200), "red"), BytesIO()
    image.paste("blue", (200, 0, 400, 200))
    image.save(out, "png")
    return out.getvalue()
