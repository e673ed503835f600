"""A distribution of whole numbers, as exact weights."""

from collections.abc import Callable
from itertools import accumulate
from math import gcd

# The ways to get each value, lowest value first. Values that cannot come up are left out.
Weights = dict[int, int]


def lowest_terms(weights: Weights) -> Weights:
    common = gcd(*weights.values())
    return {value: ways // common for value, ways in sorted(weights.items()) if ways}


def negated(weights: Weights) -> Weights:
    return {-value: ways for value, ways in reversed(weights.items())}


def or_more(weights: Weights) -> Weights:
    """The ways to get each value or a higher one."""
    return dict(zip(reversed(weights), accumulate(reversed(weights.values())), strict=True))


def weighted_sum(weights: Weights) -> int:
    """The value summed over all the ways: the numerator of the mean."""
    return sum(value * ways for value, ways in weights.items())


def chance_rows(
    column: str, weights: Weights, exact: Callable[[int], object]
) -> list[dict[str, object]]:
    """Each value's chance and that of at least so much. `exact` puts the integers in their form."""
    out_of, tails = sum(weights.values()), or_more(weights)
    return [
        {
            column: value,
            "ways": exact(ways),
            "out_of": exact(out_of),
            "probability": ways / out_of,
            "at_least_ways": exact(tails[value]),
            "at_least": tails[value] / out_of,
        }
        for value, ways in weights.items()
    ]
