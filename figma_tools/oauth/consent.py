"""The page on which a user lets a client into one of their covens."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from csp.decorators import csp_replace
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from oauth2_provider.exceptions import FatalClientError, OAuthToolkitError
from oauth2_provider.http import OAuth2ResponseRedirect
from oauth2_provider.oauth2_backends import get_oauthlib_core
from oauthlib.common import add_params_to_uri

from aicoven.covens import allowances
from aicoven.covens.models import Membership
from aicoven.covens.views.signed_in import SignedInRequest
from aicoven.errors import RateLimited
from connections.models import Choice
from figma_tools.gate.rights import Rights
from figma_tools.oauth import clients, grants

CHOICES_SHOWN = 6
REQUESTS_A_MINUTE = 60  # for each user; each can fetch a client's metadata document

_S256_CHALLENGE = re.compile(r"[\w-]{43}", re.ASCII)
_UNKNOWN_CLIENT = (
    "This server doesn’t know the client, couldn’t read its metadata document, or has no such address for it. "
    "Remove the connection in the client, then add it again."
)


class Refusal(Exception):
    """`way_back` takes the error to the client. Anyone can register one, so the user follows it only by choice."""

    def __init__(self, reason: str, way_back: str = "") -> None:
        super().__init__(reason)
        self.way_back = way_back


@dataclass(frozen=True)
class Reach:
    """What a grant in this coven would reach."""

    member: Membership
    choices: list[Choice]
    more: int
    can_comment: bool
    is_served: bool


# Browsers hold every redirect after a form to `form-action`, and a client's callback may redirect anywhere.
@csp_replace({"form-action": None})  # type: ignore[arg-type]
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def authorize(request: SignedInRequest) -> HttpResponse:
    """The form posts to the page's own address, so the request is checked again as the client sent it."""
    try:
        allowances.throttle(f"consent:{request.user.pk}", limit=REQUESTS_A_MINUTE, cause="Too many requests.")
        asked = _check_request(request)
    except RateLimited as error:
        return render(request, "oauth/refused.html", {"reason": error}, status=error.status)
    except Refusal as refusal:
        return render(request, "oauth/refused.html", {"reason": refusal, "way_back": refusal.way_back}, status=400)
    memberships = request.user.memberships.select_related("coven").order_by("coven__name")
    members = list(memberships.prefetch_related("coven__choices", "connections"))
    if "cancel" in request.POST:
        return _send_back(_error_address(request, asked, "access_denied"))
    if chosen := next((member for member in members if str(member.coven_id) == request.POST.get("coven")), None):
        return _send_back(_issue_code(request, asked, chosen))
    client = asked["request"].client
    context = {
        "client": client,
        "publisher": urlsplit(client.client_id).hostname,
        "destination": _destination(asked["redirect_uri"]),
        "reaches": [_reach_of(member) for member in members],
    }
    return render(request, "oauth/consent.html", context)


def _check_request(request: HttpRequest) -> dict[str, Any]:
    if "%00" in request.META.get("QUERY_STRING", ""):
        raise Refusal("The client’s request is malformed.")
    try:
        asked: dict[str, Any] = get_oauthlib_core().validate_authorization_request(request)[1]
    except ValueError:
        raise Refusal("The client’s request is malformed.") from None
    except FatalClientError:
        raise Refusal(_UNKNOWN_CLIENT) from None
    except OAuthToolkitError as exc:
        error = exc.oauthlib_error
        raise _refusal(request, vars(error), error.error, error.description or error.error) from None
    if asked["code_challenge_method"] != "S256" or not _S256_CHALLENGE.fullmatch(asked["code_challenge"]):
        raise _refusal(request, asked, "invalid_request", "It needs a PKCE challenge made with S256.")
    ours = grants.resource_of(request)
    asked["resource"] = request.GET.getlist("resource") or [ours]
    if not {uri.removesuffix("/") for uri in asked["resource"]} <= {ours, grants.issuer_of(request)}:
        raise _refusal(request, asked, "invalid_target", f"The only resource here is {ours}.")
    return asked


def _refusal(request: HttpRequest, asked: dict[str, Any], code: str, cause: str) -> Refusal:
    way_back = _error_address(request, asked, code) if asked.get("redirect_uri") else ""
    return Refusal(f"The client’s request can’t be served: {cause}", way_back)


def _error_address(request: HttpRequest, asked: dict[str, Any], code: str) -> str:
    answer = {"error": code, "state": request.GET.get("state"), "iss": grants.issuer_of(request)}
    return str(add_params_to_uri(asked["redirect_uri"], [(name, value) for name, value in answer.items() if value]))


def _issue_code(request: HttpRequest, asked: dict[str, Any], member: Membership) -> str:
    # The toolkit stores a code's claims, and hands them back when the code is redeemed.
    credentials = asked | {"claims": {"member": str(member.pk)}, "nonce": None}
    return str(get_oauthlib_core().create_authorization_response(request, None, credentials, allow=True)[0])


def _send_back(address: str) -> HttpResponse:
    response: HttpResponse = OAuth2ResponseRedirect(address, [urlsplit(address).scheme])
    return response


def _destination(redirect_uri: str) -> str:
    parts = urlsplit(redirect_uri)
    if clients.is_loopback(redirect_uri):
        return f"a program on this computer ({parts.netloc})"
    return parts.netloc if parts.scheme == "https" else f"the app that opens {parts.scheme}: links"


def _reach_of(member: Membership) -> Reach:
    choices = sorted(member.coven.choices.all(), key=lambda choice: choice.name)
    shown = choices[:CHOICES_SHOWN]
    return Reach(member, shown, len(choices) - len(shown), Rights(member, ()).can_comment, member.connections.exists())
