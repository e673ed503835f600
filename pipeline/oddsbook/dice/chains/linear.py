"""Exact solutions of the linear equations of an absorbing Markov chain.

Each equation reads  out_of * x = constant + sum of (ways * another x).  The ways add up to no more
than `out_of`, and every chain of links comes to an equation where they fall short. So the matrix
has an inverse, and is diagonally dominant.

Most unknowns depend on few others, so the matrix is first put in block triangular form. Only the
unknowns of one block, which depend on each other, need dividing by a matrix. A small block is
eliminated. A large one goes by numeric lifting (Wan's method), which is long division with a
matrix for the divisor, followed by rational reconstruction.

With one equation, 7x = 3, and decimal digits: a float guesses the digit 4 for 30 / 7, and integers
give the exact remainder 2. Then 20 / 7 is about 3, with remainder -1, and so on. A digit that is a
little wrong shows in the remainder, and the next puts it right. Once enough places are known, just
one simple fraction is near 0.4286, and 3/7 is checked against the equation.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from math import gcd, lcm, log2
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.chains.components import of_sparse_rows
from oddsbook.dice.chains.graph import Places

_Array = NDArray[Any]

_LINKS_AT_ONCE = 5_000
_LARGEST_ELIMINATED = 16
_DIGIT_BITS = 32, 16, 8  # whole bytes, so that numpy can cut a long integer into digits
_TRUSTED_BITS = 50  # of the 53 in a float, the others being left for sums of a few terms
_GUESS_MARGIN = 16  # a guessed digit should be right to a sixteenth
_DOUBTFUL_BITS = 24  # a quotient's error, under `growth` in its last place, stays within these
_FIRST_PLACES = 128
_FLOAT_PRODUCTS_A_STEP = 25  # within a product of matrices


@dataclass(frozen=True)
class Links:
    """Link n adds ways[n] * x[columns[n]] to equation rows[n].

    They are sorted by row, and no two have the same row and column.
    """

    rows: Places
    columns: Places
    ways: _Array

    @classmethod
    def of(cls, links: Sequence[tuple[int, int, int]]) -> "Links":
        """From the row, the column and the ways of each."""
        rows, columns, ways = np.array(links, dtype=object).reshape(-1, 3).T
        return cls(rows.astype(np.intp), columns.astype(np.intp), ways)

    def only(self, which: _Array | slice) -> "Links":
        return Links(self.rows[which], self.columns[which], self.ways[which])

    def add(self, totals: _Array, x: _Array) -> None:
        """Add the links to the totals, a slice at a time as the products can be long."""
        for start in range(0, len(self.rows), _LINKS_AT_ONCE):
            part = self.only(slice(start, start + _LINKS_AT_ONCE))
            np.add.at(totals, part.rows, x[part.columns] * part.ways[:, None].astype(object))


def solve(out_of: _Array, constants: _Array, links: Links, meter: Meter) -> tuple[_Array, int]:
    """The numerators of x, and their one denominator.

    The constants are Python integers from 0 up, by [equation, case]. Each case has its own x.
    `out_of` and the ways are both int64, or both Python's integers in arrays of objects.
    """
    x, denominator = np.zeros_like(constants), 1
    # Sorting into blocks is done in Python, and passes over each link twice.
    size = 10 * len(out_of) + len(links.rows)
    meter.spend(steps=2 * size * PYTHON_STEP, borrowed=100 * size)
    first_link = links.rows.searchsorted(range(len(out_of) + 1))
    blocks = of_sparse_rows(first_link, links.columns, np.arange(len(out_of), dtype=np.intp))
    block = blocks.numbers(len(out_of))
    layer = blocks.layers[block]
    inside = block[links.rows] == block[links.columns]
    for depth in range(layer.max() + 1):
        # The blocks of one layer depend only on themselves and on layers already solved.
        now, links_now = layer == depth, layer[links.rows] == depth
        x[now] = constants[now] * denominator
        links.only(links_now & ~inside).add(x, x)
        divisors = np.where(now, out_of, 1).astype(object)
        for own in _by_block(links.only(links_now & inside), block):
            members = np.unique(own.rows)
            meter.spend(steps=5 * len(members) ** 2, borrowed=5 * 8 * len(members) ** 2)  # copies
            matrix = np.diag(out_of[members])
            matrix[members.searchsorted(own.rows), members.searchsorted(own.columns)] -= own.ways
            x[members], divisors[members] = _divide(x[members], matrix, meter)
        factor = lcm(*set(divisors))
        denominator *= factor
        meter.spend(steps=x.size * _steps_to_multiply(constants.max() * denominator, factor))
        x *= (factor // divisors)[:, None]
    return x, denominator


def _by_block(links: Links, block: Places) -> Iterator[Links]:
    labels = block[links.rows].tolist()
    for _, which in groupby(np.argsort(labels).tolist(), labels.__getitem__):
        yield links.only(np.fromiter(which, dtype=np.intp))


def _divide(constants: _Array, matrix: _Array, meter: Meter) -> tuple[_Array, int]:
    """Numerators x and a denominator with  matrix @ x = constants * denominator."""
    if not constants.any():
        return constants, 1
    if len(matrix) > _LARGEST_ELIMINATED and int(matrix.max()).bit_length() < _TRUSTED_BITS:
        meter.spend(steps=(len(matrix) / 2) ** 3 / _FLOAT_PRODUCTS_A_STEP)
        short = matrix.astype(np.int64, copy=False)
        with suppress(np.linalg.LinAlgError):  # a chain that seldom ends looks singular in floats
            inverse = _RoughInverse(short)
            if bits := _digit_bits(short, inverse):
                return _LongDivision(short, inverse, bits, meter).divide(constants)
    # Half way through, an entry is as long as the determinant of half of the matrix.
    entry = 1 << len(matrix) // 2 * int(matrix.max()).bit_length()
    by_matrix = len(matrix) * _steps_to_multiply(entry, entry) / 2
    by_cases = constants.shape[1] * _steps_to_multiply(entry * constants.max(), entry)
    meter.spend(steps=3 * len(matrix) ** 2 * (by_matrix + by_cases))
    return _eliminate(constants, matrix)


def _steps_to_multiply(first: int, second: int) -> float:
    """Python works in digits of 30 bits, five to a step. A new integer costs as much as fifty."""
    return (50 + (1 + first.bit_length() / 30) * (1 + second.bit_length() / 30)) / 5


def _eliminate(constants: _Array, matrix: _Array) -> tuple[_Array, int]:
    """Bareiss's elimination, in which every division is exact. No pivot here is 0."""
    rows, determinant = np.hstack([matrix.astype(object), constants]), 1
    for index in range(len(matrix)):
        pivot, rest = rows[index, 0], rows[index, 1:]
        rows = (pivot * rows[:, 1:] - np.outer(rows[:, 0], rest)) // determinant
        rows[index], determinant = rest, pivot
    common = gcd(determinant, *rows.flat)
    return rows // common, determinant // common


