"""The only place where a vendor's token is sealed, opened or renewed."""

import os
import re
from dataclasses import dataclass, field
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.utils import timezone
from django.views.decorators.debug import sensitive_variables

from aicoven.covens.database import release_connection
from aicoven.covens.leases import hold
from aicoven.crypto import digest
from aicoven.errors import InvalidRequest, NotConnected, ReconnectNeeded, UnreadableCredential
from connections.encryption_keys import SEALED_COLUMNS, keyring
from connections.figma.client import refresh_sign_in
from connections.models import Account, Credential, CredentialKind

MAX_TOKEN_CHARS = 4096
RENEWAL_SECONDS = 10  # for the refresh, and as long for another process's
SIGN_IN_AGAIN = "Figma no longer accepts this sign-in. Choose Sign In Again under Settings > Connected Apps."

_AROUND_A_TOKEN = re.compile(r"[\s\"'`“”‘’«»<>\u200b-\u200f\u2060\ufeff]+")


@dataclass(frozen=True)
class Secret:
    token: str = field(repr=False)
    signed_in: bool = False


@dataclass(frozen=True)
class SignIn:
    """What Figma gives in exchange for a sign-in's code."""

    figma_user_id: str
    access_token: str = field(repr=False)
    refresh_token: str = field(repr=False)
    expires_in: int

    @property
    def grant(self) -> str:
        return f"{settings.FIGMA_CLIENT_ID}:{self.figma_user_id}"


def parse_token(pasted: str) -> str:
    words = [word for word in _AROUND_A_TOKEN.split(pasted) if word]
    if len(words) != 1 or len(words[0]) > MAX_TOKEN_CHARS or not (words[0].isascii() and words[0].isprintable()):
        raise InvalidRequest("That doesn't look like a token. Paste the token alone, as it was shown to you.")
    return words[0]


@sensitive_variables()
def store_token(token: str) -> Credential:
    return Credential.objects.create(kind=CredentialKind.TOKEN, sealed_token=keyring().seal(token))


def store_sign_in(sign_in: SignIn) -> Credential:
    """The one row for this login. One that exists is left as `share_sign_in` or a later refresh wrote it."""
    return Credential.objects.select_for_update().get_or_create(grant=sign_in.grant, defaults=_columns_of(sign_in))[0]


def share_sign_in(sign_in: SignIn) -> Account | None:
    """Give a new sign-in's tokens to the accounts already signed in with that login, and return one of them."""
    accounts = Account.objects.filter(credential__grant=sign_in.grant)
    if account := accounts.first():
        with hold(f"credential:{account.credential_id}"):
            Credential.objects.filter(pk=account.credential_id).update(**_columns_of(sign_in))
    return accounts.select_related("credential").first()


def _columns_of(sign_in: SignIn) -> dict[str, object]:
    return {
        "kind": CredentialKind.SIGN_IN,
        "sealed_token": keyring().seal(sign_in.access_token),
        "sealed_refresh_token": keyring().seal(sign_in.refresh_token),
        "expires_at": timezone.now() + timedelta(seconds=sign_in.expires_in),
        "refusal": "",
        "missing_scopes": [],
    }


def delete_if_unused(credential_id: UUID) -> None:
    Credential.objects.filter(pk=credential_id, accounts=None).delete()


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


def variable_mark(credential: Credential) -> str:
    """Tells one token in a declared source's variable from the next, which may be another person's."""
    token = os.environ.get(credential.variable, "").strip() if credential.variable else ""
    return token and digest(token)[:12]


def problem_of(credential: Credential) -> str:
    """Why the credential can't be used, with the remedy, or nothing."""
    try:
        open_credential(credential)
    except UnreadableCredential as exc:
        return str(exc)
    return credential.refusal


def reload_secret(credential: Credential) -> Secret:
    try:
        credential.refresh_from_db()
    except Credential.DoesNotExist:
        raise NotConnected("The account was disconnected or its credential replaced just now. Try again.") from None
    return open_credential(credential)


@sensitive_variables()
def renew_sign_in(credential: Credential, *, old: Secret) -> Secret:
    """A token other than `old`. Each refresh ends the last token, so whoever comes second takes the first's."""
    with hold(f"credential:{credential.pk}", wait=RENEWAL_SECONDS):
        if (secret := reload_secret(credential)) != old:
            return secret
        if credential.refusal:
            raise ReconnectNeeded(credential.refusal)
        refresh_token = keyring().open(credential.sealed_refresh_token)
        release_connection()
        try:
            renewal = refresh_sign_in(
                settings.FIGMA_API_URL,
                settings.FIGMA_CLIENT_ID,
                settings.FIGMA_CLIENT_SECRET,
                refresh_token,
                timeout=RENEWAL_SECONDS,
            )
        except ReconnectNeeded as exc:
            note_refusal(credential, SIGN_IN_AGAIN)
            raise ReconnectNeeded(SIGN_IN_AGAIN) from exc
        credential.sealed_token = keyring().seal(renewal.access_token)
        credential.expires_at = timezone.now() + timedelta(seconds=renewal.expires_in)
        Credential.objects.filter(pk=credential.pk).update(
            sealed_token=credential.sealed_token, expires_at=credential.expires_at, refusal=""
        )
        return Secret(renewal.access_token, signed_in=True)


def reseal_credentials() -> int:
    """Moves what can be opened to the newest key, a row at a time, so it may be killed and run again."""
    ring, moved = keyring(), 0
    for column in SEALED_COLUMNS:
        for pk, sealed in list(Credential.objects.values_list("pk", column)):
            if sealed.partition(":")[0] in ring.ids[1:]:
                # Only if unchanged: a refresh may have replaced the token since, and the one read here is then dead.
                unchanged = Credential.objects.filter(pk=pk, **{column: sealed})
                moved += unchanged.update(**{column: ring.seal(ring.open(sealed))})
    return moved


def note_refusal(credential: Credential, refusal: str) -> None:
    credential.refusal = refusal
    # A sign-in made since the refused request must not be marked for it.
    Credential.objects.filter(pk=credential.pk, sealed_token=credential.sealed_token).update(refusal=refusal)


def note_missing_scope(credential: Credential, scope: str) -> None:
    # A variable's token changes without our knowing, so a note on it could never be taken back.
    if credential.kind != CredentialKind.VARIABLE and scope not in credential.missing_scopes:
        credential.missing_scopes = sorted([*credential.missing_scopes, scope])
        Credential.objects.filter(pk=credential.pk).update(missing_scopes=credential.missing_scopes)
