"""Which of a member's accounts serves, and what passes from one token to the next."""

import pytest

from connections import actions, config
from connections.models import Choice
from connections.sandbox import faults, sample
from figma_tools.store.models import Copy
from tests.agents import Agent, connect

DECLARED = f"""\
secrets: {{token: "${{ACME_TOKEN}}"}}
design_sources: {{acme: {{vendor: figma, auth: token, owner: member}}}}
covens: {{studio: {{name: Studio, owners: [member], design_sources: [acme], choices: [{sample.KEY}]}}}}
"""


@pytest.fixture
def declared(transactional_db, member, figma, monkeypatch):
    monkeypatch.setenv("ACME_TOKEN", figma.owner.token)
    config.apply(DECLARED.encode())
    return Agent(member.user.memberships.get(coven__slug="studio"))


def test_an_account_that_is_refused_the_content_gives_way_to_one_that_is_not(agent, member, figma):
    connect(member, figma.issue_token(figma.member, without=["file_content:read"]))
    connect(member, figma.owner.token)
    fellow = Agent(member)
    for _ in range(3):
        fellow.call("read_file", link=sample.KEY)
    assert figma.log.count(tier=1) == 2


def test_an_account_that_was_only_limited_is_not_remembered_as_opening_the_file(agent, member, figma):
    connect(member, figma.outsider.token)
    connect(member, figma.member.token)
    fellow = Agent(member)
    figma.fail("*/meta", faults.html(502), times=3)
    fellow.fail("read_file", link=sample.KEY)
    assert "WARNING" not in fellow.call("read_file", link=sample.KEY)["text"]


def test_a_project_closed_to_the_account_takes_its_copies(agent, owner, figma):
    actions.remove_choice(Choice.objects.get(), actor=owner)
    actions.choose(owner, figma.folder.link)
    agent.call("read_file", link=sample.KEY)
    figma.fail("/v2/folders/*", faults.error(404, "Not found"))
    agent.fail("read_file", link=sample.KEY)
    assert not Copy.objects.exists()


def test_a_declared_sources_copies_do_not_pass_to_its_next_token(declared, figma, monkeypatch):
    declared.call("read_file", link=sample.KEY)
    monkeypatch.setenv("ACME_TOKEN", figma.outsider.token)
    figma.fail("*/meta", faults.html(502))
    assert declared.fail("read_file", link=sample.KEY)["kind"] == "unreachable"


def test_a_declared_sources_wait_does_not_pass_to_its_next_token(declared, figma, monkeypatch):
    figma.fail(f"/v1/files/{sample.KEY}", faults.rate_limit(4 * 86400))
    assert declared.fail("read_file", link=sample.KEY)["kind"] == "rate_limited"
    monkeypatch.setenv("ACME_TOKEN", figma.member.token)
    declared.call("read_file", link=sample.KEY)


def test_a_variable_that_is_unset_for_a_while_costs_no_copy(declared, figma, monkeypatch):
    declared.call("read_file", link=sample.KEY)
    monkeypatch.delenv("ACME_TOKEN")
    assert declared.fail("read_file", link=sample.KEY)["kind"] == "reconnect_needed"
    monkeypatch.setenv("ACME_TOKEN", figma.owner.token)
    declared.call("read_file", link=sample.KEY)
    assert figma.log.count(tier=1) == 1
