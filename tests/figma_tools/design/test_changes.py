import copy
import json
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from figma_tools.design.changes import narrow
from figma_tools.design.changes.compare import compare
from figma_tools.design.changes.report import report
from tests.corpus import needs_shared
from tests.figma_tools.design.nodes import frame, node, rgb, solid, text
from tests.figma_tools.design.recordings import trees_in

ROW = {"layoutMode": "HORIZONTAL", "primaryAxisSizingMode": "FIXED", "counterAxisSizingMode": "FIXED"}
RECORDINGS = [
    "nodes/case-management-screen-2026",
    "nodes/cart-grid-cyrillic-rewrapped",
    "nodes/mobile-light-theme-rewrapped",
    "files/investor-pitch-2023",
]


def changes(old, new, **tables):
    catalog = json.dumps(tables).encode()
    return compare(*narrow.narrowed(json.dumps(old).encode(), json.dumps(new).encode(), catalog, catalog))


def lines(old, edit, **tables):
    edit(new := copy.deepcopy(old))
    return [line.text for line in report(changes(old, new, **tables))]


def box(number, x=0, width=10, **fields):
    return node("RECTANGLE", box=(x, 0, width, 10), id=f"1:{number}", name=f"B{number}", **fields)


def every(tree):
    yield tree
    for child in tree.get("children", ()):
        yield from every(child)


def move(tree, x, y=0):
    for each in every(tree):
        if bounds := each.get("absoluteBoundingBox"):
            bounds["x"] += x
            bounds["y"] += y


def widen(tree, extra):
    tree["absoluteBoundingBox"]["width"] += extra


def test_a_frame_moved_on_its_page_has_not_changed():
    assert lines(frame(box(1), frame(box(2))), lambda root: move(root, 500.3, 20)) == []


def test_children_that_moved_with_their_parent_are_not_told():
    old = frame(frame(box(1), box(2), id="1:9", name="Card"))
    assert lines(old, lambda root: move(root["children"][0], 8)) == ['FRAME "Card" #1:9: x,y 0,0 -> 8,0']


def test_what_auto_layout_pushes_or_stretches_is_not_told():
    def edit(root):
        row = root["children"][0]
        row["paddingLeft"] = 24
        widen(row, 8)
        for child in row["children"]:
            move(child, 8)
        move(root["children"][1], 8)
        widen(root["children"][1], -8)

    row = frame(box(1), box(2), id="1:9", name="Row", layoutMode="HORIZONTAL", paddingLeft=16)
    old = frame(row, box(3, 400, 100, layoutGrow=1), **ROW)
    assert lines(old, edit) == ['FRAME "Row" #1:9: padding 0 0 0 16 -> 0 0 0 24']


def test_what_constraints_move_or_stretch_is_not_told():
    def edit(root):
        widen(root, 100)
        move(root["children"][0], 100)
        widen(root["children"][1], 100)

    pinned = (box(number, constraints={"horizontal": pin}) for number, pin in enumerate(["RIGHT", "LEFT_RIGHT"]))
    assert lines(frame(*pinned, id="1:9"), edit) == ['FRAME "" #1:9: size 400x400 -> 500x400']


def test_a_size_that_nothing_inside_explains_is_told():
    old = frame(box(1, layoutGrow=1), **ROW)
    assert lines(old, lambda root: widen(root["children"][0], 5)) == ['RECTANGLE "B1" #1:1: size 10x10 -> 15x10']


def test_moving_a_groups_outermost_child_is_told_of_that_child_alone():
    def edit(root):
        group = root["children"][0]
        group["absoluteBoundingBox"] |= {"x": 80, "width": 80}
        move(group["children"][0], -20)

    old = frame(node("GROUP", box(1, 100), box(2, 150), box=(100, 0, 60, 10)))
    assert lines(old, edit) == ['RECTANGLE "B1" #1:1: x,y on the page 100,0 -> 80,0']


def vector(number, *box, **fields):
    scales = {"horizontal": "SCALE", "vertical": "SCALE"}
    return node("VECTOR", box=box, id=f"1:{number}", name=f"V{number}", constraints=scales, **fields)


def bounds(*box):
    return dict(zip(("x", "y", "width", "height"), box, strict=True))


def beside_another_edit(drawing, edit, **tables):
    """What follows from an edit is told when nothing else is, which would hide a miss."""

    def both(root):
        root["opacity"] = 0.5
        edit(root["children"][0])

    return lines(frame(drawing), both, **tables)[1:]


