"""An OAuth client, and the browser of the user who lets it in."""

import base64
import hashlib
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.test import Client

ORIGIN = "http://testserver"
CALLBACK = "https://client.example/callback"
VERIFIER = "v" * 50
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")


def register(**metadata):
    body = {"client_name": "Scribe", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none", **metadata}
    return Client(enforce_csrf_checks=True).post("/oauth/register", body, content_type="application/json")


def query_of(address):
    return dict(parse_qsl(urlsplit(address).query))


def given(values):
    return {name: value for name, value in values.items() if value is not None}


def use(token, **options):
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list_files"}}
    headers = {"Authorization": f"Bearer {token}"}
    return Client().post("/mcp", body, content_type="application/json", headers=headers, **options)


class Flow:
    def __init__(self, member, client_id=None, callback=CALLBACK):
        self.member, self.callback = member, callback
        self.client_id = client_id or register(redirect_uris=[callback]).json()["client_id"]
        self.browser = Client()
        self.browser.force_login(member.user)

    def address(self, **changes):
        asked = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": self.callback,
            "state": "a b&c",
            "code_challenge": CHALLENGE,
            "code_challenge_method": "S256",
            "resource": f"{ORIGIN}/mcp",
        }
        return f"/oauth/authorize?{urlencode(given(asked | changes))}"

    def show(self, **changes):
        return self.browser.get(self.address(**changes))

    def allow(self, **changes):
        return self.browser.post(self.address(**changes), {"coven": self.member.coven_id})

    def code(self, **changes):
        return query_of(self.allow(**changes)["Location"])["code"]

    def post(self, path, **form):
        body = urlencode(given({"client_id": self.client_id, **form}))
        return Client(enforce_csrf_checks=True).post(path, body, content_type="application/x-www-form-urlencoded")

    def redeem(self, code, **changes):
        form = {"grant_type": "authorization_code", "redirect_uri": self.callback, "code_verifier": VERIFIER}
        return self.post("/oauth/token", code=code, **form | changes)

    def refresh(self, tokens, **changes):
        return self.post("/oauth/token", grant_type="refresh_token", refresh_token=tokens["refresh_token"], **changes)

    def tokens(self, **changes):
        response = self.redeem(self.code(**changes))
        assert response.status_code == 200, response.json()
        return response.json()
