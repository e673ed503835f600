"""The totals of symbols that pools can roll, and the mean worth of many pools without rerolls.

A pool's score is the sum, over the totals that it can roll, of ways times worth. For many pools
that is a matrix product. The products run in doubles for speed, on limbs so short that every
partial sum is a whole number below 2**53, so nothing is rounded.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.arcs.dice import DICE_OF_A_KIND, POOL_INDEX, POOLS, ROLLS, WEIGHTS, Face, Pool
from oddsbook.dice import long_integers
from oddsbook.dice.long_integers import Indexes, Integers, IntegerTable, LimbArray, Lookup
from oddsbook.dice.polynomials.arrays import pool_matrix
from oddsbook.dice.weights import relabelled

_MOST_ON_A_DIE = [Face(*map(max, *faces)) for faces in WEIGHTS.values()]
MOST = Face(*(DICE_OF_A_KIND * sum(n) for n in zip(*_MOST_ON_A_DIE, strict=True)))  # in any pool
# A float estimate adds up fewer than 400,000 terms of one sign, so its relative error is under
# 400,000 * 2**-53. What seems worse than the best by over twice that really is worse.
CLEARLY_WORSE = 1e-10

SymbolArray = NDArray[np.int16]  # axes: symbol, any others
Floats = NDArray[np.float64]


class Caps(NamedTuple):
    """Past `enough` of a symbol, more of it changes nothing, so totals are capped there."""

    enough: Face
    assault_intercepts: int  # that a card adds to every assault face

    def face(self, kind: str, face: Face) -> Face:
        if kind == "assault" and self.assault_intercepts:
            face = face._replace(intercepts=face.intercepts + self.assault_intercepts)
        return Face._make(map(min, face, self.enough))

    def weights(self, kind: str) -> dict[Face, int]:
        """The ways to roll each face, with those that look alike counted as one."""
        return relabelled(WEIGHTS[kind], lambda face: self.face(kind, face))

    def capped(self, symbols: NDArray[Any]) -> SymbolArray:
        enough = np.array(self.enough, dtype=np.int16).reshape(-1, *[1] * (symbols.ndim - 1))
        return np.asarray(np.minimum(symbols, enough), dtype=np.int16, order="C")


class Payoff(NamedTuple):
    """What rolls are worth. `score` takes capped totals, and adds a last axis for the battles."""

    caps: Caps
    score: Callable[[SymbolArray], Sequence[Lookup]]


def distinct_rows(rows: NDArray[Any]) -> tuple[Indexes, Indexes]:
    """Where each distinct row first comes, and which of those each row is."""
    as_bytes = np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel()
    return np.unique(as_bytes, return_index=True, return_inverse=True)[1:]


def _totals(kinds: Sequence[str], caps: Caps) -> tuple[SymbolArray, Floats]:
    """The totals of every pool of some kinds of dice, and their ways (axes: total, pool).

    The ways are exact, since no pool has 2**38 of them.
    """
    dice: list[Any] = [caps.weights(kind) for kind in kinds]
    symbols, ways = pool_matrix(dice, DICE_OF_A_KIND)
    *_, keys = capped = caps.capped(symbols)
    keys *= keys == caps.enough.keys  # only raid dice roll keys, so too few count as none
    codes = np.ravel_multi_index(tuple(capped), tuple(capped.max(axis=1) + 1))
    order = codes.argsort()
    firsts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    return capped.take(order[firsts], axis=1), np.add.reduceat(ways.take(order, axis=0), firsts)


@lru_cache(maxsize=256)
def _halves(caps: Caps) -> tuple[SymbolArray, Floats, Floats]:
    """Each total of skirmish and assault dice plus each of raid dice, and the ways of each half."""
    first, first_ways = _totals(["skirmish", "assault"], caps)
    raid, raid_ways = _totals(["raid"], caps)
    return caps.capped(first[:, :, None] + raid[:, None, :]), first_ways, raid_ways


def score_every_pool(payoff: Payoff) -> list[Integers]:
    """Each part of the score of one battle, for each of POOLS, out of that pool's own ways."""
    totals, first, raid = _halves(payoff.caps)
    scores = LimbArray.of(payoff.score(totals), long_integers.FLOAT_BITS - max(ROLLS).bit_length())
    sums = first.T @ (scores.limbs[..., 0].astype(np.float64) @ raid)
    return scores.holding(sums.reshape(-1, len(POOLS)).astype(np.int64)).integers()


