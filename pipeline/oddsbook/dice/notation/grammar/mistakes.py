"""Names the likely cause where the grammar cannot go on, with an example of what to write."""

import re
from typing import TYPE_CHECKING

from oddsbook.dice.notation.grammar.scanner import KEYWORDS, START_OF_DICE
from oddsbook.dice.notation.tree import FUNCTIONS, Place, PlacedError

if TYPE_CHECKING:
    from oddsbook.dice.notation.grammar.expressions import Parser

NEEDS_A_BLOCK = "then is followed by a value, and do by statements, as in if a > 3 do b = 1 end"
_A_CHOICE = "a choice is the whole right side of a statement, as in"
_A_TOTAL = "a pool is its total wherever a number is needed, as in 3d6 + 1"
_NO_RETURN = "the last statement is the result, with no word before it"
_AN_OPERAND = "expected dice, a number or a name, as in 2d6+3"

# Words before a bracket that cannot be called, unless the text has a sub-rule of that name.
NO_FUNCTIONS = {
    "sum": _A_TOTAL,
    "total": _A_TOTAL,
    "deck": "the cards of a deck are in braces, as in deck{1..13: 4}",
    "range": "a range has two dots and includes both ends, as in 1..6",
    "choose": f'{_A_CHOICE} move = choose("roll", "hold")',
    "pick": f"{_A_CHOICE} kept = pick(2, p)",
}
_NO_VALUES = {
    "if": "within a calculation, put the whole if in brackets",
    "not": "within a calculation, put the whole not in brackets",
    "end": "expected a value before end, or there is no block to end",
    "else": "else comes before the end, as in if ... do ... else ... end",
    **{name: f"{name} is a function, as in {one.example}" for name, one in FUNCTIONS.items()},
}
_NO_STATEMENTS = {
    "if": "if ... then gives a value: set a name to it, or write if ... do ... end",
    "do": "do follows a condition, and else needs none",
    "return": _NO_RETURN,
    "break": "there is no break: put the condition in a while or an if",
    "continue": "there is no continue: put the condition in a while or an if",
    **dict.fromkeys(["elif", "elseif", "elsif"], "write else if"),
}
# The syntax of other languages and sites, as it stands in the scanner's text.
_HABITS = {
    r'(?<=")[^"¶]*\\"': "a label cannot hold a double quote: use an apostrophe",
    r"\.\.": "a range is for faces, as in d{1..6}, or for a test, as in a in 1..3",
    r"(?<=[0-9]),[0-9]{3}(?![0-9d])": "a number is written without commas",
    r"@(?!d[0-9])|\?\{": "put a number or a name in place of a character's own value",
    r"`|^\*": "leave out the marks around the roll",
    r":=": "a name is set as in a = d6",
    r"(?:x|times)d?[0-9(]": "the sign for multiplying is *",
    r"\.[0-9]": "numbers are whole; to halve a roll, write /2",
    r"&": "conditions are joined by the word and",
    r"\|": "conditions are joined by the word or",
    r"\?": "a choice is written as if a > 3 then 1 else 0",
    r"'": "a label is in double quotes",
    r"(?<=[-+*/])=": "a name is changed as in a = a + 1",
    r"(?<==)[<>]|(?<=<)>": "the comparisons are ==, !=, <, <=, > and >=",
    r"//|(?<=/)/": "/ rounds down by itself, and a comment starts with #",
    r"\^|(?<=\*)\*": "there are no powers",
    r"el(?:se?)?if": "write else if",
    r"(?<=opponent):": "opponent: goes before the whole statement",
    r"(?<=^play)to|(?<=¶play)to": "a goal is written as in play for -turns",
    r":(?=-?[0-9]+[,}])": "weights are for a die or a deck, as in d{0: 2, 1} or deck{0: 2, 1}",
    r":": "a block starts with do and ends with end, with no colon",
    r"(?:up|down)?to[0-9(]": "a range has two dots, as in for x in 1..6 do",
    r"step": "a step is written as in for x in 10..1 by -1 do",
    r"\[(?=[-0-9\"])": "values are listed in braces, as in a in {5, 6} or d{0, 0, 1}",
    r"(?<=^for)[a-z]|(?<=¶for)[a-z]": "a loop is written as in for x in 1..6 do ... end",
    r"(?<=^def)[a-z]|(?<=¶def)[a-z]|(?<=function)": "a sub-rule is written as in def hit(n) = ...",
    r"(?<=^let)[a-z]|(?<=^var)[a-z]": "a name is set with no word before it, as in a = d6",
    r"(?<=return)|(?<=output)": _NO_RETURN,
    r",?round(?:ed|ing)?(?:up|down)": "/ rounds down, and ceil rounds up, as in ceil(8d6/2)",
    r"(?<=[0-9]%)(?![0-9a-z(])": "% is a remainder here, so leave it off a percentage",
    r"(?<=[0-9])\+\)": "a test is written as in count(5d6, >= 5)",
    r"(?<=\))[kd][hl]": "to keep among several dice, use braces, as in {2d6+2d8}dl1, or highest",
}
_COUNT = re.compile(r"[0-9]+")
_TAKES_A_NUMBER = re.compile(r"(?:[0-9)]d|[kd][hl])\Z")


