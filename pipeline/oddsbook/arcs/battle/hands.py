"""Hands of one kind of die, and the two passes over them that make a reroll.

A hand is a multiset of faces. To reroll, a player keeps a smaller hand and rolls the rest. So
`expect` scores each hand that can be kept, and `choose` gives each full hand its best one. Both
move a die at a time, along the links between hands that differ by one die.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from oddsbook.arcs.battle.limbs import Scores, better
from oddsbook.arcs.dice import FACES, Face
from oddsbook.dice.weights import weigh

Hand = tuple[int, ...]  # sorted indexes of faces


@dataclass(frozen=True)
class Hands:
    """The hands of some dice of one kind. Faces that differ only past `enough` count as one."""

    kind: str
    dice: int
    enough: Face

    @cached_property
    def weights(self) -> dict[Face, int]:
        merged: Counter[Face] = Counter()
        for face, weight in weigh(FACES[self.kind]).items():
            merged[self._capped(face)] += weight
        return merged

    @property
    def sides(self) -> int:
        return sum(self.weights.values())

    def symbols(self) -> NDArray[np.int8]:
        """The totals of the full hands. Axes: symbol, hand."""
        hands = np.array(list(_hands(len(self.weights), self.dice)), dtype=np.intp)
        return np.asarray(np.array(list(self.weights))[hands].sum(axis=1).T, dtype=np.int8)

    def place(self, kept: tuple[Face, ...]) -> int:
        """Where a hand is among those of `expect`, or among the full hands if it is one."""
        faces = list(self.weights)
        hand = tuple(sorted(faces.index(self._capped(face)) for face in kept))
        return self._starts(self.dice)[self.dice - len(kept)] + _hands(len(faces), len(kept))[hand]

    def roll(self, scores: Scores, kept: int) -> Scores:
        """Score the hands of `kept` dice, given those that one more die can make of them."""
        links = _links(len(self.weights), kept)
        total = np.zeros((len(scores), links.shape[1], *scores.shape[2:]), dtype=scores.dtype)
        for larger, weight in zip(links, self.weights.values(), strict=True):
            shown = scores.take(larger, axis=1)
            total += shown if weight == 1 else weight * shown
        return total

    def expect(self, scores: Scores, most: int) -> Scores:
        """Score the hands kept by rerolling 0 to `most` dice, out of `sides ** most` more.

        Axes, here and in `choose`: limb, hand, any others.
        """
        starts = self._starts(most)
        kept = np.empty((len(scores), starts[-1], *scores.shape[2:]), dtype=np.int64)
        scores = np.ascontiguousarray(scores)
        for rerolled in range(most + 1):
            if rerolled:
                scores = self.roll(scores, self.dice - rerolled)
            place = kept[:, starts[rerolled] : starts[rerolled + 1]]
            np.multiply(scores, self.sides ** (most - rerolled), out=place)
        return kept

    def choose(self, kept: Scores, most: int) -> Scores:
        """Give each full hand the best score of the hands within it. Overwrites `kept`."""
        starts = self._starts(most)
        for rerolled in range(most, 0, -1):
            smaller = kept[:, starts[rerolled] : starts[rerolled + 1]]
            for larger in _links(len(self.weights), self.dice - rerolled) + starts[rerolled - 1]:
                kept[:, larger] = better(kept[:, larger], smaller)
        return kept[:, : starts[1]]

    def _starts(self, most: int) -> list[int]:
        """Where the hands of each size begin, the full ones first, and where the last end."""
        faces = len(self.weights)
        sizes = (len(_hands(faces, self.dice - rerolled)) for rerolled in range(most + 1))
        return [0, *accumulate(sizes)]

    def _capped(self, face: Face) -> Face:
        return Face(*map(min, face, self.enough))


@cache
def _hands(faces: int, dice: int) -> dict[Hand, int]:
    hands = combinations_with_replacement(range(faces), dice)
    return {hand: index for index, hand in enumerate(hands)}


@cache
def _links(faces: int, dice: int) -> NDArray[np.intp]:
    """The index of a hand once one more die joins it. Axes: the new die's face, hand."""
    larger = _hands(faces, dice + 1)
    return np.array(
        [
            [larger[tuple(sorted((*hand, face)))] for hand in _hands(faces, dice)]
            for face in range(faces)
        ]
    )
