"""Runs a block on a table of states, forgetting each variable after its last use."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from oddsbook.dice import arithmetic
from oddsbook.dice.arithmetic import AnyWays
from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.chains.graph import Places
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.lowering.kinds import Word, say_word
from oddsbook.dice.mechanics.operators import deal_of, is_a_roll, is_an_argument
from oddsbook.dice.mechanics.program import Block, Expression, Operation, Statement, Variable
from oddsbook.dice.mechanics.refusals import check_passes, placed
from oddsbook.dice.mechanics.rolls import Roller
from oddsbook.dice.mechanics.states import (
    NUMPY_CALL,
    Column,
    Outcomes,
    States,
    check_limit,
    grouped,
    joined,
)
from oddsbook.dice.polynomials import BYTES_PER_TERM
from oddsbook.dice.weights import lowest_terms
from oddsbook.errors import InputError

Key = tuple[int, ...]  # the values of all that a roll or a subprogram reads
# A roll with a numbered gap for each part that differs by state, and those parts.
Template = tuple[Expression, list[Expression]]
LoopSolver = Callable[["Runner", ir.While, Sequence[Variable], States], list[Outcomes]]

STEPS_A_PASS = 200 * PYTHON_STEP  # of a loop, on however few states
_FEW_ROWS = 40  # which cost less to carry along than to merge
_MANY_ROWS = 1_000_000
_MERGES_SKIPPED = 4


class _Step(NamedTuple):
    statement: Statement
    live: frozenset[Variable]  # after it, where it has blocks
    dying: list[Variable]


class Runner:
    """It remembers what each roll and subprogram gave, for each of the keys that it has met."""

    def __init__(self, roller: Roller, words: Sequence[Word], solve_loop: LoopSolver) -> None:
        self.roller, self.words, self.solve_loop = roller, words, solve_loop
        self.meter: Meter = roller.meter
        self._skips: Counter[object] = Counter()
        self._plans: dict[Block, tuple[set[Variable], list[_Step]]] = {}
        self._outcomes: dict[Statement, dict[Key, Outcomes]] = {}
        self._templates: dict[Statement | Block, Template] = {}

    def run(
        self, block: Block, names: Sequence[Variable], states: States, live: Collection[Variable]
    ) -> States:
        """The block's results are given these names. Only what is `live` is left, of all."""
        needed, steps = self._plans.get(block) or self._plan(block, names, live)
        states = replace(states, columns=dict(states.columns))
        states.keep(needed)
        for statement, after, dying in steps:
            if not len(states):
                break
            try:
                states = self._step(statement, states, after)
            except InputError as error:
                raise placed(error, statement.source) from None
            states.forget(dying)
        if not len(states):
            states.columns = dict.fromkeys(live, np.zeros(0, dtype=np.int64))
            return states
        named = zip(names, block.results, strict=True)
        results = {name: states.column(result) for name, result in named if name in live}
        states.is_merged = states.is_merged and not results
        states.columns.update(results)
        states.keep(live)
        return states

    def distributions(self, block: Block, states: States) -> list[AnyWays]:
        """For each origin, the ways of a block's one result, which may be a roll."""
        (result,) = block.results
        if not is_a_roll(result):
            each = self.outcomes(block, states)
            return [dict(zip(*one.values, one.ways, strict=True)) for one in each]
        template, arguments = self._template(block, result)
        found: list[AnyWays] = []
        for values, ways, _ in self.outcomes(Block(block.statements, arguments), states):
            keys = zip(*values, strict=True) if values else [()] * len(ways)
            rolls = list(zip(self._filled_ways(template, keys), ways, strict=True))
            found.append(arithmetic.mixture(rolls, self.meter) if rolls else {})
        return found

    def outcomes(
        self, block: Block, states: States, choice: ir.Choice | None = None
    ) -> list[Outcomes]:
        """What a block gives for each origin, in order, or as a choice would prefer them."""
        names, origins = ir.numbered(block.results), len(states)
        after = self.run(block, names, states, names)
        after.columns, after.is_merged = {name: after.columns[name] for name in names}, False
        after = after.merged(self.meter)
        after = _by_preference(after, choice.faces) if choice else after
        rows = len(after)
        self.meter.spend(steps=rows * (len(names) + 1) * 10, borrowed=rows * BYTES_PER_TERM)
        ends = np.bincount(after.origins, minlength=origins).cumsum().tolist()
        columns, ways = [column.tolist() for column in after.columns.values()], after.ways.tolist()
        return [
            Outcomes([column[start:end] for column in columns], ways[start:end], after.out_of)
            for start, end in zip([0, *ends], ends, strict=False)
        ]

    def sampled(self, statement: Statement, names: Sequence[Variable], states: States) -> States:
        """Each row gets every outcome of a roll, a subprogram, a loop or a choice."""
        return states.sampled(names, *self._by_key(statement, names, states), self.meter)

    def _by_key(
        self, statement: Statement, names: Sequence[Variable], states: States
    ) -> tuple[Places, list[Outcomes]]:
        """The rows that agree on all that a statement reads are one group, with one outcome."""
        if isinstance(statement, ir.Sample):
            inputs = self._template(statement, statement.value)[1]
        else:
            inputs = list((statement if isinstance(statement, ir.While) else statement.body).reads)
        keys, groups = self._keys(inputs, states)
        known = self._outcomes.setdefault(statement, {})
        if new := [key for key in keys if key not in known]:
            if isinstance(statement, ir.Sample):
                found = self._rolled(statement, new, states)
            else:
                found = self._counted(statement, names, _table(inputs, new))
            known.update(zip(new, found, strict=True))
        return groups, [known[key] for key in keys]

    def options(self, choice: Statement, states: States) -> States:
        """Each row, for each of its options in turn. Their ways mean nothing."""
        try:
            return self.sampled(choice, choice.names, states)
        except InputError as error:
            raise placed(error, choice.source) from None

    def merged(self, place: object, states: States, above: int) -> States:
        """Where merging has just gained little, it is skipped for the next few tables."""
        if self._skips[place] > 0 and len(states) < _MANY_ROWS:
            self._skips[place] -= 1
            return states
        merged = states.merged(self.meter, above)
        if merged is not states and len(merged) > 0.8 * len(states):
            self._skips[place] = _MERGES_SKIPPED
        return merged

    def show(self, value: int) -> int | str:
        return say_word(self.words[value - ir.LABEL - 1]) if value > ir.LABEL else value

    def show_dice(self, faces: Sequence[ir.Face], counts: Sequence[int]) -> tuple[int | str, ...]:
        """Lowest first."""
        dice = sorted(face for face, count in zip(faces, counts, strict=True) for _ in range(count))
        return tuple(f"{self.show(n)} on {die}" if die else self.show(n) for n, die in dice)

    def _plan(
        self, block: Block, names: Sequence[Variable], live: Collection[Variable]
    ) -> tuple[set[Variable], list[_Step]]:
        wanted = [result for name, result in zip(names, block.results, strict=True) if name in live]
        needed = {*live}.difference(names).union(Block([], wanted).reads)
        steps = []
        for statement in reversed(block.statements):
            if type(statement) is not ir.Let or statement.name in needed:
                dying = [one for one in (*statement.reads, *statement.names) if one not in needed]
                steps.append(_Step(statement, frozenset(needed if statement.blocks else ()), dying))
                needed.difference_update(statement.names)
                needed.update(statement.reads)
        self._plans[block] = needed, steps[::-1]
        return self._plans[block]

    def _step(self, statement: Statement, states: States, live: frozenset[Variable]) -> States:
        if type(statement) is ir.Let:
            states.columns[statement.name] = self._let(statement, states)
            return states
        if isinstance(statement, ir.Require | ir.Confirm):
            return states.rows(np.flatnonzero(self._column(statement.value, states)))
        if len(states) > _FEW_ROWS:
            states = self.merged(statement, states, above=2)
        if isinstance(statement, ir.Branch):
            return self._branch(statement, states, live)
        if isinstance(statement, ir.Repeat):
            return self._repeat(statement, states, live)
        if isinstance(statement, ir.DeferredSubprogram):
            groups, each = self._by_key(statement, statement.names, states)
            numbers = np.array([one.values[0][0] for one in each], dtype=np.int64)
            states.columns[statement.name] = numbers[groups]
            return states
        if isinstance(statement, ir.Sample) and ir.operator_of(statement.value) == "card":
            copies = [self._column(one, states) for one in ir.operands_of(statement.value)]
            return states.with_a_card(statement.name, copies, self.meter)
        spent, names = self.meter.steps, statement.names
        if isinstance(statement, ir.While):
            names = [name for name in names if name in live]
        states = self.sampled(statement, names, states)
        if (deal := deal_of(statement)) and deal.position > 0:  # later faces seldom take less
            self.meter.foresee(steps=(self.meter.steps - spent) * deal.steps_left)
        return states

    def _column(self, expression: Expression, states: States) -> Column:
        self.meter.spend(steps=4 * (NUMPY_CALL + len(states) // 2))
        return states.column(expression)

    def _let(self, let: Statement, states: States) -> Column:
        value = let.value
        match value:
            case Operation("check", (checked, ok, *shown), why):
                if not (passes := self._column(ok, states)).all():
                    values = [self.show(int(states.column(n)[passes.argmin()])) for n in shown]
                    words = [f"{one:,}" if isinstance(one, int) else one for one in values]
                    raise InputError(str(why).format(*words))
                value = checked
            case Operation("defer", (roll,)):
                template, arguments = self._template(let, roll)
                keys, groups = self._keys(arguments, states)
                rolls = list(map(self.roller.defer, self._filled_ways(template, keys)))
                return np.array(rolls, dtype=np.int64)[groups]
        column = self._column(value, states)
        if ir.operator_of(value) in ("+", "if"):
            check_limit(column)
        return column

    def _branch(self, branch: Statement, states: States, live: frozenset[Variable]) -> States:
        sides = zip(branch.blocks, states.parted(self._column(branch.value, states)), strict=True)
        ends = [self.run(block, branch.names, part, live) for block, part in sides if len(part)]
        return joined(ends, live)

    def _repeat(self, loop: ir.Repeat, states: States, live: frozenset[Variable]) -> States:
        """The states with the most passes to make start first, and the others join them."""
        times = self._column(loop.times, states)
        check_passes(int(times.min()), int(times.max()))
        starts = [self._column(start, states) for start in loop.starts]
        states.columns.update(zip(loop.names, starts, strict=True))
        carried = live.union(loop.names, loop.body.reads)
        states.keep(carried)
        waiting = {n: states.rows(np.flatnonzero(times == n)) for n in np.unique(times).tolist()}
        states, last_cost = waiting.pop(most := max(waiting)), 0.0
        for left in reversed(range(most)):
            spent = self.meter.steps
            self.meter.spend(steps=STEPS_A_PASS)
            states = self.run(loop.body, loop.names, states, carried)
            # The cost is extrapolated from the cheaper of two passes, as one may do work for all.
            cost = self.meter.steps - spent
            self.meter.foresee(steps=min(cost, last_cost) * left)
            states, last_cost = joined([states, *filter(None, [waiting.get(left)])], carried), cost
        states.keep(live)
        return states

    def _keys(self, inputs: Sequence[Expression], states: States) -> tuple[list[Key], Places]:
        """The different values of some expressions, and which of those each row has."""
        if not inputs:
            return [()], np.zeros(len(states), dtype=np.intp)
        columns = [self._column(one, states) for one in inputs]
        first, groups = grouped(columns, len(states))
        self.meter.spend(steps=len(first) * (len(inputs) + 8) * PYTHON_STEP)
        return list(zip(*[column[first].tolist() for column in columns], strict=True)), groups

    def _counted(self, one: Statement, names: Sequence[Variable], starts: States) -> list[Outcomes]:
        if isinstance(one, ir.While):
            return self.solve_loop(self, one, names, starts)
        if not isinstance(one, ir.DeferredSubprogram):
            choice = one.choice if isinstance(one, ir.Choose) else None
            return self.outcomes(one.body, starts, choice)
        each = self.distributions(one.body, starts)
        rolls = [lowest_terms(ways) if isinstance(ways, dict) else ways for ways in each]
        return [Outcomes([[self.roller.defer(roll)]], [1], 1) for roll in rolls]

    def _rolled(self, sample: ir.Sample, keys: list[Key], states: States) -> list[Outcomes]:
        template, found, deal = self._template(sample, sample.value)[0], [], deal_of(sample)
        for key in reversed(keys):  # the largest first, to extrapolate the cost of the others
            spent = self.meter.steps
            found.append(self.roller.outcomes(_filled(template, key), sample.within))
            self.meter.spend(kept=len(found[-1].ways) * BYTES_PER_TERM // 2)
            if len(found) == 2:
                self.meter.foresee(steps=(self.meter.steps - spent) * len(keys) / 4)
                rows = len(found[-1].ways) * len(keys) // 3
                states.foresee(rows, 1 + (deal.steps_left if deal else 0), self.meter)
        return found[::-1]

    def _filled_ways(self, template: Expression, keys: Iterable[Key]) -> list[AnyWays]:
        return [self.roller.ways(_filled(template, key)) for key in keys]

    def _template(self, owner: Statement | Block, roll: Expression) -> Template:
        arguments: dict[Expression, str] = {}

        def with_gaps(part: Expression) -> Expression:
            if isinstance(part, int):
                return part
            if isinstance(part, Operation) and not is_an_argument(part):
                return part._replace(operands=tuple(map(with_gaps, part.operands)))
            return arguments.setdefault(part, str(len(arguments)))

        if owner not in self._templates:
            self._templates[owner] = with_gaps(roll), list(arguments)
        return self._templates[owner]


def _filled(template: Expression, key: Key) -> Expression:
    return ir.replaced(template, dict(zip(ir.numbered(key), key, strict=True))) if key else template


def _by_preference(options: States, faces: Sequence[ir.Face]) -> States:
    """The lowest first result comes first, and then the highest dice."""
    first, *others = options.columns.values()
    counts = [-count for _, count in sorted(zip(faces, others, strict=False), key=itemgetter(0))]
    ordered = options.rows(np.lexsort([*counts, first, options.origins]))
    return replace(ordered, ways=np.ones(len(ordered), dtype=np.int64), out_of=1)


def _table(inputs: Sequence[Expression], keys: Sequence[Key]) -> States:
    """One origin for each key."""
    values = np.array(keys, dtype=np.int64).reshape(len(keys), len(inputs))
    return States.certain({str(name): values[:, n] for n, name in enumerate(inputs)}, len(keys))
