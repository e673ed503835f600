"""The order in which to solve things that depend on each other, some of them in cycles."""

from collections.abc import Iterator, MutableSequence, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.dice.chains.compiling import run
from oddsbook.dice.chains.graph import Graph, Places, offsets

Numbers = MutableSequence[int]


class Components(NamedTuple):
    """Strongly connected components, each after all those that it needs.

    Within one, the nodes are in postorder, so that few of its edges lead to a later node.
    """

    order: Places
    starts: Places  # where each component starts in that order, and then where the last ends
    layers: Places  # for each component, the longest chain of others that it needs

    @property
    def sizes(self) -> Places:
        return np.diff(self.starts)

    def numbers(self, nodes: int) -> Places:
        """Each node's component, or -1 if it was not reached."""
        numbers = np.full(nodes, -1, dtype=np.intp)
        numbers[self.order] = np.repeat(np.arange(len(self.layers), dtype=np.intp), self.sizes)
        return numbers


def components(needs: list[list[int]]) -> Iterator[list[int]]:
    """`needs[n]` lists the nodes that node n depends on."""
    first = offsets(np.fromiter(map(len, needs), dtype=np.intp, count=len(needs)))
    targets = np.fromiter(chain.from_iterable(needs), dtype=np.intp)
    found = of_sparse_rows(first, targets, np.arange(len(needs), dtype=np.intp))
    order = found.order.tolist()
    return (order[start:end] for start, end in pairwise(found.starts.tolist()))


def components_of(graph: Graph, roots: Places) -> Components:
    """Of the nodes that can be reached from some roots."""
    first = graph.first_edge[graph.first_action]
    return of_sparse_rows(first, graph.targets, roots, 2 * len(graph.targets) + 8 * graph.nodes)


def endless_nodes(graph: Graph, parts: Components) -> Places:
    """The nodes of the first component from which some way of playing never ends."""
    ends = np.diff(graph.first_action) == 0
    arrays = parts.order, parts.starts, graph.first_action, graph.first_edge, graph.targets, ends
    part = run(_first_without_end, 6 * graph.nodes, *arrays)
    if part == len(parts.layers):
        return parts.order[:0]
    members = parts.order[parts.starts[part] : parts.starts[part + 1]]
    return np.compress(~ends[members], members)


def of_sparse_rows(first: Places, targets: Places, roots: Places, passes: int = 0) -> Components:
    """In compressed sparse row form. The search is compiled if it will make many `passes`."""
    order, starts, layers, *work = (np.zeros(len(first), dtype=np.intp) for _ in range(9))
    count = run(_tarjan, passes, first, targets, roots, order, starts, layers, *work)
    return Components(order[: starts[count]], starts[: count + 1], layers[:count])


def _tarjan(
    first: Sequence[int],
    targets: Sequence[int],
    roots: Sequence[int],
    order: Numbers,
    starts: Numbers,
    layers: Numbers,
    low: Numbers,
    layer_of: Numbers,
    path: Numbers,
    next_edge: Numbers,
    entry: Numbers,
    waiting: Numbers,
) -> int:
    """Tarjan's algorithm. It keeps its own `path`, as chains are longer than Python can recurse.

    A node joins the `waiting` when its search ends. Its `entry` is how many were then before it.
    `low` is 0 for a node not yet seen, and otherwise the earliest rank that it is known to reach.
    """
    finished, count, held = len(first) + 1, 0, 0
    for root in roots:
        depth = 0 if low[root] else 1
        if depth:
            path[0], next_edge[0], entry[0], low[root] = root, first[root], held, held + 1
        while depth:
            node, edge = path[depth - 1], next_edge[depth - 1]
            last = first[node + 1]
            while edge < last and low[targets[edge]]:
                target = targets[edge]
                low[node] = min(low[node], low[target])
                if low[target] == finished:
                    layer_of[node] = max(layer_of[node], layer_of[target] + 1)
                edge += 1
            next_edge[depth - 1] = edge
            if edge < last:
                target = targets[edge]
                path[depth], next_edge[depth], entry[depth] = target, first[target], held
                depth += 1
                low[target] = held + depth
                continue
            waiting[held] = node
            held += 1
            if low[node] == entry[depth - 1] + depth:
                size, held = held - entry[depth - 1], entry[depth - 1]
                for member in range(held, held + size):
                    layers[count] = max(layers[count], layer_of[waiting[member]])
                for member in range(size):
                    node = order[starts[count] + member] = waiting[held + member]
                    low[node], layer_of[node] = finished, layers[count]
                starts[count + 1] = starts[count] + size
                count += 1
            depth -= 1
    return count


def _first_without_end(
    order: Sequence[int],
    starts: Sequence[int],
    first_action: Sequence[int],
    first_edge: Sequence[int],
    targets: Sequence[int],
    ends: "MutableSequence[bool] | NDArray[np.bool_]",
) -> int:
    """A node `ends` if each of its actions has some chance of coming to a node that does."""
    for part in range(len(starts) - 1):
        left = starts[part + 1] - starts[part] + 1
        while left:
            before, left = left, 0
            for position in range(starts[part], starts[part + 1]):
                node = order[position]
                if not ends[node]:
                    every = True
                    for action in range(first_action[node], first_action[node + 1]):
                        edge = first_edge[action]
                        while edge < first_edge[action + 1] and not ends[targets[edge]]:
                            edge += 1
                        every = every and edge < first_edge[action + 1]
                    ends[node] = every
                    left += not every
            if left == before:
                return part
    return len(starts) - 1
