"""The best pool of many battles without cards, sharing the work between those that are alike."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from oddsbook.arcs.battle import one_roll
from oddsbook.arcs.battle.goal import Goal, Judge, bars, standings
from oddsbook.arcs.battle.odds import Odds
from oddsbook.arcs.battle.pieces import POOLS, Defender, Pieces
from oddsbook.arcs.battle.ranking import Choice, ranked
from oddsbook.arcs.battle.rules import Rules

# A best pool, as its index in POOLS and the fields of its Odds.
BEST = np.dtype([("pool", np.int16), *((field, np.int64) for field in Odds._fields)])


def best_pools(
    attackers: Sequence[Pieces], defenders: Sequence[Defender], goal: Goal
) -> NDArray[np.void]:
    """The first pool of each battle's ranking. Axes: attacker, defender."""
    every = [standings(goal, ships, ships, repairs=0) for ships in attackers]
    distinct, which = np.unique(every, axis=0, return_inverse=True)
    known: dict[object, NDArray[np.void]] = {}
    columns = []
    for defender in defenders:
        judge = Judge(Rules.against(defender), goal.keys, distinct, bars(goal, defender))
        alike = judge.rules, judge.bars.shape, judge.bars.tobytes()
        if alike not in known:
            known[alike] = _best(one_roll.ways(judge)[which], judge.rules, tuple(attackers))
        columns.append(known[alike])
    return np.stack(columns, axis=1)


def _best(ways: NDArray[np.int64], rules: Rules, attackers: tuple[Pieces, ...]) -> NDArray[np.void]:
    """Each attacker's best, given the ways of every pool. Axes: attacker, pool."""
    out_of, order = one_roll.out_of(), _tie_order(rules)
    chances = np.where(_legal(rules, attackers), ways * (out_of.max() // out_of), -1)
    pool = order[chances[:, order].argmax(axis=1)]
    won = ways[np.arange(len(attackers)), pool]
    fields = [pool, won, one_roll.hits_taken_sum(rules)[pool], out_of[pool]]
    return np.asarray(np.rec.fromarrays(fields, dtype=BEST))


@lru_cache(maxsize=64)
def _tie_order(rules: Rules) -> NDArray[np.intp]:
    """The pools as they would rank if all had the same chance."""
    risks = zip(one_roll.hits_taken_sum(rules).tolist(), one_roll.out_of().tolist(), strict=True)
    tied = [Choice(pool, Pieces(), Odds(0, *risk)) for pool, risk in zip(POOLS, risks, strict=True)]
    return np.array([POOLS.index(choice.pool) for choice in ranked(tied)])


@lru_cache(maxsize=64)
def _legal(rules: Rules, attackers: tuple[Pieces, ...]) -> NDArray[np.bool_]:
    """Axes: attacker, pool. Without cards, only the number of ships matters."""
    numbers = [ships.number for ships in attackers]
    allowed = (set(rules.legal_pools(Pieces(fresh=number))) for number in range(max(numbers) + 1))
    return np.array([[pool in pools for pool in POOLS] for pools in allowed])[numbers]
