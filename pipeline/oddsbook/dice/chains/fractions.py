"""Each node's value under best play, exactly.

Values are integers over one scale, which grows only as it must. The components are solved layer by
layer from the ends. Most are one node, and a whole layer of those is a few numpy calls. One with a
cycle is solved by policy iteration, in Hoffman and Karp's form for two players.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from math import gcd, lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.chains import linear
from oddsbook.dice.chains.components import Components
from oddsbook.dice.chains.graph import Graph, Places, offsets
from oddsbook.dice.chains.linear import Links
from oddsbook.dice.long_integers import Integers

_MOST_CUT = 8  # nodes that break every cycle of a component, past which it goes to `linear` whole
_CYCLE_WORK = 6  # times as much for an edge within a cycle, as measured on Pig for two
_LAYER_STEPS = 400 * PYTHON_STEP
_SHARE_BEFORE_FORECAST = 1 / 200  # of the budget, which is spent before the rest is extrapolated


class _Equation(NamedTuple):
    """out_of * x = constant + the sum of ways * another x of the component."""

    out_of: int
    constant: int
    links: dict[int, int]


class _Forecast:
    """Extrapolates the scale's length, which grows with each layer and each node in a cycle."""

    def __init__(self, meter: Meter, nodes: int, edges: int, growth: int) -> None:
        self.meter, self.start, self.edges_each = meter, meter.steps, edges / max(nodes, 1)
        self.nodes_left, self.growth, self.grown = nodes, growth, 0
        self.work_each = 1.0  # for an edge, in multiplications

    def add(self, nodes: int, growth: int, scale: int) -> None:
        self.nodes_left, self.grown = self.nodes_left - nodes, self.grown + growth
        self.work_each = _CYCLE_WORK if growth > 1 else self.work_each
        spent = self.meter.steps - self.start
        if not self.meter.budget.allows(steps=spent / _SHARE_BEFORE_FORECAST):
            bits = scale.bit_length() * (1 + self.growth / self.grown) / 2
            steps = self.nodes_left * self.edges_each * self.work_each * _steps(bits)
            self.meter.foresee(steps=steps, memory=self.nodes_left * bits / 8)


