"""Runs: who a key's calls act as, with which tools, and whether they get pictures."""

from datetime import timedelta
from uuid import UUID

from django.db.models import UUIDField
from django.utils import timezone

from aicoven.covens.database import Prepared, Slot
from aicoven.covens.models import ApiKey, KeyKind, Membership
from aicoven.errors import InvalidRequest, NotFound
from figma_tools.gate.rights import NotAllowed, require_loop_consent
from figma_tools.models import Run
from figma_tools.registry import TOOLS

LIFETIME = timedelta(hours=24)

_run = Prepared(
    lambda: Run.objects.select_related("member__user").filter(pk=Slot("run", UUIDField), key_id=Slot("key", UUIDField))
)


def start_run(
    key: ApiKey, *, username: str | None, images: bool | None, no_images_reason: str, tools: list[str] | None
) -> Run:
    if tools and not TOOLS.keys() >= set(tools):
        raise InvalidRequest(f"tools: one of these is not a tool. The tools are {', '.join(TOOLS)}.")
    return Run.objects.create(
        key=key,
        member=_acting_member(key, username),
        images=images,
        no_images_reason=no_images_reason,
        tools=tools,
        expires_at=timezone.now() + LIFETIME,
    )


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
