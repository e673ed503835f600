"""The attacks that a squad can try, and what each one hits from each roll.

A *tactic* is a kind of attack with a part for each die, but no target yet. From a given roll it
hits one run of *numbers*: a target's value, or the sum of several targets' values.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.rounds.fixed_point import Flags, Indexes
from oddsbook.buttonmen.rounds.squads import Lineups, Squad
from oddsbook.buttonmen.rounds.states import (
    CAPTURES,
    DieStates,
    after_attacking,
    after_idling,
    as_rerolled,
    can_capture,
)
from oddsbook.buttonmen.rules import attacks, scoring
from oddsbook.buttonmen.rules.changes import turbo_sizes
from oddsbook.buttonmen.rules.dice import MAX_SIDES, Die
from oddsbook.buttonmen.rules.legal import attacks_between, may_attack
from oddsbook.buttonmen.rules.moves import Attack
from oddsbook.buttonmen.rules.turn import is_restless
from oddsbook.dice.budget import Meter

MOST = 2 * MAX_SIDES  # no die shows more
_NEVER = range(3000, -2999)  # no sum of ten dice brings its ends together, or overflows 16 bits
_STEPS_AN_ENTRY, _BYTES_AN_ENTRY, _BYTES_WHILE_MAKING = 8, 12, 48


class Part(NamedTuple):
    """What one die does in an attack: by its shown state, what it counts for and becomes."""

    attack: Attack
    die: Die  # as the rules are to judge it
    spans: tuple[range, ...]
    after: tuple[int, ...]


class Tripper(NamedTuple):
    place: int
    die: Die


class Gambit(NamedTuple):
    """The tactics that some targets allow and that come to the same: a score, or one die's trip."""

    tactics: tuple[int, ...]
    effect: int | Tripper


class Tactics:
    def __init__(self, squad: Squad, skill_attacks: bool) -> None:
        self.squad = squad
        parts = [parts_of(die) for die in squad.dice]
        lone = [
            tuple(index if place == at else 0 for place in range(len(parts)))
            for at, own in enumerate(parts)
            for index, part in enumerate(own)
            if part.attack not in (Attack.PASS, Attack.SKILL)
        ]
        adding = [[0] + [i for i, p in enumerate(own) if p.attack is Attack.SKILL] for own in parts]
        skill = list(product(*adding))[1:] if skill_attacks else []
        self.choices = np.array(lone + skill, np.int32).reshape(
            len(lone + skill), len(parts)
        )  # [tactic, die]
        self._attackers = [
            [(place, parts[place][index]) for place, index in enumerate(choice) if index]
            for choice in lone + skill
        ]
        self.against = cache(self._against)

    def _against(self, targets: tuple[Die, ...], dizzy: tuple[int, ...]) -> list[Gambit]:
        found: dict[int | Tripper, list[int]] = defaultdict(list)
        for tactic, attackers in enumerate(self._attackers):
            place, first = attackers[0]
            if dizzy and any(at in dizzy for at, _ in attackers):
                continue
            if len(attackers) == 1:
                if first not in _worth_trying(self.squad.dice[place], targets):
                    continue
            elif len(targets) > 1:
                continue
            dice = tuple([part.die for _, part in attackers])
            if first.attack is Attack.TRIP:
                like = self.squad.dice.index(self.squad.dice[place])
                found[Tripper(like, first.die)].append(tactic)
            elif (gain := _gain(first.attack, dice, targets)) is not None:
                found[gain].append(tactic)
        return [Gambit(tuple(tactics), effect) for effect, tactics in found.items()]


