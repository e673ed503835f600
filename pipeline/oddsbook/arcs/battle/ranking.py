"""Ranks the pools that an attacker may collect."""

from typing import NamedTuple

from oddsbook.arcs.battle import one_roll
from oddsbook.arcs.battle.goal import Goal, Judge
from oddsbook.arcs.battle.odds import Odds, best_first
from oddsbook.arcs.battle.pieces import POOLS, Battle, Pieces, Pool
from oddsbook.arcs.battle.rerolls import Rerolls
from oddsbook.arcs.battle.rules import Rules
from oddsbook.progress import Track, quietly


class Choice(NamedTuple):
    """A pool, the fleet that collects it once any opening hit is placed, and their odds."""

    pool: Pool
    fleet: Pieces
    odds: Odds


def rank_pools(
    battle: Battle, rules: Rules, goal: Goal, only: Pool | None = None, track: Track = quietly
) -> list[Choice]:
    """Every legal pool, or `only` one, best first. Each comes with its best opening."""
    choices = []
    for fleet in rules.fleets(battle, only):
        judge = Judge.of(battle, rules, goal, fleet)
        pools = rules.legal_pools(fleet) if only is None else [only]
        for pool, odds in zip(pools, _count(judge, fleet, pools, track), strict=True):
            choices.append(Choice(pool, fleet, odds.after_hits(rules.opening_hits)))
    best: dict[Pool, Choice] = {}
    for choice in ranked(choices):
        best.setdefault(choice.pool, choice)
    return list(best.values())


def ranked(choices: list[Choice]) -> list[Choice]:
    """By odds, then the fewest dice, then the fewest raid dice, then the fewest assault dice."""
    by_dice = sorted(choices, key=lambda choice: (choice.pool.dice, choice.pool[::-1]))
    return best_first(by_dice, lambda choice: choice.odds)


def _count(judge: Judge, fleet: Pieces, pools: list[Pool], track: Track) -> list[Odds]:
    if judge.rules.rerolls:
        return [Rerolls(judge, fleet, pool).odds() for pool in track(pools, "pools")]
    sums = one_roll.ways(judge), one_roll.hits_taken_sum(judge.rules), one_roll.out_of()
    by_pool = dict(zip(POOLS, zip(*(column.tolist() for column in sums), strict=True), strict=True))
    return [Odds(*by_pool[pool]) for pool in pools]
