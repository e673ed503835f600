"""An answer about a mechanic, case by case, in the form that `static/cases.js` lays out."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from oddsbook.answers.answer import Answer
from oddsbook.dice.chart import Outcomes
from oddsbook.dice.questions.answers import Case, RollContest
from oddsbook.dice.questions.grids import MEAN, GridAnswer
from oddsbook.site.calculators import reply
from oddsbook.site.calculators.reply import Json


def of_grid(answer: GridAnswer, rolls: Sequence[str] = ()) -> Json:
    """Several `rolls` are a series each, unless each has several series of its own."""
    shown = list(answer.summaries)
    if answer.asks.aims and answer.gives in ("label", "number"):  # the game's own question is first
        shown = [answer.lead, *(shown if answer.gives == "label" else [MEAN])]
    described = [
        {"words": words, "series": list(series), "isMean": is_mean, "isEachLabel": is_each_result}
        for words, series, is_mean, is_each_result in shown
    ]
    cases = [
        [[_exact(read(case.distribution)) for read in it.series.values()] for it in shown]
        for case in answer.cases
    ]
    axes = [*answer.axes[:-1], ("roll", rolls)] if rolls[1:] else list(answer.axes)
    return _by_roll({"summaries": described, "axes": axes, "cases": cases}, rolls)


def of_contests(answer: Answer[RollContest], rolls: Sequence[str], words: str) -> Json:
    values = [row.values for row in answer]
    ranges = ((name, list(dict.fromkeys(it[name] for it in values))) for name in values[0])
    axes: list[tuple[str, Sequence[Any]]] = [(name, some) for name, some in ranges if some[1:]]
    grid = {
        "summaries": [{"words": words, "series": ["chance"]}],
        "axes": [*axes, ("roll", rolls)] if rolls[1:] else axes,
        "cases": [[[_exact(row.higher)]] for row in answer],
    }
    return _by_roll(grid, rolls)


def joint(answer: GridAnswer, case: Case) -> list[Json]:
    """The table of one case's several results, unless its summary has listed them already."""
    rows = Outcomes([case.distribution.listing()])
    _, *table = replace(answer, cases=[case], rows=rows, title="", notes=()).blocks()
    return reply.laid_out(table) if answer.summaries[0].is_mean else []


def _by_roll(grid: Json, rolls: Sequence[str]) -> Json:
    """Turn the last axis, which is that of the rolls, into series."""
    if not rolls[1:] or not grid["axes"][1:] or any(it["series"][1:] for it in grid["summaries"]):
        return grid
    of_each_roll = (grid["cases"][at :: len(rolls)] for at in range(len(rolls)))
    return {
        "summaries": [it | {"series": rolls} for it in grid["summaries"]],
        "axes": grid["axes"][:-1],
        "cases": [
            [[figure for [figure] in summary] for summary in zip(*case, strict=True)]
            for case in zip(*of_each_roll, strict=True)
        ],
    }


def _exact(figure: Fraction | float) -> list[str]:
    """A decimal also has the text to show in place of its fraction."""
    ratio = list(map(str, figure.as_integer_ratio()))
    return [*ratio, reply.in_full(figure)] if isinstance(figure, float) else ratio
