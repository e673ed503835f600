"""Arrays of exact integers that may be too long for 64 bits. There are two ways to hold them.

The plain way is numpy's own: int64 while a bound proves that it is enough, and Python's integers
past that. `integer_type` and `fitted` make the choice, and `dense_ranks` sorts either kind.

The fast way, for numbers that are mostly added and compared, is multiple-precision arithmetic. A
`LimbArray` holds a tuple of integers in each cell, and compares them part by part, as tuples do.
Each part is written in base `2**bits`, and its digits are called limbs. With limbs of 8 bits, the
tuple (700, 3) lies along the first axis as

    3, 188, 2        since 700 = 2 * 256 + 188, and what matters least comes first

Sums and multiples work limb by limb. They leave limbs too large for their bits, which `carry` puts
right, and it must do so before any comparison. The top limb of a part keeps all that is left over.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Integers = NDArray[Any]  # int64, or Python's own as objects
Indexes = NDArray[np.intp]
Limbs = NDArray[np.int64]  # axes: limb, any others

INT64_BITS = 63  # beside the sign
INT64_MAX = 2**INT64_BITS - 1
FLOAT_BITS = 53  # a double holds every whole number below 2**53


def integer_type(largest: int) -> type:
    """The dtype for integers, and for all that is worked out from them, up to this size."""
    return np.int64 if largest <= INT64_MAX else object


def fitted(numbers: ArrayLike, largest: int) -> Integers:
    """Some integers as an array in which nothing up to `largest` overflows."""
    return np.asarray(numbers, dtype=integer_type(largest))


def dense_ranks(numbers: Integers) -> NDArray[np.int32]:
    """How many different numbers of a list are lower than each: 7, 3, 7, 9 gives 1, 0, 1, 2."""
    if numbers.dtype == object:  # sorting by the leading bits first leaves little to compare
        dropped = max(0, int(abs(numbers).max()).bit_length() - INT64_BITS)
        order = (numbers >> dropped).astype(np.int64).argsort()
        order = order[numbers[order].argsort(kind="stable")]
    else:
        order = numbers.argsort()
    in_order, ranks = numbers[order], np.zeros(len(numbers), dtype=np.int32)
    ranks[order[1:]] = (in_order[1:] != in_order[:-1]).cumsum(dtype=np.int32)
    return ranks


class IntegerTable:
    """A list of Python's integers, none negative, that is cut into limbs once for each size."""

    def __init__(self, numbers: ArrayLike) -> None:
        self.numbers: Integers = np.asarray(numbers, dtype=object)
        self.largest: int = self.numbers.max()
        self._cut: dict[int, Limbs] = {}

    def limbs(self, bits: int) -> Limbs:
        if bits not in self._cut:
            shifts = range(0, self.largest.bit_length(), bits)  # all zeros need no limb
            digits = [(self.numbers >> shift) & ((1 << bits) - 1) for shift in shifts]
            self._cut[bits] = np.array(digits, dtype=np.int64).reshape(-1, len(self.numbers))
        return self._cut[bits]


class FloatTable(NamedTuple):
    """Floats that stand in for whole numbers, to make a quick guess. They are a single limb."""

    numbers: NDArray[Any]  # single or double precision
    largest: int = 0  # a float never needs more room

    def limbs(self, bits: int) -> NDArray[Any]:
        return self.numbers[None]


class Lookup(NamedTuple):
    """One part of many tuples: `table.numbers[places]`."""

    table: IntegerTable | FloatTable
    places: Indexes


