"""What solving costs, and the limits on it.

Costs are counted, never timed, so a position is solved or refused alike on every machine. The
rates were fitted to measurements on one ordinary core.
"""

from dataclasses import dataclass
from math import log2, prod, sqrt
from typing import NamedTuple

from oddsbook.buttonmen.dice import Die, Skill
from oddsbook.buttonmen.endgame.board import ME, SIDES, THEM, Board
from oddsbook.errors import InputError

MAX_SECONDS = 60
MAX_BYTES = 1_600_000_000
INT64_BITS = 62


class Work(NamedTuple):
    seconds: float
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
    """A guess at the length of a board's fractions, which only solving it can tell for sure."""
    count = len(board.pieces)
    rolls = prod([each.rerolled.rolls for each in board.pieces])
    bits = log2(rolls) * (count - 2) / 4
    if not any(each.die.has(Skill.TRIP) for each in board.pieces):
        return bits
    sides = [[each.die for each in board.at(board.axes(side))] for side in SIDES]
    trippers = [[die for die in dice if die.has(Skill.TRIP)] for dice in sides]
    if all(any(map(_may_not_punish, dice)) for dice in trippers):
        # Trips answer trips, and the fractions grow with the number of positions that recur.
        return 30 * sqrt(prod([each.rerolled.length for each in board.pieces]))
    if all(trippers):
        return 20 * count * bits
    tripped = sides[ME if trippers[THEM] else THEM]
    return 2 * bits * (count if any(map(_may_not_punish, tripped)) else 1)


def _may_not_punish(die: Die) -> bool:
    """A regular die that a trip has missed can always take the trip die. These often cannot."""
    return die.has(Skill.SHADOW, Skill.QUEER)


def choosing(positions: int, moves: int, entries: int, bits: float) -> Work:
    """Ranking the entries of a side's moves, and taking the best move in each position."""
    ranked = ranking(entries, bits)
    seconds = 200e-6 + moves * 25e-6 + positions * (10e-9 + moves * 0.25e-9)
    return Work(seconds + ranked.seconds, moves * 500, positions * 48 + ranked.borrowed)


def averaging(terms: int, results: int, bits: float) -> Work:
    """Adding up some odds into fewer, which are kept."""
    return Work(15e-6 + terms * _adding(bits), 500 + results * 2 * _size(bits), terms * 16)


def sweeping(positions: int, trips: int, entries: int) -> Work:
    """One sweep in floats over a board with recurring trips."""
    seconds = 4e-4 + positions * (12e-9 + trips * 5e-9) + entries * 300e-9
    return Work(seconds, 0, positions * 64 + entries * 150)


def settling(positions: int, trips: int, entries: int) -> Work:
    """Writing down the equations of recurring trips, and checking the strategies against them."""
    seconds = 2e-3 + positions * (40e-9 + trips * 25e-9) + entries * 3e-6
    return Work(seconds, 0, positions * (80 + trips * 20) + entries * 500)


def ranking(entries: int, bits: float) -> Work:
    """Bringing a list of odds to a common denominator, sorting it and reducing it."""
    each = 100e-9 if bits <= INT64_BITS else 1.5e-6 + bits * 0.7e-9 + bits**2 * 0.2e-12
    return Work(entries * each, 0, entries * (80 + 5 * _size(bits)))


def multiplying(count: int, bits: float) -> Work:
    """Products of long numbers by short ones, all held at once."""
    return Work(count * 3 * _adding(max(bits, 64)), 0, count * 2 * _size(max(bits, 64)))


def inverting(unknowns: int) -> Work:
    return Work(1e-4 + unknowns**2 * 40e-9 + unknowns**3 * 0.03e-9, 0, unknowns**2 * 48)


def eliminating(unknowns: int, bits: int) -> Work:
    return Work(unknowns * 15e-6 + unknowns**2 * (unknowns * 0.1e-6 + bits * 2e-9))


def dividing(unknowns: int, cases: int, digits: int) -> Work:
    """Long division by a matrix, and naming the fractions that it gives."""
    seconds = digits * (40e-6 + cases * (unknowns * 0.6e-6 + unknowns**2 * 0.2e-9))
    return Work(seconds, 0, unknowns**2 * 16 + unknowns * cases * digits * 48)


def _size(bits: float) -> float:
    return 8 if bits <= INT64_BITS else 48 + bits / 7.5


def _adding(bits: float) -> float:
    return 2e-9 if bits <= INT64_BITS else 60e-9 + bits * 0.08e-9
