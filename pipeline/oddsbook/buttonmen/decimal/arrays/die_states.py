"""Everything that one die can be during a round, numbered, and read from the rules model.

A die is either *shown*, with a size and a value, or *pending*: it has attacked, and is still to be
rolled or to have its size picked. So a mighty or a mood die is just a die with more states.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from math import lcm
from threading import Lock
from typing import NamedTuple

import numpy as np

from oddsbook.buttonmen.decimal.playable import CAPTURES
from oddsbook.buttonmen.rules import attacks, scoring
from oddsbook.buttonmen.rules.changes import turbo_sizes
from oddsbook.buttonmen.rules.dice import MAX_SIDES, Die
from oddsbook.buttonmen.rules.moves import Attack, Move
from oddsbook.buttonmen.rules.rerolls import is_restless, opening_roll
from oddsbook.buttonmen.rules.rulebook import Rule, rule_of, skills_that
from oddsbook.buttonmen.rules.turn import Branch, branches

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
# How a trip ends for its target: captured for so many half points, or missed and showing this.
TargetFate = int | Die


class DieStates:
    """The states of one die: those shown first, then those pending.

    A d2 has three: 0 shows 1, 1 shows 2, and 2 is to be rolled. `opening` has the ways for the
    first roll to leave it in each.
    """

    def __init__(self, die: Die, apart: int) -> None:
        self.die = die
        first = {Shown(die.showing(value)): ways for value, ways in opening_roll(die).items()}
        self.states = sorted(_reachable(rolling(first.items())), key=_in_order)
        self.number = {state: number for number, state in enumerate(self.states)}
        self.opening = {self.number[state]: ways for state, ways in first.items()}
        self.shown = [state.die for state in self.states if isinstance(state, Shown)]
        self._order = apart, len(self.states), str(die)
        # By shown state:
        self.again = np.array([s.again for s in self.states if isinstance(s, Shown)], np.bool_)
        self.values = np.array([each.shown for each in self.shown], np.int32)
        self.kept = np.array([scoring.if_kept(each) for each in self.shown], np.int64)

    def __lt__(self, other: "DieStates") -> bool:
        return self._order < other._order

    def showing(self, die: Die) -> int:
        """The number of the state in which a die of the position is."""
        return self.number[Shown(plain(die))]


def states_of(die: Die, apart: int = 0) -> DieStates:
    """Dice that play alike get the same object, whatever they show, unless numbered `apart`."""
    rule, die = rule_of(die), plain(die)
    die = die if rule.keeps_value or rule.shows_its_size else die.showing(None)
    with _ONE_AT_A_TIME:  # or two threads could each make their own
        return _states_of(die, apart)


_states_of = cache(DieStates)
_ONE_AT_A_TIME = Lock()


def plain(die: Die) -> Die:
    """The die without what has no effect on the round's play, so that more dice are alike."""
    rule = rule_of(die)
    choices = die.choices if rule.swings_to or rule.picks_size else ()
    skills = die.skills - skills_that(die, _ONLY_REACTS.__contains__)
    return Die(die.sides, skills, die.value, choices)


def as_rerolled(die: Die) -> Die:
    """The die with its value only if a reroll would keep that."""
    return die if rule_of(die).keeps_value else die.showing(None)


@lru_cache(maxsize=16_384)
def after_attacking(die: Die, attack: Attack, size: int | None = None) -> State:
    """What an attacker becomes. A turbo die with no size given is left to pick one."""
    if size is None and (sizes := turbo_sizes(die, attack, [die], [_BYSTANDER])):
        picks = [after_attacking(die.with_choice(each), attack, each) for each in sizes]
        return Picking(tuple(pick for pick in picks if not isinstance(pick, Picking)))
    move = Move(attack, (0,), (0,), () if size is None else ((0, size),))
    return _first_die(branches([die], [_BYSTANDER], move))


@lru_cache(maxsize=16_384)
def after_idling(die: Die) -> State:
    """What a die becomes when others of its side attack."""
    if not is_restless(die):
        return Shown(die)
    return _first_die(branches([die, _BYSTANDER], [_BYSTANDER], Move(Attack.POWER, (1,), (0,))))


@lru_cache(maxsize=1024)
def trip_outcomes(tripper: Die, target: Die) -> dict[TargetFate, dict[Shown, Fraction]]:
    """For each fate of the target, the chance of that together with each state of the trip die."""
    outcomes: dict[TargetFate, dict[Shown, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    for branch in branches([tripper], [target], Move(Attack.TRIP, (0,), (0,))):
        for [attacker], missed, chance in branch.outcomes():
            outcomes[missed[0] if missed else branch.banked][Shown(attacker, branch.again)] += (
                chance
            )
    return outcomes


def whole_ways(chances: Sequence[Fraction]) -> list[int]:
    """The smallest whole numbers in the same proportion."""
    out_of = lcm(*(chance.denominator for chance in chances))
    return [chance.numerator * (out_of // chance.denominator) for chance in chances]


def _first_die(ways_to_go: list[Branch]) -> Shown | Rolling:
    chances = []
    for branch in ways_to_go:
        die = branch.mine[0]
        [ways] = [roll.ways for roll in branch.rolls if roll.places == (0,)] or [{(die.shown,): 1}]
        each = branch.chance / sum(ways.values())
        chances += [(Shown(die.showing(v), branch.again), each * n) for (v,), n in ways.items()]
    return rolling(chances)


def rolling(chances: Iterable[tuple[Shown, Fraction | int]]) -> Shown | Rolling:
    totals: dict[Shown, Fraction] = {}
    for state, chance in chances:
        totals[state] = totals.get(state, Fraction()) + chance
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
    yield from (after_attacking(die, attack) for attack in CAPTURES if can_capture(die, attack))
    if is_restless(die):
        yield after_idling(die)
    for tripped, values in attacks.trip_rolls(die):
        yield from (Shown(tripped.showing(value)) for value in values)
    if attacks.can_make(die, Attack.TRIP):
        # What it may show after a hit, or after missing a 2, a 3 and so on, is the same for any
        # larger target. As afterstates, those means are taken once for all of its targets.
        larger = Die((min(die.size + 1, MAX_SIDES),))
        yield from (rolling(own.items()) for own in trip_outcomes(die, larger).values())


def can_capture(die: Die, attack: Attack) -> bool:
    """Whether it can at some target. Any die can rush at a rush die."""
    return attack is Attack.RUSH or attacks.can_make(die, attack)


def _in_order(state: State) -> tuple[object, ...]:
    if isinstance(state, Shown):
        return 0, state.again, state.die.sides, len(state.die.skills), state.die.value
    return (1,) if isinstance(state, Rolling) else (2,)
