"""Ranks the pools of a turn's first battle, once an estimate of the work is within the budget."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from math import lcm
from operator import ge
from typing import Any, NamedTuple

import numpy as np

from oddsbook.arcs.counting import one_roll
from oddsbook.arcs.counting.induction import BestPlacements, after_first_battle
from oddsbook.arcs.counting.one_roll import Payoff, SymbolArray
from oddsbook.arcs.counting.rerolls import Rerolls
from oddsbook.arcs.counting.states import Starts, StateSpace
from oddsbook.arcs.counting.work import check_work, reroll_steps
from oddsbook.arcs.dice import NO_DICE, POOL_INDEX, POOLS, ROLLS, Pool, whole
from oddsbook.arcs.rules.battle import Battle
from oddsbook.arcs.rules.pieces import Goal, Pieces
from oddsbook.dice.budget import STEPS_PER_SECOND, Budget
from oddsbook.dice.chance import Chance, Mean
from oddsbook.dice.long_integers import FloatTable, IntegerTable, Lookup
from oddsbook.errors import InputError
from oddsbook.progress import Track

MAX_BATTLES = 6
QUICK = STEPS_PER_SECOND // 2  # a ranking with fewer steps is not worth estimating first
CLEARLY_WORSE_IN_SINGLES = 1e-4  # over twice the relative error of `estimated_misses`


class PlayTotals(NamedTuple):
    """What a play leads to, summed over all `out_of` ways."""

    ways: int  # to meet the goal
    hits_taken: int  # in the first battle
    ships_lost: int | None  # in the whole turn, if they were counted
    out_of: int

    def merit(self, common: int, pool: Pool = NO_DICE, is_idle: bool = False) -> tuple[int, ...]:
        """The one order of plays, where lower is better. Counts are out of a `common` number."""
        ways, hits_taken, ships_lost, out_of = self
        scale, (skirmish, assault, raid) = common // out_of, pool
        simplest_pool = skirmish + assault + raid, raid, assault
        return -ways * scale, (ships_lost or 0) * scale, is_idle, hits_taken * scale, *simplest_pool


def is_idle(pool: Pool, wants_keys: bool) -> bool:
    """With a battle to spare, an idle pool can tie with the best. It would waste an action."""
    return not (pool.raid if wants_keys else pool.dice)


class RankedPool(NamedTuple):
    """A first pool, with the kind of ship that should take any hit of Railgun Arrays."""

    pool: Pool
    railgun_hit: str | None
    tally: PlayTotals

    @property
    def chance(self) -> Chance:
        return Chance(self.tally.ways, self.tally.out_of)

    @property
    def hits_taken(self) -> Mean:
        """In this battle, on average."""
        return Mean(self.tally.hits_taken, self.tally.out_of)

    @property
    def ships_lost(self) -> Mean | None:
        """In the whole turn, on average."""
        lost = self.tally.ships_lost
        return None if lost is None else Mean(lost, self.tally.out_of)


def check_question(battle: Battle, goal: Goal, battles: int, only: Pool | None) -> None:
    """Refuse what makes no sense, before any work."""
    if only is not None:
        battle.legal_pools(only)
    if not 1 <= whole(battles, "the number of battles") <= MAX_BATTLES:
        raise InputError(f"a turn is planned for 1 to {MAX_BATTLES} battles, not {battles}")
    if battles > 1 and battle.rules.number("irregular") and not battle.rules.has("weapon-cards"):
        raise InputError(
            "Irregular discards Weapon resources but not cards, so for several battles add "
            "Weapon Cards, with the number of Weapon icons that are on cards, or 0"
        )
    if goal == Goal():
        raise InputError("name a goal, such as clearing the ships, control, keys or trophies")
    if goal.control and battle.blight.number:
        cause = "Blight are not ships, so a battle with them does not decide control"
        raise InputError(f"{cause}: ask to clear them, or for trophies")


def plan(
    battle: Battle,
    goal: Goal,
    battles: int,
    only: Pool | None,
    budget: Budget,
    track: Track,
    counts_ships: bool = True,
    every_placement: bool = False,
) -> "FirstBattle":
    """Work out the later battles, if the budget covers them and `only` or every first pool."""
    check_question(battle, goal, battles, only)
    ships, enemy, buildings = battle.forces
    target, starts = goal.target(battle.forces), Starts((ships,), (enemy,), (buildings,))
    space = StateSpace(battle.rules, target, starts, battles, every_placement)
    check_work(budget, [space], [(battle, only)])
    return FirstBattle(battle, after_first_battle(space, counts_ships, track), track, counts_ships)


class FirstBattle:
    """A battle whose every result has a known worth, with the best play in any later ones.

    Unless it `counts_ships`, plays of equal chance are told apart by their hits taken alone.
    """

    def __init__(
        self, battle: Battle, placed: BestPlacements, track: Track, counts_ships: bool = True
    ) -> None:
        self.battle, self.placed, self.space, self.track = battle, placed, placed.space, track
        self.is_met_already = bool(self.space.is_met[self.space.state(battle.forces)])
        self.payoff = cache(self._payoff)
        self._counts_ships, self._opening_hits = counts_ships, battle.opening_hits
        self._most_hits = one_roll.MOST.self_hits + self.space.rules.intercept_hits(battle.enemy)

    def rank(self, only: Pool | None = None) -> list[RankedPool]:
        """Every legal pool, or `only` one, best first. Each comes with its best opening."""
        if self.space.rules.reroll_cards:
            return self.in_order(self.with_rerolls(self.battle.pools(only)))
        rows = []
        for fleet, pools in self.battle.legal_pools(only).items():
            scores = list(zip(*one_roll.score_every_pool(self.payoff(fleet)), strict=True))
            hit, places = self.battle.hit_leaving(fleet), map(POOL_INDEX.__getitem__, pools)
            rows += [RankedPool(POOLS[n], hit, self.tally(scores[n], ROLLS[n])) for n in places]
        return self.in_order(rows)

    def rank_on_demand(self, only: Pool | None = None) -> Sequence[RankedPool]:
        """The same rows, for a caller who may read only the first few."""
        is_slow = self.space.battles == 1 and not only and reroll_steps(self.battle) >= QUICK
        return _LazyRanking(self) if is_slow else self.rank(only)

    def in_order(self, rows: Collection[RankedPool]) -> list[RankedPool]:
        """The best row of each pool, best first."""
        common = lcm(*{row.tally.out_of for row in rows})
        must_act = self.space.battles > 1 and not self.is_met_already
        wants_keys = self.space.target.keys > 0

        def merit(row: RankedPool) -> tuple[int, ...]:
            pool, _, tally = row
            puts_off = must_act and tally.ways > 0 and is_idle(pool, wants_keys)
            return tally.merit(common, pool, puts_off)

        best: dict[Pool, RankedPool] = {}
        for row in sorted(rows, key=merit):
            best.setdefault(row.pool, row)
        return list(best.values())

    def tally(self, parts: Sequence[int], rolls: int) -> PlayTotals:
        """Read the parts of a score that is summed over so many rolls."""
        ways, ships, avoided = parts
        later = self.placed.later.out_of
        hits = (self._most_hits + self._opening_hits) * rolls - avoided
        lost = self.battle.ships.number * rolls * later - ships if self._counts_ships else None
        return PlayTotals(ways, hits * later, lost, rolls * later)

    def with_rerolls(self, pools: Collection[Pool]) -> list[RankedPool]:
        rows = []
        for pool in self.track(pools, "pools"):
            for fleet, play in self.openings(pool, self.payoff).items():
                tally = self.tally([part.item() for part in play.before_the_roll()], play.out_of)
                rows.append(RankedPool(pool, self.battle.hit_leaving(fleet), tally))
        return rows

    def openings(self, pool: Pool, payoff: Callable[[Pieces], Payoff]) -> dict[Pieces, Rerolls]:
        """The fleets that may roll a pool. One nearly always dominates, which halves the work."""
        limits, fleets = self.space.rules.reroll_limits, self.battle.legal_pools(pool)
        plays = {fleet: Rerolls(payoff(fleet), limits(fleet), pool) for fleet in fleets}
        for fleet, play in plays.items():
            if all(_dominates(play, other) for other in plays.values() if other is not play):
                return {fleet: play}
        return plays

    def _payoff(self, fleet: Pieces) -> Payoff:
        """Scores whose parts come in the order of `PlayTotals.merit`."""
        by_roll = self.placed.of(self.space.fight(self.battle.forces, fleet))
        avoided = IntegerTable(range(self._most_hits + 1))

        def score(totals: SymbolArray) -> list[Lookup]:
            hits = Lookup(avoided, self._most_hits - by_roll.hits_taken(totals))
            return [*self.placed.later.parts(by_roll.ranks(totals)), hits]

        return Payoff(by_roll.tightest_caps(), score)


def _dominates(play: Rerolls, other: Rerolls) -> bool:
    as_many = (map(ge, play.limits.get(card, NO_DICE), n) for card, n in other.limits.items())
    return all(map(all, as_many)) and bool(np.all(play.worth[0].places >= other.worth[0].places))


def estimated_misses(first: FirstBattle, pools: Collection[Pool]) -> dict[Pool, float]:
    """Each pool's chance to miss the goal of a single battle, to a relative error under 1.1e-5.

    The rerolls run in single precision, on scores of -1 for a miss and 0 otherwise. They only add,
    multiply by whole numbers and take maxima, so nothing cancels, 0 stays exact, and each rounding
    adds at most 2**-24 to the relative error. A card rounds at most five times for each die that it
    may pick up, to add six sides, and once for each kind of die. All four cards have 35 dice and 6
    kinds between them, which makes 181 roundings. The first roll is summed in doubles. No pool has
    2**109 ways, so nothing overflows.
    """
    singles: Any = first.placed.later.ways.numbers.astype(np.float32) - 1
    table = FloatTable(singles)

    def payoff(fleet: Pieces) -> Payoff:
        caps, score = first.payoff(fleet)
        return Payoff(caps, lambda totals: [Lookup(table, score(totals)[0].places)])

    def miss(play: Rerolls) -> float:
        can_meet = singles[play.worth[0].places.max()] == 0
        return -play.before_the_roll()[0].item() / play.out_of if can_meet else 1

    tracked = first.track(pools, "pools")
    return {pool: min(map(miss, first.openings(pool, payoff).values())) for pool in tracked}


class _LazyRanking(Sequence[RankedPool]):
    """The ranking of one battle with many rerolls, where an estimate costs a sixth of a count.

    To read the first n rows, it counts every pool whose estimate is not clearly worse than the nth
    best estimate. Each pool left out is truly worse than n of those, so it can neither be among
    the first n nor tie with one. Exact counts alone then settle the order.
    """

    def __init__(self, first: FirstBattle) -> None:
        self._first, self._misses = first, estimated_misses(first, first.battle.pools())
        self._counted: list[RankedPool] = []

    def __len__(self) -> int:
        return len(self._misses)

    def __iter__(self) -> Iterator[RankedPool]:
        yield from self[:]

    def __getitem__(self, index: int | slice) -> Any:
        places = range(len(self))[index]
        last = places if isinstance(places, int) else max(places, default=0)
        worst = sorted(self._misses.values())[last] * (1 + CLEARLY_WORSE_IN_SINGLES)
        contenders = {pool for pool, miss in self._misses.items() if miss <= worst}
        if new := sorted(contenders - {row.pool for row in self._counted}):
            self._counted = self._first.in_order(self._counted + self._first.with_rerolls(new))
        rows = self._counted
        return rows[places] if isinstance(places, int) else [rows[place] for place in places]
