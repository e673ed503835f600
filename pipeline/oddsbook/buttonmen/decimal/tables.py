"""The tables of values: those of turns and of trips, and what each needs of the next.

A table belongs to a situation. Its columns are rolls of the side to move, and its rows are states
of the side that has just moved, whose values it holds. Most rows are afterstates: each is then the
mean that an earlier turn needs, so the value of each single position is seldom stored.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import chain
from typing import NamedTuple

import numpy as np

from oddsbook.buttonmen.decimal import dice, fixed_point
from oddsbook.buttonmen.decimal.attacks import Patterns, RuleArrays, Targets, Tripper
from oddsbook.buttonmen.decimal.dice import DieStates, Rolling, Shown
from oddsbook.buttonmen.decimal.fixed_point import LANES, ONE, UNIT, Blocks, Flags, Int32s, Int64s
from oddsbook.buttonmen.decimal.sides import Side, SideStates
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.legal import hits, may_attack
from oddsbook.buttonmen.rules.moves import Attack, Places
from oddsbook.buttonmen.rules.rounds import Situation

# With no more positions than this, filling all of a table is quicker than planning part of it.
SMALL_TABLE = 200_000
# With no more positions than this, all slices share one table for what follows a pass.
_MANY_PASSES = 40_000_000

# What filling costs, in the steps of a budget. All are measured.
STEPS_A_TABLE = 40_000  # of Python, to plan it, and as many again to call its kernel
_LANES_A_STEP = 17  # maxima or terms, taken a tile at a time
_STEPS_A_PATTERN = 1.5  # to link it into the chains of one roll
_TERMS_A_STEP = 5  # of a trip's mean, taken one at a time


class Phase(IntEnum):
    """When in a round a table applies. With the same dice, only a trip leads to a higher one."""

    AFTER_A_PASS = 0
    EXTRA_TURN = 1
    AFTER_A_MISS = 2
    TRIP = 3
    AFTER_A_CAPTURE = 4


class Slice(NamedTuple):
    """Says that one die still shows one of a few values, as it did in the opening roll.

    Tables of different slices then have different rows or columns. So they are kept apart, and
    those of one slice can be dropped before the next is begun.
    """

    player: int
    die: DieStates
    which: int
    fewest_dice: int  # on both sides. Tables with fewer are small enough to be shared.


class TurnKey(NamedTuple):
    """Names the table of a turn."""

    situation: Situation[Side]
    phase: Phase
    slice: Slice | None = None


class TripKey(NamedTuple):
    """Names the table of the mover's trip at one die."""

    situation: Situation[Side]
    tripper: Tripper
    place: int  # of the target
    target: Die  # with its value only if a reroll keeps that
    slice: Slice | None = None


# Gives the table of a key, and sees to it that the table will have these rows and columns.
Want = Callable[[TurnKey | TripKey, SideStates, SideStates], "ValueTable"]


class ValueTable:
    """What the planner, the schedule and the filler need to know of any kind of table."""

    situation: Situation[Side]
    phase: Phase
    rows: SideStates
    columns: SideStates
    blocks: Blocks  # only from when it is filled until it is dropped
    location: tuple[int, int]  # for the kernels: its address, and the rows in each block
    sources: Sequence["ValueTable"] = ()  # the tables that it is filled from
    results: Sequence[float] = ()  # what it adds to the answer, once it is filled
    slice: Slice | None = None
    may_widen = False  # whether it may have more rows and columns than are asked for
    rounding = 0.0  # what filling it adds to the error of its sources
    steps = 0.0  # to fill it
    scratch = 0  # the bytes that a thread needs to fill it

    def plan(self, mover: RuleArrays, other: RuleArrays, want: Want) -> None:
        """Given its rows and columns, ask for all that they need."""

    @property
    def width(self) -> int:
        return fixed_point.width(len(self.columns))

    @cached_property
    def memory(self) -> int:
        """Once the plan is finished."""
        return 4 * len(self.rows) * self.width

    def rows_of(self, states: SideStates) -> Int32s:
        return self.rows.places_of(states)

    def columns_with(self, rolls: SideStates) -> SideStates:
        return self.columns

    def value(self, row: SideStates, column: SideStates) -> float:
        block, lane = divmod(int(self.columns_with(column).places_of(column)[0]), LANES)
        return int(self.blocks[block, self.rows_of(row)[0], lane]) * UNIT


