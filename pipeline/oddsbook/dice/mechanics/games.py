"""Solves a whole program as one graph: for the best play, for a mean, or in decimals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import lcm

import numpy as np
from numpy.typing import NDArray

from oddsbook.dice.arithmetic import AnyWays, add, mixture
from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.chains import decimals
from oddsbook.dice.chains.components import Components, components_of
from oddsbook.dice.chains.fractions import Values
from oddsbook.dice.chains.graph import Graph, Places
from oddsbook.dice.mechanics.endings import endings, gains_and_loses, rewards_in_cycles
from oddsbook.dice.mechanics.exploring import Explored
from oddsbook.dice.mechanics.passes.rerolls import STOP
from oddsbook.dice.mechanics.points import Point
from oddsbook.dice.mechanics.program import Choose, Face
from oddsbook.dice.mechanics.states import column_of
from oddsbook.errors import InputError

MAX_ERROR = 1e-9  # of a chance, or of a mean relative to its size
_ERROR_OF_CHANCES = 1e-10  # which is promised before they are counted, and then checked
_SWEEPS_TO_PRUNE = 2000  # after which a slow loop is left to policy iteration alone

Results = tuple[int, ...]  # at an end
Payoff = Callable[[Results], int | Fraction]


@dataclass
class Game:
    """The `payoff` and the rewards are what is played for. Each value is found on demand."""

    explored: Explored
    starts: int
    payoff: Payoff
    meter: Meter
    in_decimals: bool
    needs_every_node: bool = False  # and not just those that the best play reaches

    def __post_init__(self) -> None:
        self.graph, self.parts = self.explored.graph, self.explored.parts

    @property
    def roots(self) -> Places:
        return np.arange(self.starts, dtype=np.intp)

    @cached_property
    def intervals(self) -> decimals.Intervals:
        found = decimals.bounds(self.graph, self.parts, self._floats, self.meter)
        if found is None:
            raise _too_long()
        return found

    @cached_property
    def exact(self) -> tuple[Values, Places]:
        """With the actions that it was found among. Decimals first rule out most of a cycle's."""
        graph, parts = self.graph, self.parts
        actions = np.arange(len(graph.owners), dtype=np.intp)
        if len(parts.layers) < len(parts.order) and graph.has_choices:
            if rough := decimals.bounds(graph, parts, self._floats, self.meter, _SWEEPS_TO_PRUNE):
                self.intervals = rough  # which are kept, in case the fractions prove too long
                actions = np.flatnonzero(rough.may_be_best)
            graph = graph.with_only(actions)
            roots = parts.order[::-1].copy() if self.needs_every_node else self.roots
            parts = components_of(graph, roots)
        return self._values(graph, parts, self.payoff), actions

    def value(self, start: int) -> Fraction | float:
        if self.in_decimals:
            return float(self.intervals.low[start] + self.intervals.high[start]) / 2
        return self.exact[0][start]

    def error_bound(self, start: int, has_chances: bool) -> float:
        """Of its value, and of its chances if they are more than that value."""
        low, high = float(self.intervals.low[start]), float(self.intervals.high[start])
        error = (high - low) / 2 + 2 * decimals.ROUNDING * max(abs(low), abs(high), 1)
        if not error <= MAX_ERROR * max(1, abs(low)):
            raise _too_long()
        return max(error, _ERROR_OF_CHANCES) if has_chances else error

    @cached_property
    def widest_interval(self) -> float:
        return float((self.intervals.high - self.intervals.low).max()) if self.in_decimals else 0

    @cached_property
    def is_best(self) -> NDArray[np.bool_]:
        """For each action. In decimals, two whose bounds overlap are equal."""
        if self.in_decimals:
            return self.intervals.may_be_best
        values, actions = self.exact
        is_best = np.zeros(len(self.graph.owners), dtype=bool)
        is_best[actions] = values.is_best
        return is_best

    @cached_property
    def policy(self) -> Places:
        """The action of each node: the first of its best. It is 0 at an end."""
        graph, best = self.graph, np.flatnonzero(self.is_best)[::-1]
        policy = graph.first_action[:-1].copy()
        policy[graph.owners[best]] = best
        for point in self.explored.points:
            if isinstance(point.statement, Choose) and point.statement.choice.verb == "reroll":
                self._pick_up_fewest(point, point.statement, policy)
        return policy

    @cached_property
    def chain(self) -> tuple[Graph, Components]:
        """What is left of the graph under best play."""
        if not self.graph.has_choices:
            return self.graph, self.parts
        chain = self.graph.with_only(self.policy[np.diff(self.graph.first_action) > 0])
        return chain, components_of(chain, self.roots)

    @cached_property
    def are_endless(self) -> list[bool]:
        """For each start, whether it can reach a cycle with a reward."""
        if self.graph.rewards is None or not self._has_cycles:
            return [False] * self.starts
        chain, parts = self.chain
        earning = chain.by_edge(chain.owners)[rewards_in_cycles(chain, parts) != 0]
        if not len(earning) or gains_and_loses(chain, parts):
            return [False] * self.starts
        if self.starts == 1:
            return [True]
        numbers, first = parts.numbers(chain.nodes), chain.first_edge[chain.first_action].tolist()
        reaches, onward = set(numbers[earning].tolist()), numbers[chain.targets].tolist()
        for node, number in zip(parts.order.tolist(), numbers[parts.order].tolist(), strict=True):
            if not reaches.isdisjoint(onward[first[node] : first[node + 1]]):
                reaches.add(number)
        return [number in reaches for number in numbers[: self.starts].tolist()]

    def totals(self) -> list[AnyWays]:
        """For each start, the ways of the one result, of which the rewards are a part."""
        ends, meter, found = self.explored.ends, self.meter, []
        for ending in endings(*self.chain, self.starts, meter):
            each = [(add(gain, {ends[end][0]: 1}, meter), n) for end, (gain, n) in ending.items()]
            found.append(mixture(each, meter))
        return found

    def ends(self) -> list[dict[Results, int]]:
        """For each start, the ways of the results, which the rewards are no part of."""
        chain, parts = self.chain
        found = endings(_without_rewards(chain), parts, self.starts, self.meter)
        return [{self.explored.ends[end]: ways for end, (_, ways) in one.items()} for one in found]

    def chances(self, start: int, with_rewards: bool) -> dict[Results, float]:
        chain, parts = self.chain
        chain = chain if with_rewards else _without_rewards(chain)
        found: dict[Results, float] = {}
        by_end = decimals.chances(chain, parts, start, self.meter, _ERROR_OF_CHANCES / 100)
        for (end, earned), chance in by_end.items():
            results = self.explored.ends[end]
            results = (results[0] + earned,) if with_rewards else results
            found[results] = found.get(results, 0) + float(chance)
        if not 1 - sum(found.values()) + len(found) * decimals.ROUNDING <= _ERROR_OF_CHANCES:
            raise _too_long()
        return found

    @cached_property
    def squares(self) -> Values:
        """The mean square of what is played for, times the scale of its mean.

        An edge with the reward r, to a node with the mean m, adds r*r + 2*r*m to it.
        """
        (chain, parts), means = self.chain, self.exact[0]
        scale = means.scales[-1]
        if chain.rewards is not None:
            rewards, earning = chain.rewards.astype(object), np.flatnonzero(chain.rewards)
            onward = means.current(chain.targets[earning])
            rewards[earning] *= rewards[earning] * scale + 2 * onward
            chain = replace(chain, rewards=rewards)
        return self._values(chain, parts, lambda end: self.payoff(end) ** 2 * scale)

    def variance(self, start: int) -> Fraction:
        means = self.exact[0]
        return self.squares[start] / means.scales[-1] - means[start] ** 2

    def under_best_play(self, payoff: Payoff) -> "Game":
        """For the mean of something other than what was played for."""
        chain, parts = self.chain
        explored = self.explored._replace(graph=_without_rewards(chain), parts=parts)
        return replace(self, explored=explored, payoff=payoff)

    @property
    def _has_cycles(self) -> bool:
        graph = self.graph
        has_self_loop = (graph.targets == graph.by_edge(graph.owners)).any()
        return len(self.parts.layers) < len(self.parts.order) or bool(has_self_loop)

    @property
    def _floats(self) -> decimals.Floats:
        payoffs, ends = np.zeros(self.graph.nodes), self.explored.ends
        payoffs[list(ends)] = [float(self.payoff(results)) for results in ends.values()]
        return payoffs

    def _values(self, graph: Graph, parts: Components, payoff: Payoff) -> Values:
        of_ends = {end: payoff(self.explored.ends[end]) for end in self.explored.ends}
        out_of = lcm(*{value.denominator for value in of_ends.values()})
        payoffs = np.zeros(graph.nodes, dtype=object)
        payoffs[list(of_ends)] = [int(value * out_of) for value in of_ends.values()]
        return Values(graph, parts, payoffs, out_of, self.meter)

    def _pick_up_fewest(self, point: Point, reroll: Choose, policy: Places) -> None:
        """Of a hand's best rerolls, the one with the fewest dice, and then with the lowest."""
        graph, faces = self.graph, reroll.choice.faces
        option = options_of(point, len(graph.owners))[0]
        nodes, states = point.nodes()
        actions = graph.actions_of(nodes[option[policy[nodes]] != STOP])[0]
        actions = actions[self.is_best[actions]]
        self.meter.spend(steps=len(actions) * 8 * PYTHON_STEP)
        picked: dict[int, tuple[int, list[Face]]] = {}
        in_hand = np.zeros(graph.nodes, dtype=np.int64)
        in_hand[nodes] = column_of(reroll.value, states, len(nodes))
        by_dice_in_hand = np.argsort(in_hand[graph.owners[actions]], kind="stable")
        actions = actions[by_dice_in_hand[::-1]]  # so each comes after its target
        targets = graph.targets[graph.first_edge[actions]]
        columns = actions, graph.owners[actions], targets, option[actions]
        for action, node, target, number in np.transpose(columns).tolist():
            dice, shown = picked.get(target, (0, []))
            play = dice + 1, sorted([*shown, faces[number - 1]], reverse=True)
            if node not in picked or play <= picked[node]:
                picked[node], policy[node] = play, action


def options_of(point: Point, actions: int) -> Sequence[NDArray[np.int64]]:
    """For each result of a choice's options, its value by action."""
    assert point.statement is not None
    values = [np.zeros(actions, dtype=np.int64) for _ in point.statement.names]
    for first, columns in point.options:
        for whole, column in zip(values, columns, strict=True):
            whole[first : first + len(column)] = column
    return values


def _without_rewards(chain: Graph) -> Graph:
    return replace(chain, rewards=None)


def _too_long() -> InputError:
    return InputError(f"it goes on for too long for decimals to be proved within {MAX_ERROR:.9f}")
