"""A move: one attack with all its choices made, or a pass."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from oddsbook.buttonmen.rules.dice import Die

Dice = Sequence[Die]


class Attack(StrEnum):
    POWER = "power"
    SHADOW = "shadow"
    SKILL = "skill"
    SPEED = "speed"
    BERSERK = "berserk"
    RUSH = "rush"
    TRIP = "trip"
    BOOM = "boom"
    PASS = "pass"


class Move(NamedTuple):
    """Dice go by place, from 0: targets among the opponent's, all others among the mover's."""

    attack: Attack
    attackers: tuple[int, ...] = ()
    targets: tuple[int, ...] = ()
    turbo: tuple[tuple[int, int], ...] = ()  # each turbo attacker, and the size it takes
    fire: tuple[tuple[int, int], ...] = ()  # each fire die turned down, and its new value

    def dice(self, mine: Dice, theirs: Dice) -> tuple[tuple[Die, ...], tuple[Die, ...]]:
        """The attackers and the targets themselves."""
        return tuple([mine[at] for at in self.attackers]), tuple(
            [theirs[at] for at in self.targets]
        )


PASS = Move(Attack.PASS)
