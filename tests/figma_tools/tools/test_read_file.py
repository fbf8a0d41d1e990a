import re

from connections import actions
from connections.sandbox import sample
from tests.figma_tools.design.nodes import frame, text


def test_a_file_is_outlined_with_ids_and_without_styling(agent, figma):
    answer = agent.call("read_file", link=sample.KEY, depth=3)
    assert re.search(rf'\n page "[^"]+" #{sample.SCREENS_PAGE}\n', answer["text"])
    assert re.search(rf'frame "[^"]+" #{sample.DESKTOP} 1280x832 \+\d+', answer["text"])
    assert re.match(r"\d+ layers below depth 3 left out: raise depth, or put an id in the link", answer["text"])
    assert "fill" not in answer["text"]
    assert answer["data"]["version"] == figma.sample.version


def test_a_nodes_link_outlines_just_that_node(agent, figma):
    lines = agent.call("read_file", link=figma.sample.link(sample.TITLE))["text"].split("\n")
    assert lines[-2].startswith("Key: ")
    assert lines[-1].endswith(f': "{sample.TITLE_TEXT}"')


def test_a_call_holds_400_nodes_and_the_cursor_gives_the_rest(agent, figma, owner):
    file = figma.add_file(frame(*(text("x", id=f"2:{n}") for n in range(900)), id="1:1"))
    actions.choose(owner, file.link())
    pages = agent.pages("read_file", link=file.link("1:1"), max_chars=200_000)
    assert pages[0]["text"].startswith("501 more layers: call again with cursor")
    ids = [re.findall(r" #(\d+:\d+)", page["text"]) for page in pages]
    assert [len(each) for each in ids] == [400, 400, 101]
    assert [node_id for each in ids for node_id in each] == ["1:1", *(f"2:{n}" for n in range(900))]


def test_more_than_four_levels_are_refused(agent):
    assert agent.fail("read_file", link=sample.KEY, depth=5)["kind"] == "invalid_request"


def test_a_file_that_has_no_layers_is_unsupported(agent, figma, owner):
    file = figma.add_file(frame(), editor_type="slides")
    actions.choose(owner, file.link())
    assert agent.fail("read_file", link=file.link())["kind"] == "unsupported_file"
