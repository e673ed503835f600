"""The worth of every state with one more battle to go, and so on back to the first.

    worth(state, n) = the better of stopping now, and the best over openings and pools of
                      the mean over rolls of the best over placements of worth(next state, n - 1)

`Aftermath` takes the best placements, and `one_battle` the means and the best pool.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from math import lcm
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.arcs.dice import DICE_OF_A_KIND, POOL_INDEX, POOLS, Pool
from oddsbook.arcs.one_battle import rerolls
from oddsbook.arcs.one_battle.limbs import Integers, Part, Wholes, near_best
from oddsbook.arcs.one_battle.one_roll import menu
from oddsbook.arcs.one_battle.totals import Stakes
from oddsbook.arcs.rules.cards import PLENTY
from oddsbook.arcs.rules.rulebook import Reach
from oddsbook.arcs.turn.aftermath import FLEET_SIZES, Aftermath, Prospects, Sequels, distinct_rows
from oddsbook.arcs.turn.placements import Indexes
from oddsbook.arcs.turn.theatre import Fights, Theatre
from oddsbook.progress import Track, quietly

BATCH = 2**17  # rolls times fights that are worked on at a time, so that they stay in the cache
NO_PREFERENCE = np.zeros((len(POOLS), PLENTY + 1), dtype=np.int64)


class Arsenal(NamedTuple):
    """The pools and rerolls on offer. Fights that share them are counted together."""

    pools: tuple[Pool, ...]
    reach: Reach

    @classmethod
    def of(cls, theatre: Theatre, fleet: int, most_raid: int) -> "Arsenal":
        ships = theatre.ships.states[fleet]
        pools = theatre.rules.allowance(ships, most_raid).pools()
        return cls(pools, theatre.rules.reach(ships))


class _Best(NamedTuple):
    """The best pool of some fights, with its ways and ships as in `Prospects`."""

    pools: Indexes
    ways: Integers
    ships: Integers
    out_of: int


def after_first_battle(theatre: Theatre, counts_ships: bool, track: Track = quietly) -> Aftermath:
    aftermath = Aftermath(theatre, Prospects.on_stopping(theatre, counts_ships))
    for fought in range(theatre.battles - 1, 0, -1):
        aftermath = Aftermath(theatre, before_battle(aftermath, fought, track=track)[0])
    return aftermath


def before_battle(
    aftermath: Aftermath,
    fought: int,
    preference: NDArray[np.int64] = NO_PREFERENCE,
    track: Track = quietly,
) -> tuple[Prospects, NDArray[np.int16]]:
    """The prospects after `fought` battles, and each state's best pool as a place in POOLS.

    Ties go to the highest `preference`, with the axes pool and hits of an intercept.
    """
    theatre = aftermath.theatre
    stopping = Prospects.on_stopping(theatre, counts_ships=True)
    pools = np.zeros(theatre.shape, dtype=np.int16)
    states = np.nonzero(theatre.worth_a_battle(fought))
    if not len(states[0]):
        return stopping, pools
    first, alike = _alike(aftermath, states)
    fights, owners = theatre.openings([axis[first] for axis in states])
    batches = list(_batches(theatre, fights))
    results = [
        _with_rerolls(aftermath, fights.only(batch), arsenal)
        if arsenal.reach
        else _with_one_roll(aftermath, fights.only(batch), arsenal, preference)
        for arsenal, batch in track(batches, f"battle {fought + 1}")
    ]
    prospects, ranks = _ranked(stopping, results)
    # Writing from the worst fight to the best leaves each state with its best opening.
    rising = ranks.argsort()
    winner = np.empty(len(first), dtype=np.intp)
    winner[owners[np.concatenate([batch for _, batch in batches])][rising]] = rising
    winners = winner[alike]
    gains = ranks[winners] > prospects.ranks[states]
    prospects.ranks[states] = np.where(gains, ranks[winners], prospects.ranks[states])
    pools[states] = gains * np.concatenate([best.pools for best in results])[winners]
    return prospects, pools


def _alike(aftermath: Aftermath, states: tuple[Indexes, ...]) -> tuple[Indexes, Indexes]:
    """One of each set of states that differ only in ways that the next battle cannot show."""
    theatre, (enemy, buildings, has_keys, ships) = aftermath.theatre, states
    width = len(theatre.buildings.states)
    defenders, which = np.unique(enemy * width + buildings, return_inverse=True)
    enemy, buildings = np.divmod(defenders, width)
    traits = (
        aftermath.rows(enemy, buildings).reshape(-1, len(defenders)),
        theatre.intercept_hits[enemy],
        theatre.opening_hits[enemy],
        theatre.most_raid[buildings].T,
    )
    _, kind = distinct_rows(np.vstack(traits).T)
    codes = (kind[which] * theatre.key_states + has_keys) * len(theatre.ships.states) + ships
    _, first, alike = np.unique(codes, return_index=True, return_inverse=True)
    return first, alike


def _batches(theatre: Theatre, fights: Fights) -> Iterator[tuple[Arsenal, Indexes]]:
    """Fights with one arsenal, few enough at a time to stay in the cache."""
    raids = DICE_OF_A_KIND + 1
    codes = fights.fleet * raids + theatre.most_raid[fights.buildings, fights.has_keys]
    groups = defaultdict(list)
    for code in np.unique(codes).tolist():
        groups[Arsenal.of(theatre, *divmod(code, raids))].append(np.flatnonzero(codes == code))
    for arsenal, members in groups.items():
        if arsenal.reach:
            rolls = fmean(rerolls.hands_to_score((), pool) for pool in arsenal.pools)
        else:
            rolls = menu(theatre.lens, arsenal.pools).totals.shape[1]
        group, size = np.concatenate(members), max(int(BATCH // rolls), 1)
        for start in range(0, len(group), size):
            yield arsenal, group[start : start + size]


def _with_one_roll(
    aftermath: Aftermath,
    fights: Fights,
    arsenal: Arsenal,
    preference: NDArray[np.int64],
) -> _Best:
    theatre, later = aftermath.theatre, aftermath.later
    on_offer = menu(theatre.lens, arsenal.pools)
    sequels = aftermath.of(fights)
    ranks = sequels.ranks(on_offer.totals)
    preferred = preference[:, theatre.intercept_hits[fights.enemy]]
    pools, (ways, ships) = on_offer.best(
        later.parts(ranks), aftermath.guesses(sequels, ranks), preferred
    )
    return _Best(pools, ways, ships, on_offer.out_of * later.out_of)


def _with_rerolls(aftermath: Aftermath, fights: Fights, arsenal: Arsenal) -> _Best:
    """Guess every pool in floats, and count each exactly only in the fights where it contends."""
    sequels, later, reach = aftermath.of(fights), aftermath.later, arsenal.reach
    lens = sequels.narrowest_lens()

    def mean(pool: Pool, among: Sequels, parts: Callable[[Indexes], list[Part]]) -> list[Integers]:
        stakes = Stakes(lens, lambda totals: parts(among.ranks(totals)))
        return rerolls.Rerolls(stakes, reach, pool).before_the_roll()

    rolls = [rerolls.out_of(reach, pool) for pool in arsenal.pools]
    guesses = [
        mean(pool, sequels, lambda ranks: [aftermath.guesses(sequels, ranks)])[0] / out_of
        for pool, out_of in zip(arsenal.pools, rolls, strict=True)
    ]
    contends, common = near_best(np.array(guesses, dtype=np.float64)), lcm(*rolls)
    base = FLEET_SIZES * common * later.out_of
    worth = np.zeros(contends.shape, dtype=object)
    for index in np.flatnonzero(contends.any(axis=1)):
        among = np.flatnonzero(contends[index])
        ways, ships = mean(arsenal.pools[index], sequels.only(among), later.parts)
        worth[index, among] = (ways * base + ships) * (common // rolls[index])
    places = np.array([POOL_INDEX[pool] for pool in arsenal.pools], dtype=np.intp)
    best = worth.max(axis=0)
    return _Best(places[worth.argmax(axis=0)], best // base, best % base, common * later.out_of)


def _ranked(stopping: Prospects, results: list[_Best]) -> tuple[Prospects, NDArray[np.int32]]:
    """The prospects of stopping, ranked among the results, and the rank of each of those."""
    out_of = lcm(*{best.out_of for best in results})
    base = FLEET_SIZES * out_of  # above any sum of ships, so that one integer holds both parts
    every = [(stopping.ways.numbers, stopping.ships.numbers, 1), *(best[1:] for best in results)]
    packed = [(ways * base + ships) * (out_of // own) for ways, ships, own in every]
    worths, ranks = np.unique(np.concatenate(packed), return_inverse=True)
    of_stopping, of_results = np.split(ranks.astype(np.int32), [len(packed[0])])
    ways, ships = Wholes(worths // base), Wholes(worths % base)
    return Prospects(of_stopping[stopping.ranks], ways, ships, out_of), of_results
