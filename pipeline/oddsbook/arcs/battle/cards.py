"""The cards that change a battle. To add one, write a function of the rules and list it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from oddsbook.arcs.battle.pieces import Battle, Pool
from oddsbook.arcs.battle.rules import Limit, Reroll, Rules
from oddsbook.arcs.dice import DICE_OF_A_KIND
from oddsbook.errors import InputError

RESOURCE_TYPES = 5
MAX_WEAPON_ICONS = 30  # far more than a player can hold

# The cards in play by name, each with its number if it takes one.
Cards = Mapping[str, int | None]


def committed(rules: Rules, battle: Battle, _: int) -> Rules:
    compulsory = Limit("Committed must collect its 2 extra dice", lambda pool: pool.dice >= 2)
    return replace(rules, extra_dice=rules.extra_dice + 2, limits=(*rules.limits, compulsory))


def gatekeepers(rules: Rules, battle: Battle, _: int) -> Rules:
    return replace(rules, extra_dice=rules.extra_dice + 2)


def wary(rules: Rules, battle: Battle, _: int) -> Rules:
    limit = Limit(
        "Wary, which comes with Tricky, collects no more assault dice than skirmish dice",
        lambda pool: pool.assault <= pool.skirmish,
    )
    return replace(rules, limits=(*rules.limits, limit))


def raider_exosuits(rules: Rules, battle: Battle, _: int) -> Rules:
    limit = Limit(
        "with no defending building here, Raider Exosuits allows only 1 raid die",
        lambda pool: pool.raid <= 1,
    )
    return replace(rules, raid_limit=limit) if rules.raid_limit else rules


def signal_breaker(rules: Rules, battle: Battle, _: int) -> Rules:
    return rules if battle.ships.damaged else replace(rules, ignored_intercepts=1)


def repair_drones(rules: Rules, battle: Battle, _: int) -> Rules:
    return replace(rules, repairs=1)


def skirmishers(rules: Rules, battle: Battle, weapon_icons: int) -> Rules:
    return _with(rules, Reroll("skirmishers", lambda fleet: Pool(skirmish=weapon_icons)))


def seeker_torpedoes(rules: Rules, battle: Battle, _: int) -> Rules:
    return _with(rules, Reroll("seeker-torpedoes", lambda fleet: Pool(assault=fleet.fresh)))


def tricky(rules: Rules, battle: Battle, resource_types: int) -> Rules:
    """Its leader is also Wary."""
    reroll = Reroll("tricky", lambda fleet: Pool(raid=resource_types))
    return _with(wary(rules, battle, 0), reroll)


def empaths_vision(rules: Rules, battle: Battle, _: int) -> Rules:
    any_dice = Pool(DICE_OF_A_KIND, DICE_OF_A_KIND, DICE_OF_A_KIND)
    return _with(rules, Reroll("empaths-vision", lambda fleet: any_dice))


def hidden_harbors(rules: Rules, battle: Battle, _: int) -> Rules:
    limit = Limit(
        "Hidden Harbors allows no raid dice while the defender has a fresh starport here",
        lambda pool: not pool.raid,
    )
    return replace(rules, raid_limit=limit) if battle.defender.starports.fresh else rules


def railgun_arrays(rules: Rules, battle: Battle, _: int) -> Rules:
    return replace(rules, opening_hits=1) if battle.defender.ships.fresh else rules


def mirror_plating(rules: Rules, battle: Battle, _: int) -> Rules:
    return replace(rules, assault_is_intercepted=True)


def irregular(rules: Rules, battle: Battle, hits: int) -> Rules:
    return replace(rules, intercept_hits=hits)


def _with(rules: Rules, reroll: Reroll) -> Rules:
    return replace(rules, rerolls=(*rules.rerolls, reroll))


class Card(NamedTuple):
    """A card's effect, and for one that takes a number, what that counts and how high it goes."""

    effect: Callable[[Rules, Battle, int], Rules]
    counts: str = ""
    most: int = 0


CARDS = {
    "committed": Card(committed),
    "gatekeepers": Card(gatekeepers),
    "wary": Card(wary),
    "raider-exosuits": Card(raider_exosuits),
    "signal-breaker": Card(signal_breaker),
    "repair-drones": Card(repair_drones),
    "skirmishers": Card(skirmishers, "Weapon icons", MAX_WEAPON_ICONS),
    "seeker-torpedoes": Card(seeker_torpedoes),
    "tricky": Card(tricky, "different resource types held", RESOURCE_TYPES),
    "empaths-vision": Card(empaths_vision),
    "hidden-harbors": Card(hidden_harbors),
    "railgun-arrays": Card(railgun_arrays),
    "mirror-plating": Card(mirror_plating),
    "irregular": Card(irregular, "hits of an intercept", MAX_WEAPON_ICONS),
}


def rules_with(battle: Battle, cards: Cards) -> Rules:
    """The rules of a battle with some cards in play."""
    for name, number in cards.items():
        _check(name, number)
    if "committed" in cards and {"wary", "tricky"} & cards.keys():
        raise InputError("Committed belongs to one leader, and Wary and Tricky to another")
    rules = Rules.against(battle.defender)
    for name, card in CARDS.items():
        if name in cards:
            rules = card.effect(rules, battle, cards[name] or 0)
    return rules


def _check(name: str, number: int | None) -> None:
    card = CARDS.get(name)
    if card is None:
        raise InputError(f"unknown card {name!r}: choose from {', '.join(CARDS)}")
    if card.counts and (number is None or not 0 <= number <= card.most):
        raise InputError(f"write {name}=N, where N is the {card.counts}, from 0 to {card.most}")
    if not card.counts and number is not None:
        raise InputError(f"the card {name} takes no number")
