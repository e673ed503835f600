"""The dice that the decimal solver plays, and every state of each, read from the rules.

It plays dice that change only themselves, and stay one die. That is read from the fields of each
skill's `Rule`: a new skill that uses only `_PLAYED_FIELDS` is played with no change here, and any
other is refused by name.

A die is either *shown*, with a size and a value, or *pending*: it has attacked, and is still to be
rolled or to have its size picked. So a mighty or a mood die is just a die with more states.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from fractions import Fraction
from functools import cache, lru_cache
from math import lcm
from threading import Lock
from typing import NamedTuple

import numpy as np

from oddsbook.buttonmen.rules import attacks, scoring
from oddsbook.buttonmen.rules.changes import turbo_sizes
from oddsbook.buttonmen.rules.dice import MAX_SIDES, Die
from oddsbook.buttonmen.rules.moves import REROLL_THEIR_TARGET, Attack, Move
from oddsbook.buttonmen.rules.rerolls import is_restless, opening_roll
from oddsbook.buttonmen.rules.rulebook import RULEBOOK, Rule, rule_of, skills_that
from oddsbook.buttonmen.rules.turn import Branch, branches
from oddsbook.errors import InputError

MAX_DICE = 10  # a side's skill attacks double with each die
CAPTURES = tuple(kind for kind in Attack if kind not in (*REROLL_THEIR_TARGET, Attack.PASS))

# A new field belongs here if it changes only what its own die hits, becomes or scores.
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
    is_known = set(rule.makes) <= {*CAPTURES, Attack.TRIP} and set(rule.invites) <= {Attack.RUSH}
    return used <= _PLAYED_FIELDS and is_known


# What becomes of an attacker does not depend on the other dice, so any will do to ask the rules.
_BYSTANDER = Die((1,), value=1)
_ONLY_REACTS = Rule(reacts_by_turning_down=True), Rule(reacts_by_rerolling=True)


class Shown(NamedTuple):
    die: Die
    again: bool = False  # it has just rolled its owner an extra turn


class Rolling(NamedTuple):
    states: tuple[Shown, ...]
    ways: tuple[int, ...]


class Picking(NamedTuple):
    """A turbo die, whose owner picks among these before any die is rolled."""

    states: tuple["Shown | Rolling", ...]


State = Shown | Rolling | Picking
_DEPTHS = {Shown: 0, Rolling: 1, Picking: 2}  # the picks and rolls still to come
# How a trip ends for its target: captured for so many half points, or missed and showing this.
TargetFate = int | Die


class DieStates:
    """The states of one die: those shown first, then those pending.

    A d2 has three: 0 shows 1, 1 shows 2, and 2 is to be rolled. `opening` has the ways for the
    first roll to leave it in each.
    """

    def __init__(self, die: Die, apart: int) -> None:
        self.die, self.apart = die, apart
        first = {Shown(die.showing(value)): ways for value, ways in opening_roll(die).items()}
        self.states = sorted(_reachable(rolling(first.items())), key=_in_order)
        self.number = {state: number for number, state in enumerate(self.states)}
        self.opening = {self.number[state]: ways for state, ways in first.items()}
        self.shown = [state.die for state in self.states if isinstance(state, Shown)]
        self._order = apart, len(self.states), str(die)
        self.depths = np.array([_DEPTHS[type(state)] for state in self.states], np.int64)
        # By shown state:
        self.again = np.array([s.again for s in self.states if isinstance(s, Shown)], np.bool_)
        self.values = np.array([each.shown for each in self.shown], np.int32)
        self.kept = np.array([scoring.if_kept(each) for each in self.shown], np.int64)

    def __lt__(self, other: "DieStates") -> bool:
        return self._order < other._order

    def showing(self, die: Die) -> int:
        """The number of the state in which a die of the position is."""
        return self.number[Shown(plain(die))]

    def after_attacking(self, die: Die, attack: Attack, size: int | None = None) -> int:
        """The state of an attacker. A turbo die with no size given is left to pick one."""
        return self.number[_after_attacking(as_rerolled(die), attack, size)]

    def after_idling(self, state: int) -> int:
        """What a shown state becomes when others of its side attack."""
        die = self.shown[state]
        return self.number[_after_idling(as_rerolled(die))] if is_restless(die) else state


def states_of(die: Die, apart: int = 0) -> DieStates:
    """Dice that play alike get the same object, whatever they show.

    Those that react to initiative are numbered `apart` from 1, and so come last in their side.
    """
    rule, die = rule_of(die), plain(die)
    die = die if rule.keeps_value or rule.shows_its_size else die.showing(None)
    with _ONE_AT_A_TIME:  # or two threads could each make their own
        return _states_of(die, apart)


_states_of = cache(DieStates)
_ONE_AT_A_TIME = Lock()


def plain(die: Die) -> Die:
    """The die without what has no effect on the round's play, so that more dice are alike."""
    skills = die.skills - skills_that(die, _ONLY_REACTS.__contains__)
    return Die(die.sides, skills, die.value, die.choices if rule_of(die).uses_choice else ())


