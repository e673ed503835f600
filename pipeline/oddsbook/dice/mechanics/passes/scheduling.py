"""Orders each block so that few variables are live at once, however the rule was written.

Every roll is made as late as it can be, and all else is worked out as early. Sums, maxima and
conditions are kept up as their terms arrive. So

    a = d6; b = d6; c = d6; require max(a, b, c) >= 5; a + b + c

never has all three dice in one state:

    a = d6;  b = d6;  m = max(a, b);  t = a + b;  c = d6;  require max(m, c) >= 5;  t + c

This is variable elimination. Pools that are read together are dealt side by side, and each dealing
becomes a subprogram, so that it is done once for all the states that agree on what it reads.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from graphlib import TopologicalSorter
from heapq import heappop, heappush
from itertools import count, groupby
from typing import cast

from oddsbook.dice.mechanics import operators as ops
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.operators import add
from oddsbook.dice.mechanics.program import Block, Expression, Operation, Statement, Variable

_Priority = tuple[int, int, int]  # when it is first read, the rank of its face, and its place
_Part = tuple[Expression, int]  # with the stage at which it can be worked out, or -1 if constant


def scheduled_between_choices(block: Block) -> Block:
    """Nothing moves across a choice, so a play's value is of just what comes after it."""
    statements: list[Statement] = []
    needed = ir.reads(*block.results)
    for has_choice, run in groupby(reversed(block.statements), lambda one: one.has_choice):
        part = list(run)[::-1]
        if has_choice:
            part = [one.with_blocks(scheduled_between_choices) for one in part]
        else:
            part = list(scheduled(Block(part, list(needed))).statements)
        statements[:0] = part
        needed.update({name: None for one in part for name in one.reads})
    return Block(statements, block.results)


def scheduled(block: Block) -> Block:
    statements = [statement.with_blocks(scheduled) for statement in _with_sums_flattened(block)]
    if len(statements) > 3 or not all(map(ops.is_arithmetic, statements[1:])):
        statements = _Stages(_in_order(statements)).outlined(block.results)
    return Block(statements, block.results)


def _in_order(statements: Sequence[Statement]) -> list[Statement]:
    """A topological sort, which takes the roll that is read soonest of those that can be made."""
    setters = {name: n for n, statement in enumerate(statements) for name in statement.names}
    needs = [{setters[name] for name in one.reads if name in setters} for one in statements]
    first_read = [len(statements)] * len(statements)
    for n in reversed(range(len(statements))):
        for need in needs[n]:
            first_read[need] = n
    guards: list[int] = []  # a `require` or a choice, above which no later roll or check may move
    after_choice: list[int] = []
    since_choice: list[int] = []
    for n, statement in enumerate(statements):
        if ops.is_arithmetic(statement):
            continue
        needs[n].update(after_choice if ops.is_a_guess(statement) else guards)
        if statement.has_choice:
            needs[n].update(since_choice)
            guards, after_choice, since_choice = [n], [n], []
        elif ir.Require in statement.kinds or isinstance(statement, ir.Confirm):
            guards = [n]
        since_choice.append(n)
    priorities = _priorities(statements, first_read)
    sorter, ordered = TopologicalSorter(dict(enumerate(needs))), []
    ready: list[_Priority] = []
    sorter.prepare()
    while sorter.is_active():
        for n in sorter.get_ready():
            heappush(ready, priorities[n])
        sorter.done(n := heappop(ready)[-1])
        ordered.append(statements[n])
    return ordered


def _priorities(statements: Sequence[Statement], first_read: list[int]) -> list[_Priority]:
    """A face is dealt when it or any later one is first read, in any pool of its group."""
    deals = {n: deal for n, statement in enumerate(statements) if (deal := ops.deal_of(statement))}
    readers = _first_readers(statements, deals.keys())
    soonest: dict[int, int] = {}
    of_face: dict[tuple[int, int], int] = {}
    for n, deal in sorted(deals.items(), key=lambda pair: -pair[1].rank):
        soonest[deal.group] = min(soonest.get(deal.group, readers[n]), readers[n])
        of_face[deal.group, deal.rank] = soonest[deal.group]
    whole = _dealt_whole(statements, deals, readers)
    priorities = []
    for n, statement in enumerate(statements):
        if (deal := deals.get(n)) and deal.group in whole:
            priorities.append((soonest[deal.group], -1, n))
        elif deal:
            priorities.append((of_face[deal.group, deal.rank], deal.rank, n))
        else:
            is_at_once = isinstance(statement, ir.Let | ir.Require | ir.Confirm)
            priorities.append((-1 if is_at_once else first_read[n], -1, n))
    return priorities


