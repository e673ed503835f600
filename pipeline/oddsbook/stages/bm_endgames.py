"""Stage `bm-endgames`: every position of some Button Men endgames, solved."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import log10
from operator import truediv
from typing import Annotated

import numpy as np
import polars as pl
from msgspec import Meta
from numpy.typing import NDArray

from oddsbook.answers.columns import Column, Kind, chance, quotient
from oddsbook.buttonmen.exact.chances import RoundOdds
from oddsbook.buttonmen.exact.tablebase import Endgame, Tablebase
from oddsbook.buttonmen.notation.positions import read_side
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget
from oddsbook.errors import InputError, TooLargeError, about
from oddsbook.figures import digits
from oddsbook.progress import Track
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table

MAX_MATCHUPS = 100
MAX_ROWS = 10_000_000
MAX_DIGITS = 6_000_000_000  # in the fractions of one matchup
BATCH_BYTES = 50_000_000
TO_MOVE = "mine", "theirs"
ENDINGS = "win", "draw", "loss"


class EndgameEntry(StageSettings, frozen=True):
    mine: str
    theirs: str
    lead: float = 0.0

    @property
    def endgame(self) -> Endgame:
        return Endgame(read_side(self.mine), read_side(self.theirs), self.lead)


class Settings(StageSettings, frozen=True):
    matchups: Annotated[tuple[EndgameEntry, ...], Meta(max_length=MAX_MATCHUPS)] = (
        EndgameEntry("(10)", "t(6) (8)", 0.0),
        EndgameEntry("t(6) (12)", "(6) (20)", -1.0),
    )
    seconds: float = DEFAULT_BUDGET.seconds
    gigabytes: float = DEFAULT_BUDGET.gigabytes

    def __post_init__(self) -> None:
        rows = 0
        for number, matchup in enumerate(self.matchups, start=1):
            with _about_matchup(number):
                rows += len(endgame := matchup.endgame)
                if rows > MAX_ROWS:
                    raise InputError(f"it makes {rows:,} rows in all: the limit is {MAX_ROWS:,}")
                endgame.plan(self.budget)

    @property
    def budget(self) -> Budget:
        """For each matchup."""
        return Budget(self.seconds, self.gigabytes)


@contextmanager
def _about_matchup(name: object) -> Iterator[None]:
    with about(f"matchup {name}"):
        try:
            yield
        except TooLargeError as cause:
            raise InputError(f"{cause} (the setting `{cause.limit}` raises it)") from None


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
            Column(f"{it}_ways", Kind.DIGITS, f"Ways to end in a {it}, over the same out_of.")
            for it in ENDINGS
        ),
        *(quotient(f"{it}_probability", f"{it}_ways") for it in ENDINGS),
    ),
)


def count(settings: Settings, track: Track) -> Iterator[Batch]:
    endgames = {str(matchup.endgame): matchup.endgame for matchup in settings.matchups}
    for name, endgame in sorted(endgames.items()):
        with _about_matchup(name):
            tablebases = endgame.tablebases(settings.budget, track)
            length = sum(int(_lengths(it)[it.odds_at].sum()) for it in tablebases)
            if length > MAX_DIGITS:
                raise InputError(f"it has {length:,} digits in all: the limit is {MAX_DIGITS:,}")
        leads = endgame.lead + 0.0, 0.0 - endgame.lead  # never -0
        for to_move, lead, tablebase in zip(TO_MOVE, leads, tablebases, strict=True):
            for frame in _positions(tablebase):
                whole = frame.with_columns(matchup=pl.lit(name), to_move=pl.lit(to_move), lead=lead)
                yield ENDGAMES, whole


def _lengths(tablebase: Tablebase) -> NDArray[np.float64]:
    """The digits in each of its odds, near enough."""
    return np.array([sum(map(int.bit_length, each)) * log10(2) for each in tablebase.odds])


def _positions(tablebase: Tablebase) -> Iterator[pl.DataFrame]:
    """The rows in order, in batches that are smaller as the fractions are longer."""
    longest = _lengths(tablebase).max()
    movers, opponents = pl.Series(tablebase.movers), pl.Series(tablebase.opponents)
    best_moves = pl.Series(tablebase.best_moves)
    orders = movers.arg_sort().to_numpy(), opponents.arg_sort().to_numpy()
    rows, batch = len(movers) * len(opponents), int(BATCH_BYTES / (250 + longest))
    for start in range(0, rows, batch):
        places = np.divmod(np.arange(start, min(rows, start + batch)), len(opponents))
        mover, opponent = orders[0][places[0]], orders[1][places[1]]
        used, which = np.unique(tablebase.odds_at[mover, opponent], return_inverse=True)
        yield _chances([tablebase.odds[index] for index in used])[which].with_columns(
            mover=movers[mover],
            opponent=opponents[opponent],
            best_move=best_moves[tablebase.best_move_at[mover, opponent]],
        )


def _chances(odds: list[RoundOdds]) -> pl.DataFrame:
    columns = dict(zip(RoundOdds._fields, zip(*odds, strict=True), strict=True))
    counts = {name: list(map(digits, column)) for name, column in columns.items()}
    floats = {
        name.replace("ways", "probability"): list(map(truediv, column, columns["out_of"]))
        for name, column in columns.items()
        if name != "out_of"
    }
    return pl.DataFrame(counts).hstack(pl.DataFrame(floats))


STAGE = Stage(
    "bm-endgames",
    "Tablebases of Button Men endgames: each position's value and best move.",
    Settings,
    lambda _: (ENDGAMES,),
    count,
)
