"""What will this pool cost me, and what will it win?"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import count, takewhile
from typing import NamedTuple

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer
from oddsbook.answers.columns import Column, Kind
from oddsbook.arcs.questions.wording import NO_RANSACK, dice_in_words, listed
from oddsbook.arcs.rules.battle import Battle
from oddsbook.arcs.rules.goal import Goal
from oddsbook.arcs.rules.notation import PoolLike, read_pool
from oddsbook.arcs.turn.ranking import FirstBattle
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget
from oddsbook.dice.chance import Chance
from oddsbook.figures import decimal, percent
from oddsbook.progress import Track, quietly

_MEASURE = Column("measure", Kind.TEXT, "ships lost, trophies, keys or outrage.")
_AMOUNT = Column("amount", Kind.INTEGER, "How many. For outrage, 1 if a city must be destroyed.")
_EXACTLY: measures.Measure["Cost"] = measures.chance("to get exactly this", lambda row: row.chance)
_EACH_MEASURE = "The hits are placed for each measure on its own"
_EACH_ROW = "The rerolls and hits are chosen for each row on its own"

# The goal that tells whether a measure reaches some amount, and whether meeting it means so.
_MEASURES: dict[str, tuple[Callable[[int], Goal], bool]] = {
    "ships lost": (lambda amount: Goal(max_losses=amount - 1), False),
    "trophies": (lambda amount: Goal(trophies=amount), True),
    "keys": (lambda amount: Goal(keys=amount), True),
    "outrage": (lambda amount: Goal(no_outrage=True), False),
}


class Cost(NamedTuple):
    """The `chance` of exactly an amount, and of `at_least` that much.

    With rerolls there is no `chance`, since each amount is played for in its own way.
    """

    measure: str
    amount: int
    chance: Chance | None
    at_least: Chance


def costs(
    battle: Battle, pool: PoolLike, *, budget: Budget = DEFAULT_BUDGET, track: Track = quietly
) -> Answer[Cost]:
    """The chance of each number of ships lost, trophies and keys, and of Outrage, in one battle.

    Each measure has the hits placed for it: the fewest losses, the most trophies, and so on.
    """
    dice = read_pool(pool)
    rerolls = any(any(map(min, most, dice)) for _, most in battle.rules.reach(battle.ships))

    def at_least(measure: str, amount: int) -> Chance:
        goal, is_wanted = _MEASURES[measure]
        first = FirstBattle.planned(battle, goal(amount), 1, dice, budget, counts_ships=False)
        ways, *_, out_of = first.rank(dice)[0].tally
        return Chance(ways if is_wanted else out_of - ways, out_of)

    rows: list[Cost] = []
    for measure in track(_MEASURES, "measures"):
        amounts: Iterable[int] = [1] if measure == "outrage" else count(1)
        tails = list(takewhile(bool, (at_least(measure, amount) for amount in amounts)))
        rows += _rows(measure, tails, dice.out_of, rerolls)
    layout: list[measures.Measure[Cost]] = [
        measures.plain(_MEASURE, lambda row: row.measure),
        measures.plain(_AMOUNT, lambda row: row.amount),
        _EXACTLY.for_programs() if rerolls else _EXACTLY,
        measures.at_least(lambda row: row.at_least),
    ]
    notes = [f"{_EACH_ROW if rerolls else _EACH_MEASURE}, so you may not get them all.", NO_RANSACK]
    return Answer(rows, layout, f"With {dice_in_words(dice)}: {_summary(rows, rerolls)}.", notes)


def _rows(measure: str, tails: list[Chance], rolls: int, rerolls: bool) -> list[Cost]:
    """From the chances of at least 1, 2 and so on, up to the last that is above nothing."""
    tails = [Chance(rolls, rolls), *tails]
    if rerolls:
        return [Cost(measure, amount, None, tail) for amount, tail in enumerate(tails)]
    ways = [tail.ways for tail in tails]
    return [
        Cost(measure, amount, Chance(tail.ways - more, rolls), tail)
        for amount, (tail, more) in enumerate(zip(tails, [*ways[1:], 0], strict=True))
    ]


def _summary(rows: list[Cost], rerolls: bool) -> str:
    def total(measure: str) -> Fraction:
        tails = (row.at_least for row in rows if row.measure == measure and row.amount)
        return sum(tails, Fraction())

    outrage = f"{percent(total('outrage'))} to be forced into Outrage"
    if rerolls:
        return outrage
    means = [
        f"{decimal(total(measure))} {measure}" for measure in _MEASURES if measure != "outrage"
    ]
    return f"{listed(means)} on average, and {outrage}"
