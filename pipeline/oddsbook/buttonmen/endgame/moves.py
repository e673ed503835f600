"""The attacks that a side can make somewhere on a board, and where each one leads."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache, reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen import attacks
from oddsbook.buttonmen.endgame.board import ME, THEM, Axes, Board, Piece

Grid = NDArray[np.bool_]


class Attack(Enum):
    LONE = auto()  # one die takes one die: power, shadow, skill and speed come to the same
    SKILL = auto()  # by two dice or more
    SPEED = auto()  # of two dice or more
    TRIP = auto()


class Move(NamedTuple):
    attack: Attack
    attackers: Axes
    targets: Axes

    @property
    def axes(self) -> Axes:
        return self.attackers + self.targets


class Duel:
    """What one die can do to another. Grids are by [attacker's value, target's value]."""

    def __init__(self, attacker: Piece, target: Piece) -> None:
        reach = [attacks.lone_targets(attacker.die, value) for value in attacker.values.tolist()]
        takes = np.array([[value in taken for value in target.values.tolist()] for taken in reach])
        self.takes: Grid = takes & attacks.falls_to_one_die(target.die)
        self.ever_takes, self.always_takes = bool(self.takes.any()), bool(self.takes.all())
        self.can_trip = attacks.can_trip(attacker.die, target.die)


class Trip:
    """The ways that a trip's two dice can fall."""

    def __init__(self, attacker: Piece, target: Piece) -> None:
        ways = np.outer(attacker.ways, target.ways)
        succeeds = np.vectorize(attacks.trip_succeeds)(attacker.values[:, None], target.values)
        self.hits = (ways * succeeds).sum(axis=1)  # [attacker's value]
        self.misses = ways * ~succeeds  # [attacker's value, target's value]
        self.rolls = attacker.rolls * target.rolls


duel = lru_cache(maxsize=4096)(Duel)
trip = lru_cache(maxsize=4096)(Trip)


class Sequel(NamedTuple):
    """A board, the side to move on it, and the dice that are rolled on the way there."""

    board: Board
    side: int
    rolled: Axes
    # Only some of a trip's rolls lead here: its hits, or its misses if both dice are still there.
    trip: Trip | None = None


def moves(board: Board, side: int) -> Iterator[Move]:
    """Every move that is legal in at least one position of the board."""
    pieces, own, other = board.pieces, board.axes(side), board.axes(1 - side)
    duels = [((by,), (on,), duel(pieces[by], pieces[on])) for by in own for on in other]
    yield from [_move(Attack.LONE, by, on) for by, on, pair in duels if pair.ever_takes]
    for group, target in _sums(board, own, other):
        yield _move(Attack.SKILL, group, (target,))
    if speedy := [axis for axis in own if attacks.makes_speed_attack(pieces[axis].die)]:
        exposed = [axis for axis in other if attacks.falls_to_one_die(pieces[axis].die)]
        for group, attacker in _sums(board, exposed, speedy):
            yield _move(Attack.SPEED, (attacker,), group)
    yield from [_move(Attack.TRIP, by, on) for by, on, pair in duels if pair.can_trip]


def legal(board: Board, move: Move) -> Grid:
    """Where the move is legal, as a grid on `move.axes`: no other die has a say."""
    if move.attack is Attack.LONE:
        return duel(*board.at(move.axes)).takes
    if move.attack is Attack.TRIP:
        return np.ones([each.length for each in board.at(move.axes)], dtype=bool)
    attacking, attacked = (
        reduce(np.add.outer, [each.values for each in board.at(axes)])
        for axes in (move.attackers, move.targets)
    )
    return np.asarray(np.equal.outer(attacking, attacked))


def is_always_legal(board: Board, move: Move) -> bool:
    """Whether a move from `moves` is legal in every position, so that no pass is possible."""
    pieces = board.at(move.axes)
    if move.attack is Attack.LONE:
        return duel(*pieces).always_takes
    return move.attack is Attack.TRIP or all(each.length == 1 for each in pieces)


def sequels(board: Board, move: Move) -> tuple[Sequel, ...]:
    """What follows the capture, and then, for a trip, what follows a miss."""
    attack, attackers, targets = move
    captured = board.capturing(attackers, targets)
    if attackers[0] < board.mine:
        other, rolled = THEM, attackers
    else:  # my dice come first, so theirs move up
        other, rolled = ME, tuple([axis - len(targets) for axis in attackers])
    if attack is not Attack.TRIP:
        return (Sequel(captured, other, rolled),)
    missed = board.rerolling(move.axes)
    rolls = trip(*missed.at(move.axes))
    return Sequel(captured, other, rolled, rolls), Sequel(missed, other, move.axes, rolls)


# The same few moves come up on every board, so they are shared.
_move = lru_cache(maxsize=4096)(Move)


def _sums(board: Board, parts: Sequence[int], wholes: Sequence[int]) -> Iterator[tuple[Axes, int]]:
    """Each group of two dice or more, with each other die that can show the group's sum."""
    lowest = [each.lowest for each in board.pieces]
    highest = [each.highest for each in board.pieces]
    for count in range(2, len(parts) + 1):
        for group in combinations(parts, count):
            # A die can show every value between its ends, and so can a sum of dice.
            low, high = sum(map(lowest.__getitem__, group)), sum(map(highest.__getitem__, group))
            for whole in wholes:
                if low <= highest[whole] and lowest[whole] <= high:
                    yield group, whole
