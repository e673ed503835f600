"""Many dice, each alone, against each other die, and paired with each other die.

Dice of different sizes share their showings, so each pair of showings is worked out once. That is
some seventy times quicker than `count` on each pair, which the tests compare it with.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.fields import masks
from oddsbook.buttonmen.fields.showings import showings
from oddsbook.buttonmen.rules.attacks import trip_succeeds
from oddsbook.buttonmen.rules.dice import Die, Skill
from oddsbook.buttonmen.rules.rerolls import rolls
from oddsbook.dice.long_integers import Indexes, Integers

KINDS: dict[str, frozenset[Skill]] = {
    "regular": frozenset(),
    "shadow": frozenset({Skill.SHADOW}),
    "queer": frozenset({Skill.QUEER}),
}


def dice_up_to(max_sides: int, skills: frozenset[Skill]) -> list[Die]:
    """The die of each size, and each pair of equal twins within that size."""
    singles = [Die((sides,), skills) for sides in range(1, max_sides + 1)]
    return singles + [Die((sides, sides), skills) for sides in range(1, max_sides // 2 + 1)]


class Pairs:
    """Counts for dice that join a skill attack at the value they show. Axis 0 is the die."""

    def __init__(self, dice: Sequence[Die]) -> None:
        self.dice = dice
        self.largest = max(die.size for die in dice)
        self.ways_to_show = np.zeros((len(dice), self.largest + 1), np.int64)
        for index, die in enumerate(dice):
            for value, ways in rolls(die).items():
                self.ways_to_show[index, value] = ways
        self.out_of: Integers = self.ways_to_show.sum(axis=1, dtype=np.int64)

    def reach_alone(self) -> Integers:
        """Ways for each die to capture each value by itself, by [die, value]."""
        return (self.out_of[:, None] - self._misses_alone)[:, : self.largest + 1]

    def captures(self) -> Integers:
        """Ways for one die to take another as if that were regular, by [attacker, target]."""
        return self.reach_alone() @ self.ways_to_show.T

    def trips(self) -> Integers:
        """Ways for one die to trip another, if it were a trip die, by [attacker, target]."""
        values = range(self.largest + 1)
        succeeds = np.array([[trip_succeeds(a, b) for b in values] for a in values], np.int64)
        return self.ways_to_show @ succeeds @ self.ways_to_show.T

    def field_sizes(self, first: int) -> Integers:
        """Ways for one die and each partner to have each size of field, by [partner, size]."""
        die, showing, ways, size_together = self._showings
        mine = die == first
        # Together they take at most every value to the largest size, and one sum beyond it.
        by_size = np.zeros((len(self.dice), self.largest + 2), np.int64)
        bins = die * by_size.shape[1] + size_together[showing[mine]].take(showing, axis=1)
        np.add.at(by_size.reshape(-1), bins.ravel(), np.outer(ways[mine], ways).ravel())
        return by_size

    def reach(self, first: int) -> Integers:
        """Ways for one die and each partner to capture each value, by [partner, value].

        A value is missed if neither die takes it alone, unless the two add up to it.
        """
        neither_alone = self._misses_alone[first] * self._misses_alone
        shown = slice(self.dice[first].size + 1)
        mine, rest = self._misses[first, :, shown], self._misses_showing_the_rest[:, :, shown]
        only_by_sum = np.einsum("vx,dvx->dv", mine, rest)  # at most 49**4 ways, so 32 bits hold it
        ways: Integers = (self.out_of[first] * self.out_of)[:, None] - neither_alone + only_by_sum
        return ways

    @cached_property
    def _showings(self) -> tuple[Indexes, Indexes, Integers, NDArray[np.uint8]]:
        """Each showing of each die as (die, showing, ways), and sizes by [showing, showing]."""
        distinct = list(dict.fromkeys(it for die in self.dice for it in showings(die)))
        number = {showing: index for index, showing in enumerate(distinct)}
        rows = [
            (index, number[showing], ways)
            for index, die in enumerate(self.dice)
            for showing, ways in showings(die).items()
        ]
        words = masks.words_for(2 * self.largest)
        takes = masks.pack((showing.takes for showing in distinct), words)
        just = masks.pack((1 << total for total in range(2 * self.largest + 1)), words)
        values = np.array([showing.most for showing in distinct], np.intp)
        sizes = np.empty((len(distinct), len(distinct)), np.uint8)
        for index, value in enumerate(values):
            sizes[index] = masks.sizes(takes[:, index, None] | takes | just[:, value + values])
        die, showing, ways = np.array(rows, np.intp).T.copy()
        return die, showing, ways.astype(np.int64), sizes

    @cached_property
    def _misses(self) -> NDArray[np.int32]:
        """Ways to show x and not take a value alone, by [die, value, x]."""
        misses = self.ways_to_show.astype(np.int32)[:, None].repeat(2 * self.largest + 1, axis=1)
        for index, die in enumerate(self.dice):
            for showing in showings(die):
                misses[index, masks.members(showing.takes), showing.most] = 0
        return misses

    @cached_property
    def _misses_alone(self) -> Integers:
        return np.asarray(self._misses.sum(axis=2, dtype=np.int64))

    @cached_property
    def _misses_showing_the_rest(self) -> NDArray[np.int32]:
        """Ways to show value - x and not take the value alone, by [die, value, x]."""
        value, x = np.indices(self._misses.shape[1:], np.intp)
        # No die shows 0, so that is the place to send a rest that no die can show.
        rest = np.where((x < value) & (value - x <= self.largest), value - x, 0)
        return np.ascontiguousarray(self._misses[:, value, rest])
