"""The worth of every state with one more battle to go, and so on back to the first.

    worth(state, n) = the better of stopping now, and the best over openings and pools of
                      the mean over rolls of the best over placements of worth(next state, n - 1)

`BestPlacements` takes the best placements. A worth is a pair of long integers, but placing hits
only ever compares them. So they are sorted once, and the placements work on their ranks, which are
small. `before_battle` then finds the means and the best pool, for many fights at once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from math import lcm, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.arcs.counting import one_roll, rerolls
from oddsbook.arcs.counting.one_roll import Caps, SymbolArray, distinct_rows, pool_table
from oddsbook.arcs.counting.states import Fights, StateSpace
from oddsbook.arcs.dice import DICE_OF_A_KIND, DIFFERENT_FACES, POOL_INDEX, POOLS, SYMBOLS, Pool
from oddsbook.arcs.rules.battle import RerollLimits, allowed_pools
from oddsbook.arcs.rules.cards import PLENTY
from oddsbook.arcs.rules.pieces import MAX_SHIPS
from oddsbook.dice.long_integers import FloatTable, Indexes, Integers, IntegerTable, Lookup
from oddsbook.dice.pools.sorted_rolls import number_of_sorted_rolls
from oddsbook.progress import Track, quietly

FLEET_SIZES = MAX_SHIPS + 1
NO_PREFERENCE = np.zeros((len(POOLS), PLENTY + 1), dtype=np.int64)
BATCH = 2**18  # rolls times fights that are worked on at a time, so that they stay in the cache
NEGLIGIBLE = 2.0**-900  # no turn has 2**700 ways, so this is lost in the rounding of any one
_WON_BEFORE = 2  # the keys' place among the columns, after missing (0) and just rolled (1)


class Worths(NamedTuple):
    """What each state is worth under the best play: its chance first, and then the ships kept."""

    ranks: NDArray[Any]  # of each state
    ways: IntegerTable  # for each rank, the ways to meet the goal
    ships: IntegerTable  # for each rank, the attacking ships left at the end, over all the ways
    out_of: int

    @classmethod
    def on_stopping(cls, space: StateSpace, counts_ships: bool) -> "Worths":
        """Unless it `counts_ships`, every fleet counts as none, which is less work."""
        sizes = FLEET_SIZES if counts_ships else 1
        ranks = space.is_met * np.uint8(sizes) + (space.left.ships % sizes).astype(np.uint8)
        ways, ships = np.divmod(np.arange(2 * sizes, dtype=np.int64), sizes)
        return cls(ranks, IntegerTable(ways), IntegerTable(ships), 1)

    def parts(self, ranks: Indexes) -> list[Lookup]:
        return [Lookup(self.ways, ranks), Lookup(self.ships, ranks)]


class BestPlacements:
    """The best rank that each choice of placements offers, given the worths after a battle.

    They form a table. A row is a choice on the defender's side. A column is a choice among the
    attacker's ships, with some Weapons discarded, and the keys missing, just rolled or won before.
    """

    def __init__(self, space: StateSpace, later: Worths) -> None:
        self.space, self.later = space, later
        ranks = space.before_repairs(later.ranks)
        if space.target.keys:
            # Keys that were just rolled count only if a ship is left.
            missing, won = ranks[..., 0, :], ranks[..., 1, :]
            ranks = np.stack([missing, np.where(space.left.ships, won, missing), won], axis=3)
        self._key_columns = ranks.shape[3]
        best = space.enemy.best(space.buildings.best(space.ships.best(ranks, 4), 1), 0)
        # Equal rows become one, which later shows the defenders and the totals that are alike.
        rows = best.reshape(space.enemy.choices * space.buildings.choices, -1)
        first, which = distinct_rows(rows)
        self._table = rows[first]
        self._row_starts = which.reshape(space.enemy.choices, -1) * rows.shape[1]

    def estimates(self, by_roll: "RollRanks", ranks: Indexes) -> Lookup:
        """The chances of some ranks as floats, for comparing the pools of each fight.

        Floats cannot tell apart chances near 1. So where the goal is likely even after a blank
        roll, they hold the chance less 1.
        """
        blank = by_roll.ranks(np.zeros((len(SYMBOLS), 1), dtype=np.int16))
        is_likely = self._rounded.numbers[blank] > 1 / 2
        return Lookup(self._rounded, ranks + is_likely * np.intp(len(self.later.ways.numbers)))

    @cached_property
    def _rounded(self) -> FloatTable:
        """Each rank's chance, and then each one less 1. Only a lost goal is given as 0."""
        ways, out_of = self.later.ways.numbers, self.later.out_of
        chances, short_of_one = (np.array([ways, ways - out_of]) / out_of).astype(np.float64)
        return FloatTable(np.concatenate([chances, np.minimum(short_of_one, -NEGLIGIBLE)]))

    def alike_defenders(self, enemy: Indexes, buildings: Indexes) -> tuple[Indexes, Indexes]:
        """`distinct_rows` for defenders, as far as the next battle can tell them apart."""
        space = self.space
        rows = self._rows(enemy, buildings).reshape(-1, len(enemy)).T
        guns = space.intercept_hits[enemy], space.opening_hits[enemy]
        return distinct_rows(np.column_stack([rows, *guns, space.most_raid[buildings]]))

    def alike_fleets(self, fleets: Indexes) -> tuple[Indexes, Indexes]:
        """`distinct_rows` for fleets, by what each number of hits on them leads to."""
        ships = self.space.ships
        _, columns = distinct_rows(self._table.reshape(-1, ships.choices).T)
        hits = _up_to(ships.most_hits)
        return distinct_rows(columns[ships.choice(fleets[:, None], hits)])

    def _rows(self, enemy: Indexes, buildings: Indexes) -> Indexes:
        """Where the row for some defenders starts. Axes: hits, building hits, defender."""
        space, enough = self.space, self.space.caps.enough
        rolled = _up_to(enough.hits)[:, None, None], _up_to(enough.building_hits)[:, None]
        on_ships, on_buildings = space.rules.hits_dealt(*rolled, space.enemy_health[enemy])
        built = space.buildings.choice(buildings, on_buildings)
        return np.asarray(self._row_starts[space.enemy.choice(enemy, on_ships), built])

    def of(self, fights: Fights) -> "RollRanks":
        """The row and the column that each amount of each symbol leads to, in some fights."""
        space, enough = self.space, self.space.caps.enough
        intercepts = _up_to(enough.intercepts)[:, None], space.ignored_intercepts[fights.ships]
        strike = space.intercept_hits[fights.enemy, fights.discarded]
        taken = space.rules.hits_taken(_up_to(enough.self_hits)[:, None, None], *intercepts, strike)
        discarded = fights.discarded + space.rules.is_intercepted(*intercepts)
        rolled = _up_to(enough.keys)[:, None] == enough.keys
        keys = np.where(fights.has_keys, np.intp(_WON_BEFORE), rolled & (enough.keys > 0))
        block = np.minimum(discarded, space.most_discarded)[:, None] * self._key_columns + keys
        columns = space.ships.choice(fights.fleet, taken)[:, :, None] + block * space.ships.choices
        rows = self._rows(fights.enemy, fights.buildings)
        return RollRanks(space.caps, self._table.ravel(), rows, columns, taken)


