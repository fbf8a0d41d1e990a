import json
import re

import pytest
from django.test import Client

from connections import actions
from connections.sandbox import faults, sample
from tests.corpus import needs_shared, recorded
from tests.figma_tools.design.nodes import frame, node, rgb, solid, text
from tests.figma_tools.design.tokens.sets import RED, awkward, collection, dtcg_tokens, meta, variable


def tokens(agent, format="css", link=sample.KEY, **arguments):
    return agent.call("design_tokens", link=link, format=format, **arguments)


def download(answer):
    return Client().get(answer["data"]["download"]).content.decode()


@pytest.fixture
def styled(agent, owner, figma):
    def styled(styles, *layers):
        listed = {key: {"name": name, "styleType": kind} for key, (name, kind) in styles.items()}
        page = {"id": "0:1", "type": "CANVAS", "children": [frame(*layers)]}
        file = figma.add_file({"document": {"id": "0:0", "type": "DOCUMENT", "children": [page]}, "styles": listed})
        actions.choose(owner, file.link())
        return file.key

    return styled


def test_variables_cost_no_file_read_and_a_repeat_only_the_check(agent, figma):
    answer = tokens(agent)
    assert "from variables" in answer["text"]
    assert '[data-theme="dark"] {' in answer["text"]
    assert "Light=#" in tokens(agent, "text")["text"]
    assert figma.log.by_tier() == {2: 1, 3: 2}


@pytest.mark.parametrize("why", ["this plan or token", "none defined", "read of variables failed"])
def test_without_variables_it_gives_styles_and_says_why(agent, figma, why):
    figma.sample.variables = None if "plan" in why else meta()
    if "failed" in why:
        figma.fail("*/variables/local", faults.html(502))
    answer = tokens(agent)
    assert answer["data"]["source"] == "styles"
    assert why in answer["text"]
    assert re.search(r'--[a-z-]+: .*px/.*px ".+";', answer["text"])


def test_a_style_has_the_value_that_most_of_its_layers_have(agent, figma, styled):
    wearers = [text("a", {"fontSize": size}, styles={"text": "5:1"}) for size in (30, 20, 20)]
    twins = [node("RECTANGLE", fills=[solid(digit * 6)], styles={"fill": f"5:{digit}"}) for digit in "23"]
    key = styled({"5:1": ("Body", "TEXT"), "5:2": ("Ink", "FILL"), "5:3": ("Ink", "FILL")}, *wearers, *twins)
    declared = re.findall(r"--.*;", download(tokens(agent, link=key)))
    assert declared == ["--ink: #222222;", "--ink-2: #333333;", '--body: 20px "Inter";']
    assert figma.log.count(tier=1) == 1


def test_styles_on_no_visible_layer_are_read_from_their_own_nodes_once(agent, figma, styled):
    hidden = frame(node("RECTANGLE", fills=[solid("123456")], styles={"fill": "5:1"}), visible=False)
    key = styled({"5:1": ("Rare", "FILL"), "5:2": ("Lost", "FILL")}, hidden)
    for _ in range(2):
        answer = tokens(agent, link=key)
        assert "--rare: #123456;" in answer["text"]
        assert list(answer["data"]["left_out"].values()) == [["Lost"]]
    assert figma.log.count(tier=1) == 2


def test_a_limit_on_style_nodes_costs_only_those_styles(agent, figma, styled):
    worn = node("RECTANGLE", fills=[solid("123456")], styles={"fill": "5:1"})
    key = styled({"5:1": ("Worn", "FILL"), "5:2": ("Lost", "FILL")}, worn)
    figma.fail("*/nodes", faults.rate_limit(600))
    answer = tokens(agent, link=key)["text"]
    assert "--worn: #123456;" in answer
    assert "Unused styles couldn't be read" in answer


def test_an_effect_gives_a_shadow_and_a_blur_and_an_image_is_named_as_left_out(agent, styled):
    shadow = {"type": "DROP_SHADOW", "color": rgb("000000", 0.5), "offset": {"x": 0, "y": 2}, "radius": 4}
    effects, photo = [shadow, {"type": "BACKGROUND_BLUR", "radius": 32}], {"type": "IMAGE", "imageRef": "ab"}
    layer = node("RECTANGLE", effects=effects, fills=[photo], styles={"effect": "5:1", "fill": "5:2"})
    answer = tokens(agent, "dtcg", styled({"5:1": ("Glass", "EFFECT"), "5:2": ("Photo", "FILL")}, layer))
    assert {path: token["$value"] for path, token in dtcg_tokens(json.loads(answer["text"])).items()} == {
        "effect.glass": [{"color": "#00000080", "offsetX": "0px", "offsetY": "2px", "blur": "4px", "spread": "0px"}],
        "effect.glass-backdrop-blur": "16px",
    }
    assert "Left out, 1 that are empty, or hold an image" in answer["text"]


