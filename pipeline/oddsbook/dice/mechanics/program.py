"""The small typed program that lies between a mechanic's text and its counting.

It is in static single assignment form: each variable is set by one statement. A block hands back
its results, and the statement that holds the block names them. So

    hp = 5; while hp > 0 do hp = hp - d6 end; hp

becomes

    going, hp = while from 1, 5
      roll = sample d6
      left = hp - roll
      give left > 0, left
    give hp

Every value is a whole number, and a label is a number past `LABEL`. The one other type is the pool,
which `passes/dealing.py` replaces by a count for each face.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from math import inf
from typing import NamedTuple, Self, TypeVar

from oddsbook.dice.notation.tree import Place

LABEL = 2**62  # the first label is one more, which is far past any number that a text may reach

T = TypeVar("T")
Variable = str


class Pool(str):
    """A variable that holds dice or cards."""

    __slots__ = ()


class Operation(NamedTuple):
    """`operators.py` lists them. The `detail` is what is fixed by the text, such as modifiers."""

    operator: str
    operands: tuple["Expression", ...] = ()
    detail: Hashable = None


Expression = int | Variable | Operation

FACE = Operation("face")  # stands for each die's face in turn, within a test or a score


class RuleCalled(NamedTuple):
    name: str
    place: Place
    is_another_mechanic: bool  # and so has a text of its own


class Source(NamedTuple):
    """Where a statement was written, and the calls that led there, from the outermost."""

    place: Place
    calls: tuple[RuleCalled, ...] = ()


NOWHERE = Source(Place(1, 1))  # for what has no place in a text


class Face(NamedTuple):
    """What one of a pool's counts is about. Its die is named if a reroll has several kinds."""

    code: int
    die: str = ""


class Choice(NamedTuple):
    """What a player decides, in the words of the text."""

    verb: str  # "choose", "pick" or "reroll"
    name: str
    is_opponents: bool
    situation: tuple[str, ...] = ()  # the name of each value that the player goes by
    faces: tuple[Face, ...] = ()  # for dice: what each count or option is about


@dataclass(eq=False)
class Block:
    statements: Sequence["Statement"]
    results: Sequence[Expression]

    @cached_property
    def reads(self) -> dict[Variable, None]:
        """The variables that it takes from outside."""
        needed = reads(*self.results)
        for statement in reversed(self.statements):
            for name in statement.names:
                needed.pop(name, None)
            needed.update(statement.reads)
        return needed

    @property
    def has_a_while(self) -> bool:
        return any(While in statement.kinds for statement in self.statements)


@dataclass(eq=False)
class Statement:
    """Sets its `names`. Every kind has these four parts, so that a pass can treat them alike."""

    names: Sequence[Variable]
    operands: Sequence[Expression]
    source: Source
    blocks: Sequence[Block] = ()
    reads: dict[Variable, None] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.reads = reads(*self.operands)
        for block in self.blocks:
            self.reads.update({name: None for name in block.reads if name not in self.names})

    @property
    def name(self) -> Variable:
        return self.names[0]

    @property
    def value(self) -> Expression:
        return self.operands[0]

    @property
    def body(self) -> Block:
        return self.blocks[0]

    def with_value(self, value: Expression) -> Self:
        return self if value == self.value else replace(self, operands=[value])

    def with_blocks(self, change: Callable[[Block], Block]) -> Self:
        return replace(self, blocks=list(map(change, self.blocks))) if self.blocks else self

    @cached_property
    def kinds(self) -> frozenset[type["Statement"]]:
        """Its own kind, and that of every statement within it."""
        inner = [one.kinds for block in self.blocks for one in block.statements]
        return frozenset([type(self)]).union(*inner)

    @property
    def has_choice(self) -> bool:
        return Choose in self.kinds or Reroll in self.kinds

    @property
    def sets_a_pool(self) -> bool:
        return any(isinstance(name, Pool) for name in self.names)


class Let(Statement):
    """Works out its value, which rolls nothing."""


@dataclass(eq=False)
class Sample(Statement):
    """Rolls its value. An endless roll is clamped `within` the totals that the rule tells apart."""

    within: tuple[float, float] = -inf, inf


class Require(Statement):
    """Drops the states in which its value is 0."""


class Confirm(Statement):
    """Drops the states in which a guess has proved wrong, which leaves all of the true ways."""


class Branch(Statement):
    """Runs its first block where its value is 1, and its second where it is 0."""


class Loop(Statement):
    """Its names are carried from pass to pass. The body's results are their next values."""

    @property
    def starts(self) -> Sequence[Expression]:
        return self.operands[: len(self.body.results)]


class While(Loop):
    """Goes on for as long as its first name is 1."""


class RewardedWhile(While):
    """A `While` that only adds to the last name that it carries.

    One more name comes after those. It is set to all that was added, as a deferred roll.
    """

    @property
    def reward(self) -> Variable:
        return self.names[-2]

    @property
    def earned(self) -> Variable:
        return self.names[-1]


@dataclass(eq=False)
class Repeat(Loop):
    counter: Variable | None = None  # of a `for`: its next value, or the dice that are left

    @property
    def times(self) -> Expression:
        return self.operands[-1]


