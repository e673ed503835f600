"""Which variables the rest of a program needs, and whether it only adds them to its result."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.operators import deal_of
from oddsbook.dice.mechanics.program import Block, Expression, Operation, Statement, Variable
from oddsbook.dice.notation.checks import MAX_RESULT

# For each live variable, how many times it is added to the result, or None if it matters otherwise.
# In `n + 2 * m + (if a > 3 then 5 else 0)` these are 1 for n, 2 for m and None for a.
Needs = dict[Variable, int | None]

# A `while` may never end, and a choice may have no option.
_NEVER_DEAD = frozenset([ir.Require, ir.Confirm, ir.While, ir.Choose])


def without_dead_code(program: Block) -> Block:
    """Mark and sweep. Every step of a deal is kept, as its ways are right only together."""
    inputs: dict[Variable, tuple[Statement, int]] = {}
    kept: set[int] = set()
    waiting = ir.variables(program.results)

    def keep(statement: Statement) -> None:
        if id(statement) not in kept:
            kept.add(id(statement))
            waiting.extend(ir.variables(_shared_operands(statement)))
            if isinstance(statement, ir.While):
                waiting.append(statement.name)

    for statement in ir.statements_in(program):
        for position, name in enumerate(statement.names):
            inputs[name] = statement, position
        if type(statement) is not ir.Let and (deal_of(statement) or statement.kinds & _NEVER_DEAD):
            keep(statement)
    live: set[Variable] = set()
    while waiting:
        if (name := waiting.pop()) not in live and name in inputs:
            live.add(name)
            statement, position = inputs[name]
            keep(statement)
            if isinstance(statement, ir.Branch | ir.Loop):
                waiting += ir.variables(ir.inputs_of(statement, position))

    def swept(block: Block, positions: Iterable[int] | None = None) -> Block:
        statements = [sweep(one) for one in block.statements if id(one) in kept]
        results = block.results if positions is None else [block.results[n] for n in positions]
        return Block(statements, results)

    def sweep(statement: Statement) -> Statement:
        if not isinstance(statement, ir.Branch | ir.Loop):
            return statement.with_blocks(swept)
        positions = [n for n, name in enumerate(statement.names) if name in live]
        starts = [statement.operands[n] for n in positions if isinstance(statement, ir.Loop)]
        names, operands = [statement.names[n] for n in positions], _shared_operands(statement)
        blocks = [swept(block, positions) for block in statement.blocks]
        return replace(statement, names=names, operands=[*starts, *operands], blocks=blocks)

    return swept(program)


def _shared_operands(statement: Statement) -> Sequence[Expression]:
    """What a statement needs for any of its names."""
    if isinstance(statement, ir.Loop):
        return statement.operands[len(statement.starts) :]
    if isinstance(statement, ir.Branch):
        return statement.operands
    return [*statement.operands, *[one for block in statement.blocks for one in block.results]]


class Liveness:
    """A backward analysis. `wanted` names each of the program's results, and says how it counts."""

    def __init__(self, program: Block, wanted: Needs) -> None:
        self.before: dict[Statement, Needs] = {}
        self.after: dict[Statement, Needs] = {}
        self.at_head: dict[Statement, Needs] = {}  # of a loop, before its test
        self.at_start: dict[Block, Needs] = {}
        self.needs = self._of_block(program, list(wanted), wanted)  # from outside the program

    def _of_block(self, block: Block, names: Sequence[Variable], after: Needs) -> Needs:
        """Its results will be given these names."""
        needs = assigned(names, block.results, after)
        for statement in reversed(block.statements):
            self.after[statement] = needs
            needs = self.before[statement] = self._of_statement(statement, needs)
        self.at_start[block] = needs
        return needs

    def _of_statement(self, statement: Statement, after: Needs) -> Needs:
        if isinstance(statement, ir.Let):
            return assigned(statement.names, statement.operands, after)
        if isinstance(statement, ir.Branch):
            sides = [self._of_block(side, statement.names, after) for side in statement.blocks]
            return _either(*sides) | ir.reads(statement.value)
        if isinstance(statement, ir.Loop) and len(statement.names) == len(statement.starts):
            needs = assigned(statement.names, statement.starts, self._of_loop(statement, after))
            times = [statement.times] if isinstance(statement, ir.Repeat) else []
            return needs | ir.reads(*times)
        others = {name: times for name, times in after.items() if name not in statement.names}
        return others | statement.reads

    def _of_loop(self, loop: ir.Loop, after: Needs) -> Needs:
        tested: Needs = {loop.name: None} if isinstance(loop, ir.While) else {}
        head = _either(self.at_head.get(loop, after), after) | tested
        while (wider := _either(head, self._of_block(loop.body, loop.names, head))) != head:
            head = wider
        self.at_head[loop] = head
        return head


def assigned(names: Sequence[Variable], values: Sequence[Expression], after: Needs) -> Needs:
    """What is needed before the names are given these values."""
    needs = dict(after)
    pairs = zip(names, values, strict=True)
    for value, times in [(value, needs.pop(name)) for name, value in pairs if name in needs]:
        _add(value, times, needs)
    return needs


def state_of(needs: Needs) -> list[Variable]:
    """The variables that are not just added to the result."""
    return [name for name, times in needs.items() if times is None]


def _add(value: Expression, times: int | None, needs: Needs) -> None:
    if isinstance(value, int):
        return
    if times is None or isinstance(value, str):
        for name in ir.variables([value]):
            so_far = needs.get(name, 0)
            needs[name] = None if times is None or so_far is None else so_far + times
        return
    match value:
        case Operation("+", terms):
            for term in terms:
                _add(term, times, needs)
        case Operation("neg", (term,)):
            _add(term, -times, needs)
        case Operation("*", (term, int(factor))) if abs(times * factor) <= MAX_RESULT:
            _add(term, times * factor, needs)
        case Operation("if", (condition, *sides)):
            of_sides: list[Needs] = [{}, {}]
            for side, own in zip(sides, of_sides, strict=True):
                _add(side, times, own)
            _add(condition, None, needs)
            for name, shared in _either(*of_sides).items():
                _add(name, shared, needs)
        case _:
            _add(value, None, needs)


def _either(first: Mapping[Variable, int | None], second: Mapping[Variable, int | None]) -> Needs:
    """A variable is only added if it is added just as often on both paths."""
    return {
        name: first.get(name, 0) if first.get(name, 0) == second.get(name, 0) else None
        for name in (*first, *second)
    }
