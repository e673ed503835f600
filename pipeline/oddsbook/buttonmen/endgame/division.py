"""Exact division of long integers by a diagonally dominant matrix of short ones.

This is Wan's method. Long division gives the answer to ever more binary places, until the nearest
simple fractions turn out to satisfy the equations exactly.
"""

from fractions import Fraction
from math import log2

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.endgame import work
from oddsbook.buttonmen.endgame.odds import Array

# The division is never wrong by more than this many of its last places.
_DOUBTFUL_PLACES = 24


def divide(constants: Array, matrix: NDArray[np.int64], budget: work.Budget) -> tuple[Array, int]:
    """Numerators x and a denominator with  matrix @ x = constants * denominator."""
    if len(matrix) == 1 or not constants.any():
        return constants, int(matrix[0, 0]) if constants.any() else 1
    division = _LongDivision(matrix, constants.shape, budget)
    division.bring_down(constants)
    places = 0
    while True:
        more = max(4, places // 128) * 32
        division.bring_down_zeros(more)
        places += more
        if found := _nearest_fractions(division.quotient, places):
            x, denominator = found
            budget.spend(work.multiplying(len(division.rows), int(x.max()).bit_length()))
            if (division.multiplied(x) == constants * denominator).all():
                return found


class _LongDivision:
    """Floats guess each digit, but the remainder is exact, so the next makes good any error."""

    def __init__(
        self, matrix: NDArray[np.int64], shape: tuple[int, ...], budget: work.Budget
    ) -> None:
        self.budget = budget
        self.rows, self.columns = np.nonzero(matrix)
        self.entries = matrix[self.rows, self.columns, None]
        self.starts = self.rows.searchsorted(range(len(matrix)))
        self.diagonal = matrix.diagonal()[:, None]
        self.inverse = np.linalg.inv(matrix / self.diagonal)
        # A digit is short enough that its guess is close, and the remainder is whole in a float.
        growth = np.abs(self.inverse).sum(axis=1).max()
        room = 50 - log2(growth * max(self.diagonal.max(), 16 * growth))
        self.bits = 32 if room >= 32 else 16 if room >= 16 else 8
        self.remainder = np.zeros(shape, dtype=np.int64)  # [equation, case]
        self.quotient: Array = np.zeros(shape, dtype=object)

    def multiplied(self, x: Array) -> Array:
        return np.add.reduceat(self.entries * x[self.columns], self.starts)

    def bring_down(self, dividends: Array) -> None:
        size = self.bits // 8
        length = size * (int(dividends.max()).bit_length() // self.bits + 1)
        written = b"".join(number.to_bytes(length) for number in dividends.flat)
        digits = np.frombuffer(written, f">u{size}").reshape(*dividends.shape, -1)
        self._divide(np.moveaxis(digits, -1, 0))

    def bring_down_zeros(self, places: int) -> None:
        self._divide(np.zeros(places // self.bits, dtype=np.int64))

    def _divide(self, brought_down: Array) -> None:
        self.budget.spend(work.dividing(len(self.inverse), len(brought_down)))
        digits = []
        for brought in brought_down:
            self.remainder = (self.remainder << self.bits) + brought
            guess = np.matvec(self.inverse, (self.remainder / self.diagonal).T).T
            digits.append(np.rint(guess).astype(np.int64))
            self.remainder -= self.multiplied(digits[-1])
        self.quotient = (self.quotient << self.bits * len(digits)) + self._joined(digits)

    def _joined(self, digits: list[Array]) -> Array:
        if len(digits) == 1:
            return digits[0].astype(object)
        high, low = digits[: len(digits) // 2], digits[len(digits) // 2 :]
        return np.asarray((self._joined(high) << self.bits * len(low)) + self._joined(low))


def _nearest_fractions(scaled: Array, places: int) -> tuple[Array, int] | None:
    """Fractions close to scaled / 2**places, over a denominator that so many places can tell."""
    one, doubt = 1 << places, 1 << _DOUBTFUL_PLACES
    largest, denominator = 1 << (places // 2 - _DOUBTFUL_PLACES), 1
    for number in scaled.flat:
        part = number * denominator & (one - 1)
        if min(part, one - part) > doubt * denominator:
            rest = Fraction(part, one)
            guess = rest.limit_denominator(largest // denominator)
            if abs(guess - rest) * one > doubt * denominator:
                return None
            denominator *= guess.denominator
    return (scaled * denominator + one // 2) >> places, denominator
