"""The chance of going first once both sides have reacted as well as they can.

A reaction must win initiative, so it must lower a value, and no state comes back. Backward
induction then solves the contest from the lowest values up. The other dice matter only by their
edge (see `edges`), so it is solved for many edges at once.

Say that I am behind with `c(6):4`, and only a 1 or a 2 would put me ahead. My *comeback* is a sixth
of my chance to *hold* initiative with a 1, plus a sixth of that with a 2. To hold is for the other
side's best comeback to fail.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, reduce
from itertools import product
from math import lcm, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.opening.bunches import Ways, opening_roll
from oddsbook.buttonmen.opening.edges import worth
from oddsbook.buttonmen.opening.rule import can_focus, can_take_a_chance
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.rerolls import resized, rolls

Focused = tuple[bool, bool]  # whether each side has turned its focus dice down
_SIGNS = 1, -1


class Reactors(NamedTuple):
    """What one side can react with: its chance dice, and the minimums of its other focus dice."""

    chance_dice: tuple[Die, ...]
    focus_minimums: tuple[int, ...]

    @classmethod
    def among(cls, dice: Sequence[Die]) -> "Reactors":
        minimums = [die.minimum for die in dice if can_focus(die) and not can_take_a_chance(die)]
        return cls(tuple(filter(can_take_a_chance, dice)), tuple(minimums))

    @property
    def has_focus(self) -> bool:
        return bool(self.focus_minimums) or any(map(can_focus, self.chance_dice))


class _Mark(NamedTuple):
    """A chance die at one size and value. Sizes are numbered, as a reroll may resize the die."""

    value: int
    size: int
    if_focused: int  # its value then
    opening_ways: int
    arrivals: tuple[tuple[int, Fraction], ...]  # each size whose reroll gives this, and the chance


class _State(NamedTuple):
    focused: Focused
    places: tuple[int, ...]  # of each chance die, among its marks


@dataclass(frozen=True)
class Duel:
    sides: tuple[Reactors, Reactors]

    @property
    def focusings(self) -> list[Focused]:
        """From the furthest turned down to the opening roll."""
        mine, theirs = ([True, False] if side.has_focus else [False] for side in self.sides)
        return list(product(mine, theirs))

    @property
    def state_count(self) -> int:
        return len(self.focusings) * prod(len(marks) for _, marks in self._dice)

    def bars(self, focused: Focused) -> list[int]:
        """For each state in order, the edge that the other dice need for a tie."""
        minimums = zip(_SIGNS, self.sides, focused, strict=True)
        bars = [-sum(s * sum(map(worth, it.focus_minimums)) for s, it, down in minimums if down)]
        for side, marks in self._dice:
            values = [mark.if_focused if focused[side] else mark.value for mark in marks]
            bars = [bar - _SIGNS[side] * worth(value) for bar in bars for value in values]
        return bars

    def solve(
        self, ranks: dict[Focused, NDArray[np.int64]], rank_of: dict[Focused, dict[int, int]]
    ) -> tuple[Ways, int]:
        """My ways to go first, by edge, and the ways in all. Edges and bars come as their ranks."""
        certain, count = self._certain, len(ranks[False, False])
        out_of = 2 * certain * prod(sum(m.opening_ways for m in marks) for _, marks in self._dice)
        kind = np.int64 if out_of <= np.iinfo(np.int64).max else object
        comebacks: defaultdict[Hashable, Ways] = defaultdict(lambda: np.zeros(count, kind))
        # In halves: the side that a tie's coin favours is ahead, just as if it had rolled lower.
        first = np.zeros(count, kind)
        for state, bar in self._states():
            margin = ranks[state.focused] - rank_of[state.focused][bar]
            ways = 0 if any(state.focused) else self._opening_ways(state)
            for side, sign in enumerate(_SIGNS):
                (ahead,) = (sign * margin >= 0).nonzero()
                if len(ahead):
                    holds = certain - self._best(comebacks, state, 1 - side, ahead, kind)
                    is_clear = margin[ahead] != 0
                    self._arrive(comebacks, state, side, ahead[is_clear], holds[is_clear])
                    if ways:
                        first[ahead] += (certain - holds if side else holds) * (
                            ways + ways * is_clear
                        )
        return first, out_of

    def _states(self) -> Iterator[tuple[_State, int]]:
        for focused in self.focusings:
            every = product(*(range(len(marks)) for _, marks in self._dice))
            for places, bar in zip(every, self.bars(focused), strict=True):
                yield _State(focused, places), bar

    def _best(
        self, comebacks: dict[Hashable, Ways], state: _State, side: int, edges: Any, kind: type
    ) -> Ways:
        """The best comeback of a side that is behind. Only lower values have been added to it."""
        keys: list[Hashable] = [
            (index, marks[state.places[index]].size, _without(state, index))
            for index, (owner, marks) in enumerate(self._dice)
            if owner == side
        ]
        if not state.focused[side]:
            keys.append((side, state.focused[1 - side], state.places))
        options = [comebacks[key][edges] for key in keys if key in comebacks]
        return reduce(np.maximum, options) if options else np.zeros(len(edges), kind)

    def _arrive(
        self, comebacks: dict[Hashable, Ways], state: _State, side: int, edges: Any, holds: Ways
    ) -> None:
        """Add a state in which a side is ahead to each comeback of that side that can reach it."""
        if state.focused[side]:
            comebacks[side, state.focused[1 - side], state.places][edges] = holds
        for index, (owner, marks) in enumerate(self._dice):
            for size, chance in marks[state.places[index]].arrivals if owner == side else ():
                share = holds // chance.denominator
                share = share if chance.numerator == 1 else share * chance.numerator
                comebacks[index, size, _without(state, index)][edges] += share

    def _opening_ways(self, state: _State) -> int:
        places = zip(self._dice, state.places, strict=True)
        return prod([marks[place].opening_ways for (_, marks), place in places])

    @cached_property
    def _dice(self) -> list[tuple[int, list[_Mark]]]:
        """Each chance die: its side, and its marks from the lowest value up."""
        return [(side, _marks(die)) for side in (0, 1) for die in self.sides[side].chance_dice]

    @cached_property
    def _certain(self) -> int:
        """A number of ways that every run of rerolls divides, to keep all chances whole.

        A die is rerolled at most once for each value, and once more than the other side reacts.
        """
        reactions = [int(side.has_focus) for side in self.sides]
        for side, marks in self._dice:
            reactions[side] += marks[-1].value
        return prod(
            lcm(*(chance.denominator for mark in marks for _, chance in mark.arrivals))
            ** min(marks[-1].value + 1, reactions[1 - side] + 1)
            for side, marks in self._dice
        )


def _without(state: _State, index: int) -> _State:
    return _State(state.focused, state.places[:index] + state.places[index + 1 :])


@cache
def _marks(die: Die) -> list[_Mark]:
    sizes = [die.showing(None)]
    for size in sizes:  # the list grows, until rerolls lead to no new size
        sizes += [after for after in dict.fromkeys(resized(size)) if after not in sizes]
    marks = []
    for number, size in enumerate(sizes):
        opening = opening_roll(die) if number == 0 else {}
        for value in {*rolls(size), *opening}:
            arrivals = tuple(
                (source, rolls(size).chance(value) * resized(it).count(size) / len(resized(it)))
                for source, it in enumerate(sizes)
                if size in resized(it)
            )
            if_focused = size.minimum if can_focus(die) else value
            marks.append(_Mark(value, number, if_focused, opening.get(value, 0), arrivals))
    return sorted(marks)
