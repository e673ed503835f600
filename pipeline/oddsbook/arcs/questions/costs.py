"""What will this pool cost me, and what will it win?"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer
from oddsbook.answers.columns import Column, Kind
from oddsbook.arcs.counting.one_roll import MOST, Caps, Payoff, SymbolArray
from oddsbook.arcs.counting.rerolls import Rerolls
from oddsbook.arcs.counting.work import reroll_steps
from oddsbook.arcs.dice import Face, Pool
from oddsbook.arcs.questions.pools import NO_RANSACK
from oddsbook.arcs.rules.battle import Battle
from oddsbook.arcs.rules.notation import PoolLike, dice_in_words, listed, read_pool
from oddsbook.arcs.rules.pieces import Buildings, Pieces
from oddsbook.arguments import checked
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget
from oddsbook.dice.chance import Chance
from oddsbook.dice.distribution import Distribution
from oddsbook.dice.long_integers import Indexes, IntegerTable, Lookup
from oddsbook.figures import decimal, percent
from oddsbook.progress import Track, quietly

_MEASURE = Column("measure", Kind.TEXT, "ships lost, trophies, keys or outrage.")
_AMOUNT = Column("amount", Kind.INTEGER, "How many. For outrage, 1 if a city must be destroyed.")

_HARM = Face(self_hits=MOST.self_hits, intercepts=2)  # Signal Breaker ignores just one
_DAMAGE = Face(hits=MOST.hits, building_hits=MOST.building_hits)
_RAID = _HARM._replace(keys=MOST.keys)
# Each measure, and the symbols that bear on it.
_SYMBOLS = {"ships lost": _HARM, "trophies": _DAMAGE, "keys": _RAID, "outrage": _DAMAGE}


class AmountChance(NamedTuple):
    """The `chance` of exactly an amount of a measure, and of `at_least` that much."""

    measure: str
    amount: int
    chance: Chance
    at_least: Chance


@checked
def costs(
    battle: Battle, pool: PoolLike, *, budget: Budget = DEFAULT_BUDGET, track: Track = quietly
) -> Answer[AmountChance]:
    """The chance of each number of ships lost, trophies and keys, and of Outrage, in one battle.

    Each measure has the hits placed for it, and any rerolls chosen for its best average.
    """
    dice = read_pool(pool)
    budget.check("counting these costs", steps=reroll_steps(battle, dice))
    found = {name: _played_for(name, battle, dice) for name in track(_SYMBOLS, "measures")}
    rows = [
        AmountChance(name, amount, amounts.chance(amount), amounts.at_least(amount))
        for name, amounts in found.items()
        for amount in range(max(amounts) + 1)
    ]
    layout: list[measures.Measure[AmountChance]] = [
        *measures.attributes(_MEASURE, _AMOUNT),
        measures.chance("to get exactly this", lambda row: row.chance),
        measures.at_least(lambda row: row.at_least),
    ]
    outrage = percent(found.pop("outrage").chance(1))
    means = listed([f"{decimal(amounts.mean)} {name}" for name, amounts in found.items()])
    title = f"With {dice_in_words(dice)}: {means} on average"
    played = "rerolls and hits are chosen" if battle.rules.reroll_cards else "hits are placed"
    notes = [f"The {played} for each measure on its own, so you may not get them all.", NO_RANSACK]
    return Answer(rows, layout, f"{title}, and {outrage} to be forced into Outrage.", notes)


def _played_for(measure: str, battle: Battle, pool: Pool) -> Distribution[int]:
    """The amounts of a measure, with the opening, hits and rerolls that give the best average."""
    rules, sign = battle.rules, 1 if measure in ("trophies", "keys") else -1

    def amounts_for(fleet: Pieces) -> Distribution[int]:
        def score(totals: SymbolArray) -> list[Lookup]:
            """The amount, and then a 0 or 1 for each amount, which sum to the ways of each."""
            amounts = _amounts(measure, battle, fleet, totals[..., None].astype(np.intp))
            each = np.arange(amounts.max() + 1, dtype=np.int64)
            merits = [each[::sign], *np.eye(len(each), dtype=np.int64)]
            return [Lookup(IntegerTable(merit), amounts) for merit in merits]

        payoff = Payoff(Caps(_SYMBOLS[measure], rules.assault_intercepts), score)
        _, *ways = Rerolls(payoff, rules.reroll_limits(fleet), pool).before_the_roll()
        return Distribution({amount: n.item() for amount, n in enumerate(ways) if n.item()})

    return max(map(amounts_for, battle.legal_pools(pool)), key=lambda amounts: sign * amounts.mean)


def _amounts(measure: str, battle: Battle, fleet: Pieces, rolls: Indexes) -> Indexes:
    """A measure for each of many rolls of a `fleet`, which is what any opening hit left."""
    rules, (ships, enemy, buildings) = battle.rules, battle.forces
    hits, self_hits, building_hits, intercepts, keys = rolls
    ignored, strike = rules.ignored_intercepts(ships), rules.intercept_hits(enemy)
    taken = rules.hits_taken(self_hits, intercepts, ignored, strike)
    on_ships, on_buildings = rules.hits_dealt(hits, building_hits, enemy.health)
    if measure == "ships lost":
        return ships.number - _left(fleet, taken, max)
    if measure == "trophies":
        left = _left(enemy, on_ships, min) + _left(buildings, on_buildings, min)
        return battle.forces.defenders - left
    if measure == "keys":
        return np.asarray(keys * (taken < fleet.health))
    # A starport can take every hit that destroys it, and a city all but the last.
    cities, starports = buildings
    is_forced = (on_buildings > starports.health + cities.fresh) & (cities.number > 0)
    return np.asarray(is_forced, dtype=np.intp)


def _left(pieces: Pieces | Buildings, hits: Indexes, pick: Callable[[list[int]], int]) -> Indexes:
    """The most or the fewest pieces that each number of hits can leave."""
    by_hits = [pick([left.number for left in pieces.after(n)]) for n in range(pieces.health + 1)]
    return np.array(by_hits, dtype=np.intp).take(hits, mode="clip")
