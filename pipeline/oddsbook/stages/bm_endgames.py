"""Stage `bm-endgames`: every position of some Button Men endgames, solved."""

from collections.abc import Iterator
from decimal import Decimal
from math import log10
from operator import truediv
from typing import Annotated

import numpy as np
import polars as pl
from msgspec import Meta

from oddsbook.answers.columns import Column, Kind, chance
from oddsbook.buttonmen.endgame.board import SIDES, Board
from oddsbook.buttonmen.endgame.position import ENDINGS, Outlook
from oddsbook.buttonmen.endgame.tablebase import (
    Tablebase,
    likely_digits,
    plan_tablebases,
    position_count,
    read_matchup,
    tablebases,
)
from oddsbook.errors import InputError, about
from oddsbook.progress import Track
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table

MAX_MATCHUPS = 100
MAX_ROWS = 10_000_000
MAX_DIGITS = 6_000_000_000  # in the fractions of one matchup, by a cautious estimate
BATCH_BYTES = 50_000_000
TO_MOVE = "mine", "theirs"


class Matchup(StageSettings, frozen=True):
    mine: str
    theirs: str
    lead: float = 0.0

    @property
    def board(self) -> Board:
        return read_matchup(self.mine, self.theirs, self.lead)


class Settings(StageSettings, frozen=True):
    matchups: Annotated[tuple[Matchup, ...], Meta(max_length=MAX_MATCHUPS)] = (
        Matchup("(10)", "t(6) (8)", 0.0),
        Matchup("t(6) (12)", "(6) (20)", -1.0),
    )

    def __post_init__(self) -> None:
        rows = 0
        for number, matchup in enumerate(self.matchups, start=1):
            with about(f"matchup {number}"):
                rows += position_count(matchup.board)
                if rows > MAX_ROWS:
                    raise InputError(f"it makes {rows:,} rows in all: the limit is {MAX_ROWS:,}")
                plan_tablebases(matchup.board)
                if likely_digits(matchup.board) > MAX_DIGITS:
                    raise InputError(f"its fractions may pass the limit of {MAX_DIGITS:,} digits")


ENDGAMES = Table(
    "bm_endgames",
    "Every position that each matchup's dice can show, with either side to move, under best play "
    "by both. Chances are the mover's. Between moves of equal value, a side takes the one that "
    "wins most often.",
    key=(
        Column("matchup", Kind.TEXT, "Both recipes and the first one's lead."),
        Column("to_move", Kind.TEXT, "mine if the first recipe is to move, theirs if the second."),
        Column("mover", Kind.TEXT, "The dice of the side to move, as in t(6):6 (12):8."),
        Column("opponent", Kind.TEXT, "The dice of the other side."),
    ),
    values=(
        Column("lead", Kind.DOUBLE, "The mover's score minus the opponent's."),
        Column("best_move", Kind.TEXT, "A move of the highest value, or pass if there is none."),
        *chance("to win, plus half the ways to draw: the position's value", Kind.DIGITS),
        *(
            Column(f"{ending}_ways", Kind.DIGITS, f"Ways to a {ending}, over the same out_of.")
            for ending in ENDINGS
        ),
        *(
            Column(
                f"{ending}_probability", Kind.DOUBLE, f"{ending}_ways / out_of, correctly rounded."
            )
            for ending in ENDINGS
        ),
    ),
)


def count(settings: Settings, track: Track) -> Iterator[Batch]:
    boards = {_name(matchup.board): matchup.board for matchup in settings.matchups}
    for name, board in sorted(boards.items()):
        leads = board.lead / 2, -board.lead / 2
        for side, tablebase in zip(SIDES, tablebases(board, track), strict=True):
            for frame in _positions(tablebase):
                whole = frame.with_columns(
                    matchup=pl.lit(name), to_move=pl.lit(TO_MOVE[side]), lead=leads[side]
                )
                yield ENDGAMES, whole


def _name(board: Board) -> str:
    mine, theirs = (" ".join(str(each.die) for each in board.at(board.axes(s))) for s in SIDES)
    return f"{mine} vs {theirs}, lead {board.lead / 2:g}"


def _positions(tablebase: Tablebase) -> Iterator[pl.DataFrame]:
    """The rows in order, in batches that are smaller as the fractions are longer."""
    longest = max(sum(map(int.bit_length, each)) for each in tablebase.outlooks) * log10(2)
    movers, opponents = pl.Series(tablebase.movers), pl.Series(tablebase.opponents)
    best_moves = pl.Series(tablebase.best_moves)
    orders = movers.arg_sort().to_numpy(), opponents.arg_sort().to_numpy()
    rows, batch = len(movers) * len(opponents), int(BATCH_BYTES / (250 + longest))
    for start in range(0, rows, batch):
        places = np.divmod(np.arange(start, min(rows, start + batch)), len(opponents))
        mover, opponent = orders[0][places[0]], orders[1][places[1]]
        used, which = np.unique(tablebase.outlook_at[mover, opponent], return_inverse=True)
        yield _outlooks([tablebase.outlooks[index] for index in used])[which].with_columns(
            mover=movers[mover],
            opponent=opponents[opponent],
            best_move=best_moves[tablebase.best_move_at[mover, opponent]],
        )


def _outlooks(outlooks: list[Outlook]) -> pl.DataFrame:
    columns = dict(zip(Outlook._fields, zip(*outlooks, strict=True), strict=True))
    # Decimal writes out an integer of any length, which str refuses to do.
    digits = {name: [str(Decimal(ways)) for ways in column] for name, column in columns.items()}
    floats = {
        name.replace("ways", "probability"): list(map(truediv, column, columns["out_of"]))
        for name, column in columns.items()
        if name != "out_of"
    }
    return pl.DataFrame(digits).hstack(pl.DataFrame(floats))


STAGE = Stage(
    "bm-endgames",
    "Tablebases of Button Men endgames: each position's value and best move.",
    Settings,
    lambda _: (ENDGAMES,),
    count,
)
