"""Interval analysis, forwards and backwards. Labels are no part of an interval.

`Bounds` finds the least and the most that each variable can be, which gives the faces of a pool
whose dice depend on other rolls. `Ranges` finds how far each has to be told apart. After
`a = d6!; (a == 1) + (a >= 8)`, all totals from 9 up are alike, so `deferring` can clamp the roll
there, though it has no last total.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, reduce
from math import inf, isinf

from oddsbook.dice.endless import EndlessWays
from oddsbook.dice.mechanics import operators as ops
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.operators import COMPARISONS, apply, of_face
from oddsbook.dice.mechanics.program import Block, Expression, Operation, Statement, Variable
from oddsbook.dice.mechanics.refusals import NO_POOL
from oddsbook.dice.mechanics.rolls import Roller
from oddsbook.dice.notation.checks import check_dice
from oddsbook.dice.notation.tree import Clamping, Counting, Keeping
from oddsbook.errors import InputError

Interval = tuple[float, float]

EVERYTHING: Interval = -inf, inf
NOTHING: Interval = inf, -inf
ASSUMED_FACES = 100  # how far a face is taken to go where nothing bounds it. The dealing checks it
_MOST_PASSES_FOLLOWED = 50
_DEFINITIONS_FOLLOWED = 3
_PASSES_TO_SETTLE = 3  # after which a range that still moves is taken to be moved by a loop


def hull(*intervals: Interval) -> Interval:
    return min([low for low, _ in intervals]), max([high for _, high in intervals])


def widened(old: Interval, new: Interval) -> Interval:
    """An end that has moved goes to infinity, so that the analysis of a loop comes to a stop."""
    if old == NOTHING:
        return new
    return -inf if new[0] < old[0] else old[0], inf if new[1] > old[1] else old[1]


class Bounds:
    def __init__(
        self, program: Block, parameters: Mapping[Variable, Interval], labels: int, roller: Roller
    ) -> None:
        self.program, self.parameters, self.roller = program, parameters, roller
        self.labels = frozenset(range(ir.LABEL + 1, ir.LABEL + labels + 1))

    def of_program(self, program: Block) -> "Bounds":
        return Bounds(program, self.parameters, len(self.labels), self.roller)

    @cached_property
    def explodes(self) -> bool:
        statements = ir.statements_in(self.program)
        return any(ops.may_explode(value) for one in statements for value in one.operands)

    @cached_property
    def _known(self) -> dict[Variable, Interval]:
        """Whatever a loop keeps moving is widened to infinity, and narrowed once at the end."""
        known = vars(self)["_known"] = dict(self.parameters)  # cached now, as `of` will read it
        while True:
            before = dict(known)
            self._block(self.program, widen=True)
            if known == before:
                self._block(self.program, widen=False)
                self._block(self.program, widen=False)
                return known

    def _block(self, block: Block, widen: bool) -> None:
        for statement in block.statements:
            if isinstance(statement, ir.Loop):
                self._loop(statement, widen)
                continue
            for inner in statement.blocks:
                self._block(inner, widen)
            for position, name in enumerate(statement.names):
                self._known[name] = self._of_inputs(statement, position)

    def _of_inputs(self, statement: Statement, position: int) -> Interval:
        inputs = ir.inputs_of(statement, position)
        return hull(*map(self.of, inputs)) if inputs else EVERYTHING

    def _loop(self, loop: ir.Loop, widen: bool) -> None:
        """A short `repeat` with no loop inside it is followed pass by pass, with no widening."""
        known, most = self._known, self.of(loop.times)[1] if isinstance(loop, ir.Repeat) else inf
        is_nested = any(isinstance(one, ir.Loop) for one in ir.statements_in(loop.body))
        if most > _MOST_PASSES_FOLLOWED or is_nested:
            for position, name in enumerate(loop.names):
                new = self._of_inputs(loop, position)
                known[name] = widened(known.get(name, NOTHING), new) if widen else new
            self._block(loop.body, widen)
            return
        known.update(zip(loop.names, list(map(self.of, loop.starts)), strict=True))
        for _ in range(int(max(most, 1))):
            self._block(loop.body, widen=False)
            following = zip(loop.names, loop.body.results, strict=True)
            known.update({name: hull(self.of(name), self.of(n)) for name, n in following})

    def of(self, expression: Expression) -> Interval:
        if isinstance(expression, int):
            return NOTHING if expression > ir.LABEL else (expression, expression)
        if isinstance(expression, str):
            return self._known.get(expression, NOTHING)
        operator = expression.operator
        if operator in COMPARISONS:
            return 0, 1
        parts = list(map(self.of, expression.operands))
        if operator == "if":
            return hull(*parts[1:])
        if operator in ("check", "defer", "resume"):
            return parts[0]
        if operator == "guess":
            return hull(*parts)
        if operator == "faces":
            return hull(*parts[::3], *parts[1::3])
        if operator in _OF_INTERVALS:
            return NOTHING if NOTHING in parts else _OF_INTERVALS[operator](parts)
        return self._of_roll(expression, parts)

    def _of_roll(self, roll: Operation, parts: Sequence[Interval]) -> Interval:
        match roll:
            case Operation("plain"):
                ways = self.roller.ways(roll)
                if not isinstance(ways, EndlessWays):
                    return min(ways), max(ways)
                return -inf if ways.falls else min(ways.head), inf if ways.rises else max(ways.head)
            case Operation("deal" | "deal_cards"):
                return 0, parts[0][1]
            case Operation("card"):
                return 0, len(parts)
            case Operation("explosions"):
                return 0, inf
            case Operation("repeated"):
                return _product(parts)
            case Operation("scored", (die, worth)) if not ops.may_be_endless(die):
                return self.of(worth)
            case Operation("dice"):
                return self._of_dice(roll, parts)
        return EVERYTHING

    def _of_dice(self, dice: Operation, parts: Sequence[Interval]) -> Interval:
        number, die, *numbers = parts
        for modifier, bound in zip(ops.modifiers_of(dice), numbers, strict=True):
            if isinstance(modifier, Clamping):
                die = hull(die, bound)
            elif isinstance(modifier, Counting):
                die = 0, 1
            elif isinstance(modifier, Keeping):
                number = hull(number, (0, 0))
        return _product([hull(number, (1, inf)) if ops.may_be_endless(dice) else number, die])

    def faces_of(self, die: Expression) -> frozenset[int]:
        """Every face that a die, or some `cards`, may show."""
        if ir.operator_of(die) in ("cards", "faces"):
            entries = ir.operands_of(die)
            return frozenset().union(*map(self._between, entries[::3], entries[1::3]))
        if not ir.reads(die):
            ending, exploding = self.roller.split(die)
            return frozenset([*ending, *exploding])
        if ops.explosion_of(die):
            raise InputError(NO_POOL)
        return self._between(die, die)

    def exploding_faces(self, die: Expression) -> frozenset[int]:
        return frozenset(self.roller.split(die)[1] if ops.explosion_of(die) else ())

    def _between(self, first: Expression, last: Expression) -> frozenset[int]:
        if isinstance(first, int) and first == last:
            return frozenset([first])
        low, high = self.of(first)[0], self.of(last)[1]
        labels = self.labels if first == last else frozenset()
        if low > high:
            return labels or frozenset([0])
        low = min(high, 0) - ASSUMED_FACES if isinf(low) else low
        high = max(low, 0) + ASSUMED_FACES if isinf(high) else high
        check_dice(1, int(high - low) + 1)
        return labels.union(range(int(low), int(high) + 1))


def _product(parts: Sequence[Interval]) -> Interval:
    def times(first: Interval, second: Interval) -> Interval:
        ends = [a * b if a and b else 0 for a in first for b in second]
        return min(ends), max(ends)

    return NOTHING if NOTHING in parts else reduce(times, parts)


def _quotient(parts: Sequence[Interval]) -> Interval:
    (low, high), (least, most) = parts
    if least == most and least:
        ends = [end * least if isinf(end) else end // least for end in (low, high)]
        return min(ends), max(ends)
    return (0, high) if low >= 0 and least >= 0 else (-max(-low, high), max(-low, high))


_OF_INTERVALS: dict[str, Callable[[Sequence[Interval]], Interval]] = {
    "+": lambda parts: (sum(low for low, _ in parts), sum(high for _, high in parts)),
    "neg": lambda parts: (-parts[0][1], -parts[0][0]),
    "abs": lambda parts: (0, max(-parts[0][0], parts[0][1])),
    "*": _product,
    "/": _quotient,
    "%": lambda parts: hull((0, 0), parts[1]),
    "max": lambda parts: (max(low for low, _ in parts), max(high for _, high in parts)),
    "min": lambda parts: (min(low for low, _ in parts), min(high for _, high in parts)),
}


class Ranges:
    """For each variable, a range to which it can be clamped without changing any result."""

    def __init__(self, bounds: Bounds) -> None:
        self.bounds = bounds
        lets = (one for one in ir.statements_in(bounds.program) if isinstance(one, ir.Let))
        self.lets = {one.name: one.value for one in lets if ops.is_an_argument(one.value)}
        self.ranges: dict[Variable, Interval] = {}
        self.passes = 0
        self.facts: list[tuple[Expression, bool]] = []  # each condition in force, and if it holds

    def found(self) -> dict[Variable, Interval]:
        program, before = self.bounds.program, None
        while before != self.ranges:
            before, self.passes = dict(self.ranges), self.passes + 1
            self._block(program, [EVERYTHING] * len(program.results))
        return self.ranges

    def _block(self, block: Block, wanted: Sequence[Interval]) -> None:
        outer = self.facts
        required = [one.value for one in block.statements if isinstance(one, ir.Require)]
        self.facts = outer + [(condition, True) for condition in required]
        for result, its_range in zip(block.results, wanted, strict=False):
            self._need(result, its_range)
        for statement in reversed(block.statements):
            if isinstance(statement, ir.Require):
                self.facts.pop()
            self._statement(statement)
        self.facts = outer

    def _statement(self, statement: Statement) -> None:
        if isinstance(statement, ir.While):
            self._need_all(statement.names[:1])
        if isinstance(statement, ir.RewardedWhile):
            self._need_all([statement.reward])
        is_simple = isinstance(statement, ir.Let | ir.Sample)
        passes_on = is_simple or isinstance(statement, ir.Branch | ir.Loop | ir.DeferredSubprogram)
        wanted = [self.ranges.get(n, NOTHING) if passes_on else EVERYTHING for n in statement.names]
        passed = len(statement.starts) if isinstance(statement, ir.Loop) else int(is_simple)
        for value, its_range in zip(statement.operands[:passed], wanted, strict=False):
            self._need(value, its_range)
        self._need_all(statement.operands[passed:])
        for holds, inner in zip((True, False), statement.blocks, strict=False):
            with self._given(statement.value if isinstance(statement, ir.Branch) else 1, holds):
                self._block(inner, wanted)

    @contextmanager
    def _given(self, condition: Expression, holds: bool) -> Iterator[None]:
        self.facts.append((condition, holds))
        yield
        self.facts.pop()

    def _bounds_here(self, name: Variable) -> Interval:
        """Where `x > 2` has failed, x may as well be min(x, 2)."""
        value = self._written_out(name)
        waiting = [(self._written_out(condition), holds) for condition, holds in self.facts]
        for condition, holds in waiting:
            match condition:
                case Operation("min" | "max" as operator, parts) if holds == (operator == "min"):
                    waiting += [(part, holds) for part in parts]
                case Operation(operator, sides) if operator in COMPARISONS:
                    for side, other, sign in zip(sides, sides[::-1], (1, -1), strict=True):
                        least, most = self.bounds.of(other)
                        if COMPARISONS[operator](sign, 0) != holds and abs(most) < inf:
                            value = _with_part(value, side, apply("min", side, int(most)))
                        if COMPARISONS[operator](-sign, 0) != holds and abs(least) < inf:
                            value = _with_part(value, side, apply("max", side, int(least)))
        return self.bounds.of(value)

    def _written_out(self, value: Expression) -> Expression:
        for _ in range(_DEFINITIONS_FOLLOWED):
            value = ir.replaced(value, self.lets)
        return value

    def _need_all(self, values: Iterable[Expression]) -> None:
        for value in values:
            self._need(value, EVERYTHING)

    def _need(self, value: Expression, wanted: Interval) -> None:
        if isinstance(value, int) or wanted == NOTHING:
            return
        if isinstance(value, str):
            old = self.ranges.get(value, NOTHING)
            least, most = self._bounds_here(value) if self.facts else NOTHING
            if least <= most:
                low, high = wanted
                wanted = min(max(low, least - 1), high), max(min(high, most + 1), low)
            self.ranges[value] = (widened if self.passes > _PASSES_TO_SETTLE else hull)(old, wanted)
            return
        if value.operator == "scored":  # whose FACE is any of its die's
            die, worth = value.operands
            self._need_all([of_face(worth, die), die])
            return
        if value.operator == "if":
            condition, *sides = value.operands
            self._need_all([condition])
            for holds, side in zip((True, False), sides, strict=True):
                with self._given(condition, holds):
                    self._need(side, wanted)
            return
        for operand, own in zip(value.operands, self._of_operands(value, *wanted), strict=True):
            self._need(operand, own)

    def _of_operands(self, value: Operation, low: float, high: float) -> Sequence[Interval]:
        operator, operands = value.operator, value.operands
        parts = [(0, 0) if one == NOTHING else one for one in map(self.bounds.of, operands)]
        others = [parts[:n] + parts[n + 1 :] for n in range(len(parts))]
        match operator, operands:
            case _ if operator in COMPARISONS:
                return [(least - 1, most + 1) for ((least, most),) in others]
            case "+", _:
                return [
                    (low - sum(most for _, most in rest), high - sum(least for least, _ in rest))
                    for rest in others
                ]
            case "min", _:
                return [(low, min(high, *[most for _, most in rest])) for rest in others]
            case "max", _:
                return [(max(low, *[least for least, _ in rest]), high) for rest in others]
            case "neg", _:
                return [(-high, -low)]
            case "abs", _:
                return [(-abs(high), abs(high))]
            case "*", (_, int(factor)) if factor:
                ends = [end * factor if isinf(end) else end // factor for end in (low, high)]
                return [(min(ends) - 1, max(ends) + 1), EVERYTHING]
            case "*" | "repeated", _ if all(least >= 0 for least, _ in parts):
                reach = -inf, max(high, 0) + 1
                return [reach] * len(operands) if operator == "*" else [reach, EVERYTHING]
            case "*", _:  # no factor but 0 brings a number nearer to 0
                far = max(abs(low), abs(high)) + 1
                return [(-far, far)] * len(operands)
            case "/", (_, int(divisor)) if divisor:
                ends = [(low - 1) * divisor, (high + 1) * divisor]
                return [(min(ends), max(ends)), EVERYTHING]
            case "check" | "resume", _:
                return [(low, high), *[EVERYTHING] * (len(operands) - 1)]
        return [EVERYTHING] * len(operands)


def _with_part(value: Expression, old: Expression, new: Expression) -> Expression:
    if value == old and not isinstance(old, int):
        return new
    if not isinstance(value, Operation):
        return value
    return value._replace(operands=tuple([_with_part(one, old, new) for one in value.operands]))
