"""How far each variable has to be told apart, by a backward analysis.

After `a = d6!; (a == 1) + (a >= 8)`, all totals from 9 up are alike. So the roll can be clamped
there, though it has no last total.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import inf, isinf

from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.operators import COMPARISONS, apply, is_an_argument, of_face
from oddsbook.dice.mechanics.passes.bounds import (
    EVERYTHING,
    NOTHING,
    Bounds,
    Interval,
    hull,
    widened,
)
from oddsbook.dice.mechanics.program import Block, Expression, Operation, Statement, Variable

_DEFINITIONS_FOLLOWED = 3
_PASSES_TO_SETTLE = 3  # after which a range that still moves is taken to be moved by a loop


class Ranges:
    """For each variable, a range to which it can be clamped without changing any result."""

    def __init__(self, bounds: Bounds) -> None:
        self.bounds = bounds
        self.ranges: dict[Variable, Interval] = {}
        self.passes = 0
        self.facts: list[tuple[Expression, bool]] = []  # each condition in force, and if it holds

    def of(self, program: Block) -> dict[Variable, Interval]:
        lets = (one for one in ir.statements_in(program) if isinstance(one, ir.Let))
        self.lets = {one.name: one.value for one in lets if is_an_argument(one.value)}
        before = None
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
        passes_on = isinstance(
            statement, ir.Let | ir.Sample | ir.Branch | ir.Loop | ir.DeferredSubprogram
        )
        wanted = [self.ranges.get(n, NOTHING) if passes_on else EVERYTHING for n in statement.names]
        passed = int(
            isinstance(statement, ir.Let | ir.Sample)
        )  # the operands that become its names
        passed = len(statement.starts) if isinstance(statement, ir.Loop) else passed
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
