import pytest

from connections.sandbox import faults, sample
from tests.figma_tools.design.nodes import alias, solid
from tests.node import node_package, run_node

COUNT = 'require("gpt-tokenizer/cjs/encoding/o200k_base").countTokens(JSON.parse(require("fs").readFileSync(0)))'


@pytest.fixture
def link(figma):
    return figma.sample.link(sample.DESKTOP)


@pytest.fixture
def cited(agent, figma, link):
    """A version at which the agent has read the frame."""
    version = agent.call("design_read", link=link, image=False)["data"]["version"]
    figma.log.clear()
    return version


def reword(figma, words="Hello", **options):
    return figma.edit(sample.KEY, sample.TITLE, {"characters": words}, **options)


def test_an_edit_is_told_for_one_file_read(agent, figma, link, cited):
    current = reword(figma)
    for _ in range(2):
        answer = agent.call("diff_design", link=link, since=cited)
    assert f"{cited} -> {current}: 1 layer changed." in answer["text"]
    assert answer["text"].endswith(f'#{sample.TITLE}: text "{sample.TITLE_TEXT}" -> "Hello"')
    edits = [{"property": "text", "before": f'"{sample.TITLE_TEXT}"', "after": '"Hello"'}]
    assert answer["data"]["changes"] == [{"kind": "changed", "node_ids": [sample.TITLE], "edits": edits}]
    assert figma.log.by_tier() == {1: 1, 3: 2}


@pytest.mark.parametrize(
    ("node_id", "change"),
    [
        (sample.BUTTON, {"paddingLeft": 24}),
        (sample.TITLE, {"characters": "A much longer wording than there was before, again and again. " * 20}),
        (sample.TITLE, {"fills": [solid("FF0000")]}),
    ],
)
def test_one_property_costs_under_150_tokens(agent, figma, link, cited, node_id, change):
    node_package("gpt-tokenizer")
    figma.edit(sample.KEY, node_id, change)
    answer = agent.call("diff_design", link=link, since=cited)
    assert answer["data"]["count"] == 1
    assert run_node("-p", COUNT, given=answer["text"]) < 150


def test_an_edit_elsewhere_is_told_only_of_the_whole_file(agent, figma, link, cited):
    figma.edit(sample.KEY, sample.MOBILE, {"name": "Phone"})
    assert agent.call("diff_design", link=link, since=cited)["data"]["changes"] == []
    assert '-> "Phone"' in agent.call("diff_design", link=sample.KEY, since=cited)["text"]


def test_no_change_is_not_claimed_for_outlines_that_figma_never_sent(agent, figma, link, cited):
    figma.edit(sample.KEY, sample.MOBILE, {"name": "Phone"})
    drawn = agent.call("diff_design", link=link, since=cited)
    assert "no change found" in drawn["text"]
    assert "redrawn" in drawn["text"]
    assert drawn["data"]["changed"] is None
    assert "redrawn" in agent.call("design_read", link=link, version=cited, image=False)["text"].split("\n")[0]

    plain = agent.call("diff_design", link=figma.sample.link(sample.TITLE), since=cited)
    assert "redrawn" not in plain["text"]
    assert plain["data"]["changed"] is False


def test_a_list_of_changes_does_not_pass_for_complete_where_there_are_outlines(agent, figma, link, cited):
    reword(figma)
    assert "redrawn" in agent.call("diff_design", link=link, since=cited)["text"]


def test_a_file_that_nobody_touched_has_no_change_even_to_its_outlines(agent, link, cited):
    agent.call("search_design", link=link, query="a second copy, of the whole file")
    answer = agent.call("diff_design", link=link, since=cited)
    assert "redrawn" not in answer["text"]
    assert answer["data"]["changed"] is False


def test_two_past_versions_are_compared(agent, figma, link):
    first, second, _ = (reword(figma, words) for words in ("One", "Two", "Three"))
    answer = agent.call("diff_design", link=link, since=first, until=second)["text"]
    assert 'text "One" -> "Two"' in answer
    assert "Edits made within the cited version can't be seen." in answer


@pytest.mark.parametrize("then_a_version", [False, True])
def test_an_edit_that_kept_the_version_is_found_from_the_earliest_copy(agent, figma, link, cited, then_a_version):
    reword(figma, "Quietly", new_version=False)
    agent.call("design_read", link=link, image=False)
    if then_a_version:
        figma.edit(sample.KEY, sample.MOBILE, {"name": "Phone"})
    assert f'"{sample.TITLE_TEXT}" -> "Quietly"' in agent.call("diff_design", link=link, since=cited)["text"]


