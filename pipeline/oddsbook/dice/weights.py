"""A die as weights: each distinct face, and the ways to roll it."""

from collections import Counter
from collections.abc import Hashable, Iterable
from math import gcd
from typing import TypeVar

F = TypeVar("F", bound=Hashable)


def weigh(faces: Iterable[F]) -> dict[F, int]:
    """Weights in lowest terms, so that three hits and three blanks count as a coin."""
    counts = Counter(faces)
    common = gcd(*counts.values())
    return {face: count // common for face, count in counts.items()}
