"""A grant is an API key whose secret nobody has. Its id is the family of the tokens that stand for it."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import UUIDField
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from oauth2_provider.models import Application, RefreshToken, clear_expired
from oauth2_provider.settings import oauth2_settings

from aicoven import crypto
from aicoven.covens.database import Prepared, Slot
from aicoven.covens.keys import create_key, revoke_key
from aicoven.covens.models import ApiKey, KeyKind, Membership
from aicoven.errors import Unauthenticated

ACCESS_PREFIX = "acv_oa."  # no key has a dot
REFRESH_PREFIX = "acv_or."
METADATA_PATH = ".well-known/oauth-protected-resource"
KEEP_UNUSED_CLIENTS = timedelta(days=30)

_token = Prepared(
    lambda: RefreshToken.objects.select_related("access_token").filter(access_token__token_checksum=Slot("digest"))
)
_key = Prepared(lambda: ApiKey.objects.select_related("member__user").filter(pk=Slot("key", UUIDField)))


def generate_access_token(request: object) -> str:
    return crypto.generate_token(ACCESS_PREFIX)


def generate_refresh_token(request: object) -> str:
    return crypto.generate_token(REFRESH_PREFIX)


def issuer_of(request: HttpRequest) -> str:
    return str(oauth2_settings.oauth2_authorization_server_issuer(request))


def resource_of(request: HttpRequest) -> str:
    return issuer_of(request) + reverse("api:mcp")


def challenge(request: HttpRequest) -> str:
    """The `WWW-Authenticate` header that tells a client where to sign in."""
    refused = ', error="invalid_token"' if "HTTP_AUTHORIZATION" in request.META else ""
    return f'Bearer resource_metadata="{issuer_of(request)}/{METADATA_PATH}{request.path}"{refused}'


def find_grant(secret: str, resource: str) -> ApiKey:
    """The grant behind a live access token. Whether the grant itself has ended is for the gate to say."""
    for token in _token(digest=crypto.digest(secret)):
        if not token.access_token.is_expired() and token.access_token.allows_audience(resource):
            for key in _key(key=token.token_family):
                return key
    raise Unauthenticated("This access token has expired, or is not for this server. Refresh it, or connect again.")


def family_for(code: str, verifier: str) -> UUID:
    """A replay leads back to the grant with no code kept. A code alone, as from a browser's history, leads nowhere."""
    return UUID(crypto.digest(f"{code} {verifier}")[:32])


def start_grant(family: UUID, member: Membership, client: Application) -> None:
    create_key(member, id=family, name=client.name, kind=KeyKind.GRANT, expires_at=_idle_end())


def end_grant(family: UUID) -> None:
    for key in _key(key=family):
        revoke_key(key, actor=key.member)


def extend_grant(family: UUID) -> bool:
    """False if it was revoked, has lapsed, or went with its member."""
    live = ApiKey.objects.filter(pk=family, revoked_at=None, expires_at__gt=timezone.now())
    return bool(live.update(expires_at=_idle_end()))


def end_spent_grant(family: UUID | None) -> None:
    """Once its last token is revoked, the Keys page must not show it as live."""
    if family and not RefreshToken.objects.filter(token_family=family, revoked=None).exists():
        end_grant(family)


def prune_oauth() -> None:
    """Expired codes and tokens, and the clients that have none left."""
    clear_expired()
    unused = Application.objects.filter(refreshtoken=None, grant=None)
    unused.filter(updated__lt=timezone.now() - KEEP_UNUSED_CLIENTS).delete()


def _idle_end() -> datetime:
    return timezone.now() + timedelta(seconds=oauth2_settings.REFRESH_TOKEN_EXPIRE_SECONDS)
