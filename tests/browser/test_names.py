from django.test import Client
from playwright.sync_api import expect

from aicoven.covens.actions import create_coven
from aicoven.covens.keys import create_key
from aicoven.covens.models import ApiKey, AuditEntry, Coven
from connections.models import Account, Choice
from figma_tools.linked.models import Design
from tests.browser.conftest import click, sign_in
from tests.pages import add_rows, pages_of, signed_in, url

TURNING = "x\u2069\u2029\u202e"  # ends any isolation around it, then reverses whatever follows
BACKWARD_WORDS = """() => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range(), found = [];
    const box = (text, at) => (range.setStart(text, at), range.setEnd(text, at + 1), range.getBoundingClientRect());
    for (let text; (text = texts.nextNode()); ) {
        for (const {0: word, index} of text.data.matchAll(/[a-z]{2,}/g)) {
            const first = box(text, index), second = box(text, index + 1);
            if (first.y === second.y && first.x > second.x) found.push(word);
        }
    }
    return found;
}"""
LEFT_OF = """(element, character) => {
    const text = element.firstChild, range = new Range(), at = text.data.indexOf(character);
    return range.setStart(text, at), range.setEnd(text, at + 1), range.getBoundingClientRect().x;
}"""


def test_no_name_turns_the_words_of_any_page(page, agent, owner, figma):
    add_rows(owner, figma, "ada")
    for model, field in ((Coven, "name"), (Choice, "name"), (ApiKey, "name"), (Account, "handle"), (Design, "task")):
        model.objects.update(**{field: TURNING})
    AuditEntry.objects.update(
        key_name=TURNING, source=TURNING, detail={"name": TURNING, "was": TURNING, "role": "owner"}
    )
    sign_in(page, "owner")

    turned = {}
    for name, address in pages_of(owner, signed_in(Client(), owner)).items():
        page.goto(address)
        turned[name] = page.evaluate(BACKWARD_WORDS)

    assert {name: words for name, words in turned.items() if words} == {}


def test_no_name_turns_the_words_of_a_confirmation_or_a_message(page, agent, owner, figma):
    Choice.objects.update(name=TURNING)
    sign_in(page, "owner")
    page.goto(url("connections:coven", owner))

    click(page, "Remove")
    expect(page.get_by_role("dialog")).to_contain_text("at once")
    assert page.evaluate(BACKWARD_WORDS) == []
    click(page.get_by_role("dialog"), "Remove")
    expect(page.get_by_role("status")).to_contain_text("no longer chosen")
    assert page.evaluate(BACKWARD_WORDS) == []


def test_a_name_reads_in_its_own_direction_within_a_sentence(page, owner):
    create_key(owner, name="متجر v2!")
    sign_in(page, "owner")
    page.goto(url("tools:keys", owner))

    click(page, "Revoke")
    click(page.get_by_role("dialog"), "Revoke")

    message = page.get_by_role("status").locator("p")
    places = [message.evaluate(LEFT_OF, character) for character in "R!2م."]
    assert places == sorted(places)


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
