"""The main job on real designs: a browser sets up a fresh `aicoven serve`, and a client calls it over REST."""

import base64
import re

import httpx
from playwright.sync_api import expect

from aicoven.cli.demo import settings_for
from benchmarks.harness import installation
from tests.browser.conftest import click
from tests.browser.test_connections import choose
from tests.browser.test_first_steps import register
from tests.corpus import CORPUS, needs_shared

SCREEN = "1043:2073"


def set_up_a_coven(page, log, figma, links):
    """Gives its key."""
    page.goto(re.search(r"http\S+/welcome/\S+", log)[0])
    register(page, "ada")
    click(page.locator("[aria-current=step]"), "Connect", "link")
    click(page, "Sign In with Figma")
    click(page, "Allow access")
    click(page, "Use a Personal Access Token…", "link")
    page.get_by_label("Personal access token").fill(figma.owner.token)
    click(page, "Connect")
    click(page, "Covens", "link")
    page.locator("[aria-current=step]").get_by_role("link").click()
    page.get_by_label("Name", exact=True).fill("Acme")
    click(page, "Create Coven")
    click(page, "Connections", "link")
    click(page, "Serve Here")
    for number, link in enumerate(links, start=1):
        choose(page, link)
        expect(page.get_by_role("list", name="Files").get_by_role("link")).to_have_count(number)
    page.get_by_label("Read and make changes").check()
    click(page, "Save")
    click(page, "Overview", "link")
    page.locator("[aria-current=step]").get_by_role("link").click()
    page.get_by_label("Name", exact=True).fill("Laptop")
    click(page, "Create Key")
    expect(page.get_by_text("Waiting for the first call")).to_be_visible()
    return re.search(r"acv_[\w-]{40,}", page.content())[0]


@needs_shared
def test_a_browser_sets_up_a_fresh_server_and_a_client_uses_the_five_tools(browser, figma):
    screen = figma.add_file(CORPUS / "nodes/case-management-screen-2026.json.gz")
    pitch = figma.add_file(CORPUS / "files/investor-pitch-2023.json.gz")
    with installation(**settings_for(figma)) as place, place.serve("--workers", "1") as server:
        page = browser.new_page()
        key = set_up_a_coven(page, server.log.read_text(), figma, [screen.link(SCREEN), pitch.link()])

        def call(tool, **arguments):
            address, headers = f"{server.url}/api/v1/tools/{tool}", {"Authorization": f"Bearer {key}"}
            return httpx.post(address, json=arguments, headers=headers, timeout=60, trust_env=False).json()

        assert [file["name"] for file in call("list_files")["data"]["files"]] == [screen.name, pitch.name]
        assert pitch.node("0:1")["children"][0]["name"] in call("read_file", link=pitch.link())["text"]
        assert base64.b64decode(call("render_frame", link=screen.link(SCREEN))["images"][0]["data"])[:4] == b"\x89PNG"
        call("add_comment", link=screen.link(SCREEN), message="Built from this frame.")
        assert "Built from this frame." in call("read_comments", link=screen.link())["text"]
        assert call("read_file", link=figma.sample.link())["error"]["kind"] == "not_chosen"

        page.goto(f"{server.url}/settings/apps/")
        click(page, "Disconnect…", "link")
        click(page, "Disconnect")
        expect(page.get_by_text("is disconnected")).to_be_visible()
        page.close()
        assert call("list_files")["error"]["kind"] == "not_connected"
        assert not any((place.data / "store/copies").iterdir())
