"""Values and chances in floating point, each with a proven bound. The method page has the proofs.

Values come by interval iteration. Each node has a lower and an upper bound, which are swept
component by component. A sweep works out each node from its successors, and widens that by more
than rounding could have moved it. Once a sweep finds every upper bound above that and every lower
bound below it, they enclose the exact values.
"""

from collections.abc import MutableSequence, Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.chains.compiling import WORTH_COMPILING, is_compiled, run
from oddsbook.dice.chains.components import Components
from oddsbook.dice.chains.graph import Graph

Floats = NDArray[np.float64]

ROUNDING = 2.0**-52  # twice what one operation can be out by, relative to its result
_USUAL_SWEEPS = 50  # of a component with a cycle, to gain sixteen places at a half each time
_FEWEST_SWEEPS = 15  # with extrapolation
_EDGES_AT_ONCE = 30_000_000  # a tenth of a second, between checks of Ctrl-C and the budget
_LEAST_CHANCE = 1e-200  # of leaving a node. Beside that, what underflows is far below a rounding
_NEGLIGIBLE = 1e-15  # of a chance that is still going round a component


class Intervals(NamedTuple):
    low: Floats
    high: Floats
    may_be_best: NDArray[np.bool_]  # for each action, whether it is not proved to be worse


def bounds(
    graph: Graph, parts: Components, payoffs: Floats, meter: Meter, most_sweeps: float = inf
) -> Intervals | None:
    """On the mean of the payoff at the end and of the rewards on the way, under best play.

    There are none if a loop's way out is too unlikely for a float, or would take more sweeps.
    """
    ways = _as_floats(graph)
    gains, sizes = np.zeros((2, len(graph.owners)))
    if graph.rewards is not None:
        earned = ways * graph.rewards
        gains, sizes = graph.by_action(earned), graph.by_action(np.abs(earned, out=earned))
        del earned
    low, high = payoffs - np.abs(payoffs) * ROUNDING, payoffs + np.abs(payoffs) * ROUNDING
    optimistic, changes = np.zeros(len(gains)), np.zeros((2, graph.nodes))
    arrays = parts.order, parts.starts, graph.first_action, graph.first_edge, graph.targets, ways
    in_cycles = parts.sizes[parts.sizes > 1].sum() / max(len(parts.order), 1)
    passes, part = 2 * len(ways) * (1 + _USUAL_SWEEPS * in_cycles), 0
    allowed = most_sweeps * (len(ways) + 2 * len(gains))
    meter.foresee(steps=len(ways) * (1 + _FEWEST_SWEEPS * in_cycles) * _steps_an_edge(passes))
    while part < len(parts.layers):
        if part < 0 or allowed <= 0:
            return None
        work = int(min(_EDGES_AT_ONCE if is_compiled(passes) else WORTH_COMPILING, allowed + 1))
        part, left = run(
            _sweep, passes, *arrays, gains, sizes, graph.signs, low, high, optimistic, *changes,
            graph.roundings + 2, part, work,
        )  # fmt: skip
        meter.spend(steps=(work - left) * _steps_an_edge(passes))
        allowed -= work - left
        passes = max(passes, WORTH_COMPILING + 1)  # a second round shows that it is worth compiling
    signs = graph.signs[graph.owners]
    assured = np.where(graph.signs > 0, low, high)[graph.owners]
    return Intervals(low, high, signs * optimistic >= signs * assured)


def _sweep(
    order: Sequence[int],
    starts: Sequence[int],
    first_action: Sequence[int],
    first_edge: Sequence[int],
    targets: Sequence[int],
    ways: Sequence[float],
    gains: Sequence[float],
    sizes: Sequence[float],
    signs: Sequence[int],
    low: MutableSequence[float],
    high: MutableSequence[float],
    optimistic: MutableSequence[float],
    low_change: MutableSequence[float],
    high_change: MutableSequence[float],
    roundings: int,
    part: int,
    work: int,
) -> tuple[int, int]:
    """Gauss-Seidel sweeps, from one component on, for about so many edges of work.

    It returns the next component, or -1 if a node is all but never left, and the unspent work.

    A bound is moved only when it is on the wrong side, or three margins too far out. So the sweeps
    come to a stop, and the last of them is the check that the proof needs.

    Each sweep's moves are mostly a fixed share of the last one's. So the early sweeps jump to the
    sum of that geometric series, which is Aitken's extrapolation. The proof does not rest on it.
    """
    sweeps = 0
    while part < len(starts) - 1 and work > 0:
        has_moved, along, before = False, 0.0, 0.0
        for position in range(starts[part], starts[part + 1]):
            node = order[position]
            first, last, sign = first_action[node], first_action[node + 1], signs[node]
            least = most = margin = 0.0
            for action in range(first, last):
                below = above = gains[action]
                size, leaving = sizes[action], 0.0
                for edge in range(first_edge[action], first_edge[action + 1]):
                    target = targets[edge]
                    if target != node:  # staying put only delays what the other edges do
                        below += ways[edge] * low[target]
                        above += ways[edge] * high[target]
                        size += ways[edge] * max(-low[target], high[target])
                        leaving += ways[edge]
                edges = first_edge[action + 1] - first_edge[action]
                if leaving < _LEAST_CHANCE:
                    return -1, work
                share = 1 / leaving
                error = (edges + roundings + 4) * ROUNDING * (size * share + 1)
                below, above = below * share - error, above * share + error
                optimistic[action] = above if sign > 0 else below
                if action == first or sign * below > sign * least:
                    least = below
                if action == first or sign * above > sign * most:
                    most = above
                margin = max(margin, error)
                work -= edges + 2
            if first < last and not (
                most <= high[node] <= most + 3 * margin and least >= low[node] >= least - 3 * margin
            ):
                move = most + margin - high[node]
                along, before = along + move * high_change[node], before + high_change[node] ** 2
                low_change[node], high_change[node] = least - margin - low[node], move
                low[node], high[node], has_moved = least - margin, most + margin, True
            else:
                low_change[node] = high_change[node] = 0.0
        sweeps += 1
        if not has_moved or starts[part + 1] - starts[part] == 1:
            part, sweeps = part + 1, 0
        elif sweeps % 3 == 0 and sweeps < _USUAL_SWEEPS and 0 < along < before:
            for position in range(starts[part], starts[part + 1]):
                node = order[position]
                low[node] += low_change[node] * along / (before - along)
                high[node] += high_change[node] * along / (before - along)
    return part, work


