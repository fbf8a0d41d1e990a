"""The geometry of a stacked bar chart, in percent, so that its SVG fits any width without scaling its text."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

BAR_SHARE = 0.7  # of a day's width


@dataclass(frozen=True)
class Bar:
    series: int
    x: float
    y: float
    width: float
    height: float
    title: str


@dataclass(frozen=True)
class Chart:
    labels: list[str]  # one for each series, from the bottom up
    bars: list[Bar]
    ticks: list[int]  # from the top down
    days: list[date]  # the first, the middle and the last


def chart_of(days: Mapping[date, Mapping[str, int]]) -> Chart:
    """Each day maps the same series' labels to their values."""
    top = _round_up(max(sum(values.values()) for values in days.values()))
    slot, bars = 100 / len(days), []
    for place, (day, values) in enumerate(days.items()):
        x, y = (place + (1 - BAR_SHARE) / 2) * slot, 100.0
        for series, (label, value) in enumerate(values.items()):
            if value:
                height = 100 * value / top
                y -= height
                bars.append(Bar(series, x, y, slot * BAR_SHARE, height, f"{day.day} {day:%b}, {label}: {value:,}"))
    dates = list(days)
    return Chart(list(days[dates[0]]), bars, [top, top // 2, 0], [dates[0], dates[len(dates) // 2], dates[-1]])


def _round_up(value: int) -> int:
    """The next round number whose half is round too."""
    magnitude: int = 10 ** (len(str(value)) - 1)
    return next(step * magnitude for step in (2, 4, 6, 8, 10) if step * magnitude >= value)
