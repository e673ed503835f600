"""The slow, plain way: list every roll."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod


def chances(weights):
    out_of = sum(weights.values())
    return {value: Fraction(ways, out_of) for value, ways in weights.items() if ways}


def sorted_rolls(die, rolled, kept):
    """The ways to get each tuple of kept faces. `kept` slices the faces, highest first."""
    rolls = Counter()
    for faces in product(die, repeat=rolled):
        rolls[tuple(sorted(faces, reverse=True)[kept])] += prod(die[face] for face in faces)
    return rolls


def tally(rolls, measure):
    counts = Counter()
    for roll, ways in rolls.items():
        counts[measure(roll)] += ways
    return counts


def stands(scores, method):
    total, modifiers = sum(scores), sum((score - 10) // 2 for score in scores)
    wanted = [map(int, text.split("x")) for text in method.at_least]
    return (
        (method.min_total is None or total >= method.min_total)
        and (method.max_total is None or total <= method.max_total)
        and (method.min_modifier_sum is None or modifiers >= method.min_modifier_sum)
        and all(sum(score >= least for score in scores) >= count for count, least in wanted)
    )


def sets_that_stand(results, method):
    least = min(results) if method.min_score is None else method.min_score
    roll = {score: ways for score, ways in results.items() if score >= least}
    sets = sorted_rolls(roll, method.rolls, slice(6))
    return {scores: ways for scores, ways in sets.items() if stands(scores, method)}
