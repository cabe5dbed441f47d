"""Plots, laid out as SVG for a page.

A plotting library takes a tenth of a second for each, and a site has hundreds.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

LEFT, RIGHT, TOP, BOTTOM = 56, 744, 16, 236
"""The edges of the plotted area, in the SVG's units."""
_LETTER_WIDTH, _LINE_HEIGHT = 6, 12


@dataclass(frozen=True)
class Point:
    x: float
    score: float
    name: str = ""
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    start: int
    end: int
    logarithmic: bool = False

    @classmethod
    def around(
        cls, label: str, values: Sequence[float], start: int, end: int, logarithmic: bool = False
    ) -> "Axis":
        scaled = [math.log10(value) for value in values] if logarithmic else values
        margin = 0.08 * (max(scaled) - min(scaled)) or 0.5
        return cls(label, min(scaled) - margin, max(scaled) + margin, start, end, logarithmic)

    def place(self, value: float) -> float:
        scaled = math.log10(value) if self.logarithmic else value
        return round(self.start + (self.end - self.start) * (scaled - self.low) / (self.high - self.low), 1)

    def ticks(self, whole: bool = False) -> list[float]:
        """At most about ten round values."""
        span = self.high - self.low
        if self.logarithmic:
            powers = range(math.floor(self.low), math.ceil(self.high), math.ceil(span / 10))
            digits = (1, 2, 5) if span < 3.5 else (1,)
            values = [digit * 10.0**power for power in powers for digit in digits]
            return [value for value in values if self.low <= math.log10(value) <= self.high]
        unit = 10.0 ** math.floor(math.log10(span / 8))
        step = next(digit * unit for digit in (1, 2, 5, 10) if span / (digit * unit) <= 8)
        step = max(step, 1) if whole else step
        return [n * step for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]


@dataclass(frozen=True)
class Plot:
    """What the template's `plot` macro draws. Scores are fractions, and its y axis is in percent."""

    series: Mapping[str, Sequence[Point]]
    x: Axis
    y: Axis
    joined: bool
    """Whether a line joins each series' points."""

    def named_points(self) -> list[Point]:
        """Those that no point of their series beats on both axes, if the name covers no better one's."""
        unbeaten = [
            point
            for points in self.series.values()
            for point in points
            if point.name and not any(other.x > point.x and other.score > point.score for other in points)
        ]
        named: list[Point] = []
        for point in sorted(unbeaten, key=lambda point: -point.score):
            if not any(self._names_overlap(point, other) for other in named):
                named.append(point)
        return named

    def name_start(self, point: Point) -> float:
        """Beside the point, but never past the plot's right edge."""
        return min(self.x.place(point.x) + 6, RIGHT - _LETTER_WIDTH * len(point.name))

    def _names_overlap(self, first: Point, second: Point) -> bool:
        left, right = sorted((first, second), key=self.name_start)
        across = self.name_start(right) - self.name_start(left)
        down = abs(self.y.place(100 * first.score) - self.y.place(100 * second.score))
        return across < _LETTER_WIDTH * len(left.name) and down < _LINE_HEIGHT


def layer_plot(lines: Mapping[str, Mapping[int, float | None]], metric: str) -> Plot | None:
    """Score against layer, with a line per model. None without any."""
    series = {
        name: [Point(layer, score) for layer, score in line.items() if score is not None]
        for name, line in lines.items()
    }
    return _plot(series, "Layer", metric, joined=True)


def speed_plot(series: Mapping[str, Sequence[Point]], metric: str, unit: str) -> Plot | None:
    """Score against speed. None with fewer than two points."""
    return _plot(series, unit, metric, joined=False) if sum(map(len, series.values())) > 1 else None


def _plot(series: Mapping[str, Sequence[Point]], x_label: str, y_label: str, joined: bool) -> Plot | None:
    points = [point for members in series.values() for point in members]
    if not points:
        return None
    heights = [100 * height for point in points for height in (point.score, *(point.interval or ()))]
    return Plot(
        {name: members for name, members in series.items() if members},
        Axis.around(x_label, [point.x for point in points], LEFT, RIGHT, logarithmic=not joined),
        Axis.around(y_label, heights, BOTTOM, TOP),
        joined,
    )
