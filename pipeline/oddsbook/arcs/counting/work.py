"""Estimates the work of a turn. Each limb of each total or hand that is scored is one step."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import comb, prod

import numpy as np

from oddsbook.arcs.counting import one_roll, rerolls
from oddsbook.arcs.counting.induction import DiceOnOffer
from oddsbook.arcs.counting.states import StateSpace
from oddsbook.arcs.dice import DIFFERENT_FACES, NO_DICE, Pool
from oddsbook.arcs.rules.battle import Battle
from oddsbook.dice.budget import Budget

PRODUCTS_PER_STEP = 150  # a matrix product does this many in the time of one ordinary step
CONTENDERS = 1 / 4  # the share of the pools with rerolls that floats leave to count exactly
TOTALS_LEFT = 1 / 2  # the share of the totals that floats leave, where there are no rerolls
BITS_PER_LIMB = 30  # a limb has from 15 bits to 60, by the size of the pool
BYTES_PER_CHOICE = 16  # a rank of 4 bytes, with the copies that sorting the rows makes

Firsts = Sequence[tuple[Battle, Pool | None]]  # each first battle, with its pool if that is given


def check_work(budget: Budget, spaces: Sequence[StateSpace], firsts: Firsts) -> None:
    """Refuse a turn past the budget. It has a space for each goal, and may have many starts."""
    work, advice, battles = "planning this battle", "", spaces[0].battles
    if battles > 1:
        work, advice = f"planning {battles} battles", "plan fewer"
        if spaces[0].rules.reroll_cards:
            work, advice = f"{work} with rerolls", f"{advice}, or leave out a reroll card"
    steps = sum(_turn_steps(space, firsts) for space in spaces)
    budget.check(work, steps=steps, memory=max(map(_memory, spaces)), advice=advice)


def reroll_steps(battle: Battle, only: Pool | None = None, bits: int = 0) -> float:
    """Of a first battle. Without rerolls, its work is too small to count."""
    rules = battle.rules
    legal = battle.legal_pools(only) if rules.reroll_cards else {}
    offers = (DiceOnOffer(pools, rules.reroll_limits(fleet)) for fleet, pools in legal.items())
    return sum(_size(offer)[0] for offer in offers) * _limbs(bits)


def _turn_steps(space: StateSpace, firsts: Firsts) -> float:
    steps, bits = 0.0, 0  # and the bits in the worth of a later state
    for fought in range(space.battles - 1, 0, -1):
        offers = list(_offers(space, fought))
        steps += sum(fights * _fight_steps(space, offer, _limbs(bits)) for offer, fights in offers)
        bits += max((_size(offer)[1] for offer, _ in offers), default=0)
    return steps + sum(reroll_steps(battle, only, bits) for battle, only in firsts)


def _memory(space: StateSpace) -> int:
    choices = space.ships.choices * space.enemy.choices * space.buildings.choices
    return choices * (space.most_discarded + 1) * (2 * space.key_states - 1) * BYTES_PER_CHOICE


def _offers(space: StateSpace, fought: int) -> Iterator[tuple[DiceOnOffer, int]]:
    """Each offer of dice in a battle, and a bound on the fights that have it."""
    openings = 1 + space.rules.number("railgun-arrays")
    by_raid = space.worth_a_battle(fought).sum(axis=(0, 2), dtype=np.int64)
    for most_raid in np.unique(space.most_raid).tolist():
        states = by_raid[space.most_raid == most_raid].sum(axis=0, dtype=np.int64)
        for ships in np.flatnonzero(states).tolist():
            yield DiceOnOffer.of(space, ships, most_raid), openings * int(states[ships])


def _fight_steps(space: StateSpace, offer: DiceOnOffer, limbs: int) -> float:
    if offer.limits:
        return _size(offer)[0] * (1 + limbs * CONTENDERS)
    totals: int = one_roll.pool_table(space.caps, offer.pools).totals.shape[1]
    return totals * (len(offer.pools) / PRODUCTS_PER_STEP + limbs * TOTALS_LEFT)


def _limbs(bits: int) -> int:
    """Of both parts of a score."""
    return 2 * (1 + bits // BITS_PER_LIMB)


@lru_cache(maxsize=256)
def _size(offer: DiceOnOffer) -> tuple[int, int]:
    """The hands that the offer scores, and the bits that its battle adds to a worth.

    A hand counts once for each pool, each card that keeps it, and each set of the other cards.
    """

    def kept(pool: Pool, most: Pool) -> int:
        kinds = zip(DIFFERENT_FACES, pool, most, strict=True)
        return prod(comb(n + f, f) - comb(n - up - 1 + f, f) for f, n, up in kinds)

    hands = 0
    for pool in offer.pools if offer.limits else ():
        cards = [kept(pool, most) for most in rerolls.within(offer.limits, pool).values()]
        hands += kept(pool, NO_DICE) + (sum(cards) << len(cards)) // 2
    return hands, max(rerolls.ways_to_roll(offer.limits, pool) for pool in offer.pools).bit_length()
