"""The model's values, written as CSS writes them."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

from figma_tools.design.model import Blur, Color, Font, Gradient, Paint, Point, Shadow, Sides, Solid
from figma_tools.design.quoting import quote


@lru_cache(maxsize=4096)  # a design uses the same few figures over and over
def number(value: float, places: int = 2) -> str:
    text = f"{value:.{places}f}"
    if places:
        text = text.rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


@lru_cache(maxsize=4096)
def tenths(value: float) -> str:
    """For sizes, places and spacing."""
    return number(value, 1)


def pixels(value: float) -> str:
    text = number(value)
    return text if text == "0" else f"{text}px"


def percent(fraction: float) -> str:
    return f"{number(fraction * 100, 1)}%"


def sides(values: Sides, write: Callable[[float], str] = number) -> str:
    """The shortest shorthand for four edges or corners."""
    top, right, bottom, left = map(write, values)
    if right != left:
        return f"{top} {right} {bottom} {left}"
    if top != bottom:
        return f"{top} {right} {bottom}"
    return top if top == right else f"{top} {right}"


def color(value: Color) -> str:
    alpha = round(value.alpha * 255)
    return value.rgb if alpha == 255 else f"{value.rgb}{alpha:02X}"


def font(value: Font) -> str:
    """The `font` shorthand."""
    height = "" if value.line_height is None else f"/{pixels(value.line_height)}"
    weight = "" if value.weight == 400 else f"{number(value.weight)} "
    return f"{'italic ' if value.italic else ''}{weight}{pixels(value.size)}{height} {quote(value.family)}"


def shadow(value: Shadow) -> str:
    lengths = (value.x, value.y, value.blur, value.spread) if value.spread else (value.x, value.y, value.blur)
    return f"{'inset ' if value.inset else ''}{' '.join(map(pixels, lengths))} {color(value.color)}"


def blur(value: Blur) -> str:
    return f"blur({pixels(value.radius)})"


def gradient(value: Gradient, width: float, height: float) -> str:
    """The gradient that draws the same picture in a box of this size. CSS has no diamond, so that one is made up."""
    width, height = width or 1, height or 1
    (x, y), end, side = ((handle[0] * width, handle[1] * height) for handle in value.handles)
    along, across = (end[0] - x, end[1] - y), (side[0] - x, side[1] - y)
    centre = f"at {percent(x / width)} {percent(y / height)}"
    stops = sorted(value.stops, key=lambda stop: stop[0])
    if value.kind == "linear":
        angle, offset, scale = _linear((x - width / 2, y - height / 2), along, across, (width, height))
        return f"linear-gradient({_degrees(angle)}, {_stops([(offset + at * scale, c) for at, c in stops])})"
    if value.kind == "angular":
        return f"conic-gradient(from {_degrees(math.atan2(along[0], -along[1]))} {centre}, {_stops(stops)})"
    radii, turn = _ellipse(along, across)
    shape = f"{percent(radii[0] / width)} {percent(radii[1] / height)} {centre}"
    return f"{value.kind}-gradient({shape}, {_stops(stops)}){f' turned {_degrees(turn)}' if turn else ''}"


def _linear(start: Point, along: Point, across: Point, size: Point) -> tuple[float, float, float]:
    """CSS's angle, and the offset and scale that take a stop onto CSS's gradient line, which runs corner to corner."""
    # Lines of equal colour run parallel to the width handle, which a stretched box turns away from a right angle.
    normal = (across[1], -across[0])
    if abs(normal[0] * along[0] + normal[1] * along[1]) < 1e-9:
        normal = along if any(along) else (0, 1)
    length = math.copysign(math.hypot(*normal), normal[0] * along[0] + normal[1] * along[1])
    x, y = normal[0] / length, normal[1] / length
    line = abs(size[0] * x) + abs(size[1] * y)
    return math.atan2(x, -y), 0.5 + (start[0] * x + start[1] * y) / line, (along[0] * x + along[1] * y) / line


def _ellipse(along: Point, across: Point) -> tuple[Point, float]:
    """The radii of the ellipse that two handles span, and its turn where CSS's upright ellipse would be wrong."""
    xx, yy = along[0] * along[0] + across[0] * across[0], along[1] * along[1] + across[1] * across[1]
    xy = along[0] * along[1] + across[0] * across[1]
    if abs(xy) <= 0.01 * (xx + yy):
        return (math.sqrt(xx), math.sqrt(yy)), 0
    mean, spread = (xx + yy) / 2, math.hypot((xx - yy) / 2, xy)
    return (math.sqrt(mean + spread), math.sqrt(max(mean - spread, 0))), math.atan2(2 * xy, xx - yy) / 2


def _degrees(radians: float) -> str:
    return f"{number(round(math.degrees(radians), 1) % 360, 1)}deg"


def _stops(stops: Sequence[tuple[float, Color]]) -> str:
    places = [percent(at) for at, _ in stops]
    implied = {(0, "0%"), (len(stops) - 1, "100%")}
    return ", ".join(
        color(stop[1]) if (index, place) in implied else f"{color(stop[1])} {place}"
        for index, (stop, place) in enumerate(zip(stops, places, strict=True))
    )


def visible_paints(paints: Sequence[Paint]) -> list[Paint]:
    """What shows of a stack, top first: covered paints are gone, and plain colours are mixed into one."""
    shown: list[Paint] = []
    for paint in reversed(paints):
        if shown and (above := _plain_color(shown[-1])) and (below := _plain_color(paint)):
            shown[-1] = Solid(_mix(above, below))
        else:
            shown.append(paint)
        if _is_opaque(shown[-1]):
            break
    return shown


def _plain_color(paint: Paint) -> Color | None:
    return paint.color if isinstance(paint, Solid) and not paint.blend and not paint.color.variable else None


def _is_opaque(paint: Paint) -> bool:
    if isinstance(paint, Gradient):
        return not paint.blend and all(stop.alpha == 1 for _, stop in paint.stops)
    return isinstance(paint, Solid) and not paint.blend and paint.color.alpha == 1


def _mix(above: Color, below: Color) -> Color:
    under = below.alpha * (1 - above.alpha)
    alpha = above.alpha + under
    channels = zip(bytes.fromhex(above.rgb[1:]), bytes.fromhex(below.rgb[1:]), strict=True)
    red, green, blue = ((top * above.alpha + bottom * under) / (alpha or 1) / 255 for top, bottom in channels)
    return Color.from_channels(red, green, blue, alpha)
