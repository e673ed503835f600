"""Every sorted array of six scores that a method can give, and the ways to get each."""

from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.dice.long_integers import Integers, integer_type
from oddsbook.dice.pools.keeping import ways_to_finish
from oddsbook.dnd.rules import ABILITIES, POINT_BUY_COSTS, modifier
from oddsbook.dnd.sets import ScoreSets
from oddsbook.errors import InputError
from oddsbook.figures import digits

MAX_SCORES = 31  # 1,947,792 arrays
MAX_SCORE = 100_000
MAX_DIGITS = 100_000_000  # in the ways of all the arrays of one method
_NOT_FOR_SALE = -ABILITIES * max(POINT_BUY_COSTS.values())  # outweighs the other five


class Arrays(NamedTuple):
    """Arrays in ascending order. Every field but `scores` has the one axis, array."""

    scores: NDArray[np.int32]  # axes: rank (highest first), array
    total: NDArray[np.int32]
    modifier_sum: NDArray[np.int32]
    price: NDArray[np.int32]  # in point buy, and below 0 where a score is not for sale
    ways: Integers

    def score_sums(self) -> list[int]:
        """For each rank, its score summed over all the ways."""
        sums = []
        for scores in self.scores:
            least = int(scores.min())
            ways = np.zeros(scores.max() - least + 1, self.ways.dtype)
            np.add.at(ways, scores - least, self.ways)
            sums.append(sum(score * count for score, count in enumerate(ways.tolist(), least)))
        return sums


def check_listable(sets: ScoreSets) -> None:
    arrays = comb(len(sets.roll) + ABILITIES - 1, ABILITIES)
    if len(sets.roll) > MAX_SCORES:
        cause = f"its scores run from {min(sets.roll)} to {max(sets.roll)}, and the arrays of"
        cause += f" at most {MAX_SCORES} different scores can be built"
    elif max(map(abs, sets.roll)) > MAX_SCORE:
        cause = f"a score that is built may be at most {MAX_SCORE:,}"
    elif arrays * len(digits(sets.all_ways)) > MAX_DIGITS:
        cause = f"its {arrays:,} arrays need more than the limit of {MAX_DIGITS:,} digits"
    else:
        return
    raise InputError(f"{cause}; `oddsbook dnd odds` answers it without a build")


def list_arrays(sets: ScoreSets) -> Arrays:
    faces, ways = _sorted_rolls(sets)
    each_face = [(s, modifier(s), POINT_BUY_COSTS.get(s, _NOT_FOR_SALE)) for s in sets.roll]
    scores, *_ = by_rank = np.array(each_face, np.int32).T.take(faces, axis=1)
    total, modifier_sum, price = by_rank.sum(axis=1, dtype=np.int32)
    stands = sets.rule.allows(total, modifier_sum)
    for rank, floor in enumerate(sets.rule.floors):
        stands &= scores[rank] >= floor
    which = slice(None) if stands.all() else stands
    return Arrays(*(field[..., which] for field in (scores, total, modifier_sum, price, ways)))


def _sorted_rolls(sets: ScoreSets) -> tuple[NDArray[np.int8], Integers]:
    """Every descending array of indexes into `sets.roll` (axes: rank, array), and its ways.

    Arrays grow from their lowest score up. Each face in turn puts some copies of itself on top of
    the shorter arrays so far, in any of the places among their rolls and the dropped ones. Every
    partial product counts some of the rolls, so none exceeds `all_ways`.
    """
    dtype, dropped, lower = integer_type(sets.all_ways), sets.rolls - ABILITIES, 0
    # By length. At first there is only the array of no scores.
    faces = [np.empty((n, int(n == 0)), np.int8) for n in range(ABILITIES + 1)]
    ways: list[Integers] = [np.ones(int(n == 0), dtype) for n in range(ABILITIES + 1)]
    for face, tied in enumerate(sets.roll.values()):
        for length in range(ABILITIES, 0, -1):
            new_faces, new_ways = [faces[length]], [ways[length]]
            for copies in range(1, length + 1):
                below, rolled = length - copies, dropped + length
                places = comb(rolled, copies)
                if not below:  # the lowest kept face, which dropped scores may show too
                    places = ways_to_finish(rolled, copies, tied, lower)
                top = np.full((copies, len(ways[below])), face, np.int8)
                new_faces.append(np.concatenate([top, faces[below]]))
                new_ways.append(ways[below] * (places * tied**copies))
            faces[length], ways[length] = np.concatenate(new_faces, 1), np.concatenate(new_ways)
        lower += tied
    return faces[-1], ways[-1]
