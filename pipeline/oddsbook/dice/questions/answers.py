"""The answers about plain rolls and contests, and the columns that they share with grids."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

from oddsbook.answers import display, measures
from oddsbook.answers.answer import Answer
from oddsbook.answers.columns import Column, Kind, quotient
from oddsbook.answers.plots import Plot
from oddsbook.dice import chart
from oddsbook.dice.chance import Chance
from oddsbook.dice.chart import Outcome, of_distributions
from oddsbook.dice.distribution import RESULT, Contest, Distribution
from oddsbook.dice.notation.spelling import spell
from oddsbook.dice.outcomes import Score
from oddsbook.dice.questions.aims import Aim
from oddsbook.dice.questions.asked import Asked
from oddsbook.dice.questions.question import Question
from oddsbook.dice.questions.values import Ranges, Value, Values
from oddsbook.errors import InputError
from oddsbook.figures import decimal

ROLL = Column("roll", Kind.TEXT, "The roll, in plain notation.")
OPPONENT = Column("versus", Kind.TEXT, "The roll that it is set against.")
SYMBOL = Column("symbol", Kind.TEXT, "The symbol, or the amount that was asked for.")
PART = Column(RESULT.name, Kind.TEXT, "The name of one of several results.")
AMOUNT = Column("amount", Kind.INTEGER, "How much of it is rolled.")
RESULT_SUM = Column("result_sum", Kind.DIGITS, "The numerator of the mean, in lowest terms.")
_OUT_OF = Column("out_of", Kind.DIGITS, "The denominator of the mean, in lowest terms.")
MEAN = quotient("mean", RESULT_SUM.name)
SPREAD = Column("standard_deviation", Kind.DOUBLE, "The square root of the exact variance.")
MEAN_COLUMNS = RESULT_SUM, _OUT_OF, MEAN, SPREAD

Measures = list[measures.Measure[Any]]


class Case(NamedTuple):
    """What one roll gives with one set of values."""

    roll: str
    values: Values
    distribution: Distribution[Any]

    @property
    def mean(self) -> Fraction:
        return self.distribution.mean

    @property
    def standard_deviation(self) -> float:
        return self.distribution.standard_deviation


class RollChance(NamedTuple):
    roll: str
    chance: Chance
    values: Values = {}  # noqa: RUF012 (it is only read)


class RollContest(NamedTuple):
    roll: str
    versus: str
    higher: Chance
    tie: Chance
    lower: Chance
    values: Values = {}  # noqa: RUF012 (it is only read)


@dataclass(frozen=True, repr=False, eq=False)
class RollChart(Answer[Outcome]):
    """A chart that keeps its distributions."""

    cases: Sequence[Case] = ()
    headings: tuple[Column, Column] = (ROLL, RESULT)  # of their names, and of their outcomes

    def blocks(self) -> list[display.Block]:
        summary, *drawn = pictures(self.cases, *self.headings)
        return self.with_notes(f"{self.title}\n{summary}".strip(), *drawn)

    def plots(self) -> list[Plot]:
        return plots_of(self.cases, self.headings[1])


def charts(question: Question) -> Answer[Any]:
    """Of plain rolls side by side, or of the symbols of one."""
    (first, *others), amount = question.rolls, question.amount
    if others or not first.has_symbols:
        cases = [Case(one.name, {}, one.distribution(amount)) for one in question.rolls]
        names, outcomes, before, after = ROLL, RESULT, Measures(), chart.endless_ends()
    else:
        amounts = [spell(first.amount(amount))] if amount else first.pool.symbols
        cases = [Case(it, {}, first.distribution(it)) for it in amounts]
        amount, pool = None if amounts[1:] else amounts[0], first.name
        names, outcomes, before, after = SYMBOL, AMOUNT, [measures.plain(ROLL, lambda _: pool)], []
    title, headings = question.title(amount), (names, outcomes)
    if question.means:
        return _means(title, cases, names)
    keys = *before, roll_measure(names), measures.plain(outcomes, attrgetter("value")), *after
    rows = chart.Outcomes([case.distribution.listing(case.roll) for case in cases])
    return RollChart(rows, chart.layout(*keys), title, cases=cases, headings=headings)


def plots_of(cases: Sequence[Case], outcomes: Column = RESULT) -> list[Plot]:
    return of_distributions([(case.roll, case.distribution) for case in cases], outcomes.name)


def pictures(cases: Sequence[Case], names: Column, outcomes: Column) -> list[display.Block]:
    """A line to go under the title, and then the chart of some distributions."""
    listings = [case.distribution.listing(case.roll) for case in cases]
    if len(cases) == 1:
        return [cases[0].distribution.summary().capitalize(), chart.draw(listings, outcomes.name)]
    # An exploding roll goes on beside the others, for as long as any of them has rows.
    ends = [end for listing in listings for end in (listing.values[0], listing.values[-1])]
    beside = [it.distribution.listing(it.roll, range(min(ends), max(ends) + 1)) for it in cases]
    caption = f"The chance of each {outcomes.name}, and of at least that:"
    return ["", _means("", cases, names).grid(), caption, chart.draw(beside, outcomes.name)]


def _means(title: str, cases: Sequence[Case], names: Column) -> Answer[Case]:
    return Answer(cases, [roll_measure(names), *mean_measures()], title)


def roll_measure(column: Column = ROLL) -> measures.Measure[Any]:
    """The name of a row's roll, or of its symbol or its result."""
    return measures.plain(column, attrgetter("roll"))


