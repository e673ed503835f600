"""Partial evaluation: constants, copies, common subexpressions, unrolling and hoisting.

Whatever rolls nothing and cannot fail is moved out to the block in which its inputs are set. So in

    p = 9d10; if highest(p) == 10 then count(p, 1) + d6 else 0

both readings of p come to stand beside p, and share one dealing of it. A branch that is left with
no statements becomes an `if` expression.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from oddsbook.dice.mechanics import operators as ops
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.operators import ARITHMETIC, COMPARISONS, add, apply, of_face, subtract
from oddsbook.dice.mechanics.passes.pool_functions import POOL_FUNCTIONS
from oddsbook.dice.mechanics.program import Block, Expression, Operation, Statement, Variable
from oddsbook.dice.mechanics.refusals import MAX_PASSES
from oddsbook.dice.notation.checks import FEWER_THAN_NONE

MOST_UNROLLED = 20_000  # statements, past which a loop stays a loop
_MOST_FACES = 100
_MOST_JOINED = 100  # passes that each add dice to a pool
_SMALL_FACTOR = 1000


def simplified(program: Block, constants: Mapping[str, int], with_plays: bool = False) -> Block:
    """`with_plays`, nothing is hoisted out of a block that has a choice."""
    return _Simplifier(constants, with_plays).block(program)


@dataclass
class _Level:
    """A block that is being written."""

    floor: int  # the outermost level that its arithmetic may be hoisted to
    statements: list[Statement] = field(default_factory=list)
    known: dict[Expression, Expression] = field(default_factory=dict)


class _Simplifier:
    def __init__(self, constants: Mapping[Variable, int], with_plays: bool) -> None:
        self.with_plays = with_plays
        self.values: dict[Variable, Expression] = dict(constants)  # what each old variable is now
        self.depths: dict[Variable, int] = {}
        self.pools: dict[Expression, Operation] = {}  # how each new pool was made
        self.sums: dict[Expression, tuple[int, Sequence[Expression]]] = {}  # numbered as made
        self.levels: list[_Level] = []
        self.unrolled = 0
        self.source = ir.NOWHERE

    def block(self, block: Block, carried: Sequence[Variable] = ()) -> Block:
        self.depths.update(dict.fromkeys(carried, len(self.levels)))
        is_sealed = self.with_plays and any(one.has_choice for one in block.statements)
        floor = len(self.levels) if is_sealed or not self.levels else self.levels[-1].floor
        self.levels.append(_Level(floor))
        results = self._inline(block)
        return Block(self.levels.pop().statements, results)

    def _inline(self, block: Block) -> list[Expression]:
        for statement in block.statements:
            self.source = statement.source
            self._statement(statement)
        return [self._atom(result) for result in block.results]

    def _atom(self, expression: Expression) -> Expression:
        stem = ir.Pool("dice") if expression == ops.NO_CARDS else "value"
        return self._named(stem, self._expression(expression))

    def _statement(self, statement: Statement) -> None:
        operands = [self._expression(operand) for operand in statement.operands]
        if type(statement) is ir.Let:
            self.values[statement.name] = self._named(statement.name, operands[0])
        elif isinstance(statement, ir.Branch):
            self._branch(statement, self._named("condition", operands[0]))
        elif isinstance(statement, ir.Loop):
            self._loop(statement, list(map(self._atom, statement.operands)))
        elif not (isinstance(statement, ir.Require) and operands[0] == 1):
            blocks = [self.block(block) for block in statement.blocks]
            self._emit(statement, self._renamed(statement.names), operands, blocks)

    def _renamed(self, names: Sequence[Variable]) -> list[Variable]:
        new = list(map(ir.fresh, names))
        self.values.update(zip(names, new, strict=True))
        return new

    def _emit(
        self, old: Statement, names: list[Variable], operands: list[Expression], blocks: list[Block]
    ) -> None:
        new = replace(old, names=names, operands=operands, blocks=blocks)
        self.levels[-1].statements.append(new)
        self.depths.update(dict.fromkeys(names, len(self.levels) - 1))
        if isinstance(old, ir.Sample) and isinstance(operands[0], Operation):
            self.pools[names[0]] = operands[0]

    def _named(self, stem: str, value: Expression) -> Expression:
        """A constant or a variable that has this value."""
        if not isinstance(value, Operation):
            return value
        depth = len(self.levels) - 1
        if not _may_fail(value):
            depth = max(self._depth(value), self.levels[-1].floor)
        level = self.levels[depth]
        if (name := level.known.get(value)) is None:
            name = level.known[value] = ir.fresh(stem)
            level.statements.append(ir.Let([name], [value], self.source))
            self.depths[name] = depth
            if isinstance(name, ir.Pool):
                self.pools[name] = value
            elif value.operator == "+":
                self.sums[name] = len(self.sums), value.operands
        return name

    def _depth(self, value: Expression) -> int:
        """Of the innermost block that sets something which it reads."""
        return max([self.depths.get(name, 0) for name in ir.variables([value])], default=0)

    def _expression(self, expression: Expression) -> Expression:
        if not isinstance(expression, Operation):
            return ir.replaced(expression, self.values)
        operands = [self._expression(operand) for operand in expression.operands]
        operator = expression.operator
        if operator in ARITHMETIC:
            return apply(operator, *operands)
        if operator == "score":
            return self._score(*operands)
        value = ops.rebuilt(expression, operands)
        return self._named(operator, value) if operator in POOL_FUNCTIONS else value

    def _score(self, pool: Expression, worth: Expression) -> Expression:
        """A score adds up over dice, so it is taken of the pools that this was made from."""
        score = Operation("score", (pool, worth))
        for level in self.levels:
            if score in level.known:
                return level.known[score]
        value: Expression = score
        is_a_size = isinstance(worth, int)
        match self.pools.get(pool):
            case _ if worth == 0:
                return 0
            case Operation("join", parts):
                value = add(*[self._score(part, worth) for part in parts])
            case Operation("keep", (whole, 1), "kh") if self._is_one_card(whole):
                value = self._score(whole, worth)
            case Operation("only", (whole, test)):
                value = self._score(whole, apply("if", test, worth, 0))
            case Operation("if", (condition, *sides)):
                value = apply("if", condition, *[self._score(side, worth) for side in sides])
            case Operation("without", (whole, part)) if is_a_size:
                value = add(self._score(whole, worth), apply("neg", self._score(part, worth)))
            case Operation("pool", (number, die)) if is_a_size and not ops.explosion_of(die):
                size = ops.not_negative(self._named("value", number), FEWER_THAN_NONE)
                value = apply("*", self._named("value", size), worth)
            case Operation("draw", (_, number)) if is_a_size:
                value = apply("*", number, worth)
            case Operation("cards", entries) if is_a_size or entries[::3] == entries[1::3]:
                value = add(*[_score_of_cards(worth, *entry) for entry in ir.entries_of(entries)])
        name = self._named("total" if worth == ir.FACE else "count", value)
        if self._depth(name) <= (depth := self._depth(score)):
            self.levels[depth].known[score] = name
        return name

    def _is_one_card(self, pool: Expression) -> bool:
        return ir.operator_of(self.pools.get(pool, 0)) == "cards" and self._score(pool, 1) == 1

    def _branch(self, branch: ir.Branch, condition: Expression) -> None:
        if isinstance(condition, int):
            results = self._inline(branch.blocks[not condition])
            self.values.update(zip(branch.names, results, strict=True))
            return
        sums_before = len(self.sums)
        blocks = [self.block(block) for block in branch.blocks]
        inside = [statement for block in blocks for statement in block.statements]
        if inside and not (branch.sets_a_pool and all(map(_can_be_emptied, inside))):
            self._emit(branch, self._renamed(branch.names), [condition], blocks)
            return
        # Both sides are worked out, and the one that is not taken rolls no dice.
        guards = condition, apply("==", condition, 0)
        sides = [
            self._inline(Block([_emptied(one, guard) for one in block.statements], block.results))
            for block, guard in zip(blocks, guards, strict=True)
        ]
        for name, then, otherwise in zip(branch.names, *sides, strict=True):
            either = self._either(condition, then, otherwise, sums_before)
            self.values[name] = self._named(name, either)

    def _either(
        self, condition: Expression, then: Expression, otherwise: Expression, sums_before: int
    ) -> Expression:
        """`if c then t + 3 else t` is `t + (if c then 3 else 0)`, in which t is only added to."""

        def terms(value: Expression) -> list[Expression]:
            number, parts = self.sums.get(value, (-1, ()))
            return [value] if number < sums_before else [n for one in parts for n in terms(one)]

        if then == otherwise:
            return then
        first, second = Counter(terms(then)), Counter(terms(otherwise))
        if not (both := first & second):
            return apply("if", condition, then, otherwise)
        sides = [add(*(side - both).elements()) for side in (first, second)]
        return add(*both.elements(), apply("if", condition, *sides))

    def _loop(self, loop: ir.Loop, operands: list[Expression]) -> None:
        starts, times = operands[: len(loop.names)], operands[-1]
        if not isinstance(loop, ir.Repeat):
            if (passes := 0 if starts[0] == 0 else self._passes(loop, starts)) is None:
                self._keep(loop, operands)
                return
            loop = ir.Repeat(loop.names, [*loop.starts, times := passes], loop.source, loop.blocks)
        is_a_for = loop.counter in loop.names[:1] and not loop.has_choice
        if is_a_for and (faces := self._faces(starts[0])):
            self._face_by_face(loop, starts, faces)
        elif isinstance(times, int) and self._unrolls(loop, times):
            self.values.update(zip(loop.names, starts, strict=True))
            for _ in range(times):
                self.values.update(zip(loop.names, self._inline(loop.body), strict=True))
        else:
            self._keep(loop, [*starts, times])

    def _keep(self, loop: ir.Loop, operands: list[Expression]) -> None:
        names = self._renamed(loop.names)
        self._emit(loop, names, operands, [self.block(loop.body, names)])

    def _passes(self, loop: ir.Loop, starts: Sequence[Expression]) -> int | None:
        """How many a `while` makes, if it only counts up or down to a known number."""
        lets = {one.name: one.value for one in loop.body.statements if isinstance(one, ir.Let)}

        def defined(value: Expression) -> Expression:
            while isinstance(value, str) and value in lets:
                value = lets[value]
            return ir.replaced(value, self.values) if value in loop.reads else value

        test = defined(loop.body.results[0])
        if starts[0] != 1 or loop.has_choice or ir.operator_of(test) not in ("<", "<=", ">", ">="):
            return None
        counter, end = map(defined, ir.operands_of(test))
        for name, start, following in zip(loop.names, starts, loop.body.results, strict=True):
            match start, end, counter:
                case int(), int(), Operation("+", (first, int(step))) if (
                    defined(first) == name and defined(following) == counter
                ):
                    holds = COMPARISONS[ir.operator_of(test)]
                    passes = range(1, MAX_PASSES + 1)
                    return next((n for n in passes if not holds(start + n * step, end)), None)
        return None

    def _faces(self, pool: Expression) -> set[int] | None:
        """Those that a pool can show, if they are plain to see and few."""
        match self.pools.get(pool):
            case Operation("pool", (_, Operation("faces", entries))) | Operation("cards", entries):
                if not all(isinstance(end, int) for end in entries[::3] + entries[1::3]):
                    return None
                ends = [(a, b + 1) for a, b, _ in ir.entries_of(cast("Sequence[int]", entries))]
                is_small = sum(stop - start for start, stop in ends) <= _MOST_FACES
                return {face for pair in ends for face in range(*pair)} if is_small else None
            case Operation("join" | "only" | "keep" | "draw" | "cancel" | "without", operands):
                parts = [self._faces(part) for part in operands if isinstance(part, ir.Pool)]
                return None if None in parts else set().union(*filter(None, parts))
        return None

    def _face_by_face(self, loop: ir.Repeat, starts: list[Expression], faces: set[int]) -> None:
        """`for` over a pool repeats its body for each face's dice, so the pool is not listed."""
        (counter, *names), (pool, *values) = loop.names, starts
        body = Block(loop.body.statements, loop.body.results[1:])
        for face in sorted(faces, reverse=True):
            times = self._score(pool, apply("==", ir.FACE, face))
            self.values[counter] = self._named(counter, Operation("cards", (face, face, 1)))
            self._keep(ir.Repeat(names, [], loop.source, [body]), [*values, times])
            values = [self.values[name] for name in names]

    def _unrolls(self, loop: ir.Repeat, times: int) -> bool:
        """A `for` may read a pool face by face, and dice that a loop only adds are dealt once."""
        if times in (0, 1):
            return True
        body = list(ir.statements_in(loop.body))
        size = times * (len(body) + len(loop.names))
        if not 0 < times <= MAX_PASSES or self.unrolled + size > MOST_UNROLLED or loop.has_choice:
            return False
        makes = {ir.operator_of(one.value) for one in body if one.sets_a_pool and one.operands}
        only_gains = makes <= {"", "pool", "join"} and not any(one.blocks for one in body)
        is_one_pool = loop.sets_a_pool and only_gains and times <= _MOST_JOINED
        if loop.counter in loop.names or is_one_pool:
            self.unrolled += size
            return True
        return False


