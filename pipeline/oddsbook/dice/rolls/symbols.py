"""One pool of dice with symbols on their faces, and questions about those symbols.

A question seldom needs every symbol apart. For hits-evades>=2 it is enough to give each face the
one number hits-evades. So only the sums that a question names are counted, which keeps it small.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import prod

from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.chance import Chance
from oddsbook.dice.own_dice import RESULT, by_plain_name, read_dice, symbols_of
from oddsbook.dice.polynomials import Amounts, Ways, symbol_product
from oddsbook.dice.rolls.amounts import Mix, far_enough, mixes_in, values_of
from oddsbook.dice.rolls.counting import count_ways
from oddsbook.dice.rolls.grammar import NamedDie
from oddsbook.dice.rolls.tree import (
    COMPARISONS,
    ListedDie,
    Requirement,
    Sum,
    SymbolDice,
    Tree,
    terms_of,
)
from oddsbook.dice.weights import in_order, lowest_terms, relabelled, weigh
from oddsbook.errors import InputError, about

Families = Mapping[str, Mapping[str, object]]  # the dice of each family, as the config has them


def named_dice(families: Families) -> dict[str, NamedDie]:
    """Each die by its own name, and by its family's too: ram, and siege.ram."""
    named: dict[str, NamedDie] = {}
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


class SymbolPool:
    """The dice of a sum. Whatever in it is numbered adds to the symbol `result`."""

    def __init__(self, tree: Tree, meter: Meter) -> None:
        self.meter = meter
        self.dice: list[SymbolDice] = []
        numbered = []
        for sign, term in terms_of(tree):
            if isinstance(term, SymbolDice) and sign == "+":
                self.dice.append(term)
            else:
                numbered.append((sign, term))
        ways = count_ways(Sum(tuple(numbered)), meter)
        if not isinstance(ways, dict):
            raise InputError("conditions on symbols cannot be asked of exploding dice")
        self.numbered: Ways = ways
        shown = symbols_of({die.name: die.faces for die in self.dice})
        self.symbols = tuple(dict.fromkeys(shown + (RESULT,) * bool(numbered)))

    def ways(self, amount: Tree) -> Ways:
        """The ways to roll each value of an amount, such as max(0,hits-evades)."""
        totals, counts = self._totals(mixes_in(amount))
        ways: Counter[int] = Counter()
        for value, count in zip(values_of(amount, totals, len(counts)), counts, strict=True):
            ways[value] += count
        return in_order(ways)

    def chance(self, requirements: Sequence[Requirement]) -> Chance:
        """The chance that all hold. Those that share no die are independent, and counted apart."""
        parts: list[tuple[set[str], list[Requirement]]] = []
        for requirement in requirements:
            dice, together = self._dice_behind(requirement), [requirement]
            for other in [part for part in parts if part[0] & dice]:
                parts.remove(other)
                dice, together = dice | other[0], other[1] + together
            parts.append((dice, together))
        chances = [self._chance_of_all(together) for _, together in parts]
        return Chance(prod(c.ways for c in chances), prod(c.out_of for c in chances))

    def _chance_of_all(self, requirements: Sequence[Requirement]) -> Chance:
        leads = [Sum((("+", left), ("-", right))) for left, _, right in requirements]
        mixes = [mix for lead in leads for mix in mixes_in(lead)]
        totals, counts = self._totals(mixes, far_enough(leads))
        passing = counts
        for lead, requirement in zip(leads, requirements, strict=True):
            holds, values = (
                COMPARISONS[requirement.comparison],
                values_of(lead, totals, len(counts)),
            )
            passing = [
                n if holds(value, 0) else 0 for value, n in zip(values, passing, strict=True)
            ]
        return Chance(sum(passing), sum(counts))

    def _dice_behind(self, requirement: Requirement) -> set[str]:
        asked = {s for side in requirement[::2] for mix in mixes_in(side) for s, _ in mix}
        dice = {
            die.name for die in self.dice if any(face.get(s) for face in die.faces for s in asked)
        }
        return dice | (asked & {RESULT})

    def _totals(
        self, asked: Iterable[Mix], enough: Mapping[Mix, int] = {}
    ) -> tuple[dict[Mix, Sequence[int]], list[int]]:
        """Each joint outcome of some mixes: a column of totals for each, and a column of ways.

        Where no face takes away from a mix, or none adds, its total may stop at `enough`.
        """
        mixes = list(dict.fromkeys(asked)) or [frozenset()]

        def totals(face: Mapping[str, int]) -> Amounts:
            return tuple(sum(times * face.get(s, 0) for s, times in mix) for mix in mixes)

        dice = [(weigh(map(totals, die.faces)), die.number) for die in self.dice]
        dice.append((lowest_terms(relabelled(self.numbered, lambda n: totals({RESULT: n}))), 1))
        shown = zip(*(face for die, _ in dice for face in die), strict=True)
        limits = [
            enough.get(mix) if min(amounts) >= 0 or max(amounts) <= 0 else None
            for mix, amounts in zip(mixes, shown, strict=True)
        ]
        joint = {totals({}): 1}
        for kind in dice:
            of_kind = _within(symbol_product([kind], self.meter), limits)
            joint = _within(symbol_product([(joint, 1), (of_kind, 1)], self.meter), limits)
            self.meter.spend(steps=(len(joint) + len(of_kind)) * len(mixes) * 4 * PYTHON_STEP)
        return dict(zip(mixes, zip(*joint, strict=True), strict=True)), list(joint.values())


def _within(ways: dict[Amounts, int], limits: Sequence[int | None]) -> dict[Amounts, int]:
    """Stop each total at its limit, on either side of zero."""

    def stopped(totals: Amounts) -> Amounts:
        pairs = zip(totals, limits, strict=True)
        return tuple([min(max(total, -most), most) if most else total for total, most in pairs])

    return relabelled(ways, stopped) if any(limits) else ways


def _named(name: str, faces: Sequence[Mapping[str, int]], symbols: Sequence[str]) -> NamedDie:
    """A die of a family with numbers alone is as good as any other. One with symbols knows all
    those of its family, so that a pool can be asked about a symbol that it cannot roll."""
    if tuple(symbols) == (RESULT,):
        return ListedDie(name, tuple(face.get(RESULT, 0) for face in faces), is_own=True)
    return SymbolDice(1, name, tuple({s: face.get(s, 0) for s in symbols} for face in faces))