def _dealt_whole(
    statements: Sequence[Statement], deals: Mapping[int, ops.Deal], readers: Mapping[int, int]
) -> set[int]:
    """The groups that only add to a few totals, as each kind of die does in a pool of symbols.

    Side by side, a state holds the dice that are left of each group. One by one, it holds a part
    of each total. So they go one by one unless there are more totals than groups.
    """
    totals: dict[int, set[int]] = defaultdict(set)
    adders: dict[int, set[int]] = defaultdict(set)
    for n, deal in deals.items():
        if (reader := readers[n]) < len(statements):
            totals[deal.group].add(reader)
            if _is_a_plain_sum(statements[reader]):
                adders[reader].add(deal.group)
    return {
        group
        for group, own in totals.items()
        if own <= adders.keys() and max(len(adders[n]) for n in own) >= max(len(own), 2)
    }


def _is_a_plain_sum(statement: Statement) -> bool:
    is_a_sum = isinstance(statement, ir.Let) and ir.operator_of(statement.value) == "+"
    return is_a_sum and all(len(ir.reads(term)) < 2 for term in ir.operands_of(statement.value))


def _first_readers(statements: Sequence[Statement], deals: Collection[int]) -> dict[int, int]:
    """Of each deal's count or a multiple of it, apart from the line for the dice that are left."""
    counts = {statements[n].name: n for n in deals}
    first = {n: len(statements) for n in deals}
    for reader, statement in enumerate(statements):
        for name in statement.reads:
            if name not in counts or reader == counts[name] + 1:  # `dealing` puts that line next
                continue
            if _is_a_multiple(statement):
                counts[statement.name] = counts[name]
            else:
                first[counts[name]] = min(first[counts[name]], reader)
    return first


def _is_a_multiple(statement: Statement) -> bool:
    is_a_product = isinstance(statement, ir.Let) and ir.operator_of(statement.value) in ("*", "neg")
    return is_a_product and len(statement.reads) == 1


def _with_sums_flattened(block: Block) -> list[Statement]:
    """A sum that only another sum reads becomes terms of it, to be added in any order."""
    reading = [one.value for one in block.statements if type(one) is ir.Let]
    uses = Counter(ir.variables([*reading, *block.results]))
    uses.update(name for one in block.statements if type(one) is not ir.Let for name in one.reads)
    sums: dict[Expression, tuple[Statement, list[Expression]]] = {}
    absorbed = set()
    for statement in block.statements:
        if type(statement) is ir.Let and ir.operator_of(statement.value) == "+":
            terms: list[Expression] = []
            for term in ir.operands_of(statement.value):
                more = [term]
                if term in sums and uses[cast("Variable", term)] == 1:
                    earlier, more = sums.pop(term)
                    absorbed.add(earlier)
                terms, more = sorted([terms, more], key=len, reverse=True)
                terms += more
            sums[statement.name] = statement, terms
    flat = {
        one: ir.Let(one.names, [add(*terms)], one.source)
        for one, terms in sums.values()
        if len(terms) > len(ir.operands_of(one.value))
    }
    return [flat.get(one, one) for one in block.statements if one not in absorbed]


def _dealings(steps: Sequence[Statement]) -> dict[int, range]:
    """The steps from a pool's first face to its last, under each of their numbers from 1."""
    dealings: dict[int, range] = {}
    open_hands: Counter[str] = Counter()
    first = 1
    for number, step in enumerate(steps, start=1):
        if (deal := ops.deal_of(step)) and not ops.is_a_guess(step):
            open_hands[deal.hand] = deal.steps_left
        open_hands["guesses"] += ops.is_a_guess(step) - isinstance(step, ir.Confirm)
        if not (open_hands := +open_hands):
            whole = range(first, number + 1)
            dealings.update(dict.fromkeys(whole if len(whole) > 1 else (), whole))
            first = number + 1
    return dealings