def _score_of_cards(
    worth: Expression, first: Expression, last: Expression, copies: Expression
) -> Expression:
    faces = 1 if first == last else add(subtract(last, first), 1)
    return apply("*", of_face(worth, first), faces, copies)


def _may_fail(value: Expression) -> bool:
    """A product may pass the limit on numbers, unless it is of one number and small factors."""

    def is_large(factor: Expression) -> bool:
        is_a_condition = ir.operator_of(factor) in COMPARISONS
        return abs(factor) > _SMALL_FACTOR if isinstance(factor, int) else not is_a_condition

    if ir.operator_of(value) not in ARITHMETIC:
        return ir.operator_of(value) == "check"
    products = (one.operands for one in ir.operations([value]) if one.operator == "*")
    return any(sum(map(is_large, factors)) > 1 for factors in products)


def _can_be_emptied(statement: Statement) -> bool:
    if isinstance(statement, ir.Let):
        return not _may_fail(statement.value)
    return isinstance(statement, ir.Sample) and ir.operator_of(statement.value) == "pool"


def _emptied(statement: Statement, guard: Expression) -> Statement:
    match statement:
        case ir.Sample(operands=[Operation("pool", (number, die))]):
            return statement.with_value(Operation("pool", (apply("if", guard, number, 0), die)))
    return statement
