"""Lowers the built-in functions, most of which read a pool or make one from another."""

from oddsbook.dice.mechanics.lowering.kinds import DICE, NUMBER, Kind, Value
from oddsbook.dice.mechanics.lowering.pools import (
    STILL_A_POOL,
    Argument,
    Pools,
    is_several,
    size_of,
)
from oddsbook.dice.mechanics.operators import apply, in_range
from oddsbook.dice.mechanics.program import FACE, Expression, Operation
from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.tree import FUNCTIONS

_OF_NUMBERS = {"highest": "max", "lowest": "min"}


class Functions(Pools):
    def comparison(self, left: t.Tree, comparison: str, right: t.Tree) -> Expression:
        """To test one die is to count it, which tells fewer faces apart than its value does."""
        match left, right:
            case t.Call("highest" | "lowest", (t.Name(),)) as call, int(number):
                die, operator = self.function(call), "==" if comparison == "=" else comparison
                if die.pool is not None and not die.kind.words:
                    if apply(operator, 0, number):  # which holds too if there is no die
                        fails = apply("==", apply(operator, FACE, number), 0)
                        return apply("==", Operation("score", (die.pool, fails)), 0)
                    return Operation("score", (die.pool, apply(operator, FACE, number)))
        return super().comparison(left, comparison, right)

    def function(self, call: t.Call) -> Value:
        function, (first, *others) = call.function, call.arguments
        second = others[0] if others else None
        match function, first, second:
            case "abs", _, _:
                return Value(NUMBER, apply("abs", self.number(_tree(first))))
            case "draw", _, _:
                return self._draw(_tree(first), others[0])
            case "rolls", _, _:
                number = self.number(_tree(first))
                die, kind = self.as_die(_tree(others[0]))
                return self.pool_of(kind.as_pool(is_several(first)), number, die)
            case "count", t.Dice(_, _, modifiers) as dice, t.FaceTest() as test if _compounds(dice):
                return self.value(dice._replace(modifiers=(*modifiers, t.Counting(test))))
        pool, kind = self._argument(call, first)
        if function in _OF_NUMBERS:
            return self._highest(call, Value(kind, 0, pool), 1 if second is None else _tree(second))
        if function == "count":
            worth = 1 if second is None else self.test(_tree(first), kind, second)
            return Value(NUMBER, Operation("score", (pool, worth)))
        if function == "only":
            passes = self.test(_tree(first), kind, others[0])
            passes = apply("!=", passes, 0) if kind.words else passes
            return self.pooled(_passing(kind, others[0]), Operation("only", (pool, passes)))
        more_pools = others[: FUNCTIONS[function].pools - 1]
        operands = [pool, *[self._argument(call, one)[0] for one in more_pools]]
        if function == "sets":
            operands.append(self.at_least(1, _tree(others[0]), "a set has 1 die or more, not {}"))
        else:
            operands += [self.number(_tree(one)) for one in call.arguments[len(operands) :]]
        if function == "cancel":
            return self.pooled(kind.as_part(), Operation("cancel", tuple(operands)))
        return Value(NUMBER, Operation(function, tuple(operands)))

    def _argument(self, call: t.Call, tree: Argument) -> tuple[Expression, Kind]:
        name, hint = call.function, ""
        if name in _OF_NUMBERS:
            hint = f"{STILL_A_POOL}; for numbers there is {_OF_NUMBERS[name]}"
        elif name in ("count", "only") and isinstance(tree, t.Comparison):
            hint = f"a comma comes before the test, as in {FUNCTIONS[name].example}"
        pool, kind = self.pool(tree, name, hint, call)
        if FUNCTIONS[name].is_ordered and kind.words:
            if not kind.is_number:
                self.refuse(f"{name} puts dice in order, and labels have none", call)
            return self.ranked(pool, kind), kind._replace(words=frozenset())
        return pool, kind

    def _highest(self, call: t.Call, dice: Value, number: t.Tree) -> Value:
        name = call.function
        if 0 < dice.kind.dice <= self._dice_in(number):  # it would keep them all
            why = f"the second part of {name} is how many dice to keep"
            self.refuse(f"{why}: to pick one of two rolls, use {_OF_NUMBERS[name]}", call)
        return self.kept(dice, [t.Keeping(f"k{name[0]}", number)])

    def _dice_in(self, tree: t.Tree) -> int:
        match tree:
            case t.Name(name) if name in self.frame.names:
                return self.frame.names[name].kind.dice
            case t.Dice(int() | None as number, int(), ()):
                return 1 if number is None else number
        return 0

    def _draw(self, number: t.Tree, deck: Argument) -> Value:
        cards = self.once(self.number(number))
        pool, kind = self.pool(t.Deck(deck) if isinstance(deck, t.Faces) else deck, "draw")
        size = self.let("value", size_of(pool))
        why = "{} cards cannot be drawn from a deck of {}"
        if isinstance(deck, t.Name):
            why = f"{{}} cannot be drawn from {deck.text} when it has {{}} left"
        enough = self.checked(pool, in_range(cards, 0, size), why, cards, size)
        drawn = self.sample(DICE, Operation("draw", (enough, cards)))
        if isinstance(deck, t.Name):
            self.take(deck, pool, drawn, kind)
        return self.pooled(kind.as_pool(is_several(number)), drawn)


def _tree(argument: Argument) -> t.Tree:
    """The grammar has let a test or braces stand only where a function takes them."""
    assert not isinstance(argument, t.FaceTest | t.Faces)
    return argument


def _compounds(dice: t.Dice) -> bool:
    return any(isinstance(one, t.Exploding) and one.compounds for one in dice.modifiers)


def _passing(pool: Kind, test: Argument) -> Kind:
    """The faces that can pass a test."""
    kind = pool.as_part()
    match test:
        case t.FaceTest("!=", t.Label(label)) if pool.is_number:
            return kind._replace(words=pool.words - {label})
        case t.FaceTest("<" | "<=" | ">" | ">=", _) | t.FaceTest("=", int()):
            return kind._replace(words=frozenset())
    return kind
