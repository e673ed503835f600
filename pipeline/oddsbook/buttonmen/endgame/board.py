"""A board: many positions at once, as a grid with an axis for each die."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from oddsbook.buttonmen.dice import Die, total_ways
from oddsbook.buttonmen.endgame.scoring import gain

ME, THEM = SIDES = 0, 1

# Dice, by their places on a board.
Axes = tuple[int, ...]


class Piece:
    """A die as an axis. `piece` makes just one for each die, so boards compare quickly.

    A die with a value stays at that value, so its axis has length 1. Only a die that has been
    rerolled, and so has no value, multiplies the positions.
    """

    def __init__(self, die: Die) -> None:
        self.die = die
        self.values = np.array([value for value, _ in die.weights], dtype=np.int16)
        self.ways = np.array([ways for _, ways in die.weights], dtype=np.int64)
        self.rolls = total_ways(die.weights)
        self.length = len(die.weights)
        self.lowest, self.highest = die.weights[0][0], die.weights[-1][0]
        self.stake = gain(die)
        self.rerolled: Piece = self if die.value is None else piece(die.showing(None))


@cache
def piece(die: Die) -> Piece:
    return Piece(die)


class Board(NamedTuple):
    """Every position that some dice can show, at one score."""

    pieces: tuple[Piece, ...]  # mine, then theirs
    mine: int  # how many of them are mine
    lead: int  # my score minus theirs, in half points

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple([each.length for each in self.pieces])

    def axes(self, side: int) -> range:
        return range(self.mine) if side == ME else range(self.mine, len(self.pieces))

    def at(self, axes: Iterable[int]) -> tuple[Piece, ...]:
        return tuple([self.pieces[axis] for axis in axes])

    @property
    def is_over(self) -> bool:
        return self.mine in (0, len(self.pieces))

    @property
    def is_decided(self) -> bool:
        """Whether the round is over, or no run of captures could close the gap in the score."""
        swings = [-each.stake for each in self.pieces[: self.mine]]
        swings += [each.stake for each in self.pieces[self.mine :]]
        against_leader = sum([swing for swing in swings if swing * self.lead < 0])
        return self.is_over or abs(against_leader) < abs(self.lead)

    def rerolling(self, axes: Axes) -> "Board":
        return Board(tuple(self._rerolled(axes)), self.mine, self.lead)

    def capturing(self, attackers: Axes, targets: Axes) -> "Board":
        """The board once the attackers are rerolled, and the targets taken and scored."""
        left, gained = self._rerolled(attackers), 0
        captors = tuple([left[axis] for axis in attackers])
        for axis in reversed(targets):
            gained += _gain(left.pop(axis).rerolled, captors)
        if attackers[0] < self.mine:
            return Board(tuple(left), self.mine, self.lead + gained)
        return Board(tuple(left), self.mine - len(targets), self.lead - gained)

    def _rerolled(self, axes: Axes) -> list[Piece]:
        pieces = list(self.pieces)
        for axis in axes:
            pieces[axis] = pieces[axis].rerolled
        return pieces


@lru_cache(maxsize=4096)
def _gain(target: Piece, attackers: tuple[Piece, ...]) -> int:
    return gain(target.die, [each.die for each in attackers])
