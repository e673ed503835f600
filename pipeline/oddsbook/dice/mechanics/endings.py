"""Where the graph of a loop ends, and what it has earned by then, as exact distributions."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from oddsbook.dice import arithmetic
from oddsbook.dice.arithmetic import AnyWays
from oddsbook.dice.budget import Meter
from oddsbook.dice.chains import absorbing
from oddsbook.dice.chains.components import Components
from oddsbook.dice.chains.graph import Graph, ranges
from oddsbook.dice.chains.rewards import Ending, rewarded_endings
from oddsbook.dice.mechanics.exploring import Explored, explored
from oddsbook.dice.mechanics.forward import Runner
from oddsbook.dice.mechanics.passes.liveness import Needs
from oddsbook.dice.mechanics.program import Block, Require, RewardedWhile, While, numbered
from oddsbook.dice.mechanics.states import Column, Outcomes, States
from oddsbook.dice.polynomials import Ways
from oddsbook.dice.weights import lowest_terms


def rewards_in_cycles(chain: Graph, parts: Components) -> Column:
    """For each edge, its reward if it can be taken again and again, and otherwise 0."""
    assert chain.rewards is not None
    numbers = parts.numbers(chain.nodes)
    own = chain.by_edge(numbers[chain.owners])
    return np.where((own == numbers[chain.targets]) & (own >= 0), chain.rewards, 0)


def gains_and_loses(chain: Graph, parts: Components) -> bool:
    """Its total is then no quotient of polynomials."""
    if chain.rewards is None:
        return False
    rewards = rewards_in_cycles(chain, parts)
    return bool(rewards.min() < 0 < rewards.max())


def endings(chain: Graph, parts: Components, starts: int, meter: Meter) -> list[Ending]:
    """Of a graph with no choices. Only the nodes of its `parts` are looked at."""
    nodes = parts.order.tolist()
    places = np.zeros(chain.nodes, dtype=np.intp)
    places[parts.order] = np.arange(len(nodes), dtype=np.intp)
    first_edge = chain.first_edge[chain.first_action]
    sizes = np.diff(first_edge)[parts.order]
    edges = ranges(first_edge[parts.order], sizes)
    sources = np.repeat(places[parts.order], sizes).tolist()
    targets, ways = places[chain.targets[edges]].tolist(), chain.ways[edges].tolist()
    firsts = [{first: 1} for first in places[:starts].tolist()]
    meter.spend(steps=len(targets) * 60, borrowed=len(targets) * 200)
    components = [range(*span) for span in pairwise(parts.starts.tolist()) if sizes[span[0]]]
    if chain.rewards is None or not chain.rewards[edges].any():
        moves: list[defaultdict[int, int]] = [defaultdict(int) for _ in nodes]
        for source, target, n in zip(sources, targets, ways, strict=True):
            moves[source][target] += n
        found = absorbing.endings(moves, components, firsts, meter)
        return [{nodes[end]: ({0: 1}, n) for end, n in one.items()} for one in found]
    rewards = chain.rewards[edges].tolist()
    rewarded: list[dict[int, Ways]] = [{} for _ in nodes]
    for source, target, reward, n in zip(sources, targets, rewards, ways, strict=True):
        by_reward = rewarded[source].setdefault(target, {})
        by_reward[reward] = by_reward.get(reward, 0) + n
    earned = rewarded_endings(rewarded, components, firsts, meter)
    return [{nodes[end]: ending for end, ending in one.items()} for one in earned]


def solve_loop(runner: Runner, loop: While, names: Sequence[str], starts: States) -> list[Outcomes]:
    """The values with which a loop leaves these names, for each of some starting states."""
    meter, reward = runner.meter, [loop.reward] if isinstance(loop, RewardedWhile) else []
    gives_earned = isinstance(loop, RewardedWhile) and loop.earned in names
    plain = names[: len(names) - gives_earned]
    by_itself = While(loop.names[: len(loop.starts)], loop.operands, loop.source, loop.blocks)
    program = Block([by_itself], [*plain, *reward])
    wanted: Needs = dict.fromkeys(numbered(program.results))

    def graph_with(needs: Needs) -> Explored:
        return explored(runner, program, needs, starts, 1, Require in loop.kinds)

    if reward:  # it is tried as a reward of the edges first
        graph, parts, _, ends = graph_with(wanted | {str(len(plain)): 1})
    if not reward or gains_and_loses(graph, parts):  # and then it has to be part of the state
        graph, parts, _, ends = graph_with(wanted)
    found = []
    for ending in endings(graph, parts, len(starts), meter):
        by_values: defaultdict[tuple[int, ...], list[tuple[AnyWays, int]]] = defaultdict(list)
        shares = lowest_terms({end: ways for end, (_, ways) in ending.items()})
        for end, ways in shares.items():
            if (values := ends.get(end)) is not None:
                earned = arithmetic.add(ending[end][0], {values[-1] if reward else 0: 1}, meter)
                by_values[values[: len(plain)]].append((earned, ways))
        columns = [[row[n] for row in by_values] for n in range(len(plain))]
        each = by_values.values()
        if gives_earned:
            columns.append([runner.roller.defer(arithmetic.mixture(one, meter)) for one in each])
        weights = [sum([ways for _, ways in rolls]) for rolls in each]
        found.append(Outcomes(columns, weights, sum(shares.values())))
    return found