class DecidedTable(ValueTable):
    """The score has settled the result. One block of one row stands for every other."""

    memory = 0

    def __init__(self, lead: int) -> None:
        self.blocks = np.full((1, 1, LANES), fixed_point.final_values(lead))
        self.location = self.blocks.ctypes.data, 0

    def rows_of(self, states: SideStates) -> Int32s:
        return np.zeros(len(states), np.int32)

    def columns_with(self, rolls: SideStates) -> SideStates:
        return rolls


class Reading(ValueTable):
    """Part of the answer, which `read` makes from some tables before they are dropped."""

    memory = 0

    def __init__(
        self, sources: Sequence[ValueTable], read: Callable[[], Iterable[float]], scratch: int = 0
    ) -> None:
        self.sources, self.read, self.scratch = sources, read, scratch
        self.steps = STEPS_A_TABLE + scratch / 2  # numpy passes over two bytes in a step


def dice_in(situation: Situation[Side]) -> int:
    return len(situation.mover.dice) + len(situation.other.dice)


def is_small(situation: Situation[Side]) -> bool:
    return situation.mover.roll_count * situation.other.roll_count <= SMALL_TABLE


_Exposure = list[tuple[Targets, Patterns]]  # one die at each size, with the patterns allowed on it


class Action(NamedTuple):
    """Dice to attack, some patterns that may, and the table that those lead to."""

    targets: Targets
    patterns: Patterns
    table: ValueTable


class Handover(NamedTuple):
    """Positions in which the other side moves next with no die changed: a pass or an extra turn."""

    table: ValueTable
    movers: Flags  # by the mover's roll
    others: Flags  # by the other side's roll
    rolls: SideStates  # the other side's rolls, as that table knows them
    places: Int32s  # of each of the `others` in `rolls`


class TurnTable(ValueTable):
    """`others` are the rolls behind its rows. Where no action hits, a handover gives the value,
    or else the score does, if the round `may_end`.
    """

    def __init__(self, key: TurnKey, dizzy: Places = (), *, may_widen: bool = False) -> None:
        self.situation, self.phase, self.slice = key
        self._dizzy, self.may_widen = dizzy, may_widen

    def plan(self, mover: RuleArrays, other: RuleArrays, want: Want) -> None:
        self.means = other.means(self.rows)
        self.others = self.means.rolls
        self.ranges = mover.ranges(self.columns)
        self.actions: list[Action] = []
        self.handovers: list[Handover] = []
        self.stuck = np.ones(len(self.columns), np.bool_)  # the rolls that may have no attack
        self.may_end = self.situation.is_over
        if not self.may_end:
            exposed = self._plan_attacks(mover, other, want)
            if self.others.again.any():
                self._plan_extra_turn(want)
            if exposed:
                self._plan_pass(exposed, want)
        self.sources = [it.table for it in self.actions] + [it.table for it in self.handovers]
        self.rounding = self.means.rounding
        self.scratch = 4 * LANES * self.means.count
        maxima = sum(targets.count for targets in {action.targets for action in self.actions})
        patterns = sum(len(action.patterns) for action in self.actions)
        lanes = maxima + 0.75 * len(self.means.terms) + len(self.others) + 2 * len(self.rows)
        each_roll = lanes / _LANES_A_STEP + patterns * _STEPS_A_PATTERN
        self.steps = STEPS_A_TABLE + each_roll * self.width

    def _plan_attacks(self, mover: RuleArrays, other: RuleArrays, want: Want) -> list[_Exposure]:
        """Returns what each single die of the other side is exposed to."""
        every = mover.patterns(self.situation.mover)
        exposed: dict[int, _Exposure] = {}
        for targets in other.targets(self.others):
            by_effect = every.against(targets.dice, self._dizzy)
            for effect, allowed in by_effect.items():
                for patterns, kept in self._by_slice(every.roles, allowed, targets):
                    if results := self.ranges.results_of(patterns, targets.numbers):
                        table = want(self._key_after(targets, effect, kept), results, targets.left)
                        self.actions.append(Action(targets, patterns, table))
            if len(targets.places) == 1:
                allowed = sum(by_effect.values(), ())
                exposed.setdefault(targets.places[0], []).append((targets, allowed))
        return list(exposed.values())

    def _by_slice(
        self, roles: Int32s, patterns: Patterns, targets: Targets
    ) -> Iterator[tuple[Patterns, Slice | None]]:
        """The next table is in the same slice, unless its die is attacked or attacks."""
        own = self.slice
        if own is None:
            yield patterns, None
        elif own.player != self.situation.player:
            yield patterns, own if own.die in targets.left.side.dice else None
        else:
            attacks = roles[:, self.situation.mover.dice.index(own.die)].tolist()
            yield tuple([each for each in patterns if attacks[each]]), None
            yield tuple([each for each in patterns if not attacks[each]]), own

    def _key_after(
        self, targets: Targets, effect: int | Tripper, kept: Slice | None
    ) -> TurnKey | TripKey:
        now = self.situation
        if isinstance(effect, Tripper):
            target = targets.places[0], dice.as_rerolled(targets.dice[0])
            return TripKey(now._replace(passes=0), effect, *target, kept)
        after = now.after_attack(now.mover, targets.left.side, gain=effect)
        return TurnKey(after, Phase.AFTER_A_CAPTURE, kept)

    def _plan_extra_turn(self, want: Want) -> None:
        """The other side's last attack may have earned one, which shows only once it is rolled."""
        side, earned = self.others.side, self.others.again
        states = []
        for die, state in zip(side.dice, self.others.by_die, strict=True):
            used = np.array([die.number[Shown(each)] for each in die.shown], np.int32)
            states.append(used[state[earned]])
        rolls, places = side.indexed(side.codes(states, int(earned.sum())))
        table = want(TurnKey(self.situation.turned(), Phase.EXTRA_TURN), self.columns, rolls)
        everyone = np.ones(len(self.columns), np.bool_)
        self.handovers.append(Handover(table, everyone, earned, rolls, places))

    def _plan_pass(self, exposed: list[_Exposure], want: Want) -> None:
        """Few rolls ever pass: each die of the other side must be able to show what they miss."""
        for die in exposed:
            escapes = [self.ranges.may_miss(patterns, targets.numbers) for targets, patterns in die]
            self.stuck &= reduce(np.logical_or, escapes)
        if not self.stuck.any():
            return
        after = self.situation.after_pass()
        if after.is_over:
            self.may_end = True
            return
        safe = ~self.others.again  # the other side's rolls that a stuck roll may fail to attack
        if not is_small(after):
            for targets, patterns in chain(*exposed):
                missed = self.ranges.misses(patterns, targets.numbers, self.stuck).any(axis=1)
                is_taken = np.isin(targets.number, np.compress(~missed, targets.numbers))
                safe[targets.roll[is_taken]] = False
        if safe.any():
            rolls = self.others.where(safe)
            positions = after.mover.roll_count * after.other.roll_count
            passes = positions * self.stuck.mean() * safe.mean()  # if all slices are like this
            kept = self.slice if passes > _MANY_PASSES else None
            key = TurnKey(after, Phase.AFTER_A_PASS, kept)
            table = want(key, self.columns.where(self.stuck), rolls)
            places = np.arange(len(rolls), dtype=np.int32)
            self.handovers.append(Handover(table, self.stuck, safe, rolls, places))


