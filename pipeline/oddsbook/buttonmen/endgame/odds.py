"""Exact chances of winning and drawing, for many positions at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import gcd, lcm, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.endgame.board import ME
from oddsbook.buttonmen.endgame.work import INT64_BITS

Array = NDArray[Any]


@dataclass(frozen=True)
class Odds:
    """The ways that I win, and that the round is drawn. An axis of length 1 broadcasts."""

    wins: Array
    draws: Array
    out_of: int

    @staticmethod
    def at_the_end(lead: int) -> "Odds":
        return Odds(np.array([int(lead > 0)]), np.array([int(lead == 0)]), 1)

    def apply(self, change: Callable[[Array], Array]) -> "Odds":
        return Odds(change(self.wins), change(self.draws), self.out_of)

    def stretched(self, shape: Sequence[int]) -> "Odds":
        return self.apply(lambda part: np.broadcast_to(part, shape))

    def picked(self, entries: Array) -> "Odds":
        return self.apply(lambda part: part[entries])

    def at(self, entries: Array) -> "Odds":
        """Look up a grid of entries in a list of odds. Draws are often impossible: skip those."""
        nothing = np.zeros((1,) * entries.ndim, dtype=self.draws.dtype)
        draws = self.draws.take(entries) if self.draws.any() else nothing
        return Odds(self.wins.take(entries), draws, self.out_of)

    def plus(self, other: "Odds") -> "Odds":
        """The odds through either of two events that exclude each other."""
        out_of = lcm(self.out_of, other.out_of)
        left, right = out_of // self.out_of, out_of // other.out_of
        wins, draws = (
            _fit(_fit(one, out_of) * left + _fit(two, out_of) * right, out_of)
            for one, two in zip(self.parts, other.parts, strict=True)
        )
        return Odds(wins, draws, out_of)

    def rolling(self, axis: int, ways: NDArray[np.int64], rolls: int) -> "Odds":
        """Average an axis away. Each step of it comes up so many `ways`, out of `rolls`."""
        out_of = self.out_of * rolls
        wins, draws = (_weighted(_fit(part, out_of), axis, ways) for part in self.parts)
        return Odds(wins, draws, out_of)

    def reduced(self) -> "Odds":
        """A list of odds in lowest terms."""
        if self.wins.dtype == object:
            common = gcd(self.out_of, *self.wins, *self.draws)
        else:
            common = gcd(self.out_of, *(int(np.gcd.reduce(part)) for part in self.parts))
        if common == 1:
            return self
        out_of = self.out_of // common
        return Odds(_fit(self.wins // common, out_of), _fit(self.draws // common, out_of), out_of)

    def levels(self, side: int) -> NDArray[np.intp]:
        """Rank a list of odds from 0, the worst for a side. Equal odds are level.

        A side wants the most wins plus half draws. Between equals it wants the most wins, which
        for either side means the fewest draws.
        """
        value = 2 * self.wins + self.draws
        levels = _ranks(value if side == ME else -value)
        return _ranks(levels * len(value) + _ranks(-self.draws)) if self.draws.any() else levels

    @property
    def parts(self) -> tuple[Array, Array]:
        return self.wins, self.draws


def listed(grids: Sequence[Odds]) -> Odds:
    """Every cell of some grids of odds, in one list."""
    out_of = lcm(*{grid.out_of for grid in grids})
    both = _fit(np.zeros((2, sum([grid.wins.size for grid in grids])), dtype=np.int64), out_of)
    start = 0
    for grid in grids:
        cells = both[:, start : start + grid.wins.size].reshape(2, *grid.wins.shape)
        cells[0, ...], cells[1, ...] = grid.parts
        cells *= out_of // grid.out_of
        start += grid.wins.size
    return Odds(both[0], both[1], out_of)


def _ranks(keys: Array) -> NDArray[np.intp]:
    return np.unique(keys, return_inverse=True)[1]


def _fit(ways: Array, out_of: int) -> Array:
    """An int64 if even twice `out_of` fits in one, and Python's integers if not."""
    return np.asarray(ways, dtype=np.int64 if out_of.bit_length() <= INT64_BITS else object)


def _weighted(grid: Array, axis: int, ways: NDArray[np.int64]) -> Array:
    before, after = grid.shape[:axis], grid.shape[axis + 1 :]
    steps = grid.reshape(prod(before), grid.shape[axis], prod(after))  # [before, step, after]
    if steps.shape[1] == 1:
        total = steps * int(ways.sum())
    elif grid.dtype != object:
        total = np.einsum("bsa,s->ba", steps, ways)
    else:
        # Long numbers are added first, so that each different weight is multiplied in once.
        total = np.zeros((prod(before), prod(after)), dtype=object)
        for each in set(ways.tolist()):
            total += steps[:, ways == each].sum(axis=1) * each
    return np.asarray(total.reshape(before + after))
