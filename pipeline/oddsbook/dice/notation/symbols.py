"""Dice that the user has named, and questions about the symbols on a pool of them.

Such a question is counted as a mechanic. `2 ram + 1 bow` with the condition `wall - harm >= 2` is

    p = 2 ram + 1 bow; count(p, "wall") - count(p, "harm") >= 2
"""

from collections.abc import Mapping, Sequence
from math import gcd, lcm

from oddsbook.dice.budget import Meter
from oddsbook.dice.chance import Chance
from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.counting import count_ways
from oddsbook.dice.own_dice import RESULT, by_plain_name, read_dice, symbols_of
from oddsbook.dice.polynomials import Ways
from oddsbook.dice.weights import weigh
from oddsbook.errors import InputError, about

Families = Mapping[str, Mapping[str, object]]  # the dice of each family, as the config has them
_POOL, _NUMBERS = "(dice)", "(numbers)"  # which no parameter can be called
_NOWHERE = t.Place(1, 1)


def named_dice(families: Families) -> dict[str, t.NamedDie]:
    """Each die by its own name, and by its family's too: ram, and siege.ram."""
    named: dict[str, t.NamedDie] = {}
    for family, typed in by_plain_name(families).items():
        with about(f"family {typed!r}"):
            dice = read_dice(families[typed])
        for name, faces in dice.items():
            named[f"{family}.{name}"] = _named(f"{family}.{name}", faces, symbols_of(dice))
            die = _named(name, faces, symbols_of(dice))
            if named.setdefault(name, die) != die:
                both = " or ".join(known for known in named if known.endswith(f".{name}"))
                named[name] = InputError(f"several families have a die called {name}: write {both}")
    return named


def _named(name: str, faces: Sequence[Mapping[str, int]], symbols: Sequence[str]) -> t.NamedDie:
    """A die of a family with numbers alone is as good as any other. One with symbols knows all
    those of its family, so that a pool can be asked about a symbol that it cannot roll."""
    if tuple(symbols) == (RESULT,):
        return t.ListedDie(name, tuple(face.get(RESULT, 0) for face in faces), is_own=True)
    return t.SymbolDice(1, name, tuple({s: face.get(s, 0) for s in symbols} for face in faces))


class SymbolPool:
    """The dice of a sum. Whatever in it is numbered adds to the symbol `result`."""

    def __init__(self, tree: t.Tree, meter: Meter) -> None:
        self.meter = meter
        terms = t.terms_of(tree)
        self.dice = [die for sign, die in terms if isinstance(die, t.SymbolDice) and sign == "+"]
        self.numbered = tuple(term for term in terms if term[1] not in self.dice or term[0] == "-")
        if stray := [n for n in t.nodes(self.numbered) if isinstance(n, t.SymbolDice)]:
            raise InputError(f"{stray[0].name} has symbols, so it can only be added to a pool")
        shown = symbols_of({die.name: die.faces for die in self.dice})
        self._on_dice = shown if self.dice else ()
        self.symbols = tuple(dict.fromkeys(shown + (RESULT,) * bool(self.numbered)))

    def mechanic(self, amount: t.Tree) -> t.Mechanic:
        """The mechanic of an amount or a condition. A number of dice may be a parameter."""
        from oddsbook.dice.notation.reading import lowered  # which imports this module

        pool = t.Sum(tuple(("+", die) for die in self.dice)) if self.dice else t.Group((), ())
        statements = [t.Assignment(_POOL, pool, _NOWHERE)]
        if self.numbered:
            statements.append(t.Assignment(_NUMBERS, t.Sum((("+", 0), *self.numbered)), _NOWHERE))
        return lowered(t.Mechanic(tuple(statements), self._with_totals(amount), _NOWHERE))

    def ways(self, amount: t.Tree) -> Ways:
        """The ways to roll each value of an amount, such as max(0,hits-evades)."""
        from oddsbook.dice.mechanics.counting import count_mechanic  # a plain roll loads no numpy

        try:
            ways = count_mechanic(self.mechanic(amount), [{}], self.meter)[0].ways()
        except InputError as error:
            error.place = None  # as no text has this mechanic's lines
            raise
        if not isinstance(ways, dict):
            raise InputError("an amount of symbols cannot be asked of exploding dice")
        return ways

    def chance(self, conditions: Sequence[t.Tree]) -> Chance:
        """The chance that all hold, out of the same ways as in the tables of the pool's family."""
        ways = self.ways(t.Logic("and", (*conditions, 1)))
        counted = sum(ways.values())
        out_of = lcm(self._rolls(), counted // gcd(*ways.values()))
        return Chance(ways.get(1, 0) * out_of // counted, out_of)

    def _rolls(self) -> int:
        """The ways to roll the pool, with each die in lowest terms. Exploding dice add none."""
        numbers = count_ways(t.Sum(self.numbered), self.meter)
        rolls = sum(numbers.values()) if isinstance(numbers, dict) else 1
        for die in self.dice:
            faces = weigh(tuple(face.values()) for face in die.faces)
            rolls *= sum(faces.values()) ** die.number
        return rolls

    def _with_totals(self, amount: t.Tree) -> t.Tree:
        """The same tree, with each symbol replaced by its total."""
        inner = self._with_totals
        match amount:
            case int():
                return amount
            case str(symbol):
                test = t.FaceTest("=", t.Label(symbol))
                on_dice = t.Call("count", (t.Name(_POOL, _NOWHERE), test), _NOWHERE)
                totals: list[t.Tree] = [on_dice] if symbol in self._on_dice else []
                if symbol == RESULT and self.numbered:
                    totals.append(t.Name(_NUMBERS, _NOWHERE))
                return t.Sum(tuple(("+", total) for total in [*totals, 0]))
            case t.Sum(terms) | t.Product(terms):
                return type(amount)(tuple((sign, inner(term)) for sign, term in terms))
            case t.Extreme(function, operands) | t.Logic(function, operands):
                return type(amount)(function, tuple(map(inner, operands)))
            case t.Call("abs", (operand,), place):
                return t.Call("abs", (inner(operand),), place)
            case t.Comparison(left, comparison, right):
                return t.Comparison(inner(left), comparison, inner(right))
            case t.Conditional():
                return t.Conditional(*map(inner, amount))
            case t.Membership(value, faces):
                return t.Membership(inner(value), faces)
        raise InputError("the only functions of symbols are max, min and abs")
