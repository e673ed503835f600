"""Finds every board that play can reach, and weighs the work before any of it is done."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from math import prod

from oddsbook.buttonmen.dice import Skill
from oddsbook.buttonmen.endgame import work
from oddsbook.buttonmen.endgame.board import Board
from oddsbook.buttonmen.endgame.moves import Move, Sequel, is_always_legal, moves, sequels

# Moves on all boards. Listing them takes time, which a refusal must not.
MAX_MOVES = 80_000
# The opening roll of a round has more, but never far more unless a trip or null die multiplies
# its boards.
FULL_ROUND_DICE = 10
MAX_MOVES_OF_A_PLAIN_ROUND = 250_000

Turn = list[tuple[Move, tuple[Sequel, ...]]]


@dataclass(slots=True)
class Step:
    """What must be worked out on one board."""

    board: Board
    turns: dict[int, Turn] = field(default_factory=dict)  # by the side to move
    wanted: set[Sequel] = field(default_factory=set)  # the ways into the board

    def add_turns(self, side: int) -> list[Turn]:
        """List the side's moves, and the other's too if it may have to pass. Return what is new."""
        added = []
        while side not in self.turns:
            turn = [(move, sequels(self.board, move)) for move in moves(self.board, side)]
            self.turns[side] = turn
            added.append(turn)
            if not any(is_always_legal(self.board, move) for move, _ in turn):
                side = 1 - side
        return added

    def choosing(self, turn: Turn, bits: float) -> work.Work:
        return work.choosing(prod(self.board.shape), len(turn), self._entries(turn), bits)

    def settling(self, bits: float) -> work.Work:
        """The work on the trips that lead back to this board, if it has any."""
        board = self.board
        loops = [it for turn in self.turns.values() for it in turn if it[1][-1].board == board]
        if not loops:
            return work.Work()
        unknowns = self._entries(loops)
        block = min(unknowns, work.likely_block(board))
        return work.settling(prod(board.shape), len(loops), unknowns, block, bits)

    def averaging(self, sequel: Sequel, bits: float) -> work.Work:
        shape = self.board.shape
        results = prod(shape) // prod(map(shape.__getitem__, sequel.rolled))
        # Dice that are rerolled together share the work on all but one of them.
        terms = prod(shape) if sequel.trip else results * shape[sequel.rolled[0]]
        return work.averaging(terms, results, bits)

    def _entries(self, turn: Turn) -> int:
        shape = self.board.shape
        positions = prod(shape)
        return sum([positions // prod(map(shape.__getitem__, move.axes)) for move, _ in turn])


@dataclass(frozen=True)
class Plan:
    first: Step
    rest: list[Step]  # each after those that it leads to
    estimate: work.Budget


def plan(board: Board, sides: Iterable[int]) -> Plan:
    """The steps to solve a board for some sides to move. Refuses a board that is too much work."""
    planner, first = _Planner(_max_moves(board)), Step(board)
    for side in sides:
        planner.expand(first, side)
    while planner.waiting:
        *_, step, side = heappop(planner.waiting)
        planner.expand(step, side)
    rest = sorted(planner.steps.values(), key=lambda step: _left_to_play(step.board))
    return Plan(first, rest, planner.estimate)


def _max_moves(board: Board) -> int:
    multiplied = any(each.die.has(Skill.TRIP, Skill.NULL) for each in board.pieces)
    plain = len(board.pieces) <= FULL_ROUND_DICE and not multiplied
    return MAX_MOVES_OF_A_PLAIN_ROUND if plain else MAX_MOVES


class _Planner:
    def __init__(self, max_moves: int) -> None:
        self.steps: dict[Board, Step] = {}
        self.open: dict[Board, float] = {}  # the boards not yet decided, and their likely bits
        # The largest boards go first, so that too much work shows early.
        self.waiting: list[tuple[int, int, Step, int]] = []
        self.arrivals = count()
        self.estimate = work.Budget()
        self.moves, self.max_moves = 0, max_moves

    def expand(self, step: Step, side: int) -> None:
        bits = self.open.get(step.board) or work.likely_bits(step.board)
        added = step.add_turns(side)
        if added:
            self.estimate.spend(step.settling(bits))
        for turn in added:
            self.estimate.spend(step.choosing(turn, bits))
            for _, after in turn:
                for sequel in after:
                    self.want(sequel)
            self.moves += len(turn)
        if self.moves > self.max_moves:
            raise work.past_the_limit(f"{self.max_moves:,} moves to look at")

    def want(self, sequel: Sequel) -> None:
        board = sequel.board
        if (step := self.steps.get(board)) is None:
            step = self.steps[board] = Step(board)
            if not board.is_decided:
                self.open[board] = work.likely_bits(board)
        if sequel not in step.wanted:
            step.wanted.add(sequel)
            if board in self.open:
                self.estimate.spend(step.averaging(sequel, self.open[board]))
                if sequel.side not in step.turns:
                    place = -prod(board.shape), next(self.arrivals)
                    heappush(self.waiting, (*place, step, sequel.side))


def _left_to_play(board: Board) -> tuple[int, int]:
    """A capture leaves fewer dice. A miss leaves fewer yet to be rerolled, or the same board."""
    return len(board.pieces), sum([each.rerolled is not each for each in board.pieces])
