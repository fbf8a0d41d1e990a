"""The OpenAPI description, the page that shows it, and the answer for a path that it lacks."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, get_resolver, path
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.generators import SchemaGenerator
from rest_framework.request import Request

from aicoven.errors import NotFound
from figma_tools.api import rest
from figma_tools.api.answers import Json, ToolAnswer
from figma_tools.api.base import KeyView, error_response, json_response
from figma_tools.api.described import describe
from figma_tools.registry import TOOLS
from figma_tools.tools.tool import Tool

_EXAMPLES = {
    "link": "https://www.figma.com/design/AbCdEfGhIjKlMnOpQrStUv/Name?node-id=1-2",
    "node_ids": ["1:2"],
    "since": "2214560981",
}
_CURSOR = {"type": ["string", "integer", "null"], "description": "The `next_cursor` of the page before."}


class Schema(KeyView):
    """Public: it tells of no coven."""

    schema = None

    def get(self, request: Request) -> HttpResponse:
        return json_response(_description())


class Docs(KeyView):
    schema = None

    def get(self, request: Request) -> HttpResponse:
        return render(request._request, "tools/api_docs.html")


@csrf_exempt
@login_not_required
def no_such_route(request: HttpRequest) -> HttpResponse:
    return error_response(NotFound("There is no such route. /api/v1/docs lists them; none ends in a slash."))


@cache
def _description() -> Json:
    generator = SchemaGenerator(patterns=list(_routes()))  # type: ignore[no-untyped-call]
    description: Json = generator.get_schema(public=True)  # type: ignore[no-untyped-call]
    for tool in TOOLS.values():  # the generator can't tell this from a ready-made schema
        body = description["paths"][f"/api/v1/tools/{tool.name}"]["post"]["requestBody"]
        body["required"] = "required" in tool.input_schema
    return description


def _routes() -> Iterator[Any]:
    for route in get_resolver("figma_tools.api.urls").url_patterns:
        if isinstance(route, URLPattern) and route.name == "tool":
            yield from (path(f"api/v1/tools/{tool.name}", _view_of(tool).as_view()) for tool in TOOLS.values())
        else:
            yield route


def _view_of(tool: Tool[Any]) -> type[KeyView]:
    """One route serves every tool. This is that route as it stands for one of them."""
    options: Json = {"answers": {200: ToolAnswer}, "parameters": [rest.FORMAT, rest.CALL_ID], "in_run": True}

    class Described(KeyView):
        __doc__ = tool.description

        @describe(tool.name, tool.title, body=_arguments_of(tool), **options)
        def post(self, request: Request) -> HttpResponse:
            return rest.ToolCall().post(request, tool.name)

    return Described


def _arguments_of(tool: Tool[Any]) -> Json:
    """The model's schema, and what it would cost tokens to say there."""
    schema = tool.input_schema
    properties = {
        name: argument if name in schema.get("required", ()) else {"anyOf": [argument, {"type": "null"}]}
        for name, argument in schema["properties"].items()
    }
    if "cursor" in properties:
        properties["cursor"] = _CURSOR
    example = {name: _EXAMPLES.get(name, name) for name in schema.get("required", ())}
    return schema | {"properties": properties, "additionalProperties": False, "examples": [example]}
