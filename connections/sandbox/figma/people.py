"""Figma's users, their personal tokens, and what they have granted to an OAuth app."""

import secrets
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from connections.sandbox.figma.errors import err, message
from connections.sandbox.messages import Json, Request

SIGN_IN_SCOPES = frozenset(
    {"current_user:read", "file_content:read", "file_metadata:read", "file_comments:read", "file_comments:write"}
)
ALL_SCOPES = SIGN_IN_SCOPES | {"folders:read", "file_versions:read", "library_content:read", "file_variables:read"}
NINETY_DAYS = 7_776_000


@dataclass(frozen=True)
class User:
    id: str
    handle: str
    email: str
    token: str = field(repr=False)
    """A personal access token with every scope."""

    def as_json(self) -> Json:
        return {"id": self.id, "handle": self.handle, "img_url": f"https://example.com/avatars/{self.id}.png"}


OWNER = User("1100000000000000001", "Olive Owner", "owner@example.com", "figd_sandbox-owner-0000000000000000000001")
MEMBER = User("1100000000000000002", "Milo Member", "member@example.com", "figd_sandbox-member-000000000000000000002")
OUTSIDER = User("1100000000000000003", "Oscar Outsider", "outsider@example.com", "figd_sandbox-outsider-0000000000003")


@dataclass
class App:
    client_id: str = "sandbox-client-id"
    client_secret: str = field(default="sandbox-client-secret", repr=False)
    scopes: frozenset[str] = ALL_SCOPES - {"folders:read"}
    """Those of a public app, which may not list folders."""
    redirect_uris: tuple[str, ...] = ()
    """With none registered, any address is accepted."""
    expires_in: int = NINETY_DAYS


@dataclass
class Credential:
    user: User
    scopes: frozenset[str]
    oauth: bool = False
    expires_at: float = float("inf")


@dataclass(frozen=True)
class Grant:
    access_token: str = field(repr=False)
    refresh_token: str = field(repr=False)
    expires_in: int


@dataclass(frozen=True)
class Code:
    user: User
    scopes: frozenset[str]
    redirect_uri: str
    challenge: str | None
    expires_at: float


class People:
    def __init__(self) -> None:
        self.app = App()
        self.users: dict[str, User] = {}
        self.tokens: dict[str, Credential] = {}
        self.refresh_tokens: dict[str, Credential] = {}
        self.codes: dict[str, Code] = {}
        self._live_tokens: dict[User, str] = {}
        self._lock = threading.Lock()
        for user in (OWNER, MEMBER, OUTSIDER):
            self.add(user)

    def add(self, user: User) -> User:
        self.users[user.id] = user
        self.tokens[user.token] = Credential(user, ALL_SCOPES)
        return user

    def sign_in(self, user: User, scopes: Iterable[str]) -> Grant:
        refresh_token = new_token("figur")
        self.refresh_tokens[refresh_token] = Credential(user, frozenset(scopes))
        return self.refresh(refresh_token)

    def refresh(self, refresh_token: str) -> Grant:
        """Figma holds one access token per app and user, so the new one ends the last."""
        granted, token = self.refresh_tokens[refresh_token], new_token("figu")
        with self._lock:
            self.tokens.pop(self._live_tokens.get(granted.user, ""), None)
            self.tokens[token] = Credential(granted.user, granted.scopes, True, time.time() + self.app.expires_in)
            self._live_tokens[granted.user] = token
        return Grant(token, refresh_token, self.app.expires_in)

    def remove_app(self, user: User) -> None:
        with self._lock:
            self.tokens.pop(self._live_tokens.pop(user, ""), None)
            self.refresh_tokens = {token: held for token, held in self.refresh_tokens.items() if held.user != user}

    def authenticate(self, request: Request, scope: str) -> Credential:
        token, personal = sent_token(request), "X-Figma-Token" in request.headers
        if not token:
            raise err(401, "Missing credentials")
        if token.startswith("figd_") and not personal:
            raise err(401, "figd_ tokens must be passed via X-Figma-Token header, not Authorization")
        credential = self.tokens.get(token)
        if credential is None or credential.oauth == personal:
            raise err(401, "Invalid token")
        if credential.expires_at <= time.time():
            raise err(403, "Token expired") if credential.oauth else err(401, "Token has expired")
        if scope not in credential.scopes:
            held = ", ".join(f'"{name}"' for name in sorted(credential.scopes))
            raise message(403, f"Invalid scope: [{held}]. This endpoint requires the {scope} scope.")
        return credential


def sent_token(request: Request) -> str:
    return request.headers.get("X-Figma-Token") or request.headers.get("Authorization", "").removeprefix("Bearer ")


def new_token(prefix: str) -> str:
    return f"{prefix}_{secrets.token_urlsafe(30)}"
