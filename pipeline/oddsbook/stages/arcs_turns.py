"""Stage `arcs-turns`: the best first pool when two or three battles can follow one another."""

from collections.abc import Iterator
from math import gcd
from operator import floordiv, truediv
from typing import Annotated

import polars as pl
from msgspec import Meta

from oddsbook.answers.columns import Column, Kind, chance
from oddsbook.arcs.rules.pieces import MAX_BUILDINGS, MAX_SHIPS
from oddsbook.arcs.turn.ranking import MAX_BATTLES
from oddsbook.arcs.turn.states import Starts
from oddsbook.arcs.turn.survey import Survey, survey_turns
from oddsbook.errors import InputError
from oddsbook.progress import Track
from oddsbook.stages import arcs_columns as shared
from oddsbook.stages.arcs_columns import GOALS, by_defender
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table

MAX_ROWS = 7_000_000  # enough for 15 ships a side, two buildings and three battles


class Settings(StageSettings, frozen=True):
    max_ships: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] = 6
    max_enemy_ships: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] = 4
    max_buildings: Annotated[int, Meta(ge=0, le=MAX_BUILDINGS)] = 2
    max_battles: Annotated[int, Meta(ge=2, le=MAX_BATTLES)] = 3

    def __post_init__(self) -> None:
        ships, enemies, buildings = map(len, self.starts())
        rows = ships * (enemies * buildings - 1) * len(GOALS) * (self.max_battles - 1)
        if rows > MAX_ROWS:
            raise InputError(f"arcs_turns would have {rows:,} rows, and the limit is {MAX_ROWS:,}")

    def starts(self) -> Starts:
        return shared.every_start(self.max_ships, self.max_enemy_ships, self.max_buildings)


TURNS = Table(
    "arcs_turns",
    "The first pool most likely to meet a goal within several battles in a row, without cards, "
    "against a defender who has a building somewhere. Ties go to fewer ships lost, then as "
    "in the command's ranking. The pool is empty where the goal is impossible or already met.",
    key=(
        *shared.ATTACKER,
        *shared.DEFENDER,
        shared.GOAL,
        Column("battles", Kind.INTEGER, "The most battles that may be fought, from 2."),
    ),
    values=(
        *shared.BEST_POOL,
        *chance("to meet the goal under the best play, in lowest terms", Kind.DIGITS),
    ),
)


def count(settings: Settings, track: Track) -> Iterator[Batch]:
    starts, goals = settings.starts(), sorted(GOALS)
    # For each goal and number of battles: the best pools, and their rows among all the chances.
    pools, rows, chances = [], [], pl.DataFrame()
    for goal in track(goals, "goals"):
        for best in survey_turns(starts, GOALS[goal], settings.max_battles)[1:]:
            pools.append(best.pools)
            rows.append(best.ranks + len(chances))
            chances = pl.concat([chances, _chances(best)])
    keys = shared.defenders(starts)
    for more in ({"goal": goals}, {"battles": range(2, settings.max_battles + 1)}):
        keys = keys.join(pl.DataFrame(more), how="cross", maintain_order="left_right")
    for index, ships in enumerate(starts.ships):
        frame = shared.with_attacker(keys, ships, by_defender([each[index] for each in pools]))
        yield TURNS, frame.hstack(chances[by_defender([each[index] for each in rows])])


def _chances(best: Survey) -> pl.DataFrame:
    """A row for each rank, in lowest terms."""
    commons = list(map(gcd, best.ways, best.out_of))
    return pl.DataFrame(
        {
            "ways": list(map(str, map(floordiv, best.ways, commons))),
            "out_of": list(map(str, map(floordiv, best.out_of, commons))),
            "probability": list(map(truediv, best.ways, best.out_of)),
        }
    )


STAGE = Stage(
    "arcs-turns",
    "The best first pool for Arcs battles in a row.",
    Settings,
    lambda _: (TURNS,),
    count,
)
