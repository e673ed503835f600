"""How the answer about a mechanic is laid out, for one set of values or for a grid of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import product
from math import ceil
from operator import attrgetter
from typing import Any, NamedTuple

from oddsbook.answers import measures, plots
from oddsbook.answers.answer import Answer
from oddsbook.answers.columns import Column, Kind
from oddsbook.answers.display import Block, Figure, Grid, percentage
from oddsbook.answers.plots import Plot
from oddsbook.dice import chart
from oddsbook.dice.distribution import RESULT, Distribution, EndlessDistribution, counted
from oddsbook.dice.questions import answers
from oddsbook.dice.questions.aims import Aim, Ranked, or_better, steps
from oddsbook.dice.questions.answers import ROLL, SYMBOL, Case, Measures, RollChance
from oddsbook.dice.questions.book import Asks
from oddsbook.dice.questions.question import Question
from oddsbook.dice.questions.values import Axis, spell_value
from oddsbook.errors import InputError
from oddsbook.figures import decimal

LABEL = Column(RESULT.name, Kind.TEXT, RESULT.meaning)
TRUE = "for the condition to be true"  # completes "Ways ..."
MOST_LINES = 500
MOST_COLUMNS = 13  # about the width of a screen. More go in a further grid below
MOST_GRIDS = 10
MOST_CURVES = 8  # in one chart. More make a heat map
MOST_PANELS = 12


class Summary(NamedTuple):
    """The few figures that a grid shows of each case.

    Each of the `series` has a heading, and reads a chance or a mean from a distribution.
    """

    words: str
    series: Mapping[str, Callable[[Distribution[Any]], Fraction]]
    is_mean: bool = False
    is_each_result: bool = False  # whether the series are the results that can come up

    def figure(self, heading: str, distribution: Distribution[Any]) -> Figure:
        exact = self.series[heading](distribution)
        return Figure.of(exact, decimal(exact)) if self.is_mean else percentage(exact)

    def said(self, distribution: Distribution[Any]) -> str:
        """Its words, and then the figures of one case."""
        if len(self.series) == 1:
            [read] = self.series.values()
            return f"{self.words}:\n{read(distribution)!r}"
        figures = (f"{self.figure(name, distribution)} for {name}" for name in self.series)
        return f"{self.words}:\n{', '.join(figures)}"


MEAN = Summary("The mean", {"mean": attrgetter("mean")}, is_mean=True)


@dataclass(frozen=True, repr=False, eq=False)
class GridAnswer(Answer[Any]):
    """Its rows are those of a table of the book. People get one line or cell for each case."""

    cases: Sequence[Case] = ()  # for each set of values in turn, those of each roll
    gives: str = "number"  # or "condition", "label", "several", or "mean" where only that is asked
    axes: Sequence[Axis] = ()  # what tells the cases apart, slowest first
    summaries: Sequence[Summary] = ()  # what is shown of each case, with the main question first
    asks: Asks = field(default_factory=Asks)
    most_lines: int = MOST_LINES

    def blocks(self) -> list[Block]:
        caption, *figures = self._one_case() if len(self.cases) == 1 else self._many_cases()
        return self.with_notes(f"{self.title}\n{caption}".strip(), *figures)

    @property
    def lead(self) -> Summary:
        """What the game asks, or else what the grid shows first."""
        is_asked = self.asks.aims and self.gives in ("number", "label")
        return _of_aims(self.asks) if is_asked else self.summaries[0]

    def plots(self) -> list[Plot]:
        if self._is_side_by_side:
            return answers.plots_of(self.cases)
        if len(self.cases) == 1 and self.gives in ("label", "several"):
            return [plots.of_grid(self._results().grid())]
        summary = self.summaries[0]
        unit, scale = ("", 1) if summary.is_mean else ("%", 100)
        each = summary.series.items()
        points = {name: [scale * read(it.distribution) for it in self.cases] for name, read in each}
        if len(self.cases) > 1:
            return _plots(summary.words, self.axes, points, unit)
        bars = {name: y for name, [y] in points.items()}
        return [Plot(summary.words, "", {"": bars}, unit, "bars")]

    @property
    def _is_side_by_side(self) -> bool:
        """Whether the cases are few enough for each to show all its numbers."""
        is_by_roll = len(self.axes) == 1 and bool({ROLL, SYMBOL} & {*self.columns})
        return self.gives == "number" and (is_by_roll or not self.axes)

    def _one_case(self) -> list[Block]:
        one = self.cases[0].distribution
        if self.gives == "condition":
            return [self.lead.said(one)]
        if self.gives == "mean":
            return [one.summary().capitalize()]
        if self.gives == "several":
            return [self.lead.said(one) if self.lead.is_mean else "", *self._joint(one)]
        if self.gives == "number":
            blocks = answers.pictures(self.cases, ROLL, RESULT)
        else:
            blocks = ["", *self._results().blocks()]
        return [self.lead.said(one), *blocks] if self.asks.aims else blocks

    def _joint(self, joint: Distribution[Any]) -> list[Block]:
        """Two results go down and across, and more go in a list."""
        down, across, *more = (list(joint.part(place)) for place in range(len(joint.parts)))
        if more or len(across) > MOST_COLUMNS:
            return ["The chance of each outcome:", *self._results().blocks()]

        def cell(line: int, at: int) -> str:
            outcome = down[line], across[at]
            return percentage(joint.chance(outcome)) if outcome in joint else ""

        caption = f"The chance of each outcome, with {joint.parts[1].name} across:"
        return [caption, *self._grids([Axis(joint.parts[0].name, down)], across, cell)]

    def _results(self) -> Answer[Any]:
        """The labels of one case."""
        if isinstance(one := self.cases[0].distribution, Ranked):
            return one.answer()
        exactly = [] if one.error_bound else [measures.exactly(attrgetter("chance"))]
        layout = [*chart.label_layout(LABEL, one.parts), *exactly, chart.bars(self)]
        return Answer(self.rows, layout, on_screen=self.most_lines)

    def _many_cases(self) -> list[Block]:
        if self._is_side_by_side and not self.asks.aims:
            return answers.pictures(self.cases, SYMBOL if SYMBOL in self.columns else ROLL, RESULT)
        return [block for summary in self.summaries for block in self._summarised(summary)]

    def _summarised(self, summary: Summary) -> list[Block]:
        def figure(place: int, series: int = 0) -> str:
            return summary.figure(headings[series], self.cases[place].distribution)

        headings = list(summary.series)
        if self.gives in ("label", "several") or len(headings) > 1:
            return [f"{summary.words}:", *self._grids(self.axes, headings, figure)]
        if len(self.axes) == 1:
            return [f"{summary.words}:", *self._listed(summary, *headings)]
        *down, (name, across) = self.axes
        caption = f"{summary.words}, with {'each roll' if ROLL in self.columns else name} across:"
        cells = self._grids(down, across, lambda line, at: figure(line * len(across) + at))
        return [caption, *cells]

    def _listed(self, summary: Summary, heading: str) -> list[Block]:
        cases = self.cases[: self.most_lines]
        figures = [summary.figure(heading, case.distribution) for case in cases]
        columns: dict[str, Sequence[str]] = {heading: figures}
        if summary.is_mean:
            columns["standard deviation"] = [decimal(case.standard_deviation) for case in cases]
        elif all(isinstance(it.exact, Fraction) for it in figures):
            exactly = [measures.fraction(Fraction(it.exact)) for it in figures]
            columns |= {} if measures.LEFT_OUT in exactly else {"exactly": exactly}
        cells = list(columns.values())
        return self._grids(self.axes, list(columns), lambda line, at: cells[at][line])

    def _grids(
        self, down: Sequence[Axis], across: Sequence[Any], cell: Callable[[int, int], str]
    ) -> list[Block]:
        """A line for each combination of the axes that go down, in grids of an even width."""
        lines = list(product(*(map(str, values) for _, values in down)))
        shown, columns = lines[: self.most_lines], range(len(across))[: MOST_COLUMNS * MOST_GRIDS]
        width = ceil(len(columns) / ceil(len(columns) / MOST_COLUMNS))
        blocks: list[Block] = [
            Grid(
                [*(name for name, _ in down), *(str(across[at]) for at in part)],
                [[*keys, *(cell(line, at) for at in part)] for line, keys in enumerate(shown)],
            )
            for part in (columns[start : start + width] for start in columns[::width])
        ]
        parts = [(len(shown), len(lines), "lines"), (len(columns), len(across), "columns")]
        if cut := [f"the first {n} of {of:,} {noun}" for n, of, noun in parts if n < of]:
            blocks.append(f"These are {' and '.join(cut)}. CSV and JSON give them all.")
        return blocks


def _plots(
    words: str, axes: Sequence[Axis], points: Mapping[str, Sequence[Fraction]], unit: str
) -> list[Plot]:
    """The last axis goes across, unless it holds labels and an earlier one holds numbers."""
    across = ([axis for axis in axes if isinstance(axis.values[0], int)] or axes)[-1]
    panels: dict[str, dict[str, dict[Any, Fraction]]] = {}
    for heading, ys in points.items():
        title = f"{words}: {heading}" if axes[1:] and len(points) > 1 else words
        lines = panels.setdefault(title, {})
        for key, y in zip(product(*(axis.values for axis in axes)), ys, strict=True):
            values = dict(zip((axis.name for axis in axes), key, strict=True))
            x = values.pop(across.name)
            line = "; ".join(f"{name} = {value}" for name, value in values.items())
            lines.setdefault(line or heading, {})[x] = y
    if len(panels) > MOST_PANELS:
        raise InputError(f"a chart shows up to {MOST_PANELS} results of a grid")
    return [_plot(title, across, lines, unit) for title, lines in panels.items()]


def _plot(title: str, across: Axis, lines: plots.Lines, unit: str) -> Plot:
    if len(lines) <= MOST_CURVES and isinstance(across.values[0], int):
        return Plot(title, across.name, lines, unit)
    plots.check_rows(max(len(lines), len(across.values)))
    is_few = len(lines) <= MOST_CURVES and len(lines) * len(across.values) <= plots.MOST_ROWS
    return Plot(title, across.name, lines, unit, "bars" if is_few else "heat")


def grid_answer(
    question: Question,
    found: Sequence[Sequence[Distribution[Any]]] = (),
    caption: str = "",
    named: Column = ROLL,
) -> GridAnswer:
    """Each roll is counted for each set of values, unless its distributions are `found` already.

    The `caption` says what the chance of a condition is of. `named` is the rolls' column.
    """
    rolls, sweep, aim, asks = question.rolls, question.sweep, question.aim, question.asks
    rows, names, kinds = sweep.rows, [one.name for one in rolls], {one.gives for one in rolls}
    gives = min(kinds, key=["several", "label", "number", "condition"].index)
    shows_means = question.means or (gives == "number" and len(rows) > 1 and not (aim or asks.aims))
    found = found or [
        one.distributions(rows, question.amount, one.score(aim), not shows_means) for one in rolls
    ]
    if aim:
        gives, found = "condition", [[_holds(one, aim) for one in some] for some in found]
        scale = ", where a condition is 1 if it holds and 0 if not" * ("condition" in kinds)
        caption = f"The chance that the result is {aim}{scale}"
    elif question.means and gives == "several":
        if not (places := number_parts(found[0][0])):
            raise InputError(f"{rolls[0].subject} gives labels, and only numbers have a mean")
        names, named = list(places), answers.PART
        found = [[joint.part(place) for joint in found[0]] for place in places.values()]
    cases = [
        Case(name, row, one)
        for row, *of_each in zip(rows, *found, strict=True)
        for name, one in zip(names, of_each, strict=True)
    ]
    gives = "mean" if question.means else gives
    table, layout, summaries = _layout(question, cases, gives, caption)
    axes = sweep.axes
    if len(names) > 1 or named is not ROLL:
        layout, axes = [answers.roll_measure(named), *layout], [*axes, Axis(named.name, names)]
    layout = [*answers.parameter_measures(sweep.ranges, layout), *layout]
    is_captioned = bool(aim or (asks.words and not question.means))
    title, notes = sweep.titled(question.title(question.amount, is_captioned)), question.notes()
    answer = GridAnswer(table, layout, title, notes, None, cases, gives, axes, summaries, asks)
    return question.with_bound(answer, (error_bound(it.distribution, shows_means) for it in cases))


def error_bound(distribution: Distribution[Any], shows_its_mean: bool) -> float:
    """A mean that is worked out from decimal chances has a wider bound than they have."""
    bound = distribution.error_bound
    of_the_mean = getattr(distribution.mean, "error_bound", 0) if bound and shows_its_mean else 0
    return max(bound, of_the_mean)


def number_parts(joint: Distribution[Any]) -> dict[str, int]:
    """The place of each of several results that is a number."""
    return {it.name: place for place, it in enumerate(joint.parts) if it.kind is not Kind.TEXT}


def _holds(distribution: Distribution[Any], aim: Aim) -> Distribution[int]:
    ways, out_of = aim.chance(distribution).as_integer_ratio()
    return counted({0: out_of - ways, 1: ways}, error_bound=distribution.error_bound)


def _layout(
    question: Question, cases: Sequence[Case], gives: str, caption: str
) -> tuple[Sequence[Any], Measures, list[Summary]]:
    """The rows and the columns for programs, and the summaries for people."""
    asks, first = question.asks, cases[0].distribution
    mean = MEAN._replace(words=asks.words) if asks.mean else MEAN
    if gives == "mean":
        return cases, answers.mean_measures(), [mean]
    if gives == "condition":
        chances = [RollChance(roll, one.chance(1), values) for roll, values, one in cases]
        words = caption or asks.words or "The chance that it holds"
        summary = Summary(words, {"chance": partial(_chance_of, 1)})
        return chances, [measures.chance(TRUE, attrgetter("chance"))], [summary]
    rows = chart.Outcomes(_Listings(cases))
    if gives == "number":
        layout = chart.layout(measures.plain(RESULT, attrgetter("value")))
        if any(isinstance(case.distribution, EndlessDistribution) for case in cases):
            layout += chart.endless_ends()
        return rows, layout, [_of_aims(asks) if asks.aims else mean]
    if gives == "several":
        layout = chart.label_layout(LABEL, first.parts)
        answers.check_free([part.name for part in first.parts], layout[-1].values, "result")
        means = {name: partial(_mean_of_part, at) for name, at in number_parts(first).items()}
        words = f"The mean of {'each result' if len(means) > 1 else ''.join(means)}"
        return rows, layout, [Summary(words, means, True) if means else _of_results(cases, ())]
    layout = chart.label_layout(LABEL)
    exactly = _of_results(cases, [label for one in question.rolls for label in one.labels])
    ranks = question.rolls[0].ranks
    if not ranks or any(one.ranks != ranks for one in question.rolls):  # no ladder in common
        return rows, layout, [exactly]
    # From the best, as games list them. The worst is left out, since every result reaches it.
    _, *lower, best = steps(ranks)
    series = {" or ".join(best): Aim(best[0]).chance}
    series |= {str(Aim(label)): Aim(label).chance for label, *_ in reversed(lower)}
    ladder = Summary("The chance of each result or better", series)
    return rows, [*layout, or_better(ranks)], [ladder, exactly]


@dataclass(frozen=True)
class _Listings:
    """Made only if the rows are read. Unlike a generator, it starts again after a refusal."""

    cases: Sequence[Case]

    def __iter__(self) -> Iterator[chart.Listing]:
        return (replace(ways.listing(roll), given=values) for roll, values, ways in self.cases)


def _of_aims(asks: Asks) -> Summary:
    series = {str(aim) if asks.aims[1:] else "chance": aim.chance for aim in asks.aims}
    return Summary(asks.words, series)


def _of_results(cases: Sequence[Case], written: Sequence[str]) -> Summary:
    """The chance of each result. Any numbers come first, and then labels as they were written."""
    results = dict.fromkeys(result for case in cases for result in case.distribution)
    numbers = sorted(result for result in results if isinstance(result, int))
    if twice := [number for number in numbers if str(number) in results]:
        raise InputError(f'{twice[0]} and "{twice[0]}" are two results that read alike: rename one')
    in_order = [*numbers, *(label for label in written if label in results), *results]
    series = {_heading(result): partial(_chance_of, result) for result in in_order}
    exactly = "exactly " * any(isinstance(case.distribution, Ranked) for case in cases)
    return Summary(f"The chance of {exactly}each result", series, is_each_result=True)


def _heading(result: object) -> str:
    """Among several results, quotes set off a label that has a comma or looks like a number."""
    return ", ".join(map(spell_value, result)) if isinstance(result, tuple) else str(result)


def _chance_of(result: object, distribution: Distribution[Any]) -> Fraction:
    """A result that a case cannot give has no ways, whatever its kind."""
    if result in distribution:
        return distribution.chance(result)
    return distribution.chance_that(lambda _: False)


def _mean_of_part(place: int, distribution: Distribution[Any]) -> Fraction:
    return distribution.part(place).mean
