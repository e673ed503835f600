"""Reads a roll or a mechanic as people type and paste it, or says in one line what is wrong."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.checks import check
from oddsbook.dice.notation.grammar import mistakes
from oddsbook.dice.notation.grammar.doubts import ThresholdError as ThresholdError
from oddsbook.dice.notation.grammar.expressions import Parser
from oddsbook.dice.notation.grammar.statements import read_statements_and_result
from oddsbook.dice.notation.tree import Mechanic, PlacedError, Tree
from oddsbook.errors import InputError

if TYPE_CHECKING:
    from oddsbook.dice.mechanics.lowering import Rules

Labels = Sequence[tuple[t.Label, t.Place]]

_NO_RULES: "Rules" = {}
_DICE = re.compile(r"(?<![a-z])d[0-9%]", re.IGNORECASE)


def read_mechanic(
    typed: str,
    dice: Mapping[str, t.NamedDie] = {},
    names: Collection[str] = (),
    rules: "Rules" = _NO_RULES,
) -> Mechanic:
    """Any text, from `4d6 ro1 kh3` to a whole rule. It may name the `dice` and call the `rules`.

    `names` are the parameters that have a value. They are names whatever else they look like.
    """
    mechanic, labels = _parsed(typed, dice, names)
    return mechanic if labels is None else lowered(mechanic, rules, labels)


def parse_mechanic(
    typed: str, dice: Mapping[str, t.NamedDie] = {}, names: Collection[str] = ()
) -> Mechanic:
    """The tree of a text and its labels, with nothing yet known about the kinds of its values."""
    return _parsed(typed, dice, names)[0]


def read_condition(typed: str, symbols: Collection[str]) -> Tree:
    """A condition on symbols, such as `hits >= 2 or not misses`. A comma is a looser "and"."""
    parser = Parser(typed, symbols=symbols)
    conditions: list[Tree] = []
    while not conditions or parser.accept(","):
        conditions.append(parser.expression())
        if not isinstance(conditions[-1], t.Comparison | t.Logic):
            raise parser.error(f"expected a comparison, as in {parser.symbols[0]}>=2")
    return _all_of(parser, t.Logic("and", tuple(conditions)) if conditions[1:] else conditions[0])


def read_amount(typed: str, symbols: Collection[str]) -> Tree:
    parser = Parser(typed, symbols=symbols)
    return _all_of(parser, parser.expression())


def _all_of(parser: Parser, tree: Tree) -> Tree:
    if parser.peek():
        raise mistakes.unexpected(parser, "expected +, -, *, /, a comparison, and or or")
    return tree


def lowered(mechanic: Mechanic, rules: "Rules" = _NO_RULES, labels: Labels = ()) -> Mechanic:
    """With its program, and what that shows: its parameters, its labels and what it gives."""
    from oddsbook.dice.mechanics.lowering import lower  # a plain roll need not wait for it to load

    program = lower(mechanic, rules, labels=labels)
    words = tuple(word for word in program.words if isinstance(word, str))
    gives = "several" if program.results[1:] else program.results[0].gives
    return mechanic._replace(
        parameters=program.parameters, labels=words, gives=gives, program=program
    )


def _parsed(
    typed: str, dice: Mapping[str, t.NamedDie], names: Collection[str]
) -> tuple[Mechanic, Labels | None]:
    """The tree, and where its labels stand. A plain roll has None, and is fully checked here."""
    parser = Parser(typed, dice, names)
    if not parser.text:
        raise InputError("there are no dice in it; write something like 2d6+3")
    try:
        mechanic = read_statements_and_result(parser)
    except PlacedError as error:
        raise mistakes.left_open(parser, error) from None
    except InputError as error:  # about words or a die's name, which have just been read
        raise PlacedError(str(error), parser.place(parser.at - 1)) from None
    if parser.claimed and (later := parser.claimed & parser.names):  # names, as it turned out
        return _parsed(typed, dice, [*names, *later])
    result = mechanic.result
    if not mechanic.statements and t.is_plain(result):
        if isinstance(result, int) and parser.has_comment:  # some bots repeat a roll with 6#4d6
            raise InputError("# starts a comment; write the roll once, with no number of times")
        check(result)
        return mechanic, None
    match mechanic.statements, result:
        case (), t.Logic("and" | "or", rolls) if all(map(t.is_plain, rolls)) and t.has_dice(rolls):
            why = "that word joins conditions: add rolls with +, or pick one with max or min"
            raise PlacedError(why, mechanic.place)  # it is prose, as in "2d6 and d8"
        case (), t.Label(text) if _DICE.search(text):
            raise PlacedError("quotes make a label: leave them off a roll", mechanic.place)
    labels = tuple(dict.fromkeys(label.text for label, _ in parser.labels))
    return mechanic._replace(labels=labels), parser.labels
