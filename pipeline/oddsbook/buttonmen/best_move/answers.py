"""The ranked moves of a position, laid out for people and for programs."""

from collections.abc import Sequence
from math import ceil, log10
from typing import NamedTuple

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer
from oddsbook.answers.columns import Column, Kind
from oddsbook.buttonmen.endgame.endings import Prospect
from oddsbook.dice.chance import Chance, DecimalChance
from oddsbook.errors import TooLargeError


class RankedMove(NamedTuple):
    """`chance` is a win plus half a draw. The decimal solver gives only that."""

    move: str
    chance: Chance | DecimalChance | None = None
    win: Chance | None = None
    draw: Chance | None = None
    loss: Chance | None = None


class UnsolvedError(TooLargeError):
    """A position past the budget. `moves` lists its legal moves, without their chances."""

    def __init__(self, message: str, limit: str, moves: Answer[RankedMove]) -> None:
        super().__init__(message, limit)
        self.moves = moves


_VALUE_IS = "Value is a win plus half a draw."
_MOVE: measures.Measure[RankedMove] = measures.plain(
    Column("move", Kind.TEXT, "The attack, with any turbo and fire choices."), lambda row: row.move
)
_VALUE: measures.Measure[RankedMove] = measures.chance(
    "to win, plus half the ways to draw", lambda row: row.chance, "value"
)
_ENDINGS: measures.Measure[RankedMove] = measures.chances(
    {"win": lambda row: row.win, "draw": lambda row: row.draw, "loss": lambda row: row.loss}
)


def in_fractions(
    moves: Sequence[str], prospects: Sequence[Prospect], score: str
) -> Answer[RankedMove]:
    """Best first: by value, and then by the chance to win."""
    rows = [
        RankedMove(move, *(Chance(ways, out_of) for ways in (value, *endings)))
        for move, (value, out_of, *endings) in zip(moves, prospects, strict=True)
    ]
    rows.sort(key=lambda row: (row.chance, row.win), reverse=True)
    layout = [_MOVE, _VALUE, measures.exactly(lambda row: row.chance), _ENDINGS]
    return Answer(rows, layout, f"{score} {_VALUE_IS}")


def in_decimals(
    moves: Sequence[str], chances: Sequence[DecimalChance], score: str
) -> Answer[RankedMove]:
    ranked = sorted(zip(moves, chances, strict=True), key=lambda pair: pair[1], reverse=True)
    layout = [_MOVE, _VALUE, _ENDINGS.for_programs(), measures.error_bound(lambda row: row.chance)]
    places = -ceil(log10(max(chance.error_bound for chance in chances)))
    bound = f"{10**-places:.{places}f}"
    note = f"These values are decimal: every roll is counted, and rounding is under {bound}."
    return Answer([RankedMove(*pair) for pair in ranked], layout, f"{score} {_VALUE_IS}", [note])


def unranked(moves: Sequence[str], score: str) -> Answer[RankedMove]:
    layout = [_MOVE, _VALUE.for_programs(), _ENDINGS.for_programs()]
    title = f"{score} These are the legal moves, in no order of merit."
    return Answer(list(map(RankedMove, moves)), layout, title)
