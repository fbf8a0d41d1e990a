from io import BytesIO
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageStat

from connections.sandbox import drawing, sample
from connections.sandbox.sample.theme import color, gradient, photo, solid
from tests.corpus import CORPUS, needs_shared

RED, BLUE, CLEAR = (255, 0, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)


def box(node_id="1:1", x=0, width=100, **fields):
    bounds = {"x": x, "y": 0, "width": width, "height": 100}
    return {"id": node_id, "type": "FRAME", "absoluteBoundingBox": bounds, "fills": [solid("#FF0000")], **fields}


@pytest.fixture
def render(api):
    def download(node_id, key=sample.KEY, **query):
        return api(api(f"/v1/images/{key}", ids=node_id, **query).json()["images"][node_id], headers={}).content

    return download


@pytest.fixture
def draw(figma, render):
    return lambda node, **query: Image.open(BytesIO(render(node["id"], figma.add_file(node).key, **query)))


def test_a_render_has_the_format_and_scale_asked_for(render):
    for name, image_format in [("png", "PNG"), ("jpg", "JPEG")]:
        image = Image.open(BytesIO(render(sample.DESKTOP, format=name, scale=0.5)))
        assert (image.format, image.size) == (image_format, (640, 416))
    assert render(sample.ICON, format="pdf").startswith(b"%PDF")
    assert ElementTree.fromstring(render(sample.ICON, format="svg"))[0].tag.endswith("path")


def test_text_stays_text_in_an_svg(figma, render):
    figma.edit(sample.KEY, sample.TITLE, {"characters": "<b> & co"})
    assert "<b> & co" in ElementTree.fromstring(render(sample.DESKTOP, format="svg")).itertext()


def test_an_edit_shows_in_the_render_but_not_in_that_of_the_old_version(figma, render):
    old, before = figma.sample.version, render(sample.DESKTOP, scale=0.25)
    figma.edit(sample.KEY, sample.TITLE, {"characters": sample.TITLE_TEXT + " Anywhere"})
    assert render(sample.DESKTOP, scale=0.25) != before
    assert render(sample.DESKTOP, scale=0.25, version=old) == before


def test_missing_and_hidden_nodes_get_null(figma, api):
    figma.edit(sample.KEY, sample.TITLE, {"visible": False})
    images = api(f"/v1/images/{sample.KEY}", ids=f"999:9,{sample.TITLE}").json()["images"]
    assert images == {"999:9": None, sample.TITLE: None}


@pytest.mark.parametrize("query", [{"scale": 5}, {"scale": "nan"}, {"scale": "big"}, {"format": "gif"}])
def test_a_bad_parameter_is_refused(api, query):
    assert api(f"/v1/images/{sample.KEY}", ids=sample.ICON, **query).status_code == 400


@pytest.mark.parametrize(("setting", "limit"), [("max_render_batch", 1), ("max_render_pixels", 400_000)])
def test_a_render_past_the_set_limit_times_out(figma, api, setting, limit):
    setattr(figma.settings, setting, limit)
    path = f"/v1/images/{sample.KEY}"
    assert api(path, ids=f"{sample.MOBILE},{sample.DESKTOP}").json()["err"].startswith("Render timeout")
    assert api(path, ids=sample.MOBILE).status_code == 200


def test_an_address_can_expire(figma, api):
    address = api(f"/v1/images/{sample.KEY}", ids=sample.ICON).json()["images"][sample.ICON]
    figma.expire_downloads()
    assert api(address, headers={}).status_code == 403


def test_image_fills_are_supplied_or_generated_with_halves_that_differ(figma, api):
    figma.sample.images[sample.HERO_IMAGE] = b"supplied"
    addresses = api(f"/v1/files/{sample.KEY}/images").json()["meta"]["images"]
    assert api(addresses.pop(sample.HERO_IMAGE), headers={}).content == b"supplied"
    image = Image.open(BytesIO(api(addresses.popitem()[1], headers={}).content)).convert("L").resize((2, 1))
    assert image.getpixel((0, 0)) > image.getpixel((1, 0)) + 5


def test_corners_borders_opacity_and_paint_order_are_drawn(draw):
    image = draw(box(cornerRadius=20, strokes=[solid("#0000FF")], strokeWeight=4))
    assert [image.getpixel(point) for point in [(0, 0), (50, 2), (50, 50)]] == [CLEAR, BLUE, RED]
    assert draw(box(fills=[solid("#FF0000"), solid("#0000FF")], opacity=0.5)).getpixel((50, 50)) == (0, 0, 255, 128)


def test_a_gradient_runs_between_its_handles(draw):
    image = draw(box(fills=[gradient(color("#000000"), color("#FFFFFF"))]))
    assert [image.getpixel((x, 50))[0] for x in (0, 50, 99)] == pytest.approx([0, 128, 255], abs=3)


def test_a_frame_clips_only_when_it_says_so(draw):
    for clips, expected in [(True, CLEAR), (False, RED)]:
        frame = box("1:2", clipsContent=clips, children=[box("1:3", x=50)])
        assert draw(box(width=200, fills=[], children=[frame])).getpixel((125, 50)) == expected


def test_a_shadow_enlarges_the_render_unless_absolute_bounds_are_asked_for(draw):
    shadow = {"type": "DROP_SHADOW", "color": color("#000000"), "offset": {"x": 0, "y": 0}, "radius": 10}
    node = box(effects=[shadow], absoluteRenderBounds={"x": -10, "y": -10, "width": 120, "height": 120})
    assert 0 < draw(node).getpixel((7, 60))[3] < 255
    assert (draw(node).size, draw(node, use_absolute_bounds="true").size) == ((120, 120), (100, 100))


def test_render_bounds_made_of_nulls_count_as_none(draw):
    assert draw(box(absoluteRenderBounds=dict.fromkeys(["x", "y", "width", "height"]))).getpixel((99, 99)) == RED


def test_a_cropped_fill_shows_its_part_of_the_picture(figma, render):
    picture, out = Image.new("RGB", (200, 100), "red"), BytesIO()
    picture.paste("blue", (100, 0, 200, 100))
    picture.save(out, "png")
    crop = {"scaleMode": "STRETCH", "imageTransform": [[0.5, 0, 0.5], [0, 1, 0]]}
    file = figma.add_file(box(fills=[photo("halves") | crop]))
    file.images["halves"] = out.getvalue()
    assert Image.open(BytesIO(render("1:1", file.key))).getpixel((5, 50)) == BLUE


def test_an_oversized_render_is_scaled_down_to_32_megapixels():
    width, height = drawing.size(box(width=80_000), drawing.Export(scale=4))
    assert (width, height) == (160_000, 200)


@needs_shared
@pytest.mark.parametrize(
    ("name", "node_id", "scale"),
    [("files/grid-basic-2026", "1:11", 1), ("nodes/mobile-light-theme-rewrapped", "3212:20168", 2)],
)
def test_a_render_has_the_size_and_roughly_the_tone_of_figmas_own(figma, render, name, node_id, scale):
    ours = Image.open(BytesIO(render(node_id, figma.add_file(CORPUS / f"{name}.json.gz").key, scale=scale)))
    with Image.open(CORPUS / "png" / f"{name.partition('/')[2]}.png") as theirs:
        assert ours.size == theirs.size
        assert ImageStat.Stat(ours).mean == pytest.approx(ImageStat.Stat(theirs.convert("RGBA")).mean, abs=25)
