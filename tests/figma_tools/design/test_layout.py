import math

import pytest

from figma_tools.design.describe import Limits, describe
from tests.figma_tools.design.nodes import described, frame, layer_of, line_of, node, text
from tests.figma_tools.design.reader import Reader


def turned(width, height, degrees, centre=(200, 200)):
    """The upright outline that Figma gives for a turned box."""
    cos, sin = abs(math.cos(math.radians(degrees))), abs(math.sin(math.radians(degrees)))
    outline = width * cos + height * sin, width * sin + height * cos
    return (centre[0] - outline[0] / 2, centre[1] - outline[1] / 2, *outline)


@pytest.mark.parametrize("degrees", [18, -18, 90, 145.5, 180])
def test_a_turned_box_has_its_own_size_and_the_angle(degrees):
    box = node("RECTANGLE", box=turned(100, 150, degrees), rotation=math.radians(degrees))
    assert line_of(box) == f"box 100x150@150,125 [rotate {degrees}deg]"


def test_at_45_degrees_the_size_is_said_to_be_the_outline():
    assert "[rotate 45deg; outline-size]" in line_of(node("RECTANGLE", box=turned(10, 30, 45), rotation=math.pi / 4))


def test_a_child_of_a_turned_frame_is_placed_in_that_frame():
    child = node("RECTANGLE", box=(275 - 20 - 10, 150 + 5, 10, 30))
    assert line_of(frame(child, box=turned(100, 150, 90), rotation=math.pi / 2)).endswith("box 30x10@5,20")


def test_a_mirrored_layer_says_so():
    box = node("RECTANGLE", relativeTransform=[[-1, 0, 100], [0, 1, 0]], size={"x": 100, "y": 100})
    assert line_of(box) == "box 100x100 [flip-x]"


@pytest.mark.parametrize(
    ("degrees", "written"), [(180, "rotate 180deg or flip-x"), (90, "rotate 90deg maybe mirrored")]
)
def test_without_paths_a_turn_is_not_passed_off_as_certain(degrees, written):
    description = described(frame(node("VECTOR", rotation=math.radians(degrees))))
    assert f"[{written}]" in description.text
    assert "Figma doesn't say" in description.legend


@pytest.mark.parametrize(("top", "written"), [(10, "; flip-x]"), (70, "; rotate 180deg]")])
def test_a_rows_first_child_tells_a_flip_from_a_half_turn(top, written):
    child = node("RECTANGLE", box=(80, top, 20, 20))
    row = frame(child, box=(0, 0, 100, 100), rotation=math.pi, layoutMode="HORIZONTAL", paddingTop=10)
    assert written in line_of(row)


def stack(height, *children):
    sizing = {"layoutSizingHorizontal": "FILL", "layoutSizingVertical": "HUG"}
    inner = frame(*children, box=(8, 0, 384, height), layoutMode="VERTICAL", itemSpacing=4, **sizing)
    return frame(inner, layoutMode="VERTICAL", horizontalPadding=8, counterAxisSizingMode="FIXED")


@pytest.mark.parametrize(("height", "written"), [(44, " frame ["), (45, " frame h45 [")])
def test_a_size_is_left_out_only_where_hug_or_fill_gives_it_exactly(height, written):
    lines = described(stack(height, *(node("RECTANGLE", box=(8, y, 20, 20)) for y in (0, 24)))).frames[0].lines
    assert lines.split("\n")[1].startswith(written)
    assert Reader(f"Key: \n{lines}").root.children[0].size == (384, height)


def test_a_hugging_layer_whose_children_are_on_the_next_page_keeps_its_height():
    tree = stack(20, node("RECTANGLE", box=(8, 0, 20, 20)), node("RECTANGLE", box=(8, 0, 20, -4)))
    assert " frame h20 [" in described(tree, limits=Limits(layers=3)).text


def test_a_page_without_room_for_parents_gives_the_whole_size():
    root = layer_of(frame(frame()))
    assert describe([root], limits=Limits(parents=0), start=1).frames[0].lines == "frame 400x400"


def test_a_group_does_not_claim_its_childrens_radius():
    assert line_of(node("GROUP", text("a"), cornerRadius=12)).startswith("group 100x100\n")


