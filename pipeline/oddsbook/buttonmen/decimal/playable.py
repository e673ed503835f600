"""Which dice the decimal solver plays: those that change only themselves, and stay one die.

This is read from the fields of each skill's `Rule`. So a new skill that uses only the fields below
is played with no change here, and any other is refused by name. A new field may be added to them if
it changes only what its own die hits, becomes or scores.
"""

from collections.abc import Iterable
from dataclasses import fields
from itertools import product

from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.moves import REROLL_THEIR_TARGET, Attack
from oddsbook.buttonmen.rules.rulebook import RULEBOOK, Rule
from oddsbook.errors import InputError

MAX_DICE = 10  # a side's skill attacks double with each die
CAPTURES = tuple(kind for kind in Attack if kind not in (*REROLL_THEIR_TARGET, Attack.PASS))

_PLAYED_FIELDS = {
    *("makes", "never_makes", "immune_to", "invites", "shadow_when", "counts_as"),
    *("needs_company", "needs_company_to_fall"),
    *("keeps_value", "swings_to", "steps_to", "picks_size", "shows_its_size", "rerolls_when_idle"),
    *("becomes", "lost_in_split", "extra_turn_when"),
    *("scores_its_value", "scores", "marks_captives"),
    *("left_out_of_initiative", "reacts_by_turning_down", "reacts_by_rerolling"),
}


class UnplayableError(InputError):
    """A question that the decimal solver has no method for, whatever the budget."""


def check_skills(dice: Iterable[Die]) -> None:
    if words := unplayed_skills(dice):
        raise UnplayableError(f"the decimal solver does not play {' or '.join(words)} dice")


def unplayed_skills(dice: Iterable[Die]) -> list[str]:
    skills = {skill for die in dice for skill in die.skills}
    return sorted(skill.word for skill in skills if not is_played(RULEBOOK[skill]))


def is_played(rule: Rule) -> bool:
    used = {field.name for field in fields(rule) if getattr(rule, field.name)}
    return (
        used <= _PLAYED_FIELDS
        and set(rule.makes) <= {*CAPTURES, Attack.TRIP}
        and set(rule.invites) <= {Attack.RUSH}
        and not _depends_on_captives(rule)
    )


def _depends_on_captives(rule: Rule) -> bool:
    """Whether what it becomes depends on what it takes, by trying it on some that differ."""
    d4, d6, d20 = Die((4,), value=1), Die((6,), value=3), Die((20,), value=20)
    return any(
        len({becomes(d6, attack, taken) for taken in ([d4], [d20], [d4, d6])}) > 1
        for becomes, attack in product(rule.becomes, CAPTURES)
    )
