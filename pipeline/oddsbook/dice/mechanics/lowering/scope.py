"""The names that a text has set so far, and the block of the program that is being written."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.lowering.kinds import DICE, PARAMETER, Kind, Value, Word
from oddsbook.dice.mechanics.operators import NO_CARDS, check
from oddsbook.dice.mechanics.program import LABEL, Expression, Operation, Pool, fresh
from oddsbook.dice.mechanics.refusals import mistake
from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.spelling import spell
from oddsbook.dice.notation.tree import FUNCTIONS, PlacedError

MAX_PROGRAM = 20_000  # statements, once every call is written out

Names = dict[str, Value]

_TAKE_POOLS = frozenset([t.Call, t.Group, t.Reroll, t.Pick, t.For, t.RuleCall])


class Text:
    """What can be told of a mechanic by looking through it."""

    def __init__(self, mechanic: t.Mechanic) -> None:
        self.first_set = first_settings(mechanic.statements)
        self.arguments: Names | None = None  # if another mechanic has called it
        self.pools: set[str] = set()  # the names that may be read as pools, and not just as totals
        self.sub_rules: list[t.Definition] = []
        self._values: dict[str, list[object]] = {}  # what each name or sub-rule may be set to
        wanted: list[object] = []
        for node in t.nodes((mechanic.statements, mechanic.result)):
            if isinstance(node, t.Assignment):
                self._values.setdefault(node.name, []).append(node.value)
            elif isinstance(node, t.Definition):
                self._values.setdefault(node.name, []).append(node.result)
                self.sub_rules.append(node)
            elif type(node) in _TAKE_POOLS:
                wanted += _pools_in(node)
        self.want_pools(wanted)

    def want_pools(self, wanted: list[object]) -> None:
        while wanted:
            match wanted.pop():
                case t.Name(name) | t.RuleCall(name) | str(name) if name not in self.pools:
                    self.pools.add(name)
                    wanted += self._values.get(name, ())
                case t.Sum(terms):
                    wanted += [term for _, term in terms]
                case t.Conditional(_, then, otherwise):
                    wanted += [then, otherwise]


@dataclass
class Frame:
    """The mechanic itself, or one call."""

    text: Text
    first_set: Mapping[str, t.Place]
    rules: dict[str, t.Definition]
    calls: tuple[ir.RuleCalled, ...] = ()
    names: Names = field(default_factory=dict)


class Scope:
    def __init__(self, mechanic: t.Mechanic, labelled: Collection[str]) -> None:
        text = Text(mechanic)
        self.frame, self.place = Frame(text, text.first_set, {}), mechanic.place
        self.labelled = labelled
        self.words: dict[Word, int] = {}
        self.parameters: dict[str, None] = {}
        self.shaping: set[str] = set()
        self.written: list[ir.Statement] = []
        self.label_places: Mapping[int, t.Place] = {}  # by each label's identity
        self.stem = ""  # of the name that the dice being lowered will be given
        self.size = 0
        self.mistake: PlacedError | None = None  # raised only once no loop's kinds widen

    @property
    def source(self) -> ir.Source:
        return ir.Source(self.place, self.frame.calls)

    def refuse(self, why: str, part: object = None) -> None:
        if self.mistake is None:
            places = (getattr(n, "place", self.label_places.get(id(n))) for n in t.nodes(part))
            place = next(filter(None, places), self.place)
            self.mistake = mistake(why, ir.Source(place, self.frame.calls))

    def emit(self, statement: ir.Statement) -> None:
        self.written.append(statement)
        self.grow()

    def grow(self) -> None:
        self.size += 1
        if self.size > MAX_PROGRAM:
            why = f"with its calls written out, it is past the limit of {MAX_PROGRAM:,} steps"
            raise PlacedError(why, self.frame.calls[0].place if self.frame.calls else self.place)

    def let(self, stem: str, value: Expression) -> ir.Variable:
        self.emit(ir.Let([name := fresh(stem)], [value], self.source))
        return name

    def sample(self, stem: str, roll: Expression) -> ir.Variable:
        self.emit(ir.Sample([name := fresh(type(stem)(self.stem or stem))], [roll], self.source))
        return name

    def once(self, value: Expression, stem: str = "value") -> Expression:
        """For an expression that will be used several times."""
        return self.let(stem, value) if isinstance(value, Operation) else value

    def checked(
        self, value: Expression, ok: Expression, why: str, *shown: Expression
    ) -> Expression:
        stem = DICE if isinstance(value, Pool) else "value"
        return value if ok == 1 else self.let(stem, check(value, ok, why, *shown))

    def code(self, word: Word) -> int:
        return self.words.setdefault(word, LABEL + len(self.words) + 1)

    def block(self, write: Callable[[], Sequence[Expression]]) -> ir.Block:
        """What `write` emits, and its results. The names that it sets end with it."""
        outer, names = self.written, self.frame.names
        self.written, self.frame.names = [], dict(names)
        results = write()
        block = ir.Block(self.written, results)
        self.written, self.frame.names = outer, names
        return block

    def assign(self, name: str, value: Value) -> None:
        """Each name has variables of its own, so that a situation can use its words."""
        names, kind, pool = self.frame.names, value.kind, value.pool
        if kind.is_pool:
            for other, old in names.items():
                if name in old.kind.parents:
                    names[other] = old.with_kind(parents=old.kind.parents - {name})
            kind = kind._replace(parents=kind.parents - {name})
        pool = None if pool is None else self._called(Pool(name), pool)
        names[name] = Value(kind, self._called(name, value.number), pool, self.once(value.is_pool))

    def _called(self, stem: str, value: Expression) -> Expression:
        is_already = isinstance(value, str) and value != stem and ir.stem_of(value) == stem
        return value if is_already else self.let(stem, value)

    def named(self, name: t.Name) -> Value:
        frame, text = self.frame, name.text
        if (value := frame.names.get(text)) is None:
            return self._unset(name)
        if part := value.kind.rerolled_as:
            self.refuse(
                f"{text} is read after dice that came from it were rerolled as {part}, which "
                f"leaves {text} as it was: reroll them where they are, as in reroll 1 of {text}",
                name,
            )
        return value.with_kind(parents=value.kind.parents | {text}) if value.kind.is_pool else value

    def _unset(self, name: t.Name) -> Value:
        frame, text = self.frame, name.text
        if (place := frame.first_set.get(text)) and place < self.place:
            why = f"{text} is set in only one branch, or is gone after each pass of its loop"
            self.refuse(f"{why}: set it before that too", name)
        elif place:
            why = f"{text} is used before line {place.line} sets it"
            self.refuse(f"{why}: give it a first value, which may be a parameter's", name)
        elif text in frame.text.first_set:
            why = f"a sub-rule sees only its arguments and the parameters, and {text} is neither"
            self.refuse(f"{why}: pass it as an argument", name)
        elif frame.text.arguments is None:
            self.parameters[text] = None
            if text in self.labelled:
                return Value(PARAMETER._replace(words=frozenset([()])), text)
            return Value(PARAMETER, text)
        elif (given := frame.text.arguments.get(text.lower())) is not None:
            return given
        else:
            why = f"{text} has no usual value, so give it one in the call: {text} = ..."
            self.refuse(why, name)
        return Value(PARAMETER, 1)

    def branch(self, condition: Expression, *sides: Callable[[], Value | None]) -> Value | None:
        """Join the values of two sides, if they have any, and the names that both leave set."""
        before, written = self.frame.names, self.written
        bodies, ends = [], []
        for side in sides:
            self.written, self.frame.names = [], dict(before)
            if (value := side()) is not None:
                self.frame.names["if"] = value  # a keyword, so no name of the text
            bodies.append(self.written)
            ends.append(self.frame.names)
        self.written, after = written, dict(before)
        variables: list[ir.Variable] = []
        results: list[list[Expression]] = [[], []]
        for name, first in ends[0].items():
            if (second := ends[1].get(name)) is not None and (first is not second or name == "if"):
                has_pool = first.pool is not None or second.pool is not None
                joined = variables_for(name, first.kind.either(second.kind), has_pool)
                after[name] = joined
                variables += ir.variables(parts(joined, joined))
                results[0] += parts(first, joined)
                results[1] += parts(second, joined)
        blocks = list(map(ir.Block, bodies, results))
        self.emit(ir.Branch(variables, [condition], self.source, blocks))
        self.frame.names = after
        return after.pop("if", None)


def variables_for(name: str, kind: Kind, has_pool: bool) -> Value:
    """For a value that comes from one of several places."""
    stem = "value" if name == "if" else name
    if not has_pool:
        return Value(kind, fresh(stem))
    return Value(kind, fresh(stem), fresh(Pool(stem)), fresh("is_pool") if kind.is_no_pool else 1)


def parts(value: Value, like: Value) -> list[Expression]:
    """The expressions of a value that the variables of another take."""
    if like.pool is None:
        return [value.number]
    pool = NO_CARDS if value.pool is None else value.pool
    is_pool = int(not value.kind.is_no_pool) if value.pool is None else value.is_pool
    return [value.number, pool] if like.is_pool == 1 else [value.number, pool, is_pool]


def short(tree: t.Tree) -> str:
    return text if len(text := spell(tree)) <= 40 else f"{text[:37]}..."


def first_settings(statements: Iterable[t.Statement]) -> dict[str, t.Place]:
    """Where each name is first set. Those of a sub-rule are its own."""
    found: dict[str, t.Place] = {}
    for one in statements:
        if isinstance(one, t.Assignment | t.For | t.Choose | t.Pick):
            found.setdefault(one.name, one.place)
        match one:
            case t.Repeat(body=inner) | t.While(body=inner) | t.For(body=inner):
                found = first_settings(inner) | found
            case t.If(_, then, otherwise):
                found = first_settings(then + otherwise) | found
            case t.Opponent(statement):
                found = first_settings([statement]) | found
    return found


def names_changed(loop: t.Statement) -> set[str]:
    """Those that a loop sets, rerolls or takes dice from."""
    changed = set(first_settings([loop]))
    for node in t.nodes(loop):
        match node:
            case t.Reroll(name) | t.Pick(pool=t.Name(name)) | t.Call("draw", (_, t.Name(name))):
                changed.add(name)
    return changed


def _pools_in(node: object) -> Sequence[object]:
    match node:
        case t.Call("draw", (_, pool)) | t.Pick(pool=pool) | t.For(values=pool):
            return [pool]
        case t.Reroll(name):
            return [name]
        case t.Call(function, arguments):
            return arguments[: FUNCTIONS[function].pools]
        case t.Group((member,), _):
            return [member]
        case t.RuleCall(_, arguments, named):
            return [*arguments, *[value for _, value in named]]
    return []
