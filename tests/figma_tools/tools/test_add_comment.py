from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from aicoven.covens.models import Level, Membership
from connections import actions
from connections.sandbox import faults, sample
from figma_tools.gate.posting import SUFFIX
from figma_tools.models import Posting
from tests.agents import Agent, connect


@pytest.fixture
def writer(agent, owner):
    actions.set_level(owner, Level.COMMENT)
    return agent


def posts(figma):
    return sum(request.method == "POST" for request in figma.log)


def saying(figma, words):
    return [comment for comment in figma.sample.comments if comment["message"].startswith(words)]


def pass_minutes(minutes):
    Posting.objects.update(sent_at=timezone.now() - timedelta(minutes=minutes))


def test_a_comment_is_pinned_signed_and_read_back(writer, figma):
    answer = writer.call("add_comment", link=figma.sample.link(sample.MOBILE), message=" Built. ")
    (comment,) = saying(figma, "Built.")
    assert comment["message"] == f"Built.\n\n{SUFFIX}"
    assert comment["client_meta"]["node_id"] == sample.MOBILE
    assert answer["data"]["comment_id"] == comment["id"]
    assert [request.method for request in figma.log][-2:] == ["POST", "GET"]


def test_an_owner_can_turn_the_suffix_off(writer, owner, figma):
    actions.set_signing(owner, signs=False)
    writer.call("add_comment", link=sample.KEY, message="Built.")
    assert saying(figma, "Built.")[0]["message"] == "Built."


def test_a_reply_to_a_reply_joins_its_thread(writer, figma):
    reply = next(comment for comment in figma.sample.comments if comment["parent_id"])
    writer.call("add_comment", link=sample.KEY, message="Built.", reply_to=reply["id"])
    assert saying(figma, "Built.")[0]["parent_id"] == reply["parent_id"]


def test_a_reply_to_nothing_is_not_sent(writer, figma):
    assert writer.fail("add_comment", link=sample.KEY, message="Built.", reply_to="404")["kind"] == "not_found"
    assert posts(figma) == 0


def test_a_pin_inside_an_instance_goes_on_the_instance(writer, figma):
    writer.call("add_comment", link=figma.sample.link(f"I{sample.BUTTON};9:9"), message="Built.")
    assert saying(figma, "Built.")[0]["client_meta"]["node_id"] == sample.BUTTON


def test_on_read_it_is_neither_offered_nor_sent(agent, figma):
    assert "add_comment" not in agent.tool_names()
    assert agent.fail("add_comment", link=sample.KEY, message="Built.")["kind"] == "read_only"
    assert len(figma.log) == 0


def test_another_member_posts_only_while_they_agree(writer, member, figma):
    connect(member, figma.member.token)
    fellow = Agent(member)
    assert fellow.fail("add_comment", link=sample.KEY, message="Built.")["kind"] == "read_only"
    actions.set_agreement(member, agrees=True)
    fellow.call("add_comment", link=sample.KEY, message="Built.")
    assert saying(figma, "Built.")[0]["user"]["id"] == figma.member.id


def test_a_level_lowered_between_two_requests_stops_the_post(writer, owner, figma):
    def lower(*_):
        actions.set_level(owner, Level.READ)
        connection.close()

    figma.on_request("*/comments", lower)
    assert writer.fail("add_comment", link=sample.KEY, message="Built.")["kind"] == "read_only"
    assert posts(figma) == 0


def test_a_member_removed_between_two_requests_is_refused(writer, owner, figma):
    def remove(*_):
        Membership.objects.filter(pk=owner.pk).delete()
        connection.close()

    figma.on_request("*/comments", remove)
    assert writer.fail("add_comment", link=sample.KEY, message="Built.")["kind"] == "unauthenticated"
    assert posts(figma) == 0


def test_a_repeat_within_ten_minutes_returns_the_first(writer, figma):
    first = writer.call("add_comment", link=sample.KEY, message="Built.")["data"]["comment_id"]
    assert writer.call("add_comment", link=sample.KEY, message="Built.")["data"]["comment_id"] == first
    pass_minutes(11)
    assert writer.call("add_comment", link=sample.KEY, message="Built.")["data"]["comment_id"] != first


def test_equal_calls_at_once_post_one_comment(writer, figma):
    def post(_):
        try:
            return writer.call("add_comment", link=sample.KEY, message="Built.")["data"]["comment_id"]
        finally:
            connection.close()

    with ThreadPoolExecutor(5) as pool:
        assert len(set(pool.map(post, range(5)))) == 1
    assert posts(figma) == 1


def test_a_comment_whose_reply_was_lost_is_found_and_not_sent_again(writer, figma):
    figma.fail("*/comments", faults.after_doing(faults.hang_up()), method="POST")
    answer = writer.call("add_comment", link=sample.KEY, message="Built.")
    assert [answer["data"]["comment_id"]] == [comment["id"] for comment in saying(figma, "Built.")]
    assert posts(figma) == 1


def test_a_comment_that_may_still_land_is_unconfirmed_until_it_no_longer_can(writer, figma):
    figma.fail("*/comments", faults.hang_up(), method="POST")
    for _ in range(2):
        assert writer.fail("add_comment", link=sample.KEY, message="Built.")["kind"] == "unconfirmed"
    assert posts(figma) == 1
    pass_minutes(3)
    writer.call("add_comment", link=sample.KEY, message="Built.")
    assert len(saying(figma, "Built.")) == 1


def test_an_older_equal_comment_does_not_pass_for_the_lost_one(writer, figma):
    writer.call("add_comment", link=sample.KEY, message="Built.")
    pass_minutes(11)
    figma.fail("*/comments", faults.hang_up(), method="POST")
    assert writer.fail("add_comment", link=sample.KEY, message="Built.")["kind"] == "unconfirmed"


def test_a_refused_comment_can_be_sent_again_at_once(writer, figma):
    figma.fail("*/comments", faults.error(400, "Bad request"), method="POST")
    assert writer.fail("add_comment", link=sample.KEY, message="Built.")["kind"] == "invalid_request"
    writer.call("add_comment", link=sample.KEY, message="Built.")
    assert len(saying(figma, "Built.")) == 1


def test_a_key_may_post_ten_comments_a_minute(writer, figma):
    for number in range(10):
        writer.call("add_comment", link=sample.KEY, message=f"Note {number}")
    assert writer.fail("add_comment", link=sample.KEY, message="One more")["kind"] == "rate_limited"
    assert posts(figma) == 10


def test_an_unconfirmed_comment_that_landed_is_not_doubled_an_hour_later(writer, figma):
    figma.fail("*/comments", faults.after_doing(faults.hang_up()), method="POST")
    figma.fail("*/comments", faults.html(502), method="GET", skip=1)
    assert writer.fail("add_comment", link=sample.KEY, message="Built.")["kind"] == "unconfirmed"
    pass_minutes(60)
    assert writer.call("add_comment", link=sample.KEY, message="Built.")["data"]["repeated"]
    assert posts(figma) == 1


def test_a_comment_answered_with_an_impossible_id_is_looked_for(writer, figma):
    figma.fail("*/comments", faults.after_doing(faults.reply(200, {"id": "9" * 300})), method="POST")
    answer = writer.call("add_comment", link=sample.KEY, message="Built.")
    assert [answer["data"]["comment_id"]] == [comment["id"] for comment in saying(figma, "Built.")]
