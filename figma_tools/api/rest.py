"""Tools and runs over REST."""

from django.http import HttpResponse
from pydantic import BaseModel, ConfigDict
from rest_framework.request import Request

from aicoven.covens.models import AuditEntry
from figma_tools import runner, runs
from figma_tools.api.base import KeyView, authenticate, caller_of, json_response
from figma_tools.gate.rights import access_key


class RunInput(BaseModel):
    model_config = ConfigDict(extra="forbid")

    member: str | None = None
    images: bool | None = None
    tools: list[str] | None = None


class ToolList(KeyView):
    def get(self, request: Request) -> HttpResponse:
        tools = runner.offered_tools(caller_of(request))
        listed = [{"name": t.name, "description": t.description, "input_schema": t.input_schema} for t in tools]
        return json_response({"tools": listed})


class ToolCall(KeyView):
    def post(self, request: Request, name: str) -> HttpResponse:
        result = runner.run_tool(caller_of(request, tool=name), name, request.body)
        images = [{"media_type": one.media_type, "data": one.data, "node_id": one.node_id} for one in result.images]
        return json_response(
            {"text": result.text, "images": images, "data": result.data, "next_cursor": result.next_cursor}
        )


class Runs(KeyView):
    def post(self, request: Request) -> HttpResponse:
        key = access_key(authenticate(request))
        asked = runner.parse_input(RunInput, request.body)
        reason = "This run was started without images." if asked.images is False else ""
        run = runs.start_run(
            key, username=asked.member, images=asked.images, no_images_reason=reason, tools=asked.tools
        )
        return json_response({"id": run.pk, "images": run.images is not False}, 201)


class RunEvents(KeyView):
    def get(self, request: Request, run_id: str) -> HttpResponse:
        run = runs.access_run(access_key(authenticate(request)), run_id)
        entries = AuditEntry.objects.filter(run_id=run.pk).order_by("id")
        fields = ("at", "tool", "source", "file_key", "node_id", "version", "outcome")
        return json_response({"events": list(entries.values(*fields))})
