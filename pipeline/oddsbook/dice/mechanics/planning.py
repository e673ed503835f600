"""Settles how a program will be counted for some values of its parameters, and runs the passes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.endings import solve_loop
from oddsbook.dice.mechanics.exploring import Explored, explored
from oddsbook.dice.mechanics.forward import STEPS_A_PASS, Runner
from oddsbook.dice.mechanics.lowering import Program
from oddsbook.dice.mechanics.lowering.kinds import Word
from oddsbook.dice.mechanics.operators import may_be_endless
from oddsbook.dice.mechanics.passes import loops
from oddsbook.dice.mechanics.passes.bounds import NOTHING, Bounds, Interval
from oddsbook.dice.mechanics.passes.dealing import dealt
from oddsbook.dice.mechanics.passes.deferring import deferred
from oddsbook.dice.mechanics.passes.fusing import fused
from oddsbook.dice.mechanics.passes.liveness import Liveness, Needs, state_of, without_dead_code
from oddsbook.dice.mechanics.passes.scheduling import scheduled, scheduled_between_choices
from oddsbook.dice.mechanics.passes.simplifying import simplified
from oddsbook.dice.mechanics.program import Block, Operation, Variable
from oddsbook.dice.mechanics.refusals import MAX_PASSES
from oddsbook.dice.mechanics.rolls import Roller
from oddsbook.dice.mechanics.states import Column, States

Row = Mapping[str, int | str]  # a value for each parameter

_STEPS_A_STATEMENT = 200 * PYTHON_STEP  # through all the passes


class Goal(NamedTuple):
    """What the program's block gives, and how that is played for."""

    block: Block
    wanted: Needs  # a name for each of its results, of which the last may be added up
    sign: int = 1  # -1 if the last is wanted low
    is_the_result: bool = False  # so that the rewards belong to the one result


class Plan(NamedTuple):
    program: Program
    block: Block
    goal: Goal
    is_a_graph: bool
    runner: Runner
    columns: dict[Variable, Column]  # of the parameters that differ between rows
    rows: int

    def starts(self, in_decimals: bool = False) -> States:
        return States.certain(dict(self.columns), self.rows, in_decimals)

    def explored(self, wanted: Needs, in_decimals: bool = False) -> Explored:
        return explored(self.runner, self.block, wanted, self.starts(in_decimals), self.goal.sign)


def planned(
    program: Program,
    rows: Sequence[Row],
    meter: Meter,
    is_scored: bool = False,
    with_plays: bool = False,
    as_graph: bool = False,
) -> Plan:
    """A program that `is_scored` is played for some function of its results."""
    words: dict[Word, int] = {word: ir.LABEL + n for n, word in enumerate(program.words, start=1)}

    def code(value: int | str) -> int:
        following = ir.LABEL + len(words) + 1
        return value if isinstance(value, int) else words.setdefault(value, following)

    values = {name: [code(row[name]) for row in rows] for name in program.parameters}
    constants = {name: some[0] for name, some in values.items() if len(set(some)) == 1}
    varying = {name: some for name, some in values.items() if name not in constants}
    ranges: dict[Variable, Interval] = {
        name: NOTHING if some[0] > ir.LABEL else (min(some), max(some))
        for name, some in varying.items()
    }
    goal, roller = _goal(program, is_scored), Roller(meter)
    block = without_dead_code(goal.block)
    if program.choices:
        block = loops.with_choices_in_whiles(block)
        block = loops.with_situations(block, goal.wanted) if with_plays else block
    block = without_dead_code(simplified(block, constants, with_plays))
    if any(one.sets_a_pool for one in ir.statements_in(block)):
        block = without_dead_code(fused(block))
        without_pools = dealt(block, Bounds(block, ranges, len(words), roller))
        block = block if without_pools is block else without_dead_code(without_pools)
    meter.spend(steps=sum(_STEPS_A_STATEMENT for _ in ir.statements_in(block)))
    is_a_graph = as_graph or bool(program.choices) or _is_one_loop(block, goal.wanted)
    block = loops.with_requirements_first(block) if is_a_graph else block
    block = loops.with_loops_settled(block, is_a_graph)
    gives_a_roll = not is_a_graph and len(block.results) == 1
    block = deferred(block, Bounds(block, ranges, len(words), roller), gives_a_roll)
    block = scheduled_between_choices(block) if with_plays else scheduled(block)
    meter.foresee(steps=_least_work(block))
    columns = {name: np.array(some, dtype=np.int64) for name, some in varying.items()}
    runner = Runner(roller, list(words), solve_loop)
    return Plan(program, block, goal, is_a_graph, runner, columns, len(rows))


def _least_work(block: Block) -> float:
    """Loops with known numbers of passes multiply, so this refuses them at once."""
    return sum(
        one.times * (STEPS_A_PASS + _least_work(one.body))
        for one in block.statements
        if isinstance(one, ir.Repeat) and isinstance(one.times, int) and 0 < one.times <= MAX_PASSES
    )


def _goal(program: Program, is_scored: bool) -> Goal:
    block, results = program.block, len(program.results)
    names = ir.numbered(block.results)
    is_a_number = results == 1 and program.results[0].gives != "label"
    if program.goal and is_a_number:
        result, goal = block.results
        lets = {one.name: one.value for one in block.statements if isinstance(one, ir.Let)}
        is_low = ir.replaced(goal, lets) == Operation("neg", (result,))
        if is_low or goal == result:
            return Goal(Block(block.statements, [result]), {names[0]: 1}, -1 if is_low else 1, True)
    if program.goal:
        return Goal(block, dict.fromkeys(names) | {names[-1]: 1})
    if is_a_number and not (is_scored and program.choices):
        return Goal(block, {names[0]: 1}, 1, True)
    return Goal(block, dict.fromkeys(names))


def _is_one_loop(block: Block, wanted: Needs) -> bool:
    """Whether it ends in its only loop, whose graph can then lead straight to the results.

    That graph has few ends, and gives a mean without the distribution. But it would be copied for
    each value of a name that only waits for the loop to end.
    """
    looping = [n for n, statement in enumerate(block.statements) if ir.While in statement.kinds]
    if len(looping) != 1 or not isinstance(loop := block.statements[looping[0]], ir.While):
        return False
    if not all(isinstance(one, ir.Let) for one in block.statements[looping[0] + 1 :]):
        return False
    for one in ir.statements_in(block):
        is_endless = isinstance(one, ir.Sample) and may_be_endless(one.value)
        if is_endless or isinstance(one, ir.Require):
            return False
    state = set(state_of(Liveness(block, wanted).at_head[loop]))
    if not state <= {*loop.names, *loop.reads}:
        return False
    # A counter that the result reads in some other way is a reward only of the loop by itself.
    return not any(name in state for name in loops.accumulators(loop))
