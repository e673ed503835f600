"""The best first pool of a great many turns without cards, for the published tables.

The goals may not count trophies.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.arcs.counting import induction
from oddsbook.arcs.counting.induction import FLEET_SIZES, BestPlacements, Worths
from oddsbook.arcs.counting.one_roll import MOST, Caps, PoolTable, pool_table, whole_pools
from oddsbook.arcs.counting.ranking import PlayTotals, is_idle
from oddsbook.arcs.counting.states import Fights, Starts, StateSpace
from oddsbook.arcs.dice import POOLS, ROLLS, Face
from oddsbook.arcs.rules.battle import Rules, allowed_pools
from oddsbook.arcs.rules.pieces import MAX_SHIPS, Buildings, Forces, Goal, Pieces
from oddsbook.dice.long_integers import Indexes
from oddsbook.progress import Track

POOL_ROLLS = np.array(ROLLS, dtype=np.int64)


class Survey(NamedTuple):
    """The best of each start. Axes: attacking ships, defending ships, buildings, goal, battles."""

    pools: NDArray[np.int16]  # places in POOLS
    rows: NDArray[np.int32]  # places in the lists below
    ways: list[int]
    ships_lost: list[int]  # summed over all the ways
    out_of: list[int]


# The cases that one induction serves, each against every defending fleet: their space, their places
# on the first four axes of a survey, and the states of their buildings and ships, as columns.
_Part = tuple[StateSpace, tuple[Any, ...], Indexes, Indexes]


def survey_battles(
    starts: Starts, goals: Sequence[Goal], track: Track
) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
    """The best pool for one battle, and its ways out of its own rolls. Axes: as in `Survey`."""
    shape = *map(len, starts), len(goals)
    pools, ways = np.zeros(shape, dtype=np.int16), np.zeros(shape, dtype=np.int64)
    enemies = np.arange(len(starts.enemies), dtype=np.intp)
    for space, places, buildings, ships in _parts(starts, goals, 1, track):
        pools[places], ways[places] = _one_battle(space)[:, ships, enemies, buildings]
    return pools, ways


def _one_battle(space: StateSpace) -> NDArray[np.int64]:
    """Axes: the pool and its ways, and then the starts of each group of pieces.

    One battle is ranked without regard to ships lost, so many fleets are equivalent: for a raid,
    only health matters. One of each class is counted with every pool, and each picks a legal one.
    """
    placed = BestPlacements(space, Worths.on_stopping(space, counts_ships=False))
    shape = tuple(map(len, space.starts))
    fleets, fleet_kind = placed.alike_fleets(np.arange(shape[0], dtype=np.intp))
    every = np.indices(shape[1:], dtype=np.intp).reshape(2, -1)
    defenders, defender_kind = placed.alike_defenders(*every)
    enemy, buildings = every[:, defenders]
    most_raid, sizes = space.most_raid[buildings, 0], space.left.ships
    preference = _preference()[:, space.intercept_hits[enemy, 0]]
    best = np.empty((2, shape[0], len(defenders)), dtype=np.int64)
    for kind, fleet in enumerate(fleets):
        members = np.flatnonzero(fleet_kind == kind)
        largest = Pieces(sizes[members].max())
        offer = allowed_pools(space.rules.allowance(largest, int(most_raid.max())))
        table = pool_table(space.caps, offer)
        ways = _ways_to_meet(placed, table, fleet, enemy, buildings)
        _, _, raid = dice = np.array(offer, dtype=np.int64).T
        merit = (ways * (len(POOLS) + 1) + preference[table.pools]) * (raid[:, None] <= most_raid)
        for member in members:
            legal = np.flatnonzero(dice.sum(axis=0, dtype=np.int64) <= sizes[member])
            chosen = legal[merit[legal].argmax(axis=0)]
            pools, won = table.pools[chosen], np.take_along_axis(ways, chosen[None], axis=0)[0]
            best[:, member] = pools, won // (table.out_of // POOL_ROLLS[pools])
    return best[..., defender_kind].reshape(2, *shape)


def _ways_to_meet(
    placed: BestPlacements, table: PoolTable, fleet: int, enemy: Indexes, buildings: Indexes
) -> NDArray[np.int64]:
    """Axes: pool, defender. Where ships are not counted, a rank is 1 if the goal is met."""
    ships, none = np.full_like(enemy, fleet), np.zeros_like(enemy)
    fights = Fights(enemy, buildings, none, none, ships, ships)
    size = max(induction.BATCH // table.totals.shape[1], 1)
    batches = (fights.only(slice(start, start + size)) for start in range(0, len(enemy), size))
    met = (placed.of(batch).ranks(table.totals) for batch in batches)
    return np.hstack([table.sums(ranks.astype(np.float64)) for ranks in met]).astype(np.int64)


def survey_turns(starts: Starts, goals: Sequence[Goal], most_battles: int, track: Track) -> Survey:
    """For two battles, then three, and so on."""
    shape = *map(len, starts), len(goals), most_battles - 1
    found = Survey(np.zeros(shape, dtype=np.int16), np.zeros(shape, dtype=np.int32), [], [], [])
    enemies = np.arange(len(starts.enemies), dtype=np.intp)
    for space, places, buildings, ships in _parts(starts, goals, most_battles, track):
        states, sizes = (enemies, buildings, 0, 0, ships), space.left.ships[ships]
        worths = Worths.on_stopping(space, counts_ships=True)
        preference = _preference(must_act=True, wants_keys=space.target.keys > 0)
        for battles in range(1, most_battles + 1):
            placed = BestPlacements(space, worths)
            worths, pools = induction.before_battle(placed, most_battles - battles, preference)
            if battles > 1:
                found.pools[*places, battles - 2] = pools[states]
                found.rows[*places, battles - 2] = _rows(found, worths, worths.ranks[states], sizes)
    return found


def _rows(found: Survey, worths: Worths, ranks: NDArray[Any], sizes: Indexes) -> Indexes:
    """Add a row to the lists for each different rank and size of fleet, and say which each has."""
    pairs, rows = np.unique(ranks.astype(np.intp) * FLEET_SIZES + sizes, return_inverse=True)
    rank, size = np.divmod(pairs, FLEET_SIZES)
    first = len(found.ways)
    found.ways.extend(worths.ways.numbers[rank])
    found.ships_lost.extend(size.astype(object) * worths.out_of - worths.ships.numbers[rank])
    found.out_of.extend([worths.out_of] * len(pairs))
    return np.asarray(first + rows.reshape(ranks.shape))


@cache
def hits_taken_sums() -> NDArray[np.int64]:
    """Over all the rolls of each of POOLS. Axes: pool, hits of an intercept."""
    symbols, ways = whole_pools(Caps(Face(self_hits=MOST.self_hits, intercepts=1), 0))
    _, self_hits, _, intercepts, _ = symbols[..., None]
    taken = Rules().hits_taken(self_hits, intercepts, 0, np.arange(MAX_SHIPS + 1, dtype=np.int64))
    return np.asarray(ways @ taken, dtype=np.int64)


@cache
def _preference(must_act: bool = False, wants_keys: bool = False) -> NDArray[np.int64]:
    """The order of pools that tie on chance and losses, highest first. Axes: as of the hits."""
    common, idle = max(ROLLS), [must_act and is_idle(pool, wants_keys) for pool in POOLS]
    orders = []
    for hits in hits_taken_sums().T.tolist():
        tallies = [PlayTotals(0, n, None, rolls) for n, rolls in zip(hits, ROLLS, strict=True)]
        merits = list(map(PlayTotals.merit, tallies, [common] * len(POOLS), POOLS, idle))
        orders.append(sorted(range(len(POOLS)), key=merits.__getitem__))
    return np.asarray(len(POOLS) - np.argsort(orders, axis=1).T, dtype=np.int64)


def _parts(starts: Starts, goals: Sequence[Goal], battles: int, track: Track) -> Iterator[_Part]:
    """The cases of each target, such as all the fleets of one size that must lose no ship."""
    by_target = defaultdict(list)
    for (built, buildings), (aim, goal) in product(enumerate(starts.buildings), enumerate(goals)):
        stand_in = _stand_in(buildings, goal)
        for fleet, ships in enumerate(starts.ships):
            target = goal.target(Forces(ships, buildings=stand_in))
            by_target[target].append((fleet, built, aim, ships, stand_in))
    for target, cases in track(by_target.items(), "goals"):
        fleets, builts, aims, every_ships, stand_ins = zip(*cases, strict=True)
        own = Starts((*dict.fromkeys(every_ships),), starts.enemies, (*dict.fromkeys(stand_ins),))
        space = StateSpace(Rules(), target, own, battles)
        built_at = np.array([[space.buildings.index[each]] for each in stand_ins], dtype=np.intp)
        ships_at = np.array([[space.ships.index[each]] for each in every_ships], dtype=np.intp)
        yield space, (fleets, slice(None), builts, aims), built_at, ships_at


def _stand_in(buildings: Buildings, goal: Goal) -> Buildings:
    """Equivalent buildings with just one city, so that many starts are counted as one."""
    cities, starports = buildings
    if cities.number and goal == Goal(destroy_city=True):  # the weakest city takes every hit
        return Buildings(Pieces(damaged=1) if cities.damaged else Pieces(fresh=1))
    if cities.number and goal.no_outrage:  # all that matters is the hits that spare every city
        pairs, odd = divmod(cities.fresh + starports.health, 2)
        return Buildings(Pieces(fresh=odd, damaged=1 - odd), Pieces(fresh=pairs))
    return buildings
