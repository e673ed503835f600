"""Ranks the pools that an attacker may collect."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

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
    fleets = rules.fleets(battle, only)
    judges = {fleet: Judge.of(battle, rules, goal, fleet) for fleet in fleets}
    legal = {fleet: rules.legal_pools(fleet) if only is None else [only] for fleet in fleets}
    choices = _with_rerolls(judges, legal, track) if rules.rerolls else _one_roll(judges, legal)
    best: dict[Pool, Choice] = {}
    for choice in ranked(list(choices)):
        best.setdefault(choice.pool, choice)
    return list(best.values())


def ranked(choices: list[Choice]) -> list[Choice]:
    """By odds, then the fewest dice, then the fewest raid dice, then the fewest assault dice."""
    by_dice = sorted(choices, key=lambda choice: (choice.pool.dice, choice.pool[::-1]))
    return best_first(by_dice, lambda choice: choice.odds)


def _one_roll(judges: dict[Pieces, Judge], legal: dict[Pieces, list[Pool]]) -> Iterator[Choice]:
    for fleet, judge in judges.items():
        sums = one_roll.ways(judge), one_roll.hits_taken_sum(judge.rules), one_roll.out_of()
        by_pool = dict(zip(POOLS, np.transpose(sums).tolist(), strict=True))
        for pool in legal[fleet]:
            yield Choice(pool, fleet, Odds(*by_pool[pool]).after_hits(judge.rules.opening_hits))


def _with_rerolls(
    judges: dict[Pieces, Judge], legal: dict[Pieces, list[Pool]], track: Track
) -> Iterator[Choice]:
    for pool in track(sorted(set().union(*legal.values())), "pools"):
        plays = [Rerolls(judges[fleet], fleet, pool) for fleet in judges if pool in legal[fleet]]
        # One opening is nearly always at least as good whatever is rolled, which halves the work.
        plays.sort(key=lambda play: -play.met.sum())
        for index, play in enumerate(plays):
            if not any(earlier.covers(play) for earlier in plays[:index]):
                opening_hits = judges[play.fleet].rules.opening_hits
                yield Choice(pool, play.fleet, play.odds().after_hits(opening_hits))
