"""Bounds the work of a turn before any of it is done.

Each limb of each total or hand that is scored counts as one step.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from oddsbook.arcs.dice import Pool
from oddsbook.arcs.one_battle import rerolls
from oddsbook.arcs.one_battle.one_roll import menu
from oddsbook.arcs.rules.battle import Battle
from oddsbook.arcs.turn.induction import Arsenal
from oddsbook.arcs.turn.theatre import Theatre
from oddsbook.dice.budget import Budget

PRODUCTS_PER_STEP = 50  # a matrix product does this many in the time of one ordinary step
CONTENDERS = 1 / 8  # the share of the pools with rerolls that a guess leaves to count exactly
BITS_PER_LIMB = 30  # a limb has from 15 bits to 60, by the size of the pool
BYTES_PER_CHOICE = 16  # a rank of 4 bytes, with the copies that sorting the rows makes


class Effort(NamedTuple):
    steps: float
    memory: float


def effort(theatre: Theatre, first_battles: Iterable[tuple[Battle, Pool | None]]) -> Effort:
    """Of the later battles, and of some first battles, each with one pool or with them all."""
    steps, bits = 0.0, 0
    for fought in range(theatre.battles - 1, 0, -1):
        in_use = list(_arsenals(theatre, fought))
        steps += sum(fights * _steps(theatre, arsenal, bits) for arsenal, fights in in_use)
        bits += max((_bits(arsenal) for arsenal, _ in in_use), default=0)
    steps += sum(reroll_steps(battle, only, bits) for battle, only in first_battles)
    choices = theatre.ships.choices * theatre.enemy.choices * theatre.buildings.choices
    return Effort(steps, choices * (2 * theatre.key_states - 1) * BYTES_PER_CHOICE)


def reroll_steps(battle: Battle, only: Pool | None, bits: int = 0) -> float:
    """Of a first battle. Without rerolls, its work is too small to count."""
    rules = battle.rules
    legal = battle.legal_pools(only) if rules.reroll_cards else {}
    return sum(_hands(Arsenal(legal[fleet], rules.reach(fleet))) for fleet in legal) * _limbs(bits)


def check_efforts(budget: Budget, theatre: Theatre, efforts: Sequence[Effort]) -> None:
    """Refuse turns like the theatre's, to be planned one after another, if past the budget."""
    work, advice = "planning this battle", ""
    if theatre.battles > 1:
        work, advice = f"planning {theatre.battles} battles", "plan fewer"
        if theatre.rules.reroll_cards:
            work, advice = f"{work} with rerolls", f"{advice}, or leave out a reroll card"
    steps, memory = zip(*efforts, strict=True)
    budget.check(work, steps=sum(steps), memory=max(memory), advice=advice)


def _arsenals(theatre: Theatre, fought: int) -> Iterable[tuple[Arsenal, int]]:
    """Each arsenal of a battle, and a bound on its fights."""
    openings = 1 + theatre.rules.number("railgun-arrays")
    by_raid = theatre.worth_a_battle(fought).sum(axis=0, dtype=np.int64)
    for most_raid in np.unique(theatre.most_raid).tolist():
        states = by_raid[theatre.most_raid == most_raid].sum(axis=0, dtype=np.int64)
        for ships in np.flatnonzero(states).tolist():
            yield Arsenal.of(theatre, ships, most_raid), openings * int(states[ships])


def _steps(theatre: Theatre, arsenal: Arsenal, bits: int) -> float:
    """The work of one fight, where the worth of a later state has so many bits."""
    if arsenal.reach:
        return _hands(arsenal) * (1 + _limbs(bits) * CONTENDERS)
    pools, totals = menu(theatre.lens, arsenal.pools).ways.shape
    return float(totals * (pools / PRODUCTS_PER_STEP + _limbs(bits)))


def _limbs(bits: int) -> int:
    """Of both parts of a score."""
    return 2 * (1 + bits // BITS_PER_LIMB)


@lru_cache(maxsize=256)
def _hands(arsenal: Arsenal) -> int:
    return sum(rerolls.hands_to_score(arsenal.reach, pool) for pool in arsenal.pools)


@lru_cache(maxsize=256)
def _bits(arsenal: Arsenal) -> int:
    return max(rerolls.out_of(arsenal.reach, pool) for pool in arsenal.pools).bit_length()
