"""The dice that a side has left, and lists of the states that they can be in together.

A state of a side is a state for each of its dice. It is a *roll* if every die is shown, and an
*afterstate* if some are pending. Like dice are kept sorted, so three d4 have 20 rolls and not 64.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import repeat
from math import prod

import numpy as np

from oddsbook.buttonmen.decimal import fixed_point
from oddsbook.buttonmen.decimal.dice import MAX_DICE, DieStates, Rolling, Shown, UnplayableError
from oddsbook.buttonmen.decimal.fixed_point import PICKED, Doubles, Flags, Int32s, Int64s, weights
from oddsbook.dice.pools.sorted_rolls import number_of_sorted_rolls, sorted_rolls

# It is told how many entries an array is about to have, and may refuse.
Reserve = Callable[[int], None]


class Side:
    """Each of its states has a *code*, with a digit for each die. Above those is the state's
    *depth*, the picks and rolls still to come, so a sorted list has each after all it leads to.

    A d2 has 3 states and a d3 has 4. Together, (2, 3) has the code 1 * 4 + 2. With the d3 still to
    be rolled, (2, ?) has the code 1 * 12 + 1 * 4 + 3.
    """

    def __init__(
        self, dice: Iterable[DieStates], player: int, known: "dict[object, Side] | None" = None
    ) -> None:
        self.dice, self.player = tuple(sorted(dice)), player
        self.kinds = Counter(self.dice)  # how many there are of each
        self._known = {} if known is None else known  # every side of this player
        self._known[self.dice] = self
        self._lists: dict[bytes, SideStates] = {}  # by their codes
        sizes = [len(die.states) for die in self.dice]
        self.depth_step = prod(sizes)
        if len(sizes) > MAX_DICE or self.depth_step * (2 * len(sizes) + 1) >= 2**63:
            raise UnplayableError(
                f"the decimal solver takes {MAX_DICE} dice a side, or fewer if they resize"
            )
        self._digits = [
            np.arange(len(die.states), dtype=np.int64) * prod(sizes[place + 1 :])
            + die.depths * self.depth_step
            for place, die in enumerate(self.dice)
        ]
        # Exchanges that sort each run of like dice, as bubble sort would.
        self._swaps = [
            place
            for last in reversed(range(len(sizes)))
            for place in range(last)
            if self.dice[place] is self.dice[last]
        ]

    def __len__(self) -> int:
        return len(self.dice)

    def without(self, places: Sequence[int]) -> "Side":
        return self.of([die for place, die in enumerate(self.dice) if place not in places])

    def of(self, dice: Iterable[DieStates]) -> "Side":
        """The one side of this player that has these dice."""
        dice = tuple(sorted(dice))
        return self._known[dice] if dice in self._known else Side(dice, self.player, self._known)

    def codes(self, by_die: Sequence[Int32s], shape: int | tuple[int, ...]) -> Int64s:
        """The codes from an array of states for each die, with like dice in any order."""
        by_die = list(by_die)
        for place in self._swaps:
            pair = by_die[place], by_die[place + 1]
            by_die[place], by_die[place + 1] = np.minimum(*pair), np.maximum(*pair)
        codes = np.zeros(shape, np.int64)
        for digits, states in zip(self._digits, by_die, strict=True):
            codes += digits.take(states)
        return codes

    def by_die(self, codes: Int64s) -> list[Int32s]:
        """The reverse of `codes`."""
        states = []
        for die in reversed(self.dice):
            higher = codes // len(die.states)
            states.append((codes - higher * len(die.states)).astype(np.int32))
            codes = higher
        return states[::-1]

    def listing(self, sorted_codes: Int64s) -> "SideStates":
        """Equal lists are one object, so that whatever is worked out from one is done once."""
        key = sorted_codes.tobytes()
        if key not in self._lists:
            self._lists[key] = SideStates(self, np.frombuffer(key, np.int64))
        return self._lists[key]

    def indexed(self, codes: Int64s) -> "tuple[SideStates, Int32s]":
        """The list of these states, and the place of each code in it."""
        listed = self.listing(distinct(codes))
        return listed, listed.find(codes)

    @cached_property
    def roll_count(self) -> int:
        kinds = self.kinds.items()
        return prod(number_of_sorted_rolls(len(_lasting(die)), like) for die, like in kinds)

    @cached_property
    def all_rolls(self) -> "SideStates":
        return self.rolled(_lasting)[0]

    @cached_property
    def all_afterstates(self) -> "SideStates":
        every, _ = self.rolled(lambda die: _lasting(die, pending=True))
        return every.where(every.codes >= self.depth_step)

    def rolled(
        self, ways_of: Callable[[DieStates], Mapping[int, int]]
    ) -> "tuple[SideStates, Doubles]":
        """Its states, and their chances, when each die has so many ways to be in each of its."""
        codes, chances = np.zeros(1, np.int64), np.ones(1, np.float64)
        for die, like in self.kinds.items():
            rolls, ways = zip(*sorted_rolls(ways_of(die), like), strict=True)
            own = map(np.take, self._digits[self.dice.index(die) :], np.array(rolls).T)
            codes = np.add.outer(codes, sum(own)).ravel()
            chances = np.outer(chances, np.array(ways, np.float64) / sum(ways)).ravel()
        order = np.argsort(codes, kind="stable")
        return self.listing(codes[order]), chances[order]


class SideStates:
    """A sorted list of some states of one side."""

    def __init__(self, side: Side, codes: Int64s) -> None:
        self.side, self.codes = side, codes

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def by_die(self) -> list[Int32s]:
        return self.side.by_die(self.codes)

    def find(self, codes: Int64s) -> Int32s:
        """Where each code is in this list. One that is absent gets the place of some other."""
        return self.codes[:-1].searchsorted(codes).astype(np.int32)

    def places_of(self, others: "SideStates") -> Int32s:
        return self.find(others.codes)

    def where(self, flags: Flags) -> "SideStates":
        return self.side.listing(self.codes[flags])

    @cached_property
    def widened(self) -> "SideStates":
        """With every other roll if it has a roll, and likewise for afterstates."""
        side, lists = self.side, {self}
        if self.codes[0] < side.depth_step:
            lists.add(side.all_rolls)
        if self.codes[-1] >= side.depth_step:
            lists.add(side.all_afterstates)
        return union(lists)

    # These are for lists of rolls.

    @cached_property
    def kept(self) -> tuple[Int64s, Int64s]:
        """The different scores that the dice have if the round ends, and which each roll has."""
        scores = (die.kept[state] for die, state in zip(self.side.dice, self.by_die, strict=True))
        return np.unique(sum(scores, np.zeros(len(self), np.int64)), return_inverse=True)

    @cached_property
    def again(self) -> Flags:
        """Whether each roll has earned an extra turn."""
        flags = (die.again[state] for die, state in zip(self.side.dice, self.by_die, strict=True))
        return sum(flags, np.zeros(len(self), np.bool_))


def union(lists: set[SideStates]) -> SideStates:
    one, *others = lists
    if not others:
        return one
    return one.side.listing(distinct(np.concatenate([it.codes for it in lists])))


def distinct(codes: Int64s) -> Int64s:
    """As `np.unique`, which hashes, and takes several times as long."""
    codes = np.sort(codes, axis=None)
    is_new = np.ones(len(codes), np.bool_)
    np.not_equal(codes[1:], codes[:-1], out=is_new[1:])
    return codes[is_new]


def _lasting(die: DieStates, *, pending: bool = False) -> dict[int, int]:
    """One way for each shown state, but for those of an extra turn, which is used at once."""
    shown = np.flatnonzero(~die.again).tolist()
    return dict.fromkeys(shown + [*range(len(die.shown), len(die.states))] * pending, 1)


class Means:
    """How the value of each `wanted` state follows from the values of `rolls`.

    One die is settled at a time. With ? for a d2 still to be rolled, (?, ?) is the mean of (1, ?)
    and (2, ?), and those are means of rolls. So each mean has few terms, and serves many others.

    There are `count` states in all: the rolls, and after them the afterstates. Afterstate i has the
    `terms` from ends[i - 1] up to ends[i]. Each is the place of an earlier state, and its weight.
    """

    def __init__(self, wanted: SideStates, reserve: Reserve) -> None:
        side, codes = wanted.side, wanted.codes
        levels: list[tuple[Int64s, Int32s, Int64s, Int32s]] = []
        self.rounding = 0.0
        while (depth := int(codes[-1]) // side.depth_step) > 0:
            split = codes.searchsorted(depth * side.depth_step)
            counts, outcomes, shares = _settle_one_die(side, codes[split:], reserve)
            levels.append((codes[split:], counts, outcomes, shares))
            codes = distinct(np.concatenate([codes[:split], outcomes]))
            self.rounding += fixed_point.rounding_of_a_mean(int(counts.max()))
        self.rolls = side.listing(codes)
        levels.append((codes, np.zeros(0, np.int32), codes[:0], np.zeros(0, np.int32)))
        codes, counts, outcomes, shares = map(np.concatenate, zip(*levels[::-1], strict=True))
        every = SideStates(side, codes)
        self.count, self.wanted = len(every), every.find(wanted.codes)
        self.ends = np.cumsum(counts, dtype=np.int32)
        self.terms = np.column_stack([every.find(outcomes), shares])


def _settle_one_die(side: Side, codes: Int64s, reserve: Reserve) -> tuple[Int32s, Int64s, Int32s]:
    """For these afterstates: how many outcomes each has, and all their codes and weights."""
    states = np.array(side.by_die(codes), np.int32)  # [die, afterstate]
    (depths, firsts, sizes), outcomes = _outcomes(side.dice)
    # Sizes are picked before any roll. Of dice to roll, the smallest makes the fewest terms.
    place = np.take_along_axis(depths, states, 1).argmax(0)
    state = states[place, np.arange(len(codes))]
    counts = sizes[place, state]
    reserve(total := int(counts.sum(dtype=np.int64)))
    which = np.arange(total) + np.repeat(firsts[place, state] - np.cumsum(counts) + counts, counts)
    after, (settled, shares) = np.repeat(states, counts, axis=1), outcomes.take(which, axis=0).T
    after[np.repeat(place, counts), np.arange(total)] = settled
    return counts, side.codes(list(after), total), shares


@lru_cache(maxsize=1024)
def _outcomes(dice: tuple[DieStates, ...]) -> tuple[Int32s, Int32s]:
    """By [die, state]: its depth, its first outcome and its number of outcomes. Then by [outcome]:
    the state that it leads to, and its weight.
    """
    by_state = np.zeros((3, len(dice), max(len(die.states) for die in dice)), np.int32)
    outcomes: list[tuple[int, int]] = []
    for place, die in enumerate(dice):
        for number, state in enumerate(die.states):
            if not isinstance(state, Shown):
                by_state[:, place, number] = die.depths[number], len(outcomes), len(state.states)
                shares = weights(state.ways) if isinstance(state, Rolling) else repeat(PICKED)
                outcomes += zip([die.number[each] for each in state.states], shares, strict=False)
    return by_state, np.array(outcomes, np.int32)
