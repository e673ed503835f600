"""A distribution of whole numbers, as exact weights."""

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
