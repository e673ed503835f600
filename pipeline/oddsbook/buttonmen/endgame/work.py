"""What solving costs, and the limits on it.

Costs are counted, never timed, so a position is solved or refused alike on every machine. The
rates were fitted to measurements on one ordinary core.
"""

from dataclasses import dataclass
from math import log2, prod, sqrt
from typing import NamedTuple

from oddsbook.buttonmen.dice import Skill
from oddsbook.buttonmen.endgame.board import Board
from oddsbook.errors import InputError

MAX_SECONDS = 60
MAX_BYTES = 1_600_000_000
INT64_BITS = 62
LIKELY_SWEEPS = 10


class Work(NamedTuple):
    seconds: float = 0
    kept: float = 0  # bytes held to the end
    borrowed: float = 0  # bytes held for this piece of work only


@dataclass
class Budget:
    """Adds up work before it is done, and refuses any that would pass a limit."""

    max_seconds: float = MAX_SECONDS
    seconds: float = 0
    kept: float = 0
    borrowed: float = 0

    def spend(self, work: Work) -> None:
        self.seconds += work.seconds
        self.kept += work.kept
        self.borrowed = max(self.borrowed, work.borrowed)
        if self.kept + self.borrowed > MAX_BYTES:
            raise past_the_limit("2 GB of memory")
        if self.seconds > self.max_seconds:
            raise past_the_limit(f"about {self.max_seconds:g} seconds of work")


def past_the_limit(limit: str) -> InputError:
    return InputError(
        f"solving this exactly is past the limit of {limit}: try fewer or smaller dice"
    )


def likely_bits(board: Board) -> float:
    """A cautious guess at the length of a board's fractions, which only solving it can tell."""
    one_roll = log2(prod([each.rerolled.rolls for each in board.pieces]))
    if not any(each.die.has(Skill.TRIP) for each in board.pieces):
        return one_roll * (len(board.pieces) - 2) / 4
    return 3 * one_roll + _recurring_bits(board)


def likely_block(board: Board) -> int:
    """A cautious guess at how many of a board's unknowns depend on each other."""
    return int(_recurring_bits(board) / 8)


def _recurring_bits(board: Board) -> float:
    """These grow as the root of the positions. The rates follow the steepest that were measured.

    Play recurs most when trips can answer trips, and when dice are shadow or queer, for a regular
    die that a trip has missed can always take the trip die.
    """
    trips = [each.die.has(Skill.TRIP) for each in board.pieces]
    shadows = [each.die.has(Skill.SHADOW, Skill.QUEER) for each in board.pieces]
    trip_share, shadow_share = sum(trips) / len(trips), sum(shadows) / len(shadows)
    rate = 4 * shadow_share
    if any(trips[: board.mine]) and any(trips[board.mine :]):
        rate += trip_share * (7 + 24 * shadow_share)
    return rate * sqrt(prod([each.rerolled.length for each in board.pieces]))


def choosing(positions: int, moves: int, entries: int, bits: float) -> Work:
    """Ranking the entries of a side's moves, and taking the best move in each position."""
    ranked = ranking(entries, bits)
    seconds = 200e-6 + moves * 25e-6 + positions * (10e-9 + moves * 0.25e-9)
    return Work(seconds + ranked.seconds, moves * 500, positions * 48 + ranked.borrowed)


def averaging(terms: int, results: int, bits: float) -> Work:
    """Adding up some odds into fewer, which are kept."""
    return Work(15e-6 + terms * _adding(bits), 500 + results * 2 * _size(bits), terms * 16)


def settling(positions: int, trips: int, unknowns: int, block: int, bits: float) -> Work:
    """Finding the odds of recurring trips: sweeps in floats, then exact equations."""
    sweep = 4e-4 + positions * (12e-9 + trips * 5e-9) + unknowns * 300e-9
    writing = 2e-3 + positions * (40e-9 + trips * 25e-9) + unknowns * 3e-6
    solving = unknowns * bits * 10e-9 + block**2 * bits * 0.01e-9
    longest = max(ranking(unknowns, bits).borrowed, dividing(block, 2 * bits).borrowed)
    grids = positions * (80 + trips * 20) + unknowns * 500
    return Work(LIKELY_SWEEPS * sweep + writing + solving, borrowed=grids + longest)


def ranking(entries: int, bits: float) -> Work:
    """Bringing a list of odds to a common denominator, sorting it and reducing it."""
    each = 100e-9 if bits <= INT64_BITS else 1.5e-6 + bits * 0.7e-9 + bits**2 * 0.2e-12
    return Work(entries * each, 0, entries * (80 + 5 * _size(bits)))


def dividing(unknowns: int, bits: float) -> Work:
    """The memory to divide by a matrix, to so many binary places."""
    return Work(borrowed=unknowns**2 * 40 + unknowns * 8 * _size(bits))


def _size(bits: float) -> float:
    return 8 if bits <= INT64_BITS else 48 + bits / 7.5


def _adding(bits: float) -> float:
    return 2e-9 if bits <= INT64_BITS else 60e-9 + bits * 0.08e-9
