"""What a key or a run sets holds over both interfaces."""

import pytest

from aicoven.covens.models import Level
from connections import actions
from connections.sandbox import sample
from figma_tools.gate import passage
from tests.agents import Agent
from tests.figma_tools.api.speakers import Speaker


class Rest:
    def __init__(self, agent):
        self.agent, self.tool_names = agent, agent.tool_names

    def text(self, tool, **arguments):
        answer = self.agent.post(f"tools/{tool}", arguments).json()
        return "{kind}: {message}".format(**answer["error"]) if "error" in answer else answer["text"]


@pytest.fixture(params=[Rest, Speaker], ids=["rest", "mcp"])
def over(request, agent):
    return request.param


def is_limited(text):
    return text.startswith("rate_limited: ") and "Try again in" in text


def test_a_keys_rate_is_one_for_both_interfaces_and_its_own(over, owner):
    slow = Agent(owner, calls_per_minute=2)
    assert not any(is_limited(way(slow).text("list_files")) for way in (Rest, Speaker))
    assert is_limited(over(slow).text("list_files"))
    assert not is_limited(over(Agent(owner, calls_per_minute=2)).text("list_files"))


def test_comments_have_a_lower_rate(over, agent, owner, figma, monkeypatch):
    monkeypatch.setitem(passage.SCARCE, "comments", (600, 1))
    actions.set_level(owner, Level.COMMENT)
    texts = [over(agent).text("add_comment", link=figma.sample.link(), message=words) for words in ("One", "Two")]
    assert [is_limited(text) for text in texts] == [False, True]
    assert not is_limited(over(agent).text("list_files"))


def test_renders_have_a_lower_rate_that_stored_ones_do_not_use(over, agent, figma, monkeypatch):
    monkeypatch.setitem(passage.SCARCE, "renders", (600, 1))
    nodes = (sample.BUTTON, sample.BUTTON, sample.ICON)
    texts = [over(agent).text("render_frame", link=figma.sample.link(node)) for node in nodes]
    assert [is_limited(text) for text in texts] == [False, False, True]


def test_a_keys_page_size_is_the_default_and_a_call_may_ask_for_more(over, owner, figma):
    small, arguments = over(Agent(owner, page_chars=1200)), {"link": figma.sample.link(sample.DESKTOP), "full": True}
    assert (
        len(small.text("design_read", **arguments))
        <= 1200
        < len(small.text("design_read", **arguments, max_chars=9000))
    )


def test_a_run_narrows_its_keys_tools_and_never_widens_them(over, owner, figma):
    agent = Agent(owner, tools=["list_files", "read_file"])
    assert over(agent).tool_names() == ["list_files", "read_file"]
    agent.start_run(tools=["list_files", "read_comments"])
    assert over(agent).tool_names() == ["list_files"]
    for tool in ("read_file", "read_comments"):
        assert over(agent).text(tool, link=figma.sample.link()).startswith("forbidden: ")
    assert len(figma.log) == 0
