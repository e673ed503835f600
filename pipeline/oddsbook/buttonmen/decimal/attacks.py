"""The attacks that a side can try, and the dice that can be taken from it, as arrays.

A *pattern* is a kind of attack with a *role* for each die, but no target yet. From a given roll it
hits one range of *numbers*: a target's value, or the sum of several targets' values. `RuleArrays`
has all the arrays of one player.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import combinations, product
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.decimal.dice import CAPTURES, DieStates, UnplayableError, as_rerolled
from oddsbook.buttonmen.decimal.fixed_point import BLOCK, LANES, NUMBER, Flags, Int32s, Int64s
from oddsbook.buttonmen.decimal.sides import Means, Reserve, Side, SideStates, distinct
from oddsbook.buttonmen.rules import attacks, legal, scoring
from oddsbook.buttonmen.rules.changes import turbo_sizes
from oddsbook.buttonmen.rules.dice import MAX_SIDES, Die
from oddsbook.buttonmen.rules.moves import Attack, Move, Places
from oddsbook.buttonmen.rules.rounds import Stakes
from oddsbook.buttonmen.rules.rulebook import Spans
from oddsbook.buttonmen.rules.turn import values_needed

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
    idle = [die.after_idling(state) for state in range(len(blanks))]
    roles = _roles(Attack.PASS, die.die, [(range(1),)] * len(idle), idle)
    for attack in CAPTURES:
        if not (able := [each for each in blanks if attacks.can_capture(each, attack)]):
            continue
        becomes = {each: die.after_attacking(each, attack) for each in set(able)}
        pairs = zip(die.shown, blanks, strict=True)
        spans = [attacks.reach(it, it.shown, attack) if was in becomes else () for it, was in pairs]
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
    by_span = legal.span_ends(spans)
    return [Role(attack, die, np.array([*ends, after], np.int16)) for ends in by_span]


@lru_cache(maxsize=16_384)
def roles_alone(die: DieStates, targets: tuple[Die, ...]) -> set[int]:
    """Which of its roles it may take alone, less those whose captures another makes as well."""
    roles, chosen = roles_of(die), set[int]()
    for index, role in enumerate(roles):
        if role.attack not in legal.attacks_between([role.die], targets):
            continue
        if role.attack is Attack.TRIP:
            is_worth_it = attacks.trip_can_succeed(role.die, targets[0])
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
        self._dice = side.dice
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
        self._attackers = [{at: index for at, index in enumerate(it) if index} for it in every]
        self.against = cache(self._against)

    def _against(self, targets: tuple[Die, ...], dizzy: Places) -> dict[int | Tripper, Patterns]:
        """Those that the skills allow, by their effect: a gain, or one die's trip."""
        found: dict[int | Tripper, list[int]] = defaultdict(list)
        dice = self._dice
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

    def misses(self, patterns: Patterns, numbers: tuple[int, ...], rolls: Flags | slice) -> Flags:
        """By [number, roll]: whether none of the patterns hits it."""
        low, high = (ends[:, rolls][list(patterns)] for ends in (self.low, self.high))
        return ~np.array([legal.all_hits(low, high, number).any(axis=0) for number in numbers])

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
    if not legal.may_attack(attack, attackers, targets):
        return None
    return sum(scoring.if_captured(target, attackers) for target in targets)


class Targets:
    """Some dice to take, of certain sizes, in each roll that has them.

    By entry: the place of a roll in its list, the targets' states there as one key, the number that
    an attack must hit, and what is left of the roll.
    """

    def __init__(
        self, rolls: SideStates, places: Places, dice: tuple[Die, ...], entries: Int64s
    ) -> None:
        self.places, self.dice, self.count = places, dice, entries.shape[1]
        self.roll, self._key = entries[:2].astype(np.int32)
        self.number = entries[2].astype(np.uint8)
        self.numbers = tuple(np.flatnonzero(np.bincount(self.number)).tolist())
        self.left, self._left = rolls.side.without(places).indexed(entries[3])
        self._no_roll = len(rolls)
        self._cells: dict[SideStates, Int32s] = {}

    def cells(self, columns: SideStates) -> Int32s:
        """The entries in groups that show one number, and leave one block of these columns.

        A cell has the place of a roll for each lane, or the place after the last for a gap. Its
        block and its number follow. Cells of one block are side by side.
        """
        if columns not in self._cells:
            block, lane = np.divmod(columns.places_of(self.left)[self._left], LANES)
            keys = block.astype(np.int64) * (int(self._key.max()) + 1) + self._key
            every = distinct(keys)
            cell = every.searchsorted(keys)
            cells = np.full((len(every), LANES + 2), self._no_roll, np.int32)
            cells[cell, lane] = self.roll
            cells[cell, BLOCK], cells[cell, NUMBER] = block, self.number
            self._cells = {columns: cells}  # the next use is nearly always for the same columns
        return self._cells[columns]


