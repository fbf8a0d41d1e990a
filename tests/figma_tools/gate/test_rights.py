"""Keys, runs and memberships are reread before every request."""

from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from aicoven.covens.keys import revoke_key
from aicoven.covens.models import AuditEntry, KeyKind, Membership, Role
from connections.sandbox import sample
from figma_tools.models import Run
from tests.agents import Agent, connect


@pytest.fixture
def loop(agent, owner, member, figma):
    connect(member, figma.member.token)
    Membership.objects.filter(pk=member.pk).update(allows_loops=True)
    figma.log.clear()
    return Agent(owner, kind=KeyKind.LOOP)


def test_a_key_revoked_between_two_requests_stops_the_second(agent, owner, figma):
    def revoke(*_):
        revoke_key(agent.key, actor=owner)
        connection.close()

    figma.on_request("*/meta", revoke)
    assert agent.fail("render_frame", link=figma.sample.link(sample.MOBILE))["kind"] == "unauthenticated"
    assert len(figma.log) == 1
    assert AuditEntry.objects.get(action=AuditEntry.CALL).outcome == "unauthenticated"


def test_an_expired_key_is_refused(agent, owner):
    expired = Agent(owner, expires_at=timezone.now() - timedelta(seconds=1))
    assert "expired" in expired.fail("list_files")["message"]


def test_a_loop_key_acts_as_the_member_that_its_run_names(loop, figma):
    loop.start_run(member="member")
    loop.call("read_comments", link=sample.KEY)
    assert {request.user for request in figma.log} == {figma.member.id}


def test_a_loop_key_needs_a_run(loop, figma):
    assert loop.fail("read_comments", link=sample.KEY)["kind"] == "forbidden"
    assert loop.post("runs", {}).json()["error"]["kind"] == "invalid_request"


def test_a_run_stops_when_its_member_withdraws(loop, member):
    loop.start_run(member="member")
    Membership.objects.filter(pk=member.pk).update(allows_loops=False)
    assert loop.fail("list_files")["kind"] == "forbidden"
    assert loop.post("runs", {"member": "member"}).status_code == 403


def test_a_loop_key_stops_when_its_creator_is_no_longer_an_owner(loop, owner):
    loop.start_run(member="member")
    Membership.objects.filter(pk=owner.pk).update(role=Role.MEMBER)
    assert loop.fail("list_files")["kind"] == "forbidden"


def test_a_loop_key_cannot_name_an_outsider(loop, outsider):
    Membership.objects.filter(pk=outsider.pk).update(allows_loops=True)
    assert loop.post("runs", {"member": "outsider"}).status_code == 403


def test_only_a_loop_key_may_name_a_member(loop, agent):
    assert agent.post("runs", {"member": "member"}).json()["error"]["kind"] == "forbidden"


def test_a_run_belongs_to_the_key_that_made_it(agent, owner):
    other = Agent(owner)
    other.run = agent.start_run()["id"]
    assert other.fail("list_files")["kind"] == "not_found"
    assert other.get(f"runs/{agent.run}/events").status_code == 404
    assert agent.get(f"runs/{agent.run}/events").json()["events"] == []


def test_a_run_expires(agent):
    agent.start_run()
    Run.objects.update(expires_at=timezone.now())
    assert agent.fail("list_files")["kind"] == "not_found"
