import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aicoven.errors import TooLarge
from figma_tools.design.describe import describe
from figma_tools.design.facts import facts_of
from figma_tools.design.figma import MAX_NESTING, Catalog, parse_layer
from figma_tools.design.figma.wire import Node
from figma_tools.design.tree import needs_variables, top_frames
from tests.figma_tools.design.nodes import alias, frame, layer_of, line_of, node, solid, text


def nested(levels):
    return b'{"type":"FRAME","children":[' * levels + b'{"type":"TEXT","characters":"Deep"}' + b"]}" * levels


def test_the_deepest_nesting_allowed_is_described():
    assert describe([parse_layer(nested(MAX_NESTING), Catalog())]).frames[0].lines.endswith('"Deep"')


@pytest.mark.parametrize("levels", [MAX_NESTING + 1, 2000])
def test_deeper_nesting_is_refused_with_the_limit(levels):
    with pytest.raises(TooLarge, match=str(MAX_NESTING)):
        parse_layer(nested(levels), Catalog())


def test_a_field_of_the_wrong_type_is_named_and_the_rest_is_read():
    odd = node("RECTANGLE", fills=[solid("FF0000")], cornerRadius="mixed", opacity=None)
    assert line_of(odd) == "box 100x100 [fill #FF0000; unreadable cornerRadius]"


_keys = st.sampled_from(["type", "id", "color", "x", "value", "1", "fill", "fontSize", "actions", "trigger", "label"])
_json = st.recursive(
    st.sampled_from([None, True, 0, -1, 2.5, 1e300, "", "SOLID", "GRID", "a\nb"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_keys, inner, max_size=3),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(
    st.dictionaries(st.sampled_from(Node.__struct_encode_fields__), _json, max_size=6), st.sampled_from([None, 0, 1])
)
def test_no_value_in_any_field_fails_the_read(fields, depth):
    odd = text("Hi", characterStyleOverrides=[0, 1]) | fields
    root = layer_of(frame(odd, text("Still here")), depth=depth)
    assert depth == 0 or "Still here" in describe([root]).text
    assert all(facts_of(child) for child in root.children)


def test_an_icon_at_the_last_level_keeps_its_colours():
    icon = node("GROUP", node("GROUP", node("VECTOR", fills=[solid("AA0000")])))
    root = layer_of(frame(icon, frame(text("Deeper"), text("Gone", visible=False))), depth=1)
    assert root.children[1].children == ()
    assert (root.below, root.hidden_below) == (5, 1)
    assert "colors #AA0000" in describe([root]).text


def test_top_frames_include_those_in_sections_and_no_hidden_one():
    section = node("SECTION", node("SECTION", frame(frame(), name="Inner")))
    page = node("CANVAS", frame(name="Top"), frame(visible=False), text("Note"), section, name="Screens")
    frames = top_frames(layer_of(node("DOCUMENT", page)))
    assert [(name, layer.name) for name, layer in frames] == [("Screens", "Top"), ("Screens", "Inner")]


def test_variables_are_noticed_on_a_layer_or_in_a_paint():
    styled, styles = {"fills": [solid("FFFFFF")], "styles": {"fills": "s"}}, {"s": {"name": "Paper"}}
    assert needs_variables(layer_of(frame(frame(boundVariables={"itemSpacing": alias("v")}), **styled), styles=styles))
    assert needs_variables(
        layer_of(frame(frame(strokes=[solid("000000", boundVariables={"color": alias("v")})]), **styled), styles=styles)
    )


def test_without_bindings_variables_are_needed_only_where_no_style_is_listed():
    assert needs_variables(layer_of(frame(text("Plain"))))
    assert not needs_variables(layer_of(frame(text("Styled", styles={"text": "s"})), styles={"s": {"name": "Body"}}))


def test_a_tree_decoded_one_branch_at_a_time_gives_the_same_layers(monkeypatch):
    tree = frame(frame(text("a"), frame(text("b"), box=(5, 5, 9, 9))), text("c"))
    whole = layer_of(tree)
    monkeypatch.setattr("figma_tools.design.figma.layers.MAX_BRANCH_BYTES", 10)
    assert layer_of(tree) == whole


def test_facts_differ_in_just_what_was_edited():
    before = frame(layoutMode="VERTICAL", paddingTop=16, fills=[solid("FFFFFF")])
    old, new = (facts_of(layer_of(tree)) for tree in (before, before | {"paddingTop": 24}))
    assert dict(new.items() - old.items()) == {"padding": "24 0 0"}
