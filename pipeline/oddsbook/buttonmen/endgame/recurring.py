"""Boards on which a missed trip leads back to the same board.

The odds of such a trip depend on the best replies to a miss, which may be trips themselves. They
are unknowns, one for each way that the other dice can stand. A legal trip can always succeed, so
play ends with probability 1 under any strategies, and just one set of odds agrees with best play.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

import numpy as np

from oddsbook.buttonmen.endgame import linear, work
from oddsbook.buttonmen.endgame.board import ME, SIDES, THEM, Axes, Board
from oddsbook.buttonmen.endgame.choices import (
    NO_ATTACK,
    Choices,
    Entries,
    Options,
    to_front,
    with_passes,
)
from oddsbook.buttonmen.endgame.moves import Trip, trip
from oddsbook.buttonmen.endgame.odds import Array, Odds, listed
from oddsbook.dice.quotients import quotients

MAX_SWEEPS = 40
_ROUGHLY_OUT_OF = 2**40

# The entry that each side picks in each position.
Strategy = list[Entries]


def settle(board: Board, captures: Choices, trips: Options, budget: work.Budget) -> Choices:
    """Add each side's recurring trips to its other choices, given the odds through their hits.

    This is Hoffman and Karp's strategy iteration: they improve until they cannot, then I improve
    once. It ends, and only when exact odds show that neither side has a better move.
    """
    game = _Game(board, captures, trips, budget)
    strategy: Strategy | None = game.guess()
    while strategy:
        odds = game.odds_of(strategy)
        levels = [odds.levels(side) for side in SIDES]
        best = [game.best(side, levels[side]) for side in SIDES]
        strategy = game.improved(strategy, best, levels)
    return Choices(odds, tuple(best))


@dataclass(frozen=True)
class _Loop:
    side: int
    axes: Axes
    trip: Trip
    entries: Entries  # the places of its unknowns in the list of odds, on the board's axes


class _Game:
    """A board's list of odds: the known ones, then the unknown ones of each trip in turn."""

    def __init__(
        self, board: Board, captures: Choices, trips: Options, budget: work.Budget
    ) -> None:
        self.shape, self.captures, self.budget = board.shape, captures, budget
        self.known = self.count = len(captures.odds.wins)
        self.loops: list[_Loop] = []
        hits = []
        for side in SIDES:
            for move, odds in trips[side]:
                shape = [1 if axis in move.axes else size for axis, size in enumerate(self.shape)]
                entries = self.count + np.arange(prod(shape), dtype=np.int32).reshape(shape)
                self.loops.append(_Loop(side, move.axes, trip(*board.at(move.axes)), entries))
                hits.append(odds.stretched(np.delete(self.shape, move.axes).tolist()))
                self.count += entries.size
        self.start = listed([captures.odds, *hits])
        self.rolls = np.hstack([np.full(loop.entries.size, loop.trip.rolls) for loop in self.loops])

    def best(self, side: int, levels: Array) -> Entries:
        """A side's best entry in each position. Between equals, a capture goes before a trip."""
        levels = np.where(np.arange(self.count) == NO_ATTACK, -1, levels)
        by_rank = np.argsort(-levels, kind="stable")[::-1].astype(np.int32)
        ranks = np.argsort(by_rank).astype(np.int32)
        top = np.broadcast_to(ranks.take(self.captures.best[side]), self.shape)
        for loop in self.loops:
            if loop.side == side:
                top = np.maximum(top, ranks.take(loop.entries))
        return by_rank.take(top)

    def replies(self, strategy: Strategy) -> Iterator[tuple[Array, Entries]]:
        """For each trip, the ways of each miss, and the entry it leads to by [miss, unknown]."""
        entries = [with_passes(strategy, side) for side in SIDES]
        for loop in self.loops:
            missed = loop.trip.misses > 0
            after = to_front(entries[1 - loop.side], loop.axes)[missed]
            yield loop.trip.misses[missed], after.reshape(len(after), loop.entries.size)

    def improved(self, strategy: Strategy, best: Strategy, levels: list[Array]) -> Strategy | None:
        """The strategies with one side's better moves, if it has any where a miss can lead."""
        for side in (THEM, ME):
            better = levels[side][best[side]] > levels[side][strategy[side]]
            changed = list(strategy)
            changed[side] = np.where(better, best[side], strategy[side])
            pairs = zip(self.replies(strategy), self.replies(changed), strict=True)
            if better.any() and any((old != new).any() for (_, old), (_, new) in pairs):
                return changed
        return None

    def guess(self) -> Strategy:
        """Strategies to start from, by a few sweeps in floats. A poor guess only costs time."""
        start = np.array([quotients(part, self.start.out_of) for part in self.start.parts])
        chances = start.copy()  # [wins or draws, entry]
        for _ in range(MAX_SWEEPS):
            wins, draws = chances * _ROUGHLY_OUT_OF
            # Rounded, so that noise does not hide which values are equal.
            value, draws = np.rint(wins + draws / 2), np.rint(draws)
            rough = Odds(value - draws / 2, draws, _ROUGHLY_OUT_OF)
            strategy = [self.best(side, rough.levels(side)) for side in SIDES]
            missed = [ways @ chances.take(after, axis=1) for ways, after in self.replies(strategy)]
            swept = start[:, self.known :] + np.hstack(missed) / self.rolls
            if np.abs(swept - chances[:, self.known :]).max() * _ROUGHLY_OUT_OF < 0.1:
                break
            chances[:, self.known :] = swept
        return strategy

    def odds_of(self, strategy: Strategy) -> Odds:
        """The whole list of odds, exactly, if both sides keep to these strategies."""
        parts = self.start.parts if self.start.draws.any() else self.start.parts[:1]
        start = np.stack(parts, axis=1).astype(object)  # [entry, wins or draws]
        constants = start[self.known :] * self.rolls[:, None]
        terms = self._terms(strategy)
        terms.only(terms.columns < self.known).add(constants, start)
        unknown = linear.Terms(terms.rows, terms.columns - self.known, terms.ways)
        solved, denominator = linear.solve(
            self.rolls, constants, unknown.only(unknown.columns >= 0), self.budget
        )
        out_of = self.start.out_of * denominator
        self.budget.spend(work.ranking(self.count, out_of.bit_length()))
        wins, *draws = np.concatenate([start[: self.known] * denominator, solved]).T
        return Odds(wins, draws[0] if draws else np.zeros_like(wins), out_of).reduced()

    def _terms(self, strategy: Strategy) -> linear.Terms:
        """The ways that each unknown's trip misses and leads to each entry."""
        pairs, totals = [], []
        for loop, (ways, after) in zip(self.loops, self.replies(strategy), strict=True):
            unknowns = loop.entries.ravel().astype(np.int64) - self.known
            distinct, which = np.unique(unknowns * self.count + after, return_inverse=True)
            pairs.append(distinct)
            totals.append(np.bincount(which.ravel(), np.repeat(ways, len(unknowns))))
        rows, columns = np.divmod(np.concatenate(pairs), self.count)
        return linear.Terms(rows, columns, np.concatenate(totals).astype(np.int64))