class TripResult(NamedTuple):
    """The outcomes with one result: a miss, or a capture for so many half points."""

    gain: int | None
    mine: Int32s  # the states that the trip die may be left in
    theirs: Int32s  # and those of a target that is missed
    outcomes: Int64s  # [outcome]: a place in each of those, and its ways
    is_answered: bool  # whether a missed target can always attack in reply


class Transition(NamedTuple):
    """Where one result leads from each entry of the trip's table."""

    result: TripResult
    table: ValueTable
    rows: SideStates  # of that table
    row_at: Int32s  # [trip die's state, row]: a place in those
    columns: SideStates
    column_at: Int32s  # [target's state, column]


class TripTable(ValueTable):
    """One die's trip at another: an average over the two rolls.

    Both dice are rerolled, so one entry serves whatever they showed. The rows are states of the
    side that trips, with the trip die in state 0, and it holds that side's values. The columns are
    the other side's rolls without the target.

    For a t(2) against a (2), three of the four outcomes capture, and lead to a turn with one die
    fewer. The fourth misses, and leads to the other side's turn with the dice at 1 and 2. The entry
    is the mean of two entries of those turns' tables, as the three captures are one afterstate.
    """

    def __init__(self, key: TripKey) -> None:
        self.situation, self.phase, self.slice = key.situation, Phase.TRIP, key.slice
        self._key = key
        pair = key.situation.mover.dice[key.tripper.place], key.situation.other.dice[key.place]
        self._results, self.out_of, self.rounding = _results(*pair, key.tripper.die, key.target)
        hits = [result.outcomes[:, 2].sum() for result in self._results if result.gain is not None]
        self.hit_chance = int(sum(hits)) / self.out_of

    def plan(self, mover: RuleArrays, other: RuleArrays, want: Want) -> None:
        rows, columns = len(self.rows), len(self.columns)
        mover.reserve(sum(len(it.mine) * rows + len(it.theirs) * columns for it in self._results))
        self.transitions = [self._follow(result, want) for result in self._results]
        self.sources = [transition.table for transition in self.transitions]
        terms = sum(len(result.outcomes) for result in self._results)
        self.scratch = 8 * LANES * terms
        self.steps = STEPS_A_TABLE + rows * self.width * (1 + terms / _TERMS_A_STEP)

    @property
    def rounding_of_a_miss(self) -> float:
        """Its own, and that of the rows that a miss reads. Passes after them round nothing."""
        mover = self.situation.mover
        [(miss, after, *_)] = [it for it in self.transitions if it.result.gain is None]
        if self.rows.codes[-1] >= mover.depth_step:  # other dice are rolled too, as ornery ones are
            return self.rounding + after.rounding
        states = [mover.dice[self._key.tripper.place].states[at] for at in miss.mine]
        terms = max(len(it.ways) if isinstance(it, Rolling) else 0 for it in states)
        return self.rounding + fixed_point.rounding_of_a_mean(terms)

    def _follow(self, result: TripResult, want: Want) -> Transition:
        now = self.situation
        mine = list(self.rows.by_die)
        mine[self._key.tripper.place] = result.mine[:, None]
        rows, row_at = now.mover.indexed(now.mover.codes(mine, (len(result.mine), len(self.rows))))
        if result.gain is None:
            theirs = list(self.columns.by_die)
            theirs.insert(self._key.place, result.theirs[:, None])
            codes = now.other.codes(theirs, (len(result.theirs), len(self.columns)))
            columns, column_at = now.other.indexed(codes)
            key = TurnKey(now.after_attack(now.mover, now.other, gain=0), Phase.AFTER_A_MISS)
            if result.is_answered:
                # They will not pass, so the table after a pass has the same values. It leads to
                # no further pass, which would make a loop with this trip.
                key = TurnKey(key.situation.turned().after_pass(), Phase.AFTER_A_PASS)
        else:
            columns, column_at = self.columns, np.arange(len(self.columns), dtype=np.int32)[None]
            after = now.after_attack(now.mover, columns.side, result.gain)
            key = TurnKey(after, Phase.AFTER_A_CAPTURE)
        table = want(key._replace(slice=self.slice), rows, columns)
        return Transition(result, table, rows, row_at, columns, column_at)


