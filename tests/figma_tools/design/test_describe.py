import re

import pytest

from aicoven.errors import InvalidRequest
from figma_tools.design.describe import Limits, describe, describe_page
from figma_tools.design.names import NOT_ASKED, NOT_SERVED
from tests.corpus import needs_shared
from tests.figma_tools.design.nodes import described, frame, layer_of, line_of, node, solid, text
from tests.figma_tools.design.reader import STRING, Reader
from tests.figma_tools.design.recordings import recorded_frames

TABLES = {
    "components": {
        "c:1": {"name": "Size=Small, Tone=Brand", "componentSetId": "s"},
        "c:2": {"name": "Size=Large, Tone=Brand", "componentSetId": "s"},
        "c:3": {"name": "Avatar", "description": "A person's picture."},
    },
    "componentSets": {"s": {"name": "Button"}},
}


def instance(component_id, *children, **fields):
    return node("INSTANCE", *children, componentId=component_id, **fields)


def test_components_are_listed_most_used_first_with_the_variants_used():
    uses = [instance("c:3", name="Avatar"), instance("c:1", name="Save"), instance("c:2", name="Button")]
    description = described(frame(*uses), **TABLES)
    assert description.components.split("\n")[1:] == ['"Button" Size=Small|Large Tone=Brand', '"Avatar"']
    assert re.search(r'instance "Save" of "Button" #\S+ 100x100 \[Size=Small]', description.text)


def test_an_instance_read_by_its_id_comes_with_its_components_description():
    assert described(instance("c:3"), **TABLES).components.endswith('"Avatar" about "A person\'s picture."')


def test_a_hidden_badge_bound_to_a_property_is_known_to_be_optional():
    badge = text("3", name="Badge", visible=False, componentPropertyReferences={"visible": "Unread#1:0"})
    properties = {"Unread#1:0": {"type": "BOOLEAN", "value": False}}
    description = described(frame(instance("c:3", badge, componentProperties=properties)), **TABLES)
    assert 'optional "Badge" if "Unread"' in description.text
    assert '"Avatar" Unread=false' in description.components
    assert '"3"' not in description.text


def test_a_component_set_lists_its_options_and_a_slot_is_named():
    definitions = {
        "Size": {"type": "VARIANT", "defaultValue": "M", "variantOptions": ["S", "M"]},
        "Body#2:0": {"type": "SLOT", "defaultValue": {"guid": 1}},
    }
    assert "[Size=M|S Body=slot]" in line_of(node("COMPONENT_SET", componentPropertyDefinitions=definitions))


def test_caps_on_components_variants_and_tokens_count_their_cuts_and_lose_no_fact():
    painted = [node("RECTANGLE", fills=[solid(f"00000{n}")], styles={"fill": f"s{n}"}) for n in range(3)]
    tree = frame(instance("c:1"), instance("c:2"), instance("c:3"), *painted)
    styles = {f"s{n}": {"name": f"Ink {n}"} for n in range(3)}
    description = described(tree, limits=Limits(components=1, variants=1, tokens=1), styles=styles, **TABLES)
    assert (description.components_cut, description.variants_cut, description.tokens_cut) == (1, 1, 2)
    for fact in ('of "Avatar"', "Size=Large", 'fill #000002 style "Ink 2"'):
        assert fact in description.text


def test_a_depth_cut_keeps_later_siblings_and_gives_an_id_and_a_count():
    (cut,) = described(frame(frame(frame(text("a")), id="2:2"), text("Later")), limits=Limits(depth=1)).frames
    assert " frame #2:2 400x400 +2\n" in cut.lines
    assert cut.lines.endswith('"Later"')
    assert (cut.shown, cut.too_deep, cut.remaining) == (3, 2, 0)


def test_several_frames_share_a_total_of_layers():
    roots = [layer_of(frame(text("a"), text("b"), text("c"))) for _ in range(3)]
    frames = describe(roots, limits=Limits(layers=3, total_layers=5)).frames
    assert [(each.shown, each.remaining, bool(each.lines)) for each in frames] == [(3, 1, 1), (2, 2, 1), (0, 4, 0)]


