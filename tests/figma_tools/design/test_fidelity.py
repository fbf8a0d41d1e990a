import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from figma_tools.design.describe import Limits, describe, describe_page
from figma_tools.design.figma import parse_layer
from figma_tools.design.names import NOT_SERVED
from figma_tools.design.tree import walk
from tests.corpus import needs_shared
from tests.figma_tools.design.fidelity import assert_faithful
from tests.figma_tools.design.nodes import frame, layer_of, node, solid, text
from tests.figma_tools.design.reader import Reader
from tests.figma_tools.design.recordings import NAMES, recorded_frames, roots_in, trees_in


@needs_shared
def test_every_recorded_frame_can_be_rebuilt_from_its_text():
    frames = [layer for _, layer in recorded_frames()]
    assert len(frames) > 150
    for layer in frames:
        assert_faithful(describe([layer], NOT_SERVED).text, layer)


@needs_shared
@pytest.mark.parametrize("name", NAMES)
def test_a_whole_recording_can_be_rebuilt_and_has_no_unreadable_field(name):
    for root in roots_in(name):
        assert_faithful(describe([root]).text, root)
        assert not any(layer.extras.unread for layer in walk(root))


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("#112233", "#112234"),
        ("100x100", "100x101"),
        ("@5,", "@6,"),
        ("16px", "17px"),
        (" radius 4", ""),
        ("Hi", "Ho"),
    ],
)
def test_the_comparison_notices_a_wrong_or_missing_fact(true, false):
    layer = layer_of(frame(node("RECTANGLE", fills=[solid("112233")], cornerRadius=4), text("Hi", box=(5, 0, 9, 9))))
    with pytest.raises(AssertionError):
        assert_faithful(describe([layer]).text.replace(true, false), layer)


@needs_shared
@pytest.mark.parametrize("depth", [1, 3])
def test_a_parse_that_stops_at_a_depth_counts_what_it_leaves(depth):
    for name in ("files/figmagic-design-system-2022", "nodes/case-management-screen-2026"):
        ((json, catalog),), (whole,) = trees_in(name), roots_in(name)
        shallow = parse_layer(json, catalog, depth=depth)
        assert (shallow.below, shallow.hidden_below) == (whole.below, whole.hidden_below)
        assert len(list(walk(shallow))) < whole.below
        cut, uncut = (describe([layer], limits=Limits(depth=depth)).frames[0] for layer in (shallow, whole))
        assert (cut.shown, cut.too_deep) == (uncut.shown, uncut.too_deep)


def in_order(reader):
    return [(read.kind, read.size, read.at or (0, 0), read.text) for read in reader.root.walk() if not read.is_context]


@needs_shared
@pytest.mark.parametrize(("max_chars", "depth"), [(2500, None), (9000, None), (2000, 3)])
def test_pages_stand_alone_and_hold_every_layer_exactly_once(max_chars, depth):
    root = next(layer for _, layer in recorded_frames() if layer.id == "0:268")
    limits, start, pages = Limits(depth=depth), 0, []
    while start is not None:
        page = describe_page(root, NOT_SERVED, limits, start=start, max_chars=max_chars, length=lambda it: len(it.text))
        pages.append(page.text)
        start = page.frames[0].next_start
    assert len(pages) > 1
    assert max(map(len, pages)) <= max_chars
    whole = in_order(Reader(describe([root], NOT_SERVED, limits).text))
    assert [layer for page in pages for layer in in_order(Reader(page))] == whole


@needs_shared
@pytest.mark.parametrize("node_id", ["1043:2073", "281:12205", "281:7179", "0:1175"])
def test_the_smallest_pages_get_through_deep_and_busy_frames(node_id):
    root = next(layer for _, layer in recorded_frames() if layer.id == node_id)
    start, shown = 0, 0
    while start is not None:
        page = describe_page(root, NOT_SERVED, Limits(), start=start, max_chars=780, length=lambda it: len(it.text))
        start, shown = page.frames[0].next_start, shown + len(in_order(Reader(page.text)))
    assert shown == describe([root]).frames[0].shown


# Few values, so that layers often repeat each other in part.
_sizings = st.sampled_from(["FIXED", "HUG", "FILL"])
_fields = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["", "Card", 'a "b" [c]; &1\nlike &2']),
        "box": st.sampled_from([(0, 0, 40, 40), (8, 0, 40, 40), (0, 0, 12.5, 7), (0, 0, 80, 40)]),
        "fills": st.sampled_from([[], [solid("FF0000")], [solid("00FF00", opacity=0.5)]]),
        "layoutSizingHorizontal": _sizings,
        "layoutSizingVertical": _sizings,
        "layoutPositioning": st.sampled_from(["AUTO", "AUTO", "ABSOLUTE"]),
        "cornerRadius": st.sampled_from([0, 4]),
    }
)
_leaves = st.builds(lambda kind, fields: node(kind, **fields), st.sampled_from(["RECTANGLE", "VECTOR"]), _fields)
_words = st.sampled_from(["One", "Two, too", "", "A wording so long that it is worth a name."])
_texts = st.builds(lambda words, fields: text(words, {"lineHeightPx": 40}, **fields), _words, _fields)


@st.composite
def _varied(draw, tree):
    changes = draw(_fields) if draw(st.integers(0, 3)) == 0 else {}
    box = changes.pop("box", tuple(tree["absoluteBoundingBox"].values()))
    if "characters" in tree:
        changes |= {"characters": draw(_words)}
    children = [draw(_varied(child)) for child in tree.get("children", [])]
    return tree | node(tree["type"], *children, box=box, name=tree["name"]) | changes


@st.composite
def _with_repeats(draw, parts):
    children = draw(st.lists(parts, min_size=1, max_size=2))
    repeats = [draw(_varied(child)) for child in children for _ in range(draw(st.integers(0, 2)))]
    return frame(
        *children, *repeats, **draw(_fields), layoutMode=draw(st.sampled_from(["NONE", "VERTICAL", "HORIZONTAL"]))
    )


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(_with_repeats(_with_repeats(_with_repeats(_leaves | _texts) | _texts)))
def test_copies_within_copies_rebuild_exactly(tree):
    layer = layer_of(tree)
    assert_faithful(describe([layer]).text, layer)


@st.composite
def _instances(draw):
    words, tone = draw(_words), draw(st.sampled_from(["c:1", "c:2", "c:3"]))
    label = text(words, visible=draw(st.booleans()), componentPropertyReferences={"characters": "Label#1:0"})
    properties = {
        "Label#1:0": {"type": "TEXT", "value": words},
        "On#1:1": {"type": "BOOLEAN", "value": draw(st.booleans())},
    }
    name = draw(st.sampled_from(["Chip", "Mine"]))
    return node("INSTANCE", label, text("More"), name=name, componentId=tone, componentProperties=properties)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(_instances() | _instances().map(frame), max_size=6))
def test_every_instances_properties_can_be_rebuilt(instances):
    variants = {f"c:{n}": {"name": f"Tone={n}", "componentSetId": "s"} for n in (1, 2)}
    layer = layer_of(
        frame(*instances), components=variants | {"c:3": {"name": "Mine"}}, componentSets={"s": {"name": "Chip"}}
    )
    assert_faithful(describe([layer]).text, layer)