class RollRanks(NamedTuple):
    """Where each roll leads, in each of some fights. Their axis always comes last."""

    caps: Caps
    table: NDArray[Any]
    rows: Indexes  # by hits and building hits
    columns: Indexes  # by self-hits, intercepts and keys
    taken: Indexes  # by self-hits and intercepts

    def ranks(self, totals: SymbolArray) -> Indexes:
        hits, self_hits, building_hits, intercepts, keys = totals
        places = self.rows[hits, building_hits] + self.columns[self_hits, intercepts, keys]
        return np.asarray(self.table.take(places), dtype=np.intp)

    def hits_taken(self, totals: SymbolArray) -> Indexes:
        _, self_hits, _, intercepts, _ = totals
        return np.asarray(self.taken[self_hits, intercepts])

    def only(self, fights: Indexes) -> "RollRanks":
        parts = self.rows, self.columns, self.taken
        return RollRanks(self.caps, self.table, *(part.take(fights, axis=-1) for part in parts))

    def tightest_caps(self) -> Caps:
        """The caps with each kind of hit capped where more would change nothing in these fights."""
        hits, building_hits = _last_change(self.rows), _last_change(self.rows.swapaxes(0, 1))
        enough = self.caps.enough._replace(hits=hits, building_hits=building_hits)
        return self.caps._replace(enough=enough)


