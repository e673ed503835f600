"""Reads the statements of a mechanic, and then its result."""

import re
from typing import TYPE_CHECKING

from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.grammar import doubts, mistakes
from oddsbook.dice.notation.grammar.dice import read_set, read_values
from oddsbook.dice.notation.grammar.scanner import BREAK, DIE_WORD, KEYWORDS, OPENING
from oddsbook.dice.notation.tree import RESERVED, Block, Place, PlacedError, Statement, Tree

if TYPE_CHECKING:
    from oddsbook.dice.notation.grammar.expressions import Parser

MAX_STATEMENTS = 500
MAX_BRANCHES = 100  # of `else if`, one after another

_ENDS_A_STATEMENT = re.compile(rf"{BREAK}|$|end|else")
_MISPLACED_GOAL = "play for is said once, just before the result"


def read_statements_and_result(parser: "Parser") -> t.Mechanic:
    statements = _statements(parser) if parser.has_statements else ()
    if statements and not parser.peek():
        why = "the last statement is the result"
        if not isinstance(last := statements[-1], t.Assignment):
            raise parser.error(f"{why}, so add one, such as a name")
        why += f", but this one sets {last.name}: to compare, write ==; or add a line {last.name}"
        raise PlacedError(why, last.place)
    place, result = parser.place(), parser.whole_roll()
    if statements and parser.peek() == ",":
        result = _results(parser, result, place)
    if parser.text[parser.at :].strip(BREAK + ";") in ("", "."):  # as a sentence ends
        return t.Mechanic(statements, result, place)
    if parser.peek() in (BREAK, ";"):
        example = "a = if ... then ... else ..." if isinstance(result, t.Conditional) else "a = ..."
        why = f"only the last statement is the result: name this, as in {example}"
        raise PlacedError(why, place)
    if parser.word() == "end":
        raise parser.error("there is no block to end, and if ... then ... else needs no end")
    expected = "expected +, -, *, / or a comparison, or else a modifier such as kh3"
    raise mistakes.unexpected(parser, expected, "a note goes after a #")


def _results(parser: "Parser", result: Tree, place: Place) -> t.Results:
    names: dict[str, t.Name] = {}
    while isinstance(result, t.Name):
        if names.setdefault(result.text, result) is not result:
            raise PlacedError(f"{result.text} is a result twice", place)
        if not parser.accept(","):
            return t.Results(tuple(names.values()))
        place, result = parser.place(), parser.expression()
    raise PlacedError("each of several results is a name, as in a = d6; b = a + d6; a, b", place)


def _statements(parser: "Parser") -> tuple[Statement, ...]:
    found: list[Statement] = []
    parser.accept(BREAK)
    while statement := _statement(parser):
        if found and isinstance(found[-1], t.PlayFor):
            raise PlacedError(_MISPLACED_GOAL, found[-1].place)
        found.append(statement)
        parser.statements_read += 1
        if parser.statements_read > MAX_STATEMENTS:
            raise PlacedError(f"the limit is {MAX_STATEMENTS} statements", statement.place)
        has_ended = not parser.peek() or parser.word() in ("end", "else")
        if not (parser.accept(BREAK) or has_ended or parser.at == parser.end_of_block):
            raise mistakes.unexpected(parser, "expected a new line or ;")
    return tuple(found)


def _statement(parser: "Parser") -> Statement | None:
    place, word = parser.place(), parser.word()
    if parser.sees_assignment():
        return _assignment(parser, place)
    if word == "if" and parser.sees_keyword("if"):
        return _if(parser, place)
    is_a_keyword = word in ("repeat", "while", "require", "reroll")
    if not (is_a_keyword or parser.spaced(OPENING, parser.at)):
        return None
    parser.accept(word)
    match word:
        case "repeat":
            return t.Repeat(parser.expression(), _body(parser, word, place), place)
        case "while":
            return t.While(parser.condition(), _body(parser, word, place), place)
        case "for":
            return _for(parser, place)
        case "require":
            return t.Require(parser.condition(), place)
        case "reroll":
            return _reroll(parser, place)
        case "def":
            return _definition(parser, place)
        case "opponent":
            parser.accept(":")
            if statement := parser.nested(lambda: _statement(parser)):
                return t.Opponent(statement, place)
            why = "opponent: goes before one statement, on its line, as in opponent: reroll p"
            raise parser.error(why)
    if parser.depth:
        raise PlacedError(_MISPLACED_GOAL, place)
    parser.accept("for")
    return t.PlayFor(parser.condition(), place)


def _assignment(parser: "Parser", place: Place) -> Statement:
    name = _name_to_set(parser)
    parser.accept("=")
    start, word = parser.at, parser.word()
    statement: Statement
    if word in ("choose", "pick") and word not in parser.rules and parser.accept(f"{word}("):
        is_a_pool = word == "pick"
        statement = _pick(parser, name, place) if is_a_pool else _choose(parser, name, place)
        if not parser.sees(_ENDS_A_STATEMENT):
            raise parser.error(mistakes.NO_FUNCTIONS[word], start)
    else:
        statement = t.Assignment(name, parser.expression(), place)
        is_a_pool = all(_is_pool(parser, term) for _, term in t.terms_of(statement.value))
    parser.pools = parser.pools | {name} if is_a_pool else parser.pools - {name}
    return statement


def _is_pool(parser: "Parser", tree: Tree) -> bool:
    if isinstance(tree, t.Name):
        return tree.text in parser.pools
    return isinstance(tree, t.Dice) and t.Counting not in map(type, tree.modifiers)


def _choose(parser: "Parser", name: str, place: Place) -> t.Choose:
    match (options := read_values(parser, ")")).entries:
        case [t.Face(one, None)] if isinstance(one, t.Group) or _is_pool(parser, one):
            why = "that is one option, its total: list them as in choose(1, 2), or use pick(1, p)"
            raise PlacedError(why, place)
    return t.Choose(name, options, place)


