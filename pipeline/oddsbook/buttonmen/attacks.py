"""The attack rules. Each takes the value that a die shows apart from the die itself."""

from bisect import bisect_right
from itertools import accumulate

from oddsbook.buttonmen.dice import Die, Skill, total_ways

_NOTHING = range(0)


def is_shadow(die: Die, value: int) -> bool:
    """Whether the die makes shadow attacks in place of power attacks."""
    return die.has(Skill.SHADOW) or (die.has(Skill.QUEER) and value % 2 == 1)


def power_targets(die: Die, value: int) -> range:
    """The values that the die takes by power attack, or by the shadow attack that replaces it."""
    if die.has(Skill.STEALTH):
        return _NOTHING
    if is_shadow(die, value):
        return range(value, die.size + 1)
    return _NOTHING if die.has(Skill.KONSTANT) else range(value + 1)


def skill_values(die: Die, value: int) -> tuple[int, ...]:
    """What the die can count as in a skill attack."""
    if die.has(Skill.BERSERK):
        return ()
    added = tuple(range(die.minimum if die.has(Skill.STINGER) else value, value + 1))
    return (*added, *(-amount for amount in added)) if die.has(Skill.KONSTANT) else added


def makes_skill_attack_alone(die: Die) -> bool:
    return not die.has(Skill.BERSERK, Skill.KONSTANT, Skill.STEALTH)


def makes_speed_attack(die: Die) -> bool:
    """Whether the die can take one or more dice that sum to its value."""
    return die.has(Skill.SPEED, Skill.BERSERK) and not die.has(Skill.STEALTH)


def falls_to_one_die(target: Die) -> bool:
    """A stealth die falls only to a skill attack by two dice or more."""
    return not target.has(Skill.STEALTH)


def lone_targets(die: Die, value: int) -> set[int]:
    """The values that the die takes with no help, by any attack but trip."""
    targets = set(power_targets(die, value))
    if makes_skill_attack_alone(die):
        targets.update(skill_values(die, value))
    if makes_speed_attack(die):
        targets.add(value)
    return targets


def trip_succeeds(attacker_value: int, target_value: int) -> bool:
    """Whether the target falls, once both dice are rerolled."""
    return attacker_value >= target_value


def can_trip(attacker: Die, target: Die) -> bool:
    """A trip is legal if it can succeed, and neither die is a stealth die."""
    return (
        attacker.has(Skill.TRIP)
        and not attacker.has(Skill.STEALTH)
        and falls_to_one_die(target)
        and trip_succeeds(attacker.size, target.rolls[0][0])
    )


def trip_chance(attacker: Die, target: Die) -> tuple[int, int]:
    """The ways for a trip to succeed, and the ways to reroll both dice."""
    values, weights = zip(*target.rolls, strict=True)
    at_most = [0, *accumulate(weights)]
    ways = sum(weight * at_most[bisect_right(values, value)] for value, weight in attacker.rolls)
    return ways, total_ways(attacker.rolls, target.rolls)