def test_a_link_whose_destination_is_only_in_the_older_field_keeps_it():
    action = {"type": "NODE", "navigation": "NAVIGATE", "destinationId": None}
    link = text("a", interactions=[{"trigger": {"type": "ON_CLICK"}, "actions": [action]}], transitionNodeID="5:6")
    assert "on click navigate -> #5:6" in line_of(link)


def test_auto_layout_places_its_children_unless_they_are_absolute():
    row = frame(
        node("RECTANGLE", box=(16, 8, 50, 50), layoutSizingHorizontal="FILL", minWidth=20, maxWidth=90),
        node("ELLIPSE", layoutPositioning="ABSOLUTE", constraints={"horizontal": "RIGHT", "vertical": "TOP"}),
        id="1:1",
        layoutMode="HORIZONTAL",
        layoutWrap="WRAP",
        primaryAxisSizingMode="FIXED",
        itemSpacing=-4,
        counterAxisSpacing=6,
        paddingLeft=16,
        paddingRight=16,
        paddingTop=8,
        counterAxisAlignItems="CENTER",
    )
    assert described(row).frames[0].lines.split("\n") == [
        "frame #1:1 400x400 [hug-h row wrap gap -4 row-gap 6 padding 8 16 0 align center]",
        " box 50x50 [fill-w min-w 20 max-w 90]",
        " ellipse 100x100@0,0 [absolute constraints right top]",
    ]


def test_an_old_files_sizing_and_padding_are_read():
    column = frame(node("RECTANGLE", layoutAlign="STRETCH", layoutGrow=1), layoutMode="VERTICAL", horizontalPadding=10)
    assert line_of(column) == "frame 400x400 [hug column padding 0 10]\n  box 100x100 [fill-wh]"


def test_a_grid_gives_its_tracks_and_each_childs_area():
    cell = node("RECTANGLE", gridRowAnchorIndex=1, gridColumnSpan=2)
    grid = frame(cell, layoutMode="GRID", gridColumnsSizing="  160px 1fr", gridRowCount=2, gridColumnGap=12)
    assert line_of(grid) == (
        "frame [grid columns 160px 1fr rows repeat(2,1fr) column-gap 12]\n  box 100x100 [grid-area 2/1/3/3]"
    )


def test_a_layer_clipped_out_of_view_is_marked_once():
    away = frame(node("RECTANGLE", box=(500, 0, 9, 9)), box=(500, 0, 50, 50))
    assert described(frame(away, clipsContent=True)).text.count("clipped-away") == 1


def test_prototype_links_annotations_and_status_are_stated():
    actions = [{"type": "NODE", "navigation": "OVERLAY", "destinationId": "5:6"}, {"type": "BACK"}, None]
    screen = frame(
        interactions=[{"trigger": {"type": "ON_CLICK"}, "actions": actions}],
        annotations=[{"label": "Keep sticky"}],
        devStatus={"type": "READY_FOR_DEV"},
        scrollBehavior="STICKY_SCROLLS",
    )
    assert line_of(screen).endswith(
        '[position sticky; on click overlay -> #5:6, on click back; note "Keep sticky"; status ready-for-dev]'
    )


def test_an_annotation_that_only_pins_properties_is_stated():
    pinned = frame(annotations=[{"properties": [{"type": "width"}, {"type": "fills"}]}])
    assert 'note "(see width, fills)"' in line_of(pinned)


def test_a_connector_names_ends_that_have_their_ids():
    ends = {"connectorStart": {"endpointNodeId": "2:1"}, "connectorEnd": {"position": {"x": 1, "y": 1}}}
    connector = node(
        "CONNECTOR", characters="yes", connectorEndStrokeCap="LINE_ARROW", connectorLineType="CURVED", **ends
    )
    lines = described(frame(node("STICKY", id="2:1", characters="Idea"), connector)).frames[0].lines
    assert 'sticky #2:1 100x100: "Idea"' in lines
    assert '[from #2:1; to nothing line-arrow; path curved]: "yes"' in lines


def test_an_unknown_type_keeps_its_line_and_its_children():
    assert line_of(node("HOLOGRAM", text("Hi"), id="7:7")).startswith("hologram #7:7 100x100\n  text")
