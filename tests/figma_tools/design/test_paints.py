import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from figma_tools.design import css
from figma_tools.design.model import Color, Gradient
from tests.figma_tools.design.nodes import described, frame, line_of, node, rgb, solid


def box(**fields):
    return line_of(node("RECTANGLE", **fields))


def gradient(kind, *handles):
    stops = [{"position": 0, "color": rgb("FF0000")}, {"position": 1, "color": rgb("0000FF", 0.5)}]
    points = [{"x": x, "y": y} for x, y in handles]
    return {"type": f"GRADIENT_{kind}", "gradientHandlePositions": points, "gradientStops": stops}


def progress_in_css(text, point, size):
    """How far from the first stop to the last a browser finds the point to be."""
    match = re.search(r"\(([\d.]+)deg, #\w+(?: (\S+)%)?, #\w+(?: (\S+)%)?\)", text)
    angle, first, last = math.radians(float(match[1])), float(match[2] or 0) / 100, float(match[3] or 100) / 100
    x, y = math.sin(angle), -math.cos(angle)
    along = (point[0] - 0.5) * size[0] * x + (point[1] - 0.5) * size[1] * y
    return (0.5 + along / (abs(size[0] * x) + abs(size[1] * y)) - first) / (last - first)


def test_a_diagonal_gradient_with_handles_inside_a_wide_box_draws_the_same_picture():
    line = box(box=(0, 0, 400, 100), fills=[gradient("LINEAR", (0.25, 0.25), (0.75, 0.75), (0, 0.5))])
    assert "linear-gradient(166deg, #FF0000 25%, #0000FF80 75%)" in line


@settings(derandomize=True, max_examples=60, database=None)
@given(st.floats(0.2, 0.8), st.floats(0, 6.28), st.floats(0.7, 2.4), st.floats(0, 1), st.floats(-0.5, 0.5))
def test_every_point_of_a_linear_gradient_has_its_colour_in_css(start, angle, skew, along, across):
    direction, side = ((0.6 * math.cos(turn), 0.6 * math.sin(turn)) for turn in (angle, angle + skew))
    handles = ((start, start), *((start + x, start + y) for x, y in (direction, side)))
    text = css.gradient(Gradient("linear", handles, ((0, Color("#000000")), (1, Color("#FFFFFF")))), 400, 100)
    point = [start + along * direction[axis] + across * side[axis] for axis in (0, 1)]
    assert progress_in_css(text, point, (400, 100)) == pytest.approx(along, abs=0.02)


@pytest.mark.parametrize(
    ("paint", "written"),
    [
        (gradient("LINEAR", (0.5, 0), (0.5, 1), (0, 0)), "linear-gradient(180deg, #FF0000, #0000FF80)"),
        (gradient("RADIAL", (0.5, 0.5), (0.5, 1), (0.25, 0.5)), "radial-gradient(25% 50% at 50% 50%, #FF0000, "),
        (gradient("RADIAL", (0, 0), (0.5, 0.5), (-0.1, 0.1)), "#0000FF80) turned 45deg"),
        (gradient("ANGULAR", (0.5, 0.5), (1, 0.5), (0.5, 1)), "conic-gradient(from 90deg at 50% 50%, "),
        (solid("102030", opacity=0.4, blendMode="MULTIPLY"), "fill #102030 40% multiply"),
        ({"type": "VIDEO"}, 'fill undescribed "VIDEO"'),
        ({"type": "IMAGE", "scaleMode": "TILE", "scalingFactor": 0.5}, "fill image tile scale(0.5)"),
    ],
)
def test_each_kind_of_paint_is_written(paint, written):
    assert written in box(fills=[paint])


def test_opaque_red_under_opaque_blue_is_blue():
    assert box(fills=[solid("FF0000"), solid("0000FF")]) == "box 100x100 [fill #0000FF]"


def test_a_translucent_colour_over_another_is_the_colour_that_shows():
    assert "[fill #333333]" in box(fills=[solid("FFFFFF"), solid("000000", opacity=0.8)])


def test_a_tint_over_an_image_keeps_both_and_the_id_to_export():
    fills = [{"type": "IMAGE", "imageRef": "a"}, solid("000000", opacity=0.2), solid("FF0000", visible=False)]
    assert box(id="4:2", fills=fills) == "box #4:2 100x100 [fill #000000 20% over image cover]"


def test_an_image_cropped_to_its_right_half_says_so():
    crop = {"type": "IMAGE", "scaleMode": "STRETCH", "imageTransform": [[0.5, 0, 0.5], [0, 1, 0]]}
    description = described(frame(node("RECTANGLE", fills=[crop])))
    assert "fill image crop(50% 0% 50% 100%)" in description.text
    assert "crop(x y w h)" in description.legend


def test_a_blur_is_halved_and_a_blur_of_nothing_is_nothing():
    assert "blur(16px)" in box(effects=[{"type": "LAYER_BLUR", "radius": 32}])
    assert box(effects=[{"type": "LAYER_BLUR", "radius": 0}]) == "box 100x100"


def test_shadows_are_css_and_unknown_effects_are_named():
    shadow = {"type": "INNER_SHADOW", "color": rgb("000000", 0.2), "offset": {"x": 0, "y": 2}, "radius": 4, "spread": 1}
    assert 'effect undescribed "GLASS", shadow inset 0 2px 4px 1px #00000033' in box(
        effects=[shadow, {"type": "GLASS"}]
    )


def test_a_stroke_on_one_side_wins_over_the_common_weight():
    sides = {"top": 0, "right": 0, "bottom": 2, "left": 0}
    line = box(strokes=[solid("111111")], strokeWeight=1, individualStrokeWeights=sides, strokeDashes=[4, 2])
    assert "stroke 0 0 2 #111111 dash(4 2)" in line


def test_a_pills_radius_is_a_usual_figure():
    assert "radius 9999]" in box(cornerRadius=35791400)


def test_a_plain_rectangle_alone_in_its_group_is_a_styled_box():
    rectangle = node("RECTANGLE", fills=[solid("0055FF")], strokes=[solid("000000")], cornerRadius=8)
    assert line_of(node("GROUP", rectangle)) == "group 100x100\n  box [fill #0055FF stroke 1 #000000 radius 8]"


def path(digits="111111", size=10):
    return node("VECTOR", box=(0, 0, size, size), fills=[solid(digits)])


def test_an_icon_is_one_line_with_its_id_and_its_main_colour_first():
    icon = node("FRAME", path("AA0000", 4), path("00BB00", 20), id="3:1", name="Bell", box=(0, 0, 24, 24))
    assert line_of(icon) == 'icon "Bell" #3:1 24x24 [colors #00BB00, #AA0000]'


def test_an_icon_read_by_its_own_id_shows_its_parts():
    assert described(node("FRAME", path(), path("222222", 4))).frames[0].shown == 3


@pytest.mark.parametrize(
    "button",
    [
        node("FRAME", path(), fills=[solid("0055FF")], cornerRadius=8),
        node("GROUP", node("RECTANGLE", fills=[solid("0055FF")], cornerRadius=8), path()),
    ],
)
def test_a_button_around_a_glyph_keeps_its_own_styling(button):
    line = line_of(button)
    assert "fill #0055FF radius 8" in line
    assert "vector #" in line


def test_a_rule_drawn_with_the_pen_is_a_line_with_its_stroke():
    rule = node("VECTOR", box=(0, 0, 300, 0), strokes=[solid("CCCCCC")], strokeWeight=2)
    assert "line 300x0 [stroke 2 #CCCCCC]" in line_of(node("GROUP", rule, box=(0, 0, 300, 2)))
