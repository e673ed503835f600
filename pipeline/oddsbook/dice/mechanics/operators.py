"""The operations of a program, and the building of expressions with their constants folded.

On numbers, where a condition is 0 or 1, so that `and` is `min` and `or` is `max`:

    + * max min               of any number of operands
    neg abs / %               `/` rounds down, and its divisor has been checked
    == != < <= > >= if
    check(value, ok, ...)     the value, or a refusal where `ok` is 0. The detail is the message,
                              which shows the other operands
    defer(roll)               a number that stands for a roll which is yet to be made

Rolls, which only a `Sample` or `defer` makes. Arithmetic on a roll is a roll too.

    plain()                   a plain roll, whose syntax tree is the detail
    faces(first, last, weight, ...)          one die
    dice(number, die, ...)    the detail has the modifiers, and the other operands their numbers
    totals(member, ...)       braces that keep or count among totals, with modifiers likewise
    repeated(roll, times)
    scored(die, worth)        one die, and any that explode from it, with each FACE worth so much
    kept(worth, test, ...)    the keeps of the detail, with their numbers, among each (number, die)
    resume(deferred)
    deal(left, die)           how many of the dice that are left show some faces
    deal_cards(left, here, later)            the same for a deck with so many of those, and others
    card(copies, ...)         one card of a deck, by its place among these
    guess(least, most, ...)   each number in that range, and each label, until a `Confirm` keeps one
    explosions(number, die)   how many dice are added to so many that explode

Pools, of which the first two are random:

    pool(number, die)  draw(pool, number)  cards(first, last, copies, ...)  join(pool, ...)
    only(pool, test)  keep(pool, number)  cancel(pool, pool)  without(pool, part)  if

In a situation, `shown(count, ...)` is a pool that has been dealt. A pool is read by `score(pool,
worth)`, which adds up what each die's FACE is worth, and by the functions of
`passes/pool_functions.py`.
"""

from collections.abc import Callable, Iterable
from math import prod
from operator import eq, floordiv, ge, gt, le, lt, mod, ne, neg
from typing import NamedTuple, cast

from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.program import Expression, Operation, Statement
from oddsbook.dice.notation.checks import MAX_RESULT
from oddsbook.dice.notation.tree import Clamping, Counting, Exploding, Keeping, Modifier, nodes

COMPARISONS = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
ASSOCIATIVE: dict[str, Callable[..., int]] = {"+": sum, "*": prod, "max": max, "min": min}
_OTHERS: dict[str, Callable[..., int]] = {"neg": neg, "abs": abs, "/": floordiv, "%": mod}
ARITHMETIC = frozenset([*COMPARISONS, *ASSOCIATIVE, *_OTHERS, "if"])
_OF_DICE = "plain", "faces", "dice", "totals", "repeated", "scored", "kept"
ROLLS = frozenset([*_OF_DICE, "resume", "deal", "deal_cards", "card", "guess", "explosions"])

NO_CARDS = Operation("cards")


class Deal(NamedTuple):
    """The detail of dealing one class of faces. The dice that are left at the end show the last.

    The ways of one step are not out of any total. Those of a whole hand are, once it is all dealt.
    """

    hand: str  # which is the same for each step of one pool
    group: int  # which is the same for all the pools that are read together
    rank: int  # of this class, in the order in which that group is dealt
    position: int  # of this class, among those that this hand can show
    classes: tuple[tuple[int, ...], ...]

    @property
    def steps_left(self) -> int:
        return len(self.classes) - 2 - self.position


def deal_of(statement: Statement) -> Deal | None:
    if isinstance(statement, ir.Sample) and isinstance(statement.value, Operation):
        detail = statement.value.detail
        return detail if isinstance(detail, Deal) else None
    return None


def is_a_guess(statement: Statement) -> bool:
    return isinstance(statement, ir.Sample) and ir.operator_of(statement.value) == "guess"


def is_arithmetic(statement: Statement) -> bool:
    """Whether it only calculates, with no roll and no check."""
    operator = ir.operator_of(statement.value) if isinstance(statement, ir.Let) else None
    return operator == "" or operator in ARITHMETIC


