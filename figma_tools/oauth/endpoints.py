"""What clients call: the resource's metadata, registration, and the token endpoints."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from oauth2_provider import views as toolkit

from aicoven.covens import allowances
from aicoven.errors import InvalidRequest, RateLimited
from figma_tools.oauth import clients, grants
from figma_tools.runner import parse_input

REGISTRATIONS_AN_HOUR = 60  # from one address
REGISTRATIONS_A_DAY = 5000  # from all
TOKEN_REQUESTS_A_MINUTE = 120  # from one address; checking a client's secret is slow by design


class ResourceMetadata(toolkit.OAuthProtectedResourceMetadataView):  # type: ignore[misc]
    def get_resource(self, request: HttpRequest) -> str:
        """Clients compare it with the address that their user typed, slash and all."""
        return grants.resource_of(request) + ("/" if request.path.endswith("/") else "")

    def get_authorization_servers(self, request: HttpRequest) -> list[str]:
        return [grants.issuer_of(request)]


@csrf_exempt
@login_not_required
@require_POST
def register(request: HttpRequest) -> HttpResponse:
    try:
        metadata = parse_input(clients.ClientMetadata, request.body)
        cause = "Too many clients have registered."
        allowances.throttle(f"register:{_address(request)}", limit=REGISTRATIONS_AN_HOUR, seconds=3600, cause=cause)
        allowances.throttle("register", limit=REGISTRATIONS_A_DAY, seconds=86400, cause=cause)
    except InvalidRequest as error:
        code = "invalid_redirect_uri" if str(error).startswith("redirect_uris") else "invalid_client_metadata"
        return _failure(code, str(error))
    except RateLimited as error:
        return _slow_down(error)
    return JsonResponse(clients.register_client(metadata), status=201, headers={"Cache-Control": "no-store"})


@csrf_exempt
@login_not_required
@require_POST
def token(request: HttpRequest) -> HttpResponse:
    if request.POST.get("grant_type") not in clients.GRANT_TYPES:
        return _failure(
            "unsupported_grant_type", "Send a form whose grant_type is authorization_code or refresh_token."
        )
    response = _through(toolkit.TokenView, request)
    if response.status_code == 400 and (code := request.POST.get("code")):
        # If the code has started a grant, two parties hold it, and either may be the thief (RFC 6749, 4.1.2).
        grants.end_grant(grants.family_for(code, request.POST.get("code_verifier", "")))
    return response


@csrf_exempt
@login_not_required
@require_POST
def revoke(request: HttpRequest) -> HttpResponse:
    return _through(toolkit.RevokeTokenView, request)


def _through(view: Any, request: HttpRequest) -> HttpResponse:
    # PostgreSQL can't look up a value with a NUL in it.
    if request.META.get("QUERY_STRING") or any("\0" in str(value) for value in request.POST.values()):
        return _failure("invalid_request", "Send the parameters as text, in the body.")
    try:
        cause = "Too many token requests came from this address."
        allowances.throttle(f"token:{_address(request)}", limit=TOKEN_REQUESTS_A_MINUTE, cause=cause)
    except RateLimited as error:
        return _slow_down(error)
    try:
        response: HttpResponse = view.as_view()(request)
    except ObjectDoesNotExist:  # the toolkit reads a code's row several times, and another request may spend it between
        return _failure("invalid_grant", "This code or token has just been used. Connect again.")
    response["Content-Type"] = "application/json"  # the toolkit leaves it off a refusal that comes late
    return response


def _address(request: HttpRequest) -> str:
    return str(request.META.get("REMOTE_ADDR", ""))[:64]


def _failure(code: str, description: str, status: int = 400) -> HttpResponse:
    return JsonResponse({"error": code, "error_description": description}, status=status)


def _slow_down(error: RateLimited) -> HttpResponse:
    response = _failure("too_many_requests", str(error), 429)
    response["Retry-After"] = str(error.retry_after)
    return response
