"""The best first pool of a great many battles without cards, for the published tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.arcs.dice import POOLS, ROLLS, Face
from oddsbook.arcs.one_battle.limbs import ScorePart, Wholes
from oddsbook.arcs.one_battle.one_roll import score_every_pool
from oddsbook.arcs.one_battle.totals import MOST, Lens, Stakes, Symbols
from oddsbook.arcs.rules.goal import Goal, Target
from oddsbook.arcs.rules.pieces import MAX_SHIPS, NONE, Buildings, Forces, Pieces
from oddsbook.arcs.rules.rulebook import Rules
from oddsbook.arcs.turn.best_placements import BestPlacements, Worths
from oddsbook.arcs.turn.induction import before_battle
from oddsbook.arcs.turn.ranking import SIMPLEST_FIRST, puts_off
from oddsbook.arcs.turn.states import Starts, StateSpace


class Survey(NamedTuple):
    """The best of each start. Axes: attacking ships, defending ships, buildings."""

    pools: NDArray[np.int16]  # places in POOLS
    ranks: NDArray[np.int32]  # places in the lists below
    ways: list[int]
    out_of: list[int]


def survey(starts: Starts, goal: Goal, battles: int) -> list[Survey]:
    """For one battle, then two, and so on. The goal may not count trophies.

    A survey of one battle alone breaks ties as its ranking does, without regard to ships lost.
    """
    shape = tuple(map(len, starts))
    found = [
        Survey(np.zeros(shape, dtype=np.int16), np.zeros(shape, dtype=np.int32), [], [])
        for _ in range(battles)
    ]
    for target, part in _by_target(starts, goal).items():
        space = StateSpace(Rules(), target, part, battles)
        places = np.ix_(*map(_places, starts, part))
        for into, (worths, pools) in zip(found, _each_length(space), strict=True):
            into.pools[places] = _of_starts(part, pools)
            into.ranks[places] = _of_starts(part, worths.ranks) + len(into.ways)
            into.ways.extend(worths.ways.numbers)
            into.out_of.extend([worths.out_of] * len(worths.ways.numbers))
    return found


def _each_length(space: StateSpace) -> Iterator[tuple[Worths, NDArray[np.int16]]]:
    """The worths and the best pools with one battle to go, then two, and so on."""
    worths = Worths.on_stopping(space, counts_ships=space.battles > 1)
    preference = _preference(space.target.keys > 0)
    for fought in reversed(range(space.battles)):
        worths, pools = before_battle(BestPlacements(space, worths), fought, preference)
        yield worths, pools


def _of_starts(starts: Starts, by_state: NDArray[Any]) -> NDArray[Any]:
    """The starts come first on each axis of the states, and have no keys yet."""
    ships, enemies, buildings = map(len, starts)
    return by_state[:enemies, :buildings, 0, :ships].transpose(2, 0, 1)


@cache
def hits_taken_sums() -> NDArray[np.int64]:
    """Over all the rolls of each of POOLS. Axes: pool, hits of an intercept."""
    amounts = Wholes(np.arange(MOST.self_hits + 1, dtype=np.int64).astype(object))

    def score(totals: Symbols) -> list[ScorePart]:
        _, self_hits, _, intercepts, _ = totals[..., None].astype(np.intp)
        return [ScorePart(amounts, self_hits), ScorePart(amounts, intercepts)]

    lens = Lens(Face(self_hits=MOST.self_hits, intercepts=1), assault_intercepts=0)
    self_hits, intercepted = np.array(score_every_pool(Stakes(lens, score)), dtype=np.int64)
    strikes = np.arange(MAX_SHIPS + 1, dtype=np.int64)
    return np.asarray(self_hits[:, None] + intercepted[:, None] * strikes)


@cache
def _preference(wants_keys: bool) -> NDArray[np.int64]:
    """Among equals: not putting things off, then the fewest hits taken, then the fewest dice."""
    scales = max(ROLLS) // np.array(ROLLS, dtype=np.int64)
    by_dice = np.array([SIMPLEST_FIRST[pool] for pool in POOLS], dtype=np.int64)
    is_idle = np.array([puts_off(pool, wants_keys) for pool in POOLS], dtype=np.bool_)
    orders = [np.lexsort((by_dice, hits * scales, is_idle)) for hits in hits_taken_sums().T]
    return np.asarray(len(POOLS) - np.argsort(orders, axis=1).T, dtype=np.int64)


def _by_target(starts: Starts, goal: Goal) -> dict[Target, Starts]:
    """Starts that give the goal one meaning, such as all the fleets of one size for no losses."""
    groups: dict[Target, list[tuple[Pieces, Buildings]]] = defaultdict(list)
    for ships, buildings in product(starts.ships, starts.buildings):
        groups[goal.target(Forces(ships, NONE, buildings))].append((ships, buildings))
    return {
        target: Starts(_once([s for s, _ in pairs]), starts.enemies, _once([b for _, b in pairs]))
        for target, pairs in groups.items()
    }


def _once(states: list[Any]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(states))


def _places(among: Sequence[Any], states: Sequence[Any]) -> NDArray[np.intp]:
    return np.array([among.index(state) for state in states], dtype=np.intp)
