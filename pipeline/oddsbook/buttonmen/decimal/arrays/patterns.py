"""The attacks that a side can try, and what each one hits from each roll, read from the rules.

A *pattern* is a kind of attack with a *role* for each die, but no target yet. From a given roll it
hits one range of *numbers*: a target's value, or the sum of several targets' values.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.decimal.arrays.die_states import (
    DieStates,
    after_attacking,
    after_idling,
    as_rerolled,
    can_capture,
)
from oddsbook.buttonmen.decimal.arrays.sides import Side, SideStates
from oddsbook.buttonmen.decimal.fixed_point import Flags, Int32s
from oddsbook.buttonmen.decimal.playable import CAPTURES
from oddsbook.buttonmen.rules import attacks, scoring
from oddsbook.buttonmen.rules.changes import turbo_sizes
from oddsbook.buttonmen.rules.dice import MAX_SIDES, Die
from oddsbook.buttonmen.rules.legal import all_hits, attacks_between, may_attack, span_ends
from oddsbook.buttonmen.rules.moves import Attack, Places
from oddsbook.buttonmen.rules.rerolls import is_restless
from oddsbook.buttonmen.rules.rulebook import Spans

HIGHEST = 2 * MAX_SIDES  # no die shows more

Patterns = tuple[int, ...]  # some of a side's, by their index


class Role(NamedTuple):
    """What one die does in an attack. A d2 in a power attack counts for 0 to 1 or for 0 to 2, and
    is then in state 2, to be rolled. So its `effects` are [[0, 0], [1, 2], [2, 2]].
    """

    attack: Attack
    die: Die  # as the rules are to judge it
    effects: NDArray[np.int16]  # [the least it counts for, the most, its next state; shown state]


@lru_cache(maxsize=512)
def roles_of(die: DieStates) -> list[Role]:
    """First what it does while others attack, and then each role that it can take itself."""
    blanks = [as_rerolled(each) for each in die.shown]
    idle = [
        die.number[after_idling(blank)] if is_restless(blank) else state
        for state, blank in enumerate(blanks)
    ]
    roles = _roles(Attack.PASS, die.die, [(range(1),)] * len(idle), idle)
    for attack in CAPTURES:
        if not (able := [each for each in blanks if can_capture(each, attack)]):
            continue
        becomes = {each: die.number[after_attacking(each, attack)] for each in set(able)}
        spans = [
            attacks.reach(each, each.shown, attack) if can_capture(each, attack) else ()
            for each in die.shown
        ]
        roles += _roles(attack, able[0], spans, [becomes.get(each, 0) for each in blanks])
    return roles + list(_trips(blanks))


def _trips(blanks: list[Die]) -> Iterator[Role]:
    """A trip can name any number. Its die is left in state 0, for the trip's table to fill in."""
    trippers: dict[Die, set[Die]] = defaultdict(set)
    for die in dict.fromkeys(blanks):
        if attacks.can_make(die, Attack.TRIP):
            sizes = turbo_sizes(die, Attack.TRIP, [die], [])
            for tripper in [die.with_choice(size) for size in sizes] or [die]:
                trippers[tripper].add(die)
    for tripper, before in trippers.items():
        spans = [(range(HIGHEST + 1),) if die in before else () for die in blanks]
        yield from _roles(Attack.TRIP, tripper, spans, [0] * len(blanks))


def _roles(attack: Attack, die: Die, spans: Sequence[Spans], after: list[int]) -> list[Role]:
    """One for each span. A konstant die has two in a skill attack: added, and subtracted."""
    return [Role(attack, die, np.array([*ends, after], np.int16)) for ends in span_ends(spans)]


@lru_cache(maxsize=16_384)
def roles_alone(die: DieStates, targets: tuple[Die, ...]) -> set[int]:
    """Which of its roles it may take alone, less those whose captures another makes as well."""
    roles, chosen = roles_of(die), set[int]()
    for index, role in enumerate(roles):
        if role.attack not in attacks_between([role.die], targets):
            continue
        if role.attack is Attack.TRIP:
            is_worth_it = attacks.can_trip(role.die, targets[0])
        else:
            is_worth_it = not any(_covers(roles[each], role) for each in chosen)
        if is_worth_it:
            chosen.add(index)
    return chosen


def _covers(wider: Role, role: Role) -> bool:
    (least, most, result), (low, high, after) = wider.effects, role.effects
    is_within = (low > high) | ((least <= low) & (high <= most))
    return bool((is_within & (result == after)).all())


class Tripper(NamedTuple):
    """A trip die at the size it trips with. Like dice all use the place of the first."""

    place: int
    die: Die


