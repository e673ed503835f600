"""How to cut a round up so that it fits the memory, and rough costs that take no time to find.

The largest tables are those just after the first capture. The side that goes second still shows
there what it rolled, so cutting its opening rolls up cuts those tables up too. There are two cuts.

- *Slices* go by the value of its largest die. They are in one plan, and share the deeper tables.
- *Parts* go by the values of its other dice. Each has a plan of its own, and shares nothing.

A forecast uses the numbers of rolls alone. It supposes that the sides take turns to capture one
die. After t captures, the tables then have a column for each roll of the mover with ceil(t / 2)
dice fewer, and a row for each afterstate of the other side with floor(t / 2) fewer.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import comb, isqrt, prod
from typing import NamedTuple

import numpy as np

from oddsbook.buttonmen.decimal.dice import MAX_DICE, DieStates
from oddsbook.buttonmen.decimal.fixed_point import Int64s
from oddsbook.buttonmen.decimal.job import PROGRAM_BYTES
from oddsbook.buttonmen.decimal.sides import Side, SideStates
from oddsbook.buttonmen.decimal.tables import STEPS_A_TABLE
from oddsbook.buttonmen.rules.attacks import can_make
from oddsbook.buttonmen.rules.moves import Attack
from oddsbook.buttonmen.rules.rulebook import rule_of
from oddsbook.dice.budget import GIGABYTE, STEPS_PER_SECOND
from oddsbook.dice.pools.sorted_rolls import number_of_sorted_rolls

_WHOLE = 1000  # more values than any die has
# The values of a die in one slice, and the captures that slices last for. To last for more than
# one, a table must be filled twice: once for the rows in which that die is to be rerolled.
_SLICES = (_WHOLE, 0), (4, 1), (2, 1), (4, 3), (3, 3), (2, 3), (1, 3)
_PARTS = 50, 25, 15, 10, 8, 6, 5, 4, 3, 2, 1  # the values of a die in one part


class Layout(NamedTuple):
    """Into how many runs of values each die is cut."""

    cuts: tuple[int, ...]
    sliced: int | None  # the place of the die whose runs are slices. Those of the others are parts.
    captures: int  # that the slices last for

    def parts(self, rolls: SideStates) -> Int64s:
        """A number for each roll, which is the same for those of one part."""
        places = range(len(self.cuts))
        runs = [self._runs(rolls, at) * (at != self.sliced) for at in places]
        return np.ravel_multi_index(runs, self.cuts).astype(np.int64)

    def slices(self, rolls: SideStates) -> Int64s:
        return np.zeros_like(rolls.codes) if self.sliced is None else self._runs(rolls, self.sliced)

    def _runs(self, rolls: SideStates, place: int) -> Int64s:
        opening = list(rolls.side.dice[place].opening)
        order = np.searchsorted(opening, rolls.by_die[place]).astype(np.int64)
        return order * self.cuts[place] // len(opening)


@lru_cache(maxsize=1024)
def layouts(dice: tuple[DieStates, ...], has_reactions: bool) -> list[Layout]:
    """Each holds less than the last, and takes longer.

    The rolls of dice that react to initiative must stay together, and their round has no slices.
    """
    # Like dice are sorted, so none of them keeps its value when another is taken.
    single = [at for at, die in enumerate(dice) if dice.count(die) == 1 and not has_reactions]
    largest = max(single, key=lambda at: len(dice[at].opening), default=None)
    found = []
    widths = [(_WHOLE, *each) for each in _SLICES] + [(part, *_SLICES[-1]) for part in _PARTS]
    for part, in_a_slice, captures in widths:
        runs = [in_a_slice if at == largest else part for at in range(len(dice))]
        sizes = [1 if die.apart else len(die.opening) for die in dice]
        cuts = tuple([-(-size // run) for size, run in zip(sizes, runs, strict=True)])
        is_sliced = largest is not None and cuts[largest] > 1
        found.append(Layout(cuts, largest, captures) if is_sliced else Layout(cuts, None, 0))
    return list(dict.fromkeys(found))


_STEPS_A_POSITION = 1
_STEPS_A_REACTION = 10  # for each opening position and each set of dizzy dice
_STEPS_A_ROLL, _BYTES_A_ROLL = 3000, 1500  # of the lists that a plan makes
_GOING_FIRST = 0.65  # the share of the opening positions that is played with each side first
_STEPS_A_TRIP = 3  # for each position and each trip die, over the sweeps of a loop
_BYTES_A_POSITION = 0.15, 0.3, 5  # of the largest tables, by the number of sides that can trip
_STEPS_A_BYTE = 20  # that a plan keeps, of those that Python takes over tables
_HELD_AT_ONCE = 0.15  # of the tables that are soon dropped, or can be filled again


class Forecast(NamedTuple):
    steps: float
    memory: float  # in bytes

    @property
    def seconds(self) -> float:
        """Of one core."""
        return self.steps / STEPS_PER_SECOND

    @property
    def needs(self) -> tuple[float, float]:
        """In seconds and gigabytes, as a refusal has them."""
        return self.seconds, self.memory / GIGABYTE


class _Counts(NamedTuple):
    """By the number of dice lost: how many there are, over all the ways to lose so many."""

    rolls: list[float]
    afterstates: list[float]


def forecast_position(mover: Side, other: Side) -> Forecast:
    """It knows nothing of the score or the values shown, so it can be far too high. It is seldom
    under half of what the plan finds.

    Soon after a position few dice have changed, so the first tables count for nothing. But missed
    trips reroll dice too: with trips on both sides, every roll can come up before any capture.
    """
    own, theirs = _counts(mover.dice).rolls, _counts(other.dice).rolls
    trips = _trip_dice(mover.dice + other.dice)
    tripping_sides = bool(_trip_dice(mover.dice)) + bool(_trip_dice(other.dice))
    positions = np.convolve(own, theirs)[2 - tripping_sides :].tolist()  # by the dice captured
    steps = sum(positions) * (_STEPS_A_POSITION + _STEPS_A_TRIP * trips)
    scores = 1 + sum(map(_scores_vary, mover.dice + other.dice))
    planning = _for_the_tables((mover, other), trips) * scores**2
    lists = 5 * (own[0] + theirs[0]) * _BYTES_A_ROLL + planning / _STEPS_A_BYTE
    held = sum(positions[:2]) * _BYTES_A_POSITION[tripping_sides]
    return Forecast(steps + planning, PROGRAM_BYTES + lists + held)


def _scores_vary(die: DieStates) -> bool:
    """Then the same dice can be left at several scores, each with its own tables."""
    return len(set(die.kept.tolist())) > 1 or bool(rule_of(die.die).marks_captives)


def forecast_start(first: Side, second: Side, layout: Layout, reactions: int) -> Forecast:
    """For the openings in which one side goes first. `reactions` is the number of sets of dizzy
    dice, or 0 if neither side can react.
    """
    in_parts = tuple([1 if at == layout.sliced else cut for at, cut in enumerate(layout.cuts)])
    parts = _number_of_parts(second.dice, in_parts)
    own, whole = _counts(first.dice), _counts(second.dice)
    part, one_slice = _counts(second.dice, in_parts), _counts(second.dice, layout.cuts)
    positions, entries = [], []  # by the number of captures
    for captures in range(2 * MAX_DICE):
        mover, other = (whole, own) if captures % 2 else (own, whole)
        columns = mover.rolls[(captures + 1) // 2]
        if captures > 2 and not columns:
            break
        positions.append(columns * other.rolls[captures // 2])
        entries.append(columns * other.afterstates[captures // 2])
    trips = _trip_dice(first.dice) + _trip_dice(second.dice)

    opening = positions[0] * (reactions or _GOING_FIRST)
    after_one = parts * part.rolls[1] * own.rolls[0]
    deeper = parts * sum(positions[2:]) * (2 if layout.captures > 1 else 1)
    steps = (opening + after_one + deeper) * _STEPS_A_POSITION * (1 + trips)
    steps += positions[0] * reactions * _STEPS_A_REACTION / 2
    steps += parts * (own.rolls[0] * _STEPS_A_ROLL + _for_the_tables((first, second), trips) / 2)

    held = one_slice.rolls[1] * own.afterstates[0]
    held += own.rolls[1] * (one_slice if layout.captures > 1 else part).afterstates[1]
    held += _HELD_AT_ONCE * sum(entries[3:])
    if trips:  # a miss leads to single positions, with one of the second side's dice rerolled
        size = max(len(die.opening) for die in second.dice)
        held += own.rolls[0] * min(whole.rolls[0], size * one_slice.rolls[1] / 2)
    lists = (own.rolls[0] + whole.rolls[0]) * _BYTES_A_ROLL
    return Forecast(steps, PROGRAM_BYTES + lists + 4 * held * (2 if reactions else 1))


@lru_cache(maxsize=4096)
def _trip_dice(dice: tuple[DieStates, ...]) -> int:
    return sum(can_make(die.die, Attack.TRIP) for die in dice)


def _for_the_tables(sides: Sequence[Side], trips: int) -> float:
    """The steps of Python: three tables for each set of dice that can be left, and trips'."""
    sets = prod(like + 1 for side in sides for like in side.kinds.values())
    return 6 * STEPS_A_TABLE * sets * (1 + 2 * trips)


