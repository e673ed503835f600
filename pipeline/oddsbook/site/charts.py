"""Line charts, drawn by matplotlib as SVG that takes its colours from the page."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

Lines = Mapping[str, Mapping[int, float]]  # for each label, y by x

# Lines differ in dash and marker as well as in colour.
_STROKES = [("-", "o"), ("--", "s"), ("-.", "^"), (":", "D")]
# matplotlib draws in these stand-ins, which then give way to the style sheet's variables.
_INK, _RULE = "#000010", "#000020"
_COLOURS = {_INK: "muted", _RULE: "rule"} | {f"#00000{n}": f"line-{n}" for n in (1, 2, 3, 4)}
_MOST_MARKERS = 6


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    lines: Lines

    @property
    def xs(self) -> list[int]:
        return sorted({x for line in self.lines.values() for x in line})

    def svg(self) -> Markup:
        text = io.StringIO()
        with rc_context({"svg.fonttype": "none", "svg.hashsalt": self.title, "font.size": 10}):
            self._draw().savefig(text, format="svg", transparent=True)
        svg = text.getvalue()
        svg = re.sub(r"<(metadata|style).*?</\1>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
        svg = re.sub(r'<g id="[^"]*"', "<g", svg)  # they would repeat from chart to chart
        for colour, variable in _COLOURS.items():
            svg = svg.replace(colour, f"var(--{variable})")
        return Markup(svg)

    def _draw(self) -> Figure:
        figure = Figure(figsize=(4.2, 3.2), layout="constrained")
        axes = figure.subplots()
        for number, (label, line) in enumerate(self.lines.items(), start=1):
            dash, marker = _STROKES[number - 1]
            axes.plot(
                list(line),
                list(line.values()),
                label=label,
                color=f"#00000{number}",
                linestyle=dash,
                marker=marker,
                markersize=4.5,
                markevery=max(1, len(line) // _MOST_MARKERS),
            )
        axes.set_xlabel(self.x_label, color=_INK)
        axes.update_datalim([(self.xs[0], 0)])  # the scale starts from nothing
        axes.autoscale_view()
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
        axes.tick_params(length=0, labelcolor=_INK)
        axes.grid(axis="y", color=_RULE)
        axes.spines[:].set_visible(False)
        figure.legend(
            loc="outside upper left",
            ncols=len(self.lines),
            frameon=False,
            labelcolor=_INK,
            fontsize=9,
            columnspacing=0.8,
            handletextpad=0.3,
        )
        return figure
