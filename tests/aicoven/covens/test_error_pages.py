from django.test import Client
from pytest_django.asserts import assertContains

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