@pytest.mark.parametrize("kind", ["GROUP", "BOOLEAN_OPERATION"])
def test_a_path_redrawn_wider_is_told_though_its_group_grew_with_it(kind):
    def edit(group):
        widen(group, 4)
        widen(group["children"][0], 4)

    drawing = node(kind, vector(1, 0, 0, 20, 10), vector(2, 5, 10, 5, 10), box=(0, 0, 20, 20))
    assert beside_another_edit(drawing, edit) == ['VECTOR "V1" #1:1: size 20x10 -> 24x10']


def scale(tree, factor):
    for each in every(tree):
        each["absoluteBoundingBox"] = {name: value * factor for name, value in each["absoluteBoundingBox"].items()}


def scalable():
    inner = node("GROUP", vector(2, 5, 10, 5, 10), box=(5, 10, 5, 10))
    return vector(8, 0, 0, 20, 20) | {"type": "GROUP", "children": [vector(1, 0, 0, 20, 10), inner]}


def test_a_group_that_was_scaled_stands_for_its_parts():
    assert beside_another_edit(scalable(), lambda group: scale(group, 2)) == ['GROUP "V8" #1:8: size 20x20 -> 40x40']


def test_a_drawing_that_scaled_with_its_frame_is_not_told():
    icon = frame(scalable(), box=(0, 0, 24, 24), id="1:9")
    assert beside_another_edit(icon, lambda icon: scale(icon, 2)) == ['FRAME "" #1:9: size 24x24 -> 48x48']


@pytest.mark.parametrize(
    ("field", "before", "after", "told"),
    [
        (
            "absoluteRenderBounds",
            bounds(4, 4, 12, 12),
            bounds(4, 3, 12, 13),
            "outline 12x12 at -1,-1 -> 12x13 at -1,-2",
        ),
        ("fillGeometry", [{"path": "M0 0L9 9Z"}], [{"path": "M9 0L0 9Z"}], "outline as it was -> redrawn"),
        (
            "fillOverrideTable",
            {"1": {"fills": [solid("FF0000")]}},
            {"1": {"fills": [solid("0000FF")]}},
            "fillOverrideTable.1.fills.0.color #FF0000 -> #0000FF",
        ),
        ("strokeMiterAngle", 10, 45, "strokeMiterAngle 10 -> 45"),
        (
            "effects",
            [{"type": "NOISE", "density": 0.2}],
            [{"type": "NOISE", "density": 1}],
            "effects.0.density 0.2 -> 1",
        ),
        (
            "fills",
            [{"type": "PATTERN", "sourceNodeId": "4:1"}],
            [{"type": "PATTERN", "sourceNodeId": "4:2"}],
            'fills.0.sourceNodeId "4:1" -> "4:2"',
        ),
    ],
)
def test_what_a_description_leaves_out_is_told_all_the_same(field, before, after, told):
    path = vector(1, 5, 5, 10, 10, **{field: before})
    assert beside_another_edit(path, lambda path: path.update({field: after})) == [f'VECTOR "V1" #1:1: {told}']


def test_a_path_is_not_redrawn_by_a_wider_stroke_a_move_or_a_frame_that_cuts_it():
    def edit(icon):
        stroked, moved, cut = icon["children"]
        stroked |= {"strokeWeight": 4, "absoluteRenderBounds": bounds(3, 3, 14, 14)}
        move(moved, 2)
        moved["absoluteRenderBounds"]["x"] += 2
        widen(icon, -10)
        cut["absoluteRenderBounds"]["width"] -= 5

    paths = [
        node("VECTOR", box=(x, 5, 10, 10), strokes=[solid("000000")], absoluteRenderBounds=bounds(x - 1, 4, 12, 12))
        for x in (5, 20, 84)
    ]
    told = beside_another_edit(frame(*paths, box=(0, 0, 100, 20), clipsContent=True), edit)
    assert [line.split(": ")[1].split()[0] for line in told] == ["size", "stroke", "x,y"]


def test_a_paint_that_is_switched_off_is_not_compared():
    old = box(1, fills=[solid("FF0000", visible=False)])
    assert lines(old, lambda root: root.update(fills=[])) == []


def test_a_pages_colour_is_told_but_not_the_leftover_copy_of_a_frames():
    def edit(page):
        page["backgroundColor"] = rgb("000000")
        page["children"][0]["backgroundColor"] = rgb("000000")

    old = node("CANVAS", frame(backgroundColor=rgb("FFFFFF")), id="0:1", backgroundColor=rgb("FFFFFF"))
    assert lines(old, edit) == ['PAGE "" #0:1: backgroundColor #FFFFFF -> #000000']