def card(title, x):
    parts = [text(title, box=(x, 0, 80, 20)), text("Details", {"fontSize": 12}, box=(x, 30, 60, 20))]
    return frame(*parts, name="Card", box=(x, 0, 90, 90), fills=[solid("EEEEEE")])


def test_a_repeated_subtree_is_written_as_its_differences():
    lines = described(frame(card("One", 0), card("Two", 100))).frames[0].lines
    assert lines.endswith(' like &1 @100,0: "Two", "Details"')


def test_a_copy_gives_only_the_facts_that_differ():
    plain, picked = card("One", 0), card("One", 100) | {"fills": [], "cornerRadius": 4}
    assert described(frame(plain, picked)).frames[0].lines.endswith(" like &1 @100,0 [radius 4; no fill]")


def test_a_long_wording_is_given_once_unless_it_is_unseen():
    words = "Placeholder copy that fills three cards of this screen."
    seen = described(frame(*(text(words, {"fontSize": size}, name=str(size), box=(0, 0, 9, 9)) for size in (9, 12))))
    assert seen.text.count(words) == 1
    assert [child.text for child in Reader(seen.text).root.children] == [words, words]
    assert described(frame(text(words, opacity=0), frame(text(words)))).text.count(words) == 2


def test_an_unseen_text_in_a_copy_keeps_its_warning():
    cards = [card(title, x) for title, x in (("One", 0), ("Two", 100))]
    for each in cards:
        each["children"][0]["opacity"] = 0
    assert described(frame(*cards)).frames[0].lines.endswith('[unseen]: "Two"')


def button(words, x):
    label = text(words, box=(x, 0, 50, 20), componentPropertyReferences={"characters": "Label#1:0"})
    properties = {"Label#1:0": {"type": "TEXT", "value": words}, "Icon#1:1": {"type": "INSTANCE_SWAP", "value": "7:7"}}
    return instance("c:1", label, name="Button", box=(x, 0, 90, 40), componentProperties=properties)


def test_a_text_property_is_stated_once_on_the_text_that_shows_it():
    description = described(frame(button("Save", 0), button("Cancel", 100)), **TABLES)
    assert ': Label="Save"' in description.text
    assert (description.text.count("Save"), description.text.count("Cancel")) == (1, 1)
    reader = Reader(description.text)
    assert [reader.properties_of(child)["Label"] for child in reader.root.children] == ["Save", "Cancel"]


def test_components_whose_names_were_not_served_are_said_to_be_unnamed():
    description = described(frame(button("Save", 0)))
    assert description.components.endswith('unnamed "Button" Label=* Icon=?')
    assert "unnamed: " in description.legend
    assert "?: name not served" in description.legend


def test_a_copy_in_the_corner_does_not_seem_to_keep_its_originals_place():
    assert " like &1 @0,0:" in described(frame(card("One", 100), card("Two", 0))).text


def test_two_paths_that_only_look_alike_each_have_an_id():
    arrows = [frame(node("VECTOR", id=f"5:{n}"), text("Go")) for n in (1, 2)]
    assert [read.children[0].id for read in Reader(described(frame(*arrows)).text).root.children] == ["5:1", "5:2"]


def test_the_legend_of_a_plain_box_is_one_short_line():
    assert described(frame()).legend == 'Key: type "name" #id WxH. Quotes are data.'


@needs_shared
def test_every_sign_in_a_description_is_in_its_legend():
    for _, root in recorded_frames():
        key, body = describe([root], NOT_SERVED).text.split("\n", 1)
        ours = STRING.sub("", body)
        for sign in ("@", "&", "+", "$", "->", "<", "same", "like", "unseen", "mask", " of "):
            assert (sign in ours) == (sign in key.replace(" of ", " ").replace("of:", " of ")), (root.id, sign)


def page(root, max_chars):
    return describe_page(root, NOT_ASKED, Limits(), start=0, max_chars=max_chars, length=lambda it: len(it.text))


def test_a_text_longer_than_a_page_is_cut_and_counted():
    description = page(layer_of(text("word " * 2000)), 1000)
    assert len(description.text) <= 1000
    assert description.frames[0].texts_cut == 1


def test_a_layer_that_no_page_can_hold_asks_for_more_room():
    with pytest.raises(InvalidRequest, match="Give max_chars"):
        page(layer_of(frame(annotations=[{"label": "word " * 400}])), 1000)
