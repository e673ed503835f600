"""The questions that can be asked about a way to roll six ability scores."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from operator import attrgetter
from typing import Any, NamedTuple

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer, Headline
from oddsbook.answers.columns import Column, Kind
from oddsbook.arguments import checked
from oddsbook.dice import chart
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget
from oddsbook.dice.chance import Chance
from oddsbook.dice.distribution import Distribution
from oddsbook.dnd import rules
from oddsbook.dnd.rules import AnyMethod, Condition, Method, find_method
from oddsbook.dnd.sets import ScoreSets
from oddsbook.figures import decimal

Scores = str | Collection[int]  # "15,14,13,12,10,8", or those numbers

METHOD = Column("method", Kind.TEXT, "The name of a way to roll six ability scores.")
SCORE = Column("score", Kind.INTEGER, "An ability score.")
SCORE_TOTAL = Column("score_total", Kind.INTEGER, "The sum of the six scores.")


class SetChance(NamedTuple):
    chance: Chance


@checked
def odds(
    method: AnyMethod,
    *,
    total_above: float | Fraction | None = None,
    at_least: str | Collection[str] = (),
    beats: Scores | Sequence[Scores] = (),
    methods: Mapping[str, Method] = {},
    budget: Budget = DEFAULT_BUDGET,
) -> Answer[Any]:
    """The chance that six scores meet all the conditions, or with none, their charts.

    `method` is the roll for one score, or the name of a listed method or of one of `methods`.
    `at_least="2x15"` asks for two scores of 15 or more. `beats` asks that, with both sets sorted,
    every score matches or beats its rival.
    """
    condition = rules.ANYTHING if total_above is None else rules.total_above(total_above)
    for typed in [at_least] if isinstance(at_least, str) else at_least:
        condition &= rules.at_least(typed)
    is_one_set = isinstance(beats, str) or any(isinstance(score, int) for score in beats)
    rivals: Collection[Any] = [beats] if is_one_set else beats
    for rival in rivals:
        condition &= rules.beats(rival if isinstance(rival, str) else ",".join(map(str, rival)))
    name, found = find_method(method, methods)
    sets, words = ScoreSets(found, budget), found.in_words()
    is_plain = words.replace(" ", "") == name.replace(" ", "")
    heading = f"Six ability scores by {name}" + ("" if is_plain else f": {words}")
    if condition == rules.ANYTHING:
        return _charts(heading, name, Distribution(sets.scores()), Distribution(sets.totals()))
    return _one_chance(heading, sets, condition)


@checked
def one_score(method: AnyMethod, *, budget: Budget = DEFAULT_BUDGET) -> Distribution[int]:
    """One of the final six scores, picked at random."""
    return Distribution(ScoreSets(find_method(method)[1], budget).scores(), SCORE)


@checked
def total(method: AnyMethod, *, budget: Budget = DEFAULT_BUDGET) -> Distribution[int]:
    """The total of the six scores."""
    return Distribution(ScoreSets(find_method(method)[1], budget).totals(), SCORE_TOTAL)


def _one_chance(heading: str, sets: ScoreSets, condition: Condition) -> Answer[SetChance]:
    chance, low, high, notes = sets.chance(condition), min(sets.roll), max(sets.roll), []
    # A score that was asked for and cannot be rolled is often a slip.
    if out := " or ".join(str(s) for s in dict.fromkeys(condition.floors) if not low <= s <= high):
        notes = [f"No score can be {out} here: they run from {low} to {high}."]
    question = f"The chance that {condition.in_words(total='the total of all six')}"
    layout = [measures.chance("to end with such a set", attrgetter("chance"))]
    text, headline = f"{heading}\n{question}:\n{chance!r}", Headline(question, chance, *notes)
    return Answer([SetChance(chance)], layout, text, notes, on_screen=0, headline=headline)


def _charts(
    heading: str, name: str, scores: Distribution[int], totals: Distribution[int]
) -> Answer[chart.Outcome]:
    """Rows as in `dnd_scores` and `dnd_totals`, each with the other table's key left empty."""

    def key(column: Column) -> measures.Measure[chart.Outcome]:
        return measures.plain(column, lambda row: row.value if row.name == column.name else None)

    listings = [scores.listing(SCORE.name), totals.listing(SCORE_TOTAL.name)]
    layout = chart.layout(measures.plain(METHOD, lambda row: name), key(SCORE), key(SCORE_TOTAL))
    one = f"One score: mean {decimal(scores.mean)}", chart.draw(listings[:1], "score")
    six = f"Six scores: mean {decimal(totals.mean)}", chart.draw(listings[1:], "total")
    rows, both = chart.Outcomes(listings), {"score": scores, "total": totals}
    return chart.NumberChart(rows, layout, heading, pictures=[*one, *six], distributions=both)
