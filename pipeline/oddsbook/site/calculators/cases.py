"""An answer about a mechanic, case by case, in the form that `static/cases.js` lays out."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from oddsbook.answers.answer import Answer
from oddsbook.dice.chart import Outcomes
from oddsbook.dice.questions.answers import Case, RollContest
from oddsbook.dice.questions.grids import MEAN, GridAnswer
from oddsbook.dice.questions.values import Axis, Sweep
from oddsbook.site.calculators import reply
from oddsbook.site.calculators.reply import Json


def of_grid(answer: GridAnswer, rolls: Sequence[str] = ()) -> Json:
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
    return _by_roll(described, answer.axes[:-1] if rolls[1:] else answer.axes, cases, rolls)


def of_contests(
    answer: Answer[RollContest], sweep: Sweep, rolls: Sequence[str], words: str
) -> Json:
    cases = [[[_exact(row.higher)]] for row in answer]
    return _by_roll([{"words": words, "series": ["chance"]}], sweep.axes, cases, rolls)


def joint(answer: GridAnswer, case: Case) -> list[Json]:
    """The table of one case's several results, unless its summary has listed them already."""
    if not answer.summaries[0].is_mean:
        return []
    rows = Outcomes([case.distribution.listing()])
    _, *table = replace(answer, cases=[case], rows=rows, title="", notes=()).blocks()
    return reply.laid_out(table)


def _by_roll(
    shown: list[Json], axes: Sequence[Axis], cases: list[Any], rolls: Sequence[str]
) -> Json:
    """Several rolls are a series each, or else the last axis if each has several series itself."""
    if rolls[1:] and (not axes or any(summary["series"][1:] for summary in shown)):
        axes = [*axes, Axis("roll", rolls)]
    elif rolls[1:]:
        shown = [summary | {"series": rolls} for summary in shown]
        each = zip(*(cases[at :: len(rolls)] for at in range(len(rolls))), strict=True)
        cases = [[[y for [y] in summary] for summary in zip(*it, strict=True)] for it in each]
    return {"summaries": shown, "axes": axes, "cases": cases}


def _exact(figure: Fraction | float) -> list[str]:
    """A decimal also has the text to show in place of its fraction."""
    ratio = list(map(str, figure.as_integer_ratio()))
    return [*ratio, reply.in_full(figure)] if isinstance(figure, float) else ratio
