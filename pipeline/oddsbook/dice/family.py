"""Counts every pool of a family of dice, by multiplying their generating functions.

A generating function is kept as its terms: coefficients, and exponents that pack all the symbols.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import prod
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from oddsbook.dice.polynomials import MixedRadix, SymbolDie
from oddsbook.dice.polynomials.arrays import ArrayPolynomial
from oddsbook.dice.weights import relabelled

Counts = tuple[int, ...]  # how many of each die a pool holds

MAX_TERMS_KEPT = 1_000_000


@dataclass(frozen=True)
class Family:
    """Kinds of dice that are rolled together, and how many of them a pool may hold."""

    dice: Mapping[str, SymbolDie]
    symbols: tuple[str, ...]
    max_per_die: Counts
    max_dice: int

    def pools(self) -> Iterator[Counts]:
        """Every pool in sorted order, from the empty one."""
        return _pools(self.max_per_die, self.max_dice)

    def out_of(self, pool: Counts) -> int:
        return prod(sum(die.values()) ** count for die, count in self._with_counts(pool))

    def amount_sums(self, pool: Counts) -> list[int]:
        """Each symbol's amount, added up over all the ways to roll the pool."""
        out_of = self.out_of(pool)
        showings = [
            (face, count * ways * out_of // sum(die.values()))
            for die, count in self._with_counts(pool)
            for face, ways in die.items()
        ]
        return [sum(face[s] * times for face, times in showings) for s in range(len(self.symbols))]

    def only(self, symbol: int) -> "Family":
        """The same dice, with all other symbols removed."""
        wiped = itemgetter(slice(symbol, symbol + 1))
        dice = {name: relabelled(die, wiped) for name, die in self.dice.items()}
        return Family(dice, (self.symbols[symbol],), self.max_per_die, self.max_dice)

    def count(self) -> Iterator[tuple[Counts, ArrayPolynomial]]:
        """Each pool's generating function. Every `out_of` must fit 63 bits."""
        dice = [ArrayPolynomial.of(self.radix.packed(die)) for die in self.dice.values()]
        # A pool is an earlier pool and one more die. The newest pool that ends at each kind of
        # die is always enough. But adding the first kind can be cheaper (in Arcs it is a coin),
        # so pools are also kept for that, as far as a fixed allowance of memory goes.
        ending_at = [ArrayPolynomial.of({0: 1})] * len(dice)
        kept: dict[Counts, ArrayPolynomial] = {}
        room = MAX_TERMS_KEPT
        for pool in self.pools():
            last = max((kind for kind, count in enumerate(pool) if count), default=0)
            if (smaller := kept.pop(pool[1:], None)) is not None:
                room += len(smaller.ways)
                terms = smaller.times(dice[0])
            else:
                terms = ending_at[last].times(dice[last]) if any(pool) else ending_at[0]
            ending_at[last:] = [terms] * (len(dice) - last)
            if len(terms.ways) <= room:
                room -= len(terms.ways)
                kept[pool[1:]] = terms
            yield pool, terms

    def unpack(self, exponents: NDArray[np.int64]) -> dict[str, NDArray[np.int32]]:
        """The amount of each symbol in each term."""
        return dict(zip(self.symbols, self.radix.unpack_array(exponents), strict=True))

    @cached_property
    def radix(self) -> MixedRadix:
        """With room for each symbol's amount in any roll of any pool."""
        dice = self._with_counts(self.max_per_die)
        return MixedRadix([(die, min(count, self.max_dice)) for die, count in dice])

    def _with_counts(self, pool: Counts) -> Iterator[tuple[SymbolDie, int]]:
        return zip(self.dice.values(), pool, strict=True)


def _pools(max_per_die: Counts, max_dice: int) -> Iterator[Counts]:
    if not max_per_die:
        yield ()
        return
    for count in range(min(max_per_die[0], max_dice) + 1):
        for rest in _pools(max_per_die[1:], max_dice - count):
            yield (count, *rest)