def test_a_file_with_neither_says_so(agent, styled):
    answer = tokens(agent, "dtcg", styled({}))
    assert "no styles either" in json.loads(answer["text"])["$description"]
    assert answer["data"]["download"] is None


def test_each_page_of_dtcg_is_json_and_together_they_are_the_download(agent, figma):
    figma.sample.variables = awkward()
    pages = agent.pages("design_tokens", link=sample.KEY, format="dtcg", max_chars=1000)
    assert len(pages) > 2
    assert all(len(page["text"]) <= 1000 for page in pages)
    assert all(page["next_cursor"] in page["text"][:120] for page in pages[:-1])
    merged = {path: token for page in pages for path, token in dtcg_tokens(json.loads(page["text"])).items()}
    assert merged == dtcg_tokens(json.loads(download(pages[0])))


def test_pages_of_css_are_whole_rules_and_together_they_are_the_download(agent):
    def declarations(css):
        rules = re.findall(r"^(.*) \{\n((?:  .*\n)+)\}$", css, re.MULTILINE)
        return [(selector, line) for selector, body in rules for line in body.splitlines()]

    pages = agent.pages("design_tokens", link=sample.KEY, format="tailwind", max_chars=1000)
    assert len(pages) > 1
    assert [each for page in pages for each in declarations(page["text"])] == declarations(download(pages[0]))


def test_a_token_longer_than_a_page_is_skipped_with_a_note(agent, figma):
    figma.sample.variables = meta(collection("S", variable("essay", "x" * 3000, kind="STRING"), variable("a", RED)))
    text = "".join(page["text"] for page in agent.pages("design_tokens", link=sample.KEY, max_chars=1000))
    assert "too long for a page" in text
    assert '$"a" #FF0000' in text


def test_a_cursor_ends_when_the_tokens_change(agent, figma):
    cursor = tokens(agent, max_chars=1000)["next_cursor"]
    figma.sample.variables = awkward()
    figma.edit(sample.KEY, sample.TITLE, {"name": "Edited"})
    assert agent.fail("design_tokens", link=sample.KEY, format="css", cursor=cursor)["kind"] == "invalid_request"


def test_a_link_to_an_earlier_version_is_told_that_variables_are_current(agent, figma):
    link = f"{figma.sample.link()}?version-id={figma.sample.version}"
    figma.edit(sample.KEY, sample.TITLE, {"name": "Edited"})
    assert tokens(agent, "text", link)["text"].startswith("These are the current variables")


@pytest.mark.parametrize("odd", [{"name": None}, {"valuesByMode": {"m": 10**400}}])
def test_variables_that_make_no_sense_are_a_failed_read(agent, figma, odd):
    figma.fail("*/variables/local", faults.reply(200, json.dumps({"meta": {"variables": {"a": odd}}}).encode()))
    assert "the read of variables failed" in tokens(agent, "text")["text"]


def test_variables_read_while_the_check_is_rate_limited_cite_no_old_version(agent, figma):
    agent.call("read_file", link=sample.KEY)
    old = figma.sample.version
    figma.edit(sample.KEY, sample.TITLE, {"name": "Edited"})
    figma.fail("*/meta", faults.rate_limit(60))
    assert old not in tokens(agent, "text")["text"]


@needs_shared
def test_every_variable_that_dtcg_lacks_is_named_with_the_cause_in_the_download(agent, figma):
    figma.sample.variables = json.loads(recorded("variables/terrazzo-local"))["meta"]
    answer = tokens(agent, "dtcg")
    left_out = answer["data"]["left_out"]
    names = [name for each in left_out.values() for name in each]
    assert len(names) == 1409 - answer["data"]["count"]
    assert all("Figma didn't send" in reason for reason in left_out)
    told = json.loads(download(answer))["$description"]
    assert [name for name in names if f'"{name}"' not in told] == []
