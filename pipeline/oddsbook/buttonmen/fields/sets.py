"""The expected field of every mix of regular, shadow and queer dice of one size.

Beyond the dice's size only sums count, and sums do not depend on the kinds of dice. Within it, a
value is missed just when every shadow die shows more, every other die shows less, and those that
show less cannot add up to it. So one walk over the sorted rolls of regular dice serves every
mix of every size. That is a thousand times quicker than `count`, which the tests compare it with.
"""

from itertools import product
from math import comb
from typing import NamedTuple

import numpy as np

from oddsbook.buttonmen.fields import masks
from oddsbook.buttonmen.fields.masks import Masks
from oddsbook.buttonmen.rules.attacks import is_shadow
from oddsbook.buttonmen.rules.dice import Die, Skill
from oddsbook.dice.long_integers import Integers
from oddsbook.progress import Track, quietly

_ROLLS_AT_ONCE = 200_000


class KindCounts(NamedTuple):
    regular: int
    shadow: int
    queer: int


def mixes(max_dice: int) -> list[KindCounts]:
    every = product(range(max_dice + 1), repeat=3)
    return [KindCounts(*mix) for mix in every if 0 < sum(mix) <= max_dice]


class _SortedRolls(NamedTuple):
    """Sorted rolls of so many dice, in the order of their highest value.

    `sums` is [word, roll] and includes 0. `at_top` counts the dice that show the highest value,
    `even` those at which a queer die is regular, and `ways` the orders that it can be rolled in.
    """

    dice: int
    sums: Masks
    top: Integers
    at_top: Integers
    even: Integers
    ways: Integers

    def up_to(self, value: int) -> int:
        return int(self.top.searchsorted(value, side="right"))

    def topped_with(self, value: int, is_even: bool, words: int) -> "_SortedRolls":
        """The rolls of one more die that have this highest value."""
        count = self.up_to(value)
        sums = masks.added(self.sums[:, :count], [value], words)[:, 0]
        sums[: len(self.sums)] |= self.sums[:words, :count]
        at_top = self.at_top[:count] * (self.top[:count] == value) + 1
        ways = self.ways[:count] * (self.dice + 1) // at_top
        top, even = np.full(count, value, np.int64), self.even[:count] + is_even
        return _SortedRolls(self.dice + 1, sums, top, at_top, even, ways)


class MixedSets:
    """Field sizes summed over all rolls. The answers are by [sides], from 0."""

    def __init__(self, max_sides: int, max_dice: int, track: Track = quietly) -> None:
        self._max_sides, self._max_dice = max_sides, max_dice
        values = range(max_sides + 1)
        queer = Die((max_sides,), frozenset({Skill.QUEER}))
        self._is_odd = np.array([is_shadow(queer, value) for value in values], np.bool_)
        # [dice, top]: distinct sums, added up over the rolls with that highest value.
        self._sum_counts = np.zeros((max_dice + 1, max_sides + 1), np.int64)
        # [dice, even, value]: rolls in which every die is below the value and no sum makes it.
        self._short = np.zeros((max_dice + 1, max_dice + 1, max_sides + 1), np.int64)
        self._short[0, 0, 1:] = 1
        none, one = np.zeros(1, np.int64), np.ones(1, np.int64)
        self._walk(_SortedRolls(0, masks.pack([1], 1), none, none, none, one), track)

    def field_sums(self, mix: KindCounts) -> tuple[Integers, Integers]:
        """Over all values, and over those in range."""
        dice = sum(mix)
        sides = np.arange(self._max_sides + 1, dtype=np.int64)
        every_value = sides ** (dice + 1)
        in_range = every_value - self._misses(mix)
        # A value in range is no sum if the dice below it fall short and the others are above it.
        not_sums = sum(
            comb(dice, below) * self._misses(KindCounts(below, dice - below, 0))
            for below in range(dice + 1)
        )
        sums_beyond = self._sum_counts[dice].cumsum() - (every_value - not_sums)
        return in_range + sums_beyond, in_range

    def _misses(self, mix: KindCounts) -> Integers:
        """Values in range that are missed, added up over all rolls."""
        sides, value = np.indices((self._max_sides + 1,) * 2, np.int64, sparse=True)
        odd_up_to = self._is_odd.cumsum(dtype=np.int64)
        odd_above = np.tril(odd_up_to[sides] - odd_up_to[value])
        queer_ways = sum(
            comb(mix.queer, even) * self._fall_short(mix.regular, even) * odd_above**odd
            for even, odd in enumerate(range(mix.queer, -1, -1))
        )
        misses: Integers = np.tril(np.tril(sides - value) ** mix.shadow * queer_ways).sum(axis=1)
        return misses

    def _fall_short(self, regular: int, even: int) -> Integers:
        """Ways by [value] for regular dice, and queer dice that show even, to miss from below."""
        dice = regular + even
        # Of the rolls with k even dice, comb(k, even) in comb(dice, even) have them in place.
        in_place = np.array([comb(k, even) for k in range(self._max_dice + 1)], np.int64)
        ways: Integers = in_place @ self._short[dice] // comb(dice, even)
        return ways

    def _walk(self, rolls: _SortedRolls, track: Track) -> None:
        """Count the rolls that extend these, depth first to bound the memory.

        While they are few, those of all highest values are joined, to be extended together.
        """
        values, dice = range(max(1, rolls.top[0]), self._max_sides + 1), rolls.dice + 1
        is_last = dice == self._max_dice
        together = not is_last and sum(map(rolls.up_to, values)) <= _ROLLS_AT_ONCE
        parts = []
        for value in values if together else track(values, "sets"):
            words = masks.words_for(dice * (values[-1] if together else value))
            part = rolls.topped_with(value, not self._is_odd[value], words)
            self._count(part, value)
            if together:
                parts.append(part)
            elif not is_last:
                self._walk(part, quietly)
        if together:
            _, *arrays = zip(*parts, strict=True)
            self._walk(_SortedRolls(dice, *map(np.hstack, arrays)), track)

    def _count(self, rolls: _SortedRolls, top: int) -> None:
        self._sum_counts[rolls.dice, top] += (masks.sizes(rolls.sums) - 1) @ rolls.ways
        reached = masks.BitCount(rolls.dice + 1, self._max_sides)
        even = rolls.even.astype(np.intp, copy=False)
        reached.add(rolls.sums, rolls.ways, even, top + 1)
        every = np.zeros(rolls.dice + 1, np.int64)
        np.add.at(every, even, rolls.ways)
        above = slice(top + 1, self._max_sides + 1)
        self._short[rolls.dice, : len(every), above] += every[:, None] - reached.totals()[:, above]
