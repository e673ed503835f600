"""Turns the loops and choices of a program into a graph.

A node is one state at one of the program's `points`. The straight code between those is run on a
whole frontier of nodes at once, and wherever a row comes to rest is an edge.

A name that is only added to the result is no part of a state. What has been added to it since the
last node is the edge's reward, and it starts from 0 again.

A loop is refused if it can go on for ever, or if its numbers grow without bound.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import lcm
from typing import NamedTuple, cast

import numpy as np

from oddsbook.dice.budget import PYTHON_STEP, STEPS_PER_SECOND, Meter
from oddsbook.dice.chains.components import Components, components_of, endless_nodes
from oddsbook.dice.chains.graph import BYTES_AN_EDGE, Graph, Places, offsets
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.forward import Runner
from oddsbook.dice.mechanics.passes.liveness import Needs
from oddsbook.dice.mechanics.points import Flow, Next, Point
from oddsbook.dice.mechanics.program import Block, Operation, Statement, Variable
from oddsbook.dice.mechanics.refusals import NoEndError, mistake, never_holds
from oddsbook.dice.mechanics.states import Column, States, Weights, joined
from oddsbook.errors import TooLargeError

_EDGES_AT_ONCE = 400_000
_FIRST_FRONTIER = 200  # nodes, until it is known how many edges they have
_STEPS_UNWATCHED = STEPS_PER_SECOND / 50
_FEW_EDGES = 8  # to a node, which cost less to keep apart than to merge
_BYTES_A_NODE = 120
# A loop that grows without bound cannot be told from a long one. So one whose numbers are still
# growing, far past any in its text, is stopped at this share of the budget: 2 seconds by default.
SHARE_FOR_GROWTH = 1 / 30


class _Batch(NamedTuple):
    point: Point
    columns: list[Column]
    rows: int


class Explored(NamedTuple):
    """The first nodes of the graph are the starts."""

    graph: Graph
    parts: Components
    points: list[Point]
    ends: dict[int, tuple[int, ...]]  # the results of each end but the one where `require` failed


def explored(
    runner: Runner,
    program: Block,
    wanted: Needs,
    starts: States,
    sign: int,
    keeps_rejections: bool = False,
) -> Explored:
    """`wanted` names the program's results, and says which is added up. `sign` is the player's.

    Unless what a `require` rejects is kept as an end, it must come before the first node.
    """
    flow = Flow(program, wanted)
    explorer = _Explorer(runner, program, flow, sign, starts.in_decimals, keeps_rejections)
    graph = explorer.graph(starts)
    parts = _checked_components(graph, flow.points, len(starts), runner)
    numbers, columns = flow.end.nodes()
    rows = np.transpose([numbers, *columns.values()]).tolist()
    return Explored(graph, parts, flow.points, {end: tuple(results) for end, *results in rows})


@dataclass
class _Explorer:
    runner: Runner
    program: Block
    flow: Flow
    sign: int
    in_decimals: bool
    keeps_rejections: bool

    def __post_init__(self) -> None:
        self.meter = self.runner.meter
        self.waiting: deque[_Batch] = deque()
        self.nodes = self.actions = self.edges = self.roundings = 0
        self.pieces: defaultdict[str, list[Weights]] = defaultdict(list)  # of the graph's arrays
        self.self_loops: set[int] = set()  # the different ways to leave, of nodes that may stay put

    def graph(self, starts: States) -> Graph:
        """Breadth first, with as many nodes at once as have about `_EDGES_AT_ONCE` edges."""
        self.nodes = done = len(starts)
        self._record(np.ones(done, dtype=np.intp), 1)
        self._sweep({self.flow.entry: [starts]}, np.arange(done, dtype=np.intp))
        growth, frontier = _Growth(self.program, starts, self.meter), _FIRST_FRONTIER
        while self.waiting:
            edges, batches = self.edges, self._take(frontier)
            self._expand(batches, done)
            size = sum([batch.rows for batch in batches])
            done += size
            each = max((self.edges - edges) / size, 1)
            frontier = max(min(int(_EDGES_AT_ONCE / each), 4 * max(size, frontier)), 1)
            if self.meter.steps - growth.start > _STEPS_UNWATCHED:
                for point, columns, _ in batches:
                    growth.check(point, columns)
                self._foresee(each * (self.nodes - done))
        return self._graph()

    def _take(self, nodes: int) -> list[_Batch]:
        """The next nodes, in the order of their numbers."""
        batches: list[_Batch] = []
        while self.waiting and nodes:
            point, columns, rows = self.waiting.popleft()
            if rows > nodes and point.following:
                self.waiting.appendleft(_Batch(point, [c[nodes:] for c in columns], rows - nodes))
                columns, rows = [column[:nodes] for column in columns], nodes
            batches.append(_Batch(point, columns, rows))
            nodes = max(nodes - rows, 0)
        return batches

    def _expand(self, batches: Sequence[_Batch], first_node: int) -> None:
        arrivals: dict[Next, list[States]] = {}
        owners, actions = [], 0
        for point, columns, rows in batches:
            statement = point.statement
            nodes = np.arange(first_node, first_node + rows, dtype=np.intp)
            first_node += rows
            if point.following is None:
                self._record(np.zeros(rows, dtype=np.intp), 1)
                continue
            added = dict.fromkeys(point.needs, np.zeros(rows, dtype=np.int64))
            state = dict(zip(point.state, columns, strict=True))
            states = States.certain(added | state, rows, self.in_decimals)
            counts, sign = np.ones(rows, dtype=np.intp), 1
            if isinstance(statement, ir.Choose):
                options = self.runner.options(statement, states)
                counts = np.bincount(options.origins, minlength=rows)
                values = [options.columns[name] for name in statement.names]
                point.options.append((self.actions + actions, values))
                states = States.certain(options.columns, len(options), self.in_decimals)
                sign = -self.sign if statement.choice.is_opponents else self.sign
            self._record(counts, sign)
            states.origins += actions
            actions += len(states)
            owners.append(np.repeat(nodes, counts))
            arrivals.setdefault(point.following, []).append(states)
        if owners:
            self._sweep(arrivals, np.concatenate(owners))

    def _record(self, actions: Places, sign: int) -> None:
        self.pieces["actions"].append(actions)
        self.pieces["signs"].append(np.full(len(actions), sign, dtype=np.int8))

    def _sweep(self, arrivals: dict[Next, list[States]], owners: Places) -> None:
        """Run every row on to its next point. Its origin is its action, of the node in `owners`."""
        for code in reversed(self.flow.code):
            if tables := arrivals.pop(code, None):
                states = joined(tables, _shared(tables))
                if code.block.statements or code.names:
                    states = self.runner.run(code.block, code.names, states, code.live)
                forks = len(code.onward) > 1
                sides = states.parted(states.column(code.condition)) if forks else [states]
                for onward, part in zip(code.onward, sides, strict=True):
                    if len(part):
                        arrivals.setdefault(onward, []).append(part)
        edges = [self._arrive(at, one) for at, one in arrivals.items() if isinstance(at, Point)]
        if self.keeps_rejections:
            edges += self._rejected(edges, len(owners))
        if not edges:
            raise never_holds(self.program)
        table = joined(edges, ["target", "reward"])
        if len(edges) > 1 or (table.origins[1:] < table.origins[:-1]).any():
            table = table.rows(np.argsort(table.origins, kind="stable"))
        counts = np.bincount(table.origins, minlength=len(owners))
        if not counts.all():
            raise never_holds(self.program)
        targets = table.columns["target"].astype(np.intp, copy=False)
        rewards = table.columns["reward"]
        self.pieces["edges"].append(counts)
        self.pieces["targets"].append(targets)
        self.pieces["ways"].append(table.ways)
        no_rewards = np.broadcast_to(np.int64(0), len(rewards))  # which takes no memory
        self.pieces["rewards"].append(rewards if rewards.any() else no_rewards)
        self.actions, self.edges = self.actions + len(owners), self.edges + len(table)
        self.roundings = max(self.roundings, table.roundings)
        long = table.out_of.bit_length() // 8 + 32 if table.ways.dtype == object else 0
        kept = len(table) * (BYTES_AN_EDGE + long)
        self.meter.spend(steps=300 * PYTHON_STEP + 12 * len(table), kept=kept)
        if long:
            staying = table.ways[targets == owners[table.origins]]
            self.self_loops.update((table.out_of - staying).tolist())

    def _arrive(self, point: Point, tables: list[States]) -> States:
        states = joined(tables, point.needs)
        states = replace(states, columns=dict(states.columns))
        states.keep(point.needs)
        states = self.runner.merged(point, states, above=_FEW_EDGES)
        rows, batches = len(states), point.numbering.batches
        known, state = len(batches), [states.columns[name] for name in point.state]
        targets = point.numbering.numbers(state, rows, self.nodes)
        for _, columns, new in batches[known:]:
            self.waiting.append(_Batch(point, columns, new))
            self.nodes += new
            self.meter.spend(kept=new * (_BYTES_A_NODE + 8 * len(columns)))
        self.meter.spend(steps=(len(point.state) + 2) * (40 * PYTHON_STEP + 3 * rows))
        added = [Operation("*", (name, times)) for name, times in point.needs.items() if times]
        reward = states.column(Operation("+", tuple(added)) if added else 0)
        states.columns = {"target": targets.astype(np.int64, copy=False), "reward": reward}
        return states

    def _rejected(self, edges: Sequence[States], actions: int) -> list[States]:
        """Whatever an action's ways fall short by was dropped by a `require`."""
        out_of = lcm(*[table.out_of for table in edges])
        missing = np.full(actions, out_of, dtype=object)
        for table in edges:
            np.subtract.at(missing, table.origins, table.out_of_as(out_of).ways.astype(object))
        if not len(origins := np.flatnonzero(missing)):
            return []
        return [self._arrive(self.flow.rejected, [States(origins, {}, missing[origins], out_of)])]

    def _foresee(self, edges_to_come: float) -> None:
        """Each different chance of staying put is one more factor in the fractions' denominator."""
        self.meter.foresee(steps=20 * edges_to_come, memory=edges_to_come * BYTES_AN_EDGE)
        if self.self_loops:
            bits = [ways.bit_length() for ways in self.self_loops]
            each = sum(bits) / 100 * (1 + max(bits) / 60)
            self.meter.foresee(steps=(self.edges + edges_to_come) * each)

    def _graph(self) -> Graph:
        def whole(part: str) -> Weights:
            return np.concatenate(self.pieces.pop(part))

        has_rewards = any(rewards.strides[0] for rewards in self.pieces["rewards"])
        rewards = whole("rewards") if has_rewards else None
        first_action, first_edge = offsets(whole("actions")), offsets(whole("edges"))
        targets, ways, signs = map(whole, ("targets", "ways", "signs"))
        return Graph(first_action, first_edge, targets, ways, rewards, signs, self.roundings)