class _Stages:
    """Stage n is the nth step that is no arithmetic, and all that can be worked out after it."""

    def __init__(self, ordered: Sequence[Statement]) -> None:
        steps = [one for one in ordered if not ops.is_arithmetic(one)]
        self.stages: list[list[Statement]] = [[] for _ in range(len(steps) + 1)]
        self.stage_of: dict[Variable, int] = {}
        self.dealings = _dealings(steps)
        early = *filter(ops.is_arithmetic, ordered), *[steps[n - 1] for n in self.dealings]
        self.needed_early = {name for one in early for name in one.reads}
        numbers = count(1)
        for statement in ordered:
            self.statement = statement
            if ops.is_arithmetic(statement):
                value, stage = self._split(statement.value)
                self.stages[stage := max(stage, 0)].append(statement.with_value(value))
            else:
                if isinstance(statement, ir.Sample | ir.Require) and statement.reads:
                    statement = statement.with_value(self._with_arguments_named(statement.value))
                self.stages[stage := next(numbers)].insert(0, statement)
            self.stage_of.update(dict.fromkeys(statement.names, stage))

    def outlined(self, results: Sequence[Expression]) -> list[Statement]:
        """Each dealing becomes a subprogram. What would bring in another variable waits outside."""
        needed, statements = ir.reads(*results), list[Statement]()
        for stage in reversed(range(len(self.stages))):
            parts = self.stages[stage]
            if dealing := self.dealings.get(stage):
                if stage != dealing[-1]:
                    continue
                inside = [*[one for n in dealing[:-1] for one in self.stages[n]], parts[0]]
                known, later = {name for one in inside for name in (*one.names, *one.reads)}, []
                for let in parts[1:]:
                    if known.issuperset(let.reads):
                        inside.append(let)
                        known.add(let.name)
                    else:
                        later.append(let)
                        needed.update(let.reads)
                handed_on = [name for one in inside for name in one.names if name in needed]
                body = Block(inside, handed_on)
                parts = [ir.Subprogram(handed_on, [], inside[0].source, [body]), *later]
            for one in reversed(parts):
                needed.update(one.reads)
                statements.append(one)
        return statements[::-1]

    def _split(self, value: Expression) -> _Part:
        """What is left of an expression once its earlier parts have variables, and its stage."""
        if not isinstance(value, Operation):
            return value, self.stage_of.get(value, 0) if isinstance(value, str) else -1
        parts = list(map(self._split, value.operands))
        if value.operator == "+" and self.dealings:
            parts = self._by_dealing(parts, value is self.statement.value and self._can_wait())
        if value.operator in ops.ASSOCIATIVE:
            return self._folded(value.operator, parts)
        last = max([stage for _, stage in parts], default=-1)
        operands = [self._named(part, own) if own < last else part for part, own in parts]
        return Operation(value.operator, tuple(operands), value.detail), last

    def _can_wait(self) -> bool:
        return isinstance(self.statement, ir.Let) and self.statement.name not in self.needed_early

    def _by_dealing(self, terms: list[_Part], can_wait: bool) -> list[_Part]:
        """The terms from one dealing are added up within it, and meet the others only after it."""
        last = max(stage for _, stage in terms)
        groups: dict[int, list[_Part]] = {}
        for term in terms:
            end = self.dealings.get(term[1], [-1])[-1]
            groups.setdefault(end if end <= last or can_wait else -1, []).append(term)
        outside = groups.pop(-1, [])
        if len(groups) + any(stage >= 0 for _, stage in outside) < 2:
            return terms
        sums = [(self._named(*self._folded("+", own)), end) for end, own in groups.items()]
        return outside + sums

    def _folded(self, operator: str, parts: Sequence[_Part]) -> _Part:
        """A running sum or maximum, which takes each term in at its own stage."""
        by_stage: dict[int, list[Expression]] = {}
        for part, stage in parts:
            by_stage.setdefault(stage, []).append(part)
        constants = by_stage.pop(-1, [])
        *earlier, last = sorted(by_stage) or [-1]
        so_far: list[Expression] = []
        for stage in earlier:
            so_far = [self._named(_joined(operator, so_far + by_stage[stage]), stage)]
        return _joined(operator, so_far + by_stage.get(last, []) + constants), last

    def _named(self, value: Expression, stage: int) -> Expression:
        if not isinstance(value, Operation) or stage < 0:
            return value
        name = ir.fresh(self.statement.name if self.statement.names else "holds")
        self.stages[stage].append(ir.Let([name], [value], self.statement.source))
        self.stage_of[name] = stage
        return name

    def _with_arguments_named(self, roll: Expression) -> Expression:
        if not isinstance(roll, Operation):
            return roll
        if ops.is_an_argument(roll):
            return self._named(*self._split(roll))
        return roll._replace(operands=tuple(map(self._with_arguments_named, roll.operands)))


def _joined(operator: str, operands: Sequence[Expression]) -> Expression:
    return Operation(operator, tuple(operands)) if operands[1:] else operands[0]
