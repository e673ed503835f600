"""Refuses a loop that can go on for ever, or whose numbers grow without bound, and says where."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import cast

import numpy as np

from oddsbook.dice.budget import Meter
from oddsbook.dice.chains.components import Components, components_of, endless_nodes
from oddsbook.dice.chains.graph import Graph
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.evaluating import Column
from oddsbook.dice.mechanics.forward import Runner
from oddsbook.dice.mechanics.points import Point
from oddsbook.dice.mechanics.program import Block, Operation, Statement, Variable
from oddsbook.dice.mechanics.refusals import NoEndError, mistake
from oddsbook.dice.mechanics.states import States
from oddsbook.errors import TooLargeError

# A loop that grows without bound cannot be told from a long one. So one whose numbers are still
# growing, far past any in its text, is stopped at this share of the budget: 2 seconds by default.
SHARE_FOR_GROWTH = 1 / 30


def checked_components(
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


class Growth:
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