def _last_change(table: Indexes) -> int:
    differs = (table != table[-1]).any(axis=(1, 2))
    return int(np.flatnonzero(differs).max(initial=-1)) + 1


def _up_to(most: int) -> Indexes:
    return np.arange(most + 1, dtype=np.intp)


class DiceOnOffer(NamedTuple):
    """The pools and rerolls of a fight. Fights that share them are counted together."""

    pools: tuple[Pool, ...]
    limits: RerollLimits

    @classmethod
    def of(cls, space: StateSpace, fleet: int, most_raid: int) -> "DiceOnOffer":
        rules, ships = space.rules, space.ships.states[fleet]
        return cls(allowed_pools(rules.allowance(ships, most_raid)), rules.reroll_limits(ships))


class BestPools(NamedTuple):
    """For each fight: its best pool as a place in POOLS, and its ways and ships as in `Worths`."""

    pools: Indexes
    ways: Integers
    ships: Integers
    out_of: int


def after_first_battle(space: StateSpace, counts_ships: bool, track: Track) -> BestPlacements:
    """What each roll of the first battle is worth, with the best play in all those after it."""
    placed = BestPlacements(space, Worths.on_stopping(space, counts_ships))
    for fought in range(space.battles - 1, 0, -1):
        placed = BestPlacements(space, before_battle(placed, fought, NO_PREFERENCE, track)[0])
    return placed


def before_battle(
    placed: BestPlacements, fought: int, preference: Integers, track: Track = quietly
) -> tuple[Worths, NDArray[np.int16]]:
    """The worths after `fought` battles, and each state's best pool as a place in POOLS.

    Without rerolls, ties go to the highest `preference` (axes: pool, hits of an intercept).
    """
    space = placed.space
    stopping = Worths.on_stopping(space, counts_ships=True)
    pools = np.zeros(space.shape, dtype=np.int16)
    states = np.nonzero(space.worth_a_battle(fought))
    if not len(states[0]):
        return stopping, pools
    first, alike = _alike(placed, states)
    fights, owners = space.openings([axis[first] for axis in states])
    work = list(_batches(space, fights))
    results = [
        _best_pools(placed, fights.only(batch), offer, preference)
        for offer, batch in track(work, f"battle {fought + 1}")
    ]
    worths, ranks = _ranked(stopping, results)
    # Each state takes the result of its best opening.
    owners = owners[np.concatenate([batch for _, batch in work])]
    by_owner = np.lexsort((-ranks, owners))
    best = by_owner[np.unique(owners[by_owner], return_index=True)[1]][alike]
    beats_stopping = ranks[best] > worths.ranks[states]
    worths.ranks[states] = np.maximum(ranks[best], worths.ranks[states])
    pools[states] = beats_stopping * np.concatenate([result.pools for result in results])[best]
    return worths, pools


def _alike(placed: BestPlacements, states: tuple[Indexes, ...]) -> tuple[Indexes, Indexes]:
    """One of each set of states that differ only in ways that the next battle cannot show."""
    space, (enemy, buildings, *others) = placed.space, states
    width = len(space.buildings.states)
    defenders, which = np.unique(enemy * width + buildings, return_inverse=True)
    _, kind = placed.alike_defenders(*np.divmod(defenders, width))
    codes = np.ravel_multi_index((kind[which], *others), (len(kind), *space.shape[2:]))
    return np.unique(codes, return_index=True, return_inverse=True)[1:]


