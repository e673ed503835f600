"""What a result should reach or stay under: a number, or a label of a ladder.

A ladder ranks labels from the worst to the best, so that one can ask for "success or better".
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor, inf
from operator import attrgetter
from typing import Any, NamedTuple

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer
from oddsbook.answers.columns import Column, Kind, quotient
from oddsbook.dice import chart
from oddsbook.dice.chance import Chance
from oddsbook.dice.distribution import Distribution
from oddsbook.errors import InputError, quoted, suggestion

Bound = float | Fraction | str
Ranks = Mapping[str, int]  # from the worst label, whose rank is 1. Equals share a rank

RANK_COLUMNS = (
    Column("rank", Kind.INTEGER, "The result's place on the ladder, from 1 for the worst."),
    Column(
        "at_least_ways", Kind.DIGITS, "Ways to get this rank or a better one, over the same out_of."
    ),
    quotient("at_least", "at_least_ways"),
)


class Aim(NamedTuple):
    at_least: Any = None
    at_most: Any = None

    def __str__(self) -> str:
        least, most = self
        more, less = ("better", "worse") if self.labels else ("more", "less")
        if least is None or most is None:
            return f"{most} or {less}" if least is None else f"{least} or {more}"
        return f"exactly {least}" if least == most else f"from {least} to {most}"

    @property
    def labels(self) -> list[str]:
        return [bound for bound in self if isinstance(bound, str)]

    def is_met(self, result: Any, ranks: Ranks) -> bool:
        """Labels are compared by their `ranks`."""
        least, most, level = (ranks.get(one, one) for one in (*self, result))
        return (least is None or level >= least) and (most is None or level <= most)

    def chance(self, distribution: Distribution[Any]) -> Chance:
        least, most = self
        return distribution.between(-inf if least is None else least, inf if most is None else most)

    def on_ladder(self, ranks: Ranks) -> "Aim":
        """The same aim, in the ladder's own spelling."""
        least, most = (None if bound is None else _label_of(bound, ranks) for bound in self)
        if least is not None and most is not None and ranks[least] > ranks[most]:
            raise InputError(f"nothing is at least {least} and at most {most}")
        return Aim(least, most)


class Ranked(Distribution[str]):
    """A distribution whose bounds are labels, as in `at_least("success")`."""

    def __init__(self, distribution: Distribution[Any], ranks: Ranks) -> None:
        if stray := [result for result in distribution if result not in ranks]:
            raise InputError(f"the result {stray[0]!r} is not a label of its ladder")
        vars(self).update(vars(distribution))  # a copy, with its budget and its error bound
        self.ranks = ranks

    def between(self, least: Bound, most: Bound) -> Chance:
        low = -inf if least == -inf else self.ranks[_label_of(least, self.ranks)]
        high = inf if most == inf else self.ranks[_label_of(most, self.ranks)]
        return self.chance_that(lambda label: low <= self.ranks[label] <= high)

    def listing(self, name: str = "", covering: range = range(0)) -> chart.Listing:
        return replace(super().listing(name), ranks=self.ranks)

    def answer(self) -> Answer[chart.Outcome]:
        """From the best result to the worst."""
        plain = chart.of_distribution(self)
        *figures, bar = plain.measures
        rows = sorted(plain, key=lambda row: -self.ranks[row.value])
        answer = replace(plain, rows=rows, measures=[*figures, or_better(self.ranks), bar])
        return answer.in_decimals(self.error_bound) if self.error_bound else answer


def read_aim(least: Bound | None, most: Bound | None) -> Aim | None:
    if least is None and most is None:
        return None
    if isinstance(least, str) or isinstance(most, str):
        return Aim(least, most)
    if least is not None and most is not None and least > most:
        raise InputError(f"nothing is at least {least} and at most {most}")
    if inf in (abs(least or 0), abs(most or 0)):
        raise InputError("a bound cannot be infinite: leave it out")
    return Aim(None if least is None else ceil(least), None if most is None else floor(most))


def read_ladder(steps: Sequence[object], labels: Collection[str]) -> Ranks:
    """Each step is a label, or a list of labels that are equally good."""
    ranks: dict[str, int] = {}
    for rank, step in enumerate(steps, start=1):
        for label in step if isinstance(step, list | tuple) and step else [step]:
            if not isinstance(label, str):
                raise InputError("each step is a label in quotes, or a list of equal ones")
            if label not in labels:
                hint = suggestion(label, labels, "labels")
                raise InputError(f"the text has no label {quoted(label)}: {hint}")
            if label in ranks:
                raise InputError(f"{quoted(label)} is on it twice")
            ranks[label] = rank
    if len(steps) == 1:
        raise InputError("it needs two steps or more")
    return ranks


def or_better(ranks: Ranks) -> measures.Measure[chart.Outcome]:
    """The columns for a label or better, which come after those of its own chance."""
    rank, ways, probability = RANK_COLUMNS
    read = attrgetter("at_least")
    values: Any = {rank: lambda row: ranks[row.value], ways: read, probability: read}
    return measures.Measure(values, {"or better": measures.percent(read)})


def steps(ranks: Ranks) -> list[list[str]]:
    """The labels of each rank, from the worst."""
    return [[it for it in ranks if ranks[it] == rank] for rank in dict.fromkeys(ranks.values())]


def say_ladder(ranks: Ranks) -> str:
    return " < ".join(map(" = ".join, steps(ranks)))


def _label_of(bound: object, ranks: Ranks) -> str:
    """The label that a bound names, in any case."""
    if (text := str(bound)) in ranks:
        return text
    alike = [label for label in ranks if label.casefold() == text.casefold()]
    if len(alike) != 1:
        raise InputError(f"{quoted(text)} is not on its ladder, which runs {say_ladder(ranks)}")
    return alike[0]