@lru_cache(maxsize=1024)
def _results(
    mine: DieStates, theirs: DieStates, tripper: Die, target: Die
) -> tuple[list[TripResult], int, float]:
    """Each result of a trip, the ways in all, and the rounding of a mean over them."""
    chances: dict[tuple[int | None, int, int], Fraction] = {}
    is_answered = True
    for fate, own in dice.trip_outcomes(tripper, target).items():
        gain, other = (None, theirs.number[Shown(fate)]) if isinstance(fate, Die) else (fate, 0)
        if isinstance(fate, Die):
            is_answered &= all(not it.again and _can_take(fate, it.die) for it in own)
        if (together := mine.number.get(dice.rolling(own.items()))) is not None:
            chances[gain, together, other] = sum(own.values(), Fraction())
        else:
            chances |= {(gain, mine.number[it], other): chance for it, chance in own.items()}
    ways, rounding = dice.whole_ways(list(chances.values())), UNIT / 2
    if sum(ways) > ONE:  # more would overflow
        ways, rounding = fixed_point.weights(ways), fixed_point.rounding_of_a_mean(len(ways))
    by_gain = defaultdict(list)
    for (gain, *states), count in zip(chances, ways, strict=True):
        by_gain[gain].append((*states, count))
    results = []
    for gain, listed in by_gain.items():
        outcomes = np.array(listed, np.int64)
        owns, outcomes[:, 0] = np.unique(outcomes[:, 0].astype(np.int32), return_inverse=True)
        others, outcomes[:, 1] = np.unique(outcomes[:, 1].astype(np.int32), return_inverse=True)
        results.append(TripResult(gain, owns, others, outcomes, is_answered and gain is None))
    return results, sum(ways), rounding


def _can_take(die: Die, target: Die) -> bool:
    kinds = Attack.POWER, Attack.SHADOW
    return any(may_attack(kind, [die], [target]) and hits(kind, [die], [target]) for kind in kinds)
