"""Lowers arithmetic, comparisons and conditions, and refuses what can never make sense."""

from collections.abc import Callable, Sequence
from functools import partial

from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.lowering.kinds import (
    BIT,
    CONDITION,
    NUMBER,
    ZERO,
    Kind,
    Value,
    symbols_of,
)
from oddsbook.dice.mechanics.lowering.scope import Scope, short
from oddsbook.dice.mechanics.operators import add, apply, in_range
from oddsbook.dice.mechanics.program import LABEL, Expression, Operation
from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.spelling import spell
from oddsbook.errors import suggestion

_IS_A_LABEL = '"{}" is a label, and a number is needed here'
_LONGEST_PRODUCT = 20  # factors in one expression, which is as deep as it is long
# What may be refused on some roll, as a label may, so that `and` and `or` have to short-circuit.
_MAY_FAIL = frozenset([t.Dice, t.SymbolDice, t.Group, t.Product, t.Call, t.RuleCall])


class Numbers(Scope):
    def value(self, tree: t.Tree, as_pool: bool = False) -> Value:
        """Dice have a pool only if they are wanted `as_pool`, or are one already."""
        match tree:
            case t.Name():
                return self.named(tree)
            case int():
                return Value(ZERO if tree == 0 else BIT if tree == 1 else NUMBER, tree)
            case t.Sum(terms):
                return self.sum(terms, as_pool)
            case t.Comparison(left, comparison, right):
                return Value(CONDITION, self.comparison(left, comparison, right))
            case t.Conditional():
                return self._conditional(tree, as_pool)
            case t.Label(text):
                return Value(Kind(words=frozenset([text])), self.code(text))
            case t.Logic(operator, operands):
                return Value(CONDITION, self._logic(operator, operands))
            case t.Product(factors):
                return Value(NUMBER, self._product(factors))
            case t.Extreme(function, arguments):
                return Value(NUMBER, apply(function, *map(self.number, arguments)))
            case t.Membership(member, faces):
                value = self.single(member)
                once = self.once(value.number)
                return Value(CONDITION, self.among(member, value._replace(number=once), faces))
        return self.dice(tree, as_pool)

    def dice(self, tree: t.Tree, as_pool: bool) -> Value:
        raise NotImplementedError

    def sum(self, terms: Sequence[tuple[str, t.Tree]], as_pool: bool) -> Value:
        raise NotImplementedError

    def single(self, tree: t.Tree) -> Value:
        """One number or label, as a pool is when it is totalled."""
        value = self.value(tree)
        kind = value.kind
        if kind.is_several and kind.words and not kind.is_number:
            shown = [label for word in kind.words for label, n in symbols_of(word) if n]
            example = f'count({short(tree)}, "{min(shown, default="hit")}")'
            self.refuse(f"labels have no total: count them, as in {example}", tree)
        return Value(kind.as_value(), value.number) if kind.is_pool else value

    def to_match(self, tree: t.Tree) -> Value:
        """After `s = {5, 6}`, `a == s` is far likelier to mean 5 or 6 than 11."""
        named = self.frame.names.get(tree.text) if isinstance(tree, t.Name) else None
        if named and named.kind.is_written_out:
            self.refuse(
                f"{short(tree)} lists several numbers, and would stand for their total: write them "
                f"out, as in count(p, {{5, 6}}) or a in {{5, 6}}, or else {short(tree)} + 0",
                tree,
            )
        return self.single(tree)

    def number(self, tree: t.Tree) -> Expression:
        return tree if isinstance(tree, int) else self.as_number(tree, self.value(tree))

    def as_number(self, tree: t.Tree, value: Value) -> Expression:
        if not value.kind.words:
            return value.number
        self.need_numbers(tree, value.kind)
        number = self.once(value.number)
        return self.checked(number, apply("<", number, LABEL), _IS_A_LABEL, number)

    def need_numbers(self, tree: t.Tree, kind: Kind) -> None:
        if kind.words and not kind.is_number:
            what = "has labels for faces" if kind.is_pool else "is a label"
            why = f"{short(tree)} {what}, and a number is needed here"
            self.refuse(f"{why}: labels can only be compared with == or !=, or counted", tree)

    def at_least(self, least: int, tree: t.Tree, why: str) -> Expression:
        number = self.once(self.number(tree))
        return self.checked(number, apply(">=", number, least), why, number)

    def truth(self, tree: t.Tree) -> Expression:
        """Any number but 0 holds."""
        value = self.value(tree)
        number = self.as_number(tree, value)
        return apply("!=", number, 0) if value.kind.is_count else number

    def comparison(self, left: t.Tree, comparison: str, right: t.Tree) -> Expression:
        is_equality = comparison in ("=", "!=")
        first, second = map(self.to_match if is_equality else self.single, (left, right))
        if is_equality:
            self._check_equality(left, first.kind, right)
            sides = first.number, second.number
        else:
            sides = self.as_number(left, first), self.as_number(right, second)
        if _scored_pools(sides[0]) & _scored_pools(sides[1]):  # their difference is one score
            negated = [apply("neg", term) for term in ir.terms_of(sides[1])]
            sides = total([*ir.terms_of(sides[0]), *negated]), 0
        return apply("==" if comparison == "=" else comparison, *sides)

    def among(self, subject: t.Tree, value: Value, faces: t.Faces) -> Expression:
        """Whether a value is one of some faces. No label lies within a range."""
        tests, number = [], value.number
        for first, last, _ in self.entries(faces):
            if last is None:
                self._check_equality(subject, value.kind, first)
                tests.append(apply("==", number, self.single(first).number))
            else:
                tests.append(self.within(number, first, last))
        return apply("max", *tests)

    def within(self, number: Expression, first: t.Tree, last: t.Tree) -> Expression:
        low, high = self.number(first), self.number(last)
        if isinstance(low, int) and isinstance(high, int) and low > high:
            self.refuse(f"a range goes upwards, as in {high}..{low}")
        return in_range(number, low, high)

    def entries(self, faces: t.Faces) -> list[t.Face]:
        """For braces that list values, and not the faces of a die."""
        listed = [entry for entry in faces.entries if not isinstance(entry.first, t.Symbols)]
        if len(listed) < len(faces.entries):
            self.refuse("only a die or a deck has several symbols on a face: list them one by one")
        return listed or [t.Face(0)]

    def first_of(self, first: t.Tree, last: t.Tree | None) -> Value:
        """Of an entry in braces, which may be a label unless it starts a range."""
        return self.single(first) if last is None else Value(NUMBER, self.number(first))

    def check_label(self, subject: t.Tree, kind: Kind, label: t.Tree) -> None:
        if not isinstance(label, t.Label) or isinstance(subject, t.Label) or kind.is_parameter:
            return
        if label.text not in kind.labels:
            known = [spell(t.Label(text)) for text in sorted(kind.labels)]
            hint = suggestion(spell(label), known, "labels") if known else "it is a number"
            self.refuse(f"{short(subject)} is never {spell(label)}; {hint}", (label, subject))

    def _check_equality(self, subject: t.Tree, kind: Kind, other: t.Tree) -> None:
        self.check_label(subject, kind, other)
        if isinstance(other, t.Label):
            shown = [dict(symbols_of(word)) for word in kind.words if not isinstance(word, str)]
            if any(other.text in symbols for symbols in shown):
                example = f"count({short(subject)}, {spell(other)}) > 0"
                self.refuse(f"a face may have several symbols: ask for {example}", subject)

    def _product(self, factors: Sequence[tuple[str, t.Tree]]) -> Expression:
        result = self.number(factors[0][1])
        for position, (operator, factor) in enumerate(factors[1:], start=1):
            result = result if position % _LONGEST_PRODUCT else self.once(result)
            number = self.number(factor)
            if operator != "*":
                number = self.once(number)
                number = self.checked(number, apply("!=", number, 0), "it can divide by zero")
            result = apply(operator, result, number)
        return result

    def _logic(self, operator: str, operands: Sequence[t.Tree]) -> Expression:
        if operator == "not":
            return apply("==", self.truth(operands[0]), 0)
        self._check_shared_comparison(operands)
        function, settled = ("min", 0) if operator == "and" else ("max", 1)
        so_far = self.truth(operands[0])
        for operand in operands[1:]:
            if self.words or self.labelled or not _MAY_FAIL.isdisjoint(map(type, t.nodes(operand))):
                # It is looked at only if the answer is still open.
                sides = [partial(self._condition, operand), partial(self._condition, settled)]
                so_far = self._either(so_far, *sides[:: -1 if settled else 1]).number
            else:
                so_far = apply(function, so_far, self.truth(operand))
        return so_far

    def _condition(self, tree: t.Tree) -> Value:
        return Value(CONDITION, self.truth(tree))

    def _check_shared_comparison(self, operands: Sequence[t.Tree]) -> None:
        """In `a or b >= 5`, the dice `a` would hold by themselves, as they are never 0."""
        match operands:
            case t.Name(name) as alone, t.Comparison(t.Name(other)) as test:
                values = [self.frame.names.get(one) for one in (name, other)]
                if all(value and value.kind.dice for value in values):
                    example = spell(test._replace(left=alone))
                    self.refuse(f"{name} needs a comparison of its own, as in {example}", alone)

    def _conditional(self, tree: t.Conditional, as_pool: bool) -> Value:
        def side(holds: bool) -> Value:
            value = partial(self.value, tree.then if holds else tree.otherwise, as_pool)
            return self._given(tree.condition, holds, value)

        return self._either(self.truth(tree.condition), partial(side, True), partial(side, False))

    def _either(self, condition: Expression, *sides: Callable[[], Value]) -> Value:
        value = self.branch(condition, *sides)
        assert value is not None
        return value

    def _given(self, condition: t.Tree, holds: bool, side: Callable[[], Value]) -> Value:
        """Once its labels are ruled out, a name is a number."""
        match condition:
            case t.Comparison(t.Name(name), "=" | "!=" as sign, t.Label(label)):
                before = self.frame.names.get(name)
                if before and before.kind.is_number and holds == (sign == "!="):
                    narrowed = before.with_kind(words=before.kind.words - {label})
                    self.frame.names[name] = narrowed
                    value = side()
                    if self.frame.names[name] is narrowed:
                        self.frame.names[name] = before
                    return value
        return side()


def total(terms: Sequence[Expression]) -> Expression:
    """Scores of one pool become one, as in count(p, >= 8) - count(p, 1), which reads it once."""
    worths: dict[Expression, list[Expression]] = {}
    others = []
    for term in terms:
        times, part = _as_multiple(term)
        if ir.operator_of(part) == "score":
            pool, worth = ir.operands_of(part)
            worths.setdefault(pool, []).append(apply("*", worth, times))
        else:
            others.append(term)
    return add(*[Operation("score", (pool, add(*some))) for pool, some in worths.items()], *others)


def _scored_pools(value: Expression) -> set[Expression]:
    parts = [_as_multiple(term)[1] for term in ir.terms_of(value)]
    return {ir.operands_of(part)[0] for part in parts if ir.operator_of(part) == "score"}


def _as_multiple(term: Expression) -> tuple[int, Expression]:
    match term:
        case Operation("neg", (inner,)):
            times, part = _as_multiple(inner)
            return -times, part
        case Operation("*", (part, int(times))):
            return times, part
    return 1, term
