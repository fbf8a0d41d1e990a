"""Only what is chosen is reached, and a refusal tells Figma nothing about the file."""

import pytest
from django.db import connection

from aicoven.covens.models import AuditEntry
from connections import actions
from connections.credentials import SignIn
from connections.models import Choice, Connection
from connections.sandbox import faults, sample
from tests.agents import Agent, connect


def meanwhile(figma, path, change):
    """Make a change while Figma is answering a request."""

    def run(*_):
        change()
        connection.close()

    figma.on_request(path, run)


@pytest.fixture
def project_agent(agent, owner, figma):
    Choice.objects.all().delete()
    actions.choose(owner, figma.folder.link)
    figma.log.clear()
    return agent


def test_an_unchosen_file_is_refused_without_a_request(agent, figma):
    assert agent.fail("read_comments", link=figma.add_file().link())["kind"] == "not_chosen"
    assert len(figma.log) == 0


def test_another_covens_choice_does_not_count(agent, outsider, figma):
    connect(outsider, figma.member.token)
    assert Agent(outsider).fail("read_comments", link=sample.KEY)["kind"] == "not_chosen"


def test_a_removed_file_is_refused_on_the_next_request(agent, figma):
    meanwhile(figma, "*/meta", lambda: Choice.objects.all().delete())
    assert agent.fail("render_frame", link=figma.sample.link(sample.MOBILE))["kind"] == "not_chosen"
    assert [request.tier for request in figma.log] == [3]


def test_a_copy_is_refused_once_its_account_stops_serving(agent, figma):
    agent.call("render_frame", link=figma.sample.link(sample.MOBILE))
    meanwhile(figma, "*/meta", lambda: Connection.objects.all().delete())
    assert agent.fail("render_frame", link=figma.sample.link(sample.MOBILE))["kind"] == "not_connected"


def test_a_branch_is_checked_and_read_by_its_own_key(agent, owner, figma):
    branch = figma.add_branch(sample.KEY)
    link = f"https://www.figma.com/proto/{sample.KEY}/branch/{branch.key}/x?node-id={sample.MOBILE.replace(':', '-')}"
    assert agent.fail("render_frame", link=link)["kind"] == "not_chosen"
    actions.choose(owner, link)
    agent.call("render_frame", link=link)
    assert figma.log.count(file=sample.KEY) == 0
    assert figma.log.count(tier=1, file=branch.key) == 1


@pytest.mark.parametrize("link", [f"{sample.KEY}/../../me", f"{sample.KEY}?x=1", "../me", "", 7, None])
def test_a_key_holding_punctuation_is_refused_before_any_request(agent, figma, link):
    assert agent.fail("read_comments", link=link)["kind"] == "invalid_request"
    assert len(figma.log) == 0


def test_a_member_never_uses_a_colleagues_account(agent, member, figma):
    fellow = Agent(member)
    assert fellow.tool_names() == []
    assert fellow.fail("read_comments", link=sample.KEY)["kind"] == "not_connected"
    assert len(figma.log) == 0


def test_the_first_account_that_opens_a_file_is_remembered(agent, member, figma):
    connect(member, figma.outsider.token)
    connect(member, figma.member.token)
    fellow = Agent(member)
    figma.log.clear()
    for _ in range(2):
        fellow.call("read_comments", link=sample.KEY)
    assert [request.status for request in figma.log if request.path.endswith("/comments")][-1] == 200
    assert sum(request.status == 404 for request in figma.log) == 1


def test_a_dead_account_does_not_hide_one_that_works(agent, member, figma):
    token = figma.issue_token(figma.outsider)
    connect(member, token)
    connect(member, figma.member.token)
    figma.revoke(token)
    assert Agent(member).call("read_comments", link=sample.KEY)["data"]["thread_ids"]


def test_a_project_is_listed_once_in_every_call(project_agent, figma):
    for _ in range(2):
        project_agent.call("render_frame", link=figma.sample.link(sample.MOBILE))
    assert figma.log.count("/v2/folders/*") == 2


def test_a_file_moved_out_of_a_project_is_refused_at_once(project_agent, figma):
    project_agent.call("render_frame", link=figma.sample.link(sample.MOBILE))
    figma.sample.folder = figma.add_folder("Elsewhere")
    figma.log.clear()
    assert project_agent.fail("render_frame", link=figma.sample.link(sample.MOBILE))["kind"] == "not_chosen"
    assert figma.log.count(file=sample.KEY) == 0


def test_a_subfolder_is_not_part_of_its_project(project_agent, figma):
    inner = figma.add_file(folder=figma.add_folder("Inner", parent=figma.folder))
    assert project_agent.fail("read_comments", link=inner.key)["kind"] == "not_chosen"


def test_a_failed_listing_fails_the_call_although_a_copy_is_held(project_agent, figma):
    project_agent.call("render_frame", link=figma.sample.link(sample.MOBILE))
    figma.fail("/v2/folders/*", faults.html(502))
    assert project_agent.fail("render_frame", link=figma.sample.link(sample.MOBILE))["kind"] == "unreachable"


def test_the_project_that_last_held_a_file_is_listed_first(project_agent, owner, figma):
    second = figma.add_folder("Second")
    file = figma.add_file(folder=second)
    actions.choose(owner, second.link)
    project_agent.call("read_comments", link=file.key)
    figma.log.clear()
    project_agent.call("read_comments", link=file.key)
    assert [request.path for request in figma.log.matching("/v2/*")] == [f"/v2/folders/{second.id}/files"]


def test_a_sign_in_does_not_reach_projects(project_agent, member, figma):
    grant = figma.sign_in(figma.member)
    sign_in = SignIn(figma.member.id, grant.access_token, grant.refresh_token, grant.expires_in)
    actions.serve_in(member, actions.connect_sign_in(member.user, sign_in))
    assert Agent(member).fail("read_comments", link=sample.KEY)["kind"] == "projects_need_token"
    assert "is not reached" in Agent(member).call("list_files")["text"]


def test_allowed_and_refused_calls_are_events(agent, owner, figma):
    run = agent.start_run()["id"]
    other = figma.add_file()
    agent.call("render_frame", link=figma.sample.link(sample.MOBILE))
    agent.fail("read_comments", link=other.key)
    allowed, refused = AuditEntry.objects.filter(run_id=run, coven=owner.coven, user=owner.user).order_by("id")
    assert (allowed.tool, allowed.file_key, allowed.node_id) == ("render_frame", sample.KEY, sample.MOBILE)
    assert (allowed.version, allowed.outcome, allowed.tier1_requests) == (figma.sample.version, "ok", 1)
    assert allowed.source == f"figma:{figma.owner.handle}"
    assert (refused.file_key, refused.outcome) == (other.key, "not_chosen")