def _batches(space: StateSpace, fights: Fights) -> Iterator[tuple[DiceOnOffer, Indexes]]:
    """The places of fights that have the same dice on offer, a few at a time."""
    raids = DICE_OF_A_KIND + 1
    codes = fights.fleet * raids + space.most_raid[fights.buildings, fights.has_keys]
    groups = defaultdict(list)
    for code in np.unique(codes).tolist():
        groups[DiceOnOffer.of(space, *divmod(code, raids))].append(np.flatnonzero(codes == code))
    for offer, members in groups.items():
        if offer.limits:
            hands = [prod(map(number_of_sorted_rolls, DIFFERENT_FACES, p)) for p in offer.pools]
            rolls = sum(hands) // len(hands)
        else:
            rolls = pool_table(space.caps, offer.pools).totals.shape[1]
        # Their first order keeps each defender's fights together, and those share best pools.
        group, size = np.sort(np.concatenate(members)), max(BATCH // rolls, 1)
        for start in range(0, len(group), size):
            yield offer, group[start : start + size]


def _best_pools(
    placed: BestPlacements, fights: Fights, offer: DiceOnOffer, preference: Integers
) -> BestPools:
    space, later, by_roll = placed.space, placed.later, placed.of(fights)
    if offer.limits:
        return _with_rerolls(placed, by_roll, offer)
    table = pool_table(space.caps, offer.pools)
    ranks = by_roll.ranks(table.totals)
    estimates = placed.estimates(by_roll, ranks)
    preferred = preference[:, space.intercept_hits[fights.enemy, fights.discarded]]
    pools, (ways, ships) = table.best([later.ways, later.ships], ranks, estimates, preferred)
    return BestPools(pools, ways, ships, table.out_of * later.out_of)


def _with_rerolls(placed: BestPlacements, by_roll: RollRanks, offer: DiceOnOffer) -> BestPools:
    """Estimate every pool in floats, and count it exactly only in the fights where it contends."""
    later, caps = placed.later, by_roll.tightest_caps()

    def score(pool: Pool, among: RollRanks, parts: Callable[[Indexes], Any]) -> list[Integers]:
        payoff = one_roll.Payoff(caps, lambda totals: parts(among.ranks(totals)))
        return rerolls.Rerolls(payoff, offer.limits, pool).before_the_roll()

    rolls = [rerolls.ways_to_roll(offer.limits, pool) for pool in offer.pools]
    estimates = [
        score(pool, by_roll, lambda ranks: [placed.estimates(by_roll, ranks)])[0] / out_of
        for pool, out_of in zip(offer.pools, rolls, strict=True)
    ]
    contends, common = one_roll.near_best(np.array(estimates, dtype=np.float64)), lcm(*rolls)
    base = FLEET_SIZES * common * later.out_of  # above any sum of ships
    packed = np.zeros(contends.shape, dtype=object)
    for index in np.flatnonzero(contends.any(axis=1)):
        among = np.flatnonzero(contends[index])
        ways, ships = score(offer.pools[index], by_roll.only(among), later.parts)
        packed[index, among] = (ways * base + ships) * (common // rolls[index])
    places = np.array([POOL_INDEX[pool] for pool in offer.pools], dtype=np.intp)
    chosen, best = places[packed.argmax(axis=0)], packed.max(axis=0)
    return BestPools(chosen, best // base, best % base, common * later.out_of)


def _ranked(stopping: Worths, results: list[BestPools]) -> tuple[Worths, NDArray[np.int32]]:
    """The worths of stopping, ranked among the results, and the rank of each of those."""
    out_of = lcm(*{best.out_of for best in results})
    base = FLEET_SIZES * out_of  # above any sum of ships, so that one integer holds both parts
    every = [(stopping.ways.numbers, stopping.ships.numbers, 1), *(best[1:] for best in results)]
    packed = [(ways * base + ships) * (out_of // own) for ways, ships, own in every]
    rising, ranks = np.unique(np.concatenate(packed), return_inverse=True)
    of_stopping, of_results = np.split(ranks.astype(np.int32), [len(packed[0])])
    ways, ships = IntegerTable(rising // base), IntegerTable(rising % base)
    return Worths(of_stopping[stopping.ranks], ways, ships, out_of), of_results
