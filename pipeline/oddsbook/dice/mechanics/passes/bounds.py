"""Interval analysis: the least and the most that each variable can be.

It gives the faces of a pool whose dice depend on other rolls, and tells `deferring` how far an
endless roll has to be counted. Labels are no part of an interval.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, reduce
from math import inf, isinf

from oddsbook.dice.endless import EndlessWays
from oddsbook.dice.mechanics import operators as ops
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.operators import COMPARISONS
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
        known = vars(self)["_known"] = dict(self.parameters)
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
