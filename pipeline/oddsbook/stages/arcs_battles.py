"""Stage `arcs-battles`: the best pool for the battles and goals that players meet most."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from oddsbook.answers.columns import Column, Kind, chance, quotient
from oddsbook.arcs.counting.survey import POOL_ROLLS, hits_taken_sums, survey_battles
from oddsbook.arcs.rules.pieces import MAX_BUILDINGS, MAX_SHIPS
from oddsbook.progress import Track
from oddsbook.stages import arcs_columns as shared
from oddsbook.stages.arcs_columns import ATTACKER, DEFENDER, GOAL, every_start
from oddsbook.stages.columns import chance_columns, ratio_columns
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table


class Settings(StageSettings, frozen=True):
    max_ships: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] = 8
    max_enemy_ships: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] = 6
    max_buildings: Annotated[int, Meta(ge=0, le=MAX_BUILDINGS)] = 2


_HITS = Column("hits_taken_sum", Kind.BIGINT, "Hits on the attacker, summed over all out_of rolls.")
BEST_POOLS = Table(
    "arcs_best_pools",
    "The pool most likely to meet a goal, in a battle without cards against a defender who has a "
    "building somewhere. Ties go to fewer hits taken, then to fewer dice, so the pool is empty "
    "where the goal is impossible or needs no roll.",
    key=(*ATTACKER, *DEFENDER, GOAL),
    values=(
        *shared.BEST_POOL,
        *chance("to meet the goal, with every hit placed as well as possible"),
        _HITS,
        quotient("expected_hits_taken", _HITS.name),
    ),
)


def count(settings: Settings, track: Track) -> Iterator[Batch]:
    starts = every_start(settings.max_ships, settings.max_enemy_ships, settings.max_buildings)
    found = survey_battles(starts, shared.GOALS_IN_ORDER, track)
    for keys, pools, ways in shared.by_attacker(starts, *found):
        hits, out_of = hits_taken_sums()[pools, keys["enemy_fresh"].to_numpy()], POOL_ROLLS[pools]
        taken = ratio_columns(_HITS.name, "expected_hits_taken", hits, out_of)
        yield BEST_POOLS, keys.with_columns(**chance_columns(ways, out_of) | taken)


SUMMARY = "The best pool for each Arcs battle and goal."
STAGE = Stage("arcs-battles", SUMMARY, Settings, lambda _: (BEST_POOLS,), count)
