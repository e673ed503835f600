"""Finds every board that play can reach, and counts the work before any of it is done.

The result is a graph. A `Stand` is a board with its mover's options, each option makes a `Throw`
of the dice, and a throw has a `Sequel` for each stand that it can lead to.
"""

from bisect import bisect_right
from dataclasses import dataclass, field
from fractions import Fraction
from heapq import heappop, heappush
from math import prod
from operator import attrgetter
from typing import NamedTuple

from oddsbook.buttonmen.endgame import bounds
from oddsbook.buttonmen.endgame.board import ME, Axes, Board, Piece, Pieces
from oddsbook.buttonmen.endgame.effects import Effect, Fall, Upshot
from oddsbook.buttonmen.endgame.endings import DRAW, LOSS, WIN, Endings
from oddsbook.buttonmen.endgame.parties import Party, Roles, seatings
from oddsbook.buttonmen.endgame.tactics import Tactic, tactics
from oddsbook.buttonmen.rules.moves import Attack
from oddsbook.dice.budget import Meter

_ORDER = attrgetter("order")


@dataclass(slots=True, eq=False)
class Throw:
    """A move made, with its dice in the air. It is the same whatever those dice showed.

    Its endings are a grid on the pieces that the move left alone. They are added up sequel by
    sequel, as the stands that it leads to are solved.
    """

    shape: tuple[int, ...]
    endings: Endings | None = None
    unsolved: list["Sequel"] = field(default_factory=list)

    @property
    def entries(self) -> int:
        """The size of its grid, as planned. A throw that decides the round needs none."""
        return prod(self.shape) if self.unsolved else 1

    def add(self, part: Endings) -> None:
        self.endings = part if self.endings is None else self.endings.plus(part)


@dataclass(slots=True, eq=False)
class Sequel:
    throw: Throw
    chance: Fraction
    stand: "Stand"
    falls: tuple[tuple[Axes, Fall], ...]  # on the axes of the stand's board
    arrivals: Axes  # the pieces that the move put there. The others are the throw's axes.


class Option(NamedTuple):
    tactic: Tactic
    axes: Axes  # all those of the board: the tactic's party, and then the throw's
    throw: Throw


@dataclass(slots=True, eq=False)
class Stand:
    board: Board
    options: list[Option] = field(default_factory=list)
    after_pass: "Stand | None" = None  # if the mover may have to pass anywhere on the board
    ways_in: list[Sequel] = field(default_factory=list)

    def with_passes(self) -> list["Stand"]:
        """This stand and those that passes lead to, the last of them first."""
        return [*self.after_pass.with_passes(), self] if self.after_pass else [self]


class Planner:
    """`skill_attacks` says for each side whether the buttons' specials let it make them."""

    def __init__(self, meter: Meter, skill_attacks: tuple[bool, bool] = (True, True)) -> None:
        self.meter, self.skill_attacks = meter, skill_attacks
        self.stands: dict[Board, Stand] = {}
        self._options: dict[tuple[Pieces, int, int, int], list[Option]] = {}
        self._throws: dict[tuple[Effect, Pieces, int, int, int], Throw] = {}
        self._tactics: dict[tuple[Pieces, Roles, bool], list[Tactic]] = {}
        self._waiting: list[tuple[int, int, Stand]] = []

    def explore(self) -> None:
        """Follow all the throws made so far to the end of the round."""
        while self._waiting:
            self._fill(heappop(self._waiting)[-1])

    def stand(self, board: Board) -> Stand:
        if (stand := self.stands.get(board)) is None:
            stand = self.stands[board] = Stand(board)
            # The largest boards go first, so that too much work shows early.
            heappush(self._waiting, (-prod(board.shape), len(self.stands), stand))
        return stand

    def throw(self, effect: Effect, rest: Board) -> Throw:
        """The throw of a move, from a board of just the pieces that it leaves alone."""
        if (throw := self._throws.get(key := (effect, *rest[:4]))) is not None:
            return throw
        throw = self._throws[key] = Throw(rest.shape)
        for upshot in effect.upshots:
            board, places = _after(rest, upshot, effect.is_pass)
            if (certain := _certain(board)) is not None:
                throw.add(certain.times(upshot.chance))
                continue
            falls = [(tuple([places[at] for at in on]), fall) for on, fall in upshot.falls]
            sequel = Sequel(throw, upshot.chance, self.stand(board), tuple(sorted(falls)), places)
            throw.unsolved.append(sequel)
            sequel.stand.ways_in.append(sequel)
        bounds.for_throw(self.meter, len(effect.upshots), throw.entries)
        return throw

    def _fill(self, stand: Stand) -> None:
        board = stand.board
        bounds.for_stand(self.meter, shape := board.shape)
        if board.is_over:
            return
        if (options := self._options.get(board[:4])) is None:
            options = self._options[board[:4]] = self._list_options(board)
        entries = sum([option.throw.entries for option in options])
        trips = [option.tactic.move.attack for option in options].count(Attack.TRIP)
        bounds.for_options(self.meter, shape, len(options), trips, entries)
        stand.options = options
        if not any(option.tactic.bars_passing for option in options):
            stand.after_pass = Stand(board.after_a_pass())
            self._fill(stand.after_pass)

    def _list_options(self, board: Board) -> list[Option]:
        at, skill_attacks = board.pieces.__getitem__, self.skill_attacks[board.mover]
        options = []
        for roles, touched, others, mine in seatings(board):
            party = tuple(map(at, touched))
            if (found := self._tactics.get(key := (party, roles, skill_attacks))) is None:
                bounds.for_party(
                    self.meter, Board(party, 0, 0).shape, cell_by_cell=roles.lenders > 0
                )
                found = self._tactics[key] = tactics(Party(party, roles), skill_attacks)
            if found:
                rest = Board(tuple(map(at, others)), mine, board.banked, board.mover)
                options += [
                    Option(it, touched + others, self.throw(it.effect, rest)) for it in found
                ]
        return options


def _after(rest: Board, upshot: Upshot, is_pass: bool) -> tuple[Board, Axes]:
    """The board that an upshot leads to, and the axes there of the upshot's pieces."""
    mover, other = rest.mover, 1 - rest.mover
    arrivals = (upshot.movers, upshot.others) if mover == ME else (upshot.others, upshot.movers)
    mine, my_axes = _merged(rest.pieces[: rest.mine], arrivals[0], 0)
    theirs, their_axes = _merged(rest.pieces[rest.mine :], arrivals[1], len(mine))
    banked = rest.banked + (upshot.banked if mover == ME else -upshot.banked)
    passes = rest.passes + 1 if is_pass else 0
    board = Board(mine + theirs, len(mine), banked, mover if upshot.again else other, passes)
    return board, (my_axes + their_axes if mover == ME else their_axes + my_axes)


def _merged(hand: Pieces, arrivals: Pieces, first_axis: int) -> tuple[Pieces, Axes]:
    """A hand in order, with new pieces put in. Like hands are then equal however they arose."""
    if not arrivals:
        return hand, ()
    merged: list[Piece] = list(hand)
    axes: list[int] = []
    for each in arrivals:
        at = bisect_right(merged, each.order, key=_ORDER)
        merged.insert(at, each)
        axes = [axis + (axis >= at + first_axis) for axis in axes] + [at + first_axis]
    return tuple(merged), tuple(axes)


def _certain(board: Board) -> Endings | None:
    """The ending, if nothing that can still happen would change it."""
    low, high = board.final_leads()
    return WIN if low > 0 else LOSS if high < 0 else DRAW if low == high else None
