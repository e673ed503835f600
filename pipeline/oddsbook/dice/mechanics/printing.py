"""Writes a program out, to show what the passes have made of a rule."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import inf

from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.lowering.kinds import Word, say_word
from oddsbook.dice.mechanics.operators import COMPARISONS, Deal, modifiers_of, with_number
from oddsbook.dice.mechanics.program import Block, Expression, Operation, Statement
from oddsbook.dice.notation.spelling import spell, spell_modifier

_BETWEEN_OPERANDS = frozenset([*COMPARISONS, "+", "*", "/", "%"])


def printed(program: Block, words: Sequence[Word] = ()) -> str:
    """Variables of one stem are numbered from its second: hp, hp2, hp3."""
    return "\n".join(_Printer(words).block(program))


class _Printer:
    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self.names: dict[str, str] = {}
        self.stems: Counter[str] = Counter()

    def block(self, block: Block) -> Iterator[str]:
        for statement in block.statements:
            names = self.listed(statement.names)
            yield f"{names} = " * bool(names) + self.heading(statement).strip()
            for number, inner in enumerate(statement.blocks):
                yield from ["else"] * number
                yield from (f"  {line}" for line in self.block(inner))
        yield f"give {self.listed(block.results)}".strip()

    def heading(self, statement: Statement) -> str:
        if isinstance(statement, ir.Let):
            return self.expression(statement.value)
        if isinstance(statement, ir.Branch):
            return f"if {self.expression(statement.value)}"
        kind = _kind(statement)
        if isinstance(statement, ir.Loop):
            kind += (
                f" {self.expression(statement.times)}" if isinstance(statement, ir.Repeat) else ""
            )
            return f"{kind} from {self.listed(statement.starts)}"
        if isinstance(statement, ir.Decision):
            kind = f"opponent: {kind}" if statement.choice.is_opponents else kind
        elif statement.blocks:
            return f"{kind} of {self.listed(list(statement.reads)) or 'nothing'}"
        text = f"{kind} {self.listed(statement.operands)}"
        if isinstance(statement, ir.Sample) and statement.within != (-inf, inf):
            return "{} within {:.0f}..{:.0f}".format(text, *statement.within)
        return text

    def listed(self, expressions: Sequence[Expression]) -> str:
        return ", ".join(map(self.expression, expressions))

    def expression(self, expression: Expression, is_operand: bool = False) -> str:
        if isinstance(expression, int):
            if ir.LABEL < expression <= ir.LABEL + len(self.words):
                return f'"{say_word(self.words[expression - ir.LABEL - 1])}"'
            return str(expression)
        if isinstance(expression, str):
            if expression not in self.names:
                self.stems[stem := ir.stem_of(expression)] += 1
                name, bracket, face = stem.partition("[")
                number = str(self.stems[stem]) if self.stems[stem] > 1 else ""
                self.names[expression] = f"{name}{number}{bracket}{face}"
            return self.names[expression]
        text = self.operation(expression)
        return f"({text})" if is_operand and expression.operator in _BETWEEN_OPERANDS else text

    def operation(self, operation: Operation) -> str:
        operator, operands, detail = operation
        if operator in _BETWEEN_OPERANDS:
            parts = [self.expression(operand, is_operand=True) for operand in operands]
            return f" {operator} ".join(parts).replace("+ -", "- ")
        if operator == "neg":
            return f"-{self.expression(operands[0], is_operand=True)}"
        if operator == "plain":
            return spell(detail)  # type: ignore[arg-type]
        if operator == "check":
            return f"{self.expression(operands[0])}, refused unless {self.expression(operands[1])}"
        if operator == "face":
            return "FACE"
        notes = [spell_modifier(with_number(one, 0)).rstrip("0") for one in modifiers_of(operation)]
        if isinstance(detail, Deal) and detail.classes:
            notes = [self.listed(detail.classes[detail.position])]
        elif operator == "keep":
            notes = [str(detail)]
        note = "{" + " ".join(notes) + "}" if notes else ""
        return f"{operator}{note}({self.listed(operands)})"


def _kind(statement: Statement) -> str:
    return "".join(f" {c.lower()}" if c.isupper() else c for c in type(statement).__name__).strip()
