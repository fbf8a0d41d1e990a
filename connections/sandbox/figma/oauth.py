"""Sign-in: the consent page, the exchange of a code, and refreshing."""

import base64
import hashlib
import secrets
import time
from dataclasses import dataclass
from html import escape
from urllib.parse import urlencode

from connections.sandbox.figma.errors import message
from connections.sandbox.figma.people import App, Code, Grant, People, User
from connections.sandbox.messages import Json, Refusal, Request, Response, html_response, json_response

CODE_SECONDS = 30

PAGE = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Stand-in Figma</title><link rel="icon" href="data:,">
<style>body{{font:16px/1.5 system-ui;max-width:26rem;margin:4rem auto;padding:1rem}}
button,select{{font:inherit;padding:.4rem .8rem}}</style>
<h1>Stand-in Figma</h1><p>An app would like to access your account:</p><ul>{scopes}</ul>
<form method="post"><p><label for="user">Sign in as</label> <select id="user" name="user">{users}</select></p>
<button name="allow" value="yes">Allow access</button> <button>Cancel</button></form></html>"""


@dataclass(frozen=True)
class Consent:
    """What an authorize address asks for."""

    redirect_uri: str
    state: str
    scopes: frozenset[str]
    challenge: str | None


def parse_consent(app: App, query: dict[str, str]) -> Consent:
    for name in ("client_id", "redirect_uri", "scope", "state", "response_type"):
        if not query.get(name):
            raise message(400, f"Parameter {name} is required")
    if query["client_id"] != app.client_id:
        raise message(400, "OAuth app with this client id doesn't exist")
    if query["response_type"] != "code" or query.get("code_challenge_method", "S256") != "S256":
        raise message(400, "Only response_type code and code_challenge_method S256 are supported")
    redirect_uri = query["redirect_uri"]
    if not (redirect_uri.isascii() and redirect_uri.isprintable()) or redirect_uri not in (
        app.redirect_uris or [redirect_uri]
    ):
        raise message(400, "Invalid redirect_uri")
    scopes = frozenset(query["scope"].replace(",", " ").split())
    if not scopes <= app.scopes:
        raise message(400, "Invalid scopes for app")
    return Consent(redirect_uri, query["state"], scopes, query.get("code_challenge"))


def callback(people: People, consent: Consent, user: User | None) -> str:
    """Where the browser goes once `user` has agreed or, with None, declined."""
    outcome = {"error": "access_denied"}
    if user:
        code = secrets.token_urlsafe(18)
        expires_at = time.time() + CODE_SECONDS
        people.codes[code] = Code(user, consent.scopes, consent.redirect_uri, consent.challenge, expires_at)
        outcome = {"code": code}
    separator = "&" if "?" in consent.redirect_uri else "?"
    return consent.redirect_uri + separator + urlencode({**outcome, "state": consent.state})


def show_consent(people: People, request: Request) -> Response:
    scopes = "".join(f"<li>{escape(scope)}</li>" for scope in sorted(parse_consent(people.app, request.query).scopes))
    users = "".join(f'<option value="{user.id}">{escape(user.handle)}</option>' for user in people.users.values())
    return html_response(PAGE.format(scopes=scopes, users=users))


def answer_consent(people: People, request: Request) -> Response:
    user = people.users.get(request.form.get("user", "")) if "allow" in request.form else None
    return Response(302, headers={"Location": callback(people, parse_consent(people.app, request.query), user)})


def exchange(people: People, request: Request) -> Response:
    form = request.form
    if form.get("grant_type") == "refresh_token":
        return refresh(people, request)
    _check_client(people.app, request)
    code = people.codes.pop(form.get("code", ""), None)
    if code is None or form.get("grant_type") != "authorization_code" or not _redeems(form, code):
        raise _invalid_grant()
    grant = people.sign_in(code.user, code.scopes)
    user = {"user_id": int(code.user.id), "user_id_string": code.user.id}
    return json_response({**_token(grant), "refresh_token": grant.refresh_token, **user})


def refresh(people: People, request: Request) -> Response:
    _check_client(people.app, request)
    token = request.form.get("refresh_token", "")
    if token not in people.refresh_tokens:
        raise _invalid_grant()
    return json_response(_token(people.refresh(token)))


def _redeems(form: dict[str, str], code: Code) -> bool:
    digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
    proven = code.challenge in (None, base64.urlsafe_b64encode(digest).decode().rstrip("="))
    return proven and form.get("redirect_uri") == code.redirect_uri and time.time() < code.expires_at


def _check_client(app: App, request: Request) -> None:
    expected = base64.b64encode(f"{app.client_id}:{app.client_secret}".encode()).decode()
    if request.headers.get("Authorization") != f"Basic {expected}":
        raise message(401, "Invalid client credentials")


def _token(grant: Grant) -> Json:
    return {"access_token": grant.access_token, "token_type": "bearer", "expires_in": grant.expires_in}


def _invalid_grant() -> Refusal:
    return Refusal(json_response({"error": "invalid_grant"}, 400))
