"""Every position that a matchup's dice can show, with its value and its best move."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import log10, prod

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.dice import Die
from oddsbook.buttonmen.endgame.board import SIDES, Board, Piece
from oddsbook.buttonmen.endgame.choices import Option, choose, highest, to_front
from oddsbook.buttonmen.endgame.odds import listed
from oddsbook.buttonmen.endgame.plan import Plan, plan
from oddsbook.buttonmen.endgame.position import Outlook, read_side, set_up
from oddsbook.buttonmen.endgame.solver import solve
from oddsbook.buttonmen.endgame.words import PASS, describe
from oddsbook.buttonmen.endgame.work import likely_bits
from oddsbook.errors import InputError
from oddsbook.progress import Track, quietly

Indexes = NDArray[np.integer]


@dataclass(frozen=True)
class Tablebase:
    """The positions with one side to move. The grids are by [mover, opponent]."""

    movers: list[str]
    opponents: list[str]
    outlooks: list[Outlook]
    outlook_at: Indexes
    best_moves: list[str]
    best_move_at: Indexes


def read_matchup(mine: str, theirs: str, lead: float) -> Board:
    """The board of every value that the dice can show, whatever they are written as showing."""
    sides = [[die.showing(None) for die in read_side(text)] for text in (mine, theirs)]
    if not all(sides):
        raise InputError("each side of a matchup needs a die")
    return set_up(sides[0], sides[1], lead)


def position_count(board: Board) -> int:
    return len(SIDES) * prod(board.shape)


def likely_digits(board: Board) -> float:
    """The digits in both tablebases. A row has four long numbers, as draws are rare."""
    return position_count(board) * 4 * likely_bits(board) * log10(2)


def plan_tablebases(board: Board) -> Plan:
    return plan(board, SIDES)


def tablebases(board: Board, track: Track = quietly) -> Iterator[Tablebase]:
    """The tablebase with me to move, then the one with them to move."""
    options = solve(plan_tablebases(board), track)
    choices = choose(board, options)
    for side in SIDES:
        movers, opponents = (_hands(board.at(board.axes(each))) for each in (side, 1 - side))
        used, which = np.unique(choices.entries(side), return_inverse=True)
        odds = choices.odds.picked(used)
        outlooks = [
            Outlook.of(wins, draws, odds.out_of, side)
            for wins, draws in zip(odds.wins.tolist(), odds.draws.tolist(), strict=True)
        ]
        best_moves, best_move_at = _best_moves(board, side, options[side])
        outlook_at, best_move_at = (_by_hands(board, side, grid) for grid in (which, best_move_at))
        yield Tablebase(movers, opponents, outlooks, outlook_at, best_moves, best_move_at)


def _hands(pieces: tuple[Piece, ...]) -> list[str]:
    """Each way that one side's dice can stand, in the order of the board's cells."""
    return list(map(" ".join, product(*(map(str, _faces(each)) for each in pieces))))


def _faces(piece: Piece) -> list[Die]:
    return [piece.die.showing(value) for value in piece.values.tolist()]


def _by_hands(board: Board, side: int, grid: Indexes) -> Indexes:
    own = tuple(board.axes(side))
    front = to_front(np.broadcast_to(grid, board.shape), own)
    return front.reshape(prod(front.shape[: len(own)]), -1)


def _best_moves(board: Board, side: int, options: list[Option]) -> tuple[list[str], Indexes]:
    """The words for each best move, and which of them belongs to each position."""
    words, word_at = [PASS], np.zeros(board.shape, dtype=np.int32)
    if not options:
        return words, word_at
    best = _best_options(board, side, options)
    for index, (move, _) in enumerate(options):
        # The words name the dice in the move and no others, so many positions share them.
        where = to_front(best == index, move.axes)
        faces = [_faces(each) for each in board.at(move.axes)]
        occurs = where.any(axis=tuple(range(len(faces), where.ndim)), keepdims=True)
        numbers = len(words) - 1 + occurs.cumsum(dtype=np.int32).reshape(occurs.shape)
        np.copyto(to_front(word_at, move.axes), numbers, where=where)
        for cell in np.argwhere(occurs).tolist():
            dice = [die[step] for die, step in zip(faces, cell, strict=False)]
            split = len(move.attackers)
            words.append(describe(move.attack, dice[:split], dice[split:]))
    return words, word_at


def _best_options(board: Board, side: int, options: list[Option]) -> Indexes:
    """The index of each position's best option, the first of any equals, or -1 for a pass."""
    owners = np.repeat(range(len(options)), [odds.wins.size for _, odds in options])
    worst_first = np.lexsort((-owners, listed([odds for _, odds in options]).levels(side)))
    marks = 1 + np.argsort(worst_first).astype(np.int32)
    return np.append(-1, owners[worst_first])[highest(board, options, marks)]