def test_without_an_earlier_copy_no_change_is_not_claimed(agent, figma, link):
    answer = agent.call("diff_design", link=link, since=reword(figma, new_version=False))
    assert "can't be ruled out" in answer["text"]
    assert answer["data"]["changed"] is None
    assert figma.log.count(tier=1) == 0


def test_no_change_says_how_far_back_that_is_known(agent, figma, link):
    cited = reword(figma, new_version=False)
    modified = agent.call("design_read", link=link, image=False)["data"]["last_modified"]
    assert f"no change. Edits before {modified} can't" in agent.call("diff_design", link=link, since=cited)["text"]


def test_an_old_copy_never_passes_for_no_change(agent, figma, link, cited):
    reword(figma)
    figma.fail("*/nodes", faults.rate_limit(600))
    assert agent.fail("diff_design", link=link, since=cited)["kind"] == "rate_limited"


def test_content_that_trails_an_edit_is_warned_of(agent, figma, link, cited):
    reword(figma, trailing=True)
    assert agent.call("diff_design", link=link, since=cited)["text"].startswith("WARNING")


def test_a_frame_that_was_removed_or_added_says_so(agent, figma, link, cited):
    later = figma.edit(sample.KEY, sample.SECTION, {"children": []})
    assert agent.call("diff_design", link=link, since=cited)["text"].endswith(": removed.")
    assert ": added" in agent.call("diff_design", link=link, since=later, until=cited)["text"]


def test_an_unknown_version_or_layer_is_named(agent, figma, link, cited):
    reword(figma)
    assert "no version 123" in agent.fail("diff_design", link=link, since="123")["message"]
    assert "layer 77:7" in agent.fail("diff_design", link=figma.sample.link("77:7"), since=cited)["message"]


def test_a_bound_variable_goes_by_its_name(agent, figma, link, cited):
    key = next(key for key, each in figma.sample.variables["variables"].items() if each["name"] == "color/accent")
    figma.edit(sample.KEY, sample.TITLE, {"fills": [solid("9A4A0B", boundVariables={"color": alias(key)})]})
    assert '-> #9A4A0B $"color/accent"' in agent.call("diff_design", link=link, since=cited)["text"]


def test_many_changes_come_in_pages(agent, figma, link, cited):
    def rename(layer):
        layer["name"] = f"Layer {layer['id']}"
        return 1 + sum(rename(child) for child in layer.get("children", ()) if child.get("visible", True))

    count = rename(figma.sample.node(sample.DESKTOP))
    figma.edit(sample.KEY, sample.DESKTOP, rename)
    pages = agent.pages("diff_design", link=link, since=cited, max_chars=2000)
    assert len(pages) > 1
    assert len({key for page in pages for each in page["data"]["changes"] for key in each["node_ids"]}) == count


@pytest.mark.parametrize(("node_id", "verdict"), [(sample.TITLE, "changed"), (sample.MOBILE, "did not change")])
def test_design_moved_says_whether_this_frame_changed_once_that_is_free(agent, figma, link, cited, node_id, verdict):
    current = figma.edit(sample.KEY, node_id, {"name": "Renamed"})
    moved = f"design moved: {cited} -> {current}."
    assert agent.call("design_read", link=link, version=cited, image=False)["text"].startswith(f"{moved}\n")
    assert figma.log.count(tier=1) == 0
    agent.call("design_read", link=link, image=False)
    answer = agent.call("design_read", link=link, version=cited, image=False)["text"]
    assert answer.startswith(f"{moved} This frame {verdict}")
    assert figma.log.count(tier=1) == 1


def test_reading_a_cited_version_tells_of_an_edit_within_it(agent, figma, link, cited):
    reword(figma, new_version=False)
    assert agent.call("design_read", link=link, version=cited, image=False)["text"].startswith("This frame was edited")


def test_content_that_trails_an_edit_is_not_reported_to_a_program_as_unchanged(agent, figma):
    link = figma.sample.link(sample.DESKTOP)
    since = agent.call("design_read", link=link, image=False)["data"]["version"]
    figma.edit(sample.KEY, sample.TITLE, {"characters": "Later"}, trailing=True)
    answer = agent.call("diff_design", link=link, since=since)
    assert (answer["text"].startswith("WARNING"), answer["data"]["changed"]) == (True, None)