def mean_measures() -> Measures:
    """The columns of a table of means."""

    def in_lowest_terms(case: Case) -> Fraction:
        mean = case.mean
        return mean if case.distribution.error_bound else Fraction(*mean.as_integer_ratio())

    spread = attrgetter("standard_deviation")
    return [
        measures.mean(RESULT_SUM, MEAN, in_lowest_terms, "mean"),
        measures.Measure({SPREAD: spread}, {"standard deviation": lambda it: decimal(spread(it))}),
    ]


def chances(question: Question) -> Answer[RollChance]:
    """Of a bound or a condition on plain rolls."""
    aim = question.aim or Aim()
    rows, words = [], f"the result is {aim}"
    for one in question.rolls:
        if question.where or question.amount or one.has_symbols:
            required, words = question.required(one)
            with one.blamed():
                rows.append(RollChance(one.name, one.pool.chance(required)))
        else:
            rows.append(RollChance(one.name, aim.chance(one.distribution(None))))
    chance = measures.chance("to roll what was asked", attrgetter("chance"))
    layout = [roll_measure(), chance, measures.exactly(attrgetter("chance"))]
    title = f"{question.title()}\nThe chance that {words}:".lstrip()
    if len(rows) > 1:
        return Answer(rows, layout, title)
    return Answer(rows, layout, f"{title}\n{rows[0].chance!r}", on_screen=0)


def to_beat(rival: Distribution[int]) -> Score:
    """Neither side sees the other's dice."""
    return cache(lambda result: Fraction(*rival.at_most(result - 1).as_integer_ratio()))


def _contests(question: Question) -> list[RollContest]:
    """The last roll is the opponent of all the others. Each is played to be the higher."""
    rows, (*mine, opponent) = question.sweep.rows, question.rolls

    @cache
    def results(one: Asked) -> list[Distribution[int]]:
        if question.amount and not any(other.has_symbols for other in question.rolls):
            return [one.distribution(question.amount)]
        return one.distributions(rows, question.amount)

    def against(one: Asked, rival: Asked) -> list[Distribution[int]]:
        if one.goal or not one.choices:
            return results(one)
        each = zip(rows, results(rival), strict=True)
        return [one.distributions([row], None, to_beat(theirs))[0] for row, theirs in each]

    sides_of_each = [zip(against(it, opponent), against(opponent, it), strict=True) for it in mine]
    return [
        RollContest(one.name, opponent.name, *ways.versus(theirs))._replace(values=row)
        for row, *of_each in zip(rows, *sides_of_each, strict=True)
        for one, (ways, theirs) in zip(mine, of_each, strict=True)
    ]


def contests(question: Question) -> Answer[RollContest]:
    rows, title, notes = _contests(question), question.title(question.amount), question.notes()
    names, first = measures.attributes(ROLL, OPPONENT), rows[0]
    ends = measures.chances({end: attrgetter(end) for end in Contest._fields})
    keys = parameter_measures(question.sweep.ranges, [*names, ends])
    if any(row.roll != first.roll for row in rows):
        return Answer(rows, [*keys, *names, ends], title, notes)
    layout = [*keys, *(name.for_programs() for name in names), ends]
    mine = "the result" if question.rolls[0].is_long else first.roll
    theirs = "its opponent" if question.rolls[-1].is_long else first.versus
    title = f"{title}\nThe chance that {mine} is higher than {theirs}, tied or lower:".lstrip()
    if keys:
        return Answer(rows, layout, title, notes)
    lines = [f"{end:<6}  {getattr(first, end)!r}" for end in Contest._fields]
    return Answer(rows, layout, "\n".join([title, *lines]), notes, on_screen=0)


def parameter_column(name: str, values: Sequence[Value], meaning: str = "") -> Column:
    kind = Kind.TEXT if isinstance(values[0], str) else Kind.INTEGER
    return Column(name, kind, meaning or f"The value of {name}.")


def parameter_measures(ranges: Ranges, others: Measures) -> Measures:
    """The columns of the parameters, none of which may have the name of one of the `others`."""

    def measure(name: str) -> measures.Measure[Any]:
        column = parameter_column(name, ranges[name])
        return measures.plain(column, lambda row: row.values[name], name)

    check_free(ranges, [column for other in others for column in other.values])
    return list(map(measure, ranges))


def check_free(names: Iterable[str], others: Iterable[Column], noun: str = "parameter") -> None:
    taken = {column.name.lower() for column in others} | {measures.ERROR_BOUND.name}
    if twice := [name for name in names if name.lower() in taken]:
        raise InputError(f"{twice[0]} would name two columns: rename that {noun}")
