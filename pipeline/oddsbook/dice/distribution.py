"""The distribution that every game returns: each outcome, and the ways to get it."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from math import ceil, floor, sqrt
from numbers import Real
from operator import index
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer, Illustrated
from oddsbook.answers.columns import Column, Kind
from oddsbook.dice import arithmetic, chart, endless
from oddsbook.dice.arithmetic import AnyWays
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget, Meter
from oddsbook.dice.chance import Chance, Mean
from oddsbook.dice.chart import Listing, Outcome
from oddsbook.dice.weights import lowest_terms, relabelled
from oddsbook.errors import InputError
from oddsbook.figures import decimal

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T", bound=Hashable)

RESULT = Column("result", Kind.INTEGER, "The result.")
UNLISTED = 10_000  # an endless listing stops once what is left is under one way in this many


class Contest(NamedTuple):
    """The chances that one roll is higher than another, the same, and lower."""

    higher: Chance
    tie: Chance
    lower: Chance


class _Compared(Chance):
    """The chance that `a > b`, which must not pass for a yes in `if`, `max` or `sorted`."""

    __slots__ = ()

    def __bool__(self) -> bool:
        raise TypeError("comparing rolls gives a chance; for the higher of two, write a.max(b)")


def _operator(
    operation: Callable[[AnyWays, AnyWays, Meter], AnyWays], reflected: bool = False
) -> Callable[["Distribution[int]", "Distribution[int] | int"], "Distribution[int]"]:
    def method(self: "Distribution[int]", other: "Distribution[int] | int") -> "Distribution[int]":
        first, second = self._numbers(), _numbers_of(other)
        if reflected:
            first, second = second, first
        return counted(operation(first, second, self._meter()), self.column, self.budget)

    return method


class Distribution(Mapping[T, int]):
    """Maps each possible outcome, lowest first, to its ways. `column` names what is counted.

    Distributions of whole numbers calculate with each other and with numbers, as independent
    rolls: `a + a` is two rolls, and `2 * a` is one roll doubled. `a > b` and `a == 20` are
    chances, while `a == b` tells whether every outcome has the same chance in both.
    """

    budget = DEFAULT_BUDGET  # for whatever is worked out from it
    __array_ufunc__ = None  # or numpy's own numbers would take it for an array of its outcomes

    def __init__(self, ways: Mapping[T, int], column: Column = RESULT) -> None:
        possible: dict[Any, int] = {_plain(outcome): index(n) for outcome, n in ways.items() if n}
        if not possible or min(possible.values()) < 0:
            raise InputError("a distribution needs an outcome, and no ways below 0")
        with suppress(TypeError):  # outcomes that have no order stay as they came
            possible = {outcome: possible[outcome] for outcome in sorted(possible)}
        self._all: Any = possible
        self.column = column

    @property
    def _ways(self) -> dict[T, int]:
        ways: dict[T, int] = self._all
        return ways

    def __getitem__(self, outcome: T) -> int:
        return self._ways[outcome]

    def __iter__(self) -> Iterator[T]:
        return iter(self._ways)

    def __len__(self) -> int:
        return len(self._ways)

    def __bool__(self) -> bool:
        return True

    @property
    def out_of(self) -> int:
        return sum(self._ways.values())

    def chance(self, outcome: T) -> Chance:
        return Chance(self._ways.get(outcome, 0), self.out_of)

    def chance_that(self, holds: Callable[[T], object]) -> Chance:
        return Chance(sum(n for outcome, n in self._ways.items() if holds(outcome)), self.out_of)

    def at_least(self, least: Any) -> Chance:
        return self.chance_that(lambda outcome: outcome >= least)

    def at_most(self, most: Any) -> Chance:
        return self.chance_that(lambda outcome: outcome <= most)

    def between(self, least: Any, most: Any) -> Chance:
        """The chance of `least`, `most` or anything between them."""
        return self.chance_that(lambda outcome: least <= outcome <= most)

    @property
    def mean(self: "Distribution[int]") -> Mean:
        return Mean(self._summed(1), self.out_of)

    @property
    def variance(self: "Distribution[int]") -> Fraction:
        return Fraction(self._summed(2), self.out_of) - self.mean * self.mean

    @property
    def standard_deviation(self: "Distribution[int]") -> float:
        return sqrt(self.variance)

    def map(self, change: Callable[[T], Hashable], column: Column = RESULT) -> "Distribution[Any]":
        """The distribution of `change(outcome)`: a number, a label, or a roll that is then made."""
        changed: dict[Any, int] = relabelled(self._ways, change)
        if not any(isinstance(outcome, Distribution) for outcome in changed):
            return Distribution(changed, column)
        rolls = [(_numbers_of(roll), ways) for roll, ways in changed.items()]
        return counted(arithmetic.mixture(rolls, self._meter()), column, self.budget)

    __add__ = __radd__ = _operator(arithmetic.add)
    __sub__, __rsub__ = _operator(arithmetic.subtract), _operator(arithmetic.subtract, True)
    __mul__ = __rmul__ = _operator(arithmetic.multiply)
    __floordiv__, __rfloordiv__ = _operator(arithmetic.divide), _operator(arithmetic.divide, True)
    max, min = _operator(arithmetic.maximum), _operator(arithmetic.minimum)

    def __neg__(self: "Distribution[int]") -> "Distribution[int]":
        return self * -1

    def repeated(self: "Distribution[int]", times: int) -> "Distribution[int]":
        """The sum of so many such rolls."""
        if index(times) < 0:
            raise InputError(f"a roll cannot be repeated {times} times")
        ways = arithmetic.repeated(self._numbers(), times, self._meter())
        return counted(ways, self.column, self.budget)

    def versus(self: "Distribution[int]", other: "Distribution[int] | int") -> Contest:
        lead = self - other
        return Contest(lead.at_least(1), lead.chance(0), lead.at_most(-1))

    def __gt__(self: "Distribution[int]", other: "Rival") -> Chance:
        return _compared((self - _whole(other, floor)).at_least(1))

    def __ge__(self: "Distribution[int]", other: "Rival") -> Chance:
        return _compared((self - _whole(other, ceil)).at_least(0))

    def __lt__(self: "Distribution[int]", other: "Rival") -> Chance:
        return _compared((self - _whole(other, ceil)).at_most(-1))

    def __le__(self: "Distribution[int]", other: "Rival") -> Chance:
        return _compared((self - _whole(other, floor)).at_most(0))

    def __eq__(self: "Distribution[Any]", other: object) -> Any:
        if isinstance(other, Real):
            return _compared(self.chance(other))
        if not isinstance(other, Distribution):
            return bool(self._all == other)
        (mine, theirs), _, _ = arithmetic.over_common_streaks(
            [self._all, other._all], self._meter()
        )
        return lowest_terms(mine) == lowest_terms(theirs)

    def __ne__(self, other: object) -> Any:
        same = self == other
        return _compared(Chance(1 - same)) if isinstance(same, Chance) else not same

    def __hash__(self) -> int:
        return hash(frozenset(lowest_terms(self._ways).items()))

    def listing(self, name: str = "", covering: range = range(0)) -> Listing:
        """The rows of its chart. An endless one lists at least the totals of `covering`."""
        return Listing(self._ways, name)

    def summary(self: "Distribution[int]") -> str:
        """Its mean and spread in words."""
        mean, is_short = self.mean, self.mean.denominator < 10**15
        exactly = f" ({mean})" if is_short and mean.denominator > 1 else ""
        spread = decimal(self.standard_deviation)
        return f"mean {decimal(mean)}{exactly}, standard deviation {spread}"

    def answer(self: "Distribution[Any]") -> Answer[Outcome]:
        """The chart of the chance of each outcome, and of that much or more."""
        listing, heading = self.listing(), self.column.name.replace("_", " ")
        rows = chart.Outcomes([listing])
        if not all(type(value) is int for value in listing.ways):
            return chart.of_labels(rows, self.column.name)
        ends = chart.endless_ends() if listing.or_more or listing.or_less else []
        layout = chart.layout(measures.plain(self.column, lambda row: row.value), *ends)
        pictures = [chart.draw([listing], heading)]
        return Illustrated(rows, layout, self.summary().capitalize(), pictures=pictures)

    def to_polars(self) -> "pl.DataFrame":
        return self.answer().to_polars()

    def __repr__(self) -> str:
        return repr(self.answer())

    def _repr_html_(self) -> str:
        return self.answer()._repr_html_()

    def _summed(self: "Distribution[Any]", power: int) -> Fraction | int:
        try:
            terms = (Fraction(o) if isinstance(o, float) else o for o in self._ways)
            total: Fraction | int = sum(o**power * self._ways[o] for o in terms)
        except TypeError:
            raise InputError("only numbers have a mean: map the outcomes to numbers") from None
        return total

    def _numbers(self) -> AnyWays:
        if not all(isinstance(outcome, int) for outcome in self._ways):
            raise InputError("only whole numbers can be calculated with: map the outcomes to them")
        ways: AnyWays = self._all
        return ways

    def _meter(self) -> Meter:
        return Meter(self.budget, "counting this roll")


class EndlessDistribution(Distribution[int]):
    """A roll of exploding dice. Each chance is exact, but its outcomes cannot all be listed."""

    @property
    def _ways(self) -> dict[int, int]:
        raise InputError(
            "an exploding roll has no last outcome, so they cannot all be gone through: "
            "cap it first, as in min(d6!, 30) or .min(30)"
        )

    def chance(self, outcome: int) -> Chance:
        return self.between(outcome, outcome)

    def at_least(self, least: float) -> Chance:
        (ways,), out_of = endless.tails(self._all, ceil(least), ceil(least), self._meter())
        return Chance(Fraction(ways, out_of))

    def at_most(self, most: float) -> Chance:
        return Chance(1 - self.at_least(floor(most) + 1))

    def between(self, least: float, most: float) -> Chance:
        return Chance(self.at_least(least) + self.at_most(most) - 1 if least <= most else 0)

    @property
    def mean(self) -> Mean:
        return Mean(self._all.mean)

    @property
    def variance(self) -> Fraction:
        return Fraction(self._all.variance)

    def __hash__(self) -> int:
        return hash((self.mean, self.variance))

    def listing(self, name: str = "", covering: range = range(0)) -> Listing:
        ways = self._all
        listed = endless.listed(ways, UNLISTED, covering, self._meter())
        return Listing(listed, name, or_more=bool(ways.rises), or_less=bool(ways.falls))

    def _numbers(self) -> AnyWays:
        ways: AnyWays = self._all
        return ways


def counted(
    ways: AnyWays, column: Column = RESULT, budget: Budget = DEFAULT_BUDGET
) -> Distribution[int]:
    """The distribution of ways that `dice` has counted, which need no checking or sorting."""
    distribution = object.__new__(Distribution if isinstance(ways, dict) else EndlessDistribution)
    distribution._all, distribution.column, distribution.budget = ways, column, budget
    return distribution


Rival = Distribution[int] | Fraction | float  # what a roll can be compared with


def _whole(rival: Rival, rounded: Callable[[Any], int]) -> Distribution[int] | int:
    return rival if isinstance(rival, Distribution) else rounded(rival)


def _plain(outcome: Any) -> Any:
    """Python's number in place of numpy's, which would wrap round in a mean."""
    return outcome.item() if hasattr(outcome, "dtype") else outcome


def _numbers_of(roll: Distribution[int] | int) -> AnyWays:
    return roll._numbers() if isinstance(roll, Distribution) else {index(roll): 1}


def _compared(chance: Chance) -> Chance:
    return _Compared(chance.ways, chance.out_of)
