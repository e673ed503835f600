"""Stage `arcs-turns`: the best first pool when two or three battles can follow one another."""

from collections.abc import Iterator
from math import gcd
from operator import floordiv, truediv
from typing import Annotated

import polars as pl
from msgspec import Meta

from oddsbook.answers.columns import Column, Kind, chance
from oddsbook.arcs.counting.ranking import MAX_BATTLES
from oddsbook.arcs.counting.states import Starts
from oddsbook.arcs.counting.survey import survey_turns
from oddsbook.arcs.rules.pieces import MAX_BUILDINGS, MAX_SHIPS
from oddsbook.errors import InputError
from oddsbook.progress import Track
from oddsbook.stages import arcs_columns as shared
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table

MAX_ROWS = 7_700_000  # enough for 15 ships a side, two buildings and three battles


class Settings(StageSettings, frozen=True):
    max_ships: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] = 6
    max_enemy_ships: Annotated[int, Meta(ge=1, le=MAX_SHIPS)] = 4
    max_buildings: Annotated[int, Meta(ge=0, le=MAX_BUILDINGS)] = 2
    max_battles: Annotated[int, Meta(ge=2, le=MAX_BATTLES)] = 3

    def __post_init__(self) -> None:
        ships, enemies, buildings = map(len, self.starts())
        rows = ships * (enemies * buildings - 1) * len(shared.GOALS) * (self.max_battles - 1)
        if rows > MAX_ROWS:
            raise InputError(f"arcs_turns would have {rows:,} rows, and the limit is {MAX_ROWS:,}")

    def starts(self) -> Starts:
        return shared.every_start(self.max_ships, self.max_enemy_ships, self.max_buildings)


_LOST = "expected_ships_lost"
_LOST_MEANS = "Attacking ships destroyed in the whole turn, on average, correctly rounded."
_BATTLES = Column("battles", Kind.INTEGER, "The most battles that may be fought, from 2.")
TURNS = Table(
    "arcs_turns",
    "The first pool most likely to meet a goal within several battles in a row, without cards, "
    "against a defender who has a building somewhere. Ties go to fewer ships lost, then as "
    "in the command's ranking. The pool is empty where the goal is impossible or already met.",
    key=(*shared.ATTACKER, *shared.DEFENDER, shared.GOAL, _BATTLES),
    values=(
        *shared.BEST_POOL,
        *chance("to meet the goal under the best play, in lowest terms", Kind.DIGITS),
        Column("ships_lost_numerator", Kind.DIGITS, f"The numerator of {_LOST}, in lowest terms."),
        Column("ships_lost_denominator", Kind.DIGITS, "The denominator of that fraction."),
        Column(_LOST, Kind.DOUBLE, _LOST_MEANS),
    ),
)


def count(settings: Settings, track: Track) -> Iterator[Batch]:
    starts, lengths = settings.starts(), range(2, settings.max_battles + 1)
    found = survey_turns(starts, shared.GOALS_IN_ORDER, settings.max_battles, track)
    chances = _in_lowest_terms(found.ways, found.out_of)
    losses = _in_lowest_terms(found.ships_lost, found.out_of)
    names = [column.name for column in TURNS.values[len(shared.BEST_POOL) :]]
    figures = pl.DataFrame([*chances, *losses], names, orient="col")
    for keys, _, rows in shared.by_attacker(starts, found.pools, found.rows, battles=lengths):
        yield TURNS, keys.hstack(figures[rows])


def _in_lowest_terms(counts: list[int], out_of: list[int]) -> list[pl.Series]:
    """The digits of the numerators, those of the denominators, and their quotients."""
    commons = list(map(gcd, counts, out_of))
    digits = [pl.Series(list(map(str, map(floordiv, n, commons)))) for n in (counts, out_of)]
    return [*digits, pl.Series(list(map(truediv, counts, out_of)))]


SUMMARY = "The best first pool for Arcs battles in a row."
STAGE = Stage("arcs-turns", SUMMARY, Settings, lambda _: (TURNS,), count)
