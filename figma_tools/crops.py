"""An uploaded image, cut to the part that a layer shows. No I/O."""

import io

from PIL import Image as Pillow
from PIL import ImageOps

from aicoven.errors import TooLarge
from figma_tools.design.model import Box, Image
from figma_tools.pictures import MAX_PIXELS, open_image

ENDINGS = {"JPEG": "jpg", "MPO": "jpg", "PNG": "png", "WEBP": "webp", "GIF": "gif"}
JPEG_QUALITY = 95
EXIF_ORIENTATION = 0x0112


def as_shown(data: bytes, fill: Image, box: Box | None) -> tuple[bytes, str]:
    """The bytes and their file ending. An image that shows whole keeps the bytes that were uploaded."""
    with open_image(data) as original:
        ending = ENDINGS[original.format or ""]
        image: Pillow.Image = original
        if original.getexif().get(EXIF_ORIENTATION, 1) != 1:
            image = ImageOps.exif_transpose(original)
        if fill.rotation:
            image = image.rotate(-fill.rotation, expand=True)
        left, top, right, bottom = edges = _edges(fill, box, *image.size)
        if edges == (0, 0, *image.size) and not fill.rotation:
            return data, ending
        across, down = sorted((left, right)), sorted((top, bottom))
        if (across[1] - across[0]) * (down[1] - down[0]) > MAX_PIXELS:
            raise TooLarge("An image is cropped to an area far larger than itself. Export its layer as png.")
        overhangs = min(edges) < 0 or across[1] > image.width or down[1] > image.height
        if overhangs or image.mode == "P":
            image = image.convert("RGBA")
        image = image.crop((across[0], down[0], max(across[1], across[0] + 1), max(down[1], down[0] + 1)))
        image = ImageOps.mirror(image) if right < left else image
        image = ImageOps.flip(image) if bottom < top else image
        profile = original.info.get("icc_profile")
    buffer = io.BytesIO()
    if ending == "jpg" and not overhangs:
        image.save(buffer, "JPEG", quality=JPEG_QUALITY, icc_profile=profile)
        return buffer.getvalue(), "jpg"
    image.save(buffer, "PNG", compress_level=3, icc_profile=profile)
    return buffer.getvalue(), "png"


def _edges(fill: Image, box: Box | None, width: int, height: int) -> tuple[int, int, int, int]:
    """Left, top, right and bottom in the image's pixels. A mirrored crop has them the other way round."""
    part = fill.crop or Box(0, 0, 1, 1)
    if fill.fit == "cover" and box and box.width and box.height:
        zoom = max(box.width / width, box.height / height)
        across, down = box.width / zoom / width, box.height / zoom / height
        part = Box((1 - across) / 2, (1 - down) / 2, across, down)
    right, bottom = part.x + part.width, part.y + part.height
    return round(part.x * width), round(part.y * height), round(right * width), round(bottom * height)
