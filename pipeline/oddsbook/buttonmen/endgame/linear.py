"""Exact solutions of the equations that recurring positions give.

Each equation reads  rolls * x = constant + sum of (ways * another x),  where the ways add up to
less than the rolls. So the matrix is diagonally dominant: it has an inverse, and a tame one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from math import lcm

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.endgame import work
from oddsbook.buttonmen.endgame.division import divide
from oddsbook.buttonmen.endgame.odds import Array

Indexes = NDArray[np.intp]
_TERMS_AT_ONCE = 5_000


@dataclass(frozen=True)
class Terms:
    """Term t adds ways[t] * x[columns[t]] to equation rows[t]. They are sorted by row."""

    rows: Indexes
    columns: Indexes
    ways: NDArray[np.int64]

    def only(self, which: Array | slice) -> "Terms":
        return Terms(self.rows[which], self.columns[which], self.ways[which])

    def add(self, totals: Array, x: Array) -> None:
        """Add the terms to the totals, a slice at a time as the products can be long."""
        for start in range(0, len(self.rows), _TERMS_AT_ONCE):
            part = self.only(slice(start, start + _TERMS_AT_ONCE))
            np.add.at(totals, part.rows, x[part.columns] * part.ways[:, None].astype(object))


def solve(
    rolls: NDArray[np.int64], constants: Array, terms: Terms, budget: work.Budget
) -> tuple[Array, int]:
    """The numerators of x, and their one denominator.

    The constants are Python integers from 0 up, by [equation, case]. Each case has its own x.
    """
    x, denominator = np.zeros_like(constants), 1
    block, layer = _blocks(len(rolls), terms)
    inside = block[terms.rows] == block[terms.columns]
    for depth in range(layer.max() + 1):
        # The blocks of one layer depend only on themselves and on layers already solved.
        now, terms_now = layer == depth, layer[terms.rows] == depth
        x[now] = constants[now] * denominator
        terms.only(terms_now & ~inside).add(x, x)
        divisors = np.where(now, rolls, 1).astype(object)
        for own in _by_block(terms.only(terms_now & inside), block):
            members = np.unique(own.rows)
            budget.spend(work.dividing(len(members), x[members].max().bit_length()))
            matrix = np.diag(rolls[members])
            matrix[members.searchsorted(own.rows), members.searchsorted(own.columns)] -= own.ways
            x[members], divisors[members] = divide(x[members], matrix)
        factor = lcm(*set(divisors))
        denominator *= factor
        budget.spend(work.ranking(len(x), (constants.max() * denominator).bit_length()))
        x *= (factor // divisors)[:, None]
    return x, denominator


def _by_block(terms: Terms, block: Indexes) -> Iterator[Terms]:
    labels = block[terms.rows].tolist()
    for _, which in groupby(np.argsort(labels).tolist(), labels.__getitem__):
        yield terms.only(np.array(list(which)))


def _blocks(count: int, terms: Terms) -> tuple[Indexes, Indexes]:
    """Each unknown's block of mutual dependence, and the longest chain of blocks that it needs."""
    columns, starts = terms.columns.tolist(), terms.rows.searchsorted(range(count + 1)).tolist()
    needs = [columns[starts[row] : starts[row + 1]] for row in range(count)]
    block, layer = [0] * count, [-1] * count
    for number, members in enumerate(_components(needs)):
        depth = 1 + max([layer[need] for member in members for need in needs[member]], default=-1)
        for member in members:
            block[member], layer[member] = number, depth
    return np.array(block), np.array(layer)


def _components(needs: list[list[int]]) -> Iterator[list[int]]:
    """Tarjan's strongly connected components, each after all those that it needs."""
    finished = len(needs) + 1
    low = [0] * len(needs)  # the lowest place on the stack that a node reaches; 0 if not yet seen
    stack: list[int] = []
    for start in range(len(needs)):
        path = [] if low[start] else [(start, 1, iter(needs[start]))]
        while path:
            node, place, pending = path[-1]
            if not low[node]:
                stack.append(node)
                low[node] = place
            unseen = next((need for need in pending if not low[need]), None)
            if unseen is not None:
                path.append((unseen, len(stack) + 1, iter(needs[unseen])))
                continue
            path.pop()
            low[node] = min([place, *[low[need] for need in needs[node]]])
            if low[node] == place:
                members = stack[place - 1 :]
                del stack[place - 1 :]
                for member in members:
                    low[member] = finished
                yield members
