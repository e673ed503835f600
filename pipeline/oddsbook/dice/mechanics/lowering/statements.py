"""Lowers blocks, loops and choices, and so a whole mechanic."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.lowering.calls import NO_RULES, Calls, Rules
from oddsbook.dice.mechanics.lowering.kinds import DICE, NUMBER, Kind, Value, Word
from oddsbook.dice.mechanics.lowering.pools import size_of
from oddsbook.dice.mechanics.lowering.scope import names_changed, parts, variables_for
from oddsbook.dice.mechanics.operators import add, apply, subtract
from oddsbook.dice.mechanics.program import Expression, Operation, fresh
from oddsbook.dice.mechanics.refusals import NOT_DICE, within_depth
from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.checks import MAX_SIDES
from oddsbook.dice.notation.spelling import spell

_NO_OPTION = "the choice has no option"


class Result(NamedTuple):
    name: str  # "" if it is the only one
    gives: str  # "number", "condition" or "label"


@dataclass(frozen=True, eq=False)
class Program:
    """A lowered mechanic. Its block gives its results, and then what is played for if it says."""

    block: ir.Block
    results: tuple[Result, ...]
    goal: str  # as it is written after `play for`, or ""
    parameters: tuple[str, ...]  # in the order in which they are first used
    shaping: frozenset[str]  # the names that settle a pool's faces or the passes of a `for`
    words: tuple[Word, ...]  # each label, from the one after LABEL
    choices: tuple[ir.Choice, ...]
    calls: Rules  # the other mechanics that it needs, directly or not


@within_depth()
def lower(
    mechanic: t.Mechanic,
    rules: Rules = NO_RULES,
    labelled: Collection[str] = (),
    labels: Sequence[tuple[t.Label, t.Place]] = (),
) -> Program:
    """The `labelled` parameters are those that are given labels. `labels` has the place of each.

    A loop may widen the kinds with which it starts, so the text is lowered until none widens.
    """
    loops: dict[ir.Source, dict[str, Kind]] = {}
    while True:
        lowering = _Lowering(mechanic, labelled, rules)
        lowering.loops, lowering.label_places = loops, {id(label): at for label, at in labels}
        program = lowering.program(mechanic)
        if not lowering.has_widened:
            break
    if lowering.mistake:
        raise lowering.mistake
    return program


class _Lowering(Calls):
    def __init__(self, mechanic: t.Mechanic, labelled: Collection[str], rules: Rules) -> None:
        super().__init__(mechanic, labelled, rules)
        self.loops: dict[ir.Source, dict[str, Kind]] = {}  # the kinds with which a pass can start
        self.has_widened = self.is_opponents = False
        self.choices: list[ir.Choice] = []
        self.requirements = 0

    def program(self, mechanic: t.Mechanic) -> Program:
        for label in mechanic.labels:
            self.code(label)
        self.statements(mechanic.statements)
        goals = [one for one in mechanic.statements[-1:] if isinstance(one, t.PlayFor)]
        wanted = [self.number(one.goal) for one in goals]
        self.place = mechanic.place
        if isinstance(mechanic.result, t.Results):
            values = {name.text: self.single(name) for name in mechanic.result.names}
            if len(values) < len(mechanic.result.names):
                self.refuse("each of several results is named once")
        else:
            values = {"": self.single(mechanic.result)}
        if goals and not self.choices:
            self.refuse("there is no choice to make, so there is nothing to play for", goals[0])
        outputs = [self.once(e, "result") for e in [*[v.number for v in values.values()], *wanted]]
        return Program(
            ir.Block(self.written, outputs),
            tuple(Result(name, value.kind.gives) for name, value in values.items()),
            spell(goals[0].goal) if goals else "",
            tuple(self.parameters),
            frozenset(self.shaping),
            tuple(self.words),
            tuple(dict.fromkeys(self.choices)),
            {name: self.rules[name] for name in self.called},
        )

    def statements(self, statements: Iterable[t.Statement]) -> None:
        for statement in statements:
            self.place = statement.place
            match statement:
                case t.Assignment(name, value):
                    self.stem = name if isinstance(value, t.Dice | t.SymbolDice) else ""
                    self.assign(name, self.value(value, name in self.frame.text.pools))
                    self.stem = ""
                case t.If(condition, then, otherwise):
                    sides = partial(self.statements, then), partial(self.statements, otherwise)
                    self.branch(self.truth(condition), *sides)
                case t.Require(condition):
                    self._require(condition)
                case t.While():
                    self._while(statement)
                case t.Repeat(times, body):
                    self._loop(statement, [], self.number(times), lambda: self._pass(body, []))
                case t.For():
                    self._for(statement)
                case t.Definition(name):
                    self.frame.rules[name] = statement
                case t.Opponent(inner):
                    before, self.is_opponents = self.is_opponents, True
                    self.statements([inner])
                    self.is_opponents = before
                case t.Choose(name, options):
                    self._choose(name, options)
                case t.Pick():
                    self._pick(statement)
                case t.Reroll(name, most, place):
                    self._reroll(t.Name(name, place), most)

    def _require(self, condition: t.Tree) -> None:
        self.emit(ir.Require([], [self.truth(condition)], self.source))
        self.requirements += 1
        if self.choices:
            self.refuse("require cannot follow a choice, as a player could aim at starting over")

    def _pass(self, body: Sequence[t.Statement], counters: list[Expression]) -> list[Expression]:
        self.statements(body)
        return counters

    def _while(self, loop: t.While) -> None:
        def one_pass() -> list[Expression]:
            self.statements(loop.body)
            self.place = loop.place
            return [self.truth(loop.condition)]

        self._loop(loop, [(fresh("going"), self.truth(loop.condition))], None, one_pass)

    def _for(self, loop: t.For) -> None:
        """It is a `repeat` with a counter, which holds the next value or the dice that are left."""
        values, counter, kind = loop.values, fresh(loop.name), NUMBER
        start: Expression
        current: Expression
        if isinstance(values, t.Range):
            self.shape_by(values)
            start, last = self.once(self.number(values.first)), self.number(values.last)
            step = self.once(self.number(values.step))
            step = self.checked(step, apply("!=", step, 0), "a range cannot go by 0")
            times = apply("max", add(apply("/", subtract(last, start), step), 1), 0)
            current, following = counter, add(counter, step)
        elif isinstance(values, t.Faces):
            self.shape_by(values)
            times, current, kind = self._listed(values, counter := fresh("pass"))
            start, following = 0, add(counter, 1)
        else:
            start, of_dice = self.pool(values, "for")
            counter, kind = fresh(DICE), of_dice.as_value()
            times = size_of(start)
            current, following = (Operation("keep", (counter, 1), rule) for rule in ("kh", "dh"))

        def one_pass() -> list[Expression]:
            value = Value(kind, current)
            if isinstance(counter, ir.Pool):
                value = Value(kind, self.pooled(kind.as_pool(), current).number)
            self.assign(loop.name, value)
            return self._pass(loop.body, [self.once(following, counter)])

        self._loop(loop, [(counter, start)], times, one_pass)

    def _listed(self, faces: t.Faces, index: Expression) -> tuple[Expression, Expression, Kind]:
        """How many values are listed, and the one at an index. A backward range has none."""
        before: Expression = 0
        terms, kinds = [], []
        for first, last, weight in self.entries(faces):
            if weight != 1:
                self.refuse("these are values to go through or choose from, and take no weights")
            low = self.first_of(first, last)
            number = self.once(low.number)
            after = add(before, 1)
            if last is not None:
                after = add(before, apply("max", add(subtract(self.number(last), number), 1), 0))
                number = add(number, subtract(index, before))
            after = self.once(after)
            is_here = apply("min", apply(">=", index, before), apply("<", index, after))
            terms.append(apply("if", is_here, number, 0))
            kinds.append(low.kind)
            before = after
        return before, add(*terms), reduce(Kind.either, kinds)

    def _loop(
        self,
        loop: t.Statement,
        counters: Sequence[tuple[ir.Variable, Expression]],
        times: Expression | None,
        one_pass: Callable[[], list[Expression]],
    ) -> None:
        """`one_pass` gives the counters' next values. A `while` has no `times`."""
        source, names = self.source, self.frame.names
        widest, changed = self.loops.setdefault(source, {}), names_changed(loop)
        variables, starts = [name for name, _ in counters], [start for _, start in counters]
        carried: dict[str, Value] = {}
        for name, value in names.items():
            kind = value.kind.either(widest.get(name, value.kind))
            if name in changed:
                has_pool = kind.is_pool and (name in self.frame.text.pools or bool(kind.words))
                carried[name] = variables_for(name, kind, has_pool)
                variables += ir.variables(parts(carried[name], carried[name]))
                starts += parts(value, carried[name])
            elif kind != value.kind:
                names[name] = value._replace(kind=kind)
        names.update(carried)

        def body() -> list[Expression]:
            results, ended = one_pass(), self.frame.names
            for name, before in names.items():
                if (wider := before.kind.either(ended[name].kind)) != before.kind:
                    widest[name], self.has_widened = wider, True
            return results + [part for n, like in carried.items() for part in parts(ended[n], like)]

        requirements, choices = self.requirements, len(self.choices)
        blocks = [self.block(body)]
        self.place = source.place
        if self.requirements > requirements and len(self.choices) > choices:
            self.refuse("require cannot share a loop with a choice, which it would then follow")
        if times is None:
            self.emit(ir.While(variables, starts, source, blocks))
        else:
            counter = counters[0][0] if counters else None
            self.emit(ir.Repeat(variables, [*starts, times], source, blocks, counter))

    def _choice(self, verb: str, name: str) -> ir.Choice:
        self.choices.append(choice := ir.Choice(verb, name, self.is_opponents))
        return choice

    def _one_of(self, first: Expression, last: Expression) -> Expression:
        first, last = self.once(first), self.once(last)
        last = self.checked(last, apply(">=", last, first), _NO_OPTION)
        why = f"a choice has up to {MAX_SIDES:,} options"
        last = self.checked(last, apply("<", subtract(last, first), MAX_SIDES), why)
        return self.sample("option", Operation("faces", (first, last, 1)))

    def _choose(self, name: str, options: t.Faces) -> None:
        index, kinds = fresh("option"), []
        rolled = self._listed(options, index) if t.has_dice(options) else None  # which are seen

        def each_option() -> list[Expression]:
            number, value, kind = rolled or self._listed(options, index)
            kinds.append(kind)
            self.emit(ir.Let([index], [self._one_of(0, add(number, -1))], self.source))
            return [index, value]

        names, blocks = [fresh("option"), fresh(name)], [self.block(each_option)]
        self.emit(ir.Choose(names, [], self.source, blocks, choice=self._choice("choose", name)))
        self.assign(name, Value(kinds[0].as_value(), names[1]))

    def _pick(self, pick: t.Pick) -> None:
        limits = pick.fewest, pick.most
        rolled = self._limits(pick) if t.has_dice(limits) else None  # which the player sees
        pool, kind = self.pool(pick.pool, "pick")

        def each_option() -> list[Expression]:
            fewest, most = rolled or self._limits(pick)
            number = self._one_of(fewest, apply("min", most, size_of(pool)))
            return [number, self.sample(DICE, Operation("draw", (pool, number)))]

        names, blocks = [fresh("option"), fresh(DICE)], [self.block(each_option)]
        choice = self._choice("pick", pick.name)
        self.emit(ir.Choose(names, [], self.source, blocks, choice=choice))
        self.take(pick.pool, pool, names[1], kind)
        self.assign(pick.name, self.pooled(kind.as_pool(), names[1]))

    def _limits(self, pick: t.Pick) -> tuple[Expression, Expression]:
        fewest = self.at_least(0, pick.fewest, "{} dice cannot be picked")
        most = fewest if pick.most is pick.fewest else self.once(self.number(pick.most), "most")
        return fewest, most

    def _reroll(self, name: t.Name, most: t.Tree | None) -> None:
        limit: Expression = t.MAX_DICE
        if most is not None:
            limit = self.at_least(0, most, "{} dice cannot be rerolled: put max(0,...) around it")
            limit = limit if isinstance(limit, int) else self.let("most", limit)
        if not self.named(name).kind.is_pool:
            self.refuse(f"only dice can be rerolled, and {name.text} is not a pool of them")
        pool, kind = self.pool(name, "reroll")
        if kind.is_written_out:
            self.refuse(NOT_DICE)
        rerolled, choice = fresh(ir.Pool(name.text)), self._choice("reroll", name.text)
        self.emit(ir.Reroll([rerolled], [pool, limit], self.source, choice=choice))
        names = self.frame.names
        for parent in kind.parents.intersection(names) - {name.text}:
            names[parent] = names[parent].with_kind(rerolled_as=name.text)
        self.assign(name.text, self.pooled(kind._replace(is_no_pool=False), rerolled))