def test_another_component_of_the_same_name_is_told():
    def edit(icon):
        icon |= {"componentId": "2:2", "children": [vector(0, 0, 0, 9, 9) | {"id": "I1:8;3:2"}]}

    icon = node("INSTANCE", vector(0, 0, 0, 9, 9) | {"id": "I1:8;3:1"}, id="1:8", componentId="2:1")
    told = beside_another_edit(icon, edit, components={"2:1": {"name": "Close"}, "2:2": {"name": "Close"}})
    assert told == ['INSTANCE "" #1:8: component "Close" #2:1 -> "Close" #2:2']


def test_a_resize_does_not_change_a_gradient():
    handles = [{"x": 0, "y": 0}, {"x": 1, "y": 1}]
    stops = [{"position": at, "color": rgb(color)} for at, color in enumerate(["FF0000", "0000FF"])]
    fill = {"type": "GRADIENT_LINEAR", "gradientHandlePositions": handles, "gradientStops": stops}

    def edit(root):
        widen(root, 30)
        root["opacity"] = 0.5

    assert lines(box(1, fills=[fill]), edit) == ['RECTANGLE "B1" #1:1: opacity 1 -> 0.5; size 10x10 -> 40x10']


def test_only_the_layer_that_was_reordered_is_told():
    old = frame(*map(box, range(1, 6)))
    told = lines(old, lambda root: root["children"].insert(0, root["children"].pop()))
    assert told == ['RECTANGLE "B5" #1:5: order 5 of 5 -> 1 of 5']


def test_an_added_or_removed_layer_stands_for_its_contents():
    def edit(root):
        root["children"] = [frame(box(3), id="1:8", name="New")]

    assert lines(frame(frame(box(1), box(2), id="1:7", name="Old"), id="1:9", name="Home"), edit) == [
        'removed FRAME "Old" #1:7 in "Home" #1:9: with 2 layers inside',
        'added FRAME "New" #1:8 in "Home" #1:9: 400x400, with 1 layer inside',
    ]


def test_a_layer_put_into_another_parent_is_neither_removed_nor_added():
    old = frame(box(1), frame(box(2), id="1:8"), id="1:9")
    told = lines(old, lambda root: root["children"][1]["children"].append(root["children"].pop(0)))
    assert told == ['RECTANGLE "B1" #1:1: parent #1:9 -> #1:8']


def test_hiding_a_layer_is_one_change():
    old = frame(frame(box(1), id="1:8"))
    assert lines(old, lambda root: root["children"][0].update(visible=False)) == ['FRAME "" #1:8: hidden no -> yes']


def test_another_variant_is_told_by_its_values_and_its_words():
    def edit(root):
        root["children"][0] |= {"componentId": "2:2", "children": [text("Stop", id="I1:8;3:2")]}

    components = {f"2:{n}": {"name": f"Size={size}", "componentSetId": "2:0"} for n, size in enumerate("SL", 1)}
    old = frame(node("INSTANCE", text("Go", id="I1:8;3:1"), id="1:8", componentId="2:1"))
    assert lines(old, edit, components=components, componentSets={"2:0": {"name": "Button"}}) == [
        'INSTANCE "" #1:8: property Size S -> L; text inside "Go" -> "Stop"'
    ]


def test_one_word_in_a_long_text_is_shown_in_its_place_and_the_name_that_follows_it_is_not():
    before, after = ("a" * 500 + f" {word} " + "z" * 500 for word in ("cat", "dog"))
    told = lines(text(before, id="1:1", name=before), lambda root: root.update(characters=after, name=after))
    assert told[0].endswith(f': text "…{"a" * 19} cat {"z" * 19}…" -> "…{"a" * 19} dog {"z" * 19}…"')


def test_a_word_made_bold_is_told():
    bold = {"characterStyleOverrides": [0, 0, 0, 1, 1], "styleOverrideTable": {"1": {"fontWeight": 700}}}
    (told,) = lines(text("Go on", id="1:1"), lambda root: root.update(bold))
    assert told.endswith('text runs "Go on" -> "Go " "on"[font 700 16px "Inter"]')


def test_new_words_stay_quoted_and_unseen_ones_are_marked():
    forged = text('x"\nadded FRAME', opacity=0)
    (told,) = lines(frame(box(1)), lambda root: root["children"].append(forged))
    assert "\n" not in told
    assert "(unseen" in told


def test_layers_that_changed_alike_share_a_line():
    old = frame(*(node("RECTANGLE", name="Dot", id=f"1:{number}") for number in range(40)))
    (told,) = lines(old, lambda root: [child.update(cornerRadius=4) for child in root["children"]])
    assert told == 'RECTANGLE "Dot" #1:0 #1:1 #1:2 #1:3 #1:4 and 35 more: radius 0 -> 4'