class Reach:
    """By [tactic, roll]: the `low` and `high` ends of what it hits, and the `result` it leaves."""

    def __init__(self, tactics: Tactics, rolls: Lineups, most: int, meter: Meter) -> None:
        squad, shape = rolls.squad, (len(tactics.choices), len(rolls))
        size = shape[0] * shape[1]
        meter.spend(
            steps=size * _STEPS_AN_ENTRY,
            kept=size * _BYTES_AN_ENTRY,
            borrowed=size * _BYTES_WHILE_MAKING,
        )
        self.low, self.high, after = np.zeros(shape, np.int16), np.zeros(shape, np.int16), []
        for die, choices, states in zip(squad.dice, tactics.choices.T, rolls.states, strict=True):
            low, high, becomes = _part_arrays(die)[:, choices].take(states, axis=2)
            self.low += low
            self.high += high
            after.append(becomes)
        can_hit = (self.low <= self.high) & (self.low <= most)
        codes = squad.codes([each[can_hit] for each in after], int(can_hit.sum()))
        self.result: Indexes = np.zeros(shape, np.int32)
        self.results, self.result[can_hit] = squad.indexed(codes)
        self.results_of, self.may_miss = cache(self._results_of), cache(self._may_miss)

    def _results_of(self, tactics: tuple[int, ...], numbers: tuple[int, ...]) -> Lineups:
        """The lineups that are left by hitting any of these numbers."""
        rows = list(tactics)
        below = np.searchsorted(numbers, np.arange(MOST + 2)).astype(np.int16)
        hits = below.take(self.high[rows] + 1, mode="clip") > below.take(
            self.low[rows], mode="clip"
        )
        reached = np.zeros(len(self.results), np.bool_)
        reached[self.result[rows][hits]] = True
        return self.results.where(reached)

    def misses(
        self, tactics: tuple[int, ...], numbers: tuple[int, ...], rolls: Flags | slice
    ) -> Flags:
        """By [number, roll]: whether none of the tactics hits it."""
        low, high = (ends[:, rolls][list(tactics)] for ends in (self.low, self.high))
        return np.array([((number < low) | (high < number)).all(axis=0) for number in numbers])

    def _may_miss(self, tactics: tuple[int, ...], numbers: tuple[int, ...]) -> Flags:
        return np.asarray(self.misses(tactics, numbers, slice(None)).any(axis=0))


@lru_cache(maxsize=512)
def parts_of(die: DieStates) -> list[Part]:
    """First what it does when it takes no part, and then each part that it can take."""
    blanks = [as_rerolled(each) for each in die.shown]
    idle = [
        die.number[after_idling(blank)] if is_restless(blank) else state
        for state, blank in enumerate(blanks)
    ]
    parts = [Part(Attack.PASS, die.die, (range(1),) * len(idle), tuple(idle))]
    for attack in CAPTURES:
        if not (able := {each: None for each in blanks if can_capture(each, attack)}):
            continue
        becomes = {each: die.number[after_attacking(each, attack)] for each in able}
        after = tuple([becomes.get(each, 0) for each in blanks])
        spans = [
            attacks.reach(each, each.shown, attack) if can_capture(each, attack) else ()
            for each in die.shown
        ]
        for turn in range(max(map(len, spans))):  # a konstant die has two: added, and subtracted
            ends = tuple([each[turn] if turn < len(each) else _NEVER for each in spans])
            parts.append(Part(attack, next(iter(able)), ends, after))
    return parts + list(_trips(blanks))


def _trips(blanks: list[Die]) -> Iterator[Part]:
    """A trip can name any number. Its die is left in state 0, for the trip's table to fill in."""
    trippers: dict[Die, set[Die]] = defaultdict(set)
    for die in dict.fromkeys(blanks):
        if attacks.can_make(die, Attack.TRIP):
            sizes = turbo_sizes(die, Attack.TRIP, [die], [])
            for tripper in [die.with_choice(size) for size in sizes] or [die]:
                trippers[tripper].add(die)
    for tripper, before in trippers.items():
        spans = tuple([range(MOST + 1) if die in before else _NEVER for die in blanks])
        yield Part(Attack.TRIP, tripper, spans, (0,) * len(blanks))


@lru_cache(maxsize=512)
def _part_arrays(die: DieStates) -> NDArray[np.int16]:
    """By [low, high or after; part; shown state]."""
    rows = [
        ([span.start for span in p.spans], [span.stop - 1 for span in p.spans], p.after)
        for p in parts_of(die)
    ]
    return np.array(rows, np.int16).swapaxes(0, 1)


@lru_cache(maxsize=16_384)
def _worth_trying(die: DieStates, targets: tuple[Die, ...]) -> list[Part]:
    """The parts that it may take alone, less those whose captures another makes just as well."""
    chosen: list[Part] = []
    for part in parts_of(die)[1:]:
        kinds = attacks_between([part.die], targets)
        if part.attack is Attack.TRIP:
            is_worth_it = part.attack in kinds and attacks.can_trip(part.die, targets[0])
        else:
            is_worth_it = part.attack in kinds and not any(_covers(each, part) for each in chosen)
        if is_worth_it:
            chosen.append(part)
    return chosen


def _covers(wider: Part, part: Part) -> bool:
    spans = zip(wider.spans, part.spans, strict=True)
    within = all(not span or (span[0] in wide and span[-1] in wide) for wide, span in spans)
    return within and wider.after == part.after


@lru_cache(maxsize=65_536)
def _gain(attack: Attack, attackers: tuple[Die, ...], targets: tuple[Die, ...]) -> int | None:
    """The half points for a capture, if the skills allow it."""
    if not may_attack(attack, attackers, targets):
        return None
    return sum(scoring.if_captured(target, attackers) for target in targets)
