"""The distribution that every game returns: each outcome, and the ways to get it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, product
from math import ceil, floor, inf, prod, sqrt
from operator import itemgetter
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar, cast

from oddsbook.answers.answer import Answer
from oddsbook.answers.columns import Column, Kind
from oddsbook.arguments import expect, from_numpy, shown
from oddsbook.dice import arithmetic, chart, endless
from oddsbook.dice.arithmetic import AnyWays
from oddsbook.dice.budget import DEFAULT_BUDGET, PYTHON_STEP, Budget, Meter
from oddsbook.dice.chance import Chance, DecimalChance, DecimalMean, Mean, chance_of
from oddsbook.dice.chart import Listing, Outcome
from oddsbook.dice.outcomes import AnyNumber, are_plain, check_kind, in_listed_order
from oddsbook.dice.polynomials import BYTES_PER_TERM
from oddsbook.dice.weights import lowest_terms, mixed, relabelled
from oddsbook.errors import InputError, WrongTypeError
from oddsbook.figures import decimal

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

T = TypeVar("T", bound=Hashable)

Number = float | Fraction
Roll: TypeAlias = "Distribution[int]"

RESULT = Column("result", Kind.INTEGER, "The result.")
UNLISTED = 10_000  # an endless listing stops once what is left is under one way in this many
_DECIMAL_WAYS = 2**100  # in all, which makes whole numbers of decimal chances
_INEXACT = float, Decimal  # whose arithmetic rounds
_NO_LAST = "an exploding roll has no last outcome"
_CAP_IT = "cap it first, as in min(d6!, 30) or .min(30)"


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


class _ComparedInDecimals(DecimalChance):
    __slots__ = ()
    __bool__ = _Compared.__bool__


def _operator(
    operation: Callable[[AnyWays, AnyWays, Meter], AnyWays], reflected: bool = False
) -> Callable[[Roll, "Roll | int"], Roll]:
    def method(self: Roll, other: "Roll | int") -> Roll:
        first, second = self._numbers(), _numbers_of(other)
        if reflected:
            first, second = second, first
        return self._derived(operation(first, second, self._meter()), _bound_of(other))

    return method


def _comparison(
    rounded: Callable[[Any], int], least: float, most: float
) -> Callable[[Roll, "Roll | Number"], Chance]:
    """The chance that a roll leads another, or a `rounded` number, by `least` to `most`."""

    def method(self: Roll, other: "Roll | Number") -> Chance:
        if not isinstance(other, Distribution):
            other = rounded(expect("what a roll is compared with", other, Distribution | float))
        return _compared((self - other).between(least, most))

    return method


class Distribution(Mapping[T, int]):
    """Maps each possible outcome to its ways. `column` names what is counted.

    An outcome is anything hashable. Numbers come lowest first, and labels in the order given.

    Distributions of whole numbers calculate with each other and with numbers, as independent
    rolls: `a + a` is two rolls, and `2 * a` is one roll doubled. `a > b` and `a == 20` are
    chances, while `a == b` tells whether every outcome has the same chance in both.

    One that was counted in decimals has an `error_bound`, as has all that is worked out from it.
    It maps each outcome to its chance, and its chances and its mean are floats.
    """

    budget = DEFAULT_BUDGET  # for whatever is worked out from it
    error_bound: float = 0  # on the chance of any set of outcomes. Its ways are then not shown
    parts: Sequence[Column] = ()  # of a mechanic with several results, whose outcomes are tuples
    _impossible: Sequence[object] = ()  # outcomes that have no ways, but may be asked for
    _count: Callable[[], Any]
    _mean: Callable[[], Any] | None = None  # where that is quicker than its ways
    _variance: Callable[[], Fraction] | None = None  # likewise
    __array_ufunc__ = None  # or numpy's own numbers would take it for an array of its outcomes

    def __init__(self, ways: Mapping[T, int], column: Column = RESULT) -> None:
        given = expect("ways", ways, Mapping)
        if not (are_plain(given) and set(map(type, given.values())) == {int}):
            given = {from_numpy(one): expect("a count of ways", n, int) for one, n in given.items()}
        if not any(given.values()) or min(given.values()) < 0:
            raise InputError("a distribution needs an outcome, and no ways below 0")
        self._all = in_listed_order({outcome: n for outcome, n in given.items() if n})
        self._impossible = [outcome for outcome, n in given.items() if not n]
        self.column = expect("column", column, Column)

    @cached_property
    def _all(self) -> Any:
        """Its ways. Only a distribution that is `counted_later` starts without them."""
        ways = self._count()
        return arithmetic.as_endless(ways) if isinstance(self, EndlessDistribution) else ways

    @property
    def _ways(self) -> dict[T, int]:
        return cast("dict[T, int]", self._all)

    def __getitem__(self, outcome: T) -> int:
        ways = self._ways[outcome]
        return cast("int", self._chance(ways)) if self.error_bound else ways

    def __iter__(self) -> Iterator[T]:
        return iter(self._ways)

    def __len__(self) -> int:
        return len(self._ways)

    def __bool__(self) -> bool:
        return True

    @property
    def out_of(self) -> int:
        return 1 if self.error_bound else self._total

    @cached_property
    def _total(self) -> int:
        return sum(self._ways.values())

    def _chance(self, ways: int) -> Chance:
        return chance_of(ways, self._total, self.error_bound)

    def chance(self, outcome: T) -> Chance:
        """The chance of one outcome."""
        outcome = from_numpy(outcome)
        if not (isinstance(outcome, Hashable) and outcome in self._ways):
            check_kind(outcome, [*self._ways, *self._impossible])
        return self._chance(self._ways.get(outcome, 0))

    def chance_that(self, holds: Callable[[T], object]) -> Chance:
        return self._chance(sum(self._where(holds).values()))

    def at_least(self, least: Number) -> Chance:
        return self.between(least, inf)

    def at_most(self, most: Number) -> Chance:
        return self.between(-inf, most)

    def between(self, least: Number, most: Number) -> Chance:
        """The chance of `least`, `most` or anything between them."""
        within = self._within(expect("least", least, float), expect("most", most, float))
        return self._chance(sum(within.values()))

    def given(
        self,
        holds: Callable[[T], object] | None = None,
        *,
        at_least: Number | None = None,
        at_most: Number | None = None,
    ) -> "Distribution[T]":
        """The same roll, made again until `holds(outcome)` and it is within the bounds."""
        least = -inf if at_least is None else expect("at_least", at_least, float)
        most = inf if at_most is None else expect("at_most", at_most, float)
        kept = self._all if (least, most) == (-inf, inf) else self._within(least, most)
        if kept and holds is not None:
            kept = counted(kept)._where(holds)
        if not kept:
            raise InputError("that never happens, so nothing has a chance given it")
        conditional: Distribution[Any] = self._derived(kept)
        conditional.parts = self.parts
        if self.error_bound:  # a quotient of two chances, each of which has the bound
            chance = sum(kept.values()) / self._total
            conditional.error_bound = 2 * self.error_bound / max(chance, self.error_bound)
        if isinstance(self._all, dict):
            conditional._impossible = [*self._impossible, *(self._all.keys() - kept)]
        return conditional

    def quantile(self, share: Number) -> Any:
        """The lowest outcome that is not beaten in at least this share of the rolls."""
        if not 0 <= (share := expect("share", share, float)) <= 1:
            raise InputError(f"a share is from 0 to 1, not {share}")
        return self._first_to(_as_meant(share), bisect_left)

    @property
    def median(self) -> Any:
        """The middle outcome, or halfway between the two middle ones: 7 for 2d6, and 7/2 for d6."""
        low, high = (self._first_to(Fraction(1, 2), find) for find in (bisect_left, bisect_right))
        return low if low == high else (Fraction(low) + Fraction(high)) / 2

    @property
    def mean(self: Roll) -> Mean:
        if self._mean and (self._is_uncounted or self.error_bound):
            mean, bound = self._mean(), self.error_bound
            return cast("Mean", DecimalMean(mean, bound)) if bound else Mean(mean)
        mean = self._moment(1) if isinstance(self._all, dict) else Mean(self._all.mean)
        if not self.error_bound:
            return mean
        largest = max(1, *map(abs, self._ways))
        return cast("Mean", DecimalMean(float(mean), 2 * largest * self.error_bound))

    @property
    def variance(self: Roll) -> Fraction:
        if self._variance and self._is_uncounted:
            return self._variance()
        is_finite, moment = isinstance(self._all, dict), self._moment
        variance = moment(2) - moment(1) ** 2 if is_finite else self._all.variance
        return cast("Fraction", float(variance) if self.error_bound else variance)

    @property
    def standard_deviation(self: Roll) -> float:
        return sqrt(self.variance)

    def part(self: "Distribution[Any]", place: int) -> "Distribution[Any]":
        """The distribution of one of several results."""
        return self.map(itemgetter(place))

    def map(self, change: Callable[[T], Hashable], column: Column = RESULT) -> "Distribution[Any]":
        """The distribution of `change(outcome)`.

        That is a number, a label, a roll that is then made, or a tuple of any of these.
        """
        expect("change", change, Callable)
        results = {outcome: change(outcome) for outcome in self._ways}
        if are_plain(results.values()):
            ways = relabelled(self._ways, results.__getitem__)
            return counted(in_listed_order(ways), column, self.budget, self.error_bound)
        meter, bound = self._meter(), self.error_bound + max(map(_bound_of, results.values()))
        rolls = [(_as_roll(results[outcome], meter), n) for outcome, n in self._ways.items()]
        finite = [roll for roll, _ in rolls if isinstance(roll, dict)]
        if len(finite) == len(rolls):
            meter.spend(steps=sum(map(len, finite)) * PYTHON_STEP)
            return counted(in_listed_order(mixed(rolls)), column, self.budget, bound)
        if not all(isinstance(outcome, int) for roll in finite for outcome in roll):
            raise InputError(f"an exploding roll mixes only with whole numbers: {_CAP_IT}")
        return counted(arithmetic.mixture(rolls, meter), column, self.budget, bound)

    __add__ = __radd__ = _operator(arithmetic.add)
    __sub__, __rsub__ = _operator(arithmetic.subtract), _operator(arithmetic.subtract, True)
    __mul__ = __rmul__ = _operator(arithmetic.multiply)
    __floordiv__, __rfloordiv__ = _operator(arithmetic.divide), _operator(arithmetic.divide, True)
    max, min = _operator(arithmetic.maximum), _operator(arithmetic.minimum)

    def __neg__(self: Roll) -> Roll:
        return self * -1

    def repeated(self: Roll, times: "Roll | int") -> Roll:
        """The sum of so many such rolls. How many may itself be a roll."""
        ways = arithmetic.compound(self._numbers(), _numbers_of(times, "times"), self._meter())
        rolls = self.error_bound and (times.mean if isinstance(times, Distribution) else times)
        return self._derived(ways, rolls * self.error_bound + _bound_of(times))

    def versus(self: Roll, other: "Roll | int") -> Contest:
        lead = self - other
        return Contest(lead.at_least(1), lead.chance(0), lead.at_most(-1))

    __gt__, __ge__ = _comparison(floor, 1, inf), _comparison(ceil, 0, inf)
    __lt__, __le__ = _comparison(ceil, -inf, -1), _comparison(floor, -inf, 0)

    def __eq__(self: "Distribution[Any]", other: object) -> Any:
        if isinstance(other, AnyNumber | str | tuple):
            return _compared(self.chance(other))
        if not isinstance(other, Distribution):
            return bool(self._all == other)
        if self.error_bound or other.error_bound:
            return self is other or (self.error_bound, self._all) == (other.error_bound, other._all)
        mine, theirs = arithmetic.over_common_streaks([self._all, other._all], self._meter())[0]
        return lowest_terms(mine) == lowest_terms(theirs)

    def __ne__(self, other: object) -> Any:
        same = self == other
        if isinstance(same, bool):
            return not same
        return _compared(chance_of(1 - Fraction(same), 1, self.error_bound))

    def __hash__(self) -> int:
        return hash(frozenset(lowest_terms(self._ways).items()))

    def listing(self, name: str = "", covering: range = range(0)) -> Listing:
        """The rows of its chart. An endless one lists at least the totals of `covering`."""
        return Listing(self._ways, name, error_bound=self.error_bound)

    def summary(self: Roll) -> str:
        """Its mean and spread in words."""
        mean = self.mean
        exactly = f" ({mean})" if not self.error_bound and 1 < mean.denominator < 10**15 else ""
        spread = decimal(self.standard_deviation)
        return f"mean {decimal(mean)}{exactly}, standard deviation {spread}"

    def answer(self: "Distribution[Any]") -> Answer[Outcome]:
        """The chart of the chance of each outcome, and of that much or more."""
        answer = chart.of_distribution(self)
        return answer.in_decimals(self.error_bound) if self.error_bound else answer

    def plot(self, file: str | PathLike[str] | None = None) -> "Figure":
        return self.answer().plot(file)

    def to_polars(self) -> "pl.DataFrame":
        return self.answer().to_polars()

    def __repr__(self) -> str:
        return repr(self.answer())

    def _repr_html_(self) -> str:
        return self.answer()._repr_html_()

    def _where(self, holds: Callable[[T], object]) -> dict[T, int]:
        expect("holds", holds, Callable)
        return {outcome: n for outcome, n in self._ways.items() if _is_yes(holds(outcome))}

    def _within(self, least: Number, most: Number) -> Any:
        """The ways of the outcomes from `least` to `most`."""
        try:
            return {outcome: n for outcome, n in self._all.items() if least <= outcome <= most}
        except TypeError:
            advice = "map the outcomes to numbers, or use chance_that"
            raise InputError(f"only numbers are higher or lower: {advice}") from None

    def _first_to(self, share: Fraction, find: Callable[..., int]) -> Any:
        """The first outcome where `at_most` reaches the share (`bisect_left`), or passes it."""
        ways = self._within(-inf, inf)
        at_most = list(accumulate(ways.values()))
        share += Fraction(self.error_bound) * (-1 if find is bisect_left else 1)
        return list(ways)[find(at_most, share * at_most[-1], hi=len(ways) - 1)]

    def _moment(self: "Distribution[Any]", power: int) -> Mean:
        """The mean of the outcomes, or of their squares."""
        ways = self._ways.items()
        try:
            terms = [(Fraction(o) if isinstance(o, _INEXACT) else o) ** power * n for o, n in ways]
            return Mean(sum(terms), self._total)
        except TypeError:
            raise InputError("only numbers have a mean: map the outcomes to numbers") from None

    def whole_numbers(self) -> AnyWays:
        """Its exact ways, as `arithmetic` takes them."""
        if self.error_bound:
            raise InputError("this needs a distribution in fractions, and not in decimals")
        return self._numbers()

    def _derived(self, ways: Any, error_bound: float = 0) -> "Distribution[Any]":
        return counted(ways, self.column, self.budget, self.error_bound + error_bound)

    def _numbers(self) -> AnyWays:
        ways: AnyWays = self._all
        if isinstance(ways, dict) and not all(isinstance(outcome, int) for outcome in ways):
            raise InputError("only whole numbers can be calculated with: map the outcomes to them")
        return ways

    @property
    def _is_uncounted(self) -> bool:
        return "_all" not in vars(self)

    def __getstate__(self) -> dict[str, Any]:
        """With its ways, in place of the functions that would count them."""
        state = vars(self) | {"_all": self._all}
        return {name: value for name, value in state.items() if not callable(value)}

    def _meter(self) -> Meter:
        return Meter(self.budget, "counting this roll")


class EndlessDistribution(Distribution[int]):
    """A roll of exploding dice. Each chance is exact, but its outcomes cannot all be listed."""

    @property
    def _ways(self) -> dict[int, int]:
        raise InputError(f"{_NO_LAST}, so they cannot all be gone through: {_CAP_IT}")

    def chance(self, outcome: int) -> Chance:
        check_kind(outcome := from_numpy(outcome), [0])
        return self.between(+outcome, +outcome)  # the sign makes True a number

    def __hash__(self) -> int:
        return hash((self.mean, self.variance))

    def listing(self, name: str = "", covering: range = range(0)) -> Listing:
        ways = self._all
        listed = endless.listed(ways, UNLISTED, covering, self._meter())
        return Listing(listed, name, or_more=bool(ways.rises), or_less=bool(ways.falls))

    def between(self, least: Number, most: Number) -> Chance:
        least, most = expect("least", least, float), expect("most", most, float)
        above = 0 if most == inf else self._tail(most if most == -inf else floor(most) + 1)
        return Chance(max(self._tail(least) - above, Fraction(0)))

    def _tail(self, least: Number) -> Fraction:
        if abs(least) == inf:
            return Fraction(least < 0)
        (ways,), out_of = endless.tails(self._all, ceil(least), ceil(least), self._meter())
        return Fraction(ways, out_of)

    def _within(self, least: Number, most: Number) -> Any:
        roll, meter = self._all, self._meter()
        least = least if roll.falls else max(least, min(roll.head))
        most = most if roll.rises else min(most, max(roll.head))
        if not self.between(least, most):
            return {}
        if least == -inf:
            return arithmetic.scaled((-self)._within(-most, inf), -1)
        low = ceil(least)
        if most == inf:
            high = max(low, *roll.head) + endless.degree(roll.rises) + 2
            tails = endless.tails(roll, low, high, meter).ways
            return endless.from_tails(tails, low, roll.rises, meter)
        ways = endless.clamped(roll, low - 1, floor(most) + 1, meter)
        return lowest_terms({total: n for total, n in ways.items() if least <= total <= most})

    def _first_to(self, share: Fraction, find: Callable[..., int]) -> int:
        roll = self._all
        if (share == 0 and roll.falls) or (share == 1 and roll.rises):
            raise InputError(f"{_NO_LAST}: {_CAP_IT}")
        low, high = min(roll.head), max(roll.head)
        while roll.falls and self.at_most(low) >= share:
            low -= high - low + 1
        while roll.rises and self.at_most(high) <= share:
            high += high - low + 1
        totals = range(low, high + 1)
        return totals[find(totals, share, key=self.at_most)]


def counted(
    ways: AnyWays | dict[Any, int],
    column: Column = RESULT,
    budget: Budget = DEFAULT_BUDGET,
    error_bound: float = 0,
) -> Distribution[Any]:
    """The distribution of ways that `dice` has counted, which need no checking or sorting.

    A label may have no ways. It is then not listed, but may be asked for. In decimals, an
    endless tail is cut off far within the `error_bound`.
    """
    if error_bound and not isinstance(ways, dict):
        meter = Meter(budget, "counting this roll")
        ways, error_bound = endless.listed(ways, 10**18, range(0), meter), error_bound + 1e-17
    distribution = object.__new__(Distribution if isinstance(ways, dict) else EndlessDistribution)
    if isinstance(ways, dict) and not all(ways.values()):
        distribution._impossible = [outcome for outcome, n in ways.items() if not n]
        ways = {outcome: n for outcome, n in ways.items() if n}
    distribution._all, distribution.column, distribution.budget = ways, column, budget
    distribution.error_bound = error_bound
    return distribution


def as_ways(chances: Mapping[T, float]) -> dict[T, int]:
    """Whole numbers that stand for decimal chances."""
    return {outcome: ceil(chance * _DECIMAL_WAYS) for outcome, chance in chances.items()}


def counted_later(
    ways: Callable[[], Any],
    mean: Callable[[], Any],
    variance: Callable[[], Any] | None,
    is_endless: bool,
    budget: Budget,
    error_bound: float,
) -> Distribution[int]:
    """For a long loop, whose mean may be all that is asked for and costs far less than its ways."""
    distribution = object.__new__(EndlessDistribution if is_endless else Distribution)
    distribution._count, distribution._mean, distribution._variance = ways, mean, variance
    distribution.column, distribution.budget, distribution.error_bound = RESULT, budget, error_bound
    return distribution


def _as_meant(share: Number) -> Fraction:
    """The floats 0.1 and 5 / 6 are each a little more than the fraction that was written."""
    if not isinstance(share, float):
        return Fraction(share)
    # Such fractions are at least 1e-14 apart, so no two of them round to the same float.
    simple = Fraction(share).limit_denominator(10**7)
    return simple if float(simple) == share else Fraction(str(share))


def _is_yes(answer: object) -> bool:
    """A second roll, or a chance from one, would pass for a yes however unlikely it was."""
    if type(answer) is not bool and isinstance(answer, Distribution | Chance | DecimalChance):
        raise WrongTypeError(
            f"a condition gives True or False, not {shown(answer)}: for one about two rolls,"
            " use map, as in a.map(lambda x: b.map(lambda y: x > y)).chance(True)"
        )
    return bool(answer)


def _numbers_of(roll: Distribution[int] | int, name: str = "the other side") -> AnyWays:
    roll = expect(name, int(roll) if isinstance(roll, bool) else roll, Distribution | int)
    return roll._numbers() if isinstance(roll, Distribution) else {roll: 1}


def _bound_of(result: object) -> float:
    """The error that a roll or a chance, or a tuple of them, brings into a calculation."""
    if type(result) is tuple:
        return sum(map(_bound_of, result))
    return getattr(result, "error_bound", 0)


def _as_roll(result: object, meter: Meter) -> Any:
    """The ways of what a function gave to `map`. A plain outcome comes up in one way."""
    if isinstance(result, Distribution):
        return result._all
    if isinstance(result, _Compared):
        return {holds: n for holds, n in enumerate([result.out_of - result.ways, result.ways]) if n}
    if isinstance(result, _ComparedInDecimals):
        return as_ways({0: 1 - result, 1: result})
    if type(result) is tuple:
        parts = [counted(_as_roll(part, meter))._ways for part in result]
        rolls = prod(map(len, parts))
        meter.spend(steps=rolls * len(parts) * PYTHON_STEP, kept=rolls * BYTES_PER_TERM)
        ways = map(prod, product(*(part.values() for part in parts)))
        return dict(zip(product(*parts), ways, strict=True))
    if not isinstance(result, Hashable):
        raise WrongTypeError(f"an outcome is a number, a label or a tuple, not {shown(result)}")
    return {from_numpy(result): 1}


def _compared(chance: Chance) -> Chance:
    if bound := _bound_of(chance):
        return cast("Chance", _ComparedInDecimals(float(chance), bound))
    return _Compared(chance.ways, chance.out_of)
