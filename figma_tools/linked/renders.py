"""The pictures of a document's first frames, and what became of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from enum import StrEnum

from django.conf import settings
from django.db import IntegrityError
from django.utils import timezone

from aicoven.errors import AICovenError, NotChosen, NotConnected, RateLimited, Unauthenticated
from figma_tools.gate import Gate, GatedFile, NotAllowed, Snapshot
from figma_tools.linked.frames import Frame
from figma_tools.linked.models import Design, FailedRender
from figma_tools.pictures import Picture

MAX_PICTURES = 6
REST_AFTER_FAILURE = timedelta(minutes=30)


class RenderStatus(StrEnum):
    STORED = "stored"
    PARTLY_STORED = "partly_stored"
    NONE = "none"
    FAILED = "failed"
    NO_STORAGE = "no_storage"


@dataclass(frozen=True)
class Renders:
    status: RenderStatus
    note: str
    pictures: list[tuple[Frame, Picture]] = field(default_factory=list)


def obtain_renders(
    gate: Gate,
    design: Design,
    file: GatedFile,
    snapshot: Snapshot,
    frames: Sequence[Frame],
    before_drawing: Callable[[], None],
) -> Renders:
    if not settings.AICOVEN_STORE_MEGABYTES:
        fix = "The operator can set AICOVEN_STORE_MEGABYTES above 0; render_frame works without it."
        return Renders(RenderStatus.NO_STORAGE, f"Pictures: no storage configured, so none were drawn. {fix}")
    ids = [frame.id for frame in frames[:MAX_PICTURES]]
    # An unconfirmed text gets the pictures of its own moment or none, never those of another.
    held, failure = file.peek_pictures(ids, mark=snapshot.mark if snapshot.warning else None), ""
    if len(held) < len(ids) and not snapshot.warning:
        failures = design.failed_renders.filter(member=gate.caller.member, retry_at__gt=timezone.now())
        if lately := failures.filter(mark=snapshot.mark).first():
            failure = _failure_in_words(lately)
        else:
            before_drawing()
            held, failure = _draw(gate, design, file, snapshot, ids)
    pictures = [(frame, picture) for frame in frames[:MAX_PICTURES] if (picture := held.get(frame.id))]
    reasons = [failure] if failure else []
    if blank := [node_id for node_id in ids if node_id in held and not held[node_id]]:
        reasons.append(f"Nothing is drawn for {', '.join(blank)}.")
    if len(held) < len(ids) and not failure:
        reasons.append("None are drawn while the design isn't confirmed.")
    if len(frames) > MAX_PICTURES:
        reasons.append(f"Only the first {MAX_PICTURES} frames get one; render_frame draws the others.")
    status = _status(len(pictures), len(ids), failed=bool(failure))
    count = f" ({len(pictures)} of {len(ids)})" if pictures else ""
    return Renders(status, " ".join([f"Pictures: {status.replace('_', ' ')}{count}.", *reasons]), pictures)


def _draw(
    gate: Gate, design: Design, file: GatedFile, snapshot: Snapshot, ids: list[str]
) -> tuple[dict[str, Picture | None], str]:
    """What is held afterwards, and why that isn't everything."""
    reason, rest = "They were drawn, but the store had no room for them.", REST_AFTER_FAILURE
    try:
        file.pictures(ids)
    except (NotAllowed, NotChosen, NotConnected, Unauthenticated):
        raise  # the gate has closed, on the text as well
    except RateLimited as limit:
        reason, rest = limit.cause, timedelta(seconds=limit.retry_after)
    except AICovenError as error:
        reason = str(error)
    if len(held := file.peek_pictures(ids)) == len(ids):
        return held, ""
    facts = {"mark": snapshot.mark, "reason": reason, "retry_at": timezone.now() + rest}
    try:
        failed, _ = FailedRender.objects.update_or_create(design=design, member=gate.caller.member, defaults=facts)
    except IntegrityError:  # it was unlinked meanwhile
        return held, reason
    return held, _failure_in_words(failed)


def _failure_in_words(failed: FailedRender) -> str:
    return f"{failed.reason} A read after {failed.retry_at:%Y-%m-%d %H:%M} UTC, or after linking again, retries."


def _status(stored: int, wanted: int, *, failed: bool) -> RenderStatus:
    if stored:
        return RenderStatus.STORED if stored == wanted else RenderStatus.PARTLY_STORED
    return RenderStatus.FAILED if failed else RenderStatus.NONE
