"""One request to a vendor as an account: its credential, its renewal, and the waits that the vendor imposed."""

import math
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from django.conf import settings
from django.utils import timezone

from aicoven.covens.database import Prepared, Slot, release_connection
from aicoven.errors import MissingScope, RateLimited, ReconnectNeeded, Unreachable
from connections import credentials
from connections.credentials import Secret
from connections.figma.client import FigmaClient
from connections.figma.errors import NeverSent, TokenRefused
from connections.models import Account, Cooldown, Credential, CredentialKind

T = TypeVar("T")

MAX_TRIES = 3  # the token we had, one that another process got meanwhile, and one of our own refresh

_cooldowns = Prepared(lambda: Cooldown.objects.filter(subject=Slot("subject"), budget=Slot("budget")))


def figma_client(secret: Secret, *, timeout: float = 20) -> FigmaClient:
    return FigmaClient(settings.FIGMA_API_URL, secret.token, signed_in=secret.signed_in, timeout=timeout)


def call_figma(account: Account, request: Callable[[FigmaClient], T], *, tier: int, subject: str) -> T:
    return call_vendor(account, lambda secret: request(figma_client(secret)), tier=tier, subject=subject)


def call_vendor(account: Account, request: Callable[[Secret], T], *, tier: int, subject: str) -> T:
    """`subject` is the file's key or the project's id. `request` runs again only after its token was refused."""
    credential = account.credential
    # The operator may have changed a declared source's variable, so that one is always tried.
    if credential.refusal and credential.kind != CredentialKind.VARIABLE:
        raise ReconnectNeeded(credential.refusal)
    _refuse_during_cooldown(account, tier, subject)
    try:
        result = _with_live_token(credential, request)
    except MissingScope as exc:
        credentials.note_missing_scope(credential, exc.scope)
        raise
    except RateLimited as exc:
        _start_cooldown(account, tier, subject, exc)
        raise
    if credential.refusal:
        credentials.note_refusal(credential, "")
    return result


def budget_of(account: Account) -> str:
    """Figma counts all of a user's tokens together, and each app's sign-in apart."""
    credential = account.credential
    return f"{account.vendor}:{credential.kind}:{account.vendor_user_id or credentials.variable_mark(credential)}"


def follows_refusal(failure: Exception) -> bool:
    """Whether a limit or an outage only kept a sign-in from being renewed after Figma had refused it."""
    return isinstance(failure.__cause__, TokenRefused)


def _with_live_token(credential: Credential, request: Callable[[Secret], T]) -> T:
    secret = credentials.open_credential(credential)
    if secret.signed_in and credential.expires_at and credential.expires_at <= timezone.now():
        secret = _renewed(credential, secret, None)
    renewed = False
    for _ in range(MAX_TRIES):
        try:
            release_connection()
            return request(secret)
        except TokenRefused as exc:
            refusal = exc
        if not secret.signed_in:
            break
        if (latest := credentials.reload_secret(credential)) != secret:
            secret = latest
        elif renewed:
            credentials.note_refusal(credential, credentials.SIGN_IN_AGAIN)
            raise ReconnectNeeded(credentials.SIGN_IN_AGAIN) from refusal
        else:
            secret, renewed = _renewed(credential, secret, refusal), True
    if not secret.signed_in:
        credentials.note_refusal(credential, _with_remedy(credential, refusal))
        raise ReconnectNeeded(credential.refusal) from refusal
    raise refusal


def _renewed(credential: Credential, old: Secret, refusal: TokenRefused | None) -> Secret:
    try:
        return credentials.renew_sign_in(credential, old=old)
    except Unreachable as outage:
        raise NeverSent(f"This account's Figma sign-in could not be renewed. {outage}") from refusal
    except RateLimited as limit:
        raise limit from refusal


def _with_remedy(credential: Credential, refusal: TokenRefused) -> str:
    cause = "has expired" if refusal.expired else "is invalid or was revoked"
    if credential.kind == CredentialKind.VARIABLE:
        return f"This source's token {cause}. Ask the operator to put a new one in {credential.variable}."
    return f"This account's token {cause}. Choose Replace Token under Settings > Connected Apps."


def _refuse_during_cooldown(account: Account, tier: int, subject: str) -> None:
    now = timezone.now()
    for cooldown in _cooldowns(subject=subject, budget=budget_of(account)):
        if cooldown.tier == tier and cooldown.until > now:
            raise RateLimited(cooldown.cause, math.ceil((cooldown.until - now).total_seconds()))


def _start_cooldown(account: Account, tier: int, subject: str, limit: RateLimited) -> None:
    cooldown = Cooldown(
        budget=budget_of(account),
        tier=tier,
        subject=subject,
        until=timezone.now() + timedelta(seconds=limit.retry_after),
        cause=limit.cause,
        plan=limit.plan,
        limit_type=limit.limit_type,
    )
    Cooldown.objects.bulk_create(
        [cooldown],
        update_conflicts=True,
        unique_fields=["subject", "budget", "tier"],
        update_fields=["until", "cause", "plan", "limit_type"],
    )