class Values:
    """The mean of the payoff at the end and of the rewards on the way, for each node reached."""

    def __init__(
        self, graph: Graph, parts: Components, payoffs: Integers, out_of: int, meter: Meter
    ) -> None:
        self.graph, self.meter = graph, meter
        self.numerators, self.scales = payoffs.copy(), [out_of]
        self.ages = np.zeros(graph.nodes, dtype=np.intp)  # which of the scales each is over
        self.is_best = np.zeros(len(graph.owners), dtype=bool)
        ways = graph.ways
        if len(ways):
            ways = ways // graph.by_edge(np.gcd.reduceat(ways, graph.first_edge[:-1]))
        self.gains = None
        if graph.rewards is not None:
            self.gains = graph.by_action(ways.astype(object) * graph.rewards)
        # Staying put only delays what the other edges do.
        self.ways = np.where(graph.targets == graph.by_edge(graph.owners), 0, ways)
        self.leaving = graph.by_action(self.ways)
        self._solve(parts)

    def __getitem__(self, node: int) -> Fraction:
        return Fraction(self.numerators[node], self.scales[self.ages[node]])

    def current(self, nodes: Places) -> Integers:
        """Their numerators over the last scale."""
        ages = self.ages[nodes]
        if len(ages) and ages.min() < len(self.scales) - 1:
            stale = np.unique(nodes[ages < len(self.scales) - 1])
            old, which = np.unique(self.ages[stale], return_inverse=True)
            factors = [self.scales[-1] // self.scales[age] for age in old.tolist()]
            self.numerators[stale] *= np.array(factors, dtype=object)[which]
            self.ages[stale] = len(self.scales) - 1
        return self.numerators[nodes]

    def _solve(self, parts: Components) -> None:
        graph, sizes = self.graph, parts.sizes
        by_layer = np.argsort(parts.layers, kind="stable")
        firsts, sizes = parts.order[parts.starts[by_layer]], sizes[by_layer]
        is_single = (sizes == 1) & (np.diff(graph.first_action)[firsts] > 0)
        layers = list(pairwise(offsets(np.bincount(parts.layers)).tolist()))
        edges = int(np.diff(graph.first_edge[graph.first_action])[parts.order].sum())
        growth = len(layers) + int(sizes[sizes > 1].sum())
        forecast = _Forecast(self.meter, len(parts.order), edges, growth)
        for first, last in layers:
            if len(singles := firsts[first:last][is_single[first:last]]):
                self._solve_singles(singles)
            forecast.add(len(singles), 1, self.scales[-1])
            for part in by_layer[first:last][sizes[first:last] > 1].tolist():
                self._solve_cycle(nodes := parts.order[parts.starts[part] : parts.starts[part + 1]])
                forecast.add(len(nodes), len(nodes), self.scales[-1])

    def _sums(self, actions: Places, factors: NDArray[Any] | None = None) -> Integers:
        """What each action's edges bring, over the last scale and not yet divided by its ways."""
        edges, sizes = self.graph.edges_of(actions)
        ways = self.ways[edges].astype(object)
        if factors is not None:
            ways *= np.repeat(factors, sizes)
        bits = self.scales[-1].bit_length()
        longest = 1 + int(self.leaving[actions].max()).bit_length() / 60
        steps = _LAYER_STEPS + len(edges) * _steps(bits) * longest
        self.meter.spend(steps=steps, borrowed=len(edges) * bits / 8)
        onward = self.current(self.graph.targets[edges])
        sums: Integers = np.add.reduceat(onward * ways, offsets(sizes)[:-1])
        if self.gains is not None:
            sums += self.gains[actions] * (1 if factors is None else factors) * self.scales[-1]
        return sums

    def _solve_singles(self, nodes: Places) -> None:
        actions, counts = self.graph.actions_of(nodes)
        leaving = self.leaving[actions]
        factor = lcm(*set(leaving.tolist()))
        values = self._sums(actions, factor // leaving.astype(object))
        if len(actions) > len(nodes):
            lowest = np.repeat(self.graph.signs[nodes] < 0, counts)
            values[lowest] = -values[lowest]
            best = np.maximum.reduceat(values, offsets(counts)[:-1])
            self.is_best[actions] = values == np.repeat(best, counts)
            values, lowest = best, self.graph.signs[nodes] < 0
            values[lowest] = -values[lowest]
        else:
            self.is_best[actions] = True
        self._store(nodes, values, factor)

    def _store(self, nodes: Places, values: Integers, factor: int) -> None:
        """They are over `factor` times the last scale."""
        if (common := gcd(factor, *values.tolist())) > 1:
            values, factor = values // common, factor // common
        if factor > 1:
            self.scales.append(self.scales[-1] * factor)
        self.numerators[nodes], self.ages[nodes] = values, len(self.scales) - 1
        self.meter.spend(kept=len(nodes) * (32 + self.scales[-1].bit_length() // 8))

    def _solve_cycle(self, nodes: Places) -> None:
        graph, places = self.graph, {node: place for place, node in enumerate(nodes.tolist())}
        actions, counts = graph.actions_of(nodes)
        edges, sizes = graph.edges_of(actions)
        constants, leaving = self._sums(actions).tolist(), self.leaving[actions].tolist()
        targets, ways = graph.targets[edges].tolist(), self.ways[edges].tolist()
        equations = []
        for number, (first, last) in enumerate(pairwise(offsets(sizes).tolist())):
            links: dict[int, int] = {}
            for target, n in zip(targets[first:last], ways[first:last], strict=True):
                if n and target in places:
                    links[places[target]] = links.get(places[target], 0) + n
            equations.append(_Equation(leaving[number], constants[number], links))
        options = [range(*ends) for ends in pairwise(offsets(counts).tolist())]
        policy, signs = [own[0] for own in options], graph.signs[nodes].tolist()
        while True:
            each = _steps(self.scales[-1].bit_length())
            self.meter.spend(steps=len(edges) * (6 * PYTHON_STEP + (_CYCLE_WORK - 1) * each))
            values, factor = _solved([equations[action] for action in policy], self.meter)
            is_best, better = [True] * len(equations), {-1: {}, 1: {}}  # type: ignore[var-annotated]
            for place, own in enumerate(options):
                for action in own if len(own) > 1 else ():
                    out_of, constant, links = equations[action]
                    total = constant * factor + sum([n * values[to] for to, n in links.items()])
                    gain = signs[place] * (total - out_of * values[place])
                    is_best[action] = gain == 0
                    if gain > 0:
                        better[signs[place]][place] = action
            # The opponent's play is made the best reply before the player's is changed.
            if not (changes := better[-1] or better[1]):
                break
            policy = [changes.get(place, action) for place, action in enumerate(policy)]
        self.is_best[actions] = is_best
        self._store(nodes, np.array(values, dtype=object), factor)


def _solved(equations: Sequence[_Equation], meter: Meter) -> tuple[list[int], int]:
    """Numerators and their denominator. Few links lead to a later equation, and those are cut.

    Every other unknown is then a sum of multiples of the cut ones, by substitution. In a turn of
    Pig only the turn's start is cut, so its hundred equations come down to one.
    """
    cut = sorted({to for place, one in enumerate(equations) for to in one.links if to >= place})
    if len(cut) > _MOST_CUT:
        return _by_linear(equations, meter)
    columns = {to: column for column, to in enumerate(cut)}
    # Each row is a denominator, a constant, and the multiple of each cut unknown.
    rows: list[tuple[int, int, list[int]]] = []
    for out_of, constant, links in equations:
        common = lcm(*[rows[to][0] for to in links if to not in columns])
        constant, multiples = constant * common, [0] * len(cut)
        for to, ways in links.items():
            if to in columns:
                multiples[columns[to]] += ways * common
            else:
                denominator, its_constant, its_multiples = rows[to]
                times = ways * (common // denominator)
                constant += times * its_constant
                multiples = [a + times * b for a, b in zip(multiples, its_multiples, strict=True)]
        rows.append((out_of * common, constant, multiples))
    reduced = [_Equation(rows[to][0], rows[to][1], dict(enumerate(rows[to][2]))) for to in cut]
    if len(cut) == 1:
        known, determinant = [reduced[0].constant], reduced[0].out_of - reduced[0].links[0]
    else:
        known, determinant = _by_linear(reduced, meter) if cut else ([], 1)
    common = lcm(*{denominator for denominator, _, _ in rows})
    values = [
        constant * (determinant * (common // denominator))
        + sum([n * (common // denominator) * x for n, x in zip(multiples, known, strict=True)])
        for denominator, constant, multiples in rows
    ]
    return values, common * determinant


def _by_linear(equations: Sequence[_Equation], meter: Meter) -> tuple[list[int], int]:
    """It takes no constant below 0, so the positive and the negative parts are two cases."""
    links = [(row, to, n) for row, one in enumerate(equations) for to, n in one.links.items() if n]
    out_of = np.array([one.out_of for one in equations], dtype=object)
    constants = [[max(one.constant, 0), max(-one.constant, 0)] for one in equations]
    x, denominator = linear.solve(out_of, np.array(constants, dtype=object), Links.of(links), meter)
    return (x[:, 0] - x[:, 1]).tolist(), denominator


def _steps(bits: float) -> float:
    """To multiply a long integer by a short one, and add it to another."""
    return PYTHON_STEP + bits / 50