class AttackPatterns:
    """All of a side's. `roles` is by [pattern, die], with 0 for a die that takes no part."""

    def __init__(self, side: Side, skill_attacks: bool) -> None:
        self.side = side
        roles = [roles_of(die) for die in side.dice]
        alone = [
            tuple(index if place == at else 0 for place in range(len(side)))
            for at, own in enumerate(roles)
            for index, role in enumerate(own)
            if role.attack not in (Attack.PASS, Attack.SKILL)
        ]
        adding = [[0] + [i for i, r in enumerate(own) if r.attack is Attack.SKILL] for own in roles]
        every = alone + (list(product(*adding))[1:] if skill_attacks else [])
        self.roles = np.array(every, np.int32).reshape(len(every), len(side))
        self._attackers = [
            {place: index for place, index in enumerate(each) if index} for each in every
        ]
        self.against = cache(self._against)

    def using(self, place: int, patterns: Patterns) -> tuple[Patterns, Patterns]:
        """Those in which this die attacks, and the others."""
        used = tuple([each for each in patterns if place in self._attackers[each]])
        return used, tuple([each for each in patterns if place not in self._attackers[each]])

    def _against(self, targets: tuple[Die, ...], dizzy: Places) -> dict[int | Tripper, Patterns]:
        """Those that the skills allow, by their effect: a gain, or one die's trip."""
        found: dict[int | Tripper, list[int]] = defaultdict(list)
        dice = self.side.dice
        for pattern, attackers in enumerate(self._attackers):
            (place, index), *helpers = attackers.items()
            may_try = len(targets) == 1 if helpers else index in roles_alone(dice[place], targets)
            if not may_try or not attackers.keys().isdisjoint(dizzy):
                continue
            roles = [roles_of(dice[at])[own] for at, own in attackers.items()]
            attack, by = roles[0].attack, tuple([role.die for role in roles])
            if attack is Attack.TRIP:
                found[Tripper(dice.index(dice[place]), by[0])].append(pattern)
            elif (gain := _gain(attack, by, targets)) is not None:
                found[gain].append(pattern)
        return {effect: tuple(patterns) for effect, patterns in found.items()}


class AttackRanges:
    """By [pattern, roll]: the `low` and `high` ends of what it hits, and the `result` it leaves,
    as a place in `results`. No target has a number above `highest`.
    """

    def __init__(self, patterns: AttackPatterns, rolls: SideStates, highest: int) -> None:
        side, shape = rolls.side, (len(patterns.roles), len(rolls))
        self.low, self.high, after = np.zeros(shape, np.int16), np.zeros(shape, np.int16), []
        for die, roles, states in zip(side.dice, patterns.roles.T, rolls.by_die, strict=True):
            effects = np.array([role.effects for role in roles_of(die)]).swapaxes(0, 1)
            low, high, becomes = effects[:, roles].take(states, axis=2)
            self.low += low
            self.high += high
            after.append(becomes)
        can_hit = (self.low <= self.high) & (self.low <= highest)
        codes = side.codes([each[can_hit] for each in after], int(can_hit.sum()))
        self.result: Int32s = np.zeros(shape, np.int32)
        self.results, self.result[can_hit] = side.indexed(codes)
        self.results_of, self.may_miss = cache(self._results_of), cache(self._may_miss)

    @cached_property
    def widest_first(self) -> NDArray[np.uint16]:
        """By [roll]: the patterns, in order of how many numbers they hit."""
        return np.argsort((self.low - self.high).T, kind="stable").astype(np.uint16, order="C")

    def misses(self, patterns: Patterns, numbers: tuple[int, ...], rolls: Flags | slice) -> Flags:
        """By [number, roll]: whether none of the patterns hits it."""
        low, high = (ends[:, rolls][list(patterns)] for ends in (self.low, self.high))
        return ~np.array([all_hits(low, high, number).any(axis=0) for number in numbers])

    def _may_miss(self, patterns: Patterns, numbers: tuple[int, ...]) -> Flags:
        return np.asarray(self.misses(patterns, numbers, slice(None)).any(axis=0))

    def _results_of(self, patterns: Patterns, numbers: tuple[int, ...]) -> SideStates:
        """The states that are left by hitting any of these numbers."""
        rows = list(patterns)
        below = np.searchsorted(numbers, np.arange(HIGHEST + 2)).astype(np.int16)  # how many
        up_to_high = below.take(self.high[rows] + 1, mode="clip")
        hits = up_to_high > below.take(self.low[rows], mode="clip")
        reached = np.zeros(len(self.results), np.bool_)
        reached[self.result[rows][hits]] = True
        return self.results.where(reached)


@lru_cache(maxsize=65_536)
def _gain(attack: Attack, attackers: tuple[Die, ...], targets: tuple[Die, ...]) -> int | None:
    """The half points for a capture, if the skills allow it."""
    if not may_attack(attack, attackers, targets):
        return None
    return sum(scoring.if_captured(target, attackers) for target in targets)
