"""The totals of symbols that pools can roll, as far as a battle can tell them apart."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.arcs.dice import DICE_OF_A_KIND, FACES, SYMBOLS, Face
from oddsbook.arcs.one_battle.limbs import Part
from oddsbook.dice.polynomials.arrays import pool_matrix
from oddsbook.dice.weights import weigh

# The most of each symbol that any pool can roll.
MOST = Face(
    *(
        DICE_OF_A_KIND * sum(max(face[symbol] for face in faces) for faces in FACES.values())
        for symbol in range(len(SYMBOLS))
    )
)
_KEYS = SYMBOLS.index("keys")

Symbols = NDArray[np.intp]  # axes: symbol, any others


class Lens(NamedTuple):
    """How a battle sees the dice. Past `enough` of a symbol, more of it changes nothing."""

    enough: Face
    assault_intercepts: int  # that a card adds to every assault face

    def face(self, kind: str, face: Face) -> Face:
        added = self.assault_intercepts if kind == "assault" else 0
        return Face(*map(min, face._replace(intercepts=face.intercepts + added), self.enough))

    def weights(self, kind: str) -> dict[Face, int]:
        """The ways to roll each face, with those that look alike counted as one."""
        merged: Counter[Face] = Counter()
        for face, weight in weigh(FACES[kind]).items():
            merged[self.face(kind, face)] += weight
        return merged

    def capped(self, symbols: NDArray[Any]) -> Symbols:
        enough = np.array(self.enough, dtype=np.intp).reshape(-1, *[1] * (symbols.ndim - 1))
        return np.asarray(np.minimum(symbols, enough), dtype=np.intp)


class Stakes(NamedTuple):
    """What rolls are worth. `score` takes capped totals, and adds a last axis for the battles."""

    lens: Lens
    score: Callable[[Symbols], Sequence[Part]]


class Totals(NamedTuple):
    """The totals of some pools. Their ways are exact, since no pool has 2**38 of them."""

    symbols: Symbols  # axes: symbol, total
    ways: NDArray[np.float64]  # axes: total, pool


@lru_cache(maxsize=256)
def halves(lens: Lens) -> tuple[Totals, Totals]:
    """The skirmish and assault dice of every pool, and its raid dice."""
    return _of_kinds(("skirmish", "assault"), lens), _of_kinds(("raid",), lens)


@lru_cache(maxsize=16)
def whole_pools(lens: Lens) -> Totals:
    """The totals of every pool, in the order of POOLS."""
    first, raid = halves(lens)
    sums = lens.capped(first.symbols[:, :, None] + raid.symbols[:, None, :])
    sums = sums.reshape(len(SYMBOLS), -1)
    places, which = distinct(sums)
    # For each number of raid dice: the ways in which they take each first half to each sum.
    firsts = len(first.ways)
    steps = which.reshape(firsts, -1) * firsts + np.arange(firsts, dtype=np.intp)[:, None]
    by_raid_dice = [
        np.bincount(steps.ravel(), np.tile(ways, firsts), len(places) * firsts).reshape(-1, firsts)
        @ first.ways
        for ways in raid.ways.T
    ]
    return Totals(sums[:, places], np.stack(by_raid_dice, axis=-1).reshape(len(places), -1))


def distinct(symbols: Symbols) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each distinct total first comes, and which of those each total is."""
    _, first, which = np.unique(_codes(symbols), return_index=True, return_inverse=True)
    return first, which


def _of_kinds(kinds: tuple[str, ...], lens: Lens) -> Totals:
    dice: list[Any] = [lens.weights(kind) for kind in kinds]
    symbols, ways = pool_matrix(dice, DICE_OF_A_KIND)
    capped = lens.capped(symbols)
    capped[_KEYS] *= capped[_KEYS] == lens.enough.keys  # one kind rolls them all: too few is none
    codes = _codes(capped)
    order = codes.argsort()
    firsts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    return Totals(capped[:, order[firsts]], np.add.reduceat(ways[order], firsts))


def _codes(symbols: Symbols) -> NDArray[np.intp]:
    """One number for each total."""
    return np.asarray(np.ravel_multi_index(tuple(symbols), tuple(symbols.max(axis=1) + 1)))