@lru_cache(maxsize=16_384)
def _number_of_parts(dice: tuple[DieStates, ...], cuts: tuple[int, ...]) -> int:
    kinds = Counter(zip(dice, cuts, strict=True)).items()
    return prod(number_of_sorted_rolls(cut, like) for (_, cut), like in kinds)


@lru_cache(maxsize=16_384)
def _counts(dice: tuple[DieStates, ...], cuts: tuple[int, ...] = ()) -> _Counts:
    """With each die cut into so many runs of values, for one run of each. Each kind of die has a
    polynomial in the number lost, and their product counts the whole side.
    """
    totals = []
    for pending in 0, 1:
        total = np.ones(1, np.float64)
        for (die, cut), like in Counter(zip(dice, cuts or [1] * len(dice), strict=True)).items():
            # A die that resizes has few of its states early, when tables are large.
            states = isqrt(len(die.opening) * len(die.shown))
            in_a_run = -(-states // cut) + pending
            left = range(like, -1, -1)
            in_all_runs = [number_of_sorted_rolls(states + pending, n) for n in left]
            own = list(map(min, in_all_runs, [comb(like, n) * in_a_run**n for n in left]))
            total = np.convolve(total, np.array(own, np.float64))
        totals.append(np.pad(total, (0, MAX_DICE + 1 - len(total))))
    return _Counts(totals[0].tolist(), (totals[1] - totals[0]).tolist())