class RuleArrays:
    """Those of one player's dice. Many tables need the same, so each is worked out once."""

    def __init__(self, own: Side, opponent: Side, skill_attacks: bool, reserve: Reserve) -> None:
        self.reserve, self._opponent = reserve, opponent.dice
        self._most_taken, self._highest_sum = _widest_attack(opponent, own)
        values = [int(die.values.max()) for die in opponent.dice]
        self._highest_hit = max([_widest_attack(own, opponent)[1], *values])
        self.means = cache(partial(Means, reserve=reserve))
        self.patterns = cache(partial(AttackPatterns, skill_attacks=skill_attacks))
        self.ranges, self.targets = cache(self._ranges), cache(self._targets)
        self.stakes = cache(self._stakes)

    def _stakes(self, side: Side) -> Stakes:
        stakes = [_stakes_of_a_die(die, self._opponent) for die in side.dice]
        return sum(map(min, stakes)), sum(map(max, stakes))

    def _ranges(self, rolls: SideStates) -> AttackRanges:
        patterns = self.patterns(rolls.side)
        self.reserve(len(patterns.roles) * len(rolls))
        return AttackRanges(patterns, rolls, self._highest_hit)

    def _targets(self, rolls: SideStates) -> list[Targets]:
        """Its dice as targets, as finely as the opponent's attacks can tell them apart."""
        side = rolls.side
        alike: dict[tuple[DieStates, ...], list[Places]] = {}  # but for an exchange of like dice
        for count in range(1, self._most_taken + 1):
            for places in combinations(range(len(side)), count):
                alike.setdefault(tuple([side.dice[at] for at in places]), []).append(places)
        found: list[Targets] = []
        for group in alike.values():
            entries = np.hstack([self._entries(rolls, places) for places in group])
            found += self._by_size(rolls, group[0], entries) if entries.size else ()
        return found

    def _entries(self, rolls: SideStates, places: Places) -> Int64s:
        side, states = rolls.side, rolls.by_die
        number = np.add.reduce([side.dice[at].values.take(states[at]) for at in places])
        is_open = ~rolls.again & (number <= (self._highest_sum if places[1:] else HIGHEST))
        for at in places:  # of like dice that show the same, the first will do
            if at and at - 1 not in places and side.dice[at - 1] is side.dice[at]:
                is_open &= states[at - 1] != states[at]
        roll = np.flatnonzero(is_open)
        self.reserve(2 * len(roll))  # its entries, and as much again for its cells
        sizes = [len(side.dice[at].shown) for at in places]
        key = np.ravel_multi_index([states[at][roll] for at in places], sizes)
        left = [state[roll] for at, state in enumerate(states) if at not in places]
        codes = side.without(places).codes(left, len(roll))
        return np.array([roll, key, number[roll], codes], np.int64)

    def _by_size(self, rolls: SideStates, places: Places, entries: Int64s) -> Iterator[Targets]:
        """A die that resizes, or that scores by its value, is several targets."""
        dice = [rolls.side.dice[place] for place in places]
        seen = [_as_targets(die, self._opponent) for die in dice]
        sizes = [len(forms) for forms, _ in seen]
        if prod(sizes) == 1:
            yield Targets(rolls, places, tuple([forms[0] for forms, _ in seen]), entries)
            return
        states = np.unravel_index(entries[1], [len(die.shown) for die in dice])
        each_die = [by_state[state] for (_, by_state), state in zip(seen, states, strict=True)]
        which = np.ravel_multi_index(each_die, sizes)
        order, ends = np.argsort(which, kind="stable"), np.cumsum(np.bincount(which))
        for key, chosen in enumerate(np.split(order, ends[:-1])):
            if len(chosen):
                picks = zip(seen, np.unravel_index(key, sizes), strict=True)
                targets = tuple([forms[pick] for (forms, _), pick in picks])
                yield Targets(rolls, places, targets, entries.take(chosen, axis=1))


def _widest_attack(attackers: Side, defenders: Side) -> tuple[int, int]:
    """The most targets that one attack can take, and the highest sum of several that it can hit."""
    dice, count, highest = [die.die for die in defenders.dice], 1, 0
    for die in attackers.kinds:
        for places in (on for _, on in legal.groupings([die.die], dice) if len(on) > 1):
            kinds = legal.attacks_between([die.die], [dice[at] for at in places])
            for role in (role for role in roles_of(die) if role.attack in kinds):
                count, highest = max(count, len(places)), max(highest, int(role.effects[1].max()))
    if highest > HIGHEST:
        raise UnplayableError(f"the decimal solver takes no attack on more than {HIGHEST}")
    return count, highest


@lru_cache(maxsize=512)
def _as_targets(die: DieStates, captors: tuple[DieStates, ...]) -> tuple[list[Die], Int32s]:
    """The different dice that it can be to these captors, and which it is in each shown state."""
    needs_value = any(
        1 in values_needed([captor.die], [die.die], Move(attack, (0,), (0,)))
        for captor in captors
        for attack in (Attack.POWER, Attack.TRIP)
        if attack is Attack.POWER or attacks.can_make(captor.die, attack)
    )
    seen = [each if needs_value else each.showing(None) for each in die.shown]
    index = {each: number for number, each in enumerate(dict.fromkeys(seen))}
    return list(index), np.array([index[each] for each in seen], np.int32)


@lru_cache(maxsize=1024)
def _stakes_of_a_die(die: DieStates, captors: tuple[DieStates, ...]) -> Stakes:
    return scoring.stakes(die.shown, [captor.die for captor in dict.fromkeys(captors)])