@dataclass(frozen=True)
class LimbArray:
    """`widths` and `bounds` give each part's limbs and its largest value, the last part first."""

    limbs: Limbs
    bits: int
    widths: tuple[int, ...]
    bounds: tuple[int, ...]

    @classmethod
    def of(cls, parts: Sequence[Lookup], bits: int) -> "LimbArray":
        """From parts of one shape, the one that matters most first."""
        cut = [table.limbs(bits).take(places, axis=1) for table, places in parts[::-1]]
        bounds = tuple(table.largest for table, _ in parts[::-1])
        first, *others = [limbs for limbs in cut if len(limbs)]
        limbs = np.concatenate([first, *others]) if others else first
        return cls(limbs, bits, tuple(map(len, cut)), bounds)

    def holding(self, limbs: Limbs) -> "LimbArray":
        """Other limbs, laid out as these are."""
        return LimbArray(limbs, self.bits, self.widths, self.bounds)

    def with_room(self, growth: int) -> "LimbArray":
        """The same tuples, with enough limbs to be multiplied by `growth`.

        The top limbs are the concern here. The others need `bits` and `growth` to fit an int64.
        """
        bounds = tuple(bound * growth for bound in self.bounds)
        needed = (1 + -((INT64_BITS - bound.bit_length()) // self.bits) for bound in bounds)
        widths = tuple(map(max, self.widths, needed))
        if widths == self.widths:
            return LimbArray(self.limbs, self.bits, widths, bounds)
        limbs = np.zeros((sum(widths), *self.limbs.shape[1:]), dtype=np.int64)
        wider = LimbArray(limbs, self.bits, widths, bounds)
        for new, old in zip(wider._parts(), self._parts(), strict=True):
            new[: len(old)] = old
        return wider.carry()

    def carry(self) -> "LimbArray":
        """Bring every limb but the top ones back within its bits, in place."""
        for part in self._parts():
            for limb in range(len(part) - 1):
                part[limb + 1] += part[limb] >> self.bits
                part[limb] &= (1 << self.bits) - 1
        return self

    def integers(self) -> list[Integers]:
        """Each part, the one that matters most first. It needs no carry."""
        parts = []
        for part in reversed(self._parts()):
            top, *lower = [*part[::-1].astype(object)] or [np.zeros(part.shape[1:], dtype=object)]
            for limb in lower:
                top = (top << self.bits) + limb
            parts.append(top)
        return parts

    def _parts(self) -> list[Limbs]:
        return [self.limbs[start:end] for start, end in pairwise([0, *accumulate(self.widths)])]


def keep_higher(best: Limbs, rival: Limbs) -> None:
    """Put the higher of each two tuples in `best`. It spoils `rival`.

    This is long subtraction. An int64 shifted right by 63 is -1 if it was negative and otherwise
    0, which serves as the borrow, and at the end as a mask. `np.where` is several times slower.
    """
    if len(best) == 1:
        np.maximum(best, rival, out=best)
        return
    differences = np.subtract(best, rival, out=rival)
    borrow = differences[0] >> INT64_BITS
    for difference in differences[1:]:
        borrow += difference
        borrow >>= INT64_BITS
    differences &= borrow
    best -= differences


def first_highest(limbs: Sequence[NDArray[Any]] | Limbs) -> Indexes:
    """The first option with the highest tuple, in each column. Axes: limb, option, column."""
    level = limbs[-1] == limbs[-1].max(axis=0)
    for limb in reversed(limbs[:-1]):
        in_the_running = (limb + 1) * level
        level = in_the_running == in_the_running.max(axis=0)
    return np.asarray(level.argmax(axis=0), dtype=np.intp)


def quotients(ways: NDArray[Any], out_of: NDArray[Any] | int) -> NDArray[np.float64]:
    """Divide with correct rounding. Arrays hold int64, or Python integers as objects."""
    divisors = np.asarray(out_of)
    if ways.dtype == object or divisors.dtype != np.int64:
        return np.asarray(ways.astype(object) / divisors.astype(object), dtype=np.float64)
    result: NDArray[np.float64] = ways / divisors
    if max(ways.max(initial=0), -ways.min(initial=0), divisors.max(initial=0)) > 2**FLOAT_BITS:
        # numpy rounds each operand before it divides. Python's int / int does not.
        redo = _rounds(ways) | _rounds(divisors)
        divisors = np.broadcast_to(divisors, ways.shape)
        result[redo] = ways[redo].astype(object) / divisors[redo].astype(object)
    return result


def _rounds(integers: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which integers a double cannot hold: those whose odd part is too long."""
    lowest_bit = np.maximum(integers & -integers, 1)
    return np.asarray(np.abs(integers) // lowest_bit > 2**FLOAT_BITS)
