"""What may become of each die in a turn, once the attack itself has gone one way."""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from oddsbook.buttonmen.rules import changes
from oddsbook.buttonmen.rules.clashes import Clash
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.moves import Attack, Dice, Move
from oddsbook.buttonmen.rules.rerolls import earns_a_turn, is_restless, keeps_value, resized, rolls
from oddsbook.buttonmen.rules.rulebook import rule_of, without


class Fate(NamedTuple):
    """A die that keeps its value, unless it shows one of `ways` or what it rolled in a trip."""

    die: Die
    ways: Mapping[int, int] | None = None
    chance: Fraction | int = 1
    again: bool = False  # whether its roll earns an extra turn
    tripped: bool = False


# The fates of one die, whose chances add up to 1.
Fates = list[Fate]


def of_attacker(place: int, move: Move, clash: Clash) -> list[Fates]:
    """It leaves one die, or two if it splits, or none if it was a boom."""
    if move.attack is Attack.BOOM:
        return []
    attacker = clash.attackers[move.attackers.index(place)]
    split = changes.splits(clash.attackers, clash.targets)
    dice, is_new, swings = changes.changed(attacker, move.attack, clash.captured, split=split)
    if keeps_value(dice[0]) and not is_new:
        return [[Fate(dice[0])]]
    if move.attack is Attack.TRIP:  # it has been resized and rolled already
        return [_attacking_roll([die]) if is_new else [Fate(die, tripped=True)] for die in dice]
    if (size := dict(move.turbo).get(place)) is not None:
        dice = (dice[0].with_choice(size),)
    at_full = rule_of(attacker).twin_attacks_at_full and len(attacker.sides) == 2 and not is_new
    return [_attacking_roll(resized(die, swing=swings), at_full=at_full) for die in dice]


def of_bystander(die: Die, place: int, move: Move) -> list[Fates]:
    """One of the mover's dice that did not attack."""
    if is_restless(die) and move.attack is not Attack.PASS:
        return [_roll(resized(die))]
    if (value := dict(move.fire).get(place)) is not None and len(die.sides) == 1:
        return [[Fate(die.showing(None), ways={value: 1})]]  # whereas a twin springs back
    return [[Fate(die)]]


def of_target(die: Die, move: Move, clash: Clash) -> list[Fates]:
    if clash.captures:
        calmer = without(die, lambda rule: rule.comes_back)
        return [_roll([calmer])] if rule_of(die).comes_back else []
    if move.attack is Attack.TRIP:
        stable = without(die, lambda rule: rule.splits_attacker)
        return [[Fate(stable, tripped=not keeps_value(die))]]
    return [[Fate(die)] if keeps_value(die) else _roll(resized(die))]


def _roll(sizes: Dice) -> Fates:
    """A roll at any one of some equally likely sizes."""
    return [Fate(die.showing(None), rolls(die), Fraction(1, len(sizes))) for die in sizes]


def _attacking_roll(sizes: Dice, *, at_full: bool = False) -> Fates:
    """The same, with the values that earn an extra turn set apart from the others."""
    fates = []
    for die in sizes:
        ways: Mapping[int, int] = {die.size: 1} if at_full else rolls(die)
        parts: dict[bool, dict[int, int]] = defaultdict(dict)
        for value, count in ways.items():
            parts[earns_a_turn(die, value)][value] = count
        for again, part in parts.items():
            chance = Fraction(sum(part.values()), sum(ways.values()) * len(sizes))
            fates.append(Fate(die.showing(None), part, chance, again))
    return fates
