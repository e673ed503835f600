"""Stage `arcs-turns`: the best first pool when two or three battles can follow one another."""

from collections.abc import Iterator
from itertools import accumulate
from math import gcd
from typing import Annotated

import polars as pl
from msgspec import Meta

from oddsbook.answers.columns import Column, Kind, chance
from oddsbook.arcs.rules.pieces import MAX_BUILDINGS, MAX_SHIPS
from oddsbook.arcs.turn.ranking import MAX_BATTLES
from oddsbook.arcs.turn.survey import Survey, survey
from oddsbook.progress import Track
from oddsbook.stages import arcs_columns as shared
from oddsbook.stages.arcs_columns import GOALS, by_defender
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table


class Settings(StageSettings, frozen=True):
    max_ships: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] = 6
    max_enemy_ships: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] = 4
    max_buildings: Annotated[int, Meta(ge=0, le=MAX_BUILDINGS)] = 1
    max_battles: Annotated[int, Meta(ge=2, le=MAX_BATTLES)] = 3


TURNS = Table(
    "arcs_turns",
    "The first pool most likely to meet a goal within several battles in a row, without cards, "
    "against a defender who has a building somewhere. Ties go to fewer ships lost, then to fewer "
    "hits taken and fewer dice. The pool is empty where the goal is impossible or already met.",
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
    starts = shared.every_start(
        settings.max_ships, settings.max_enemy_ships, settings.max_buildings
    )
    goals, battles = sorted(GOALS), range(2, settings.max_battles + 1)
    found = [
        best
        for goal in track(goals, "goals")
        for best in survey(starts, GOALS[goal], settings.max_battles)[1:]
    ]
    keys = shared.defenders(starts)
    for more in ({"goal": goals}, {"battles": battles}):
        keys = keys.join(pl.DataFrame(more), how="cross", maintain_order="left_right")
    chances = pl.concat(map(_chances, found))
    firsts = list(accumulate((len(best.ways) for best in found), initial=0))
    for index, ships in enumerate(starts.ships):
        pools = by_defender([best.pools[index] for best in found])
        rows = by_defender([best.ranks[index] + n for best, n in zip(found, firsts, strict=False)])
        yield TURNS, shared.with_attacker(keys, ships, pools).hstack(chances[rows])


def _chances(best: Survey) -> pl.DataFrame:
    """A row for each rank."""
    lowest = [
        (ways // common, out_of // common)
        for ways, out_of, common in zip(
            best.ways, best.out_of, map(gcd, best.ways, best.out_of), strict=True
        )
    ]
    return pl.DataFrame(
        {
            "ways": [str(ways) for ways, _ in lowest],
            "out_of": [str(out_of) for _, out_of in lowest],
            "probability": [ways / out_of for ways, out_of in lowest],
        }
    )


STAGE = Stage(
    "arcs-turns",
    "The best first pool for Arcs battles in a row.",
    Settings,
    lambda _: (TURNS,),
    count,
)
