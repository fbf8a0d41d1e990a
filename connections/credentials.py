"""The only place where a vendor's token is sealed, opened or renewed."""

import os
import re
from dataclasses import dataclass, field
from datetime import timedelta
from functools import lru_cache

from django.conf import settings
from django.utils import timezone

from aicoven.covens.database import release_connection
from aicoven.covens.leases import hold
from aicoven.crypto import Keyring, generate_key
from aicoven.datadir import read_secret
from aicoven.errors import InvalidRequest, NotConnected, ReconnectNeeded, UnreadableCredential
from connections.figma.client import refresh_sign_in
from connections.models import Credential, CredentialKind

KEYS_FILE = "encryption_keys"
MAX_TOKEN_CHARS = 4096
SIGN_IN_AGAIN = "Figma no longer accepts this sign-in. Choose Sign In Again under Settings > Connected Apps."

_AROUND_A_TOKEN = re.compile(r"[\s\"'`“”‘’«»<>\u200b-\u200f\u2060\ufeff]+")


@dataclass(frozen=True)
class Secret:
    token: str = field(repr=False)
    signed_in: bool = False


def keyring() -> Keyring:
    """Read at each use, so that a rotation reaches every running process."""
    keys = settings.AICOVEN_ENCRYPTION_KEYS or read_secret(settings.AICOVEN_DATA_DIR / KEYS_FILE, generate_key).split()
    return _keyring_of(tuple(keys))


@lru_cache(maxsize=2)
def _keyring_of(keys: tuple[str, ...]) -> Keyring:
    return Keyring(keys)


def parse_token(pasted: str) -> str:
    words = [word for word in _AROUND_A_TOKEN.split(pasted) if word]
    if len(words) != 1 or len(words[0]) > MAX_TOKEN_CHARS or not (words[0].isascii() and words[0].isprintable()):
        raise InvalidRequest("That doesn't look like a token. Paste the token alone, as it was shown to you.")
    return words[0]


def open_credential(credential: Credential) -> Secret:
    if credential.kind != CredentialKind.VARIABLE:
        return Secret(keyring().open(credential.sealed_token), signed_in=credential.kind == CredentialKind.SIGN_IN)
    try:
        return Secret(parse_token(os.environ.get(credential.variable, "")))
    except InvalidRequest:
        raise UnreadableCredential(
            f"This source is out of service: the server's environment variable {credential.variable} holds no token. "
            "Ask the operator to set it and restart."
        ) from None


def reload_secret(credential: Credential) -> Secret:
    try:
        credential.refresh_from_db()
    except Credential.DoesNotExist:
        raise NotConnected("The account was disconnected or its credential replaced just now. Try again.") from None
    return open_credential(credential)


def renew_sign_in(credential: Credential, *, old: Secret) -> Secret:
    """A token other than `old`. Each refresh ends the last token, so whoever comes second takes the first's."""
    with hold(f"credential:{credential.pk}"):
        if (secret := reload_secret(credential)) != old:
            return secret
        if credential.refusal:
            raise ReconnectNeeded(credential.refusal)
        refresh_token = keyring().open(credential.sealed_refresh_token)
        release_connection()
        try:
            renewal = refresh_sign_in(
                settings.FIGMA_API_URL, settings.FIGMA_CLIENT_ID, settings.FIGMA_CLIENT_SECRET, refresh_token
            )
        except ReconnectNeeded as exc:
            note_refusal(credential, SIGN_IN_AGAIN)
            raise ReconnectNeeded(SIGN_IN_AGAIN) from exc
        credential.sealed_token = keyring().seal(renewal.access_token)
        credential.expires_at = timezone.now() + timedelta(seconds=renewal.expires_in)
        Credential.objects.filter(pk=credential.pk).update(
            sealed_token=credential.sealed_token, expires_at=credential.expires_at
        )
        return Secret(renewal.access_token, signed_in=True)


def note_refusal(credential: Credential, refusal: str) -> None:
    credential.refusal = refusal
    Credential.objects.filter(pk=credential.pk).update(refusal=refusal)


def note_missing_scope(credential: Credential, scope: str) -> None:
    if scope not in credential.missing_scopes:
        credential.missing_scopes = sorted([*credential.missing_scopes, scope])
        Credential.objects.filter(pk=credential.pk).update(missing_scopes=credential.missing_scopes)
