"""What the two tables of best Arcs pools share: their goals, their battles and their key."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from oddsbook.answers.columns import Column, Kind
from oddsbook.arcs.counting.states import Starts
from oddsbook.arcs.dice import KINDS, POOLS
from oddsbook.arcs.rules.pieces import Buildings, Goal, Pieces

_RAIDS = {"1 key": 1, "2 keys": 2, "3 keys": 3, "4 keys": 4}
GOALS = {
    "clear": Goal(clear=True),
    "clear without a loss": Goal(clear=True, max_losses=0),
    "control": Goal(control=True),
    "destroy a city": Goal(destroy_city=True),
    **{name: Goal(keys=keys) for name, keys in _RAIDS.items()},
    **{f"{name} without outrage": Goal(keys=n, no_outrage=True) for name, n in _RAIDS.items()},
}
GOALS_IN_ORDER = [GOALS[name] for name in sorted(GOALS)]  # that of the key


def _pieces(name: str, meaning: str) -> tuple[Column, ...]:
    fresh = Column(f"{name}_fresh", Kind.INTEGER, f"Fresh {meaning}.")
    return fresh, Column(f"{name}_damaged", Kind.INTEGER, f"Damaged {meaning}.")


ATTACKER = _pieces("ships", "attacking ships")
DEFENDER = (
    *_pieces("enemy", "defending ships"),
    *_pieces("cities", "defending cities"),
    *_pieces("starports", "defending starports"),
)
GOAL = Column("goal", Kind.TEXT, f"One of: {', '.join(GOALS)}.")
BEST_POOL = [Column(kind, Kind.INTEGER, f"{kind.title()} dice in the best pool.") for kind in KINDS]
_POOLS = pl.DataFrame(POOLS, dict.fromkeys(KINDS, pl.Int32), orient="row")


def every_start(ships: int, enemy_ships: int, buildings: int) -> Starts:
    """Up to so many of each, in the order of the key."""
    built = map(Buildings._make, product(_up_to(buildings), repeat=2))
    allowed = tuple(pair for pair in built if pair.number <= buildings)
    return Starts(_up_to(ships)[1:], _up_to(enemy_ships), allowed)


def by_attacker(
    starts: Starts, pools: NDArray[np.int16], figures: NDArray[Any], **more: range
) -> Iterator[tuple[pl.DataFrame, NDArray[np.int16], NDArray[Any]]]:
    """Each attacker's rows of a survey: their keys and best pools, then its two arrays, flattened.

    `more` has the values of any key after the goal.
    """
    pairs = product(starts.enemies, starts.buildings)
    defenders = [(*enemy, *cities, *starports) for enemy, (cities, starports) in pairs]
    # The first defender has nothing to attack, so its rows are left out.
    keys = pl.DataFrame(defenders[1:], {column.name: pl.Int32 for column in DEFENDER}, orient="row")
    for name, values in {"goal": sorted(GOALS), **more}.items():
        keys = keys.join(pl.DataFrame({name: values}), how="cross", maintain_order="left_right")
    for ships, *arrays in zip(starts.ships, pools, figures, strict=True):
        attacker = (pl.lit(n, pl.Int32).alias(c.name) for c, n in zip(ATTACKER, ships, strict=True))
        best, theirs = (array.ravel()[-len(keys) :] for array in arrays)
        yield keys.hstack(_POOLS[best]).with_columns(attacker), best, theirs


def _up_to(most: int) -> tuple[Pieces, ...]:
    return tuple(Pieces(f, damaged) for f in range(most + 1) for damaged in range(most + 1 - f))
