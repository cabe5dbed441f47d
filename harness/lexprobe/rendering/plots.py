"""Plots, as SVG to put in a page."""

import io
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from lexprobe.rendering.tables import printable

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.transforms import Bbox

_COLOURS = ("#2f6fde", "#d9730d", "#1a9b6c", "#b0479b", "#8a7b1e", "#d6455d", "#2a9db5", "#7a8494")
_GREY = "#8a919c"
_MARKERS = "os^Dv"


@dataclass(frozen=True)
class Point:
    name: str
    speed: float
    score: float
    interval: tuple[float, float] | None


def layer_plot(lines: Mapping[str, Mapping[int, float | None]], metric: str) -> Markup | None:
    """A line per model. None without any."""
    known = {name: {n: 100 * s for n, s in line.items() if s is not None} for name, line in lines.items()}
    known = {name: line for name, line in known.items() if line}

    def draw(axes: "Axes") -> dict[str, "Artist"]:
        axes.locator_params(axis="x", integer=True)
        return {
            name: axes.plot(list(line), list(line.values()), color=colour, marker=marker, markersize=4)[0]
            for (name, line), colour, marker in zip(known.items(), cycle(_COLOURS), cycle(_MARKERS))
        }

    return _svg(draw, "Layer", f"{metric} on development data") if known else None


def speed_plot(groups: Mapping[str, Sequence[Point]], metric: str, unit: str) -> Markup | None:
    """Score against speed. A point is named if no other of its group is both faster and better."""
    groups = {title: group for title, group in groups.items() if group}
    tips: list[str] = []

    def draw(axes: "Axes") -> dict[str, "Artist"]:
        from matplotlib.ticker import LogLocator, NullFormatter

        axes.set_xscale("log")
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5), numticks=20), minor_formatter=NullFormatter())
        axes.xaxis.set_major_formatter("{x:,g}")
        axes.margins(0.08, 0.1)
        legend: dict[str, Artist] = {}
        for (title, group), colour, marker in zip(groups.items(), cycle(_COLOURS), cycle(_MARKERS)):
            for p in group:
                if p.interval:
                    axes.plot([p.speed] * 2, [100 * end for end in p.interval], color=colour, alpha=0.35)
                [legend[title]] = axes.plot(
                    p.speed, 100 * p.score, marker, color=colour, gid=f"tip{len(tips)}"
                )
                tips.append(f"{p.name}: {100 * p.score:.1f}")
        unbeaten = [
            p
            for own in groups.values()
            for p in own
            if not any(q.speed > p.speed and q.score > p.score for q in own)
        ]
        _name_points(axes, unbeaten)
        return legend

    if sum(map(len, groups.values())) < 2:
        return None
    return _svg(draw, unit, metric, tips)


def _name_points(axes: "Axes", points: Sequence[Point]) -> None:
    """The best first. A name that would cover an earlier one is left to its tooltip."""
    axes.autoscale_view()
    taken: list[Bbox] = []
    for point in sorted(points, key=lambda point: -point.score):
        place = (point.speed, 100 * point.score)
        name = axes.annotate(printable(point.name), place, (5, 4), textcoords="offset points", size=8)
        box = name.get_window_extent()
        if any(map(box.overlaps, taken)):
            name.remove()
        else:
            taken.append(box)


def _svg(draw: Callable[["Axes"], dict[str, "Artist"]], x: str, y: str, tips: Sequence[str] = ()) -> Markup:
    """`draw` gives the legend's entries. An artist with the id tipN shows `tips[N]` under the pointer."""
    from matplotlib import style  # Takes half a second, which a page without plots shouldn't pay.
    from matplotlib.figure import Figure

    text = {"svg.fonttype": "none", "svg.hashsalt": "lexprobe", "text.parse_math": False, "font.size": 9}
    file = io.StringIO()
    with style.context(text, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The browser's fonts draw the text.
        figure = Figure((8, 3))
        axes = figure.subplots()
        axes.set(xlabel=x, ylabel=printable(y))
        axes.spines[:].set_visible(False)
        axes.tick_params(which="both", length=0)
        axes.grid(color=_GREY, alpha=0.25)
        legend = draw(axes)
        names = map(printable, legend)
        axes.legend(
            legend.values(), names, frameon=False, loc="upper left", bbox_to_anchor=(0, -0.16), ncols=2
        )
        figure.savefig(file, format="svg", transparent=True, bbox_inches="tight")
    svg = re.sub(r"(?s)\A.*?(?=<svg)|<metadata>.*?</metadata>", "", file.getvalue())
    svg = re.sub(r'<g id="tip(\d+)">', lambda tip: f"<g><title>{escape(tips[int(tip[1])])}</title>", svg)
    return Markup(re.sub(r'<g id="\w+"', "<g", svg))
