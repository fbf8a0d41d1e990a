import io

import pytest
from PIL import Image as Pillow

from aicoven.errors import TooLarge
from figma_tools.crops import as_shown
from figma_tools.design.model import Box, Image

RED, BLUE, CLEAR = (255, 0, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)


def halves(format="PNG", **options):
    """200x100, red on the left and blue on the right."""
    image = Pillow.new("RGB", (200, 100), RED[:3])
    image.paste(BLUE[:3], (100, 0, 200, 100))
    image.save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def ends(data):
    """The size, and the colours at the top left and the bottom right."""
    image = Pillow.open(io.BytesIO(data)).convert("RGBA")
    return image.size, image.getpixel((0, 0)), image.getpixel((image.width - 1, image.height - 1))


@pytest.mark.parametrize(
    ("fill", "expected"),
    [
        (Image("a", "stretch", Box(0.5, 0, 0.5, 1)), ((100, 100), BLUE, BLUE)),
        (Image("a", "cover"), ((100, 100), RED, BLUE)),
        (Image("a", "stretch", Box(1, 0, -1, 1)), ((200, 100), BLUE, RED)),
        (Image("a", "stretch", Box(0.5, 0, 1, 1)), ((200, 100), BLUE, CLEAR)),
        (Image("a", "contain", rotation=90), ((100, 200), RED, BLUE)),
    ],
)
def test_the_part_that_shows_is_what_is_exported(fill, expected):
    assert ends(as_shown(halves(), fill, Box(0, 0, 50, 50))[0]) == expected


@pytest.mark.parametrize("fit", ["cover", "contain", "tile"])
def test_an_image_that_shows_whole_keeps_its_bytes(fit):
    assert as_shown(halves("JPEG"), Image("a", fit), Box(0, 0, 50, 25)) == (halves("JPEG"), "jpg")


def test_a_photograph_is_cropped_the_way_up_that_its_camera_says():
    (exif := Pillow.Exif())[0x0112] = 6
    data, ending = as_shown(halves("JPEG", exif=exif), Image("a", "stretch", Box(0, 0.6, 1, 0.4)), None)
    size, first, _ = ends(data)
    assert (ending, size) == ("jpg", (100, 80))
    assert first[2] > 240 > 15 > first[0]


def test_a_crop_far_larger_than_its_image_is_refused():
    with pytest.raises(TooLarge):
        as_shown(halves(), Image("a", "stretch", Box(0, 0, 500, 500)), None)
