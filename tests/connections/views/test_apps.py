import pytest
from django.test import Client
from django.urls import reverse
from django.views.debug import ExceptionReporter

from aicoven.errors import MissingScope, ReconnectNeeded
from connections import actions, credentials, scopes
from connections.models import Account, Choice
from figma_tools.store.models import KnownFile
from tests.agents import connect
from tests.connections.signing_in import offer_sign_in, sign_in

APPS, TOKEN = reverse("connections:apps"), reverse("connections:token", args=["figma"])


@pytest.fixture(autouse=True)
def signed_in(client, owner):
    client.force_login(owner.user)


def test_the_token_form_says_where_to_get_one_and_with_which_scopes(client):
    page = client.get(TOKEN).text
    promised = ["Settings &gt; Security", "90 days at most", "revoke it in Figma", "encrypted and not shown again"]
    assert [text for text in [*promised, *scopes.REQUIRED, *scopes.OPTIONAL] if text not in page] == []


def test_a_token_is_never_shown_again_whether_accepted_or_refused(client, figma):
    refused = client.post(TOKEN, {"token": "figd_mistyped"}).text
    accepted = client.post(TOKEN, {"token": figma.owner.token}, follow=True).text
    assert "invalid or was revoked" in refused
    assert figma.owner.handle in accepted
    assert "figd_" not in refused + accepted


def test_a_crash_while_connecting_reports_no_token(owner, figma, monkeypatch):
    def crash():
        raise OSError("The disk is gone")

    monkeypatch.setattr(credentials, "keyring", crash)
    client = Client(raise_request_exception=False)
    client.force_login(owner.user)
    response = client.post(TOKEN, {"token": figma.owner.token})
    report = ExceptionReporter(response.wsgi_request, *response.exc_info).get_traceback_html()
    assert "The disk is gone" in report
    assert figma.owner.token not in report


@pytest.mark.parametrize("coven_id", ["nonsense", ""])
def test_a_mangled_coven_in_the_address_is_not_found(client, coven_id):
    assert client.get(TOKEN, {"coven": coven_id}).status_code == 404


def test_a_token_cannot_be_sent_to_serve_in_someone_elses_coven(client, figma, outsider):
    assert client.post(f"{TOKEN}?coven={outsider.coven_id}", {"token": figma.owner.token}).status_code == 404
    assert not Account.objects.exists()


def test_the_replacement_form_refuses_another_login(client, owner, figma):
    url = reverse("connections:replace_token", args=[connect(owner, figma.owner.token).pk])
    assert "different Figma account" in client.post(url, {"token": figma.member.token}).text
    assert client.post(url, {"token": figma.issue_token()})["Location"] == APPS
    assert Account.objects.count() == 1


def test_a_missing_scope_is_named_until_the_token_is_replaced(client, owner, figma):
    connect(owner, figma.issue_token(without=["folders:read"]))
    with pytest.raises(MissingScope):
        actions.choose(owner, figma.folder.link)
    page = client.get(APPS).text
    assert "lacks <code>folders:read" in page
    assert "Needs attention" not in page
    connect(owner, figma.owner.token)
    assert "lacks <code>" not in client.get(APPS).text


def test_a_refusal_that_stands_offers_to_sign_in_again(client, owner, figma, settings):
    offer_sign_in(settings, figma)
    sign_in(owner, figma, figma.owner)
    assert "Sign In Again" not in client.get(APPS).text
    figma.remove_app(figma.owner)
    with pytest.raises(ReconnectNeeded):
        actions.choose(owner, figma.sample.link())
    assert "Sign In Again</button>" in client.get(APPS).text


def test_disconnecting_first_shows_what_will_go_and_then_takes_the_copies_too(agent, client, figma):
    agent.call("read_comments", link=figma.sample.key)
    url = reverse("connections:disconnect", args=[Account.objects.get().pk])
    page = client.get(url).text
    assert figma.sample.name in page
    assert "can’t revoke the token" in page
    assert KnownFile.objects.exists()
    client.post(url)
    assert not any(model.objects.exists() for model in (Account, Choice, KnownFile))
    assert agent.fail("read_comments", link=figma.sample.key)["kind"] == "not_connected"
