"""Leaves out each width and height that the other lines of the page give exactly."""

from functools import lru_cache

from figma_tools.design.css import tenths
from figma_tools.design.model import Layout, Point
from figma_tools.design.row import Row

ACROSS, DOWN = 0, 1
MAIN_AXIS = {"row": ACROSS, "column": DOWN}
TOLERANCE = 0.04  # less than the rounding of what is printed


@lru_cache(maxsize=4096)
def whole_size(width: float, height: float) -> tuple[str, Point]:
    """As it is written, and as a reader then knows it."""
    return f"{tenths(width)}x{tenths(height)}", (round(width, 1), round(height, 1))


def drop_implied_sizes(parent: Row) -> None:
    """Among its children. Art and lines with an id keep theirs, so that a build has figures to be checked against."""
    if not parent.size:
        return
    layout = parent.layer.layout
    fills: tuple[float | None, float | None] | None = None
    for row in parent.children:
        if row.id or row.is_context or not row.size:
            continue
        across, down = row.layer.placement.horizontal, row.layer.placement.vertical
        if across == down == "fixed":
            if row.is_placed and row.size == parent.size:
                row.size = ""
        elif layout and not row.is_placed and layout.mode in MAIN_AXIS:
            if fills is None and "fill" in (across, down):
                fills = _filled(parent, layout)
            width, height = row.size.split("x")
            has_width = not _follows(row, ACROSS, across, fills)
            has_height = not _follows(row, DOWN, down, fills)
            if not (has_width and has_height):
                row.size = f"w{width}" if has_width else f"h{height}" if has_height else ""


def _follows(row: Row, axis: int, sizing: str, fills: tuple[float | None, float | None] | None) -> bool:
    implied = fills[axis] if fills and sizing == "fill" else _hugged(row, axis) if sizing == "hug" else None
    return implied is not None and abs(implied - row.lengths[axis]) < TOLERANCE


def _filled(parent: Row, layout: Layout) -> tuple[float | None, float | None]:
    """What a child gets that fills each axis."""
    if layout.wraps:
        return None, None
    main, (gap, padding) = MAIN_AXIS[layout.mode], _spacing(layout)
    room = parent.lengths[ACROSS] - padding[ACROSS], parent.lengths[DOWN] - padding[DOWN]
    rigid, sharing = _flow(parent, main)
    share = None
    if sharing and parent.is_whole:
        share = (room[main] - sum(rigid) - gap * (len(rigid) + sharing - 1)) / sharing
    return (room[ACROSS], share) if main == DOWN else (share, room[DOWN])


def _hugged(row: Row, axis: int) -> float | None:
    layout, text = row.layer.layout, row.layer.text
    if text:
        return text.font.line_height if text.font and axis == DOWN else None
    if not (layout and row.is_whole) or layout.wraps or layout.mode not in MAIN_AXIS:
        return None
    (rigid, sharing), (gap, padding) = _flow(row, axis), _spacing(layout)
    if axis != MAIN_AXIS[layout.mode]:
        return max(rigid) + padding[axis] if rigid else None
    return sum(rigid) + gap * (len(rigid) - 1) + padding[axis] if rigid and not sharing else None


def _flow(parent: Row, axis: int) -> tuple[list[float], int]:
    """The lengths of the children in its auto layout that don't fill this axis, and how many do."""
    rigid, sharing = [], 0
    for row in parent.children:
        if row.is_placed:
            continue
        if (row.layer.placement.vertical if axis else row.layer.placement.horizontal) == "fill":
            sharing += 1
        else:
            rigid.append(row.lengths[axis])
    return rigid, sharing


@lru_cache(maxsize=1024)
def _spacing(layout: Layout) -> tuple[float, Point]:
    """The gap, and the padding along each axis, as they are printed."""
    gap, top, right, bottom, left = (round(length, 1) for length in (layout.gap, *layout.padding))
    return gap, (left + right, top + bottom)
