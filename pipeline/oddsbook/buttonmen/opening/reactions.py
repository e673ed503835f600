"""The chance of going first once both sides have reacted as well as they can.

A reaction must win initiative, so it must lower a value, and no state comes back. Backward
induction then solves the duel from the lowest values up. The other dice matter only by their
edge (see `edges`), so it is solved for many edges at once: every array here is by [edge].

Say that I am behind with `c(6):4`, and only a 1 or a 2 would put me ahead. My *comeback* is a sixth
of my chance to *hold* initiative with a 1, plus a sixth of that with a 2. To hold is for the other
side's best comeback to fail.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.opening.bunches import Ways, integers_up_to
from oddsbook.buttonmen.opening.duel import Duel, DuelState
from oddsbook.buttonmen.opening.edges import SIGNS, Comparison, Edges

_Some = NDArray[np.intp]  # the places of some of the edges


def ways_to_go_first(
    duel: Duel, comparisons: Sequence[Comparison], every: Sequence[Edges]
) -> tuple[Ways, int]:
    """My ways to go first for each of these edges, and the ways in all."""
    bars = {it.focused: it.bars for it in comparisons}
    ranks = {
        it.focused: np.array([_rank(it.bars, edges[index]) for edges in every], np.int64)
        for index, it in enumerate(comparisons)
    }
    induction = _Induction(duel, len(every))
    for state, bar in duel.states():
        induction.add(state, ranks[state.focused] - _rank(bars[state.focused], bar))
    return induction.first(), induction.out_of


class _Induction:
    """Chances are whole numbers of ways out of `certain`."""

    def __init__(self, duel: Duel, edges: int) -> None:
        self.duel, self.certain = duel, duel.common_denominator()
        self.out_of = 2 * self.certain * duel.opening_out_of  # the 2 is the coin for a tie
        self.kind = integers_up_to(self.out_of)
        # By the reaction, and all of the state that it leaves as it is.
        self.comebacks: dict[Hashable, Ways] = defaultdict(lambda: np.zeros(edges, self.kind))
        # Over the opening rolls, by [side, whether it leads outright or by the coin, edge]:
        self.leads: Ways = np.zeros((2, 2, edges), self.kind)
        self.holds: Ways = np.zeros((2, 2, edges), self.kind)

    def add(self, state: DuelState, margin: NDArray[np.int64]) -> None:
        """Solve one state. I am ahead at the edges where the margin is above zero."""
        ways, tied = self.duel.opening_ways(state), np.flatnonzero(margin == 0)
        for side, sign in enumerate(SIGNS):
            for by_coin, ahead in enumerate([np.flatnonzero(sign * margin > 0), tied]):
                if not len(ahead):
                    continue
                holds = self.certain - self._best_comeback(state, 1 - side, ahead)
                if not by_coin:  # a reaction that only ties has failed
                    self._add_to_comebacks(state, side, ahead, holds)
                if ways:
                    self.leads[side, by_coin, ahead] += ways
                    self.holds[side, by_coin, ahead] += holds if ways == 1 else ways * holds

    def first(self) -> Ways:
        """I go first if I lead and hold, or if they lead and do not."""
        outright, by_coin = self.holds[0] + self.certain * self.leads[1] - self.holds[1]
        first: Ways = 2 * outright + by_coin
        return first

    def _best_comeback(self, state: DuelState, side: int, edges: _Some) -> Ways:
        """Only lower values are in a comeback so far, and no higher one could win initiative."""
        keys = [
            _reroll(state, index, landings[state.places[index]].size)
            for index, (owner, landings) in enumerate(self.duel.dice)
            if owner == side
        ]
        keys += [] if state.focused[side] else [_focus(state, side)]
        options = [self.comebacks[key][edges] for key in keys if key in self.comebacks]
        return reduce(np.maximum, options) if options else np.zeros(len(edges), self.kind)

    def _add_to_comebacks(self, state: DuelState, side: int, edges: _Some, holds: Ways) -> None:
        """Add a state in which a side is ahead to each comeback of that side that can reach it."""
        if state.focused[side]:
            self.comebacks[_focus(state, side)][edges] = holds
        for index, (owner, landings) in enumerate(self.duel.dice):
            for size, chance in landings[state.places[index]].sources if owner == side else ():
                share = holds // chance.denominator
                ways = share if chance.numerator == 1 else share * chance.numerator
                self.comebacks[_reroll(state, index, size)][edges] += ways


def _reroll(state: DuelState, die: int, size: int) -> Hashable:
    return "reroll", die, size, state.focused, state.places[:die] + state.places[die + 1 :]


def _focus(state: DuelState, side: int) -> Hashable:
    return "focus", side, state.focused[1 - side], state.places


def _rank(bars: Sequence[int], edge: int) -> int:
    """Odd on a bar and even between two, so that ranks compare as the long numbers do."""
    return bisect_left(bars, edge) + bisect_right(bars, edge)
