"""Gives each loop the form in which it is cheapest, or in which a graph can stop within it."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from functools import partial

from oddsbook.dice.mechanics import operators as ops
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.operators import ARITHMETIC, COMPARISONS, add, apply, check
from oddsbook.dice.mechanics.passes.liveness import Liveness, Needs, state_of
from oddsbook.dice.mechanics.program import Block, Expression, Operation, Statement, Variable
from oddsbook.dice.mechanics.refusals import FEWER_THAN_NO_PASSES, MAX_PASSES, TOO_MANY_PASSES


def with_loops_settled(block: Block, is_in_a_graph: bool) -> Block:
    """Within a graph, every `while` is part of that graph. Outside one, it starts its own."""
    statements: list[Statement] = []
    for statement in block.statements:
        if isinstance(statement, ir.Repeat) and is_in_a_graph and ir.While in statement.kinds:
            *before, statement = _as_while(statement)
            statements += before
        is_apart = isinstance(statement, ir.Subprogram | ir.DeferredSubprogram)
        inside = (is_in_a_graph or isinstance(statement, ir.While)) and not is_apart
        settled = statement.with_blocks(partial(with_loops_settled, is_in_a_graph=inside))
        if isinstance(settled, ir.Repeat):
            statements += [one for part in _split(settled) for one in _as_power(part)]
        elif isinstance(settled, ir.While) and not is_in_a_graph:
            statements += _with_reward(settled)
        else:
            statements.append(settled)
    return Block(statements, block.results)


def with_choices_in_whiles(block: Block) -> Block:
    """The passes that are left of a `repeat` are part of a player's situation."""
    statements: list[Statement] = []
    for one in block.statements:
        one = one.with_blocks(with_choices_in_whiles) if one.has_choice else one
        statements += _as_while(one) if isinstance(one, ir.Repeat) and one.has_choice else [one]
    return Block(statements, block.results)


def with_situations(program: Block, wanted: Needs) -> Block:
    """Each choice reads the names that still matter, but for those that are only added up."""
    liveness = Liveness(program, wanted)

    def seen(statement: Statement) -> Statement:
        if not isinstance(statement, ir.Decision):
            return statement.with_blocks(within) if statement.has_choice else statement
        live = [name for name in state_of(liveness.before[statement]) if name not in program.reads]
        live.sort(key=lambda name: int(name.partition(".")[2]))  # as they were set
        pools = {ir.stem_of(name) for name in live if isinstance(name, ir.Pool)}
        live = [name for name in live if isinstance(name, ir.Pool) or ir.stem_of(name) not in pools]
        choice = statement.choice._replace(situation=ir.distinct(map(ir.stem_of, live)))
        return replace(statement, operands=[*statement.operands, *live], choice=choice)

    def within(block: Block) -> Block:
        return Block(list(map(seen, block.statements)), block.results)

    return within(program)


def with_requirements_first(program: Block) -> Block:
    """A graph cannot renormalise, so a loop that has or precedes a `require` is counted apart."""
    requiring = [n for n, one in enumerate(program.statements) if ir.Require in one.kinds]
    end = max(requiring, default=-1) + 1
    first, rest = program.statements[:end], program.statements[end:]
    if not any(ir.While in statement.kinds for statement in first):
        return program
    set_there = {name for statement in first for name in statement.names}
    handed_on = [name for name in Block(rest, program.results).reads if name in set_there]
    outside = {name: ir.fresh(name) for name in handed_on}
    apart = ir.Subprogram([*outside.values()], [], first[-1].source, [Block(first, handed_on)])
    return _renamed(Block([apart, *rest], program.results), outside)


def _as_while(loop: ir.Repeat) -> list[Statement]:
    before, body = ir.Builder(loop.source), ir.Builder(loop.source, list(loop.body.statements))
    times = before.let("value", ops.not_negative(loop.times, FEWER_THAN_NO_PASSES))
    is_few_enough = apply("<=", loop.times, MAX_PASSES)
    times = before.let("value", check(times, is_few_enough, TOO_MANY_PASSES, loop.times))
    starts = [before.let("going", apply(">", times, 0)), *loop.starts, times]
    left = ir.fresh("repeats_left")
    going, then_left = body.let("going", apply(">", left, 1)), body.let(left, add(left, -1))
    blocks = [Block(body.statements, [going, *loop.body.results, then_left])]
    names = [ir.fresh("going"), *loop.names, left]
    return [*before.statements, ir.While(names, starts, loop.source, blocks)]


