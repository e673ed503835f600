"""Arrays of exact scores, too long for one int64, that numpy can still add and compare.

A score is a pair of whole numbers: ways to meet the goal, and hits taken. The first axis holds
its limbs, the least significant first, with the hits negated so that a higher score is better:

    narrow: -hits, ways
    wide:   -hits low, -hits high, ways low, ways high

Sums and multiples work limb by limb. One reroll multiplies by at most 2**6 * 6**12 < 2**38, so a
low limb of 25 bits needs its carry only afterwards. A high limb stays below 2**56: a score is out
of at most 2**12 * 6**24 < 2**75 before the first roll, and a roll deals under 2**6 hits.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbook.dice.quotients import BIGINT_MAX

Scores = NDArray[np.int64]

LOW_BITS = 25
_NARROW = 2


def narrow(met: NDArray[np.bool_], hits_taken: NDArray[Any]) -> Scores:
    return np.stack(np.broadcast_arrays(-hits_taken.astype(np.int64), met))


def with_room(scores: Scores, largest: int) -> Scores:
    """The same scores, wide if the numbers to come would not fit otherwise."""
    if largest <= BIGINT_MAX or len(scores) > _NARROW:
        return scores
    wide = np.zeros((2 * _NARROW, *scores.shape[1:]), dtype=np.int64)
    wide[::2] = scores
    carry(wide)
    return wide


def carry(scores: Scores) -> None:
    """Bring the low limbs back within their bits, in place. Comparing needs that."""
    if len(scores) > _NARROW:
        scores[1::2] += scores[::2] >> LOW_BITS
        scores[::2] &= (1 << LOW_BITS) - 1


def better(first: Scores, second: Scores) -> Scores:
    # Being ahead on the lower limbs settles a tie in the next one, and nothing more.
    ahead = first[0] > second[0]
    for limb in range(1, len(first)):
        ahead = first[limb] + ahead > second[limb]
    return np.where(ahead, first, second)


def whole(limbs: NDArray[Any]) -> tuple[int, int]:
    """The ways and the hits of one score."""
    numbers = limbs.tolist()
    if len(numbers) > _NARROW:
        numbers = [low + (high << LOW_BITS) for low, high in (numbers[:2], numbers[2:])]
    return numbers[1], -numbers[0]
