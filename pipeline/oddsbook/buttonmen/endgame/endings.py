"""Exact chances of winning and drawing, for many positions at once."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.endgame.board import ME, Axes
from oddsbook.buttonmen.endgame.effects import Fall

Array = NDArray[Any]
INT64_BITS = 62  # a value is counted as twice the wins plus the draws, and has a sign


class Endings(NamedTuple):
    """The ways that I win, and that the round is drawn, in each cell of a grid or a list.

    An axis of length 1 broadcasts. The arrays hold int64 while `out_of` proves that they fit, and
    Python's integers past that.
    """

    wins: Array
    draws: Array
    out_of: int

    @property
    def parts(self) -> tuple[Array, Array]:
        return self.wins, self.draws

    def apply(self, change: Callable[[Array], Array]) -> "Endings":
        return Endings(change(self.wins), change(self.draws), self.out_of)

    def at(self, entries: Array) -> "Endings":
        """Look up a grid of entries in a list. Draws are often impossible, and then skipped."""
        nothing = np.zeros((1,) * entries.ndim, dtype=self.draws.dtype)
        draws = self.draws.take(entries) if self.draws.any() else nothing
        return Endings(self.wins.take(entries), draws, self.out_of)

    def times(self, chance: Fraction) -> "Endings":
        if chance == 1:
            return self
        out_of = self.out_of * chance.denominator
        return _fitted([_fit(part, out_of) * chance.numerator for part in self.parts], out_of)

    def plus(self, other: "Endings") -> "Endings":
        """The ways through either of two events that exclude each other."""
        out_of = lcm(self.out_of, other.out_of)
        left, right = out_of // self.out_of, out_of // other.out_of
        pairs = zip(self.parts, other.parts, strict=True)
        return _fitted([_fit(a, out_of) * left + _fit(b, out_of) * right for a, b in pairs], out_of)

    def averaged(self, axes: Axes, fall: Fall) -> "Endings":
        """The mean over the ways that the dice on some axes fall. Those axes get length 1."""
        out_of = self.out_of * fall.out_of
        return _fitted([_weighted(_fit(part, out_of), axes, fall) for part in self.parts], out_of)

    def without(self, axes: Axes) -> "Endings":
        """Drop some axes of length 1."""
        return Endings(self.wins.squeeze(axes), self.draws.squeeze(axes), self.out_of)

    def reduced(self) -> "Endings":
        """A list in lowest terms."""
        if self.wins.dtype == object:
            common = gcd(self.out_of, *self.wins.tolist(), *self.draws.tolist())
        else:
            common = gcd(self.out_of, *(int(np.gcd.reduce(part)) for part in self.parts))
        return _fitted(
            [part // common if common > 1 else part for part in self.parts], self.out_of // common
        )

    def levels(self, side: int) -> NDArray[np.int32]:
        """Rank a list from 0, the worst for a side. Equal endings are level.

        A side wants the most wins plus half draws. Between equals it wants the most wins, which
        for either side means the fewest draws.
        """
        value = (2 * self.wins + self.draws) * (1 if side == ME else -1)
        # Sorting by the leading bits of the value alone is far faster, and nearly always enough.
        dropped = max(0, self.out_of.bit_length() - INT64_BITS)
        order = np.argsort((value >> dropped).astype(np.int64) if dropped else value)
        steps = _steps(value[order], self.draws[order])
        if (steps < 0).any():
            order = np.lexsort((-self.draws, value))
            steps = _steps(value[order], self.draws[order])
        levels = np.zeros(len(value), dtype=np.int32)
        levels[order[1:]] = np.cumsum(steps, dtype=np.int32)
        return levels


class Prospect(NamedTuple):
    """How the round ends for the side to move, in ways out of one total.

    `ways` is the value: a win plus half a draw. The five numbers have no common factor.
    """

    ways: int
    out_of: int
    win_ways: int
    draw_ways: int
    loss_ways: int

    @staticmethod
    def of(wins: int, draws: int, out_of: int, side: int = ME) -> "Prospect":
        """A side's prospect, from the ways that I win and draw."""
        losses = out_of - wins - draws
        if side != ME:
            wins, losses = losses, wins
        doubled = 2 * wins + draws, 2 * out_of, 2 * wins, 2 * draws, 2 * losses
        common = gcd(*doubled)
        return Prospect(*(number // common for number in doubled))


def _steps(value: Array, draws: Array) -> NDArray[np.int8]:
    """1 where an entry is better than the one before it, 0 where equal, and -1 where worse."""
    level = value[1:] == value[:-1]
    better = np.where(level, draws[1:] < draws[:-1], value[1:] > value[:-1])
    equal = level & (draws[1:] == draws[:-1])
    return np.asarray(2 * better.astype(np.int8) - ~equal, dtype=np.int8)


def _fit(ways: Array | int, out_of: int) -> Array:
    return np.asarray(ways, dtype=np.int64 if out_of.bit_length() <= INT64_BITS else object)


def _fitted(parts: Sequence[Array | int], out_of: int) -> Endings:
    return Endings(_fit(parts[0], out_of), _fit(parts[1], out_of), out_of)


LOSS, DRAW, WIN = _fitted([0, 0], 1), _fitted([0, 1], 1), _fitted([1, 0], 1)


def listed(grids: Sequence[Endings]) -> Endings:
    """Every cell of some grids, in one list."""
    out_of = lcm(*{grid.out_of for grid in grids})
    both = _fit(np.zeros((2, sum([grid.wins.size for grid in grids])), dtype=np.int64), out_of)
    start = 0
    for grid in grids:
        cells = both[:, start : start + grid.wins.size].reshape(2, *grid.wins.shape)
        cells[0, ...], cells[1, ...] = grid.parts
        if grid.out_of != out_of:
            cells *= out_of // grid.out_of
        start += grid.wins.size
    return Endings(both[0], both[1], out_of)


def to_front(grid: Array, axes: Axes) -> Array:
    """A view with these axes first, and the others after them in order."""
    return grid.transpose(*axes, *[axis for axis in range(grid.ndim) if axis not in axes])


def _weighted(grid: Array, axes: Axes, fall: Fall) -> Array:
    if grid.size == 1:
        return grid * fall.out_of
    shape = [1 if axis in axes else length for axis, length in enumerate(grid.shape)]
    by_way = to_front(grid, axes)[fall.cells]  # [way, the other axes]
    if grid.dtype != object:
        return np.asarray(np.einsum("w...,w->...", by_way, fall.ways)).reshape(shape)
    # Long numbers are added first, so that each different weight is multiplied in once.
    weights = set(fall.ways.tolist())
    total = sum(by_way[fall.ways == weight].sum(axis=0) * weight for weight in weights)
    return np.asarray(total, dtype=object).reshape(shape)
