"""Leaves some rolls unmade, so that they are added up as polynomials and not state by state.

Independent rolls that meet in one expression become one roll: `a = 500d6; b = 500d6; a + b`.

An endless roll has too many totals to be states, so it is clamped to the range that the rule tells
apart. Where there is none, the roll must be read only once, and it is deferred: it travels as a
whole distribution, to the result or to a place that does bound it.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import chain, compress, filterfalse, islice
from math import inf, isinf

from oddsbook.dice.mechanics import operators as ops
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.operators import ARITHMETIC, COMPARISONS, add
from oddsbook.dice.mechanics.passes.bounds import EVERYTHING, NOTHING, Bounds, Interval, Ranges
from oddsbook.dice.mechanics.passes.liveness import Liveness
from oddsbook.dice.mechanics.program import Block, Expression, Operation, Statement, Variable

_MOST_MERGED = 100  # operations in one roll, which keeps it far from the limit on recursion


def deferred(program: Block, bounds: Bounds, gives_a_roll: bool) -> Block:
    """The program's one result may be left as a roll if it `gives_a_roll`."""
    uses, endless = _uses(program), _endless_variables(program)
    ranges = Ranges(bounds).found() if endless else {}

    def needs_no_end(name: Variable) -> bool:
        ends = zip(ranges.get(name, NOTHING), bounds.of(name), strict=True)
        return any(isinf(needed) and needed == possible for needed, possible in ends)

    if unbounded := set(filter(needs_no_end, endless)):
        unbounded -= _seen_by_a_player(program) | _already_numbers(program)
    deferring = _deferrable(program, {name for name in unbounded if uses[name] == 1}, gives_a_roll)
    rewriter = _Rewriter(uses, ranges, deferring, set(program.reads))
    return rewriter.block(program, [gives_a_roll] * len(program.results), True)


def _uses(block: Block) -> Counter[Variable]:
    """The most times that each variable is read on one path. A loop may read it any number."""
    uses = Counter(ir.variables(block.results))
    for statement in reversed(block.statements):
        uses.update(ir.variables(statement.operands))
        if isinstance(statement, ir.Branch):
            uses.update(_uses(statement.blocks[0]) | _uses(statement.blocks[1]))
        elif statement.blocks:
            for name, times in _uses(statement.body).items():
                if name in statement.names:  # it is read either by the next pass or after the loop
                    uses[name] = max(uses[name], times)
                else:
                    uses[name] += times + (name in statement.reads)
    return uses


def _endless_variables(program: Block) -> set[Variable]:
    """Those that an exploding roll or a loop's reward reaches."""
    samples = [one for one in ir.statements_in(program) if isinstance(one, ir.Sample)]
    found = {one.name for one in samples if ops.may_explode(one.value)}
    found |= {one.earned for one in ir.statements_in(program) if isinstance(one, ir.RewardedWhile)}
    return ir.reached(program, _is_not_compared, found) if found else found


def _is_not_compared(value: Expression, endless: set[Variable]) -> bool:
    """Whether it has an endless variable outside any comparison."""
    operands = () if ir.operator_of(value) in COMPARISONS else ir.operands_of(value)
    return value in endless or any(_is_not_compared(one, endless) for one in operands)


def _seen_by_a_player(program: Block) -> set[Variable]:
    """The variables that are live at a choice."""
    before = Liveness(program, dict.fromkeys(ir.numbered(program.results))).before
    return {name for one, needs in before.items() if isinstance(one, ir.Choose) for name in needs}


def _already_numbers(program: Block) -> set[Variable]:
    """The variables whose statements can give nothing but a number."""
    found: set[Variable] = set()
    for one in ir.statements_in(program):
        operators = set(map(ir.operator_of, one.operands))
        has_a_number = ops.deal_of(one) or operators & {"card", "check"}
        if isinstance(one, ir.RewardedWhile):
            found |= {one.reward, one.earned}
        elif has_a_number or not isinstance(one, ir.Let | ir.Sample | ir.Branch | ir.Loop):
            found.update(one.names)
    return found


def _deferrable(program: Block, candidates: set[Variable], gives_a_roll: bool) -> set[Variable]:
    """Those whose one reader can take a roll: arithmetic, a number of dice, or another of them."""
    size = inf
    while 0 < len(candidates) < size:
        size = len(candidates)
        refused = [] if gives_a_roll else ir.variables(program.results)
        for statement in ir.statements_in(program):
            if isinstance(statement, ir.Let | ir.Sample):
                refused += _needed_as_numbers(statement.value)
                continue
            carried = len(statement.starts) if isinstance(statement, ir.Loop) else 0
            refused += ir.variables(statement.operands[carried:])
            if isinstance(statement, ir.DeferredSubprogram):
                continue
            for position, name in enumerate(statement.names):
                if name not in candidates or not isinstance(statement, ir.Branch | ir.Loop):
                    refused += ir.variables(ir.inputs_of(statement, position))
        candidates = candidates.difference(refused)
    return candidates


def _needed_as_numbers(value: Expression) -> list[Variable]:
    match value:
        case Operation(operator, operands) if operator in ARITHMETIC:
            return [name for operand in operands for name in _needed_as_numbers(operand)]
        case Operation("dice", (number, *others)) | Operation("repeated", [*others, number]):
            return _needed_as_numbers(number) + ir.variables(others)
        case Operation("kept", operands, tuple(keeps)):
            fixed, dice = operands[: 2 + len(keeps)], operands[2 + len(keeps) :]
            pairs = zip(dice[::2], dice[1::2], strict=True)
            return ir.variables([*fixed, *chain(*[pair for pair in pairs if pair[0] != 1])])
        case Operation("totals", operands, tuple(modifiers)):
            return ir.variables(operands[len(operands) - len(modifiers) :])
        case Operation(_, operands):
            return ir.variables(operands)
    return []


