"""Products of polynomials, which is how every game adds up dice.

A roll is the polynomial in which the coefficient of x**total is the ways to roll that total, so a
d3 is x + x**2 + x**3, or `{1: 1, 2: 1, 3: 1}`. The sum of two rolls is the product of theirs.

`product` adds up numbered dice, and `symbol_product` dice with several symbols on a face. Each
picks the quickest exact method, and needs no numpy. `arrays` uses numpy for many pools at once.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce
from math import comb, gcd, prod
from operator import mul
from typing import TYPE_CHECKING

from oddsbook.dice.budget import DEFAULT_BUDGET, PYTHON_STEP, Meter
from oddsbook.dice.polynomials import kronecker
from oddsbook.dice.polynomials.kronecker import MOST_WORDS, WORD, as_words, from_words
from oddsbook.dice.weights import in_order

if TYPE_CHECKING:  # a plain roll never loads numpy
    import numpy as np
    from numpy.typing import NDArray

Ways = dict[int, int]  # the ways to roll each total that can come up, lowest total first
Amounts = tuple[int, ...]  # how much of each symbol
SymbolDie = Mapping[Amounts, int]  # the ways to roll each face

BYTES_PER_TERM = 150  # an entry of a dict, with its two integers


def product(dice: Iterable[tuple[Mapping[int, int], int]], meter: Meter | None = None) -> Ways:
    """The total of so many of each die: `product([(d6, 2), (d8, 1)])` is 2d6 + d8."""
    meter = meter or default_meter()
    powers = [power(in_order(die), count, meter) for die, count in dice] or [{0: 1}]
    return reduce(lambda total, more: multiply(total, more, meter), sorted(powers, key=len))


def symbol_product(
    dice: Sequence[tuple[SymbolDie, int]], meter: Meter | None = None
) -> dict[Amounts, int]:
    """The same for one kind of die or more, whose faces are tuples that add place by place."""
    meter, radix = meter or default_meter(), MixedRadix(dice)
    totals = product([(radix.packed(die), count) for die, count in dice], meter)
    meter.spend(steps=len(totals) * len(radix.spans) * PYTHON_STEP)
    return dict(zip(zip(*radix.unpack(totals), strict=True), totals.values(), strict=True))


def multiply(first: Ways, second: Ways, meter: Meter) -> Ways:
    """The sum of two rolls."""
    if len(first) > len(second):
        first, second = second, first
    if len(first) == 1:
        ((shift, times),) = first.items()
        return {total + shift: ways * times for total, ways in second.items()}
    out_of, least = sum(first.values()) * sum(second.values()), min(first) + min(second)
    span, pairs = max(first) + max(second) - least + 1, len(first) * len(second)
    can_pack = min(first.values()) > 0 and min(second.values()) > 0
    if can_pack and out_of < WORD and span <= min(MOST_WORDS, pairs):
        return from_words(as_words(first) * as_words(second), least, span)
    packing = kronecker.Packing(out_of)
    by_terms, by_packing = term_steps(pairs, packing.width), _packing_steps(span, packing.width)
    if by_terms <= by_packing or not can_pack:
        meter.spend(steps=by_terms, borrowed=_memory(min(pairs, span), packing.width))
        return _term_by_term(first, second)
    meter.spend(steps=by_packing, borrowed=_memory(span, packing.width * kronecker.BYTES_PER_DIGIT))
    with kronecker.exactly():
        packed = packing.pack(first, min(first)) * packing.pack(second, min(second))
        return packing.unpack(packed, least)


def power(die: Ways, count: int, meter: Meter) -> Ways:
    """The sum of `count` rolls of one die."""
    if count <= 1:
        return die if count else {0: 1}
    least = min(die)
    span = count * (max(die) - least) + 1
    if span <= MOST_WORDS and sum(die.values()) ** count < WORD:
        return from_words(as_words(die) ** count, count * least, span)
    # Faces of 10, 20 and 40 are counted as 0, 1 and 3.
    gap = gcd(*[face - least for face in die]) or 1
    totals = _power_from_zero({(face - least) // gap: n for face, n in die.items()}, count, meter)
    return {count * least + total * gap: ways for total, ways in totals.items()}


def default_meter() -> Meter:
    return Meter(DEFAULT_BUDGET, "counting this roll")


def _power_from_zero(die: Ways, count: int, meter: Meter) -> Ways:
    packing = kronecker.Packing(sum(die.values()) ** count)
    span, width = count * max(die) + 1, packing.width
    unordered_rolls = comb(len(die) + count - 1, count)
    if unordered_rolls * count < span:  # most totals in the span cannot come up
        return reduce(lambda total, _: multiply(total, die, meter), range(count - 1), die)
    changes = sum(die.get(face - 1) != ways for face, ways in die.items()) + 1
    by_recurrence = span * 4 * changes * (PYTHON_STEP + width // 10)
    by_packing = _packing_steps(span, width)
    if by_recurrence < by_packing:
        meter.spend(steps=by_recurrence, borrowed=_memory(span, width))
        return _power_by_recurrence(die, count)
    meter.spend(steps=by_packing, borrowed=_memory(span, width * kronecker.BYTES_PER_DIGIT))
    with kronecker.exactly():
        return packing.unpack(packing.pack(die) ** count)


def _power_by_recurrence(die: Ways, count: int) -> Ways:
    """J. C. P. Miller's recurrence, which finds each coefficient from a few earlier ones.

    The power f = die**count satisfies die * f' = count * die' * f. Times (1 - x)**2, that is
    left * f' = right * f, where both sides have few terms if most faces are equally likely.
    Comparing the coefficients of x**(total - 1) then gives f[total].
    """
    second_difference = {0: 1, 1: -2, 2: 1}
    left = _term_by_term(die, second_difference)
    right = _term_by_term({face: count * face * n for face, n in die.items()}, second_difference)
    earlier = [(back, right.get(back, 0), left.get(back, 0)) for back in {*left, *right} - {0}]
    ways = [die[0] ** count]
    for total in range(1, count * max(die) + 1):
        terms = [(r - (total - i) * lf) * ways[total - i] for i, r, lf in earlier if i <= total]
        ways.append(sum(terms) // (total * die[0]))
    return {total: n for total, n in enumerate(ways) if n}


def _term_by_term(first: Ways, second: Ways) -> Ways:
    totals: Ways = {}
    for shift, times in first.items():
        for total, ways in second.items():
            total += shift
            totals[total] = totals.get(total, 0) + ways * times
    return in_order(totals)


def term_steps(pairs: int, width: int) -> int:
    """Python multiplies two integers nine digits by nine, and each has half the width."""
    return pairs * (PYTHON_STEP + (width // 18) ** 2)


def _packing_steps(span: int, width: int) -> int:
    """Each term is written out, multiplied, and read back."""
    return span * 3 * PYTHON_STEP + kronecker.product_steps(span * width)


def _memory(terms: int, bytes_each: int) -> int:
    return terms * (BYTES_PER_TERM + bytes_each)


class MixedRadix:
    """The amounts of several symbols as one exponent, so that one addition adds them all.

    They are the digits of a number in a mixed radix, so wide that no sum carries. With under ten of
    each symbol, (1, 2) + (3, 0) is just 12 + 30. Sorting the numbers sorts the amounts.
    """

    def __init__(self, dice: Sequence[tuple[SymbolDie, int]]) -> None:
        """With room for any roll of up to so many of each die."""
        counts, self.spans = [count for _, count in dice], []
        for on_each_die in zip(*(zip(*die, strict=True) for die, _ in dice), strict=True):
            least = sum(map(mul, counts, (min(0, *amounts) for amounts in on_each_die)))
            most = sum(map(mul, counts, (max(0, *amounts) for amounts in on_each_die)))
            self.spans.append(range(least, most + 1))
        self._radixes = [span.stop - span.start for span in self.spans]
        self.size = prod(self._radixes)
        self._units = [prod(self._radixes[place + 1 :]) for place in range(len(self.spans))]
        self._lowest = sum(map(mul, [span.start for span in self.spans], self._units))

    def packed(self, die: SymbolDie) -> dict[int, int]:
        return {sum(map(mul, face, self._units)): ways for face, ways in die.items()}

    def unpack(self, totals: Collection[int]) -> list[list[int]]:
        """For each symbol, its amount in each total."""
        return [
            [span.start + (total - self._lowest) // unit % radix for total in totals]
            for span, unit, radix in zip(self.spans, self._units, self._radixes, strict=True)
        ]

    def unpack_array(self, totals: "NDArray[np.int64]") -> "list[NDArray[np.int32]]":
        """The same for amounts that fit 32 bits, peeling off the last digit each time."""
        rest = (totals - self._lowest).astype("int32" if self.size < 2**31 else "int64")
        amounts = []
        for span, radix in zip(self.spans[::-1], self._radixes[::-1], strict=True):
            higher = rest // radix  # which numpy does several times as fast as %
            rest -= higher * radix - span.start
            amounts.append(rest.astype("int32", copy=False))
            rest = higher
        return amounts[::-1]
