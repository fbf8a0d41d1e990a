import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aicoven.errors import TooLarge
from connections.links import parse_node_id
from connections.sandbox.zeplin.layers import color, fill, group, placed, shape, text
from connections.zeplin.replies import Component, Screen, VariantProperty
from figma_tools.design.describe import describe
from figma_tools.design.facts import facts_of
from figma_tools.design.tree import walk
from figma_tools.design.zeplin import tokens, wire
from figma_tools.design.zeplin.layers import parse_layer
from figma_tools.design.zeplin.nodes import screen_node

SCREEN = Screen("5dbad85a76ea51c1f35b6f69", "Login")
BOX = (10, 20, 400, 100)
STOPS = [{"position": 0, "color": color("FF0000")}, {"position": 1, "color": color("0000FF")}]


def read(*layers, components=(), names=None):
    version = msgspec.convert({"id": "1", "width": 800, "height": 600, "layers": placed(layers, "")}, wire.Version)
    return parse_layer(msgspec.json.encode(screen_node(SCREEN, version, components)), names or {})


def facts(layer, **options):
    return facts_of(read(layer, **options).children[0])


def gradient(**fields):
    return shape("Sky", BOX, "000000", fills=[{"type": "gradient", "gradient": {"color_stops": STOPS} | fields}])


def tokens_of(**reply):
    wrapped = {kind: {name: {"value": value} for name, value in values.items()} for kind, values in reply.items()}
    return tokens.tokens_of(msgspec.convert(wrapped, tokens.Reply))


def test_a_shape_keeps_its_paint_border_effects_and_turn():
    found = facts(
        shape(
            "Card",
            BOX,
            "0B5C8A",
            opacity=0.5,
            blend_mode="multiply",
            border_radius=8,
            rotation=18,
            borders=[{"position": "outside", "thickness": 2, "fill": fill("FF0000")}],
            shadows=[{"type": "inner", "offset_y": 2, "blur_radius": 4, "color": color("000000", 0.2)}],
            blur={"type": "background", "radius": 6},
        )
    )
    assert (found["size"], found["x,y"], found["rotate"]) == ("400x100", "10,20", "-18deg")
    assert (found["fill"], found["stroke"], found["radius"]) == ("#0B5C8A", "2 #FF0000 outside", "8")
    assert (found["opacity"], found["blend"]) == ("0.5", "multiply")
    assert found["effect"] == "backdrop blur(6px), shadow inset 0 2px 4px #00000033"


def test_a_layer_is_placed_in_its_parent_and_on_the_screen():
    inner = read(group("Row", BOX, [shape("Dot", (5, 6, 7, 8), "000000")])).children[0].children[0]
    assert (inner.box.x, inner.box.y, inner.bounds.x, inner.bounds.y) == (5, 6, 15, 26)


@pytest.mark.parametrize("angle", [30, 90, 135, 300])
def test_a_gradients_angle_survives_a_box_that_is_not_square(angle):
    assert facts(gradient(type="linear", angle=angle))["fill"] == f"linear-gradient({angle}deg, #FF0000, #0000FF)"


@pytest.mark.parametrize("fields", [{"type": "linear"}, {"type": "radial", "angle": 0}])
def test_a_gradient_whose_geometry_zeplin_leaves_out_says_so(fields):
    assert facts(gradient(**fields))["unreadable"] == "gradient geometry"


def test_an_unknown_fill_is_named():
    assert "PATTERN" in facts(shape("Wall", BOX, "000000", fills=[{"type": "pattern"}]))["fill"]


def test_a_bold_word_after_an_emoji_is_the_right_word():
    layer = text("Go 🎉 now\u2028or never", BOX, 16, 400, "000000")
    plain = layer["text_styles"][0]["style"]
    spans = [(0, 6, plain), (6, 3, plain | {"font_weight": 700}), (9, 9, plain)]
    layer["text_styles"] = [{"range": {"location": at, "length": size}, "style": style} for at, size, style in spans]
    runs = read(layer).children[0].text.runs
    assert [(run.characters, run.font.weight) for run in runs] == [("Go 🎉 ", 400), ("now", 700), ("\nor never", 400)]


def test_only_text_that_cannot_be_seen_is_marked_unseen():
    uncoloured = text("Plain", BOX, 16, 400, "000000")
    del uncoloured["text_styles"][0]["style"]["color"]
    assert "unseen" not in describe([read(uncoloured)]).frames[0].lines
    assert "unseen" in describe([read(text("Off the screen", (900, 0, 90, 20), 16, 400, "000000"))]).frames[0].lines


def test_a_component_gets_its_variant_only_where_its_name_is_unambiguous():
    large, small = (Component(size, "Button", "", [VariantProperty("Size", size)]) for size in ("L", "S"))
    button = group("Buy", BOX, [], component_name="Button")
    assert read(button, components=[large]).children[0].component.variant == (("Size", "L"),)
    ambiguous = read(button, components=[large, small]).children[0].component
    assert (ambiguous.name, ambiguous.variant) == ("Button", ())


def test_tokens_are_named_only_where_the_value_is_the_same():
    font = {"family": "Inter", "size": 16, "weight": 400, "stretch": 1}
    names = tokens_of(
        colors={"Ink": "rgb(0, 0, 0)", "Text": "rgba(0,0,0,1)", "Veil": "rgba(0, 0, 0, 0.5)", "Odd": "black"},
        text_styles={"Body": {"font": font, "line_height": 24}, "Tight": {"font": font, "line_height": 16}},
    ).names
    body, other = read(text("A", BOX, 16, 400, "000000"), text("B", BOX, 17, 400, "000001"), names=names).children
    assert (body.look.fill_style, body.text.font.style) == ("Ink or Text", "Body")
    assert (other.look.fill_style, other.text.font.style) == ("", "")


def test_spacing_tokens_are_listed_up_to_a_cap_and_having_none_is_said():
    reason = tokens_of(spacing={f"S{size}": size for size in range(52)}).source.reason
    assert reason.endswith('"S49" 49, 2 more')
    assert "no tokens defined" in tokens_of().source.reason


def test_nesting_past_the_limit_is_refused():
    layer = shape("Dot", BOX, "000000")
    for _ in range(201):
        layer = group("Wrap", BOX, [layer])
    with pytest.raises(TooLarge, match="200 deep"):
        read(layer)


sizes = st.integers(-50, 500)
spans = st.fixed_dictionaries({}, optional={"range": st.fixed_dictionaries({"location": sizes, "length": sizes})})
leaves = st.fixed_dictionaries(
    {"rect": st.fixed_dictionaries(dict.fromkeys(("x", "y", "width", "height"), sizes))},
    optional={
        "type": st.sampled_from(["text", "shape", "group", "hologram"]),
        "source_id": st.just("shared"),
        "content": st.text(max_size=8),
        "text_styles": st.lists(spans, max_size=3),
        "fills": st.sampled_from([[{}], gradient(angle=45)["fills"], [{"type": "gradient", "gradient": {}}]]),
        "borders": st.just([{}]),
    },
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.recursive(leaves, lambda inner: st.lists(inner, max_size=3).map(lambda it: group("", BOX, it)), max_leaves=6))
def test_any_sparse_layer_is_described_and_every_id_is_unique_and_accepted(layer):
    screen = read(layer)
    ids = [one.id for one in walk(screen)]
    assert list(dict.fromkeys(map(parse_node_id, ids))) == ids
    assert describe([screen]).frames[0].shown == len(ids)
