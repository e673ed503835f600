"""The syntax tree of a roll: what was written, before anything is counted."""

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from operator import eq, ge, gt, itemgetter, le, lt, ne
from typing import TYPE_CHECKING, Any, NamedTuple

from oddsbook.errors import InputError
from oddsbook.errors import Place as Place

if TYPE_CHECKING:
    from oddsbook.dice.mechanics.lowering import Program

MAX_DICE = 2000
COMPARISONS = {">=": ge, "<=": le, "=": eq, ">": gt, "<": lt, "!=": ne}

# A Tree within a node. Spelled out, the type is so recursive that mypy would take hours.
Subtree = Any


class PlacedError(InputError):
    """A mistake at a line and column of a text."""

    place: Place

    def __init__(self, why: str, place: Place) -> None:
        super().__init__(why)
        self.place = place


class FaceTest(NamedTuple):
    """The faces that a modifier picks out, as in <=2. A reroll may also be "in" a frozenset."""

    comparison: str
    number: Subtree

    def passes(self, face: int) -> bool:
        if self.comparison == "in":
            return face in self.number
        return bool(COMPARISONS[self.comparison](face, self.number))


def any_of(faces: Iterable[int]) -> FaceTest:
    listed = frozenset(faces)
    return FaceTest("in", listed) if len(listed) > 1 else FaceTest("=", *listed)


class Rerolling(NamedTuple):
    faces: FaceTest
    once: bool  # or until those faces are gone


class Exploding(NamedTuple):
    faces: FaceTest | None  # None for the highest face
    compounds: bool  # each explosion is added to its own die, and is not a new one
    once: bool = False  # the die that an explosion adds does not explode


class Clamping(NamedTuple):
    bound: str  # "min" or "max"
    number: Subtree


class Keeping(NamedTuple):
    rule: str  # "kh", "kl", "dh" or "dl"
    number: Subtree

    def of(self, ranks: range) -> range:
        """What is left of some dice, which are ranked from the highest."""
        rule, number = self
        cut = number if rule[1] == "h" else max(len(ranks) - number, 0)
        return ranks[:cut] if rule in ("kh", "dl") else ranks[cut:]


class Counting(NamedTuple):
    successes: FaceTest


Modifier = Rerolling | Exploding | Clamping | Keeping | Counting


def kept_ranks(modifiers: Iterable[Modifier], count: int) -> range:
    ranks = range(count)
    for modifier in modifiers:
        if isinstance(modifier, Keeping):
            ranks = modifier.of(ranks)
    return ranks


def adds_dice(modifiers: Iterable[Modifier]) -> bool:
    return any(isinstance(one, Exploding) and not one.compounds for one in modifiers)


class ListedDie(NamedTuple):
    """A die that is not numbered from 1: dF, d{0,3,7,7}, or one that the user has named."""

    name: str
    faces: tuple[int, ...]
    is_own: bool = False


class Dice(NamedTuple):
    number: Subtree  # None where it was left out, as in d20
    die: Subtree  # the number of sides, or a ListedDie, or Faces
    modifiers: tuple[Modifier, ...] = ()


class SymbolDice(NamedTuple):
    """So many of a die that the user has named, with symbols on its faces."""

    number: Subtree
    name: str
    faces: tuple[Mapping[str, int], ...]


NamedDie = ListedDie | SymbolDice | InputError  # the error is for a name that several dice have


class Group(NamedTuple):
    """Braces. The modifiers see the totals of several members, or the dice of a single one.

    With no members, it is the empty pool.
    """

    members: tuple[Subtree, ...]
    modifiers: tuple[Modifier, ...]


class Sum(NamedTuple):
    terms: tuple[tuple[str, Subtree], ...]  # each after its + or -


class Product(NamedTuple):
    factors: tuple[tuple[str, Subtree], ...]  # each after its *, / or %


class Extreme(NamedTuple):
    function: str  # "max" or "min"
    arguments: tuple[Subtree, ...]


class Name(NamedTuple):
    """A roll that was named, or a parameter."""

    text: str
    place: Place


class Label(NamedTuple):
    text: str


class Comparison(NamedTuple):
    left: Subtree
    comparison: str  # a key of COMPARISONS
    right: Subtree


