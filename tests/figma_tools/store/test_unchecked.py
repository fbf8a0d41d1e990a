"""While the check is limited, content can still be read, and must not be taken for what it isn't."""

import pytest

from aicoven.errors import MissingScope, RateLimited, Unreachable
from connections import actions
from connections.models import Cooldown
from connections.sandbox import faults, sample
from tests.connections.signing_in import offer_sign_in, sign_in
from tests.figma_tools.store.test_metadata import FRAME, paint, picture


def limit_checks(figma):
    figma.fail("*/meta", faults.rate_limit(60))


def test_the_last_known_version_is_asked_for_by_name(read, figma):
    old = read(sample.DESKTOP).version
    figma.edit(sample.KEY, FRAME, {"name": "Edited"})
    limit_checks(figma)
    snapshot = read(FRAME, version=old)
    assert (snapshot.version, snapshot.layer().name) == (old, "Trip / Mobile")


def test_a_picture_is_not_cited_or_kept_under_the_last_known_version(agent, read, figma):
    old = read(sample.DESKTOP).version
    paint(figma)
    limit_checks(figma)
    answer = agent.call("render_frame", link=figma.sample.link(FRAME))
    assert old not in answer["text"]
    Cooldown.objects.all().delete()
    assert picture(agent, figma, "render_frame", version=old) != answer["images"][0]["data"]


def test_a_new_read_stands_in_for_the_check(agent, figma):
    limit_checks(figma)
    answer = agent.call("design_read", link=figma.sample.link(FRAME))
    assert answer["images"]
    assert "WARNING" not in answer["text"]
    assert not any("version" in request.query for request in figma.log)


def test_a_refusal_later_in_the_call_withholds_the_unconfirmed_copy(agent, figma):
    agent.call("design_read", link=figma.sample.link(FRAME), image=False)
    limit_checks(figma)
    figma.sample.users = set()
    assert agent.fail("design_read", link=figma.sample.link(FRAME))["kind"] == "not_found"


def test_variables_that_are_not_found_withhold_the_unconfirmed_copy(agent, read, figma):
    read(FRAME)
    limit_checks(figma)
    figma.sample.users = set()
    assert agent.fail("design_read", link=figma.sample.link(FRAME), image=False)["kind"] == "not_found"


@pytest.mark.parametrize("fault", [faults.error(503), faults.rate_limit(60)])
def test_no_copy_answers_a_refused_sign_in_that_cannot_be_renewed(read, member, figma, settings, fault):
    offer_sign_in(settings, figma)
    sign_in(member, figma, figma.member)
    read(FRAME, member=member)
    figma.remove_app(figma.member)
    figma.fail("/v1/oauth/refresh", fault, times=None)
    for _ in range(2):
        with pytest.raises((Unreachable, RateLimited)):
            read(FRAME, member=member)


def test_no_copy_answers_a_token_that_was_refused_the_content(read, owner, figma):
    read(FRAME)
    actions.connect_token(owner.user, "figma", figma.issue_token(figma.owner, without=["file_content:read"]))
    for node_id in (sample.DESKTOP, FRAME):
        with pytest.raises(MissingScope):
            read(node_id)
