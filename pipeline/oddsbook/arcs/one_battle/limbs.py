"""Arrays of exact scores, too long for one int64, that numpy can still add and compare.

A score is a few whole numbers, its *parts*: say the ways to meet the goal, then the hits avoided.
Scores compare part by part, as tuples do. Each part is written in base `2**bits`, and its digits
are called limbs. With limbs of 8 bits, the score (700, 3) lies along the first axis as

    3, 188, 2        since 700 = 2 * 256 + 188, and what matters least comes first

Sums and multiples work limb by limb. They leave limbs too large for their bits, which `carry` puts
right, and it must do so before any comparison. The top limb of a part keeps all that is left over.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Limbs = NDArray[np.int64]  # axes: limb, any others
Indexes = NDArray[np.intp]
Integers = NDArray[np.object_]  # Python's own, of any length

INT64_BITS = 63
FLOAT_BITS = 53  # a double holds every whole number below 2**53

# A guess adds up fewer than 400,000 terms of one sign, so it is within 400,000 * 2**-53 of the
# truth, relatively. What seems worse than the best by over twice that really is worse.
CLEARLY_WORSE = 1e-10


@dataclass
class Wholes:
    """A list of whole numbers of any length, which is cut into limbs once for each size of limb."""

    numbers: Integers
    _cut: dict[int, Limbs] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.largest: int = self.numbers.max()

    def limbs(self, bits: int) -> Limbs:
        if bits not in self._cut:
            shifts = range(0, self.largest.bit_length(), bits)  # all zeros need no limb
            digits = [(self.numbers >> shift) & ((1 << bits) - 1) for shift in shifts]
            self._cut[bits] = np.array(digits, dtype=np.int64).reshape(-1, len(self.numbers))
        return self._cut[bits]


class Rounded(NamedTuple):
    """Floats that stand in for whole numbers, to make a quick guess. They are a single limb."""

    numbers: NDArray[np.float64]
    largest: int = 0  # a float never needs more room

    def limbs(self, bits: int) -> NDArray[Any]:
        return self.numbers[None]


class ScorePart(NamedTuple):
    """One part of many scores: `wholes.numbers[places]`."""

    wholes: Wholes | Rounded
    places: Indexes


@dataclass(frozen=True)
class Scores:
    """`widths` and `bounds` give each part's limbs and its largest value, the last part first."""

    limbs: Limbs
    bits: int
    widths: tuple[int, ...]
    bounds: tuple[int, ...]

    @classmethod
    def of(cls, parts: Sequence[ScorePart], bits: int) -> "Scores":
        """From parts of one shape, the one that matters most first."""
        cut = [wholes.limbs(bits).take(places, axis=1) for wholes, places in parts[::-1]]
        bounds = tuple(wholes.largest for wholes, _ in parts[::-1])
        first, *others = [limbs for limbs in cut if len(limbs)]
        limbs = np.concatenate([first, *others]) if others else first
        return cls(limbs, bits, tuple(map(len, cut)), bounds)

    def holding(self, limbs: Limbs) -> "Scores":
        """Other limbs, laid out as these are."""
        return Scores(limbs, self.bits, self.widths, self.bounds)

    def with_room(self, growth: int) -> "Scores":
        """The same scores, with enough limbs to be multiplied by `growth`.

        The top limbs are the concern here. The others need `bits` and `growth` to fit an int64.
        """
        bounds = tuple(bound * growth for bound in self.bounds)
        needed = (1 + -((INT64_BITS - bound.bit_length()) // self.bits) for bound in bounds)
        widths = tuple(map(max, self.widths, needed))
        if widths == self.widths:
            return Scores(self.limbs, self.bits, widths, bounds)
        limbs = np.zeros((sum(widths), *self.limbs.shape[1:]), dtype=np.int64)
        wider = Scores(limbs, self.bits, widths, bounds)
        for new, old in zip(wider._parts(), self._parts(), strict=True):
            new[: len(old)] = old
        return wider.carry()

    def carry(self) -> "Scores":
        """Bring every limb but the top ones back within its bits, in place."""
        for part in self._parts():
            for limb in range(len(part) - 1):
                part[limb + 1] += part[limb] >> self.bits
                part[limb] &= (1 << self.bits) - 1
        return self

    def integers(self) -> list[Integers]:
        """Each part, the one that matters most first. It needs no carry."""
        parts = []
        for part in reversed(self._parts()):
            top, *lower = [*part[::-1].astype(object)] or [np.zeros(part.shape[1:], dtype=object)]
            for limb in lower:
                top = (top << self.bits) + limb
            parts.append(top)
        return parts

    def _parts(self) -> list[Limbs]:
        return [self.limbs[start:end] for start, end in pairwise([0, *accumulate(self.widths)])]


def keep_better(best: Limbs, rival: Limbs) -> None:
    """Put the higher of each two scores in `best`. It spoils `rival`.

    This is long subtraction. An int64 shifted right by 63 is -1 if it was negative and otherwise
    0, which serves as the borrow, and at the end as a mask. `np.where` is several times slower.
    """
    if len(best) == 1:
        np.maximum(best, rival, out=best)
        return
    borrow = best[0] - rival[0]
    for limb in range(1, len(best)):
        borrow >>= INT64_BITS
        borrow += best[limb]
        borrow -= rival[limb]
    borrow >>= INT64_BITS
    np.maximum(best[-1], rival[-1], out=best[-1])
    lower, change = best[:-1], rival[:-1]
    change ^= lower
    change &= borrow
    lower ^= change


def near_best(guesses: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which options floats cannot rule out, or none if the best is 0. Axes: option, column."""
    best = guesses.max(axis=0)
    return np.asarray(guesses > best - np.abs(best) * CLEARLY_WORSE)


def first_best(limbs: Sequence[NDArray[Any]] | Limbs) -> Indexes:
    """The first option with the highest score, in each column. Axes: limb, option, column."""
    level = limbs[-1] == limbs[-1].max(axis=0)
    for limb in reversed(limbs[:-1]):
        in_the_running = (limb + 1) * level
        level = in_the_running == in_the_running.max(axis=0)
    return np.asarray(level.argmax(axis=0), dtype=np.intp)
