import pytest
from django.test import Client
from pytest_django.asserts import assertContains, assertRedirects

from tests.pages import signed_in, url


def test_each_error_has_a_page_of_ours(client, owner, member, monkeypatch):
    signed_in(client, member)
    assertContains(client.get("/", headers={"Host": "elsewhere.test"}), "AICOVEN_URL", status_code=400)
    assertContains(client.get(url("covens:invite", member)), "Only an owner", status_code=403)
    assertContains(Client(enforce_csrf_checks=True).post("/sign-in/"), "That form has expired", status_code=403)
    assertContains(client.get("/nowhere/"), "There is nothing here", status_code=404)

    monkeypatch.setattr("aicoven.covens.actions.create_coven", None)
    client.raise_request_exception = False
    assertContains(client.post("/covens/new/", {"name": "X"}), "Something broke", status_code=500)


@pytest.mark.parametrize(
    ("address", "page"),
    [
        ("{coven}settings/rename/", "{coven}settings/"),
        ("{coven}connections/choices/", "{coven}connections/"),
        ("{coven}library/frames/save/", "{coven}library/frames/"),
        ("/settings/profile/email/", "/settings/profile/"),
        ("/sign-out/", "/"),
    ],
)
def test_a_browser_that_opens_a_forms_address_is_led_to_its_page(client, owner, address, page):
    address, page = (text.format(coven=url("tools:overview", owner)) for text in (address, page))
    assertRedirects(signed_in(client, owner).get(address, headers={"Accept": "text/html,*/*"}), page)
    assert client.get(address, headers={"Accept": "*/*"}).status_code == 405


def test_an_endpoint_for_programs_still_refuses_a_browser(client, db):
    assert client.get("/oauth/token", headers={"Accept": "text/html"}).status_code == 405
