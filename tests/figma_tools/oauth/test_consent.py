import html
import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from oauth2_provider.models import Grant

from aicoven.covens.actions import create_coven
from aicoven.covens.models import ApiKey, Level
from connections import actions
from tests.figma_tools.oauth.flow import CALLBACK, ORIGIN, Flow, query_of, register


@pytest.fixture
def flow(member):
    return Flow(member)


def test_the_page_shows_the_client_and_what_each_of_the_users_covens_reaches(agent, owner, outsider, figma):
    flow = Flow(owner)
    page = flow.show().text
    assert all(words in page for words in ("Scribe", "client.example", "Acme", figma.sample.name, "Reads only"))
    assert str(outsider.coven_id) not in page
    actions.set_level(owner, Level.COMMENT)
    assert "Reads and comments as you" in flow.show().text


def test_a_clients_name_stays_text(member):
    client_id = register(client_name="<b>Scribe</b>\u202e\0").json()["client_id"]
    assert "Connect &lt;b&gt;Scribe&lt;/b&gt;?" in Flow(member, client_id).show().text


def test_consent_needs_a_signed_in_user_and_their_own_form(flow, member):
    assert Client().get(flow.address())["Location"].startswith("/sign-in/?next=/oauth/authorize")
    flow.browser = Client(enforce_csrf_checks=True)
    flow.browser.force_login(member.user)
    assert flow.allow().status_code == 403


def test_consent_is_asked_every_time(flow, member):
    flow.tokens()
    assert flow.show(approval_prompt="auto", prompt="none", coven=member.coven_id).status_code == 200
    assert not Grant.objects.exists()


def test_another_users_coven_can_not_be_picked(flow, outsider, member):
    assert "Pick one of your covens" in flow.browser.post(flow.address(), {"coven": outsider.coven_id}).text
    assert not Grant.objects.exists()
    flow.tokens(claims=f'{{"member": "{outsider.pk}"}}')
    assert ApiKey.objects.get().member == member


def test_cancelling_tells_the_client(flow, member):
    address = flow.browser.post(flow.address(), {"coven": member.coven_id, "cancel": ""})["Location"]
    assert query_of(address) == {"error": "access_denied", "state": "a b&c", "iss": ORIGIN}
    assert not Grant.objects.exists()


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge": "c" * 200}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
    ],
)
def test_a_request_that_can_not_be_served_gets_no_code_but_a_way_back(flow, change, error):
    response = flow.allow(**change)
    assert response.status_code == 400
    way_back = html.unescape(re.search(r'href="([^"]+)">Tell the Client', response.text)[1])
    assert query_of(way_back)["error"] == error
    assert not Grant.objects.exists()


@pytest.mark.parametrize(
    "change",
    [
        {"client_id": "unknown"},
        {"client_id": None},
        {"client_id": "\0"},
        {"redirect_uri": "https://other.example/callback"},
        {"redirect_uri": f"{CALLBACK}/more"},
        {"redirect_uri": "https://client.example:8443/callback"},
        {"redirect_uri": "https://client.example:99999/callback"},
        {"redirect_uri": "javascript:alert(1)", "code_challenge": None},
    ],
)
def test_an_unknown_client_or_address_is_sent_nothing(flow, change):
    response = flow.allow(**change)
    assert response.status_code == 400
    assert "Tell the Client" not in response.text


@pytest.mark.parametrize(
    ("registered", "used"),
    [
        ("http://127.0.0.1/callback", "http://127.0.0.1:50123/callback"),
        ("http://localhost:3118/callback", "http://localhost:50123/callback"),
        ("http://[::1]/callback", "http://[::1]:50123/callback"),
        ("cursor://anysphere.cursor-mcp/oauth/callback",) * 2,
        (f"{CALLBACK}?tenant=a",) * 2,
    ],
)
def test_loopback_ports_and_apps_own_schemes_are_served(member, registered, used):
    flow = Flow(member, callback=registered)
    flow.callback = used
    assert flow.allow()["Location"].startswith(used)
    assert flow.tokens()["token_type"] == "Bearer"


def test_the_page_can_not_be_framed_and_its_form_may_end_at_the_client(flow):
    policy = flow.show()["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in policy
    assert "form-action" not in policy


def test_the_pages_queries_do_not_grow_with_the_users_covens(flow, member, django_assert_max_num_queries):
    with CaptureQueriesContext(connection) as few:
        flow.show()
    for number in range(5):
        create_coven(f"Client {number}", user=member.user)
    with django_assert_max_num_queries(len(few)):
        assert "Client 4" in flow.show().text