def chances(
    chain: Graph, parts: Components, start: int, meter: Meter, tolerance: float
) -> dict[tuple[int, int], float]:
    """The chance of each end with each total reward, in a graph that has no choices.

    Chance flows from the start, and is rounded down at every step. So each answer is too low, if
    anything, and by no more than they all fall short of 1.
    """
    meter.spend(steps=30 * (len(chain.targets) + chain.nodes))
    sources = chain.by_edge(chain.owners)
    rewards = np.zeros(len(sources), dtype=np.int64) if chain.rewards is None else chain.rewards
    ways = np.where((sources == chain.targets) & (rewards == 0), 0, _as_floats(chain))
    edges = np.diff(chain.first_edge)
    rounded_down = 1 - (edges + chain.roundings + 6) * ROUNDING
    shares = ways * chain.by_edge(rounded_down / chain.by_action(ways))
    earning = {int(n): np.flatnonzero(rewards == n) for n in np.unique(rewards) if n}
    arrays = parts.order, parts.starts, chain.first_edge[chain.first_action], chain.targets
    others = np.where(rewards == 0, shares, 0), parts.numbers(chain.nodes)
    ends = np.flatnonzero(np.diff(chain.first_action) == 0)
    pending, found = {0: np.zeros(chain.nodes)}, dict[tuple[int, int], float]()
    pending[0][start], amounts, passes = 1, {0: 1.0}, 0.0
    while sum(amounts.values()) > tolerance:
        total = max(amounts, key=amounts.__getitem__)
        del amounts[total]
        waiting, through = pending.pop(total), np.zeros(chain.nodes)
        part = len(parts.layers) - 1
        while part >= 0:
            passes += 4 * (len(shares) + chain.nodes)
            work = _EDGES_AT_ONCE if is_compiled(passes) else WORTH_COMPILING
            part, left = run(_flow, passes, *arrays, *others, waiting, through, part, work)
            meter.spend(steps=(work - left) * _steps_an_edge(passes))
        for end in ends[through[ends] > 0].tolist():
            found[end, total] = (found.get((end, total), 0) + through[end]) * (1 - ROUNDING)
        for reward, some in earning.items():
            targets = chain.targets[some]
            more = pending.get(total + reward, np.zeros(chain.nodes))
            np.add.at(more, targets, through[sources[some]] * shares[some])
            more *= 1 - (np.bincount(targets, minlength=chain.nodes) + 2) * ROUNDING
            pending[total + reward], amounts[total + reward] = more, float(more.sum())
        steps = (len(earning) + 1) * 4 * chain.nodes
        meter.spend(steps=steps, borrowed=8 * chain.nodes * len(pending))
    return found


def _flow(
    order: Sequence[int],
    starts: Sequence[int],
    first_edge: Sequence[int],
    targets: Sequence[int],
    shares: Sequence[float],
    numbers: Sequence[int],
    waiting: MutableSequence[float],
    through: MutableSequence[float],
    part: int,
    work: int,
) -> tuple[int, int]:
    """Pass on what is waiting within a component until little is, and then what has left it."""
    while part >= 0 and work > 0:
        for position in range(starts[part + 1] - 1, starts[part] - 1, -1):
            node = order[position]
            chance, waiting[node] = waiting[node], 0.0
            work -= 1
            if chance:
                through[node] = (through[node] + chance) * (1 - ROUNDING)
                work -= first_edge[node + 1] - first_edge[node]
                for edge in range(first_edge[node], first_edge[node + 1]):
                    target = targets[edge]
                    if numbers[target] == part and shares[edge]:
                        waiting[target] = (waiting[target] + chance * shares[edge]) * (1 - ROUNDING)
        still, passed = 0.0, 0.0
        for position in range(starts[part], starts[part + 1]):
            still, passed = still + waiting[order[position]], max(passed, through[order[position]])
        if still <= _NEGLIGIBLE * passed:
            for position in range(starts[part], starts[part + 1]):
                node = order[position]
                for edge in range(first_edge[node], first_edge[node + 1] if through[node] else 0):
                    target = targets[edge]
                    if numbers[target] != part:
                        more = through[node] * shares[edge]
                        waiting[target] = (waiting[target] + more) * (1 - ROUNDING)
            part -= 1
    return part, work


def _steps_an_edge(passes: float) -> int:
    return 2 if is_compiled(passes) else 3 * PYTHON_STEP


def _as_floats(graph: Graph) -> Floats:
    """Ways in any one action keep their proportions, to one rounding each."""
    ways: NDArray[Any] = graph.ways
    if ways.dtype == object:  # which may be too long for a float
        ways = ways / graph.by_edge(graph.by_action(ways))
    return ways.astype(np.float64, copy=False)
