"""Tools and runs over REST."""

import re

from django.db import OperationalError
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from aicoven.errors import AICovenError, InvalidRequest
from figma_tools import runner, runs
from figma_tools.api import answers
from figma_tools.api.base import (
    RUN_HEADER,
    KeyView,
    authenticate,
    caller_of,
    error_response,
    error_text,
    json_response,
    named,
)
from figma_tools.api.described import describe
from figma_tools.api.providers import FORMATS, Format, Reply, plain_tools
from figma_tools.gate.rights import access_key

MAX_CALL_ID_CHARS = 256
NO_MODEL_NAMED = (
    "Pictures are withheld: it isn't known whether the model reads images. "
    "The caller can start a run that names its `model`, or says `images: true`."
)
_EVENT_CURSOR = "^[0-9]{1,18}$"

FORMAT = OpenApiParameter("format", str, enum=list(FORMATS), description="Answer in this provider's own shape.")
CALL_ID = OpenApiParameter(
    "call_id",
    {"type": "string", "maxLength": MAX_CALL_ID_CHARS},
    description="With `format`: the id that the model gave its call, which goes into `messages`.",
)
CURSOR = OpenApiParameter("cursor", str, pattern=_EVENT_CURSOR, description="A `next_cursor`, or the last id seen.")


def _parse_format(request: Request) -> Format | None:
    name = request.query_params.get("format")
    if name is not None and name not in FORMATS:
        raise InvalidRequest(f"format: There is no such format. The formats are {', '.join(FORMATS)}.")
    return None if name is None else FORMATS[name]


class ToolList(KeyView):
    @describe("list_tools", "List the tools", answers={200: answers.ToolListAnswer}, parameters=[FORMAT], in_run=True)
    def get(self, request: Request) -> HttpResponse:
        """Those that this caller may use now."""
        format = _parse_format(request)
        # Outside a run the list stays whole: a loop may fetch it once, for runs that will name their models.
        caller = caller_of(request, unless_asked=NO_MODEL_NAMED if format and request.META.get(RUN_HEADER) else "")
        return json_response({"tools": (format.tools if format else plain_tools)(runner.offered_tools(caller))})


class ToolCall(KeyView):
    """Described once for each tool, in `openapi.py`."""

    schema = None

    def post(self, request: Request, name: str) -> HttpResponse:
        call_id = request.query_params.get("call_id", "")
        if len(call_id) > MAX_CALL_ID_CHARS:
            raise InvalidRequest(f"call_id: It may have {MAX_CALL_ID_CHARS} characters at most.")
        if format := _parse_format(request):
            return _call_for_provider(request, name, call_id, format)
        result = runner.run_tool(caller_of(request, tool=name), name, request.body)
        images = [{"media_type": one.media_type, "data": one.data, "node_id": one.node_id} for one in result.images]
        return json_response(
            {"text": result.text, "images": images, "data": result.data, "next_cursor": result.next_cursor}
        )


def _call_for_provider(request: Request, name: str, call_id: str, format: Format) -> HttpResponse:
    """Providers refuse a conversation in which a call has no answer, so a failure has its messages too."""
    try:
        caller = caller_of(request, tool=name, unless_asked=NO_MODEL_NAMED)
        result = runner.run_tool(caller, name, request.body)
    except (AICovenError, OperationalError) as failure:
        error = named(failure)
        return error_response(error, messages=format.messages(Reply(name, call_id, error_text(error), failed=True)))
    messages = format.messages(Reply(name, call_id, result.text, result.images, run=caller.run))
    return json_response({"messages": messages, "data": result.data, "next_cursor": result.next_cursor})


class Runs(KeyView):
    @describe("start_run", "Start a run", body=runs.RunInput, answers={201: answers.RunAnswer})
    def post(self, request: Request) -> HttpResponse:
        """A run settles whom its calls act as, which tools they may use, and whether they get pictures."""
        key = access_key(authenticate(request))
        run = runs.start_run(key, runner.parse_input(runs.RunInput, request.body))
        images = {"images": run.images is not False, "no_images_reason": run.no_images_reason or None}
        return json_response({"id": run.pk, **images, "expires_at": run.expires_at}, 201)


class RunEvents(KeyView):
    @describe("list_run_events", "List a run's calls", answers={200: answers.EventsAnswer}, parameters=[CURSOR])
    def get(self, request: Request, run_id: str) -> HttpResponse:
        """Oldest first, refused calls included."""
        key, cursor = access_key(authenticate(request)), request.query_params.get("cursor", "0")
        if not re.fullmatch(_EVENT_CURSOR, cursor):
            raise InvalidRequest("cursor: Give the `next_cursor` of an earlier answer, or leave it out.")
        events, more = runs.read_events(key, run_id, after=int(cursor))
        return json_response({"events": events, "next_cursor": str(events[-1]["id"]) if more else None})
