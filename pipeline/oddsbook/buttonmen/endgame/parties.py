"""The sets of pieces on a board that one move might touch."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from oddsbook.buttonmen.endgame.board import ME, Axes, Board, Pieces
from oddsbook.buttonmen.rules.legal import groupings


class Roles(NamedTuple):
    """How many of a party's pieces there are of each kind, in their order. The targets follow."""

    attackers: int
    lenders: int  # fire dice, of which at least one turns down
    restless: int  # ornery dice


class Party(NamedTuple):
    """The pieces that a move touches. The move's places count through all but the targets."""

    pieces: Pieces
    roles: Roles

    @property
    def attackers(self) -> Pieces:
        return self.pieces[: self.roles.attackers]

    @property
    def targets(self) -> Pieces:
        return self.pieces[sum(self.roles) :]


class Seating(NamedTuple):
    """Where a party is on a board."""

    roles: Roles
    touched: Axes
    rest: Axes
    mine_left: int  # how many of the rest are mine


def seatings(board: Board) -> list[Seating]:
    return _seatings(Board(tuple([each.kind for each in board.pieces]), board.mine, 0, board.mover))


@lru_cache(1024)
def _seatings(board: Board) -> list[Seating]:
    found = []
    for roles, touched in _parties(board):
        rest = tuple([axis for axis in range(len(board.pieces)) if axis not in touched])
        found.append(Seating(roles, touched, rest, len(set(rest) & set(board.axes(ME)))))
    return found


def _parties(board: Board) -> Iterator[tuple[Roles, Axes]]:
    own, other = board.axes(board.mover), board.axes(1 - board.mover)
    dice = ([board.pieces[axis].blank for axis in axes] for axes in (own, other))
    for by, on in groupings(*dice):
        attackers, targets = [own[place] for place in by], [other[place] for place in on]
        idle = [axis for axis in own if axis not in attackers]
        fiery = [axis for axis in idle if board.pieces[axis].lends]
        for lenders in [[], fiery] if fiery else [[]]:
            restless = [it for it in idle if board.pieces[it].is_restless and it not in lenders]
            roles = Roles(len(attackers), len(lenders), len(restless))
            yield roles, (*attackers, *lenders, *restless, *targets)
