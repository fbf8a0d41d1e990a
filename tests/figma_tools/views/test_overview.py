from pytest_django.asserts import assertContains, assertNotContains

from aicoven.covens.actions import allow_loops, create_coven
from connections import actions
from tests.agents import Agent, connect
from tests.pages import signed_in, url


def test_the_checklist_follows_what_is_done(client, transactional_db, owner, figma):
    def current():
        step = signed_in(client, owner).get(url("tools:overview", owner)).context["checklist"].current
        return step and step.title

    assert current() == "Connect Figma"
    connect(owner, figma.owner.token)
    assert current() == "Choose a file"
    actions.choose(owner, figma.sample.link())
    assert current() == "Create a key"
    agent = Agent(owner)
    assert current() == "Make the first call"
    agent.call("list_files")
    assert current() is None


def test_a_new_keys_page_waits_for_that_key_and_through_refusals(client, agent, owner):
    new = Agent(owner)
    address = url("tools:first_call", owner, new.key.pk)
    agent.call("list_files")
    assertContains(signed_in(client, owner).get(address), "Waiting")

    new.fail("read_comments", link="b" * 22)
    assertContains(client.get(address), "not_chosen")
    assertContains(client.get(address), "data-poll")

    new.call("list_files")
    assertContains(client.get(address), "It works")
    assertNotContains(client.get(address), "data-poll")


def test_a_refused_account_is_flagged_on_every_coven_that_it_serves(client, agent, owner, figma):
    second, unserved = create_coven("Second", user=owner.user), create_coven("Third", user=owner.user)
    actions.serve_in(second, owner.user.accounts.get())
    figma.revoke(figma.owner.token)
    agent.fail("read_comments", link=figma.sample.link())

    assertContains(signed_in(client, owner).get("/"), "Needs attention", count=2)
    assertContains(client.get(url("tools:overview", owner)), "needs attention")
    assertContains(client.get(url("tools:keys", second)), "Replace Token")
    assertNotContains(client.get(url("tools:overview", unserved)), "needs attention")


def test_the_members_page_shows_who_is_connected_who_must_reconnect_and_who_agreed(client, agent, owner, member, figma):
    assertContains(signed_in(client, owner).get(url("tools:members", owner)), "Not connected")
    connect(member, figma.member.token)
    allow_loops(member, True)
    figma.revoke(figma.member.token)
    Agent(member).fail("read_comments", link=figma.sample.link())

    page = client.get(url("tools:members", owner))

    for fact in (f"Figma: {figma.owner.handle}", "Figma: needs to reconnect", "Loop keys"):
        assertContains(page, fact, count=1)
    assertContains(client.get(url("tools:overview", owner)), "member needs to reconnect")
