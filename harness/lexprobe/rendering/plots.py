"""Plots, laid out as SVG for a page.

A plotting library takes a tenth of a second for each, and a site has hundreds.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

LEFT, RIGHT, TOP, BOTTOM = 64, 744, 16, 236
"""The edges of the plotted area, in the SVG's units."""
NAMED_BOTTOM = 356
"""Names need more room."""
_LETTER_WIDTH, _LINE_HEIGHT = 7, 14


@dataclass(frozen=True)
class Point:
    x: float
    score: float
    name: str = ""
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right
            and other.left < self.right
            and self.top < other.bottom
            and other.top < self.bottom
        )

    def nearest(self, x: float, y: float) -> tuple[float, float]:
        return min(max(x, self.left), self.right), min(max(y, self.top), self.bottom)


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
        """At most about ten round values, so that their labels don't collide."""
        span = self.high - self.low
        if self.logarithmic:
            powers = range(math.floor(self.low), math.ceil(self.high), math.ceil(span / 8))
            digits = (1, 2, 5) if span < 2.5 else (1,)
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

    def position(self, point: Point) -> tuple[float, float]:
        return self.x.place(point.x), self.y.place(100 * point.score)

    def name_boxes(self) -> dict[Point, Box]:
        """Each name gets the free place nearest to its point. If the plot is full, better scores win."""
        points = [point for members in self.series.values() for point in members if point.name]
        taken = [Box(x - 5, y - 5, x + 5, y + 5) for x, y in map(self.position, points)]
        boxes = {}
        for point in sorted(points, key=lambda point: -point.score):
            free = (box for box in self._places(point) if not any(map(box.overlaps, taken)))
            if box := next(free, None):
                boxes[point] = box
                taken.append(box)
        return boxes

    def _places(self, point: Point) -> Iterator[Box]:
        """Beside the point, and then ever further above and below it."""
        x, y = self.position(point)
        width = _LETTER_WIDTH * len(point.name)
        for shift in sorted(range(-200, 200, 4), key=abs):
            gap = 8 + abs(shift) // 2
            for left in (x + gap, x - gap - width):
                box = Box(left, y + shift - _LINE_HEIGHT / 2, left + width, y + shift + _LINE_HEIGHT / 2)
                if box.left >= LEFT and box.right <= RIGHT and box.top >= TOP and box.bottom <= self.y.start:
                    yield box


def layer_plot(lines: Mapping[str, Mapping[int, float | None]], metric: str) -> Plot | None:
    """Score against layer, with a line per model. None without any."""
    series = {
        name: [Point(layer, score) for layer, score in line.items() if score is not None]
        for name, line in lines.items()
    }
    return _plot(series, "Layer", metric, joined=True)


def step_plot(series: Mapping[str, Sequence[Point]], metric: str) -> Plot | None:
    """Score against a training run's steps. None without any."""
    return _plot(series, "Step", metric, joined=True)


def speed_plot(series: Mapping[str, Sequence[Point]], metric: str) -> Plot | None:
    """Score against speed. None with fewer than two points."""
    return (
        _plot(series, "Items a second", metric, joined=False) if sum(map(len, series.values())) > 1 else None
    )


def _plot(series: Mapping[str, Sequence[Point]], x_label: str, y_label: str, joined: bool) -> Plot | None:
    points = [point for members in series.values() for point in members]
    if not points:
        return None
    heights = [100 * height for point in points for height in (point.score, *(point.interval or ()))]
    return Plot(
        {name: members for name, members in series.items() if members},
        Axis.around(x_label, [point.x for point in points], LEFT, RIGHT, logarithmic=not joined),
        Axis.around(y_label, heights, BOTTOM if joined else NAMED_BOTTOM, TOP),
        joined,
    )
