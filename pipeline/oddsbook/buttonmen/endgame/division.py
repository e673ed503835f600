"""Exact division of long integers by a diagonally dominant matrix of short ones.

A small matrix is eliminated. A large one goes by Wan's method: long division gives the answer to
ever more binary places, until the nearest simple fractions satisfy the equations exactly.
"""

from fractions import Fraction
from math import gcd, log2

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.endgame.odds import Array

Matrix = NDArray[np.int64]

LARGEST_ELIMINATED = 16
# Long division is never wrong by more than this many of its last places.
_DOUBTFUL_PLACES = 24


def divide(constants: Array, matrix: Matrix) -> tuple[Array, int]:
    """Numerators x and a denominator with  matrix @ x = constants * denominator."""
    if not constants.any():
        return constants, 1
    if len(matrix) <= LARGEST_ELIMINATED:
        return _eliminate(constants, matrix)
    division = _LongDivision(matrix, constants.shape)
    division.bring_down(constants)
    places = 0
    while True:
        more = max(4, places // 128) * 32
        division.bring_down_zeros(more)
        places += more
        if found := _nearest_fractions(division.quotient, places):
            x, denominator = found
            if (division.matrix.times(x) == constants * denominator).all():
                return found


def _eliminate(constants: Array, matrix: Matrix) -> tuple[Array, int]:
    """Bareiss's elimination, in which every division is exact. No pivot here is 0."""
    rows, determinant = np.hstack([matrix.astype(object), constants]), 1
    for index in range(len(matrix)):
        pivot, rest = rows[index, 0], rows[index, 1:]
        rows = (pivot * rows[:, 1:] - np.outer(rows[:, 0], rest)) // determinant
        rows[index], determinant = rest, pivot
    common = gcd(determinant, *rows.flat)
    return rows // common, determinant // common


class _Sparse:
    """A matrix with something in every row, held as its entries that are not 0."""

    def __init__(self, matrix: Array) -> None:
        rows, self.columns = np.nonzero(matrix)
        self.entries = matrix[rows, self.columns, None]
        self.starts = rows.searchsorted(range(len(matrix)))

    def times(self, x: Array) -> Array:
        return np.add.reduceat(self.entries * x.take(self.columns, axis=0), self.starts)


class _RoughInverse:
    """Solves the equations in floats.

    One side's trips lead to the other's, so half the unknowns are usually `free` of each other.
    They are substituted away, which leaves a quarter of the dense inverse to multiply by.
    """

    def __init__(self, matrix: Matrix) -> None:
        self.diagonal = matrix.diagonal()[:, None]
        scaled = matrix / self.diagonal
        linked = (matrix != 0) | (matrix != 0).T
        earlier, later = np.tril(linked, -1).any(axis=1), np.triu(linked, 1).any(axis=1)
        self.bound = min(earlier, later, key=np.count_nonzero)
        self.free = ~self.bound
        bound, free = scaled[self.bound], scaled[self.free]
        rest = bound[:, self.bound] - bound[:, self.free] @ free[:, self.bound]
        self.inverse = np.linalg.inv(rest)
        self.bound_rows, self.free_rows = _Sparse(bound), _Sparse(free)

    def times(self, constants: Array) -> Array:
        scaled = constants / self.diagonal
        x = scaled * self.free[:, None]
        x[self.bound] = np.matvec(self.inverse, (scaled[self.bound] - self.bound_rows.times(x)).T).T
        x[self.free] += scaled[self.free] - self.free_rows.times(x)
        return np.asarray(x)


class _LongDivision:
    """Floats guess each digit, but the remainder is exact, so the next makes good any error."""

    def __init__(self, matrix: Matrix, shape: tuple[int, ...]) -> None:
        self.matrix, self.inverse = _Sparse(matrix), _RoughInverse(matrix)
        # A digit is short enough that its guess is close, and the remainder is whole in a float.
        growth = self.inverse.times(matrix.diagonal()[:, None]).max()
        room = 50 - log2(growth * max(matrix.max(), 16 * growth))
        self.bits = 32 if room >= 32 else 16 if room >= 16 else 8
        self.remainder = np.zeros(shape, dtype=np.int64)  # [equation, case]
        self.quotient: Array = np.zeros(shape, dtype=object)

    def bring_down(self, dividends: Array) -> None:
        size = self.bits // 8
        length = size * (int(dividends.max()).bit_length() // self.bits + 1)
        written = b"".join(number.to_bytes(length) for number in dividends.flat)
        digits = np.frombuffer(written, f">u{size}").reshape(*dividends.shape, -1)
        self._divide(np.moveaxis(digits, -1, 0))

    def bring_down_zeros(self, places: int) -> None:
        self._divide(np.zeros(places // self.bits, dtype=np.int64))

    def _divide(self, brought_down: Array) -> None:
        digits = []
        for brought in brought_down:
            self.remainder = (self.remainder << self.bits) + brought
            digits.append(np.rint(self.inverse.times(self.remainder)).astype(np.int64))
            self.remainder -= self.matrix.times(digits[-1])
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