def _shared(tables: Sequence[States]) -> list[Variable]:
    return [name for name in tables[0].columns if all(name in table.columns for table in tables)]


def _checked_components(
    graph: Graph, points: list[Point], starts: int, runner: Runner
) -> Components:
    """The graph's components, once it is known to end however it is played."""
    parts = components_of(graph, np.arange(starts, dtype=np.intp))
    stuck = endless_nodes(graph, parts)
    choices_first = sorted(points, key=lambda point: not isinstance(point.statement, ir.Choose))
    for point in choices_first if len(stuck) else ():
        numbers, columns = point.nodes()
        if (statement := point.statement) and len(found := np.flatnonzero(np.isin(numbers, stuck))):
            state = {name: int(column[found[0]]) for name, column in columns.items()}
            where = ", ".join(f"{name} = {it}" for name, it in _named(statement, state, runner))
            once = f", once {where}" if where else ""
            why = f"the loop may never end{once}"
            if isinstance(statement, ir.Choose):
                why = f"some way of playing keeps the loop going for ever{once}"
                why += ": limit the tries, as in repeat 3 do"
            error = mistake(why, statement.source)
            raise NoEndError(error.why, error.place)
    return parts


class _Growth:
    """Watches for a name that goes on growing, far past every number that could be its cap."""

    def __init__(self, program: Block, starts: States, meter: Meter) -> None:
        self.program, self.starts, self.meter, self.start = program, starts, meter, meter.steps
        self.largest: dict[Variable, int] = {}

    def check(self, point: Point, columns: Sequence[Column]) -> None:
        spent = self.meter.steps - self.start
        is_long = not self.meter.budget.allows(steps=spent / SHARE_FOR_GROWTH)
        for name, column in zip(point.state, columns, strict=True):
            size = int(np.abs(column).max())
            if point.statement and self.largest.get(name, 0) < size < ir.LABEL:
                self.largest[name], stem = size, ir.stem_of(name).partition("[")[0]
                if is_long and size > 2 * self._largest_written:
                    error = TooLargeError(
                        f"the loop may grow without bound, as {stem} has reached "
                        f"{size:,}: cap it, as in {stem} = min({stem}, 100), or for a pool "
                        f"{stem} = highest({stem}, 20)"
                    )
                    error.place = mistake("", point.statement.source).place
                    raise error

    @cached_property
    def _largest_written(self) -> int:
        values = [one for statement in ir.statements_in(self.program) for one in statement.operands]
        values += [operand for one in ir.operations(values) for operand in one.operands]
        values += [int(np.abs(column).max()) for column in self.starts.columns.values()]
        return max(
            [abs(one) for one in values if isinstance(one, int) and one < ir.LABEL], default=1
        )


def _named(
    statement: Statement, state: dict[Variable, int], runner: Runner
) -> Iterator[tuple[str, int | str]]:
    """A choice's situation, or else the names of a state that are one number each."""
    if not isinstance(statement, ir.Choose):
        stems = Counter(map(ir.stem_of, state))
        single = [name for name in state if stems[ir.stem_of(name)] == 1]
        yield from ((ir.stem_of(name), runner.show(state[name])) for name in single)
        return
    for name, seen in zip(statement.choice.situation, statement.situation, strict=True):
        if isinstance(seen, Operation) and isinstance(seen.detail, tuple):
            counts = [cast("int", ir.replaced(count, state)) for count in seen.operands]
            yield name, "{" + ", ".join(map(str, runner.show_dice(seen.detail, counts))) + "}"
        else:
            yield name, runner.show(cast("int", ir.replaced(seen, state)))
