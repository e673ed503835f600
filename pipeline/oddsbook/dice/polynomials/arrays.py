"""Polynomials as numpy arrays, for counting many pools of the same dice at once."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.dice.polynomials import MixedRadix, SymbolDie


class ArrayPolynomial(NamedTuple):
    """Terms in rising order of exponent. The ways of any product must add up to under 2**63."""

    exponents: NDArray[np.int64]
    ways: NDArray[np.int64]

    @classmethod
    def of(cls, ways: Mapping[int, int]) -> "ArrayPolynomial":
        exponents, counts = zip(*sorted(ways.items()), strict=True)
        return cls(np.array(exponents, dtype=np.int64), np.array(counts, dtype=np.int64))

    def times(self, die: "ArrayPolynomial") -> "ArrayPolynomial":
        # Axes: (face of the die, term). Each face gives a sorted run, which a stable sort merges.
        exponents = (die.exponents[:, None] + self.exponents).ravel()
        ways = (die.ways[:, None] * self.ways).ravel()
        order = exponents.argsort(kind="stable")
        exponents = exponents.take(order)
        is_last = np.ones(len(order), dtype=bool)
        np.not_equal(exponents[:-1], exponents[1:], out=is_last[:-1])
        last_alike = is_last.nonzero()[0]
        # The running total never passes out_of, and its steps are the sums of like terms.
        totals = ways.take(order).cumsum(dtype=np.int64).take(last_alike)
        totals[1:] -= totals[:-1].copy()
        return ArrayPolynomial(exponents.take(last_alike), totals)


def pool_matrix(
    dice: Sequence[SymbolDie], most: int
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """Every pool of up to `most` of each die, whose amounts are small and never negative.

    Gives the totals that any pool can roll, with axes (symbol, total), and the ways to roll them,
    with axes (total, pool). Pools are in sorted order. Doubles count exactly up to 2**53 ways.
    """
    # Every packed total has a place in the array, so adding a face is a shift.
    radix = MixedRadix([(die, most) for die in dice])
    size = radix.size
    ways = np.eye(1, size, dtype=np.float64)  # axes: (pool, total)
    for die in reversed(dice):
        by_count = np.zeros((most + 1, *ways.shape), dtype=np.float64)
        by_count[0] = ways
        shifts = radix.packed(die)
        for fewer, more in pairwise(by_count):
            for shift, times in shifts.items():
                more[:, shift:] += times * fewer[:, : size - shift]
        ways = by_count.reshape(-1, size)
    possible = np.flatnonzero(ways.any(axis=0))
    return np.array(radix.unpack_array(possible), dtype=np.int32), ways.T[possible]
