"""Battles as dictionaries: how to draw them at random, and how to put them to the package."""

from fractions import Fraction

from hypothesis import strategies as st

from oddsbook.arcs.battle.cards import CARDS, rules_with
from oddsbook.arcs.battle.goal import Goal
from oddsbook.arcs.battle.pieces import Battle, Defender, Pieces, Pool
from oddsbook.arcs.battle.ranking import rank_pools

REROLL_CARDS = ("skirmishers", "seeker-torpedoes", "tricky", "empaths-vision")
OTHER_CARDS = tuple(name for name in CARDS if name not in REROLL_CARDS)


def set_up(case):
    ships, *defending = (
        Pieces(*case.get(pieces, ())) for pieces in ("ships", "enemy", "cities", "starports")
    )
    battle = Battle(ships, Defender(*defending, case.get("no_buildings", False)))
    cards = {name: None if n is True else n for name, n in case.get("cards", {}).items()}
    return battle, rules_with(battle, cards), Goal(**case["goal"])


def rank(case, only=None):
    return rank_pools(*set_up(case), only and Pool(*only))


def score(odds):
    return Fraction(odds.ways, odds.out_of), Fraction(-odds.hits_taken_sum, odds.out_of)


def _pieces(fewest, most):
    return st.sampled_from(
        [(fresh, n - fresh) for n in range(most, fewest - 1, -1) for fresh in range(n, -1, -1)]
    )


GOALS = st.fixed_dictionaries(
    {},
    optional={
        "clear": st.just(True),
        "control": st.just(True),
        "keys": st.integers(1, 2),
        "trophies": st.integers(1, 3),
        "no_outrage": st.just(True),
        "max_losses": st.integers(0, 2),
    },
).filter(lambda goal: 0 < len(goal) <= 3)


@st.composite
def battles(draw, most_dice, reroll_cards=0):
    names = draw(st.sets(st.sampled_from(OTHER_CARDS), max_size=4))
    names |= set(draw(st.permutations(REROLL_CARDS))[:reroll_cards])
    if {"wary", "tricky"} & names or {"committed", "gatekeepers"} <= names:
        names -= {"committed"}
    if most_dice <= 2:
        names -= {"committed", "gatekeepers"}
    extra_dice = 2 * len({"committed", "gatekeepers"} & names)
    cities, starports = draw(_pieces(0, 2)), draw(_pieces(0, 1))
    unbuilt = not sum(cities + starports)
    return {
        "ships": draw(_pieces(1, most_dice - extra_dice)),
        "enemy": draw(_pieces(int(unbuilt), 3)),
        "cities": cities,
        "starports": starports,
        "no_buildings": unbuilt and draw(st.booleans()),
        "cards": {
            name: draw(st.integers(0, 3)) if CARDS[name].counts else True for name in sorted(names)
        },
        "goal": draw(GOALS),
    }