@lru_cache(maxsize=16)
def whole_pools(caps: Caps) -> tuple[SymbolArray, Floats]:
    """The different totals of all POOLS, and their ways (axes: pool, total)."""
    sums, first, raid = _halves(caps)
    sums = sums.reshape(len(sums), -1)
    places, which = distinct_rows(sums.T)
    # The ways in which some raid dice take each first half to each sum, and then of whole pools.
    firsts, totals = len(first), len(places)
    steps = which.reshape(firsts, -1) + totals * np.arange(firsts, dtype=np.intp)[:, None]
    by_pool = np.empty((first.shape[1], raid.shape[1], totals), dtype=np.float64)
    for dice, ways in enumerate(raid.T):
        to_sums = np.bincount(steps.ravel(), np.tile(ways, firsts), firsts * totals)
        by_pool[:, dice] = first.T @ to_sums.reshape(firsts, totals)
    return sums[:, places], by_pool.reshape(-1, totals)


class PoolTable:
    """Some pools to choose from, with their ways all out of one number.

    A pool can roll only about an eighth of the totals. So the matrix of ways is taken in blocks,
    one for each number of raid dice, which leaves out most of its zeros.
    """

    def __init__(self, caps: Caps, pools: Sequence[Pool]) -> None:
        symbols, every_pool = whole_pools(caps)
        rolls = [pool.out_of for pool in pools]
        self.out_of = lcm(*rolls)
        self.pools = np.array([POOL_INDEX[pool] for pool in pools], dtype=np.intp)
        ways = every_pool[self.pools]
        possible = np.flatnonzero(ways.any(axis=0))
        self.totals: SymbolArray = symbols[:, possible]
        self._ways = ways.take(possible, axis=1)  # axes: pool, total
        self._ways *= self.out_of / np.array(rolls, dtype=np.float64)[:, None]
        raid = np.array([pool.raid for pool in pools], dtype=np.intp)
        self._blocks = [self._block(np.flatnonzero(raid == dice)) for dice in np.unique(raid)]

    def best(
        self, worths: Sequence[IntegerTable], ranks: Indexes, estimates: Lookup, order: Integers
    ) -> tuple[Indexes, list[Integers]]:
        """The best pool of each battle, as a place in POOLS, and the parts of its score.

        `ranks` (axes: total, battle) are places in the `worths`, and `estimates` are floats for the
        first of those. Floats only rule pools out: one near the best is counted exactly. Ties go
        to the highest in `order` (axes: pool, battle).
        """
        contends = near_best(self.sums(estimates.table.numbers.take(estimates.places)))
        contends[0] |= ~contends.any(axis=0)  # where all is lost, any pool will do
        bits = long_integers.FLOAT_BITS - self.out_of.bit_length()
        layout = LimbArray.of([Lookup(table, ranks[:1]) for table in worths], bits)
        sums = np.zeros((len(layout.limbs), *contends.shape), dtype=np.int64)
        for pools, _, _ in self._blocks:
            if len(battles := np.flatnonzero(contends[pools].any(axis=0))):
                rivals, totals, ways = self._block(pools[contends[pools].any(axis=1)])
                places = ranks.take(totals, axis=0).take(battles, axis=1)
                scores = LimbArray.of([Lookup(table, places) for table in worths], bits)
                sums[:, rivals[:, None], battles] = ways @ scores.limbs.astype(np.float64)
        counted = np.flatnonzero(contends.any(axis=1))
        pools, scores = self.pools[counted], layout.holding(sums[:, counted]).carry()
        best = long_integers.first_highest([order[pools], *scores.limbs])
        chosen = scores.limbs[:, best, np.arange(len(best), dtype=np.intp)]
        return pools[best], scores.holding(chosen).integers()

    def sums(self, worth: Floats) -> Floats:
        """Turn the axes (total, battle) into (pool, battle)."""
        sums = np.empty((len(self.pools), worth.shape[1]), dtype=np.float64)
        for pools, totals, ways in self._blocks:
            sums[pools] = ways @ worth.take(totals, axis=0)
        return sums

    def _block(self, pools: Indexes) -> tuple[Indexes, Indexes, Floats]:
        """Some pools, the totals that they can roll, and their ways to roll those."""
        ways = self._ways[pools]
        totals = np.flatnonzero(ways.any(axis=0))
        return pools, totals, ways.take(totals, axis=1)


pool_table = lru_cache(maxsize=64)(PoolTable)


def near_best(estimates: Floats) -> NDArray[np.bool_]:
    """Which options floats cannot rule out, or none if the best is 0. Axes: option, column."""
    best = estimates.max(axis=0)
    return np.asarray(estimates > best - np.abs(best) * CLEARLY_WORSE)
