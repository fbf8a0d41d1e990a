"""Validating, running and recording a call. Every interface comes through here."""

import logging
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
from django.db import DatabaseError, IntegrityError
from django.dispatch import Signal
from pydantic import BaseModel, ValidationError

from aicoven.covens.keys import note_use
from aicoven.covens.models import ApiKey, AuditEntry, Level
from aicoven.errors import AICovenError, ImagesUnsupported, InvalidRequest, NotFound
from figma_tools.gate import Caller, Gate
from figma_tools.gate.rights import access_key
from figma_tools.registry import TOOLS
from figma_tools.runs import access_run
from figma_tools.tools.paging import PagedInput
from figma_tools.tools.tool import Tool, ToolResult

ModelT = TypeVar("ModelT", bound=BaseModel)
Arguments = Mapping[str, Any] | bytes  # or their JSON

MAX_FAULTS_NAMED = 5

logger = logging.getLogger(__name__)
call_finished = Signal()  # with `entry`, the call's event


def identify(key: ApiKey, run_id: str | None, *, unless_asked: str = "", tool: str = "") -> Caller:
    """`unless_asked` is why this interface withholds pictures from a run that hasn't settled the question."""
    note_use(key)
    if not run_id:
        return Caller(key.member, key, no_images_reason=unless_asked)
    try:
        run = access_run(key, run_id)
    except NotFound:
        if not tool:
            access_key(key)
            raise
        with recorded(Caller(key.member, key), tool):
            access_key(key)
            raise
    return Caller(run.member, key, run, unless_asked if run.images is None else run.no_images_reason)


def offered_tools(caller: Caller) -> list[Tool[Any]]:
    gate = Gate(caller)
    rights, vendors = gate.admit(), gate.vendors()
    return [
        tool
        for tool in TOOLS.values()
        if rights.allows_tool(tool.name)
        and (vendors.intersection(tool.vendors) or (tool.offered_anyway and tool.offered_anyway(gate)))
        and (tool.needs == Level.READ or rights.can_comment)
        and not (tool.needs_images and caller.no_images_reason)
    ]


def run_tool(caller: Caller, name: str, arguments: Arguments) -> ToolResult:
    with recorded(caller, name, tool=name if name in TOOLS else "") as gate:
        gate.admit()
        if not (tool := TOOLS.get(name)):
            raise NotFound(f"There is no such tool. The tools are {', '.join(TOOLS)}.")
        if tool.needs_images and caller.no_images_reason:
            raise ImagesUnsupported(f"{caller.no_images_reason} The other tools describe the design in text.")
        page_chars = caller.key and caller.key.page_chars
        defaults = {"max_chars": page_chars} if page_chars and issubclass(tool.input, PagedInput) else {}
        return tool.function(gate, parse_input(tool.input, arguments, defaults))


@contextmanager
def recorded(caller: Caller, name: str, *, tool: str = "") -> Iterator[Gate]:
    """A gate whose use becomes an event called `name`. With `tool`, the key's and the run's subsets apply."""
    gate, began, outcome = Gate(caller, tool), time.monotonic(), "failed"
    try:
        try:
            yield gate
        except IntegrityError:
            gate.rights()  # a row that the call hung from a member who was removed meanwhile
            raise
        if gate.trail.refusal:
            raise gate.trail.refusal
        outcome = AuditEntry.OK
    except AICovenError as error:
        outcome = error.kind
        raise
    finally:
        try:
            entry = gate.record(re.sub(r"[^\w.-]", "?", name[:64]), outcome, seconds=time.monotonic() - began)
        except DatabaseError as exc:  # the database is down, or its disk is full
            logger.error("Could not record a call: %s", type(exc).__name__)
        else:
            call_finished.send(None, entry=entry)


def parse_input(model: type[ModelT], arguments: Arguments, defaults: Mapping[str, Any] | None = None) -> ModelT:
    if isinstance(arguments, bytes):
        try:
            arguments = msgspec.json.decode(arguments.strip() or b"{}", type=dict[str, Any])
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as exc:
            raise InvalidRequest(f"The body must be one JSON object, in UTF-8: {exc}.") from None
    # Some models must send every argument, and send null or "" for those that they would leave out.
    optional = {name for name, field in model.model_fields.items() if not field.is_required()}
    given = {name: value for name, value in arguments.items() if name not in optional or value not in (None, "")}
    try:
        return model.model_validate({**(defaults or {}), **given})
    except ValidationError as exc:
        raise InvalidRequest(" ".join(_describe(model, fault) for fault in exc.errors()[:MAX_FAULTS_NAMED])) from None


def _describe(model: type[BaseModel], fault: Mapping[str, Any]) -> str:
    place = ".".join(re.sub(r"[^\w-]", "?", str(part)[:40]) for part in fault["loc"])
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden" and len(fault["loc"]) == 1:
        message = f"There is no such argument. The arguments are {', '.join(model.model_fields)}"
    return f"{place}: {message.rstrip('.')}.".removeprefix(": ")