def test_a_renamed_style_is_an_edit_elsewhere():
    tree = json.dumps(box(1, fills=[solid("FF0000")], styles={"fill": "5:1"})).encode()
    catalogs = (json.dumps({"styles": {"5:1": {"name": name}}}).encode() for name in ("Red", "Danger"))
    assert compare(*narrow.narrowed(tree, tree + b" ", *catalogs)) == []


def test_equal_parts_of_a_large_tree_are_not_read():
    old = frame(frame(*map(box, range(500))), box(501))
    (new := copy.deepcopy(old))["children"][1]["name"] = "Renamed"
    _, after = narrow.narrowed(json.dumps(old).encode(), json.dumps(new).encode(), b"{}", b"{}")
    assert after.root.below == 2


@cache
def recorded_tree(name):
    return bytes(trees_in(name)[0][0])


def visible_pairs(parent):
    for child in parent.get("children", ()):
        if child.get("visible", True):
            yield parent, child
            yield from visible_pairs(child)


def apply(kind, parent, layer):
    """Makes the edit where it fits the layer, and gives what must be found."""
    key, siblings = layer["id"], parent["children"]
    is_free = parent.get("layoutMode", "NONE") == "NONE" and parent["type"] == "FRAME" and not parent.get("rotation")
    if kind == "name":
        layer["name"] = "Renamed by the test"
    elif kind == "opacity":
        layer["opacity"] = 0.37
    elif kind == "text" and layer["type"] == "TEXT" and not any(layer.get("characterStyleOverrides", ())):
        layer["characters"] += "!"
    elif kind == "fill" and layer["type"] in ("FRAME", "RECTANGLE", "VECTOR"):
        layer["fills"] = [solid("ABCDEF")]
    elif kind == "padding" and layer.get("layoutMode", "NONE") != "NONE":
        layer["paddingTop"] = 77
    elif kind == "x,y" and is_free:
        move(layer, 13, -7)
    elif kind == "hidden":
        layer["visible"] = False
    elif kind == "order" and len(siblings) > 2 and siblings.index(layer) > 1:
        siblings.insert(0, siblings.pop(siblings.index(layer)))
    elif kind == "removed":
        siblings.remove(layer)
    elif kind == "added":
        siblings.append(node("ELLIPSE", id=(key := f"new {key}")))
    else:
        return set()
    return {(key, kind)}


KINDS = ["name", "opacity", "text", "fill", "padding", "x,y", "hidden", "order", "removed", "added"]


@needs_shared
@pytest.mark.parametrize("name", RECORDINGS)
@settings(max_examples=20, derandomize=True, deadline=None)
@given(random=st.randoms(use_true_random=True))
def test_random_edits_to_real_frames_are_found_and_nothing_else(name, random):
    old, new = json.loads(recorded_tree(name)), json.loads(recorded_tree(name))
    pairs = [pair for pair in visible_pairs(new) if pair[1]["type"] != "CANVAS"]
    expected, touched = set(), set()
    for kind in random.choices(KINDS, k=6):
        for parent, layer in random.sample(pairs, len(pairs)):
            inside = {each["id"] for each in every(layer)}
            if not inside & touched and (found := apply(kind, parent, layer)):
                expected |= found
                touched |= {parent["id"], layer["id"]}
                # Edits among the same siblings can be told in more than one true way.
                pairs = [pair for pair in pairs if pair[0] is not parent and pair[1]["id"] not in inside]
                break
    if random.random() < 0.5 and new["type"] != "DOCUMENT":
        move(new, 1000, 250)
    found = {
        (change.layer.id, edit)
        for change in changes(old, new)
        for edit in [edit.property for edit in change.edits] or [change.kind]
    }
    assert expected
    assert found == expected


@pytest.mark.parametrize("inner", [None, "opacity", "place"])
def test_a_large_frame_that_only_moved_is_not_read_and_an_edit_inside_it_is_still_told(inner):
    old = frame(frame(*(box(number, x=number) for number in range(2, 300)), id="1:1"))
    new = copy.deepcopy(old)
    move(moved := new["children"][0], 40.5, -7)
    if inner == "opacity":
        moved["children"][-1]["opacity"] = 0.5
    elif inner == "place":
        move(moved["children"][-1], 1)
    assert [change.layer.id for change in changes(old, new)] == ["1:1", *(["1:299"] if inner else [])]
    _, read = narrow.narrowed(json.dumps(old).encode(), json.dumps(new).encode(), b"{}", b"{}")
    assert (read.root.below == 1) == (inner is None)
