"""No test here opens a socket: names resolve from a table, and documents come from a stand-in for the connection."""

import io
import json
import socket
import uuid
from types import SimpleNamespace

import pytest
import urllib3
from django.test import Client
from oauth2_provider.models import Application

from figma_tools.oauth import endpoints
from tests.figma_tools.oauth.flow import CALLBACK, Flow, register, use

DEVICE_CODE = "urn:ietf:params:oauth:grant-type:device_code"
PUBLIC = "93.184.215.14"


@pytest.fixture
def web(monkeypatch):
    client_id = f"https://client.example/{uuid.uuid4()}.json"  # failures are remembered by id
    document = {"client_id": client_id, "client_name": "Scribe", "redirect_uris": [CALLBACK]}
    web = SimpleNamespace(client_id=client_id, document=document, addresses=[PUBLIC], status=200, fetched=[])

    def answer(pool, method, path, **options):
        web.fetched.append(pool.host)
        body, headers = io.BytesIO(json.dumps(web.document).encode()), {"Content-Type": "application/json"}
        return urllib3.HTTPResponse(body, headers, web.status, preload_content=False)

    resolver = SimpleNamespace(
        getaddrinfo=lambda host, port, **options: [(0, 0, 0, "", (address, port)) for address in web.addresses],
        IPPROTO_TCP=socket.IPPROTO_TCP,
        gaierror=socket.gaierror,
    )
    monkeypatch.setattr("oauth2_provider.cimd.socket", resolver)
    monkeypatch.setattr(urllib3.HTTPSConnectionPool, "urlopen", answer)
    return web


def test_registration_keeps_what_is_served_and_drops_the_rest(db):
    response = register(
        grant_types=["authorization_code", "refresh_token", DEVICE_CODE],
        redirect_uris=["unknown-app://callback", CALLBACK],
        logo_uri="https://client.example/logo.png",
        client_name=None,
    )
    told = response.json()
    assert response.status_code == 201
    assert (told["grant_types"], told["redirect_uris"]) == (["authorization_code", "refresh_token"], [CALLBACK])
    assert told["client_name"] == "Unnamed client"
    assert "client_secret" not in told


@pytest.mark.parametrize(
    "uri",
    [
        "http://client.example/callback",
        "http://localhost.client.example/callback",
        "javascript://client.example/%0aalert(1)",
        "data:text/html,a",
        f"{CALLBACK}#fragment",
        f"{CALLBACK} http://client.example/",
        "https://client.example@other.example/",
        "https://other.example\\.client.example/",
        "https://client.example:99999/",
        "https://[",
        "",
    ],
)
def test_an_unsafe_address_can_not_be_registered(db, uri):
    response = register(redirect_uris=[uri])
    assert (response.status_code, response.json()["error"]) == (400, "invalid_redirect_uri")


@pytest.mark.parametrize(
    "metadata", [{"grant_types": ["password"]}, {"token_endpoint_auth_method": "private_key_jwt"}, {"client_name": 5}]
)
def test_metadata_that_can_not_be_served_is_named(db, metadata):
    told = register(**metadata).json()
    assert told["error"] == "invalid_client_metadata"
    assert told["error_description"].startswith(*metadata)


def test_registration_is_limited_by_address_and_in_all(db, monkeypatch):
    monkeypatch.setattr(endpoints, "REGISTRATIONS_AN_HOUR", 2)
    monkeypatch.setattr(endpoints, "REGISTRATIONS_A_DAY", 3)

    def register_from(address):
        body = {"redirect_uris": [CALLBACK]}
        return Client(REMOTE_ADDR=address).post("/oauth/register", body, content_type="application/json")

    answers = [register_from(f"192.0.2.{last}") for last in (1, 1, 1, 2, 3)]
    assert [answer.status_code for answer in answers] == [201, 201, 429, 201, 429]
    assert int(answers[2]["Retry-After"]) > 0
    assert Application.objects.count() == 3


@pytest.mark.parametrize(
    "habits",
    [
        {},
        pytest.param({"grant_types": ["authorization_code", "refresh_token", DEVICE_CODE]}, id="as VS Code"),
        pytest.param(
            {
                "token_endpoint_auth_method": "private_key_jwt",
                "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
            },
            id="as ChatGPT",
        ),
    ],
)
def test_a_client_can_be_known_by_its_metadata_document(member, web, habits):
    web.document |= habits
    flow = Flow(member, web.client_id)
    assert "published by <strong>client.example</strong>" in flow.show().text
    assert use(flow.refresh(flow.tokens()).json()["access_token"]).status_code == 200
    assert web.fetched == [PUBLIC]


@pytest.mark.parametrize(
    "addresses", [["127.0.0.1"], ["10.0.0.5"], ["169.254.0.7"], ["::1"], ["::ffff:192.168.0.5"], [PUBLIC, "fd00::5"]]
)
def test_a_document_at_a_private_address_is_never_fetched(member, web, addresses):
    web.addresses = addresses
    assert Flow(member, web.client_id).show().status_code == 400
    assert web.fetched == []


@pytest.mark.parametrize(
    "fault",
    [
        {"client_id": "https://other.example/client.json"},
        {"redirect_uris": ["http://client.example/callback"]},
        {"token_endpoint_auth_method": "private_key_jwt"},
        {"token_endpoint_auth_method": "client_secret_basic"},
        {"padding": "x" * 20_000},
    ],
)
def test_a_faulty_document_makes_no_client(member, web, fault):
    web.document |= fault
    assert Flow(member, web.client_id).show().status_code == 400
    assert web.fetched
    assert not Application.objects.exists()


def test_only_a_signed_in_user_can_have_a_document_fetched(member, web):
    flow = Flow(member, web.client_id)
    assert Client().get(flow.address()).status_code == 302
    assert flow.redeem("code").status_code in (400, 401)
    assert flow.post("/oauth/revoke", token="token").status_code in (400, 401)
    assert web.fetched == []