class _Sparse:
    """A matrix with something in every row, in compressed sparse row form."""

    def __init__(self, matrix: _Array) -> None:
        rows, self.columns = np.nonzero(matrix)
        self.entries = matrix[rows, self.columns, None]
        self.row_starts = rows.searchsorted(np.arange(len(matrix), dtype=np.intp))

    def times(self, x: _Array) -> _Array:
        return np.add.reduceat(self.entries * x.take(self.columns, axis=0), self.row_starts)


class _RoughInverse:
    """Solves  matrix @ x = constants  in floats, by way of a Schur complement.

    Where two sides take turns, about half the unknowns are `free`: none of those is in another's
    equation. With the diagonal scaled to 1, the equations of the two halves are

        free + B @ bound = f        C @ free + D @ bound = g

    so  (D - C @ B) @ bound = g - C @ f,  and only that quarter of the matrix need be inverted.
    """

    def __init__(self, matrix: _Array) -> None:
        self.diagonal = matrix.diagonal()[:, None]
        scaled = matrix / self.diagonal
        # Unknowns that are linked to no earlier one are free of each other. So are those linked
        # to no later one. Take whichever leaves fewer bound.
        linked = (matrix != 0) | (matrix != 0).T
        to_earlier, to_later = np.tril(linked, -1).any(axis=1), np.triu(linked, 1).any(axis=1)
        self.bound = min(to_earlier, to_later, key=np.count_nonzero)
        self.free = ~self.bound
        bound, free = scaled[self.bound], scaled[self.free]
        complement = bound[:, self.bound] - bound[:, self.free] @ free[:, self.bound]
        self.inverse = np.linalg.inv(complement)
        self.bound_rows, self.free_rows = _Sparse(bound), _Sparse(free)

    def times(self, constants: _Array) -> _Array:
        scaled = constants / self.diagonal
        x = scaled * self.free[:, None]  # f, with the bound unknowns at 0 for now
        x[self.bound] = np.matvec(self.inverse, (scaled[self.bound] - self.bound_rows.times(x)).T).T
        x[self.free] += scaled[self.free] - self.free_rows.times(x)
        return np.asarray(x)


