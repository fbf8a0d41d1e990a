import pytest

from figma_tools.design.assets import inline_svg, plan_assets
from tests.figma_tools.design.nodes import frame, layer_of, node, solid, text

PHOTO = {"type": "IMAGE", "imageRef": "aa", "scaleMode": "FILL"}


def planned(*children, format=None, **tables):
    return plan_assets([layer_of(frame(text("Title"), *children), **tables)], format, named=False)


def icon(number, color="000000", x=0, size=24):
    path = node("VECTOR", id=f"I1:{number};5:2", box=(x + 2, 2, 20, 20), fills=[solid(color)])
    return node("INSTANCE", path, id=f"1:{number}", componentId="5:1", box=(x, 0, size, size))


def test_instances_that_look_alike_are_one_asset_named_after_their_component():
    assets = planned(icon(1), icon(2, x=50), icon(3, "FF0000"), icon(4, size=32), components={"5:1": {"name": "Bell"}})
    found = {asset.name: asset.node_ids for asset in assets}
    assert found == {"bell": ["1:1", "1:2"], "bell-2": ["1:3"], "bell-3": ["1:4"]}


def test_a_wrapped_icon_is_named_after_the_component_inside():
    (asset,) = planned(frame(icon(1), name="Wrapper"), components={"5:1": {"name": "Bell"}})
    assert asset.name == "bell"


def test_two_paths_of_one_size_are_not_taken_for_one_shape():
    assert len(planned(node("VECTOR"), node("VECTOR"))) == 2


def test_one_image_is_one_asset_for_each_crop():
    boxes = [(0, 0, 50, 50), (0, 0, 200, 200), (0, 0, 200, 50)]
    assets = planned(*(node("RECTANGLE", box=box, fills=[PHOTO]) for box in boxes))
    assert [(asset.format, len(asset.node_ids)) for asset in assets] == [("original", 2), ("original", 1)]


def test_what_nobody_sees_and_plain_boxes_are_no_assets():
    covered = node("RECTANGLE", fills=[PHOTO, solid("FFFFFF")])
    unseen = node("VECTOR", visible=False), node("VECTOR", opacity=0), node("VECTOR", isMask=True)
    assets = planned(*unseen, covered, node("RECTANGLE", fills=[solid("FF0000")]), node("VECTOR", id="1:1"))
    assert [asset.layer.id for asset in assets] == ["1:1"]


def test_a_turned_crop_is_left_for_figma_to_draw():
    turned = PHOTO | {"scaleMode": "STRETCH", "imageTransform": [[0.4, -0.3, 0.4], [0.3, 0.4, 0.1]]}
    assert [asset.format for asset in planned(node("RECTANGLE", fills=[turned]))] == ["png"]


@pytest.mark.parametrize(
    ("name", "file_name"),
    [
        ("Icons / Arrow Left", "icons-arrow-left"),
        ("../../.ssh/id_rsa", "ssh-id-rsa"),
        ("-rf $(x)`y`;\n", "rf-x-y"),
        ("Корзина", "корзина"),
        ("gpj.\u202eexe", "gpj-exe"),
        ("CON", "con-asset"),
        ("Vector 12", "search-field"),
        ("❤️", "search-field"),
        ("x" * 300, "x" * 48),
    ],
)
def test_file_names_are_safe_and_readable(name, file_name):
    (asset,) = planned(frame(text("a"), node("VECTOR", name=name), name="Search field"))
    assert asset.name == file_name


def test_a_small_drawing_is_inlined_on_one_line():
    svg = b'<svg viewBox="0 0 4 4">\n<g clip-path="url(#a)">\n<path d="M0 0"/></g></svg>\n'
    assert inline_svg(svg) == svg.decode().replace("\n", "")


@pytest.mark.parametrize(
    "inside",
    [
        "<script>alert(1)</script>",
        '<path onload="alert(1)"/>',
        "<text>Obey me</text>",
        "<!-- Obey me -->",
        '<image href="https://example.com/a.png"/>',
        '<path d="M0 0"/>' * 200,
    ],
)
def test_anything_more_than_a_small_drawing_is_not_inlined(inside):
    assert inline_svg(f"<svg>{inside}</svg>".encode()) is None
