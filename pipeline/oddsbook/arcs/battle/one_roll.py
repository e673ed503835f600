"""Counts every pool at once, for a battle without rerolls.

A roll has two halves: its skirmish and assault dice, and its raid dice. Each half has a few
hundred totals that a goal can tell apart. With a verdict for each pair of totals, the ways of all
pools are the matrix product `first half @ verdicts @ second half`. The product runs in doubles,
which is exact: every partial sum is a whole number below 2**45.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbook.arcs.battle.goal import Judge, Rolls
from oddsbook.arcs.battle.pieces import KINDS, POOLS
from oddsbook.arcs.battle.rules import Rules
from oddsbook.arcs.dice import DICE_OF_A_KIND, FACES, SYMBOLS, Face
from oddsbook.dice.weights import weigh


# Like the answers below, these follow the order of POOLS along their last axis.
@cache
def out_of() -> NDArray[np.int64]:
    sides = [sum(weigh(FACES[kind]).values()) for kind in KINDS]
    return np.asarray(np.prod(np.power(sides, np.array(POOLS, dtype=np.int64)), axis=1))


def ways(judge: Judge) -> NDArray[np.int64]:
    """The rolls that meet the goal."""
    return _sum_over_rolls(judge.met, judge.rules, judge.enough)


@lru_cache(maxsize=64)
def hits_taken_sum(rules: Rules) -> NDArray[np.int64]:
    def taken(rolls: Rolls, with_assault: bool) -> NDArray[Any]:
        return rules.hits_taken(rolls.self_hits, rolls.intercepts, with_assault)

    return _sum_over_rolls(taken, rules, rules.harmful)


def _sum_over_rolls(
    value: Callable[[Rolls, bool], NDArray[Any]], rules: Rules, enough: Face
) -> NDArray[np.int64]:
    first_totals, first_ways = _half(("skirmish", "assault"), enough)
    raid_totals, raid_ways = _half(("raid",), enough)
    rolls = Rolls(*(first_totals[:, :, None] + raid_totals[:, None, :]))

    def summed(with_assault: bool) -> NDArray[np.int64]:
        sums = first_ways @ (value(rolls, with_assault).astype(np.float64) @ raid_ways.T)
        return np.asarray(sums.reshape(*sums.shape[:-2], len(POOLS)), dtype=np.int64)

    if rules.assault_is_intercepted:
        return np.where([pool.assault > 0 for pool in POOLS], summed(True), summed(False))
    return summed(False)


@lru_cache(maxsize=1024)
def _half(kinds: tuple[str, ...], enough: Face) -> tuple[NDArray[np.int8], NDArray[np.float64]]:
    """Totals capped at `enough` (axes: symbol, total), and their ways (axes: pool, total)."""
    counts = _all_totals(kinds)
    for axis, cap in enumerate(enough, start=1):
        if cap + 1 < counts.shape[axis]:
            counts = np.add.reduceat(counts, range(cap + 1), axis=axis)
    possible = counts.any(axis=0)
    return np.array(np.nonzero(possible), dtype=np.int8), counts[:, possible]


@cache
def _all_totals(kinds: tuple[str, ...]) -> NDArray[np.float64]:
    """The ways of every pool of some kinds. Axes: pool, then the amount of each symbol."""
    most = DICE_OF_A_KIND * sum(np.max(FACES[kind], axis=0) for kind in kinds)
    shape = tuple(np.broadcast_to(most + 1, len(SYMBOLS)).tolist())
    size = prod(shape)
    counts = np.eye(1, size)  # axes: pool, the symbols flattened
    for kind in reversed(kinds):
        shifts = {
            int(np.ravel_multi_index(face, shape)): weight
            for face, weight in weigh(FACES[kind]).items()
        }
        by_dice = np.zeros((DICE_OF_A_KIND + 1, *counts.shape))
        by_dice[0] = counts
        for dice in range(DICE_OF_A_KIND):
            for shift, weight in shifts.items():
                by_dice[dice + 1, :, shift:] += weight * by_dice[dice, :, : size - shift]
        counts = by_dice.reshape(-1, size)
    return counts.reshape(-1, *shape)