def _split(loop: ir.Repeat) -> list[ir.Repeat]:
    """Loop fission: names that have no bearing on each other get a loop each."""
    body = loop.body
    only_sets_names = ir.Require not in loop.kinds and all(one.names for one in body.statements)
    if len(loop.names) < 2 or not only_sets_names:
        return [loop]
    own = {*loop.names, *[name for one in body.statements for name in one.names]}
    links = [[*one.names, *own.intersection(one.reads)] for one in body.statements]
    following = zip(loop.names, body.results, strict=True)
    links += [[name, *own.intersection(ir.reads(result))] for name, result in following]
    groups, parts = ir.connected(links), []
    for group in dict.fromkeys(groups[name] for name in loop.names):
        places = [n for n, name in enumerate(loop.names) if groups[name] == group]
        statements = [one for one in body.statements if groups[one.name] == group]
        part = Block(statements, [body.results[n] for n in places])
        operands = [*[loop.starts[n] for n in places], loop.times]
        parts.append(ir.Repeat([loop.names[n] for n in places], operands, loop.source, [part]))
    is_whole = sum(len(part.body.statements) for part in parts) == len(body.statements)
    return parts if is_whole else [loop]


def _as_power(loop: ir.Repeat) -> list[Statement]:
    """Passes that only add to one name are independent, so they are a power of one pass."""
    if len(loop.names) != 1 or ir.Require in loop.kinds:
        return [loop]
    (name,), source = loop.names, loop.source
    if Liveness(loop.body, {name: 1}).needs.get(name) != 1:
        return [loop]
    one_pass = _renamed(loop.body, {name: 0})
    steps, (gain,) = list(one_pass.statements), one_pass.results
    may_fail = not all(map(ops.is_arithmetic, steps))
    if may_fail:
        steps = [ir.DeferredSubprogram([ir.fresh("roll")], [], source, [one_pass])]
        gain = Operation("resume", (steps[0].name,))
    gains = ir.Builder(source, steps).sample("roll", Operation("repeated", (gain, loop.times)))
    if may_fail and steps[0].reads and not isinstance(loop.times, int):
        sides = [Block(steps, [gains]), Block([], [0])]  # a pass that is never made has no faults
        is_made = ir.Let([ir.fresh("condition")], [apply("!=", loop.times, 0)], source)
        steps = [is_made, ir.Branch([gains := ir.fresh("roll")], is_made.names, source, sides)]
    return [*steps, ir.Let([name], [add(loop.starts[0], gains)], source)]


def _with_reward(loop: ir.While) -> list[Statement]:
    """A name that is only added to, such as a count of rounds, is left out of the loop's states."""
    if (name := next(accumulators(loop), None)) is None:
        return [loop]
    order = sorted(range(len(loop.names)), key=lambda position: loop.names[position] == name)
    names = [loop.names[n] for n in order]
    starts, results = [loop.starts[n] for n in order], [loop.body.results[n] for n in order]
    inner, earned, source = ir.fresh(name), ir.fresh("roll"), loop.source
    body = _renamed(Block(loop.body.statements, results), {name: inner})
    gains = ir.Sample([ir.fresh("roll")], [Operation("resume", (earned,))], source)
    rewarded = ir.RewardedWhile([*names[:-1], inner, earned], [*starts[:-1], 0], source, [body])
    return [rewarded, gains, ir.Let([name], [add(starts[-1], gains.name)], source)]


def accumulators(loop: ir.While) -> Iterator[Variable]:
    """The names that a loop only adds to, and by a bounded amount in each pass."""
    endless = ir.reached(loop.body, _is_uncapped)
    for name, following in list(zip(loop.names, loop.body.results, strict=True))[1:]:
        needs = Liveness(loop.body, dict.fromkeys(loop.names) | {name: 1}).needs
        if needs.get(name) == 1 and following not in endless:
            yield name


def _is_uncapped(value: Expression, uncapped: Container[Expression]) -> bool:
    """Whether an exploding roll reaches it, by a path with no comparison or min."""
    operator = ir.operator_of(value)
    parts = (_is_uncapped(operand, uncapped) for operand in ir.operands_of(value))
    if operator in ARITHMETIC:
        return operator not in COMPARISONS and (all(parts) if operator == "min" else any(parts))
    return value in uncapped or ops.may_explode(value) or any(parts)


def _renamed(block: Block, new: Mapping[Variable, Expression]) -> Block:
    def changed(statement: Statement) -> Statement:
        if statement.reads.keys().isdisjoint(new):
            return statement
        operands = [ir.replaced(operand, new) for operand in statement.operands]
        blocks = [_renamed(inner, new) for inner in statement.blocks]
        return replace(statement, operands=operands, blocks=blocks)

    return Block(list(map(changed, block.statements)), [ir.replaced(r, new) for r in block.results])
