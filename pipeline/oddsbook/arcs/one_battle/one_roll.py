"""Counts every pool at once, for battles without rerolls.

A pool's score is the sum, over the totals that it can roll, of ways times worth. For many pools
that is a matrix product. The products run in doubles for speed, on limbs so short that every
partial sum is a whole number below 2**53, so nothing is rounded.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import lcm
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.arcs.dice import POOL_INDEX, POOLS, Pool
from oddsbook.arcs.one_battle.limbs import FLOAT_BITS, Integers, Part, Scores, first_best
from oddsbook.arcs.one_battle.totals import Lens, Stakes, Symbols, halves, whole_pools

# A rounded chance is a sum of under 10,000 terms, none negative, so it is within 10,000 * 2**-53
# of the truth, relatively. A pool that seems worse than the best by this much more really is worse.
CLEARLY_WORSE = 1e-11


def score_every_pool(stakes: Stakes) -> list[Integers]:
    """Each part of the score of one battle, for each of POOLS, out of that pool's own ways."""
    first, raid = halves(stakes.lens)
    totals = stakes.lens.capped(first.symbols[:, :, None] + raid.symbols[:, None, :])
    scores = Scores.of(stakes.score(totals), FLOAT_BITS - POOLS[-1].out_of.bit_length())
    sums = first.ways.T @ (scores.limbs[..., 0].astype(np.float64) @ raid.ways)
    return scores.holding(sums.reshape(-1, len(POOLS)).astype(np.int64)).integers()


class Menu(NamedTuple):
    """Some pools to choose from, with their ways all out of one number."""

    pools: NDArray[np.intp]  # places in POOLS
    totals: Symbols  # axes: symbol, total
    ways: NDArray[np.float64]  # axes: pool, total
    out_of: int

    def best(
        self, parts: Sequence[Part], chances: NDArray[np.float64], preference: NDArray[np.int64]
    ) -> tuple[NDArray[np.intp], list[Integers]]:
        """The best pool of each battle, as a place in POOLS, and the parts of its score.

        `parts` give the worth of each total in each battle, and `chances` the first part as
        floats. Those only rule pools out: any pool that is near the best in one of the battles
        is counted exactly. Exact ties go to the highest `preference`, with axes pool, battle.
        """
        rounded = self.ways @ chances
        near_best = rounded > rounded.max(axis=0) * (1 - CLEARLY_WORSE)
        near_best[0, 0] |= not near_best.any()  # where all is lost, any pool will do
        contenders = np.flatnonzero(near_best.any(axis=1))
        possible = np.flatnonzero(self.ways[contenders].any(axis=0))
        bits = FLOAT_BITS - self.out_of.bit_length()
        scores = Scores.of([Part(wholes, places[possible]) for wholes, places in parts], bits)
        sums = self.ways[np.ix_(contenders, possible)] @ scores.limbs.astype(np.float64)
        scores = scores.holding(sums.astype(np.int64)).carry()
        best = first_best([preference[self.pools[contenders]], *scores.limbs])
        chosen = scores.limbs[:, best, np.arange(len(best), dtype=np.intp)]
        return self.pools[contenders[best]], scores.holding(chosen).integers()


@lru_cache(maxsize=64)
def menu(lens: Lens, pools: tuple[Pool, ...]) -> Menu:
    symbols, every_pool = whole_pools(lens)
    places = np.array([POOL_INDEX[pool] for pool in pools], dtype=np.intp)
    rolls = [pool.out_of for pool in pools]
    out_of = lcm(*rolls)
    ways = every_pool[:, places] * (out_of / np.array(rolls, dtype=np.float64))
    possible = ways.any(axis=1)
    return Menu(places, symbols[:, possible], np.ascontiguousarray(ways[possible].T), out_of)
