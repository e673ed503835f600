"""Which dice should I roll, and what would a safer choice give up?"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, lcm
from typing import Any

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer, Headline
from oddsbook.answers.columns import Column, Kind, quotient
from oddsbook.answers.display import Block
from oddsbook.answers.measures import Measure
from oddsbook.arcs.counting import ranking
from oddsbook.arcs.counting.ranking import FirstBattle, PlayTotals, RankedPool
from oddsbook.arcs.counting.work import reroll_steps
from oddsbook.arcs.dice import Pool
from oddsbook.arcs.questions.roll import POOL
from oddsbook.arcs.rules import notation
from oddsbook.arcs.rules.battle import Battle
from oddsbook.arcs.rules.notation import PoolLike, battles_in_words, dice_in_words
from oddsbook.arcs.rules.pieces import Goal
from oddsbook.arguments import checked
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget
from oddsbook.dice.chance import Mean
from oddsbook.figures import decimal, percent
from oddsbook.progress import Track, quietly

ON_SCREEN = 10
NO_RANSACK = "Trophies are pieces destroyed here. They leave out any that Ransack wins."
TRADE_OFF = "The trade-off: no other pool beats these on both chance and ships lost."
_NO_TRADE_OFF = "There is no trade-off: no pool with any chance loses fewer ships."
_SLOW_TRADE_OFF = "The trade-off takes longer with this many rerolls, so ask for it on its own."
_RAILGUN = Column("railgun_hit", Kind.TEXT, "The ship that Railgun Arrays hits: fresh or damaged.")


def _mean(name: str, meaning: str) -> Measure[Any]:
    def read(row: Any) -> Mean:
        return Mean(getattr(row.tally, name), row.tally.out_of)

    total = Column(f"{name}_sum", Kind.DIGITS, f"{meaning}, over all ways.")
    rounded = quotient(f"expected_{name}", total.name)
    return measures.mean(total, rounded, read, name.replace("_", " "))


# The layout of any row that has a `tally`: a pool here, or a play of `advice`.
_CHANCE: Measure[Any] = measures.chance("to meet the goal", lambda row: row.chance)
_HITS_TAKEN = _mean("hits_taken", "Hits on the attacker in this battle")
SHIPS_LOST = _mean("ships_lost", "Attacking ships lost in the turn")
[RAILGUN_HIT] = measures.attributes(_RAILGUN)


def chance_and_hits(battles: int) -> list[Measure[Any]]:
    """Beside the figures of a whole turn, the hits of one battle would only mislead people."""
    hits = _HITS_TAKEN if battles == 1 else _HITS_TAKEN.for_programs()
    return [_CHANCE, measures.exactly(lambda row: row.chance), hits]


def summary(tally: PlayTotals, battles: int) -> str:
    chance = f"{percent(tally.ways, tally.out_of)} to meet the goal"
    if battles == 1:
        return f"{chance}, taking {decimal(Mean(tally.hits_taken, tally.out_of))} hits on average"
    lost = decimal(Mean(tally.ships_lost or 0, tally.out_of))
    return f"{chance} within {battles_in_words(battles)}, losing {lost} ships on average"


@dataclass(frozen=True, repr=False, eq=False)
class PoolRanking(Answer[RankedPool]):
    """Ranked pools, and below them those of the trade-off, if there is one."""

    unbeaten: Sequence[RankedPool] = ()

    def blocks(self) -> list[Block]:
        blocks = super().blocks()
        if not self.unbeaten:
            return blocks
        layout = [*POOL, _CHANCE, SHIPS_LOST, *([RAILGUN_HIT] if self[0].railgun_hit else [])]
        title, ranked, *notes = blocks
        trade_off: list[Block] = [TRADE_OFF, Answer(self.unbeaten, layout).grid()]
        return [title, *trade_off, "The ranking, by chance:", ranked, *notes]


@checked
def best_pools(
    battle: Battle,
    goal: Goal,
    *,
    battles: int = 1,
    pool: PoolLike | None = None,
    lazy: bool = True,
    budget: Budget = DEFAULT_BUDGET,
    track: Track = quietly,
) -> Answer[RankedPool]:
    """Every legal first pool, or just one `pool`, by its chance to meet the goal.

    There may be up to `battles` in a row. Every later pool, reroll and hit placement is the best.
    A slow ranking counts each row when it is read. To read them all, `lazy=False` is quicker.
    """
    only = None if pool is None else notation.read_pool(pool)
    # A single battle is played for the fewest hits taken, and the trade-off for the fewest losses.
    # Only rerolls can make those differ, and then the trade-off needs a pass of its own.
    plays_differ = battles == 1 and bool(battle.rules.reroll_cards)
    first = ranking.plan(battle, goal, battles, only, budget, track, counts_ships=not plays_differ)
    rows = thrifty = first.rank_on_demand(only) if lazy else first.rank(only)
    if plays_differ:
        is_quick = only is None and reroll_steps(battle) < ranking.QUICK
        thrifty = ranking.plan(battle, goal, 1, None, budget, quietly).rank() if is_quick else []
    elif battles == 1:
        by_hits = {row.pool: row.tally._replace(ships_lost=None) for row in rows}
        common = lcm(*{row.tally.out_of for row in rows})
        rows = sorted(rows, key=lambda row: by_hits[row.pool].merit(common, row.pool))
    layout = _layout(battle, battles)
    if rows[0].ships_lost is not None:
        layout.append(SHIPS_LOST if battles > 1 else SHIPS_LOST.for_people())
    verdict, best = _verdict(first, rows[0], only), rows[0]
    headline = Headline(f"{notation.goal_in_words(goal)}:\n{verdict}", best.chance)
    has_summary = best.chance and not _needs_no_roll(best)
    title = f"{verdict}: {summary(best.tally, battles)}." if has_summary else verdict
    if only is None and not has_summary:
        return PoolRanking(rows, layout, title, _obstacles(battle, goal), 0, headline=headline)
    unbeaten, remarks = _trade_off_beside(best, thrifty), [NO_RANSACK] if goal.trophies else []
    if only is None and not unbeaten:
        remarks.append(_NO_TRADE_OFF if thrifty else _SLOW_TRADE_OFF)
    return PoolRanking(rows, layout, title, remarks, ON_SCREEN, unbeaten, headline=headline)


@checked
def trade_off(
    battle: Battle,
    goal: Goal,
    *,
    battles: int = 1,
    budget: Budget = DEFAULT_BUDGET,
    track: Track = quietly,
) -> Answer[RankedPool]:
    """The first pools that no other beats on both chance and ships lost, the likeliest first."""
    first = ranking.plan(battle, goal, battles, None, budget, track)
    unbeaten = [row for tied in _pareto_front(first.rank()) for row in tied]
    layout = [*_layout(battle, battles), SHIPS_LOST]
    if not unbeaten[0].chance:
        return Answer(unbeaten, layout, _impossible(first, None), _obstacles(battle, goal), 0)
    return Answer(unbeaten, layout, TRADE_OFF, [NO_RANSACK] if goal.trophies else [])


def _pareto_front(rows: Sequence[RankedPool]) -> list[list[RankedPool]]:
    """The unbeaten pools, the likeliest first. Those that tie on both counts are together."""
    common = lcm(*{row.tally.out_of for row in rows})
    points: dict[tuple[int, ...], list[RankedPool]] = {}
    for row in rows:
        points.setdefault(row.tally.merit(common)[:2], []).append(row)
    front, fewest_lost = [], inf
    for (_, lost), tied in sorted(points.items()):
        if lost < fewest_lost:
            front.append(tied)
            fewest_lost = lost
    return front


def _trade_off_beside(best: RankedPool, rows: Sequence[RankedPool]) -> list[RankedPool]:
    """A pool for each unbeaten point that has any chance, or none if `best` says it all."""
    front = [tied for tied in _pareto_front(rows) if tied[0].chance]
    if len(front) == 1 and any(row.pool == best.pool for row in front[0]):
        return []
    return [tied[0] for tied in front]


def _needs_no_roll(row: RankedPool) -> bool:
    return row.chance == 1 and not row.pool.dice


def _layout(battle: Battle, battles: int) -> list[Measure[RankedPool]]:
    return [*POOL, *chance_and_hits(battles), *([RAILGUN_HIT] if battle.opening_hits else [])]


def _verdict(first: FirstBattle, best: RankedPool, only: Pool | None) -> str:
    if not best.tally.ways:
        return _impossible(first, only)
    lines = []
    if first.is_met_already and not only and (best.pool.dice or best.railgun_hit):
        lines.append("The goal is met already, if you do not battle at all. If you do battle:")
    if best.railgun_hit:
        lines.append(f"Put the Railgun Arrays hit on a {best.railgun_hit} ship.")
    if _needs_no_roll(best):
        return "\n".join([*lines, "The goal needs no roll: collect no dice."])
    verb = "With" if only else "Roll" if first.space.battles == 1 else "Open with"
    return "\n".join([*lines, f"{verb} {dice_in_words(best.pool)}"])


def _impossible(first: FirstBattle, only: Pool | None) -> str:
    space = first.space
    within = f"The goal is impossible in {battles_in_words(space.battles)}"
    if only:
        return f"{within} {'with' if space.battles == 1 else 'after'} {dice_in_words(only)}."
    met = "\nIt is met already, if you do not battle at all." if first.is_met_already else ""
    return f"{within}: no legal pool can meet it.{met}"


def _obstacles(battle: Battle, goal: Goal) -> list[str]:
    """What stands in a goal's way before any die is rolled."""
    forces, found = battle.forces, []
    if goal.keys and (rule := battle.rules.raid_limit(forces.buildings)[1]):
        found.append(f"Only raid dice show keys, and {rule}.")
    if goal.destroy_city and not battle.cities.number:
        found.append("There is no city here to destroy.")
    if goal.trophies > forces.defenders:
        found.append(f"There can be no more trophies than defending pieces: {forces.defenders}.")
    return found
