"""Ability scores, beside icepool."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

import icepool

from benchmarks.timing import Result, build_seconds, seconds
from oddsbook.dnd.arrays import list_arrays
from oddsbook.dnd.methods import Method
from oddsbook.dnd.rules import at_least, total_above
from oddsbook.dnd.sets import ScoreSets


def fresh_die(sides: int) -> icepool.Die:
    """`icepool.d` is cached with its sums, which would time a look-up."""
    return icepool.Die(range(1, sides + 1))


def our_questions() -> list[Fraction]:
    odds = ScoreSets(Method("4d6rr1kh3"))
    questions = total_above(75), total_above(75) & at_least("2x15")
    return [odds.chance(question) for question in questions]


def their_questions() -> list[Fraction]:
    score = fresh_die(6).reroll([1], depth="inf").highest(4, 3)
    low = icepool.Die({value: ways for value, ways in score.items() if value < 15})
    high = icepool.Die({value: ways for value, ways in score.items() if value >= 15})
    totals = 6 @ score
    above = totals.quantity(">", 75)
    # Taking away the sets with no high score or one is icepool's fastest way that we found.
    too_few = (6 @ low).quantity(">", 75) + 6 * (5 @ low + high).quantity(">", 75)
    return [Fraction(ways, totals.denominator()) for ways in (above, above - too_few)]


def our_totals(rolled: int, sides: int, kept: int) -> dict[int, int]:
    return ScoreSets(Method(f"{rolled}d{sides}kh{kept}")).totals()


def their_totals(rolled: int, sides: int, kept: int) -> dict[int, int]:
    return dict((6 @ fresh_die(sides).highest(rolled, kept)).items())


def same_answer(
    work: str, ours: Callable[[], object], theirs: Callable[[], object], goal: str
) -> Result:
    assert ours() == theirs()
    return Result(work, seconds(ours, 20), goal, "icepool", seconds(theirs, 20))


def all_arrays(text: str, score: Callable[[], icepool.Die]) -> Result:
    def ours():
        return list_arrays(ScoreSets(Method(text)))

    def theirs():
        return score().pool(6).expand()

    arrays = ours()
    ascending = map(tuple, arrays.scores[::-1].T.tolist())
    assert dict(zip(ascending, arrays.ways.tolist(), strict=True)) == dict(theirs().items())
    return Result(f"all arrays of {text}", seconds(ours), "10x", "icepool", seconds(theirs, 2))


def measure() -> Iterator[Result]:
    yield all_arrays("4d6kh3", lambda: fresh_die(6).highest(4, 3))
    yield all_arrays("4d6ro1kh3", lambda: fresh_die(6).reroll([1], depth=1).highest(4, 3))
    yield same_answer("the article's two questions", our_questions, their_questions, "2x")
    for dice in (24, 6, 18), (10, 20, 3):
        work = "the total of six {}d{}kh{}".format(*dice)
        yield same_answer(work, partial(our_totals, *dice), partial(their_totals, *dice), "1x")
    yield Result(
        "build dnd", build_seconds("dnd"), "within 3x", "the arcs stage", build_seconds("arcs")
    )
