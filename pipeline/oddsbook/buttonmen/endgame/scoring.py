"""The score, counted in half points so that it is a whole number."""

from collections.abc import Iterable

from oddsbook.buttonmen.dice import Die, Skill


def if_kept(die: Die) -> int:
    """What a die scores for its owner: half its size, or minus its size for poison."""
    if die.has(Skill.NULL):
        return 0
    return -2 * die.size if die.has(Skill.POISON) else die.size


def if_captured(die: Die, attackers: Iterable[Die]) -> int:
    """What a die scores for its captor: its size, or minus half its size for poison."""
    if any(involved.has(Skill.NULL) for involved in (die, *attackers)):
        return 0
    return -die.size if die.has(Skill.POISON) else 2 * die.size


def gain(die: Die, attackers: Iterable[Die] = ()) -> int:
    """How far a capture moves the lead. It is never further than with no null attacker."""
    return if_captured(die, attackers) + if_kept(die)
