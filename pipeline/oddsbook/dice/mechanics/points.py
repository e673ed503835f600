"""Cuts a program into straight code between its points, which are its loops' heads and its choices.

    hp = 9; while hp > 0 do hp = hp - d6 end; hp

is three pieces of code. The first sets hp, and leads to the test. The test leads to the loop's head
or to the end, which are points. The body follows the head, and leads to the test again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbook.dice.chains.graph import Places
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.passes.liveness import Liveness, Needs, state_of
from oddsbook.dice.mechanics.program import Block, Expression, Statement, Variable
from oddsbook.dice.mechanics.states import MOST_IN_A_KEY, Column

_MOST_IN_A_TABLE = 2**24  # places, at four bytes each. Beyond that the keys go in a dict


class Numbering:
    """Gives each new state the next number, and finds the number of one that has been met before.

    A state's values are the digits of its key. Their ranges are widened as states arrive.
    """

    def __init__(self) -> None:
        self.batches: list[tuple[int, list[Column], int]] = []  # a first number, states, how many
        self._ranges: list[range] = []
        self._table: NDArray[np.int32] | None = np.full(1, -1, dtype=np.int32)
        self._others: dict[int, int] = {}

    def numbers(self, columns: list[Column], rows: int, next_number: int) -> Places:
        """States that are new are numbered on from `next_number`, and become the last batch."""
        self._make_room(columns)
        keys = self._keys(columns, rows)
        if self._table is None:
            keys, first, groups = np.unique(keys, return_index=True, return_inverse=True)
            numbers = np.array([self._others.get(key, -1) for key in keys.tolist()], dtype=np.intp)
            new = np.flatnonzero(numbers < 0)
            numbers[new] = self._add(keys[new], [c[first[new]] for c in columns], next_number)
            return numbers[groups]
        if len(unmet := np.flatnonzero(self._table[keys] < 0)):
            # Of the rows with one key, the last to write its place is the one that is left there.
            self._table[keys[unmet]] = unmet
            new = unmet[self._table[keys[unmet]] == unmet]
            self._add(keys[new], [column[new] for column in columns], next_number)
        return np.asarray(self._table[keys], dtype=np.intp)

    def _add(self, keys: NDArray[Any], columns: list[Column], first: int) -> Places:
        if len(keys):
            self.batches.append((first, columns, len(keys)))
        return self._enter(keys, first)

    def _enter(self, keys: NDArray[Any], first: int) -> Places:
        numbers = np.arange(first, first + len(keys), dtype=np.intp)
        if self._table is None:
            self._others.update(zip(keys.tolist(), numbers.tolist(), strict=True))
        else:
            self._table[keys] = numbers
        return numbers

    def _keys(self, columns: list[Column], rows: int) -> NDArray[Any]:
        fits = prod([digits.stop - digits.start for digits in self._ranges]) <= MOST_IN_A_KEY
        keys = np.zeros(rows, dtype=np.int64 if fits else object)
        for column, digits in zip(columns, self._ranges, strict=True):
            keys *= digits.stop - digits.start
            keys += column - digits.start
        return keys

    def _make_room(self, columns: list[Column]) -> None:
        """A range that is outgrown gains half again, so that keys are seldom made anew."""
        needed = [range(int(column.min()), int(column.max()) + 1) for column in columns]
        widened = []
        for old, new in zip(self._ranges or needed, needed, strict=True):
            spare = (max(old.stop, new.stop) - min(old.start, new.start)) // 2
            start = old.start if new.start >= old.start else new.start - spare
            start = max(start, 0) if min(old.start, new.start) >= 0 else start
            widened.append(range(start, old.stop if new.stop <= old.stop else new.stop + spare))
        if widened != self._ranges:
            self._ranges, self._others = widened, {}
            size = prod([digits.stop - digits.start for digits in widened])
            self._table = np.full(size, -1, dtype=np.int32) if size <= _MOST_IN_A_TABLE else None
            for first, states, rows in self.batches:
                self._enter(self._keys(states, rows), first)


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
Targets = Sequence[Variable]  # the names that a block's results are given


class Flow:
    """`wanted` names the program's results. Each piece of `code` follows all that it leads to."""

    def __init__(self, program: Block, wanted: Needs) -> None:
        self.liveness = Liveness(program, wanted)
        self.end, self.rejected = Point(None, dict.fromkeys(wanted)), Point(None, {})
        self.points = [self.end, self.rejected]
        self.code: list[Code] = []
        self.entry = self._cut(program, list(wanted), self.end, wanted)

    def _cut(self, block: Block, names: Targets, onward: Next, live: Needs) -> Code:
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

    def _straight(self, block: Block, names: Targets, onward: Next, live: Needs) -> Code:
        self.code.append(Code(block, names, frozenset(live), [onward]))
        return self.code[-1]

    def _after_a_loop(self, block: Block, names: Targets, onward: Next, live: Needs) -> Code:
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
