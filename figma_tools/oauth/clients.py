"""What a client says of itself, in a registration or a metadata document, narrowed to what is served here."""

from typing import Any, Literal
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.urls import reverse
from oauth2_provider.cimd import CIMDError, SafeMetadataFetcher
from oauth2_provider.generators import generate_client_secret
from oauth2_provider.models import Application
from oauth2_provider.settings import oauth2_settings
from oauth2_provider.validators import AllowedURIValidator
from pydantic import BaseModel, Field, field_validator

from aicoven.errors import InvalidRequest
from figma_tools.runner import parse_input

GRANT_TYPES = ["authorization_code", "refresh_token"]
LOOPBACK_HOSTS = ("127.0.0.1", "::1", "localhost")
MAX_NAME_CHARS = 100
MAX_REDIRECTS = 20
MAX_REDIRECT_CHARS = 2000


class ClientMetadata(BaseModel):
    """Real clients list grants and addresses for other servers too. Those are dropped, not refused."""

    redirect_uris: list[str] = Field(max_length=MAX_REDIRECTS)
    client_name: str = Field(default="", validate_default=True)
    grant_types: list[str] = GRANT_TYPES
    token_endpoint_auth_method: Literal["none", "client_secret_basic", "client_secret_post"] = "client_secret_basic"

    @field_validator("redirect_uris")
    @classmethod
    def _keep_safe(cls, uris: list[str]) -> list[str]:
        if safe := [uri for uri in uris if _can_redirect_to(uri)]:
            return safe
        schemes = ", ".join(oauth2_settings.ALLOWED_REDIRECT_URI_SCHEMES)
        raise ValueError(
            f"Give an address with no fragment, in one of these schemes: {schemes} (http on loopback only)"
        )

    @field_validator("client_name")
    @classmethod
    def _make_printable(cls, name: str) -> str:
        return "".join(filter(str.isprintable, name[:MAX_NAME_CHARS])).strip() or "Unnamed client"

    @field_validator("grant_types")
    @classmethod
    def _keep_code(cls, grant_types: list[str]) -> list[str]:
        if "authorization_code" not in grant_types:
            raise ValueError("It must include authorization_code")
        return GRANT_TYPES


def register_client(metadata: ClientMetadata) -> dict[str, Any]:
    """What the client is told. Its secret, if it wants one, is stored as a hash."""
    secret = "" if metadata.token_endpoint_auth_method == "none" else generate_client_secret()
    client = Application.objects.create(
        name=metadata.client_name,
        redirect_uris=" ".join(metadata.redirect_uris),
        client_type=Application.CLIENT_CONFIDENTIAL if secret else Application.CLIENT_PUBLIC,
        client_secret=secret,
        hash_client_secret=bool(secret),
        authorization_grant_type=Application.GRANT_AUTHORIZATION_CODE,
        registration_source=Application.RegistrationSource.DCR,
    )
    identity = {"client_id": client.client_id, "client_id_issued_at": int(client.created.timestamp())}
    credentials = {"client_secret": secret, "client_secret_expires_at": 0} if secret else {}
    return {**identity, **credentials, **metadata.model_dump(), "response_types": ["code"]}


class DocumentFetcher(SafeMetadataFetcher):  # type: ignore[misc]
    """The toolkit's fetch, which refuses private addresses and redirects, and connects to the address it checked."""

    def fetch(self, client_id: str) -> tuple[dict[str, Any], int]:
        document, max_age = super().fetch(client_id)
        # ChatGPT prefers signed assertions, and offers to do without.
        offered = document.get("token_endpoint_auth_methods_supported")
        if "token_endpoint_auth_method" not in document or (isinstance(offered, list) and "none" in offered):
            document["token_endpoint_auth_method"] = "none"
        try:
            return document | parse_input(ClientMetadata, document).model_dump(), max_age
        except InvalidRequest as exc:
            raise CIMDError(str(exc)) from exc


class OnlyForConsent:
    """The consent page needs a signed-in user, so no stranger can make this server fetch a URL."""

    def has_permission(self, request: Any, client_id: str) -> bool:
        return bool(urlsplit(request.uri).path == reverse("oauth2_provider:authorize"))


def _can_redirect_to(uri: str) -> bool:
    # The toolkit stores the addresses with spaces between them, and browsers read a backslash as a slash.
    if len(uri) > MAX_REDIRECT_CHARS or not (uri.isascii() and uri.isprintable()) or " " in uri or "\\" in uri:
        return False
    schemes = oauth2_settings.ALLOWED_REDIRECT_URI_SCHEMES
    try:
        AllowedURIValidator(schemes, "redirect", allow_path=True, allow_query=True)(uri)
        parts = urlsplit(uri)
        return "@" not in parts.netloc and parts.port != 0 and (parts.scheme != "http" or is_loopback(uri))
    except (ValidationError, ValueError):
        return False


def is_loopback(uri: str) -> bool:
    return urlsplit(uri).hostname in LOOPBACK_HOSTS
