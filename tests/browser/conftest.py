"""A real browser against a live server. A script error or a breach of the content policy fails the test."""

import os
import shutil
from unittest.mock import patch

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import PASSWORD

DESKTOP = {"width": 1280, "height": 860}
PHONE = {"width": 375, "height": 740}

expect.set_options(timeout=30_000)  # for a busy machine; a passing test never waits this long


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    # Playwright runs an event loop in this thread, which Django would take for async code. It lasts for one module
    # only, so that other tests can start loops of their own.
    with patch.dict(os.environ, DJANGO_ALLOW_ASYNC_UNSAFE="1"), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def new_page(browser, live_server, settings):
    """Opens a page with cookies of its own. Takes Playwright's context options, such as `viewport=PHONE`."""
    settings.AICOVEN_URL = live_server.url
    contexts, faults = [], []

    def note(message):
        # Chromium also logs each page that answers 4xx, which tests ask for on purpose.
        refused_page = "status of 4" in message.text and "/static/" not in message.location["url"]
        if message.type == "error" and not refused_page:
            faults.append(message.text)

    def open_page(**options):
        options = {"viewport": DESKTOP, "permissions": ["clipboard-read", "clipboard-write"], **options}
        contexts.append(browser.new_context(base_url=live_server.url, **options))
        page = contexts[-1].new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: faults.append(str(error)))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


def sign_in(page, username):
    page.goto("/sign-in/")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign In").click()
    page.get_by_role("button", name="Sign out").wait_for()


def click(scope, name, role="button"):
    scope.get_by_role(role, name=name).first.click()