class Logic(NamedTuple):
    operator: str  # "and", "or", or "not", which has one operand
    operands: tuple[Subtree, ...]


class Conditional(NamedTuple):
    condition: Subtree
    then: Subtree
    otherwise: Subtree


class Call(NamedTuple):
    """A built-in function. Faces are the deck of a draw, or those that a count or only tests."""

    function: str
    arguments: tuple[Subtree, ...]  # or a FaceTest, or Faces
    place: Place


class Function(NamedTuple):
    """The arguments that a built-in function takes."""

    takes: str
    example: str
    fewest: int = 1
    most: float = 1
    pools: int = 0  # so many of its first arguments are pools
    is_ordered: bool = False  # so that it refuses labels, which have no order


FUNCTIONS = {
    "highest": Function("a pool and perhaps a number", "highest(4d6, 3)", 1, 2, 1, is_ordered=True),
    "lowest": Function("a pool and perhaps a number", "lowest(4d6, 3)", 1, 2, 1, is_ordered=True),
    "only": Function("a pool and a test", "only(4d6, >= 2)", 2, 2, pools=1),
    "count": Function("a pool and perhaps a test", "count(4d6, >= 5)", 1, 2, pools=1),
    "largest_set": Function("one pool", "largest_set(5d6)", pools=1),
    "sets": Function("a pool and a number", "sets(5d6, 2)", 2, 2, pools=1),
    "longest_run": Function("one pool", "longest_run(5d6)", pools=1, is_ordered=True),
    "wins": Function("two pools", "wins(3d6, 2d6)", 2, 2, pools=2, is_ordered=True),
    "cancel": Function("two pools", "cancel(3d6, 2d6)", 2, 2, pools=2),
    "draw": Function("a number and a deck", "draw(5, {1..13: 4})", 2, 2),
    "rolls": Function("a number and a roll", "rolls(6, 4d6kh3)", 2, 2),
    "abs": Function("one number", "abs(d6-d6)"),
    "max": Function("two numbers or more", "max(d6,d8); a pool's best die is highest(p)", 2, inf),
    "min": Function("two numbers or more", "min(d6,d8); a pool's worst die is lowest(p)", 2, inf),
}
ROUNDINGS = {name: Function("one number", f"{name}(8d6/2)") for name in ("floor", "ceil", "round")}
# The others are functions only before a bracket, so a mechanic can count its `round` or `rolls`.
RESERVED = FUNCTIONS.keys() - {"rolls"}


class RuleCall(NamedTuple):
    """A call of a sub-rule, or of another mechanic."""

    name: str
    arguments: tuple[Subtree, ...]
    named: tuple[tuple[str, Subtree], ...]
    place: Place


class Symbols(NamedTuple):
    """A face with several symbols, or none: ["hit", "hit"]."""

    labels: tuple[str, ...]


class Face(NamedTuple):
    """One entry of a die or deck in braces: a face, or the range up to `last`, with its weight."""

    first: Subtree  # or Symbols
    last: Subtree = None
    weight: Subtree = 1


class Faces(NamedTuple):
    """Braces that hold more than a list of numbers: ranges, weights, labels or expressions."""

    entries: tuple[Face, ...]


class Membership(NamedTuple):
    """a in {5, 6}, or a in 19..20."""

    value: Subtree
    faces: Faces


class Deck(NamedTuple):
    faces: Faces


class Results(NamedTuple):
    """Several results, which only a whole mechanic can have."""

    names: tuple[Name, ...]


Roll = Dice | SymbolDice | Group | Deck
Calculation = Sum | Product | Extreme | Conditional | Call | RuleCall
Condition = Comparison | Logic | Membership
# A number is itself, and in a question about symbols a symbol is its name.
Tree = int | str | Name | Label | Roll | Calculation | Condition | Results

Block = tuple[Any, ...]  # of statements


class Assignment(NamedTuple):
    name: str
    value: Tree
    place: Place


class Repeat(NamedTuple):
    times: Tree
    body: Block
    place: Place


class While(NamedTuple):
    condition: Tree
    body: Block
    place: Place


class Require(NamedTuple):
    condition: Tree
    place: Place


