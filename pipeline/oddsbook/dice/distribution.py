"""The distribution that every game returns: each outcome, and the ways to get it."""

import operator
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from fractions import Fraction
from math import sqrt
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer
from oddsbook.answers.columns import Column, Kind
from oddsbook.dice.chance import Chance, Mean
from oddsbook.dice.polynomials import product
from oddsbook.errors import InputError
from oddsbook.figures import decimal

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T", bound=Hashable)
U = TypeVar("U", bound=Hashable)

RESULT = Column("result", Kind.INTEGER, "The result.")


class Outcome(NamedTuple):
    """A row of a distribution's chart."""

    value: Any
    chance: Chance
    at_least: Chance


class Distribution(Mapping[T, int]):
    """Maps each possible outcome, lowest first, to its ways. `column` names what is counted."""

    def __init__(self, ways: Mapping[T, int], column: Column = RESULT) -> None:
        counted: list[tuple[Any, int]] = [(o, operator.index(n)) for o, n in ways.items() if n]
        if not counted or any(n < 0 for _, n in counted):
            raise InputError("a distribution needs an outcome, and no ways below 0")
        self._ways: dict[T, int] = dict(sorted(counted))
        self.out_of = sum(self._ways.values())
        self.column = column

    def __getitem__(self, outcome: T) -> int:
        return self._ways[outcome]

    def __iter__(self) -> Iterator[T]:
        return iter(self._ways)

    def __len__(self) -> int:
        return len(self._ways)

    def chance(self, outcome: T) -> Chance:
        return Chance(self._ways.get(outcome, 0), self.out_of)

    def chance_that(self, holds: Callable[[T], object]) -> Chance:
        return Chance(sum(n for outcome, n in self._ways.items() if holds(outcome)), self.out_of)

    def at_least(self: "Distribution[int]", least: int) -> Chance:
        return self.chance_that(lambda outcome: outcome >= least)

    def at_most(self: "Distribution[int]", most: int) -> Chance:
        return self.chance_that(lambda outcome: outcome <= most)

    @property
    def mean(self: "Distribution[int]") -> Mean:
        return Mean(sum(outcome * n for outcome, n in self._ways.items()), self.out_of)

    @property
    def variance(self: "Distribution[int]") -> Fraction:
        return self.map(lambda outcome: outcome**2).mean - self.mean * self.mean

    @property
    def standard_deviation(self: "Distribution[int]") -> float:
        return sqrt(self.variance)

    def map(self, change: Callable[[T], U], column: Column = RESULT) -> "Distribution[U]":
        ways: Counter[U] = Counter()
        for outcome, count in self._ways.items():
            ways[change(outcome)] += count
        return Distribution(ways, column)

    def __add__(self: "Distribution[int]", other: "Distribution[int] | int") -> "Distribution[int]":
        more = {other: 1} if isinstance(other, int) else other
        return Distribution(product([(self, 1), (more, 1)]), self.column)

    __radd__ = __add__

    def answer(self: "Distribution[int]") -> Answer[Outcome]:
        """The chart of the chance of each outcome, and of that much or more."""
        rows, left = [], self.out_of
        for outcome, ways in self._ways.items():
            rows.append(Outcome(outcome, Chance(ways, self.out_of), Chance(left, self.out_of)))
            left -= ways
        layout: list[measures.Measure[Outcome]] = [
            measures.plain(self.column, lambda row: row.value),
            measures.chance("to get exactly this", lambda row: row.chance),
            measures.at_least(lambda row: row.at_least),
            measures.bar(lambda row: row.chance, max(row.chance for row in rows)),
        ]
        return Answer(rows, layout, f"Mean {decimal(self.mean)}")

    def to_polars(self: "Distribution[int]") -> "pl.DataFrame":
        return self.answer().to_polars()

    def __repr__(self: "Distribution[int]") -> str:
        return repr(self.answer())

    def _repr_html_(self: "Distribution[int]") -> str:
        return self.answer()._repr_html_()
