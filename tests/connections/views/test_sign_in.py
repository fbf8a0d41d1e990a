from urllib.parse import parse_qsl, urlsplit

import pytest
from django.test import Client
from django.urls import reverse

from connections import credentials, scopes
from connections.models import Account, Credential
from connections.sandbox import faults
from tests.agents import connect
from tests.connections.signing_in import database_as_text, offer_sign_in, sign_in

APPS, BEGIN = reverse("connections:apps"), reverse("connections:begin_sign_in")


@pytest.fixture(autouse=True)
def app(settings, figma, client, owner):
    offer_sign_in(settings, figma)
    settings.AICOVEN_URL = "http://127.0.0.1:8000"
    client.force_login(owner.user)


def begin(client, url=BEGIN, **extra):
    return client.post(url, **extra)["Location"]


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def come_back(client, callback):
    return client.get(reverse("connections:finish_sign_in"), query_of(callback), follow=True)


def test_signing_in_uses_state_and_pkce_and_leaves_no_plain_token(client, figma, owner):
    url = begin(client)
    asked = query_of(url)
    assert url.startswith(f"{figma.url}/oauth?")
    assert (asked["code_challenge_method"], asked["scope"]) == ("S256", ",".join(scopes.SIGN_IN))
    page = come_back(client, figma.authorize(url)).text
    account = Account.objects.get()
    assert (account.user, account.vendor_user_id, account.credential.kind) == (owner.user, figma.owner.id, "sign_in")
    assert f"connected as {figma.owner.handle}" in page
    assert "figu" not in page + database_as_text() + str(dict(client.session))


def test_the_real_figma_is_asked_on_its_own_site_and_the_page_allows_that(client, settings):
    settings.FIGMA_API_URL, settings.FIGMA_OAUTH_SCOPES = "https://api.figma.com", ["current_user:read"]
    url = begin(client)
    assert url.startswith("https://www.figma.com/oauth?")
    assert query_of(url)["scope"] == "current_user:read"
    assert "form-action 'self' https://www.figma.com" in client.get(APPS)["Content-Security-Policy"]


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1:8000"])
def test_the_browser_returns_to_the_loopback_name_that_holds_its_session(client, figma, host):
    url = begin(client, HTTP_HOST=host)
    assert query_of(url)["redirect_uri"] == f"http://{host}/settings/apps/figma/callback/"
    assert query_of(url)["redirect_uri"] in client.get(APPS).text
    client.get(figma.authorize(url), HTTP_HOST=host)
    assert Account.objects.exists()


def test_a_public_server_has_one_redirect_url(client, settings):
    settings.AICOVEN_URL = "https://coven.example.com"
    assert query_of(begin(client, HTTP_HOST="localhost"))["redirect_uri"].startswith("https://coven.example.com/")


def test_setting_out_from_a_coven_serves_the_account_there(client, figma, owner):
    response = come_back(client, figma.authorize(begin(client, f"{BEGIN}?coven={owner.coven_id}")))
    assert response.redirect_chain == [(reverse("connections:coven", args=[owner.coven_id]), 302)]
    assert owner.connections.exists()


def test_declining_connects_nothing(client, figma):
    assert "allow access in Figma" in come_back(client, figma.authorize(begin(client), None)).text
    assert not Credential.objects.exists()


def test_a_callback_counts_only_once_and_only_in_the_session_that_began_it(client, figma, member):
    superseded, callback = figma.authorize(begin(client)), figma.authorize(begin(client))
    other = Client()
    other.force_login(member.user)
    for browser, url in ((other, callback), (client, superseded), (client, "?code=x"), (client, "")):
        assert "Start it again" in come_back(browser, url).text
    assert figma.log.count("*/oauth/token") == 0
    assert "connected as" in come_back(client, callback).text
    assert "Start it again" in come_back(client, callback).text
    assert Account.objects.count() == 1


@pytest.mark.parametrize(
    ("path", "fault", "message"),
    [
        ("*/oauth/token", faults.reply(400, {"error": "invalid_grant"}), "Figma refused the sign-in"),
        ("*/oauth/token", faults.reply(401, {"error": True, "message": "No"}), "FIGMA_CLIENT_SECRET"),
        ("*/oauth/token", faults.reply(200, {"access_token": "figu_alone"}), "incomplete"),
        ("*/oauth/token", faults.html(200), "Try again shortly"),
        ("*/oauth/token", faults.rate_limit(5), "Try again shortly"),
        ("*/oauth/token", faults.hang_up(), "Try again shortly"),
        ("/v1/me", faults.error(500), "Try again shortly"),
    ],
)
def test_a_failure_at_figma_is_explained_and_stores_nothing(client, figma, path, fault, message):
    figma.fail(path, fault)
    page = come_back(client, figma.authorize(begin(client))).text
    assert message in page.split('role="status"')[1].split("</div>")[0]
    assert "figu_" not in page
    assert not Credential.objects.exists()


def test_signing_in_again_as_someone_else_is_refused_without_breaking_that_login(client, figma, owner, member):
    account, colleague = connect(owner, figma.owner.token), sign_in(member, figma, figma.member)
    ended = credentials.open_credential(colleague.credential)
    url = begin(client, reverse("connections:sign_in_again", args=[account.pk]))
    assert "different Figma account" in come_back(client, figma.authorize(url, figma.member)).text
    assert owner.user.accounts.get().credential.kind == "token"
    assert credentials.reload_secret(colleague.credential) != ended


def test_without_an_app_the_page_tells_the_operator_how_to_add_one(client, settings):
    settings.FIGMA_CLIENT_ID = ""
    page = client.post(BEGIN, follow=True).text
    assert all(
        text in page for text in ("set up on this server", "FIGMA_CLIENT_ID", "figma/callback/", *scopes.SIGN_IN)
    )
