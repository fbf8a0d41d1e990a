"""Runs: who a key's calls act as, with which tools, and whether they get pictures."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import F, UUIDField
from django.utils import timezone
from pydantic import BaseModel, ConfigDict, Field

from aicoven.covens.database import Prepared, Slot
from aicoven.covens.models import ApiKey, AuditEntry, KeyKind, Membership
from aicoven.errors import InvalidRequest, NotFound
from figma_tools import vision
from figma_tools.declarations import find_declaration
from figma_tools.gate import Caller, Gate
from figma_tools.gate.rights import NotAllowed, require_loop_consent
from figma_tools.models import MAX_MODEL_CHARS, MAX_PROVIDER_CHARS, Run
from figma_tools.registry import TOOLS

LIFETIME = timedelta(hours=24)
EVENTS_A_PAGE = 500

_EVENT_FIELDS = ("id", "at", "tool", "vendor", "source", "file_key", "node_id", "version", "outcome", "milliseconds")
_PRINTABLE = r"^[^\x00-\x1f]+$"

_run = Prepared(
    lambda: Run.objects.select_related("member__user").filter(pk=Slot("run", UUIDField), key_id=Slot("key", UUIDField))
)


class ModelInput(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    provider: str = Field(max_length=MAX_PROVIDER_CHARS, pattern=_PRINTABLE, examples=["anthropic", "local"])
    id: str = Field(max_length=MAX_MODEL_CHARS, pattern=_PRINTABLE, examples=["gemma4:12b"])


class RunInput(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, json_schema_extra={"examples": [{"images": True}]})

    member: str | None = Field(default=None, description="For a loop key: the username of the member to act as.")
    model: ModelInput | None = Field(default=None, description="Decides whether the run gets pictures.")
    images: bool | None = Field(default=None, description="Whether the model reads images, whatever its name says.")
    harness_images: bool | None = Field(default=None, description="False if your own code can't pass pictures on.")
    tools: list[str] | None = Field(
        default=None,
        description="The only tools that the run may use.",
        json_schema_extra={"items": {"enum": [*TOOLS]}},
    )


def start_run(key: ApiKey, asked: RunInput) -> Run:
    Gate(Caller(key.member, key)).throttle("runs")
    if asked.tools and not TOOLS.keys() >= set(asked.tools):
        raise InvalidRequest(f"tools: one of these is not a tool. The tools are {', '.join(TOOLS)}.")
    member = _acting_member(key, asked.member)
    lack = _lack_of_route(asked) or _lack_of_model(asked, member)
    return Run.objects.create(
        key=key,
        member=member,
        provider=asked.model.provider.strip().lower()[:MAX_PROVIDER_CHARS] if asked.model else "",
        model=asked.model.id if asked.model else "",
        images=not lack if lack or asked.model or asked.images else None,
        no_images_reason=lack and f"Pictures are withheld: {lack}",
        tools=asked.tools and sorted(set(asked.tools)),
        expires_at=timezone.now() + LIFETIME,
    )


def read_events(key: ApiKey, run_id: str, *, after: int) -> tuple[list[dict[str, Any]], bool]:
    """A page of the run's calls, and whether more follow."""
    run = access_run(key, run_id)
    coven = Gate(Caller(run.member, key, run)).admit().member.coven
    entries = AuditEntry.objects.filter(run_id=run.pk, id__gt=after).order_by("id")
    rows = list(entries.values(*_EVENT_FIELDS, member=F("actor"), run=F("run_id"))[: EVENTS_A_PAGE + 1])
    return [{**row, "coven": coven.slug} for row in rows[:EVENTS_A_PAGE]], len(rows) > EVENTS_A_PAGE


def access_run(key: ApiKey, run_id: str) -> Run:
    """Missing, expired and another key's are all the same."""
    try:
        runs = _run(run=UUID(run_id.strip()), key=key.pk)
    except ValueError:
        runs = []
    if not runs or runs[0].expires_at <= timezone.now():
        raise NotFound("This key has no such run, or it has expired. Start one with POST /api/v1/runs.")
    return runs[0]


def _acting_member(key: ApiKey, username: str | None) -> Membership:
    if key.kind != KeyKind.LOOP:
        if username is not None:
            raise NotAllowed("Only a loop key may name a member. Leave `member` out: this key acts as its own.")
        return key.member
    if username is None:
        raise InvalidRequest("A loop key's run must name the member whom it acts as: give `member`, a username.")
    member = Membership.objects.filter(coven_id=key.member.coven_id, user__username=username.replace("\0", "?")).first()
    if member is None:
        raise NotAllowed("This coven has no member of that name.")
    require_loop_consent(key, member)
    return member


def _lack_of_route(asked: RunInput) -> str:
    if asked.harness_images is False:
        return "the route can't carry them. This run's caller said that its harness can't."
    if asked.model and not vision.route_takes_images(asked.model.provider.lower(), asked.model.id):
        return (
            "the route can't carry them. Azure's does for OpenAI's models only; "
            "for one of those under a name of your own, give the provider as azure-openai."
        )
    return ""


def _lack_of_model(asked: RunInput, member: Membership) -> str:
    if asked.images is not None or asked.model is None:
        return "the model reads text only. This run was started without images." if asked.images is False else ""
    if declaration := find_declaration(member.user_id, asked.model.id):
        return "" if declaration.reads_images else "the model is declared text only under Settings > Models."
    if vision.family_of(asked.model.id):
        return ""
    return "the model isn't known to read images. If it does, the user can say so under Settings > Models."
