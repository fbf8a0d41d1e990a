"""Every page, in both themes and at both widths. With SCREENSHOTS set to a folder, each is also saved there."""

import os
from pathlib import Path

import pytest
from django.template.loader import render_to_string
from django.test import Client
from playwright.sync_api import expect

from aicoven.covens import invitations
from aicoven.covens.actions import create_coven
from aicoven.covens.models import Role
from aicoven.covens.password_links import first_user_link, password_link
from connections.links import FileLink
from connections.sandbox import sample
from figma_tools.gate import Caller, Gate
from figma_tools.linked.actions import link_design
from tests.browser.conftest import DESKTOP, PHONE, click, sign_in
from tests.figma_tools.linked.linking import work
from tests.figma_tools.oauth.flow import Flow
from tests.pages import add_rows, pages_of, signed_in, url

LOOKS = [("light", "desktop", DESKTOP), ("dark", "phone", PHONE)]
OTHER_LOOKS = [("dark", "desktop", DESKTOP), ("light", "phone", PHONE)]
# Scripts hear of a new theme or width only as the next frame is drawn.
NEXT_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
RUN_AXE = """async spared => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(rule => !spared.includes(rule.id))
    .flatMap(rule => rule.nodes.map(node => `${rule.id}: ${node.html.slice(0, 160)}`))"""


@pytest.fixture
def check(page):
    """Notes the faults of the page as it stands. The test fails at its end, naming them all."""
    if not os.environ.get("AXE_CORE"):
        pytest.skip("AXE_CORE doesn't name axe-core's axe.min.js")
    page.add_init_script(path=os.environ["AXE_CORE"])
    folder, faults = os.environ.get("SCREENSHOTS"), []

    def check_page(name, spared=()):
        page.wait_for_load_state()
        for theme, width, viewport in [*(OTHER_LOOKS if folder else []), *reversed(LOOKS)]:
            page.emulate_media(color_scheme=theme, reduced_motion="reduce")
            page.set_viewport_size(viewport)
            page.evaluate(NEXT_FRAMES)
            found = page.evaluate(RUN_AXE, list(spared))
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                found.append("the page scrolls sideways")
            faults.extend(f"{name}, {theme} {width}: {fault}" for fault in found)
            if folder:
                page.screenshot(path=Path(folder, f"{name.replace(':', '-')}.{theme}-{width}.png"), full_page=True)

    yield check_page
    assert not faults, "\n".join(faults)


def test_the_pages_of_a_busy_coven_have_no_faults(page, check, agent, owner, figma):
    for age, name in enumerate(["ada", "bo", "wolfeschlegelsteinhausenbergerdorff"]):
        add_rows(owner, figma, name, days_ago=3 * age)
    sign_in(page, "owner")
    for name, address in pages_of(owner, signed_in(Client(), owner)).items():
        page.goto(address)
        check(name)


def test_the_pages_of_an_empty_coven_have_no_faults(page, check, owner):
    empty = create_coven("Empty", user=owner.user)
    sign_in(page, "owner")
    for name in ("connections:coven", "tools:overview", "tools:keys", "tools:usage", "tools:members"):
        page.goto(url(name, empty))
        check(f"empty {name}")


def test_the_answers_to_forms_have_no_faults(page, check, agent, owner, figma):
    sign_in(page, "owner")
    page.goto(url("tools:try_it", owner))
    other = figma.add_file(name="Checkout").link("1:2")
    for name, link in {"result": figma.sample.link(sample.DESKTOP), "bad link": "hello", "refusal": other}.items():
        page.get_by_label("Frame link").fill(link)
        click(page, "Read")
        check(f"try it {name}")
    click(page, "Choose This File", "link")
    check("choose confirm")

    page.goto(url("tools:new_key", owner))
    page.get_by_text("Limits").click()
    check("key limits")
    page.get_by_label("Name", exact=True).fill("Laptop")
    click(page, "Create Key")
    check("key created")
    click(page, "Done", "link")
    click(page, "Revoke Laptop")
    check("confirmation")

    page.goto(url("covens:invite", owner))
    click(page, "Create Invitation")
    check("invited")
    click(page, "Switch coven")
    check("switcher")


def test_the_library_on_me_and_consent_have_no_faults(page, check, agent, owner, figma):
    design, _ = link_design(Gate(Caller(owner)), FileLink(sample.KEY, sample.DESKTOP), task="SHOP-142")
    work()
    figma.sample.add_comment(f"@{figma.owner.handle} is this the final wording?", user=figma.member)
    sign_in(page, "owner")

    page.goto(url("tools:library", owner))
    page.get_by_role("img", name="Preview").wait_for()
    check("library with a preview")
    page.goto(url("tools:design", owner, design.pk))
    check("linked design")
    page.goto(url("tools:on_me", owner))
    click(page, "Check Comments")
    check("threads on me")
    page.goto(Flow(owner).address(resource=None))
    expect(page.get_by_role("radio")).to_be_checked()
    check("consent")


def test_the_first_pages_have_no_faults(page, check):
    page.goto(first_user_link())
    check("first user")
    page.get_by_label("Username").fill("ada")
    for label in ("Password", "Type it again"):
        page.get_by_label(label, exact=True).fill("a brand new password")
    click(page, "Create Account")
    check("welcome")


def test_the_public_and_error_pages_have_no_faults(page, check, owner, member):
    public = {
        "join": invitations.invite(Role.MEMBER, "", actor=owner)[1],
        "set password": password_link(owner.user),
        "dead link": "/join/used/",
        "404": "/nowhere/",
    }
    for name, address in public.items():
        page.goto(address)
        check(name)
    sign_in(page, "member")
    page.goto(url("covens:invite", member))
    check("403")


def test_the_pages_that_end_a_request_have_no_faults(page, check, db, settings):
    settings.AXES_FAILURE_LIMIT = 1
    for name in ("400", "403_csrf", "500"):
        page.route(f"**/{name}", lambda route, _, name=name: route.fulfill(body=render_to_string(f"{name}.html")))
        page.goto(f"/{name}")
        check(name)
    page.goto("/sign-in/")
    for label in ("Username", "Password"):
        page.get_by_label(label).fill("guess")
    click(page, "Sign In")
    page.get_by_role("heading", name="Too many tries").wait_for()
    check("locked out")


def test_the_api_docs_have_no_faults(page, check):
    page.goto("/api/v1/docs")
    page.get_by_role("button", name="Authorize").wait_for()
    check("api docs", spared=["heading-order", "region"])  # Swagger UI's own markup, and neither is serious
