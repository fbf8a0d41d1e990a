"""Sign In with Figma. social-auth keeps the state and the PKCE verifier, and exchanges the code.

Its pipeline never runs and it is given no storage, so it has no table in which a token could be left.
"""

from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.views.decorators.debug import sensitive_variables
from social_core.backends.oauth import BaseOAuth2PKCE
from social_core.exceptions import AuthCanceled, AuthInputError, AuthSessionError, SocialAuthBaseException
from social_django.strategy import DjangoStrategy

from aicoven.covens.database import release_connection
from aicoven.errors import AICovenError, InvalidRequest, Unreachable
from connections import figma, scopes
from connections.credentials import SignIn

AUTHORIZE_URL = "https://www.figma.com/oauth"
LOOPBACK_HOSTS = ("127.0.0.1", "localhost")
EXCHANGE_SECONDS = 20


class _Exchange(msgspec.Struct):
    user_id_string: Annotated[str, msgspec.Meta(min_length=1, max_length=100)]
    access_token: str
    refresh_token: str
    expires_in: Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class _FigmaOAuth2(BaseOAuth2PKCE[Any]):
    name = "figma"
    ASSOCIATION_ONLY = True  # binds the state to the user who began, and signs nobody in to AICoven
    REDIRECT_STATE = False  # Figma matches the redirect URL exactly
    USE_BASIC_AUTH = True
    SCOPE_SEPARATOR = ","

    def setting(self, name: str, default: object = None) -> object:
        return {
            "KEY": settings.FIGMA_CLIENT_ID,
            "SECRET": settings.FIGMA_CLIENT_SECRET,
            "SCOPE": requested_scopes(),
            "AUTHORIZATION_URL": authorize_url(),
            "ACCESS_TOKEN_URL": f"{settings.FIGMA_API_URL}/v1/oauth/token",
            "REQUESTS_TIMEOUT": EXCHANGE_SECONDS,
        }.get(name, default)

    def do_auth(self, access_token: str, *args: Any, **kwargs: Any) -> Any:
        return kwargs["response"]


def is_offered() -> bool:
    return bool(settings.FIGMA_CLIENT_ID and settings.FIGMA_CLIENT_SECRET)


def requested_scopes() -> list[str]:
    return settings.FIGMA_OAUTH_SCOPES or scopes.SIGN_IN


def authorize_url() -> str:
    return AUTHORIZE_URL if settings.FIGMA_API_URL == figma.API_URL else f"{settings.FIGMA_API_URL}/oauth"


def redirect_urls() -> list[str]:
    """Those to register with Figma. A browser keeps its session under one loopback name, and must return to that."""
    url = urlsplit(settings.AICOVEN_URL + reverse("connections:finish_sign_in"))
    if url.hostname not in LOOPBACK_HOSTS:
        return [url.geturl()]
    return [url._replace(netloc=url.netloc.replace(url.hostname, host)).geturl() for host in LOOPBACK_HOSTS]


def begin(request: HttpRequest) -> str:
    """The address of Figma's consent page."""
    backend = _backend(request)
    backend.prepare_auth(user=request.user)  # type: ignore[arg-type]
    return backend.auth_url()


@sensitive_variables()
def finish(request: HttpRequest) -> SignIn:
    release_connection()
    try:
        reply = msgspec.convert(_backend(request).complete(user=request.user), _Exchange)
    except SocialAuthBaseException as exc:
        raise _explain(exc) from None
    except msgspec.ValidationError:
        raise Unreachable("Figma's answer to the sign-in was incomplete. Try again.") from None
    return SignIn(reply.user_id_string, reply.access_token, reply.refresh_token, reply.expires_in)


def _backend(request: HttpRequest) -> _FigmaOAuth2:
    urls, host = redirect_urls(), urlsplit(request.build_absolute_uri()).hostname
    redirect_url = next((url for url in urls if urlsplit(url).hostname == host), urls[0])
    return _FigmaOAuth2(DjangoStrategy(None, request), redirect_url)


def _explain(failure: SocialAuthBaseException) -> AICovenError:
    if isinstance(failure, AuthCanceled):
        return InvalidRequest("You didn't allow access in Figma, so nothing was connected.")
    if isinstance(failure, AuthSessionError | AuthInputError):
        return InvalidRequest("That sign-in was already used, or was begun in another tab or browser. Start it again.")
    if failure.stage == "token_exchange" and not 400 <= (failure.status_code or 0) < 429:
        return Unreachable("Figma couldn't be reached to finish the sign-in. Try again shortly.")
    return InvalidRequest(
        "Figma refused the sign-in. Try again. If it keeps failing, ask the operator to check FIGMA_CLIENT_ID, "
        "FIGMA_CLIENT_SECRET, the app's scopes and its redirect URL."
    )
