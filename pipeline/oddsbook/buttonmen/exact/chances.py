"""Exact chances of winning and drawing, for many positions at once."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.exact.grids import Axes, GridRoll
from oddsbook.buttonmen.rules.rounds import DRAW, LOSS, ME, WIN
from oddsbook.dice.long_integers import Integers, dense_ranks, fitted


class WinsAndDraws(NamedTuple):
    """The ways that I win, and that the round is drawn, in each cell of a grid or a list.

    An array of one number stands for a grid full of it. The arrays hold int64 while `out_of` proves
    that they fit, and Python's integers past that.
    """

    wins: Integers
    draws: Integers
    out_of: int

    @property
    def parts(self) -> tuple[Integers, Integers]:
        return self.wins, self.draws

    def apply(self, change: Callable[[Integers], Integers]) -> "WinsAndDraws":
        return WinsAndDraws(change(self.wins), change(self.draws), self.out_of)

    def at(self, entries: Integers) -> "WinsAndDraws":
        """Look up a grid of entries in a list. Draws are often impossible, and then skipped."""
        nothing = np.zeros((1,) * entries.ndim, dtype=self.draws.dtype)
        draws = self.draws.take(entries) if self.draws.any() else nothing
        return WinsAndDraws(self.wins.take(entries), draws, self.out_of)

    def times(self, chance: Fraction) -> "WinsAndDraws":
        if chance == 1:
            return self
        out_of = self.out_of * chance.denominator
        return chances_of([_fit(part, out_of) * chance.numerator for part in self.parts], out_of)

    def plus(self, other: "WinsAndDraws") -> "WinsAndDraws":
        """The ways through either of two events that exclude each other."""
        if self is CERTAIN[LOSS]:
            return other
        out_of = lcm(self.out_of, other.out_of)
        left, right = out_of // self.out_of, out_of // other.out_of
        pairs = zip(self.parts, other.parts, strict=True)
        sums = [_fit(a, out_of) * left + _fit(b, out_of) * right for a, b in pairs]
        return chances_of(sums, out_of)

    def averaged(self, axes: Axes, roll: GridRoll) -> "WinsAndDraws":
        """The mean over the ways that the dice on some axes fall. Those axes get length 1."""
        out_of = self.out_of * roll.out_of
        return chances_of([_weighted(_fit(it, out_of), axes, roll) for it in self.parts], out_of)

    def reduced(self) -> "WinsAndDraws":
        """A list in lowest terms."""
        common = gcd(self.out_of, *self.wins.tolist(), *self.draws.tolist())
        if common == 1:
            return self
        return chances_of([part // common for part in self.parts], self.out_of // common)

    def levels(self, player: int) -> NDArray[np.int32]:
        """Rank a list from 0, the worst for a player. Equal chances are level.

        A side wants the most wins plus half draws. Between equals it wants the most wins, which
        for either side means the fewest draws.
        """
        value = (2 * self.wins + self.draws) * (1 if player == ME else -1)
        levels = dense_ranks(value)
        if self.draws.any():
            levels = dense_ranks(levels.astype(np.int64) * len(value) + dense_ranks(-self.draws))
        return levels


class RoundOdds(NamedTuple):
    """How the round ends for the side to move, in ways out of one total.

    `ways` is the value: a win plus half a draw. The five numbers have no common factor.
    """

    ways: int
    out_of: int
    win_ways: int
    draw_ways: int
    loss_ways: int

    @staticmethod
    def of(wins: int, draws: int, out_of: int, player: int = ME) -> "RoundOdds":
        """A player's odds, from the ways that I win and draw."""
        losses = out_of - wins - draws
        if player != ME:
            wins, losses = losses, wins
        doubled = 2 * wins + draws, 2 * out_of, 2 * wins, 2 * draws, 2 * losses
        common = gcd(*doubled)
        return RoundOdds(*(number // common for number in doubled))


def _fit(ways: Integers | int, out_of: int) -> Integers:
    """With room for a value, which is counted as twice the wins plus the draws."""
    return fitted(ways, 2 * out_of)


def chances_of(parts: Sequence[Integers | int], out_of: int) -> WinsAndDraws:
    return WinsAndDraws(_fit(parts[0], out_of), _fit(parts[1], out_of), out_of)


CERTAIN = {LOSS: chances_of([0, 0], 1), DRAW: chances_of([0, 1], 1), WIN: chances_of([1, 0], 1)}


def listed(grids: Sequence[WinsAndDraws]) -> WinsAndDraws:
    """Every cell of some grids, in one list."""
    out_of = lcm(*{grid.out_of for grid in grids})
    both = _fit(np.zeros((2, sum([it.wins.size for it in grids])), dtype=np.int64), out_of)
    start = 0
    for grid in grids:
        cells, factor = slice(start, start := start + grid.wins.size), out_of // grid.out_of
        both[0, cells], both[1, cells] = grid.wins.ravel(), grid.draws.ravel()
        if factor > 1:
            both[:, cells] *= factor
    return WinsAndDraws(both[0], both[1], out_of)


def to_front(grid: Integers, axes: Axes) -> Integers:
    """A view with these axes first, and the others after them in order."""
    return grid.transpose(*axes, *[axis for axis in range(grid.ndim) if axis not in axes])


def _weighted(grid: Integers, axes: Axes, roll: GridRoll) -> Integers:
    if grid.size == 1:
        return grid * roll.out_of
    shape = [1 if axis in axes else length for axis, length in enumerate(grid.shape)]
    by_way = to_front(grid, axes)  # by [way, the other axes], once those that occur are picked
    if len(axes) > 1 or len(roll.ways) < len(by_way):
        by_way = by_way[roll.cells]
    if grid.dtype != object:
        return np.asarray(np.einsum("w...,w->...", by_way, roll.ways)).reshape(shape)
    # Long numbers are added first, so that each different weight is multiplied in once.
    weights = set(roll.ways.tolist())
    total = sum(by_way[roll.ways == weight].sum(axis=0) * weight for weight in weights)
    return np.asarray(total, dtype=object).reshape(shape)