def unexpected(parser: "Parser", expected: str, advice: str = "") -> PlacedError:
    """Why the text goes on after an expression. The `advice` is for a word that means nothing."""
    at, cause = parser.at, _habit(parser) or _likely_cause(parser, advice or expected)
    return parser.error(cause or expected, at)


def no_operand(parser: "Parser") -> PlacedError:
    if parser.peek() == "!":
        return parser.error("a condition is reversed by the word not")
    return parser.error(_habit(parser) or _AN_OPERAND)


def not_a_name(parser: "Parser", word: str) -> PlacedError:
    if word in ("highest", "lowest") and parser.text.endswith(("-", "minus"), 0, parser.at):
        return parser.error(f"to leave a die out, say so as in 4d6, drop the {word}")
    return parser.error(_NO_VALUES.get(word, _AN_OPERAND))


def no_end(parser: "Parser", loop: str, place: Place) -> PlacedError:
    word = "return" if parser.text.endswith("return", 0, parser.at) else parser.word()
    if not re.search(r"\bend\b", parser.typed_between(parser.at, len(parser.text)).lower()):
        return PlacedError(f"this {loop} has no end: close it before the result", place)
    if word in _NO_STATEMENTS:
        return parser.error(_NO_STATEMENTS[word])
    if re.match(r"[-+*]=", parser.text[parser.at + len(word) :]):
        return parser.error(f"a name is changed as in {word} = {word} + 1")
    why = f"expected end, or a statement such as a = d6, within this {loop}"
    return parser.error(why + "; a value is chosen by if ... then ... else" * (loop == "if"))


def left_open(parser: "Parser", error: PlacedError) -> PlacedError:
    """The lines after a bracket that is never closed run together, so it is the first mistake."""
    for at, end in parser.brackets.items():
        if end is None and (place := parser.place(at)).line < error.place.line:
            return PlacedError(f"this {parser.text[at]} is never closed", place)
    return error


def _habit(parser: "Parser") -> str:
    return next((why for pattern, why in _HABITS.items() if parser.sees(re.compile(pattern))), "")


def _likely_cause(parser: "Parser", advice: str) -> str:
    """It may read on, to see what follows."""
    word, before = parser.word(), parser.text[: parser.at]
    if parser.symbols or word in KEYWORDS:
        return ""
    are_dice = parser.sees(START_OF_DICE) and parser.follows_a_space(parser.at)
    if before.endswith(tuple(parser.spellings)) and (are_dice or word in parser.dice):
        return "a name for the number of dice goes in brackets, as in (n)d6"
    if are_dice or (not word and parser.take(_COUNT) and parser.own_name()):
        return "two rolls stand side by side, with no sign such as + between"
    if not word:
        return ""
    if _TAKES_A_NUMBER.search(before) or (word[0] == "d" and word[1:] in parser.spellings):
        return "within dice a name goes in brackets, as in (n)d(sides)kh(k)"
    follows_a_number = re.search(r"(?<![\w!])[0-9]+\Z", before[-20:])
    if follows_a_number and (listed := ", ".join(name for name in parser.dice if "." not in name)):
        return f"no die has that name; the dice are {listed}; {advice}"
    if word in parser.spellings or word in FUNCTIONS:
        return "a sign or a new line seems to be missing before it"
    if follows_a_number:
        return f"{word} is no keyword, nor one of your own dice; {advice}"
    return f"{word} is no modifier or keyword; {advice}"
