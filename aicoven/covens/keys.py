"""API keys: shown once, stored as digests."""

from datetime import datetime, timedelta
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from aicoven import crypto
from aicoven.covens.audit import record_change
from aicoven.covens.database import Prepared, Slot
from aicoven.covens.models import ApiKey, KeyKind, Membership
from aicoven.errors import Forbidden, Unauthenticated

PREFIX = "acv_"
USE_PRECISION = timedelta(minutes=1)

_with_digest = Prepared(lambda: ApiKey.objects.select_related("member__user").filter(digest=Slot("digest")))


@transaction.atomic
def create_key(
    member: Membership,
    *,
    name: str,
    kind: KeyKind = KeyKind.MEMBER,
    expires_at: datetime | None = None,
    calls_per_minute: int | None = None,
    page_chars: int | None = None,
    tools: list[str] | None = None,
    by_operator: bool = False,
    id: UUID | None = None,
) -> tuple[ApiKey, str]:
    """The new key, and its secret, which can't be had again."""
    if kind == KeyKind.LOOP and not member.is_owner:
        raise Forbidden("Only an owner of the coven can have a loop key.")
    secret = crypto.generate_token(PREFIX)
    key = ApiKey.objects.create(
        id=id or uuid4(),
        member=member,
        name=name,
        kind=kind,
        prefix=secret[: len(PREFIX) + 4],
        digest=crypto.digest(secret),
        expires_at=expires_at,
        calls_per_minute=calls_per_minute,
        page_chars=page_chars,
        tools=tools,
    )
    user = None if by_operator else member.user
    record_change("key.created", coven=member.coven, user=user, name=name, kind=kind, member=member.user.username)
    return key, secret


@transaction.atomic
def revoke_key(key: ApiKey, *, actor: Membership) -> None:
    if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
        record_change("key.revoked", coven=actor.coven, user=actor.user, name=key.name, kind=key.kind)


def live_keys(keys: QuerySet[ApiKey]) -> QuerySet[ApiKey]:
    return keys.filter(revoked_at=None).exclude(expires_at__lte=timezone.now())


def find_key(secret: str) -> ApiKey:
    """The key with this secret, even if it has ended: its refusal is still the coven's event."""
    for key in _with_digest(digest=crypto.digest(secret)):
        return key
    raise Unauthenticated("This API key is unknown. Create one on the coven's Keys page.")


def note_use(key: ApiKey) -> None:
    now = timezone.now()
    if key.last_used_at is None or now - key.last_used_at > USE_PRECISION:
        ApiKey.objects.filter(pk=key.pk).update(last_used_at=now)
