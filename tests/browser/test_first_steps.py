import shlex

import httpx
import pytest
from playwright.sync_api import expect

from aicoven.covens.models import ApiKey
from aicoven.covens.password_links import first_user_link
from connections.sandbox import sample
from tests.browser.conftest import DESKTOP, PHONE, click, sign_in
from tests.conftest import PASSWORD
from tests.pages import url

at_both_widths = pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])


def register(page, username):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Type it again").fill(PASSWORD)
    click(page, "Create Account")


def follow_checklist(page, title):
    step = page.locator("[aria-current=step]")
    expect(step).to_contain_text(title)
    step.get_by_role("link").click()


def connect_a_token(page, token):
    follow_checklist(page, "Connect Figma")
    click(page, "Use a Personal Access Token…", "link")
    page.get_by_label("Personal access token").fill(token)
    click(page, "Connect")


def create_a_key_and_run_its_curl_line(page):
    """Gives the request, to be sent again."""
    click(page, "Overview", "link")
    follow_checklist(page, "Create a key")
    page.get_by_label("Name", exact=True).fill("Laptop")
    click(page, "Create Key")
    expect(page.get_by_text("Waiting for the first call")).to_be_visible()
    click(page, "curl", "tab")
    click(page.get_by_role("tabpanel"), "Copy")
    expect(page.get_by_role("tabpanel")).to_contain_text("Copied")
    _, _, method, address, _, header = shlex.split(page.evaluate("navigator.clipboard.readText()"))

    def send():
        return httpx.request(method, address, headers=[header.split(": ")], trust_env=False, timeout=30)

    assert sample.NAME in send().json()["text"]
    expect(page.get_by_text("It works.")).to_be_visible()
    return send


@at_both_widths
def test_a_new_owner_gets_from_the_first_link_to_the_first_call(new_page, figma, viewport):
    page = new_page(viewport=viewport)
    page.goto(first_user_link())
    register(page, "ada")
    connect_a_token(page, figma.owner.token)
    click(page, "Covens", "link")
    follow_checklist(page, "Create a coven")
    page.get_by_label("Name", exact=True).fill("Acme")
    click(page, "Create Coven")
    follow_checklist(page, "Pick the account")
    click(page, "Serve Here")
    expect(page.get_by_text("Serves here", exact=True)).to_be_visible()
    page.get_by_label("Link to a file or project").fill(figma.sample.link())
    click(page, "Choose")
    expect(page.get_by_role("list", name="Files")).to_contain_text(sample.NAME)
    create_a_key_and_run_its_curl_line(page)

    page.reload()
    expect(page.get_by_role("heading", name="Keys and connected clients")).to_be_visible()
    assert ApiKey.objects.count() == 1

    click(page, "Try it", "link")
    page.get_by_label("Frame link").fill(figma.sample.link(sample.MOBILE))
    click(page, "Read")
    expect(page.get_by_role("img", name="Render of node")).to_be_visible()
    click(page, "Activity", "link")
    click(page, "list_files", "link")
    expect(page.get_by_text("1 call as ada, with the key Laptop")).to_be_visible()


@at_both_widths
def test_an_invited_member_registers_calls_and_is_removed(new_page, agent, owner, figma, viewport):
    owners, theirs = new_page(viewport=viewport), new_page(viewport=viewport)
    sign_in(owners, "owner")
    owners.goto(url("tools:members", owner))
    click(owners, "Invite", "link")
    click(owners, "Create Invitation")

    theirs.goto(owners.locator(".snippet pre").inner_text())
    register(theirs, "bo")
    connect_a_token(theirs, figma.member.token)
    expect(theirs.get_by_text("Serves here")).to_be_visible()
    send = create_a_key_and_run_its_curl_line(theirs)

    click(owners, "Done", "link")
    expect(owners.get_by_role("row").filter(has_text="bo")).to_contain_text(figma.member.handle)
    click(owners, "Manage bo", "link")
    click(owners, "Remove")
    click(owners.get_by_role("dialog"), "Cancel")
    assert send().status_code == 200
    click(owners, "Remove")
    click(owners.get_by_role("dialog"), "Remove")
    expect(owners.get_by_text("Removed bo")).to_be_visible()
    assert send().status_code == 401


def test_the_checklist_shows_the_first_call_arriving(page, agent, owner):
    sign_in(page, "owner")
    page.goto(url("tools:overview", owner))
    expect(page.get_by_text("4 of 5 done")).to_be_visible()
    agent.call("list_files")
    expect(page.get_by_text("5 of 5 done")).to_be_visible()


def test_the_keyboard_skips_the_sidebar_and_moves_between_clients(page, owner):
    sign_in(page, "owner")
    page.goto(url("tools:overview", owner))
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_role("link", name="Connect", exact=True)).to_be_focused()

    page.get_by_role("tab", name="Claude Code").press("ArrowLeft")
    expect(page.get_by_role("tabpanel")).to_contain_text("curl -X POST")
