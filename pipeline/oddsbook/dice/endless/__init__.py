"""Rolls with no highest total, counted exactly: their generating functions are rational.

An exploding d6 is a streak of sixes and then a last roll of 1 to 5:

    (x + x**2 + ... + x**5) / (6 - x**6)

Any sum of such dice is again a numerator, the `head`, over a product of streaks. Its ways are
the coefficients of that quotient's power series, which is expanded as far as a question needs.
Past the head they follow a linear recurrence. So do the ways of a maximum, a minimum or a half,
and their recurrences are known in advance. Enough coefficients then determine the new head.
"""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from itertools import accumulate, starmap
from math import ceil, gcd, inf, lcm, log, log1p, prod, sqrt
from operator import mul, sub
from typing import NamedTuple

from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.polynomials import BYTES_PER_TERM, Ways, term_steps
from oddsbook.dice.polynomials.kronecker import digits
from oddsbook.dice.weights import in_order, lowest_terms
from oddsbook.errors import InputError

_LONG_HEAD = 500
_FAR = 6  # standard deviations


class Streak(NamedTuple):
    """A geometric sum: keep adding one of the `faces` until another of `out_of` ways comes up."""

    faces: tuple[tuple[int, int], ...]  # each amount, which is above 0, and its ways
    out_of: int

    @classmethod
    def of(cls, faces: Mapping[int, int], out_of: int) -> "Streak":
        common = gcd(out_of, *faces.values())
        return cls(tuple((face, faces[face] // common) for face in sorted(faces)), out_of // common)

    @classmethod
    def steady(cls, step: int, chance: Fraction) -> "Streak":
        """Of a single face, which comes up with this chance."""
        return cls(((step, chance.numerator),), chance.denominator)

    def scaled(self, factor: int) -> "Streak":
        return Streak(tuple((face * factor, ways) for face, ways in self.faces), self.out_of)

    def as_steady(self) -> tuple[int, Fraction]:
        """The step and its chance, which is all there is to a die that explodes on one face."""
        if len(self.faces) > 1:
            raise InputError(
                "dice that explode on several faces can be added up exactly, but not halved, "
                "kept, or set against other exploding dice"
            )
        ((step, ways),) = self.faces
        return step, Fraction(ways, self.out_of)

    @property
    def stops(self) -> int:
        return self.out_of - sum([ways for _, ways in self.faces])

    @property
    def mean(self) -> Fraction:
        return Fraction(sum(face * ways for face, ways in self.faces), self.stops)

    @property
    def variance(self) -> Fraction:
        return Fraction(sum(face**2 * ways for face, ways in self.faces), self.stops) + self.mean**2


Streaks = Counter[Streak]


class EndlessWays(NamedTuple):
    """The `head`, plus the streaks that rise, less those that fall.

    The head's coefficients can be negative, as it need not be a roll by itself.
    """

    head: Ways
    rises: Streaks
    falls: Streaks

    @property
    def mean(self) -> Fraction:
        rise, fall = (sum(n * s.mean for s, n in side.items()) for side in (self.rises, self.falls))
        return self._moment(1) + rise - fall

    @property
    def variance(self) -> Fraction:
        of_streaks = sum(n * streak.variance for streak, n in (self.rises + self.falls).items())
        return self._moment(2) - self._moment(1) ** 2 + of_streaks

    def _moment(self, power: int) -> Fraction:
        return Fraction(sum(t**power * n for t, n in self.head.items()), sum(self.head.values()))


class Tails(NamedTuple):
    """The ways to roll at least each of some consecutive totals."""

    ways: list[int]
    out_of: int


def tails(roll: EndlessWays, low: int, high: int, meter: Meter) -> Tails:
    """For each total from `low` to `high`, the ways to roll that much or more."""
    meter.spend(steps=(high - low) * PYTHON_STEP, borrowed=(high - low) * BYTES_PER_TERM)
    if roll.falls:
        return _tails_after_falls(roll, low, high, meter)
    least = min(roll.head)
    ways, out_of = _series(roll.head, roll.rises, high - least, meter)
    left = [out_of - below for below in accumulate(ways, initial=0)]
    certain = [out_of] * (min(least, high + 1) - low)
    return Tails(certain + left[max(low - least, 0) : max(high + 1 - least, 0)], out_of)


def clamped(roll: EndlessWays, low: int, high: int, meter: Meter) -> Ways:
    """The roll with anything lower counted as `low`, and anything higher as `high`."""
    at_least, out_of = tails(roll, low + 1, high, meter)
    return _differences([out_of, *at_least, 0], low)


def listed(roll: EndlessWays, rarity: int, covering: range, meter: Meter) -> Ways:
    """The roll clamped where each endless tail has shrunk to one way in `rarity`, or further out
    if that is needed to cover some totals."""
    low = min([min(roll.head) - _reach(roll.falls, rarity), *covering[:1]])
    top = max(roll.head)
    if len(roll.head) > _LONG_HEAD and min(roll.head.values()) < 0:
        # Such a head is no roll by itself, and runs far past the totals that are worth listing.
        top = min(top, ceil(roll.mean + _FAR * sqrt(roll.variance)))
    high = max([top + _reach(roll.rises, rarity), *covering[-1:]])
    at_least, out_of = tails(roll, low, high, meter)
    first, last = 0, len(at_least) - 1  # the places of the rows that hold the two tails
    if roll.falls:
        nearly_certain = sum([(out_of - ways) * rarity <= out_of for ways in at_least])
        first = max(nearly_certain - 2, 0)  # just below the last total that is nearly certain
    if roll.rises:
        last = min(sum([ways * rarity > out_of for ways in at_least]), last)
    if covering:
        first, last = min(first, covering[0] - low), max(last, covering[-1] - low)
    return _differences([out_of, *at_least[first + 1 : last + 1], 0], low + first)


def _reach(streaks: Streaks, rarity: int) -> int:
    """A total that the streaks pass about once in `rarity` at most: three standard deviations
    above their mean, and then one streak of that rarity. It affects only the length of a list."""
    mean = variance = longest = 0.0
    for streak, count in streaks.items():
        # A streak of several faces is taken as a steady one with the same mean.
        stopping, length = streak.stops / streak.out_of, sum(starmap(mul, streak.faces))
        step = length / max(streak.out_of - streak.stops, 1)
        own_mean = length / streak.stops
        mean += count * own_mean
        variance += count * own_mean * (own_mean + step)
        longest = max(longest, step * log(rarity) / -log1p(-min(stopping, 1 - 1 / rarity)))
    return ceil(mean + 3 * sqrt(variance) + longest)


def _differences(at_least: list[int], low: int) -> Ways:
    return lowest_terms(dict(enumerate(map(sub, at_least, at_least[1:]), low)))


def from_tails(at_least: list[int], low: int, rises: Streaks, meter: Meter) -> EndlessWays:
    """The roll of `low` or more with these tails, which must run `degree(rises)` totals past the
    point where the streaks' recurrence takes over. The head is the series times the streaks."""
    head = times_streaks(_differences(at_least, low), rises, meter, below=low + len(at_least) - 1)
    return EndlessWays(lowest_terms(head), rises, Counter())


def times_streaks(ways: Ways, streaks: Streaks, meter: Meter, below: float = inf) -> Ways:
    """A polynomial times those of the streaks, such as 6 - x**6, as far as the total `below`.

    Each streak has few terms and their product has many, so they are taken one at a time.
    """
    for streak in streaks.elements():
        long, terms = digits(max(map(abs, ways.values()))), len(ways) * (1 + len(streak.faces))
        steps = integer_steps(terms, long, digits(streak.out_of))
        meter.spend(steps=steps, borrowed=terms * (BYTES_PER_TERM + long))
        product = {total: n * streak.out_of for total, n in ways.items()}
        for face, times in streak.faces:
            for total, n in ways.items():
                if total + face < below:
                    product[total + face] = product.get(total + face, 0) - n * times
        ways = product
    return in_order(ways)


def integer_steps(products: float, width: int, other_width: int) -> float:
    """Python multiplies two integers nine digits by nine, some three such pairs to a step."""
    return products * (PYTHON_STEP + (width // 9 + 1) * (other_width // 9 + 2) // 3)


def degree(streaks: Streaks) -> int:
    return sum(count * streak.faces[-1][0] for streak, count in streaks.items())


def in_step(first: Streaks, second: Streaks) -> Streaks:
    """The streaks of two sequences multiplied term by term: their Hadamard product.

    If one shrinks by 1/4 every 4 totals and the other by 1/6 every 6, their product shrinks by
    1/4**3 * 1/6**2 every 12. A streak taken m times brings a polynomial factor of degree m - 1.
    """
    both: Streaks = Counter()
    for one, times in first.items():
        for other, other_times in second.items():
            (step, chance), (other_step, other_chance) = one.as_steady(), other.as_steady()
            period = lcm(step, other_step)
            shrinks = chance ** (period // step) * other_chance ** (period // other_step)
            both[Streak.steady(period, shrinks)] += times + other_times - 1
    return both


def _series(head: Ways, rises: Streaks, length: int, meter: Meter) -> tuple[list[int], int]:
    """The ways of the first totals, from the head's lowest, and the ways in all."""
    powers = [_common_denominator(streak, max(length, 0)) for streak in rises]
    bits = [exponent * base.bit_length() for base, exponent in powers]
    width = (max(head.values()).bit_length() + 2 * max(bits, default=0)) // 3  # 3 bits to a digit
    passes = 1 + sum([count * len(streak.faces) for streak, count in rises.items()])
    meter.spend(steps=length * passes * (PYTHON_STEP + width // 4), borrowed=length * width)
    scale = lcm(*starmap(pow, powers))
    # The whole series comes to the head's sum, times out_of / stops for each streak.
    stops = prod([streak.stops**count for streak, count in rises.items()])
    in_all = sum(head.values()) * prod([streak.out_of**count for streak, count in rises.items()])
    common = gcd(stops, in_all)
    out_of, scale = scale * in_all // common, scale * stops // common
    least = min(head)
    ways = [head.get(least + place, 0) * scale for place in range(length)]
    for faces, sides in rises.elements():
        for place in range(faces[0][0], length):
            for face, times in faces:
                if face <= place:
                    ways[place] += ways[place - face] * times // sides
    return ways, out_of


def _common_denominator(streak: Streak, length: int) -> tuple[int, int]:
    """A base and an exponent whose power clears the denominators of the first `length` totals.

    The streak fits only so many times in them, and each time divides by `out_of`. But a loop's
    `out_of` is a high power of its dice's sides, and there a small base for each total will do.
    """
    times = length // streak.faces[0][0] + 1
    if len(streak.faces) == 1:
        return streak.out_of, times
    base = 1
    for face, ways in streak.faces:
        while (lacking := streak.out_of // gcd(streak.out_of, ways * base**face)) > 1:
            base *= next((factor for factor in range(2, 1000) if not lacking % factor), lacking)
    is_shorter = length * log(base) < times * log(streak.out_of)
    return (base, length) if is_shorter else (streak.out_of, times)


def _tails_after_falls(roll: EndlessWays, low: int, high: int, meter: Meter) -> Tails:
    """P(Y - Z >= t) is the endless sum over z of P(Z = z) * P(Y >= t + z).

    Its terms are the series of some Q(x) / D(x), where D is the streaks in step. So it comes to
    Q(1) / D(1), and Q is the first terms times D: each counts by a partial sum of D's coefficients.
    """
    streaks = in_step(roll.rises, roll.falls)
    length = max(0, max(roll.head) + 1 - low) + degree(streaks)
    fallen, fallen_out_of = _series({0: 1}, roll.falls, length, meter)
    risen, out_of = tails(roll._replace(falls=Counter()), low, high + length, meter)
    both = times_streaks({0: 1}, streaks, meter)
    partial_sums = list(accumulate(both.get(power, 0) for power in range(length)))
    weights = {z: n for z, n in enumerate(map(mul, fallen, reversed(partial_sums))) if n}
    ways, width = [0] * (high - low + 1), digits(out_of * fallen_out_of)
    meter.spend(steps=term_steps(len(ways) * len(weights), width))
    for fall, weight in weights.items():
        ways = [so_far + weight * tail for so_far, tail in zip(ways, risen[fall:], strict=False)]
    return Tails(ways, out_of * fallen_out_of * sum(both.values()))
