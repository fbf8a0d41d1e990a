import pytest
from playwright.sync_api import expect

from connections.models import Account, Credential
from tests.agents import Agent
from tests.browser.conftest import DESKTOP, PHONE, sign_in
from tests.connections.signing_in import offer_sign_in


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def choose(page, link):
    page.get_by_label("Link to a file or project").fill(link)
    click(page, "Choose")


@pytest.mark.parametrize(("host", "viewport"), [("localhost", DESKTOP), ("127.0.0.1", PHONE)])
def test_an_owner_connects_both_ways_chooses_switches_the_level_and_disconnects(
    new_page, live_server, owner, figma, settings, host, viewport
):
    offer_sign_in(settings, figma)
    agent, page = Agent(owner), new_page(viewport=viewport)
    sign_in(page, "owner")
    # A session under the other loopback name only, so that coming back to the wrong one would lose it.
    cookies = [cookie | {"domain": host} for cookie in page.context.cookies()]
    page.context.clear_cookies()
    page.context.add_cookies(cookies)
    page.goto(f"http://{host}:{live_server.thread.port}/covens/{owner.coven_id}/connections/")
    expect(page.get_by_text("agents can open no Figma file")).to_be_visible()

    click(page, "Sign In with Figma")
    click(page, "Allow access")
    expect(page.get_by_text("Serves here")).to_be_visible()
    choose(page, figma.sample.link())
    expect(page.get_by_role("list", name="Files")).to_contain_text(figma.sample.name)
    agent.call("read_comments", link=figma.sample.link())

    choose(page, figma.folder.link)
    expect(page.get_by_text("Projects need a personal access token")).to_be_visible()
    click(page, "Use a Personal Access Token…", "link")
    page.get_by_label("Personal access token").fill(f' "{figma.owner.token}" ')
    click(page, "Connect")
    choose(page, figma.folder.link)
    expect(page.get_by_role("list", name="Projects")).to_contain_text(figma.folder.name)
    assert Credential.objects.get().kind == "token"

    assert agent.fail("add_comment", link=figma.sample.link(), message="Hello")["kind"] == "read_only"
    page.get_by_label("Read and make changes").check()
    click(page, "Save")
    expect(page.get_by_role("switch", name="Let agents post comments as me")).to_be_checked()
    agent.call("add_comment", link=figma.sample.link(), message="Hello")

    click(page, f"Remove {figma.folder.name}")
    click(page.get_by_role("dialog"), "Remove")
    expect(page.get_by_role("list", name="Projects")).to_have_count(0)

    click(page, "Manage Accounts", "link")
    click(page, "Disconnect…", "link")
    expect(page.get_by_text(f"The choice of {figma.sample.name} in Acme")).to_be_visible()
    click(page, "Disconnect")
    expect(page.get_by_text("is disconnected")).to_be_visible()
    assert not Account.objects.exists()
    assert agent.fail("read_comments", link=figma.sample.link())["kind"] == "not_connected"
