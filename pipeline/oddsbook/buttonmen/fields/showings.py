"""What a die can do at each value that it may show, by the rules of attacks."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from math import lcm
from typing import NamedTuple

from oddsbook.buttonmen.rules import attacks
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.moves import Attack
from oddsbook.buttonmen.rules.rerolls import resized, rolls
from oddsbook.buttonmen.rules.rulebook import rule_of


class Showing(NamedTuple):
    """A die at one value, as a field of attack sees it. Sets of values are bit masks."""

    takes: int  # the values that it captures with no help
    adds: tuple[int, ...]  # what it can count as in a skill attack
    most: int  # the highest of those
    is_warrior: bool = False
    # These are left empty unless the side has a fire die, so that more showings are equal.
    raises: tuple[int, ...] = ()  # the values from which fire can raise its lone attacks
    headroom: int = 0  # how far fire can raise it: its size less its value
    lends: int | None = None  # how far it can be turned down, if it is a fire die


# Some showings of one die, with the ways to roll each.
Showings = Mapping[Showing, int]


class Circumstances(NamedTuple):
    """What the rest of its side means for a die."""

    is_reroll: bool = False
    skill_attacks: bool = True
    has_fire: bool = False


OPENING_ROLL = Circumstances()


@lru_cache(maxsize=4096)
def showings(die: Die, given: Circumstances = OPENING_ROLL) -> Showings:
    found: Counter[Showing] = Counter()
    for rolled, ways_to_show in _rolled(die, given.is_reroll):
        found.update(_showings(rolled, ways_to_show, given))
    return dict(found)


def is_fire(die: Die) -> bool:
    return rule_of(die).turns_down


def _rolled(die: Die, is_reroll: bool) -> list[tuple[Die, Mapping[int, int]]]:
    """Each size that the die may have, with the ways to show each value. All are equally likely."""
    if die.value is not None:
        return [(die, {die.value: 1})]
    if attacks.is_warrior(die):
        return [(die, {die.size: 1})]
    dice = resized(die) if is_reroll else (die,)
    common = lcm(*(rolls(each).out_of for each in dice))
    return [(each, _scaled(rolls(each), common // rolls(each).out_of)) for each in dice]


def _scaled(ways_to_show: Mapping[int, int], times: int) -> Mapping[int, int]:
    return {value: ways * times for value, ways in ways_to_show.items()}


def _showings(die: Die, ways_to_show: Mapping[int, int], given: Circumstances) -> Showings:
    adds_alone = given.skill_attacks and attacks.makes_skill_attack_alone(die)
    takes_its_value = attacks.can_make(die, Attack.SPEED) or attacks.can_make(die, Attack.BERSERK)
    is_warrior = attacks.is_warrior(die)
    found: dict[Showing, int] = {}
    for value, ways in ways_to_show.items():
        power = attacks.power_targets(die, value)
        adds = attacks.skill_values(die, value) if given.skill_attacks else ()
        takes = (1 << power.stop) - (1 << power.start) | takes_its_value << value
        for amount in adds if adds_alone else ():
            takes |= 1 << amount
        showing = Showing(takes & ~1, adds, max(adds, default=0), is_warrior)  # fields start at 1
        if given.has_fire:
            by_power = (value,) if power and not attacks.is_shadow(die, value) else ()
            showing = showing._replace(
                raises=by_power + (adds if adds_alone else ()),
                headroom=die.size - value,
                lends=attacks.fire_room(die, value) if is_fire(die) else None,
            )
        found[showing] = found.get(showing, 0) + ways
    return found
