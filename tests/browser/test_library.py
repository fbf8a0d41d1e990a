from playwright.sync_api import expect

from connections.sandbox import sample
from tests.browser.conftest import PHONE, click, sign_in
from tests.figma_tools.linked.linking import chosen_file, link, node, work
from tests.figma_tools.linked.linking import page as canvas
from tests.pages import url


def test_a_member_links_a_design_watches_its_import_and_unlinks_it(page, agent, owner, figma):
    sign_in(page, "owner")
    page.goto(url("tools:library", owner))
    page.get_by_label("Link", exact=True).fill(figma.sample.link(sample.MOBILE))
    page.get_by_label("Task").first.fill("SHOP-142")
    click(page, "Link Design")
    expect(page.get_by_text("Waiting to start")).to_be_visible()

    work()
    expect(page.get_by_role("img", name="Preview")).to_be_visible(timeout=20_000)
    expect(page.get_by_role("link", name="Trip / Mobile")).to_be_visible()
    figma.edit(sample.KEY, sample.TITLE, {"characters": "New wording"})
    page.reload()
    expect(page.get_by_text("Moved")).to_be_visible(timeout=20_000)

    click(page, "Unlink")
    click(page.get_by_role("dialog"), "Unlink")
    expect(page.get_by_text("No linked designs yet")).to_be_visible()


def test_a_file_is_checked_once_for_all_its_cards_and_only_when_one_comes_into_sight(new_page, agent, owner, figma):
    oldest = chosen_file(figma, owner, canvas("0:1", "Page", [node("1:1")]))
    link(agent, oldest.link("1:1"))
    for number in range(5):
        link(agent, figma.sample.link(sample.MOBILE), task=f"SHOP-{number}")
    work()
    figma.log.clear()

    page = new_page(viewport=PHONE)
    sign_in(page, "owner")
    page.goto(url("tools:library", owner))
    expect(page.get_by_role("img", name="Preview")).to_have_count(5, timeout=20_000)
    assert [entry.file for entry in figma.log] == [sample.KEY]
    page.get_by_role("listitem").last.scroll_into_view_if_needed()
    expect(page.get_by_role("img", name="Preview")).to_have_count(6, timeout=20_000)
