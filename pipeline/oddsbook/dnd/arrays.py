"""Every sorted array of six scores that a method can give, and the ways to get each."""

from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbook.dice.quotients import BIGINT_MAX
from oddsbook.dnd.odds import Odds
from oddsbook.dnd.pool import ways_to_finish
from oddsbook.dnd.rules import ABILITIES, POINT_BUY_BUDGET, POINT_BUY_COSTS, modifier
from oddsbook.errors import InputError

MAX_SCORES = 31  # 1,947,792 arrays
MAX_DIGITS = 100_000_000  # in the ways of all the arrays of one method
_ASK_INSTEAD = "`oddsbook dnd odds` answers it without a build"

Integers = NDArray[np.int32]


@dataclass(frozen=True)
class Arrays:
    """Arrays in ascending order. Every field but `scores` has the one axis, array."""

    scores: Integers  # axes: rank (highest first), array
    total: Integers
    modifier_sum: Integers
    point_buy_cost: Integers  # above the budget where the array cannot be bought
    ways: NDArray[Any]  # int64 where all the ways together fit it, or else Python integers

    def score_sums(self) -> list[int]:
        """For each rank, its score summed over all the ways."""
        sums = []
        for scores in self.scores:
            least = int(scores.min())
            ways = np.zeros(scores.max() - least + 1, self.ways.dtype)
            np.add.at(ways, scores - least, self.ways)
            sums.append(sum(score * count for score, count in enumerate(ways.tolist(), least)))
        return sums


def check_listable(odds: Odds) -> None:
    if len(odds.span) > MAX_SCORES:
        raise InputError(
            f"its scores run from {odds.span[0]} to {odds.span[-1]}, and the arrays of at most "
            f"{MAX_SCORES} different scores can be built; {_ASK_INSTEAD}"
        )
    arrays = comb(len(odds.roll) + ABILITIES - 1, ABILITIES)
    if arrays * len(str(odds.all_ways)) > MAX_DIGITS:
        raise InputError(
            f"its {arrays:,} arrays need more than the limit of {MAX_DIGITS:,} digits; "
            f"{_ASK_INSTEAD}"
        )


def list_arrays(odds: Odds) -> Arrays:
    values = list(odds.roll)
    faces, ways = _sorted_rolls(odds)
    scores = np.array(values, np.int32)[faces]
    total = scores.sum(axis=0, dtype=np.int32)
    modifier_sum = _summed([modifier(score) for score in values], faces)
    cost = _summed([POINT_BUY_COSTS.get(score, POINT_BUY_BUDGET + 1) for score in values], faces)
    stands = odds.rule.allows(total, modifier_sum)
    for rank, floor in enumerate(odds.rule.floors):
        stands &= scores[rank] >= floor
    if stands.all():
        return Arrays(scores, total, modifier_sum, cost, ways)
    return Arrays(*(field[..., stands] for field in (scores, total, modifier_sum, cost, ways)))


def _summed(by_face: list[int], faces: NDArray[np.intp]) -> Integers:
    return np.asarray(np.array(by_face, np.int32)[faces].sum(axis=0, dtype=np.int32))


def _sorted_rolls(odds: Odds) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Every descending array of indexes into `odds.roll`, and its ways.

    Arrays grow a rank at a time: each is followed by every face up to its own last one. Every
    partial product counts some of the rolls, so none exceeds `all_ways`.
    """
    dtype = np.int64 if odds.all_ways <= BIGINT_MAX else object
    weights = np.array(list(odds.roll.values()), dtype)
    last = np.arange(len(weights))
    faces = last[np.newaxis]
    ways = weights
    run = np.ones_like(last)  # how many scores at the end are equal
    orders = np.ones_like(last)  # how many orders the scores before that run can come in
    for length in range(1, ABILITIES):
        followers = last + 1
        parent = np.repeat(np.arange(len(last)), followers)
        face = np.arange(len(parent)) - (followers.cumsum() - followers)[parent]
        same = face == last[parent]
        closed = orders * np.array([comb(length, size) for size in range(length + 1)])[run]
        orders = np.where(same, orders[parent], closed[parent])
        run = np.where(same, run[parent] + 1, 1)
        faces = np.vstack([faces[:, parent], face])
        ways = ways[parent] * weights[face]
        last = face
    return faces, ways * (orders * np.array(_endings(odds), dtype)[last, run - 1])


def _endings(odds: Odds) -> list[list[int]]:
    """By lowest score and its copies: ways to place the scores above, and to roll those dropped."""
    endings = []
    lower = 0
    for tied in odds.roll.values():
        endings.append(
            [
                comb(odds.rolls, above)
                * ways_to_finish(odds.rolls - above, ABILITIES - above, tied, lower)
                for above in reversed(range(ABILITIES))
            ]
        )
        lower += tied
    return endings
