"""What the two tables of best Arcs pools share: their goals, their battles and their key."""

from itertools import product
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from oddsbook.answers.columns import Column, Kind
from oddsbook.arcs.dice import KINDS, POOLS
from oddsbook.arcs.rules.goal import Goal
from oddsbook.arcs.rules.pieces import Buildings, Pieces
from oddsbook.arcs.turn.states import Starts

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
GOAL = Column("goal", Kind.TEXT, f"One of: {', '.join(GOALS)}.")
BEST_POOL = tuple(
    Column(kind, Kind.INTEGER, f"{kind.title()} dice in the best pool.") for kind in KINDS
)
_POOLS = pl.DataFrame(POOLS, dict.fromkeys(KINDS, pl.Int32), orient="row")


def every_start(ships: int, enemy_ships: int, buildings: int) -> Starts:
    """Up to so many of each, in the order of the key."""
    built = map(Buildings._make, product(_up_to(buildings), repeat=2))
    allowed = tuple(pair for pair in built if pair.number <= buildings)
    return Starts(_up_to(ships)[1:], _up_to(enemy_ships), allowed)


def defenders(starts: Starts) -> pl.DataFrame:
    """Each pair of ships and buildings but the first, which has nothing to attack."""
    pairs = product(starts.enemies, starts.buildings)
    rows = [(*enemy, *cities, *starports) for enemy, (cities, starports) in pairs]
    return pl.DataFrame(rows[1:], {column.name: pl.Int32 for column in DEFENDER}, orient="row")


def by_defender(tables: list[NDArray[Any]]) -> NDArray[Any]:
    """One attacker's rows, from a table of ships by buildings for each goal or other key."""
    return np.stack([table.ravel()[1:] for table in tables], axis=1).ravel()


def with_attacker(keys: pl.DataFrame, ships: Pieces, pools: NDArray[np.int16]) -> pl.DataFrame:
    attacker = (pl.lit(n, pl.Int32).alias(c.name) for c, n in zip(ATTACKER, ships, strict=True))
    return keys.hstack(_POOLS[pools]).with_columns(attacker)


def _up_to(most: int) -> tuple[Pieces, ...]:
    return tuple(Pieces(f, damaged) for f in range(most + 1) for damaged in range(most + 1 - f))
