"""Cuts a program into straight code between its points, which are its loops' heads and its choices.

    hp = 9; while hp > 0 do hp = hp - d6 end; hp

is three pieces of code. The first sets hp, and leads to the test. The test leads to the loop's head
or to the end, which are points. The body follows the head, and leads to the test again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from oddsbook.dice.chains.graph import Places
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.evaluating import Column
from oddsbook.dice.mechanics.numbering import Numbering
from oddsbook.dice.mechanics.passes.liveness import Liveness, Needs, state_of
from oddsbook.dice.mechanics.program import Block, Expression, Statement, Variable


@dataclass(eq=False)
class Point:
    """A loop's head, a choice, the place where a loop's ends meet, or the program's end."""

    statement: Statement | None
    needs: Needs
    following: "Code | None" = None
    numbering: Numbering = field(default_factory=Numbering)
    # For a choice: the first action of each batch of its nodes, and the values of their options.
    options: list[tuple[int, list[Column]]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.state = state_of(self.needs)

    def nodes(self) -> tuple[Places, dict[Variable, Column]]:
        """Their numbers, and their states."""
        batches = self.numbering.batches
        numbers = [np.arange(first, first + rows, dtype=np.intp) for first, _, rows in batches]
        return np.concatenate([np.zeros(0, dtype=np.intp), *numbers]), {
            name: np.concatenate([np.zeros(0, dtype=np.int64), *[one[1][n] for one in batches]])
            for n, name in enumerate(self.state)
        }


@dataclass(eq=False)
class Code:
    """Straight code, and where it leads: to one place, or to one of two by its condition."""

    block: Block
    names: Sequence[Variable]
    live: frozenset[Variable]
    onward: Sequence["Code | Point"]
    condition: Expression = 1


Next = Code | Point
Names = Sequence[Variable]


class Flow:
    """`wanted` names the program's results. Each piece of `code` follows all that it leads to."""

    def __init__(self, program: Block, wanted: Needs) -> None:
        self.liveness = Liveness(program, wanted)
        self.end, self.rejected = Point(None, dict.fromkeys(wanted)), Point(None, {})
        self.points = [self.end, self.rejected]
        self.code: list[Code] = []
        self.entry = self._cut(program, list(wanted), self.end, wanted)

    def _cut(self, block: Block, names: Names, onward: Next, live: Needs) -> Code:
        """From its last statement back. Its results get these names, and `live` is left after."""
        rest = Block([], block.results)
        for statement in reversed(block.statements):
            stops = statement.kinds & {ir.While, ir.Choose}
            if not (stops and isinstance(statement, ir.Branch | ir.While | ir.Choose)):
                rest = Block([statement, *rest.statements], rest.results)
                continue
            straight = self._after_a_loop if isinstance(statement, ir.While) else self._straight
            onward = self._around(statement, straight(rest, names, onward, live))
            rest, names, live = Block([], []), [], self.liveness.before[statement]
        return self._straight(rest, names, onward, live)

    def _straight(self, block: Block, names: Names, onward: Next, live: Needs) -> Code:
        self.code.append(Code(block, names, frozenset(live), [onward]))
        return self.code[-1]

    def _after_a_loop(self, block: Block, names: Names, onward: Next, live: Needs) -> Code:
        """Many nodes of a loop end alike. So if dice follow, they meet at a point before those."""
        for position, first in enumerate(block.statements):
            if not isinstance(first, ir.Let):
                rest = Block(block.statements[position:], block.results)
                following = self._straight(rest, names, onward, live)
                point = self._point(first, self.liveness.before[first], following)
                lets = Block(block.statements[:position], [])
                return self._straight(lets, [], point, point.needs)
        return self._straight(block, names, onward, live)

    def _around(self, statement: Statement, after: Code) -> Next:
        liveness = self.liveness
        if isinstance(statement, ir.Choose):
            return self._point(statement, liveness.before[statement], after)
        if isinstance(statement, ir.Branch):
            live = liveness.after[statement]
            sides = [self._cut(block, statement.names, after, live) for block in statement.blocks]
            return self._fork(statement.value, sides)
        assert isinstance(statement, ir.While)
        body, live = statement.body, liveness.at_head[statement]
        test = self._fork(statement.name, [])
        entry = self._cut(body, statement.names, test, live)
        head = entry.onward[0]
        opens_with_a_choice = any(isinstance(first, ir.Choose) for first in body.statements[:1])
        if not opens_with_a_choice:  # which would be a point for the same states
            head = self._point(statement, liveness.at_start[body], entry)
        test.onward = [head, after]
        return self._straight(Block([], statement.starts), statement.names, test, live)

    def _fork(self, condition: Expression, sides: Sequence[Next]) -> Code:
        self.code.append(Code(Block([], []), [], frozenset(), sides, condition))
        return self.code[-1]

    def _point(self, statement: Statement, needs: Needs, following: Code) -> Point:
        self.points.append(Point(statement, needs, following))
        return self.points[-1]
