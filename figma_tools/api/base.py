"""What every REST route shares: the key, the run header and the form of a failure."""

import logging
from typing import Any

import msgspec
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from rest_framework.exceptions import APIException
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from aicoven.covens.keys import find_key
from aicoven.covens.models import ApiKey
from aicoven.errors import AICovenError, InvalidRequest, Unauthenticated, Unreachable
from figma_tools.gate import Caller
from figma_tools.runner import identify

RUN_HEADER = "HTTP_AICOVEN_RUN"

logger = logging.getLogger(__name__)


def named(failure: AICovenError | OperationalError) -> AICovenError:
    if isinstance(failure, AICovenError):
        return failure
    logger.error("The database failed a call: %s", failure)
    return Unreachable("This server's database is down, busy or full. Try again shortly, or tell its operator.")


def json_response(body: object, status: int = 200) -> HttpResponse:
    """Bytes come out as base64."""
    headers = {"Cache-Control": "no-store"}
    return HttpResponse(msgspec.json.encode(body), "application/json", status, headers=headers)


def error_fields(error: AICovenError) -> dict[str, Any]:
    return {"kind": error.kind, "message": str(error), "retry_after": error.retry_after}


def error_text(error: AICovenError) -> str:
    """A failure as a model reads it."""
    return f"{error.kind}: {error}"


def error_response(error: AICovenError, **beside: object) -> HttpResponse:
    response = json_response({"error": error_fields(error), **beside}, error.status)
    if error.retry_after is not None:
        response["Retry-After"] = str(error.retry_after)
    if isinstance(error, Unauthenticated):
        response["WWW-Authenticate"] = "Bearer"
    return response


def bearer_of(request: HttpRequest | Request) -> str:
    scheme, _, secret = str(request.META.get("HTTP_AUTHORIZATION", "")).strip().partition(" ")
    if scheme.lower() != "bearer" or not secret:
        raise Unauthenticated("Send an API key as `Authorization: Bearer KEY`. A coven's Keys page creates one.")
    return secret.strip(" \t\"'<>")


def authenticate(request: HttpRequest | Request) -> ApiKey:
    """The key, which may have ended: the gate refuses it then, and records that."""
    return find_key(bearer_of(request))


def caller_of(request: HttpRequest | Request, *, tool: str = "", unless_asked: str = "") -> Caller:
    return identify(authenticate(request), request.META.get(RUN_HEADER), tool=tool, unless_asked=unless_asked)


class _AlwaysJson(BaseContentNegotiation):
    """`?format=` names a model provider here, not a renderer."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> tuple[Any, str]:
        return renderers[0], "application/json"


class KeyView(APIView):
    """Handlers begin with `caller_of` or `authenticate`. No cookie counts here."""

    authentication_classes = ()
    permission_classes = ()
    renderer_classes = (JSONRenderer,)
    content_negotiation_class = _AlwaysJson
    http_method_names = ["get", "head", "post", "delete"]

    def handle_exception(self, exc: Exception) -> Any:
        if isinstance(exc, AICovenError | OperationalError):
            return error_response(named(exc))
        if isinstance(exc, APIException):
            response = error_response(InvalidRequest(str(exc.detail)))
            response.status_code = exc.status_code
            return response
        raise exc
