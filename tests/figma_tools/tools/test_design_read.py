import base64
import io
import re

import pytest
from PIL import Image

from connections import actions
from connections.sandbox import faults, sample
from figma_tools.design.figma import MAX_NESTING
from tests.figma_tools.design.nodes import frame, node, solid, text
from tests.figma_tools.design.reader import Reader


@pytest.fixture
def add(figma, owner, agent):
    def add_chosen_file(tree):
        file = figma.add_file(tree)
        actions.choose(owner, file.link())
        return file

    return add_chosen_file


def read(agent, link, **arguments):
    return agent.call("design_read", link=link, **{"image": False} | arguments)


def long_list(count):
    return frame(
        *(text(f"Item {n}", box=(0, n * 20, 90, 20)) for n in range(count)), id="1:1", box=(0, 0, 90, 20 * count)
    )


def test_the_answer_comes_in_order_with_a_picture(agent, figma):
    answer = agent.call("design_read", link=figma.sample.link(sample.DESKTOP))
    link = f"https://www.figma.com/design/{sample.KEY}?node-id={sample.DESKTOP.replace(':', '-')}"
    parts = ["below depth 3 left out", sample.NAME, f"{link} (version {figma.sample.version})", "\nKey: ", "\nframe "]
    places = [answer["text"].index(part) for part in (*parts, "\nComponents", "\nTokens from variables:")]
    assert places == sorted(places)
    assert answer["data"]["version"] == figma.sample.version
    (picture,) = answer["images"]
    assert max(Image.open(io.BytesIO(base64.b64decode(picture["data"]))).size) <= 1568


def test_the_count_left_out_is_what_a_full_read_adds(agent, add):
    file = add(frame(frame(text("a"), frame(text("b"))), text("gone", visible=False), id="1:1"))
    cut, full = (read(agent, file.link("1:1"), depth=1, full=full)["text"] for full in (False, True))
    assert cut.startswith("3 layers below depth 1 left out: give full: true")
    assert full.startswith("1 hidden layer left out")
    assert len(list(Reader(full).root.walk())) - len(list(Reader(cut).root.walk())) == 3


def test_every_id_printed_can_be_read(agent, figma):
    ids = re.findall(r" #(I?\d+:[\d:;]+\d|\d+:\d+)", read(agent, figma.sample.link(sample.MOBILE), full=True)["text"])
    assert any(";" in node_id for node_id in ids)
    for node_id in ids:
        assert read(agent, f"{figma.sample.link()}?node-id={node_id}")["data"]["node_id"] == node_id
    assert figma.log.count(tier=1) <= 2


def test_pages_fit_begin_with_the_cursor_and_hold_each_layer_once(agent, add):
    pages = agent.pages("design_read", link=add(long_list(3000)).link("1:1"), full=True, max_chars=8000)
    assert all(len(page["text"]) <= 8000 for page in pages)
    assert all(page["next_cursor"] in page["text"].partition("Cite ")[0] for page in pages[:-1])
    texts = [child.text for page in pages for child in Reader(page["text"]).root.children]
    assert texts == [f"Item {n}" for n in range(3000)]
    assert [bool(page["images"]) for page in pages[:2]] == [True, False]


def test_a_cursor_stays_on_the_version_where_it_began(agent, add, figma):
    tree = long_list(100)
    file = add(tree)
    first = read(agent, file.link("1:1"), max_chars=1000)
    figma.edit(file.key, tree["children"][-1]["id"], {"characters": "Edited"})
    rest = read(agent, file.link("1:1"), cursor=first["next_cursor"])
    assert '"Item 99"' in rest["text"]
    assert f"design moved: {first['data']['version']} -> {file.version}" in rest["text"]


def test_a_cursor_past_the_end_is_refused(agent, figma):
    error = agent.fail("design_read", link=figma.sample.link(sample.BUTTON), cursor="9999")
    assert (error["kind"], "cursor" in error["message"]) == ("invalid_request", True)


