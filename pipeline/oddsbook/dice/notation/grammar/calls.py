"""Reads the calls of built-in functions and of sub-rules, and rewrites floor, ceil and round."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, repeat
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.grammar import dice, doubts
from oddsbook.dice.notation.grammar.scanner import COMPARISON
from oddsbook.dice.notation.tree import PlacedError, Tree

if TYPE_CHECKING:
    from oddsbook.dice.notation.grammar.expressions import Parser


def read_call(parser: "Parser", name: str) -> Tree:
    place, function = parser.place(), t.FUNCTIONS.get(name) or t.ROUNDINGS[name]
    parser.at += len(name) + 1
    readers: list[Callable[[], Tree]] = [parser.expression]  # for its first arguments
    if name in ("count", "only", "draw"):
        readers.append(partial(_deck if name == "draw" else _face_test, parser))
    each = chain(readers, repeat(parser.expression))
    arguments = parser.listed(lambda: next(each)(), ")", function.most > 1)
    if not function.fewest <= len(arguments) <= function.most:
        raise PlacedError(f"{name} takes {function.takes}, as in {function.example}", place)
    if name in ("max", "min"):
        return t.Extreme(name, arguments)
    if name not in t.ROUNDINGS:
        return t.Call(name, arguments, place)
    if name != "floor" and isinstance(number := arguments[0], t.Name):  # after half = d6/2
        why = f"{number.text} is whole already, as / rounds down"
        raise PlacedError(f"{why}: put the division inside, as in {name}(d6/2)", place)
    parser.rounded.append(_Rounding(name, parser.rounded, place).of(arguments[0]))
    return parser.rounded[-1]


def read_rule_call(parser: "Parser", word: str) -> t.RuleCall:
    rule = parser.name(word)
    arguments: list[Tree] = []
    named: dict[str, Tree] = {}

    def argument() -> None:
        if parser.sees_assignment():
            if (name := parser.name(parser.word())).text in named:
                raise PlacedError(f"{name.text} is given twice", name.place)
            parser.accept("=")
            named[name.text] = parser.expression()
        elif named:
            raise parser.error("arguments with a name come after those without one")
        else:
            arguments.append(parser.expression())

    parser.accept("(")
    if not parser.accept(")"):
        parser.listed(argument, ")")
    return t.RuleCall(rule.text, tuple(arguments), tuple(named.items()), rule.place)


def _deck(parser: "Parser") -> t.Subtree:
    """What is drawn from: the faces of a new deck, or the name of a pool."""
    if parser.peek() == "{":
        return dice.read_faces(parser)
    start, deck = parser.at, parser.sum()
    if not isinstance(deck, t.Name | t.Deck):
        why = "expected a deck in braces, as in {1..13: 4}, or the name of a pool"
        raise parser.error(why, start)
    return deck.faces if isinstance(deck, t.Deck) else deck


def _face_test(parser: "Parser") -> t.Subtree:
    """A FaceTest, or the Faces that pass."""
    sign = parser.take(COMPARISON)
    comparison, start = sign[0].replace("==", "=") if sign else "=", parser.at
    if faces := dice.read_set(parser, ")"):
        if comparison != "=":
            raise parser.error("braces list the faces that pass, with no sign before", start)
        return faces
    face = parser.sum()
    if face is not parser.bracketed and parser.peek() != ".":
        if comparison in ("=", "!="):
            doubts.check_one_value(parser, face, start)
        doubts.check_range(parser, face, start)
    if parser.word() in ("and", "or"):
        raise parser.error("several faces are tested as in count(p, {1, 6}) or count(p, 2..5)")
    if comparison != "=":
        return t.FaceTest(comparison, face)
    if parser.accept(".."):
        return t.Faces((t.Face(face, parser.sum()),))
    return t.FaceTest(">=" if parser.accept("+") else "=", face)


class _Rounding(NamedTuple):
    """Within floor, ceil and round the sites divide exactly, and round once at the end.

    That is one division here: floor(d6/2+d8/3) is (d6*3+d8*2)/6, and ceil(d6/2) is (d6+1)/2.
    """

    function: str
    whole: Sequence[Tree]  # the parts that have been rounded already
    place: t.Place

    def of(self, tree: Tree) -> Tree:
        if any(tree is part for part in self.whole):
            return tree
        if isinstance(tree, t.Extreme):  # rounding keeps numbers in their order
            return t.Extreme(tree.function, tuple(map(self.of, tree.arguments)))
        if isinstance(tree, t.Conditional):
            return t.Conditional(tree.condition, self.of(tree.then), self.of(tree.otherwise))
        above, below = self._fraction(tree)
        if not below:
            return above
        if self.function == "round":  # a half goes up
            self._require(_can_be_repeated(below))
            above, below = t.Sum((("+", _times(above, 2)), ("+", _times(*below)))), [2, *below]
        divisor = _times(*below)
        if self.function != "ceil":
            return _divided(above, divisor)
        if isinstance(divisor, int) and divisor > 0:
            return _divided(t.Sum((*t.terms_of(above), ("+", divisor - 1))), divisor)
        return t.Sum((("-", _divided(t.Sum((("-", above),)), divisor)),))

    def _fraction(self, tree: Tree) -> tuple[Tree, list[Tree]]:
        """The numerator, and the factors of the denominator."""
        if any(tree is part for part in self.whole):
            return tree, []
        match tree:
            case t.Product(factors):
                above: list[Tree] = []
                below: list[Tree] = []
                for operator, factor in factors:
                    top, bottom = self._fraction(factor)
                    if operator == "%":
                        self._require(not (below or bottom))
                        above = [t.Product((("*", _times(*above)), ("%", top)))]
                    else:
                        above += [top] if operator == "*" else bottom
                        below += bottom if operator == "*" else [top]
                return _times(*above), below
            case t.Sum(terms):
                fractions = [self._fraction(term) for _, term in terms]
                divisors = [_times(*bottom) for _, bottom in fractions]
                common = [d for i, d in enumerate(divisors) if d != 1 and d not in divisors[:i]]
                self._require(len(terms) == 1 or _can_be_repeated(common))
                scaled = (
                    (sign, _times(top, *(other for other in common if other != divisor)))
                    for (sign, _), (top, _), divisor in zip(terms, fractions, divisors, strict=True)
                )
                return t.Sum(tuple(scaled)), common
            case t.Extreme(_, parts) | t.Group(parts) | t.Call("abs", parts):
                self._require_whole(parts)
            case t.Conditional(_, then, otherwise):
                self._require_whole([then, otherwise])
        return tree, []

    def _require_whole(self, parts: Iterable[Tree]) -> None:
        """A division in one of these parts would be rounded down by itself, and too early."""
        self._require(not any(self._fraction(part)[1] for part in parts))

    def _require(self, is_one_division: bool) -> None:
        if not is_one_division:
            why = "write what is rounded as one division, as in ceil((d6+d8)/2)"
            raise PlacedError(why, self.place)


def _can_be_repeated(divisors: list[Tree]) -> bool:
    """Writing a divisor twice would roll any dice in it twice."""
    return len(divisors) <= 10 and all(isinstance(divisor, int | t.Name) for divisor in divisors)


def _times(*factors: Tree) -> Tree:
    """A product, with its numbers multiplied out."""
    number = prod(factor for factor in factors if isinstance(factor, int))
    parts: list[Tree] = [factor for factor in factors if not isinstance(factor, int)]
    kept = [*parts, number] if number != 1 or not parts else parts
    return t.Product(tuple(("*", part) for part in kept)) if len(kept) > 1 else kept[0]


def _divided(tree: Tree, divisor: Tree) -> Tree:
    return t.Product((*t.factors_of(tree), ("/", divisor)))
