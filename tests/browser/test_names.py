from playwright.sync_api import expect

from aicoven.covens.actions import create_coven
from connections import actions
from tests.browser.conftest import click, sign_in
from tests.pages import url

# Whether the first character of the element's text is drawn to the left of its last.
RUNS_RIGHTWARDS = """element => {
    const text = element.firstChild, range = new Range();
    const left = place => (range.setStart(text, place), range.setEnd(text, place + 1), range.getBoundingClientRect().x);
    return left(0) < left(text.length - 1);
}"""


def test_a_name_reads_in_its_own_direction_and_turns_no_other_words(page, agent, owner, figma):
    for name in ("متجر v2!", "turned \u202edraft"):
        actions.choose(owner, figma.add_file(name=name).link())
    sign_in(page, "owner")
    page.goto(f"/settings/apps/{owner.user.accounts.get().pk}/disconnect/")

    assert not page.get_by_text("متجر v2!", exact=True).evaluate(RUNS_RIGHTWARDS)
    assert page.get_by_role("listitem").filter(has_text="turned").locator("bdi").evaluate(RUNS_RIGHTWARDS)


def test_the_switcher_lists_ones_own_covens_by_name_and_opens_one(page, owner, outsider):
    for name in ("Zebra", "bloom"):
        create_coven(name, user=owner.user)
    sign_in(page, "owner")
    page.goto(url("tools:keys", owner))

    click(page, "Switch coven")
    covens = page.get_by_role("navigation", name="Your covens")
    expect(covens.get_by_role("link")).to_have_text(["Acme", "bloom", "Zebra", "New coven"])
    click(covens, "bloom", "link")

    expect(page.get_by_role("heading", level=1)).to_have_text("bloom")