def test_a_cited_version_is_read_and_says_when_the_design_has_moved(agent, figma):
    link, cited = figma.sample.link(sample.TITLE), figma.sample.version
    assert "design moved" not in read(agent, link, version=cited)["text"]
    current = figma.edit(sample.KEY, sample.TITLE, {"characters": "New words"})
    old = read(agent, link, version=cited)["text"]
    assert old.startswith(f"design moved: {cited} -> {current}")
    assert sample.TITLE_TEXT in old
    assert "New words" in read(agent, link)["text"]


@pytest.mark.parametrize("node_id", [None, sample.SCREENS_PAGE])
def test_a_link_to_a_file_or_a_page_offers_its_frames_those_in_sections_too(agent, figma, node_id):
    answer = agent.call("design_read", link=figma.sample.link(node_id))
    assert "needs a frame's link" in answer["text"].split("\n")[0]
    assert f"node-id={sample.MOBILE.replace(':', '-')}" in answer["text"]
    assert answer["images"] == []


def test_a_plan_without_variables_and_a_failed_read_are_told_apart(agent, figma):
    link = figma.sample.link(sample.DESKTOP)
    figma.fail("*/variables/local", faults.error(500, "Internal error"), times=1)
    assert "the read of variables failed" in read(agent, link)["text"]
    figma.sample.variables = None
    limited = read(agent, link)["text"]
    assert "this plan or token doesn't get variables" in limited
    assert '$"' not in limited


def test_a_frame_without_tokens_says_why_at_one_request_for_the_file(agent, add, figma):
    file = add(long_list(2))
    file.variables = {"variables": {}, "variableCollections": {}}
    for depth in (1, 2):
        assert read(agent, file.link("1:1"), depth=depth)["text"].endswith("none named (variables: none defined).")
    assert figma.log.count("*/variables/local") == 1


def test_a_frame_with_styles_and_no_variable_costs_no_request_for_them(agent, add, figma):
    tree = frame(id="1:1", fills=[solid("FFFFFF")], styles={"fills": "s"})
    file = add({"nodes": {"1:1": {"document": tree, "styles": {"s": {"name": "Paper"}}}}})
    assert read(agent, file.link("1:1"))["text"].endswith('Tokens from styles:\nA "Paper": fill #FFFFFF')
    assert figma.log.count("*/variables/local") == 0


def test_a_failed_picture_is_explained_and_the_text_stands(agent, figma):
    figma.fail("/v1/images/*", faults.rate_limit(120), times=1)
    answer = agent.call("design_read", link=figma.sample.link(sample.TITLE))
    assert re.match("No picture: .*2 minutes", answer["text"])
    assert sample.TITLE_TEXT in answer["text"]


def test_a_run_without_images_is_told_why_and_renders_nothing(agent, figma):
    agent.start_run(images=False)
    assert agent.call("design_read", link=figma.sample.link(sample.TITLE))["text"].startswith("No picture: ")
    assert figma.log.count("/v1/images/*") == 0


def test_a_run_gets_pictures_of_six_frames_and_keeps_render_frames_calls(agent, add):
    file = add(frame(*(frame(id=f"2:{n}", fills=[solid("FF0000")], box=(0, 0, 20, 20)) for n in range(7))))
    agent.start_run()
    answers = [agent.call("design_read", link=file.link(f"2:{n}")) for n in (0, 0, 1, 2, 3, 4, 5, 6, 0)]
    assert [len(answer["images"]) for answer in answers] == [1] * 7 + [0, 1]
    assert "this run has had its 6" in answers[7]["text"]
    assert agent.call("render_frame", link=file.link("2:6"))["images"]


def test_a_very_tall_frame_comes_as_tiles(agent, add):
    file = add(frame(id="1:1", box=(0, 0, 400, 4500), fills=[solid("FF0000")]))
    answer = agent.call("design_read", link=file.link("1:1"))
    assert len(answer["images"]) == 3
    assert "3 tiles" in answer["text"]


def test_the_deepest_nesting_allowed_is_read_twice_over(agent, add):
    def chain(words):
        tree = text(words)
        for _ in range(MAX_NESTING - 1):
            tree = node("FRAME", tree)
        return tree

    answer = read(agent, add(frame(chain("One"), chain("Two"), id="1:1")).link("1:1"), full=True, max_chars=200_000)
    assert answer["text"].count('"Two"') == 1