class Reroll(NamedTuple):
    name: str
    most: Tree | None  # None for any number of dice
    place: Place


class If(NamedTuple):
    condition: Tree
    then: Block
    otherwise: Block  # `else if` is an If that stands alone here
    place: Place


class Range(NamedTuple):
    first: Tree
    last: Tree
    step: Tree = 1


class For(NamedTuple):
    name: str
    values: Range | Faces | Tree  # faces come in their written order, and a tree is a pool
    body: Block
    place: Place


class Definition(NamedTuple):
    """A sub-rule."""

    name: str
    parameters: tuple[str, ...]
    body: Block
    result: Tree
    place: Place


class Choose(NamedTuple):
    name: str
    options: Faces
    place: Place


class Pick(NamedTuple):
    name: str
    fewest: Tree
    most: Tree
    pool: Name
    place: Place


class Opponent(NamedTuple):
    statement: Any  # one statement, as in a Block
    place: Place


class PlayFor(NamedTuple):
    """The last statement of a text, if it has one."""

    goal: Tree
    place: Place


Choice = Choose | Pick | Reroll
Loop = Repeat | While | For
Statement = Assignment | Require | If | Loop | Definition | Choice | Opponent | PlayFor


class Mechanic(NamedTuple):
    """A whole text. A plain roll is one with no statements."""

    statements: tuple[Statement, ...]
    result: Tree
    place: Place  # of the result
    parameters: tuple[str, ...] = ()  # in the order in which they are first used
    labels: tuple[str, ...] = ()  # in the order in which they are written
    gives: str = "number"  # or "condition", "label" if any result can be one, or "several"
    program: "Program | None" = None  # once it is lowered, which a plain roll never is

    @property
    def has_choices(self) -> bool:
        return bool(self.program and self.program.choices)


def nodes(tree: object) -> Iterator[object]:
    """The tree and all that is in it, in the order in which it was written."""
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, SymbolDice):
            waiting.append(node.number)
        elif isinstance(node, tuple) and not isinstance(node, (Name, ListedDie)):
            waiting += reversed(node)


def has_dice(tree: object) -> bool:
    """Whether it rolls, draws or calls a rule, and so may differ each time that it is used."""
    return isinstance(tree, Dice) or any(
        isinstance(node, (Dice, SymbolDice, RuleCall))
        or (isinstance(node, Call) and node.function == "draw")
        for node in nodes(tree)
    )


def is_plain(tree: Tree | ListedDie | Faces) -> bool:
    """Whether it is arithmetic on independent dice: no names, labels, conditions or calls."""
    if isinstance(tree, (int, ListedDie)):
        return True
    if isinstance(tree, Dice):
        count, die, modifiers = tree
        return is_plain(die) and (count is None or is_plain(count)) and _are_plain(modifiers)
    if isinstance(tree, (Sum, Product)):
        return all(map(is_plain, map(itemgetter(1), tree[0])))
    if isinstance(tree, Group):
        members, modifiers = tree
        return bool(members) and all(map(is_plain, members)) and _are_plain(modifiers)
    if isinstance(tree, Faces):
        return all(isinstance(part, int | None) for face in tree.entries for part in face)
    if isinstance(tree, SymbolDice):
        return isinstance(tree.number, int)
    return isinstance(tree, Extreme) and all(map(is_plain, tree.arguments))


def number_in(modifier: Modifier) -> Tree:
    numbered = modifier if isinstance(modifier, (Keeping, Clamping)) else modifier[0]
    return numbered.number if numbered and numbered[0] != "in" else 0


def _are_plain(modifiers: tuple[Modifier, ...]) -> bool:
    return not modifiers or {int}.issuperset(map(type, map(number_in, modifiers)))


def terms_of(tree: Tree) -> tuple[tuple[str, Tree], ...]:
    return tree.terms if isinstance(tree, Sum) else (("+", tree),)


def factors_of(tree: Tree) -> tuple[tuple[str, Tree], ...]:
    return tree.factors if isinstance(tree, Product) else (("*", tree),)


def has_symbols(tree: Tree) -> bool:
    return any(isinstance(term, SymbolDice) for _, term in terms_of(tree))
