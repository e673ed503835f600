"""Counts every pool at once, for a battle without rerolls.

A roll has two halves: its skirmish and assault dice, and its raid dice. Each half has a few
hundred totals that a goal can tell apart. With a verdict for each pair of totals, the ways of all
pools are the matrix product `first half @ verdicts @ second half`. The product runs in doubles,
which is exact: every partial sum is a whole number below 2**45.

Every answer follows the order of POOLS along its last axis.
"""

from collections.abc import Callable
from functools import cache, lru_cache, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.arcs.battle.goal import Judge, Rolls
from oddsbook.arcs.battle.pieces import KINDS, POOLS
from oddsbook.arcs.battle.rules import Rules
from oddsbook.arcs.dice import DICE_OF_A_KIND, FACES, Face
from oddsbook.dice.weights import weigh


@cache
def out_of() -> NDArray[np.int64]:
    sides = [sum(weigh(FACES[kind]).values()) for kind in KINDS]
    powers = (each ** np.arange(DICE_OF_A_KIND + 1, dtype=np.int64) for each in sides)
    return reduce(np.multiply.outer, powers).ravel()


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
        sums = first_ways.T @ (value(rolls, with_assault).astype(np.float64) @ raid_ways)
        return np.asarray(sums.reshape(*sums.shape[:-2], len(POOLS)), dtype=np.int64)

    if rules.assault_is_intercepted:
        return np.where([pool.assault > 0 for pool in POOLS], summed(True), summed(False))
    return summed(False)


class _Half(NamedTuple):
    totals: NDArray[np.int8]  # axes: symbol, total
    ways: NDArray[np.float64]  # axes: total, pool


@lru_cache(maxsize=1024)
def _half(kinds: tuple[str, ...], enough: Face) -> _Half:
    """Totals that differ only past `enough` count as one."""
    totals, counts = _all_totals(kinds)
    capped = np.minimum(totals, np.array(enough)[:, None])
    codes = np.ravel_multi_index(tuple(capped), capped.max(axis=1) + 1)
    order = codes.argsort()
    firsts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    return _Half(capped[:, order[firsts]].astype(np.int8), np.add.reduceat(counts[order], firsts))


@cache
def _all_totals(kinds: tuple[str, ...]) -> _Half:
    """Every total of every pool of some kinds. On a flattened grid, adding a face is a shift."""
    shape = 1 + DICE_OF_A_KIND * np.sum([np.max(FACES[kind], axis=0) for kind in kinds], axis=0)
    size = shape.prod()
    counts = np.eye(1, size)  # axes: pool, total
    for kind in reversed(kinds):
        weights = weigh(FACES[kind])
        shifts = np.ravel_multi_index(tuple(np.transpose(list(weights))), shape).tolist()
        by_dice = np.zeros((DICE_OF_A_KIND + 1, *counts.shape))
        by_dice[0] = counts
        for fewer, more in pairwise(by_dice):
            for shift, weight in zip(shifts, weights.values(), strict=True):
                more[:, shift:] += weight * fewer[:, : size - shift]
        counts = by_dice.reshape(-1, size)
    possible = np.flatnonzero(counts.any(axis=0))
    return _Half(np.array(np.unravel_index(possible, shape), dtype=np.int8), counts.T[possible])
