"""Stage `arcs-battles`: the best pool for the battles and goals that players meet most."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated

import numpy as np
import polars as pl
from msgspec import Meta

from oddsbook.answers.columns import Column, Kind, chance
from oddsbook.arcs.battle.goal import Goal
from oddsbook.arcs.battle.pieces import KINDS, MAX_BUILDINGS, MAX_SHIPS, POOLS, Defender, Pieces
from oddsbook.arcs.battle.survey import best_pools
from oddsbook.dice.quotients import quotients
from oddsbook.progress import Track
from oddsbook.stages.columns import chance_columns
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table

_RAIDS = {"1 key": 1, "2 keys": 2, "3 keys": 3, "4 keys": 4}
GOALS = {
    "clear": Goal(clear=True),
    "clear without a loss": Goal(clear=True, max_losses=0),
    "control": Goal(control=True),
    **{name: Goal(keys=keys) for name, keys in _RAIDS.items()},
    **{
        f"{name} without outrage": Goal(keys=keys, no_outrage=True) for name, keys in _RAIDS.items()
    },
}


class Settings(StageSettings, frozen=True):
    max_ships: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] = 8
    max_enemy_ships: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] = 6
    max_buildings: Annotated[int, Meta(ge=0, le=MAX_BUILDINGS)] = 2


def _pieces(name: str, meaning: str) -> tuple[Column, ...]:
    return tuple(
        Column(f"{name}_{state}", Kind.INTEGER, f"{state.title()} {meaning}.")
        for state in Pieces._fields
    )


ATTACKER = _pieces("ships", "attacking ships")
DEFENDER = (
    *_pieces("enemy", "defending ships"),
    *_pieces("cities", "defending cities"),
    *_pieces("starports", "defending starports"),
)
BEST_POOLS = Table(
    "arcs_best_pools",
    "The pool most likely to meet a goal, in a battle without cards against a defender who has a "
    "building somewhere. Ties go to fewer hits taken, then to fewer dice, so the pool is empty "
    "where the goal is impossible or needs no roll.",
    key=(*ATTACKER, *DEFENDER, Column("goal", Kind.TEXT, f"One of: {', '.join(GOALS)}.")),
    values=(
        *(Column(kind, Kind.INTEGER, f"{kind.title()} dice in the best pool.") for kind in KINDS),
        *chance("to meet the goal, with every hit placed as well as possible"),
        Column(
            "hits_taken_sum", Kind.BIGINT, "Hits on the attacker, summed over all out_of rolls."
        ),
        Column("expected_hits_taken", Kind.DOUBLE, "hits_taken_sum / out_of, correctly rounded."),
    ),
)


def count(settings: Settings, track: Track) -> Iterator[Batch]:
    attackers = [ships for ships in _up_to(settings.max_ships) if ships.number]
    defenders = list(_defenders(settings))
    goals = sorted(GOALS)
    by_goal = [best_pools(attackers, defenders, GOALS[goal]) for goal in track(goals, "goals")]
    pieces = [(*side.ships, *side.cities, *side.starports) for side in defenders]
    battles = pl.DataFrame(pieces, [column.name for column in DEFENDER], orient="row").join(
        pl.DataFrame({"goal": goals}), how="cross", maintain_order="left_right"
    )
    pools = pl.DataFrame(POOLS, KINDS, orient="row")
    for index, ships in enumerate(attackers):
        best = np.stack([found[index] for found in by_goal], axis=1).ravel()
        frame = battles.hstack(pools[best["pool"]]).with_columns(
            *(pl.lit(n).alias(column.name) for column, n in zip(ATTACKER, ships, strict=True)),
            **chance_columns(best["ways"], best["out_of"]),
            hits_taken_sum=best["hits_taken_sum"],
            expected_hits_taken=quotients(best["hits_taken_sum"], best["out_of"]),
        )
        yield BEST_POOLS, frame


def _up_to(most: int) -> list[Pieces]:
    return [
        Pieces(fresh, damaged) for fresh in range(most + 1) for damaged in range(most + 1 - fresh)
    ]


def _defenders(settings: Settings) -> Iterator[Defender]:
    buildings = _up_to(settings.max_buildings)
    for ships, cities, starports in product(_up_to(settings.max_enemy_ships), buildings, buildings):
        built = cities.number + starports.number
        if built <= settings.max_buildings and ships.number + built:
            yield Defender(ships, cities, starports)


STAGE = Stage(
    "arcs-battles",
    "The best pool for each Arcs battle and goal.",
    Settings,
    lambda _: (BEST_POOLS,),
    count,
)
