"""The score, counted in half points so that it is a whole number."""

from collections.abc import Iterable, Sequence

from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.position import Position
from oddsbook.buttonmen.rules.rounds import Stakes
from oddsbook.buttonmen.rules.rulebook import Points, rule_of, skills_that


def if_kept(die: Die) -> int:
    """What a die scores for its owner: half its size, if it is a regular die."""
    return _points(die).if_kept


def if_captured(die: Die, attackers: Iterable[Die] = ()) -> int:
    """What a die scores for its captor: its size, if it is a regular die."""
    return _points(_as_captive(die, attackers)).if_captured


def is_scored_by_value(die: Die, attackers: Iterable[Die]) -> bool:
    return rule_of(_as_captive(die, attackers)).scores_its_value


def kept_lead(mine: Iterable[Die], theirs: Iterable[Die]) -> int:
    """The part of my lead that comes from the dice in play."""
    return sum(map(if_kept, mine)) - sum(map(if_kept, theirs))


def opening_score(dice: Iterable[Die]) -> float:
    """A side's score while nothing has been captured, in whole points as the site shows it."""
    return sum(map(if_kept, dice)) / 2


def banked(position: Position) -> int:
    """The part of the mover's lead that comes from captured dice, and so can never change."""
    return int(2 * position.lead) - kept_lead(position.mine, position.theirs)


def stakes(faces: Sequence[Die], captors: Sequence[Die] = ()) -> Stakes:
    """The stakes of a die that can become any of `faces`, and be kept or captured.

    Null overrides value, so several captors do nothing that one of them would not. Where they are
    not named, the die may also end up scoring nothing.
    """
    lives = 2 if any(rule_of(face).comes_back for face in faces) else 1
    losses = [if_captured(face, [captor]) for face in faces for captor in captors]
    losses = losses or [0, *map(if_captured, faces)]
    ends = [*map(if_kept, faces), *(-lives * loss for loss in losses)]
    return min(ends), max(ends)


def _as_captive(die: Die, attackers: Iterable[Die]) -> Die:
    """The die with the skills that its captors pass on to it."""
    marks = [skills_that(attacker, lambda rule: rule.marks_captives) for attacker in attackers]
    return die.with_skills(die.skills.union(*marks)) if any(marks) else die


def _points(die: Die) -> Points:
    rule = rule_of(die)
    worth = die.shown if rule.scores_its_value else die.size
    points = Points(if_kept=worth, if_captured=2 * worth)
    for change in rule.scores:
        points = change(points)
    return points
