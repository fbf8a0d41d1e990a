"""What the Library's cards show of one file: a single check for them all, and seldom anything to draw."""

import base64
import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.conf import settings

from aicoven.covens import allowances
from aicoven.errors import InvalidRequest, RateLimited, TooLarge, Unreachable
from figma_tools.gate import Gate, Snapshot
from figma_tools.linked.frames import Frame, select_frames
from figma_tools.linked.models import Design, Status
from figma_tools.pictures import TALL, Picture, open_image

CHECKS_PER_MINUTE = 24
RENDERS_PER_HOUR = 3
SIZE = (560, 320)


@dataclass(frozen=True)
class Thumbnail:
    design: Design
    frame: Frame | None  # nameless, or None for a whole file, until the viewer's own account has read it
    address: str  # the picture as a data URL
    is_empty: bool  # the file or page holds no frame
    is_blank: bool
    is_earlier: bool  # the picture is from before the file last changed
    current_version: str
    has_moved: bool
    doubt: str  # why the file couldn't be checked


def source_of(design: Design) -> str:
    """The same for designs that one check covers. Zeplin keeps a version for each screen."""
    return design.key if design.vendor == "figma" else f"{design.key}/{design.node_id}"


def read_thumbnails(gate: Gate, designs: Sequence[Design]) -> list[Thumbnail]:
    """For designs of one source."""
    member = gate.caller.member
    cause = "The Library has checked many files for you in the last minute."
    allowances.throttle(f"library:checks:{member.user_id}", limit=CHECKS_PER_MINUTE, cause=cause)
    file = gate.open(designs[0].link)
    check = file.confirm()
    if check.failure and not check.allows_copies:
        raise check.failure
    snapshots = [file.peek(one.node_id or None) or file.peek_earlier(one.node_id or None) for one in designs]
    frames = list(map(_first_frame, designs, snapshots))
    held = file.peek_pictures([frame.id for frame in frames if frame])
    # Files that are being worked on change all day, which mustn't cost a render at every look.
    earlier: dict[str, Picture | None] = {}
    for frame, snapshot in zip(frames, snapshots, strict=True):
        if frame and snapshot and frame.id not in held:
            earlier |= file.peek_pictures([frame.id], mark=snapshot.mark)
    held |= earlier
    wanted = {frame.id for one, frame in zip(designs, frames, strict=True) if frame and one.status == Status.READY}
    if (missing := sorted(wanted - held.keys())) and not check.failure and _may_draw(gate):
        with suppress(RateLimited, Unreachable, TooLarge, InvalidRequest):  # the design's own page says why
            file.pictures(missing)
        held |= file.peek_pictures(missing)
    return [
        Thumbnail(
            design=design,
            frame=frame,
            address=_data_url(picture) if frame and (picture := held.get(frame.id)) else "",
            is_empty=snapshot is not None and frame is None,
            is_blank=frame is not None and frame.id in held and not held[frame.id],
            is_earlier=frame is not None and frame.id in earlier,
            current_version=check.known.version,
            has_moved=design.has_moved(check.known.version, check.known.touched_at),
            doubt=str(check.failure or ""),
        )
        for design, snapshot, frame in zip(designs, snapshots, frames, strict=True)
    ]


def _first_frame(design: Design, snapshot: Snapshot | None) -> Frame | None:
    if snapshot:
        return next(iter(select_frames(snapshot, design.vendor).frames), None)
    return Frame(design.node_id, "") if design.node_id else None


def _may_draw(gate: Gate) -> bool:
    turn = f"library:renders:{gate.caller.member.user_id}"
    return bool(settings.AICOVEN_STORE_MEGABYTES) and allowances.take(turn, limit=RENDERS_PER_HOUR, seconds=3600)


def _data_url(picture: Picture) -> str:
    with open_image(picture.data) as image:
        # A long page shows its top, since all of it would be a sliver.
        top = image.crop((0, 0, image.width, min(image.height, round(image.width * TALL)))).convert("RGBA")
    top.thumbnail(SIZE)
    top.save(buffer := io.BytesIO(), "WEBP", quality=82, method=2)
    return f"data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}"
