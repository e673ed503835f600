"""The best attack in every position of a board."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.endgame.board import Axes, Board
from oddsbook.buttonmen.endgame.moves import Move, legal
from oddsbook.buttonmen.endgame.odds import Array, Odds, listed

Entries = NDArray[np.int32]
NO_ATTACK = 0


class Option(NamedTuple):
    """A move and its odds. The dice in the move are rerolled or gone, so they have no axes here."""

    move: Move
    odds: Odds


# My options, and theirs.
Options = tuple[list[Option], list[Option]]


@dataclass(frozen=True)
class Choices:
    """A list of odds, and for each side a grid that holds each position's entry in that list.

    Positions far outnumber distinct odds, so the work on each is done in small integers however
    long the fractions are. The entry NO_ATTACK holds the odds of the score as it stands.
    """

    odds: Odds
    best: tuple[Entries, ...]

    def entries(self, side: int) -> Entries:
        return with_passes(self.best, side)


def with_passes(best: Sequence[Entries], side: int) -> Entries:
    """A side with no attack passes. If the other side has none either, the round ends."""
    own = best[side]
    return own if own.all() else np.where(own == NO_ATTACK, best[1 - side], own)


def choose(board: Board, options: Options) -> Choices:
    """Take the best legal option in each position, given each side's options."""
    lists, best = [Odds.at_the_end(board.lead)], []
    for side, own in enumerate(options):
        if not own:
            best.append(np.full((1,) * len(board.pieces), NO_ATTACK, dtype=np.int32))
            continue
        odds = listed([option.odds for option in own])
        marks = 1 + odds.levels(side).astype(np.int32)
        top = highest(board, own, marks)
        # Only odds that are best somewhere go on the list, which keeps its denominator short.
        is_best = np.zeros(marks.max() + 1, dtype=bool)
        is_best[top] = True
        kept = 1 + np.flatnonzero(is_best[1:])
        example, entry = np.zeros((2, len(is_best)), dtype=np.int32)  # by [mark]
        example[marks] = np.arange(len(marks))
        entry[kept] = sum(len(earlier.wins) for earlier in lists) + np.arange(len(kept))
        lists.append(odds.picked(example[kept]))
        best.append(entry.take(top))
    return Choices(listed(lists).reduced(), tuple(best))


def highest(board: Board, options: Sequence[Option], marks: Entries) -> Entries:
    """Each position's highest mark of a legal option, or 0. Each cell of the odds has a mark."""
    top = np.zeros(board.shape, dtype=np.int32)
    start = 0
    for move, odds in options:
        own = marks[start : start + odds.wins.size].reshape(odds.wins.shape)
        start += own.size
        view, where = to_front(top, move.axes), legal(board, move)
        view[where] = np.maximum(view[where], own)
    return top


def to_front(grid: Array, axes: Axes) -> Array:
    """A view with these axes first, and the others after them in order."""
    return grid.transpose(*axes, *[axis for axis in range(grid.ndim) if axis not in axes])