class Subprogram(Statement):
    """A sample from its body, which is counted once for each combination of what it reads."""


class DeferredSubprogram(Statement):
    """Names the whole distribution of its body's one result, as a deferred roll."""


@dataclass(eq=False, kw_only=True)
class Decision(Statement):
    """Its last operands are the values of its choice's situation."""

    choice: Choice

    @property
    def situation(self) -> Sequence[Expression]:
        return self.operands[len(self.operands) - len(self.choice.situation) :]


class Choose(Decision):
    """Each outcome of its body is an option.

    Between equal options, the lowest first result is taken, and then the highest dice.
    """


class Reroll(Decision):
    """Its first operands are the pool, and the most dice that may be picked up."""


@dataclass
class Builder:
    """Writes the statements of a block, each with a new variable, which it returns."""

    source: Source = NOWHERE
    statements: list[Statement] = field(default_factory=list)

    def let(self, stem: str, value: Expression) -> Variable:
        self.statements.append(Let([name := fresh(stem)], [value], self.source))
        return name

    def sample(self, stem: str, roll: Expression) -> Variable:
        self.statements.append(Sample([name := fresh(stem)], [roll], self.source))
        return name


_serial_numbers = count()


def fresh(stem: str) -> Variable:
    """A new variable. Its stem is a name of the text, or another variable, whose type it takes."""
    return type(stem)(f"{stem_of(stem)}.{next(_serial_numbers)}")


def stem_of(variable: Variable) -> str:
    return variable.partition(".")[0]


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """A name that comes again is numbered: a, b, a_2."""
    met: Counter[str] = Counter()
    found = []
    for name in names:
        met[name] += 1
        found.append(name if met[name] == 1 else f"{name}_{met[name]}")
    return tuple(found)


def reads(*expressions: Expression) -> dict[Variable, None]:
    return dict.fromkeys(variables(expressions))


def variables(expressions: Iterable[Expression]) -> list[Variable]:
    """Each variable, as often as it is read."""
    found: list[Variable] = []
    for expression in expressions:
        if type(expression) is Operation:
            found += variables(expression.operands)
        elif isinstance(expression, str):
            found.append(expression)
    return found


def operations(expressions: Iterable[Expression]) -> Iterator[Operation]:
    for expression in expressions:
        if type(expression) is Operation:
            yield expression
            yield from operations(expression.operands)


def statements_in(block: Block) -> Iterator[Statement]:
    """Each statement, and after it those within it."""
    for statement in block.statements:
        yield statement
        for inner in statement.blocks:
            yield from statements_in(inner)


def inputs_of(statement: Statement, position: int) -> list[Expression]:
    """What one of a statement's names is worked out from."""
    if isinstance(statement, Let | Sample):
        return [statement.value]
    starts = [statement.starts] if isinstance(statement, Loop) else []
    sources = *starts, *[block.results for block in statement.blocks]
    return [values[position] for values in sources if position < len(values)]


def reached(
    block: Block,
    is_reached: Callable[[Expression, set[Variable]], bool],
    start: Iterable[Variable] = (),
) -> set[Variable]:
    """The variables that have an input which `is_reached`, given those that are found so far."""
    found, size, statements = set(start), -1, list(statements_in(block))
    while size < len(found):
        size = len(found)
        for statement in statements:
            for position, name in enumerate(statement.names):
                if any(is_reached(value, found) for value in inputs_of(statement, position)):
                    found.add(name)
    return found


def numbered(results: Sized) -> list[Variable]:
    """Names for the results of a block that no statement holds."""
    return [str(position) for position in range(len(results))]


def connected(links: Iterable[Sequence[Variable]]) -> dict[Variable, Variable]:
    """For each variable, one that stands for all those that a chain of links joins it to."""
    groups: dict[Variable, list[Variable]] = {}
    for first, *others in filter(None, links):
        group = groups.setdefault(first, [first])
        for other in others:
            if (more := groups.get(other, [other])) is not group:
                group += more
                groups.update(dict.fromkeys(more, group))
    return {name: group[0] for name, group in groups.items()}


def operator_of(expression: Expression) -> str:
    return expression.operator if type(expression) is Operation else ""


def operands_of(expression: Expression) -> tuple[Expression, ...]:
    return expression.operands if type(expression) is Operation else ()


def terms_of(expression: Expression) -> tuple[Expression, ...]:
    return operands_of(expression) if operator_of(expression) == "+" else (expression,)


def entries_of(operands: Sequence[T]) -> Iterator[tuple[T, T, T]]:
    """The first face, the last face and the weight of each entry of a die or a deck."""
    return zip(operands[::3], operands[1::3], operands[2::3], strict=True)


def replaced(expression: Expression, values: Mapping[Variable, Expression]) -> Expression:
    if type(expression) is Operation:
        operands = tuple([replaced(operand, values) for operand in expression.operands])
        return Operation(expression.operator, operands, expression.detail)
    return values.get(expression, expression) if isinstance(expression, str) else expression