def _pick(parser: "Parser", name: str, place: Place) -> t.Pick:
    parts = read_values(parser, ")").entries
    (fewest, most, _), (pool, last, _) = parts[0], parts[-1]
    if len(parts) != 2 or not isinstance(pool, t.Name) or last is not None:
        why = "pick takes a number or a range, and the name of a pool, as in pick(1..3, p)"
        raise PlacedError(why, place)
    return t.Pick(name, fewest, fewest if most is None else most, pool, place)


def _name_to_set(parser: "Parser") -> str:
    word = parser.word()
    if not word:
        raise parser.error("expected a name")
    if word in KEYWORDS or word in RESERVED or DIE_WORD.fullmatch(word):
        what = "keyword" if word in KEYWORDS else "function" if word in RESERVED else "die"
        why = f"{word} is a {what}, so it cannot be a name: call it my_{word}, say"
        raise PlacedError(why, parser.place())
    start, name = parser.at, parser.name(word)
    if (typed := parser.typed_between(start, parser.at)) != name.text:
        why = f"{typed} and {name.text} are one name, as case does not matter"
        raise PlacedError(f"{why}: write them alike, or rename one", name.place)
    return name.text


def _body(parser: "Parser", opening: str, place: Place) -> Block:
    if not parser.keyword("do"):
        raise mistakes.unexpected(parser, f"expected do, as in {opening} ... do ... end")
    statements = _block(parser)
    _end(parser, opening, place)
    return statements


def _block(parser: "Parser") -> Block:
    return parser.nested(lambda: _statements(parser))


def _end(parser: "Parser", opening: str, place: Place) -> None:
    if not parser.keyword("end"):
        raise mistakes.no_end(parser, opening, place)
    parser.end_of_block = parser.at  # where the next statement needs no new line


def check_chain(earlier_ifs: int, place: Place) -> None:
    if earlier_ifs > MAX_BRANCHES:
        why = f"the limit is {MAX_BRANCHES} else ifs, one after another or inside each other"
        raise PlacedError(why, place)


def _if(parser: "Parser", place: Place) -> t.If | None:
    """A chain of blocks, or nothing if this is the `if ... then` of a result."""
    start = parser.at
    branches: list[tuple[Tree, Block, Place]] = []
    otherwise: Block = ()
    while True:
        check_chain(len(branches), opened := parser.place())
        parser.accept("if")
        condition = parser.condition()
        if parser.keyword("then"):
            if not parser.sees_keyword("if") and (statement := _statement(parser)):
                raise PlacedError(mistakes.NEEDS_A_BLOCK, statement.place)
            parser.at = parser.at - len("then") if branches else start
            if not branches:
                return None
        if not parser.keyword("do"):
            due = "do, as in the first if" if branches else "then and a value, or do and statements"
            raise mistakes.unexpected(parser, f"expected {due}")
        branches.append((condition, _block(parser), opened))
        line = parser.place().line
        if not parser.keyword("else"):
            break
        if parser.word() != "if" or parser.place().line != line:  # on a new line, it is nested
            otherwise = _block(parser)
            break
    _end(parser, "if", place)
    for condition, then, opened in reversed(branches):
        chain = t.If(condition, then, otherwise, opened)
        otherwise = (chain,)
    return chain


def _for(parser: "Parser", place: Place) -> t.For:
    name = _name_to_set(parser)
    parser.accept("in")
    start = parser.at
    values: t.Subtree = read_set(parser, "do") or parser.sum()
    if parser.accept(".."):
        values = t.Range(values, parser.sum(), parser.sum() if parser.keyword("by") else 1)
    doubts.check_range(parser, values, start)
    return t.For(name, values, _body(parser, "for", place), place)


def _definition(parser: "Parser", place: Place) -> t.Definition:
    if parser.depth:
        raise PlacedError("a def cannot be inside a block: move it before the block", place)
    outer_pools, parser.pools = parser.pools, set()
    name = _name_to_set(parser)
    if name.lower() in parser.rules:
        raise PlacedError(f"there is already a def called {name}", place)
    parser.accept("(")
    parameters = () if parser.accept(")") else parser.listed(lambda: _name_to_set(parser), ")")
    if len(set(parameters)) < len(parameters):
        raise PlacedError(f"two arguments of {name} have the same name", place)
    parser.rules.add(name.lower())
    body: Block = ()
    if parser.accept("="):
        result = parser.expression()
    elif parser.keyword("do"):
        body = _block(parser)
        if parser.word() == "end":
            raise parser.error(f"the last statement of {name} must be its result")
        result = parser.expression()
        parser.accept(BREAK)
        _end(parser, "def", place)
    else:
        raise parser.error(f"expected = and the result of {name}, or else do ... end")
    parser.pools = outer_pools
    return t.Definition(name, parameters, body, result, place)


def _reroll(parser: "Parser", place: Place) -> t.Reroll:
    word = parser.word()
    is_a_name = word and word not in RESERVED and not DIE_WORD.fullmatch(word)
    first = parser.name(word) if is_a_name and word not in KEYWORDS else parser.sum()
    most, pool = (first, parser.factor()) if parser.keyword("of") else (None, first)
    if not isinstance(pool, t.Name):
        why = "reroll takes the name of a pool, as in p = 5d6; reroll p or reroll 2 of p"
        raise PlacedError(why, place)
    match most:
        case t.Group((_, _, *_), ()) | t.Call("highest" | "lowest" | "only"):
            why = "the player chooses which dice to reroll, so say how many, as in reroll 1 of p"
            raise PlacedError(why, place)
    return t.Reroll(pool.text, most, place)
