"""A position: all that decides how the rest of a round can go."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.rerolls import rolls
from oddsbook.errors import InputError

MAX_LEAD = 10_000


class AttackSpecial(StrEnum):
    """The rules of particular buttons that bear on attacks."""

    NO_SKILL_ATTACKS = "makes no skill attacks"
    IMMUNE_TO_SKILL_ATTACKS = "immune to skill attacks"


Specials = frozenset[AttackSpecial]


@dataclass(frozen=True)
class Position:
    """`mine` are the dice of the side to move. `lead` is its score less the other's, dice in play
    included. `passed` says that the other side has just passed, so a pass now ends the round.
    """

    mine: tuple[Die, ...]
    theirs: tuple[Die, ...]
    lead: float = 0
    my_specials: Specials = frozenset()
    their_specials: Specials = frozenset()
    passed: bool = False

    def __post_init__(self) -> None:
        check_lead(self.lead)
        object.__setattr__(self, "mine", _showing(self.mine))
        object.__setattr__(self, "theirs", _showing(self.theirs))

    @property
    def is_over(self) -> bool:
        return not (self.mine and self.theirs)

    @property
    def skill_attacks(self) -> bool:
        """Whether the specials let the mover make skill attacks."""
        return makes_skill_attacks(self.my_specials, self.their_specials)

    def turned(self) -> "Position":
        """The same dice and score, with the other side to move."""
        specials = self.their_specials, self.my_specials
        return Position(self.theirs, self.mine, -self.lead, *specials, self.passed)


def makes_skill_attacks(own: Specials, other: Specials) -> bool:
    barred = AttackSpecial.NO_SKILL_ATTACKS in own
    return not barred and AttackSpecial.IMMUNE_TO_SKILL_ATTACKS not in other


def check_lead(lead: float) -> None:
    if not abs(lead) <= MAX_LEAD:
        raise InputError(f"the lead must be from {-MAX_LEAD} to {MAX_LEAD}, not {lead:g}")
    if (2 * lead) % 1:
        raise InputError(f"the lead must be in whole or half points, as in -1.5, not {lead}")


def _showing(dice: Iterable[Die]) -> tuple[Die, ...]:
    """Every die must have a value, but one that can roll nothing else need not state it."""
    return tuple([die if die.value is not None else die.showing(_only_value(die)) for die in dice])


def _only_value(die: Die) -> int:
    return die.size if len(rolls(die)) == 1 else die.shown
