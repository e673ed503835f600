"""Counts by how much one side's roll leads the other's for initiative, without listing the rolls.

The side with more dice at the lowest value where they differ goes first. So let a die be worth
more than any number of dice that show more: with a base of 10, a 1 is worth 100, a 2 is worth 10
and a 3 is worth 1. My *margin* is my dice's worth less theirs, and I go first if it is above zero.
For 1, 3 against 2, 2, 2 it is 101 - 30.

A margin is only ever compared with a few *thresholds*: zero, or those at which dice that react
would make a tie. So the dice are dealt out face by face, from the lowest value up, and rolls are
set aside as soon as no higher value can carry them past a threshold. All that matters of the
others is their margin, and how many dice are still *waiting* for a higher value.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from math import comb, prod
from operator import add, mul
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from oddsbook.buttonmen.notation.recipes import MAX_DICE, Recipe
from oddsbook.buttonmen.rules.dice import MAX_SIDES, Die
from oddsbook.buttonmen.rules.initiative import can_focus, counts_for_initiative
from oddsbook.buttonmen.rules.rerolls import opening_roll
from oddsbook.buttonmen.rules.rounds import ME, PLAYERS
from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.long_integers import Indexes, Integers, integer_type
from oddsbook.progress import Track

SIGNS = 1, -1  # of my dice and of theirs, in a margin
LONG_STEPS, LONG_BYTES = 10, 60  # to add or multiply two of Python's integers, and to hold one

# All of a side's dice, at any higher values, are worth under half of one die at this value.
_BASE = 2 * MAX_DICE + 2
_HIGHEST_VALUE = 2 * MAX_SIDES
_FAR = _BASE ** (_HIGHEST_VALUE + 2)  # beyond every margin, to close the outermost gaps
_ARRAYS_AT_ONCE = 3  # the ways before some dice are dealt and after it, and those being moved

Margins = tuple[int, ...]  # one for each test
Focused = tuple[bool, bool]  # whether each player has turned its focus dice down
DiceBySetting = Sequence[Sequence[Die]]
# Some rows, their new codes, and what their ways are multiplied by, if anything.
_Move = tuple[Indexes | slice, Integers, Integers | None]


@cache
def worth(value: int) -> int:
    return int(_BASE ** (_HIGHEST_VALUE - value))


class MarginTest(NamedTuple):
    """A margin to follow, and its thresholds in order. It leaves out dice that are `focused`."""

    thresholds: Sequence[int]
    focused: Focused = (False, False)


def as_rolled(recipes: Sequence[Recipe], meter: Meter, track: Track) -> Integers:
    """My ways to go first, to tie and to go second, by [those, my setting, their setting]."""
    by_margin = count_margins(recipes, counts_for_initiative, [MarginTest([0])], meter, track)
    ways = np.zeros((3, *(len(recipe.settings()) for recipe in recipes)), object)
    for (margin,), its_ways in by_margin.items():
        ways[1 + (margin < 0) - (margin > 0)] += its_ways.astype(object)
    return ways


def count_margins(
    recipes: Sequence[Recipe],
    counts: Callable[[Die], bool],
    tests: Sequence[MarginTest],
    meter: Meter,
    track: Track,
) -> dict[Margins, Integers]:
    """The ways for each margin of the dice that count, by [my setting, their setting].

    One margin between two thresholds stands for all that are between them.
    """
    sides = [[list(filter(counts, it.dice(each))) for each in it.settings()] for it in recipes]
    deal = _Deal(sides, tests, meter)
    for value in track(deal.values, "values"):
        if deal.margins:
            for index, dice in enumerate(deal.groups):
                if value in dice.values:
                    deal.show(value, index)
            deal.set_aside(value)
    for margins, rows in deal.by_margins():  # no die is waiting, and a margin is on a threshold
        deal.done[margins] += deal.ways[rows].sum(axis=0)
    return deal.done


class _AlikeDice:
    """Dice of one side that have equal ways to show any value that they all reach.

    To count the rolls of a d4, a d6 and a d8 that show 2, 2 and 5, hand the values out from the
    top. The 5 can go to either die that reaches it, and the two 2s to the two dice that are left.
    That needs only how many dice take higher values, and never which they are.
    """

    def __init__(self, by_die: Sequence[Sequence[Mapping[int, int]]], player: int, is_focus: bool):
        self.by_setting = list(zip(*by_die, strict=True))  # ways to show a value, by [setting][die]
        self.count, self.player, self.is_focus = len(by_die), player, is_focus
        self.values = {value for dice in self.by_setting for die in dice for value in die}
        self.out_of = max(prod(sum(die.values()) for die in dice) for dice in self.by_setting)
        self._highest = [sorted(map(max, dice)) for dice in self.by_setting]

    def showing(self, value: int, kind: type) -> Integers:
        """The ways to show this value, by [how many dice do, how many were waiting, setting]."""
        by_setting = []
        for dice, highest in zip(self.by_setting, self._highest, strict=True):
            able = self.count - bisect_left(highest, value)
            can_wait = self.count - bisect_right(highest, value)
            each = max([die.get(value, 0) for die in dice])
            by_setting.append(_ways_to_show(self.count, able, can_wait, each, kind))
        return np.array(by_setting, kind).transpose(1, 2, 0)

    def showing_more(self, value: int) -> list[tuple[int, ...]]:
        """The ways to pick dice and have them show more than this, by [how many][setting]."""
        by_setting = []
        for dice in self.by_setting:
            picked = [1]  # the coefficients of the product of (1 + higher * x) over the dice
            for die in dice:
                higher = sum(ways for shown, ways in die.items() if shown > value)
                picked = [a + higher * b for a, b in zip([*picked, 0], [0, *picked], strict=True)]
            by_setting.append(picked)
        return list(zip(*by_setting, strict=True))


@lru_cache(1024)
def _ways_to_show(count: int, able: int, can_wait: int, each: int, kind: type) -> Integers:
    """Of `count` dice, `able` reach a value, in `each` ways, and `can_wait` reach a higher one."""
    ways: Integers = np.zeros((count + 1, count + 1), kind)
    for later in range(can_wait + 1):
        for shown in range(able - later + 1):
            ways[shown, later + shown] = comb(able - later, shown) * each**shown
    return ways


def _alike(by_setting: DiceBySetting, player: int) -> list[_AlikeDice]:
    """Single dice of all sizes are alike. Any other die joins only those just like it."""
    found: dict[tuple[Hashable, bool], list[list[Mapping[int, int]]]] = defaultdict(list)
    for dice in zip(*by_setting, strict=True):
        ways: list[Mapping[int, int]] = [dict(opening_roll(die)) for die in dice]
        is_single = all(it.get(1) == 1 and max(it) == len(it) == sum(it.values()) for it in ways)
        like = None if is_single else tuple(tuple(it.items()) for it in ways)
        found[like, can_focus(dice[0])].append(ways)
    return [_AlikeDice(dice, player, is_focus) for (_, is_focus), dice in found.items()]


class _Deal:
    """The rolls that are still open, as rows. `ways` is by [row, my setting, their setting].

    A row's code has a digit for the dice waiting in each group. Above those it has the place of
    its margins in `margins`. The codes are sorted.
    """

    def __init__(self, sides: Sequence[DiceBySetting], tests: Sequence[MarginTest], meter: Meter):
        self.tests, self.meter = tests, meter
        self.groups = [dice for player in PLAYERS for dice in _alike(sides[player], player)]
        self.values = sorted(set[int]().union(*(dice.values for dice in self.groups)))
        *self.digits, self.top = accumulate([it.count + 1 for it in self.groups], mul, initial=1)
        self.kind = integer_type(prod(dice.out_of for dice in self.groups))
        shape = [len(by_setting) for by_setting in sides]
        self.margins: list[Margins] = [(0,) * len(tests)]
        self.codes = np.array([self.top - 1], np.int64)
        self.ways: Integers = np.ones((1, *shape), self.kind)
        self.done: dict[Margins, Integers] = defaultdict(lambda: np.zeros(shape, self.kind))
        self.row_steps = self.ways.size * (LONG_STEPS if self.kind is object else 1)
        self.row_bytes = self.ways.size * (LONG_BYTES if self.kind is object else 8)
        # A group can have any number waiting, but only while the values are within its range.
        rows = [
            prod(it.count + 1 for it in self.groups if min(it.values) <= value < max(it.values))
            for value in self.values
        ]
        steps = sum(rows) * len(self.groups) * self.row_steps
        memory = max(rows, default=0) * _ARRAYS_AT_ONCE * self.row_bytes
        meter.budget.check(meter.work, steps=steps, memory=memory, advice=meter.advice)

    def show(self, value: int, index: int) -> None:
        """Let any of the waiting dice of one group show this value."""
        dice, digit, numbers = self.groups[index], self.digits[index], dict[Margins, int]()
        gain = SIGNS[dice.player] * worth(value)
        gains = [gain * (not (dice.is_focus and it.focused[dice.player])) for it in self.tests]

        def places_after(shown: int, places: Indexes) -> Integers:
            """Where these margins go. Each is moved once, however many rows have it."""
            by, after = [shown * it for it in gains], np.zeros(len(self.margins), np.int64)
            for place in np.bincount(places).nonzero()[0].tolist():
                moved = tuple(map(add, self.margins[place], by))
                after[place] = numbers.setdefault(moved, len(numbers))
            return after[places]

        places, digits = np.divmod(self.codes, self.top)
        waiting, moves = (digits // digit % (dice.count + 1)).astype(np.intp), []
        for shown, ways in enumerate(dice.showing(value, self.kind)):
            if len(rows := ways.any(axis=1)[waiting].nonzero()[0]):
                codes = places_after(shown, places[rows].astype(np.intp)) * self.top + digits[rows]
                factor = self._by_setting(ways, dice.player)[waiting[rows]] if shown else None
                moves.append((rows, codes - shown * digit, factor))
        self._move(moves, list(numbers))

    def set_aside(self, value: int) -> None:
        """Finish the rolls whose margins are all settled, and merge those others that can be."""
        to_finish = [np.ones((len(self.codes), 1, 1), self.ways.dtype)] * len(PLAYERS)
        for dice, digit in zip(self.groups, self.digits, strict=True):
            if value < max(dice.values):  # otherwise none of them is waiting
                waiting = (self.codes // digit % (dice.count + 1)).astype(np.intp)
                more = self._by_setting(dice.showing_more(value), dice.player)
                to_finish[dice.player] = to_finish[dice.player] * more.take(waiting, axis=0)
        numbers, moves = dict[Margins, int](), []
        for margins, rows in self.by_margins():
            settled, is_final = self._settled(margins, worth(value) // 2)
            if is_final:
                mine, theirs = (ways[rows] for ways in to_finish)
                self.done[settled] += (self.ways[rows] * mine * theirs).sum(axis=0)
            else:
                place = numbers.setdefault(settled, len(numbers))
                moves.append((rows, place * self.top + self.codes[rows] % self.top, None))
        self._move(moves, list(numbers))

    def by_margins(self) -> Iterator[tuple[Margins, slice]]:
        firsts = np.arange(len(self.margins) + 1, dtype=np.int64) * self.top
        runs = pairwise(self.codes.searchsorted(firsts).tolist())
        for margins, (start, stop) in zip(self.margins, runs, strict=True):
            if start < stop:
                yield margins, slice(start, stop)

    def _settled(self, margins: Margins, reach: int) -> tuple[Margins, bool]:
        """Each margin that can reach no threshold is put in the middle of its gap, to merge."""
        moved, is_final = [], True
        for margin, (thresholds, _) in zip(margins, self.tests, strict=True):
            gap = bisect_left(thresholds, margin - reach)
            below = thresholds[gap - 1] if gap else -_FAR
            above = thresholds[gap] if gap < len(thresholds) else _FAR
            moved.append((below + above) // 2 if above > margin + reach else margin)
            is_final &= above > margin + reach
        return tuple(moved), is_final

    def _move(self, moves: Sequence[_Move], margins: list[Margins]) -> None:
        """Rebuild the rows. No two rows of one move have the same code."""
        every = np.concatenate([self.codes[:0], *(codes for _, codes, _ in moves)])
        self.meter.spend(
            steps=len(every) * self.row_steps + 20 * PYTHON_STEP * len(margins),
            borrowed=(len(every) + 2 * len(self.codes)) * self.row_bytes,
        )
        every.sort(kind="stable")  # which is quick on runs that are sorted already
        every = np.concatenate([every[:1], every[1:][every[1:] > every[:-1]]])  # each just once
        ways = np.zeros((len(every), *self.ways.shape[1:]), self.ways.dtype)
        for number, (rows, codes, factor) in enumerate(moves):
            moved = self.ways[rows] if factor is None else self.ways[rows] * factor
            new = every.searchsorted(codes)
            # The first move is only stored, as to add long integers to 0 would copy them all.
            ways[new] = ways.take(new, axis=0) + moved if number else moved
        self.codes, self.ways, self.margins = every, ways, margins

    def _by_setting(self, ways: ArrayLike, player: int) -> Integers:
        """Ways whose last axis is one player's setting, laid along that axis of `self.ways`."""
        array = np.asarray(ways, self.ways.dtype)
        return array[..., :, None] if player == ME else array[..., None, :]