@dataclass
class _Rewriter:
    uses: Counter[Variable]
    ranges: dict[Variable, Interval]
    deferring: set[Variable]
    parameters: set[Variable]

    def __post_init__(self) -> None:
        self.resumed = {name: Operation("resume", (name,)) for name in self.deferring}
        self.source = ir.NOWHERE
        self.written: dict[Statement, None] = {}  # of the block at hand, in order
        self.rolls: dict[Variable, Statement] = {}  # of those, what may yet join its one reader

    def block(
        self, block: Block, are_deferred: Iterable[bool], gives_a_roll: bool = False
    ) -> Block:
        """The result of a block that `gives_a_roll` is a roll. Another hands on deferred rolls."""
        outer, self.written, self.rolls = (self.written, self.rolls), {}, {}
        for statement in block.statements:
            self.source = statement.source
            is_simple = isinstance(statement, ir.Let | ir.Sample)
            self._emit(self._simple(statement) if is_simple else self._with_blocks(statement))
            if statement.has_choice:  # the player has seen them
                self.rolls.clear()
        results: list[Expression] = []
        for result, is_deferred in zip(block.results, are_deferred, strict=False):
            if is_deferred and gives_a_roll:
                if result in self.rolls and len(self.written) == 1:
                    result = self.written.popitem()[0].value
                result = ir.replaced(result, self.resumed) if result in self.deferring else result
            elif is_deferred:
                result = self._as_deferred(result)
            results.append(result)
        statements, (self.written, self.rolls) = list(self.written), outer
        return Block(statements, results)

    def _emit(self, statement: Statement) -> None:
        self.written[statement] = None
        if isinstance(statement, ir.Sample) and self._can_move(statement):
            self.rolls[statement.name] = statement

    def _can_move(self, roll: ir.Sample) -> bool:
        is_small = not any(islice(ir.operations(roll.operands), _MOST_MERGED, None))
        is_dealt = ops.deal_of(roll) or ir.operator_of(roll.value) == "card"
        return self.uses[roll.name] == 1 and roll.within == EVERYTHING and is_small and not is_dealt

    def _sample(self, roll: Expression) -> Variable:
        self._emit(ir.Sample([name := ir.fresh("roll")], [roll], self.source))
        return name

    def _as_deferred(self, value: Expression) -> Expression:
        if value not in self.deferring:
            roll, value = Operation("defer", (value,)), ir.fresh("roll")
            self._emit(ir.Let([value], [roll], self.source))
        return value

    def _simple(self, statement: Statement) -> Statement:
        name, value = statement.name, ir.replaced(statement.value, self.resumed)
        if name in self.deferring:
            return ir.Let([name], [Operation("defer", (value,))], self.source)
        terms = ir.operands_of(value) if ir.operator_of(value) == "+" else ()
        is_whole = isinstance(statement, ir.Let) and self.ranges.get(name) == EVERYTHING
        if is_whole and any(map(ops.is_a_roll, terms)):
            # What it is added to stays outside the roll, where it may be a reward.
            roll = self._sample(add(*filter(ops.is_a_roll, terms)))
            return statement.with_value(add(roll, *filterfalse(ops.is_a_roll, terms)))
        if value != statement.value or isinstance(statement, ir.Sample):
            numbers = _needed_as_numbers(value)
            own = self._mergeable([one for one in ir.reads(value) if one not in numbers])
        elif not (own := self._mergeable(statement.reads)):
            return statement
        elif len(own) < len(statement.reads) or _needed_as_numbers(value):
            return statement.with_value(self._with_terms_merged(value, own))
        value = self._merged(value, own)
        within = self.ranges.get(name, EVERYTHING) if ops.may_be_endless(value) else EVERYTHING
        return ir.Sample([name], [value], self.source, within=within)

    def _mergeable(self, names: Iterable[Variable]) -> set[Variable]:
        """Rolls that depend on different variables stay apart, or all of those would be kept."""
        own = {n: self.rolls[n].reads.keys() - self.parameters for n in names if n in self.rolls}
        widest = max(own.values(), key=len, default=set())
        return {name for name, read in own.items() if read <= widest}

    def _merged(self, value: Expression, rolls: Collection[Variable]) -> Expression:
        for name in rolls:
            del self.written[self.rolls[name]]
        value = ir.replaced(value, {name: self.rolls[name].value for name in rolls})
        return add(*ir.terms_of(value))

    def _with_terms_merged(self, value: Expression, rolls: set[Variable]) -> Expression:
        """In x + 20d6 + 40d8, the dice are one roll."""
        if not isinstance(value, Operation) or value.operator not in ARITHMETIC:
            return value
        terms = ir.terms_of(value)
        free = [t for t in terms if set(ir.reads(t)) <= rolls and not _needed_as_numbers(t)]
        if len(own := ir.reads(*free)) < 2:
            parts = [self._with_terms_merged(one, rolls) for one in value.operands]
            return value._replace(operands=tuple(parts))
        roll = self._sample(self._merged(add(*free), own))
        return add(roll, *[term for term in terms if term not in free])

    def _with_blocks(self, statement: Statement) -> Statement:
        if isinstance(statement, ir.DeferredSubprogram):
            return replace(statement, blocks=[self.block(statement.body, [True], True)])
        are_deferred = [name in self.deferring for name in statement.names]
        operands = list(statement.operands)
        if isinstance(statement, ir.Loop):
            for position in compress(range(len(statement.starts)), are_deferred):
                operands[position] = self._as_deferred(operands[position])
        blocks = [self.block(block, are_deferred) for block in statement.blocks]
        return replace(statement, operands=operands, blocks=blocks) if blocks else statement
