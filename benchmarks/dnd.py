"""Ability scores, beside icepool."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from icepool import Die, d

from benchmarks.peers.dice import doubled
from benchmarks.races import Race
from benchmarks.timing import Result, build_seconds
from oddsbook.dnd.arrays import Arrays, list_arrays
from oddsbook.dnd.rules import Method, at_least, total_above
from oddsbook.dnd.sets import ScoreSets


def our_questions() -> list[Fraction]:
    odds = ScoreSets(Method("4d6rr1kh3"))
    questions = total_above(75), total_above(75) & at_least("2x15")
    return [odds.chance(question) for question in questions]


def their_questions() -> list[Fraction]:
    score = Die(range(2, 7)).highest(4, 3)
    low = Die({value: ways for value, ways in score.items() if value < 15})
    high = Die({value: ways for value, ways in score.items() if value >= 15})
    totals = doubled(6, score)
    above = totals.quantity(">", 75)
    # Taking away the sets with no high score or one is icepool's fastest way that we found.
    five_low = doubled(5, low)
    too_few = (five_low + low).quantity(">", 75) + 6 * (five_low + high).quantity(">", 75)
    return [Fraction(ways, totals.denominator()) for ways in (above, above - too_few)]


def our_totals(rolled: int, sides: int, kept: int) -> dict[int, int]:
    return ScoreSets(Method(f"{rolled}d{sides}kh{kept}")).totals()


def their_totals(rolled: int, sides: int, kept: int) -> dict[int, int]:
    return dict(doubled(6, d(sides).highest(rolled, kept)).items())


def all_arrays(text: str, score: Callable[[], Die]) -> Race:
    """icepool adds integers with three bits for each score, which beats expanding a pool."""

    def theirs() -> Die:
        return 6 @ score().map(lambda n: 8 ** (n - 3), star=False)

    def agree(arrays: Arrays, die: Die) -> bool:
        packed = (sum(8 ** (n - 3) for n in array) for array in arrays.scores.T.tolist())
        return dict(zip(packed, arrays.ways.tolist(), strict=True)) == dict(die.items())

    def ours() -> Arrays:
        return list_arrays(ScoreSets(Method(text)))

    return Race(f"all arrays of {text}", ours, "10x", "icepool", theirs, agree)


def measure() -> Iterator[Race | Result]:
    yield all_arrays("4d6kh3", lambda: d(6).highest(4, 3))
    yield all_arrays("4d6ro1kh3", lambda: d(6).reroll([1], depth=1).highest(4, 3))
    yield Race("the article's two questions", our_questions, "2x", "icepool", their_questions)
    for dice in (24, 6, 18), (10, 20, 3):
        work = "the total of six {}d{}kh{}".format(*dice)
        yield Race(work, partial(our_totals, *dice), "1x", "icepool", partial(their_totals, *dice))
    yield Result(
        "build dnd", build_seconds("dnd"), "within 3x", "the arcs stage", build_seconds("arcs")
    )