def apply(operator: str, *operands: Expression) -> Expression:
    """An operation of arithmetic, worked out as far as its constants allow."""
    if operator in ASSOCIATIVE:
        return _gathered(operator, operands)
    if operator == "if":
        condition, then, otherwise = operands
        if isinstance(condition, int):
            return then if condition else otherwise
        if then == 1 and otherwise == 0:
            return condition
        return Operation(operator, operands)
    numbers = [operand for operand in operands if isinstance(operand, int)]
    if len(numbers) < len(operands) or (operator in ("/", "%") and not numbers[1]):
        return Operation(operator, operands)
    return int((COMPARISONS.get(operator) or _OTHERS[operator])(*numbers))


def add(*terms: Expression) -> Expression:
    return _gathered("+", terms)


def subtract(first: Expression, second: Expression) -> Expression:
    return first if second == 0 else add(first, apply("neg", second))


def check(value: Expression, ok: Expression, why: str, *shown: Expression) -> Expression:
    return value if ok == 1 else Operation("check", (value, ok, *shown), why)


def not_negative(number: Expression, why: str) -> Expression:
    return check(number, apply(">=", number, 0), why, number)


def in_range(number: Expression, least: Expression, most: Expression) -> Expression:
    return apply("min", apply(">=", number, least), apply("<=", number, most))


def rebuilt(operation: Operation, operands: list[Expression]) -> Expression:
    """The same operation on other operands, which may have become constants."""
    if operation.operator in ARITHMETIC:
        return apply(operation.operator, *operands)
    if operation.operator == "check" and operands[1] == 1:
        return operands[0]
    return Operation(operation.operator, tuple(operands), operation.detail)


def of_face(worth: Expression, face: Expression) -> Expression:
    """A test or a score, for one face."""
    if not isinstance(worth, Operation):
        return worth
    if worth == ir.FACE:
        return face
    return rebuilt(worth, [of_face(operand, face) for operand in worth.operands])


def is_a_roll(expression: Expression) -> bool:
    operator = ir.operator_of(expression)
    if operator in ARITHMETIC:
        return any(map(is_a_roll, ir.operands_of(expression)))
    return operator in ROLLS


def is_an_argument(part: Expression) -> bool:
    """Whether a part of a roll is a number that each state has before anything is rolled."""
    return all(one.operator in ARITHMETIC for one in ir.operations([part]))


def may_explode(roll: Expression) -> bool:
    return any(
        one.operator == "explosions"
        or (one.operator in ("plain", "dice") and Exploding in map(type, nodes(one.detail)))
        for one in ir.operations([roll])
    )


def may_be_endless(roll: Expression) -> bool:
    if ir.operator_of(roll) == "deal":
        return False
    return may_explode(roll) or any(one.operator == "resume" for one in ir.operations([roll]))


def with_number(modifier: Modifier, number: int) -> Modifier:
    if isinstance(modifier, Keeping | Clamping):
        return modifier._replace(number=number)
    if isinstance(modifier, Counting):
        return Counting(modifier.successes._replace(number=number))
    if modifier.faces is None or modifier.faces.comparison == "in":
        return modifier
    return modifier._replace(faces=modifier.faces._replace(number=number))


def modifiers_of(roll: Expression) -> tuple[Modifier, ...]:
    """Those of `dice`, `totals` or `kept`, without their numbers."""
    if isinstance(roll, Operation) and roll.operator in ("dice", "totals", "kept"):
        return cast("tuple[Modifier, ...]", roll.detail)
    return ()


def explosion_of(die: Expression) -> Exploding | None:
    """How one die of a pool adds more dice to it, if it does."""
    adding = [one for one in modifiers_of(die) if isinstance(one, Exploding) and not one.compounds]
    return adding[0] if adding else None


def _gathered(operator: str, operands: Iterable[Expression]) -> Expression:
    """Nested operations of one kind become one, with one constant at its end."""
    numbers: list[int] = []
    others: list[Expression] = []
    for operand in operands:
        is_alike = isinstance(operand, Operation) and operand.operator == operator
        for part in ir.operands_of(operand) if is_alike else (operand,):
            if isinstance(part, int):
                numbers.append(part)
            else:
                others.append(part)
    if numbers:
        number = ASSOCIATIVE[operator](numbers)
        if abs(number) > MAX_RESULT and (operator == "*" or number < ir.LABEL):
            others += numbers  # to be refused if it is ever worked out
        elif not others or (operator == "*" and not number):
            return number
        elif (operator, number) not in (("+", 0), ("*", 1)):
            others.append(number)
    if len(others) > 1:
        return Operation(operator, tuple(others))
    return others[0] if others else ASSOCIATIVE[operator](())