def as_rerolled(die: Die) -> Die:
    """The die with its value only if a reroll would keep that."""
    return die if rule_of(die).keeps_value else die.showing(None)


@lru_cache(maxsize=16_384)
def _after_attacking(die: Die, attack: Attack, size: int | None = None) -> State:
    if size is None and (sizes := turbo_sizes(die, attack, [die], [_BYSTANDER])):
        picks = [_after_attacking(die.with_choice(each), attack, each) for each in sizes]
        return Picking(tuple(pick for pick in picks if not isinstance(pick, Picking)))
    move = Move(attack, (0,), (0,), () if size is None else ((0, size),))
    return _first_die(branches([die], [_BYSTANDER], move))


@lru_cache(maxsize=16_384)
def _after_idling(die: Die) -> State:
    return _first_die(branches([die, _BYSTANDER], [_BYSTANDER], Move(Attack.POWER, (1,), (0,))))


@lru_cache(maxsize=1024)
def trip_outcomes(tripper: Die, target: Die) -> dict[TargetFate, dict[Shown, Fraction]]:
    """For each fate of the target, the chance of that together with each state of the trip die."""
    outcomes: dict[TargetFate, dict[Shown, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    for branch in branches([tripper], [target], Move(Attack.TRIP, (0,), (0,))):
        for [attacker], missed, chance in branch.outcomes():
            fate = missed[0] if missed else branch.banked
            outcomes[fate][Shown(attacker, branch.again)] += chance
    return outcomes


def whole_ways(chances: Sequence[Fraction]) -> list[int]:
    """The smallest whole numbers in the same proportion."""
    out_of = lcm(*(chance.denominator for chance in chances))
    return [chance.numerator * (out_of // chance.denominator) for chance in chances]


def _first_die(ways_to_go: list[Branch]) -> Shown | Rolling:
    return rolling(
        (Shown(mine[0], branch.again), chance)
        for branch in ways_to_go
        for mine, _, chance in branch.outcomes()
    )


def rolling(chances: Iterable[tuple[Shown, Fraction | int]]) -> Shown | Rolling:
    totals: dict[Shown, Fraction] = defaultdict(Fraction)
    for state, chance in chances:
        totals[state] += chance
    states = sorted(totals, key=_in_order)
    ways = whole_ways([totals[state] for state in states])
    return Rolling(tuple(states), tuple(ways)) if len(states) > 1 else states[0]


def _reachable(start: State) -> list[State]:
    found, followed = {start: None}, set()
    queue = [start]
    for state in queue:
        if not isinstance(state, Shown):
            following: Iterable[State] = state.states
        elif state.again:
            following = [Shown(state.die)]
        elif (die := as_rerolled(state.die)) not in followed:
            followed.add(die)
            following = _changes(die)
        else:
            continue
        for each in following:
            if each not in found:
                found[each] = None
                queue.append(each)
    return queue


def _changes(die: Die) -> Iterator[State]:
    yield from (_after_attacking(die, it) for it in CAPTURES if attacks.can_capture(die, it))
    if is_restless(die):
        yield _after_idling(die)
    for tripped, values in attacks.trip_rolls(die):
        yield from (Shown(tripped.showing(value)) for value in values)
    if attacks.can_make(die, Attack.TRIP):
        # What it may show after a hit, or after missing a 2, a 3 and so on, is the same for any
        # larger target. As afterstates, those means are taken once for all of its targets.
        larger = Die((min(die.size + 1, MAX_SIDES),))
        yield from (rolling(own.items()) for own in trip_outcomes(die, larger).values())


def _in_order(state: State) -> tuple[object, ...]:
    if isinstance(state, Shown):
        return 0, state.again, state.die.sides, len(state.die.skills), state.die.value
    return (_DEPTHS[type(state)],)
