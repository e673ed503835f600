"""A die as weights: each distinct face, and the ways to roll it."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from math import gcd
from typing import TypeVar

F = TypeVar("F", bound=Hashable)
G = TypeVar("G", bound=Hashable)


def weigh(faces: Iterable[F]) -> dict[F, int]:
    """Weights in lowest terms, so that three hits and three blanks count as a coin."""
    return lowest_terms(Counter(faces))


def lowest_terms(ways: Mapping[F, int]) -> dict[F, int]:
    common = gcd(*ways.values())
    return {face: count // common for face, count in ways.items() if count}


def relabelled(ways: Mapping[F, int], label: Callable[[F], G]) -> dict[G, int]:
    """The same die with other faces. Those that become alike are added together."""
    changed: dict[G, int] = {}
    for face, count in ways.items():
        new = label(face)
        changed[new] = changed.get(new, 0) + count
    return changed


def in_order(ways: Mapping[int, int]) -> dict[int, int]:
    """Lowest first, without what cannot come up."""
    return {total: ways[total] for total in sorted(ways) if ways[total]}
