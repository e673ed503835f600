"""What the attacker wants, and which rolls achieve it when every hit is placed as well as can be.

The hits on the two sides are placed independently, so each side comes down to one number. The
attacker's `standing` depends on the hits taken, and the `bar` that it must exceed on the hits
dealt. For control both count fresh ships. For other goals they only say yes or no.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.arcs.battle.pieces import MAX_SHIPS, Battle, Defender, Pieces
from oddsbook.arcs.battle.rules import MOST_OF_A_SYMBOL, Rules
from oddsbook.arcs.dice import Face

OUT_OF_REACH = MAX_SHIPS  # a bar that no standing exceeds
WIPED_OUT = 2 * MAX_SHIPS  # hits that leave nothing of any fleet


class Goal(NamedTuple):
    """All of these must hold."""

    clear: bool = False
    control: bool = False
    keys: int = 0
    trophies: int = 0
    no_outrage: bool = False
    max_losses: int | None = None


class Rolls(NamedTuple):
    """The symbols of many rolls, as arrays that broadcast together."""

    hits: NDArray[Any]
    self_hits: NDArray[Any]
    building_hits: NDArray[Any]
    intercepts: NDArray[Any]
    keys: NDArray[Any]


@dataclass(frozen=True)
class Judge:
    """Tells which rolls meet a goal: for one attacker, or for a stack of their standings."""

    rules: Rules
    keys: int
    standings: NDArray[np.int8]
    bars: NDArray[np.int8]

    @classmethod
    def of(cls, battle: Battle, rules: Rules, goal: Goal, fleet: Pieces) -> "Judge":
        attacker = standings(goal, battle.ships, fleet, rules.repairs)
        return cls(rules, goal.keys, attacker, bars(goal, battle.defender))

    @property
    def enough(self) -> Face:
        """The amount of each symbol past which more changes neither the verdict nor the risk."""
        hits, building_hits = self.bars.shape
        keys = min(self.keys, MOST_OF_A_SYMBOL)
        return self.rules.harmful._replace(
            hits=hits - 1, building_hits=building_hits - 1, keys=keys
        )

    def met(self, rolls: Rolls, with_assault: bool) -> NDArray[np.bool_]:
        enough = self.enough
        bar = self.bars[
            np.minimum(rolls.hits, enough.hits),
            np.minimum(rolls.building_hits, enough.building_hits),
        ]
        taken = self.rules.hits_taken(rolls.self_hits, rolls.intercepts, with_assault)
        standing = self.standings.take(taken, axis=-1, mode="clip")
        return np.asarray(standing > np.where(rolls.keys >= self.keys, bar, OUT_OF_REACH))


@lru_cache(maxsize=4096)
def standings(goal: Goal, ships: Pieces, fleet: Pieces, repairs: int) -> NDArray[np.int8]:
    """The attacker's standing by hits taken. `fleet` is what opening hits left of `ships`."""
    fewest_left = 1 if goal.keys else 0
    if goal.max_losses is not None:
        fewest_left = max(fewest_left, ships.number - goal.max_losses)

    def standing(left: Pieces) -> int:
        if left.number < fewest_left:
            return 0
        return left.fresh + min(repairs, left.damaged) if goal.control else 1

    by_hits = [max(map(standing, fleet.after(hits))) for hits in range(fleet.health + 1)]
    return np.array(by_hits + by_hits[-1:] * (WIPED_OUT - fleet.health), dtype=np.int8)


def bars(goal: Goal, defender: Defender) -> NDArray[np.int8]:
    """The bar by hits and building hits. Each axis ends where more would change nothing."""
    ships = defender.ships
    trophies = _building_trophies(goal, defender)
    by_target = np.array(
        [[_bar(goal, ships, hits, won) for won in trophies] for hits in range(ships.health + 1)],
        dtype=np.int8,
    )
    building_health = len(trophies) - 1
    hits, building_hits = np.ogrid[: ships.health + building_health + 1, : building_health + 1]
    # Hits go on buildings once the last ship is destroyed.
    on_ships = np.minimum(hits, ships.health)
    on_buildings = np.minimum(building_hits + hits - on_ships, building_health)
    return _trimmed(_trimmed(by_target[on_ships, on_buildings]).T).T


def _trimmed(rows: NDArray[np.int8]) -> NDArray[np.int8]:
    """Drop the repeats of the last row."""
    different = np.flatnonzero((rows != rows[-1]).any(axis=1))
    return rows[: different.max(initial=-1) + 2]


@lru_cache(maxsize=4096)
def _bar(goal: Goal, ships: Pieces, hits: int, building_trophies: int | None) -> int:
    """The lowest bar that some hits on the defending ships can set."""
    if building_trophies is None:
        return OUT_OF_REACH
    most_left = ships.number + building_trophies - goal.trophies
    if goal.clear:
        most_left = min(most_left, 0)
    fresh = [left.fresh for left in ships.after(hits) if left.number <= most_left]
    if not fresh:
        return OUT_OF_REACH
    return min(fresh) if goal.control else 0


def _building_trophies(goal: Goal, defender: Defender) -> list[int | None]:
    """The most buildings destroyed, by hits on them. None where that forces unwanted Outrage."""
    cities, starports = defender.cities, defender.starports
    best: list[int | None] = [None] * (cities.health + starports.health + 1)
    for on_cities in range(cities.health + 1):
        razed = {cities.number - left.number for left in cities.after(on_cities)}
        if goal.no_outrage:
            razed &= {0}
        for on_starports in range(starports.health + 1 if razed else 0):
            standing = min(left.number for left in starports.after(on_starports))
            hits = on_cities + on_starports
            best[hits] = max(best[hits] or 0, max(razed) + starports.number - standing)
    return best
