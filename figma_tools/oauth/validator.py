"""Where the toolkit's codes and tokens meet grants. `request` is oauthlib's throughout."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from oauth2_provider.models import AccessToken, RefreshToken
from oauth2_provider.oauth2_validators import OAuth2Validator
from oauth2_provider.settings import oauth2_settings
from oauthlib.oauth2 import InvalidGrantError, OAuth2Error, TemporarilyUnavailableError

from aicoven import crypto
from aicoven.covens.models import Membership
from figma_tools.oauth import grants

RACE = timedelta(seconds=30)  # in which a second use of a refresh token is taken for its own client's


class Validator(OAuth2Validator):  # type: ignore[misc]
    def _load_application(self, client_id: str | None, request: Any) -> Any:
        """An id can also come in a Basic header, and PostgreSQL can't look up one with a NUL in it."""
        return None if "\0" in (client_id or "") else super()._load_application(client_id, request)

    def validate_scopes(self, client_id: str, scopes: list[str], client: Any, request: Any) -> bool:
        """The coven decides what a grant may do. Whatever scopes a client asks for by habit, it gets the one."""
        request.scopes = self.get_default_scopes(client_id, request)
        return True

    def is_within_original_scope(self, scopes: list[str], refresh_token: str, request: Any) -> bool:
        return self.validate_scopes(request.client_id, scopes, request.client, request)

    @transaction.atomic
    def save_bearer_token(self, token: dict[str, Any], request: Any) -> None:
        if request.grant_type == "authorization_code":
            self._redeem_code(token, request)
        else:
            self._rotate(token, request)

    def invalidate_authorization_code(self, client_id: str, code: str, request: Any) -> None:
        """`_redeem_code` has, so that two requests with one code can't both start a grant."""

    def validate_refresh_token(self, refresh_token: str, client: Any, request: Any) -> bool:
        # The toolkit's own grace period answers with the stored token, and here only a digest is stored.
        with transaction.atomic():  # so that the token isn't replaced between this look and the toolkit's
            for used in RefreshToken.objects.select_for_update().filter(token_checksum=crypto.digest(refresh_token)):
                if _was_just_replaced(used):
                    raise _lost_race(used, request)
            valid: bool = super().validate_refresh_token(refresh_token, client, request)
        if not valid:  # a replay revokes the whole family
            grants.end_spent_grant(_family_of(refresh_token))
        return valid

    def revoke_token(self, token: str, token_type_hint: str, request: Any) -> None:
        family = _family_of(token)
        super().revoke_token(token, token_type_hint, request)
        grants.end_spent_grant(family)

    def _redeem_code(self, token: dict[str, Any], request: Any) -> None:
        member = Membership.objects.select_for_update().filter(pk=request.claims["member"]).first()
        if member is None:
            raise InvalidGrantError("The user has left the coven.", request=request)
        super().save_bearer_token(token, request)
        super().invalidate_authorization_code(request.client_id, request.code, request)
        family = grants.family_for(request.code, request.code_verifier)
        grants.start_grant(family, member, request.client)
        RefreshToken.objects.filter(token_checksum=crypto.digest(token["refresh_token"])).update(token_family=family)

    def _rotate(self, token: dict[str, Any], request: Any) -> None:
        used = request.refresh_token_instance
        # Extending locks the grant's row, so of two requests with one token the second sees it spent.
        if not grants.extend_grant(used.token_family):
            raise InvalidGrantError("This grant has ended. Connect again.", request=request)
        if not RefreshToken.objects.filter(pk=used.pk, revoked=None):
            raise _lost_race(used, request)
        super().save_bearer_token(token, request)


def _was_just_replaced(used: RefreshToken) -> bool:
    is_recent = used.revoked is not None and timezone.now() - used.revoked < RACE
    return is_recent and AccessToken.objects.filter(source_refresh_token=used).exists()


def _lost_race(used: RefreshToken, request: Any) -> OAuth2Error:
    # When its access token runs out, the TypeScript SDK refreshes once for each call in flight. On `invalid_grant` it
    # would throw away the tokens that the first has just saved.
    ran_out = (timezone.now() - used.created).total_seconds() >= oauth2_settings.ACCESS_TOKEN_EXPIRE_SECONDS
    error = TemporarilyUnavailableError if ran_out else InvalidGrantError
    return error("Another request has just used this refresh token. Try again with the new tokens.", request=request)


def _family_of(token: str) -> UUID | None:
    digest = crypto.digest(token)
    found = RefreshToken.objects.filter(Q(token_checksum=digest) | Q(access_token__token_checksum=digest))
    family: UUID | None = found.values_list("token_family", flat=True).first()
    return family
