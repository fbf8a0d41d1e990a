import io
import random

import pytest
from PIL import Image

from figma_tools.pictures import MAX_BYTES, MAX_SIDE, fit, scale_for


def png(image):
    image.save(buffer := io.BytesIO(), "PNG", compress_level=1)
    return buffer.getvalue()


def test_a_picture_that_fits_is_left_as_it_is():
    data = png(Image.new("RGBA", (750, 1500)))
    assert [picture.data for picture in fit(data, "1:2", tiled=True)] == [data]


def test_a_very_tall_frame_comes_as_three_legible_tiles_from_the_top():
    image = Image.new("RGB", (720, 4500), "blue")
    image.paste("red", (0, 0, 720, 1500))
    tiles = fit(png(image), "1:2", tiled=True)
    assert [(tile.width, tile.height) for tile in tiles] == [(720, 1500)] * 3
    assert [Image.open(io.BytesIO(tile.data)).getpixel((0, 1499))[0] for tile in tiles] == [255, 0, 0]
    assert [picture.height for picture in fit(png(image), "1:2", tiled=False)] == [MAX_SIDE]


def test_a_photograph_is_brought_under_a_megabyte():
    noise = Image.frombytes("RGB", (1200, 1200), random.Random(1).randbytes(1200 * 1200 * 3))
    (picture,) = fit(png(noise), "1:2", tiled=False)
    assert len(picture.data) <= MAX_BYTES
    assert Image.open(io.BytesIO(picture.data)).get_format_mimetype() == picture.media_type


@pytest.mark.parametrize(("size", "scale"), [((24, 24), 2), ((3136, 900), 0.5), ((1440, 9408), 0.5)])
def test_a_node_is_drawn_to_fill_its_picture(size, scale):
    assert scale_for(*size) == scale
