"""What Figma's failures become."""

from datetime import timedelta

import pytest
from django.utils import timezone

from connections import actions
from connections.models import Cooldown, Credential
from connections.sandbox import faults, sample

FOUR_DAYS = 4 * 86400


def test_a_long_wait_is_told_at_once_and_not_asked_again(agent, figma):
    figma.fail("*/comments", faults.rate_limit(FOUR_DAYS))
    first = agent.post("tools/read_comments", {"link": sample.KEY})
    assert (first.status_code, first["Retry-After"]) == (429, str(FOUR_DAYS))
    assert "4 days" in first.json()["error"]["message"]
    assert FOUR_DAYS - 60 < agent.fail("read_comments", link=sample.KEY)["retry_after"] <= FOUR_DAYS
    assert figma.log.count("*/comments") == 1


def test_a_wait_ends(agent, figma):
    figma.fail("*/comments", faults.rate_limit(FOUR_DAYS))
    agent.fail("read_comments", link=sample.KEY)
    Cooldown.objects.update(until=timezone.now() - timedelta(seconds=1))
    assert agent.call("read_comments", link=sample.KEY)["data"]["thread_ids"]


def test_one_limited_file_blocks_neither_other_files_nor_other_tiers(agent, owner, figma):
    other = figma.add_file()
    actions.choose(owner, other.link())
    figma.fail("*/comments", faults.rate_limit(FOUR_DAYS))
    agent.fail("read_comments", link=sample.KEY)
    assert agent.call("read_comments", link=other.key)["data"]["thread_ids"] == []
    assert agent.call("render_frame", link=figma.sample.link(sample.MOBILE))["images"]


@pytest.mark.parametrize("fault", [faults.html(200), faults.html(502), faults.cut(), faults.hang_up()])
def test_a_broken_reply_is_unreachable_and_leaves_the_account_alone(agent, figma, fault):
    figma.fail("*/comments", fault, times=None)
    error = agent.fail("read_comments", link=sample.KEY)
    assert error["kind"] == "unreachable"
    assert "<" not in error["message"]
    assert Credential.objects.get().refusal == ""


def test_silence_is_unreachable_at_the_deadline(agent, figma, monkeypatch):
    monkeypatch.setattr("figma_tools.gate.figma.CHECK_SECONDS", 0.2)
    figma.fail("*/meta", faults.silence())
    assert agent.fail("render_frame", link=figma.sample.link(sample.MOBILE))["kind"] == "unreachable"
    assert figma.log.count(tier=1) == 0


def test_a_slides_file_is_unsupported_without_spending_quota(agent, owner, figma):
    slides = figma.add_file(editor_type="slides")
    actions.choose(owner, slides.link())
    assert agent.fail("render_frame", link=slides.link("1:2"))["kind"] == "unsupported_file"
    assert figma.log.count(tier=1) == 0


def test_half_an_emoji_in_a_name_or_a_comment_spoils_nothing_else(agent, figma):
    def with_half_an_emoji(answer):
        body = answer().body.replace(b"Trip / Mobile", rb"Trip \\ud83d \ud83d\ude00 \ud83d")
        return faults.reply(200, body.replace(b"Is the price", rb"\ude00Is the price"))(answer)

    figma.fail("/v1/files/*", with_half_an_emoji, times=None)
    assert r'"Trip \\ud83d 😀 �"' in agent.call("read_file", link=sample.KEY, depth=3)["text"]
    assert "�Is the price" in agent.call("read_comments", link=sample.KEY)["text"]
