"""What a die can do in an attack. Its value is a separate argument, for building tables."""

from typing import assert_never

from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.moves import Attack, Dice
from oddsbook.buttonmen.rules.rerolls import keeps_value, resized, rolls
from oddsbook.buttonmen.rules.rulebook import Spans, rule_of


def can_make(die: Die, attack: Attack) -> bool:
    """Whether the die's skills let it make such an attack, at some value."""
    rule = rule_of(die)
    if die.dizzy or attack in rule.never_makes:
        return False
    if attack is Attack.SHADOW:
        return bool(rule.shadow_when)
    return attack in (Attack.POWER, Attack.SKILL, *rule.makes)


def can_capture(die: Die, attack: Attack) -> bool:
    """Whether it can at some target. Any die can rush at a rush die."""
    return attack is Attack.RUSH or can_make(die, attack)


def is_shadow(die: Die, value: int) -> bool:
    """Whether the die makes shadow attacks in place of power attacks."""
    return any(holds(value) for holds in rule_of(die).shadow_when)


def is_warrior(die: Die) -> bool:
    """Whether the die is waiting to be brought in."""
    return rule_of(die).waits


def reach(die: Die, value: int, attack: Attack) -> Spans:
    """What the die counts as in a capture that its skills allow. The attackers must add up to what
    the targets show. A konstant 3 in a skill attack gives 3 to 3, and -3 to -3.
    """
    match attack:
        case Attack.POWER:
            return (range(0) if is_shadow(die, value) else range(value + 1),)
        case Attack.SHADOW:
            return (range(value, die.size + 1) if is_shadow(die, value) else range(0),)
        case Attack.SPEED | Attack.BERSERK | Attack.RUSH:
            return (range(value, value + 1),)
        case Attack.SKILL:
            spans: Spans = (range(value, value + 1),)
            for change in rule_of(die).counts_as:
                spans = change(die, value, spans)
            return spans
        case Attack.TRIP | Attack.BOOM | Attack.PASS:  # these do not depend on the values shown
            return ()
    assert_never(attack)


def sums(attack: Attack, attackers: Dice) -> set[int]:
    """What some dice that show values can add up to in a capture."""
    totals = {0}
    for die in attackers:
        spans = reach(die, die.shown, attack)
        totals = {total + amount for total in totals for span in spans for amount in span}
    return totals


def trip_succeeds(attacker_value: int, target_value: int) -> bool:
    """Whether the target falls, once both dice are rerolled."""
    return attacker_value >= target_value


def trip_can_succeed(attacker: Die, target: Die) -> bool:
    best = max(max(values) for _, values in trip_rolls(attacker))
    return trip_succeeds(best, min(min(values) for _, values in trip_rolls(target)))


def trip_rolls(die: Die) -> list[tuple[Die, dict[int, int]]]:
    """The equally likely sizes of a die in a trip, each with the ways to show each value."""
    if keeps_value(die):
        return [(die, {die.shown: 1})]
    return [(each, dict(rolls(each))) for each in resized(die)]
