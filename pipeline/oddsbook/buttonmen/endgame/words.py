"""Moves in the words of the game, with dice as the site's log prints them."""

from collections.abc import Sequence

from oddsbook.buttonmen.attacks import is_shadow
from oddsbook.buttonmen.dice import Die
from oddsbook.buttonmen.endgame.moves import Attack

PASS = "pass"
ROUND_OVER = "round over"


def describe(attack: Attack, attackers: Sequence[Die], targets: Sequence[Die]) -> str:
    """The words for an attack by dice that show values. Like dice give the same words."""
    by, on = (" + ".join(sorted(map(str, dice))) for dice in (attackers, targets))
    match attack:
        case Attack.TRIP:
            return f"trip: {by} trips {on}"
        case Attack.SKILL:
            return f"skill: {by} take {on}"
        case Attack.SPEED:
            return f"speed: {by} takes {on}"
        case Attack.LONE:
            (die,) = attackers
            return f"{'shadow' if is_shadow(die, die.value or 0) else 'power'}: {by} takes {on}"