def _digit_bits(matrix: _Array, inverse: _RoughInverse) -> int:
    """The longest digit that floats can guess for this matrix, or 0 if there is none.

    A remainder is about the size of the diagonal, and dividing by the matrix makes that up to
    `growth`: the mean length of the chain. So a digit can reach growth * 2**bits. Its product with
    the matrix must be whole in a float, and its own rounding error, which the inverse multiplies
    by `growth` again, must stay within the margin.
    """
    growth = np.abs(inverse.times(matrix.diagonal()[:, None])).max()
    whole_product = _TRUSTED_BITS - log2(growth * matrix.max())
    close_guess = _TRUSTED_BITS - log2(growth * growth * _GUESS_MARGIN)
    return next((bits for bits in _DIGIT_BITS if bits <= min(whole_product, close_guess)), 0)


class _LongDivision:
    """At every step,  matrix @ quotient + remainder  is exactly what has been brought down."""

    def __init__(self, matrix: _Array, inverse: _RoughInverse, bits: int, meter: Meter) -> None:
        self.matrix, self.inverse, self.bits, self.meter = _Sparse(matrix), inverse, bits, meter
        self.remainder: _Array = np.zeros((len(matrix), 1), dtype=np.int64)  # [equation, case]
        self.quotient: _Array = np.zeros((len(matrix), 1), dtype=object)

    def divide(self, constants: _Array) -> tuple[_Array, int]:
        self._bring_down(self._digits_of(constants))
        places = 0  # binary places after the point
        while True:
            more = max(_FIRST_PLACES, places // _FIRST_PLACES * 32)  # a quarter more each time
            self._bring_down(np.zeros(more // self.bits, dtype=np.int64))
            places += more
            self.meter.spend(steps=10 * constants.size * _steps_to_multiply(1 << places, 1))
            if found := _nearest_fractions(self.quotient, places):
                x, denominator = found
                if (self.matrix.times(x) == constants * denominator).all():
                    return found

    def _digits_of(self, numbers: _Array) -> _Array:
        """Long integers by [digit, equation, case], the highest digit first."""
        digit_bytes = self.bits // 8
        length = digit_bytes * (int(numbers.max()).bit_length() // self.bits + 1)
        written = b"".join(number.to_bytes(length) for number in numbers.flat)
        digits = np.frombuffer(written, f">u{digit_bytes}").reshape(*numbers.shape, -1)
        return np.moveaxis(digits, -1, 0)

    def _bring_down(self, dividend: _Array) -> None:
        # A digit takes a few dozen calls to numpy, and a product with the inverse.
        unknowns = len(self.remainder)
        each = (200 + unknowns) * PYTHON_STEP + unknowns**2 / _FLOAT_PRODUCTS_A_STEP
        self.meter.spend(steps=len(dividend) * each)
        digits = []
        for brought_down in dividend:
            self.remainder = (self.remainder << self.bits) + brought_down
            digits.append(np.rint(self.inverse.times(self.remainder)).astype(np.int64))
            self.remainder -= self.matrix.times(digits[-1])
        self.quotient = (self.quotient << self.bits * len(digits)) + self._joined(digits)

    def _joined(self, digits: list[_Array]) -> _Array:
        """The numbers that have these digits. Joining by halves keeps most of the work short."""
        if len(digits) == 1:
            return digits[0].astype(object)
        high, low = digits[: len(digits) // 2], digits[len(digits) // 2 :]
        return np.asarray((self._joined(high) << self.bits * len(low)) + self._joined(low))


def _nearest_fractions(scaled: _Array, places: int) -> tuple[_Array, int] | None:
    """Rational reconstruction: the fractions that scaled / 2**places stand for, if it can tell.

    Two fractions with denominators up to d differ by 1 / d**2 or more, so the places can single
    out a denominator of half their length. The numbers share most of theirs, so each is first
    multiplied by the denominator so far, which usually makes it whole.
    """
    one, doubt = 1 << places, 1 << _DOUBTFUL_BITS
    largest, denominator = 1 << (places // 2 - _DOUBTFUL_BITS), 1
    for number in scaled.flat:
        after_point = number * denominator & (one - 1)
        if min(after_point, one - after_point) > doubt * denominator:
            rest = Fraction(after_point, one)
            guess = rest.limit_denominator(largest // denominator)
            if abs(guess - rest) * one > doubt * denominator:
                return None
            denominator *= guess.denominator
    return (scaled * denominator + one // 2) >> places, denominator
