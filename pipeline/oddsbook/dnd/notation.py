"""Reads dice notation as people type it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from oddsbook.dnd.expression import Dice, Expression
from oddsbook.errors import InputError, about

MAX_LENGTH = 200
MAX_DICE = 100
MAX_SIDES = 1000
MAX_FACES = 2000  # on all the dice together: 100d20, 20d100
MAX_BONUS = 1000

_HIGHEST = r"(?:the)?(?:highest|high|best|top)"
_LOWEST = r"(?:the)?(?:lowest|low|worst)"
# Patterns and their plain spellings, applied in order to lower-case text without spaces.
_SYNONYMS = {
    r"^[/!]r(?:oll)?": "",  # a chat command
    r"^\[\[(.*)\]\]$": r"\1",
    r"[\N{MINUS SIGN}\N{EN DASH}]|\+-": "-",
    "≤": "<=",
    "≥": ">=",
    "d%": "d100",
    r"(?:,?and|,)(?=keep|drop|re-?roll)": "",
    rf"(keep|drop)(?:the)?([0-9]+)({_HIGHEST}|{_LOWEST})": r"\1\3\2",
    rf"keep{_LOWEST}": "kl",
    rf"keep(?:{_HIGHEST}|(?=[0-9]))": "kh",
    rf"drop{_HIGHEST}|-h(?![a-z])": "dh",
    rf"drop(?:{_LOWEST}|(?=[0-9]))|-l(?![a-z])": "dl",
    r"([kd][hl]|k(?![a-z]))(?![0-9])": r"\g<1>1",
    r"re-?rollones": "reroll1",
    r"re-?roll([0-9]+)(?:'?s)?once": r"ro\1",
    r"re-?roll([0-9]+)(?:'?s)?": r"r\1",
}
_KEEP = r"(?:k[hl]|d[hl]?)[0-9]+"
_REROLL = r"r[or](?:[<>]?=)?[0-9]+"
_TERM = re.compile(
    rf"""(?P<sign>^[+-]?|[+-])
    (?: (?P<rolled>[0-9]*) d (?P<sides>[0-9]+)
        (?P<rerolls>(?:{_REROLL})*) (?P<keeps>(?:{_KEEP})*)
      | (?P<bonus>[0-9]+) )""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class _Dialect:
    """A spelling on which the dice rollers of Roll20, Foundry and Avrae disagree."""

    pattern: str
    doubt: str
    readings: tuple[str | Callable[[re.Match[str]], str], ...]


_DIALECTS = (
    _Dialect(
        r"(?<!r)r(?=[<>=0-9])",
        "a reroll happens once (ro) on some sites and until gone (rr) on others",
        ("ro", "rr"),
    ),
    _Dialect(
        r"<([0-9]+)",
        "< includes its number on some sites and not on others",
        (r"<=\1", lambda found: f"<={max(0, int(found[1]) - 1)}"),
    ),
    _Dialect(
        r">([0-9]+)",
        "> includes its number on some sites and not on others",
        (r">=\1", lambda found: f">={int(found[1]) + 1}"),
    ),
    _Dialect(
        r"k(?=[0-9])",
        "k keeps the highest dice on some sites and those showing its number on others",
        ("kh",),
    ),
    _Dialect(
        rf"(d[0-9]+)({_KEEP})({_REROLL})",
        "a reroll written after a keep happens first on some sites and last on others",
        (r"\1\3\2",),
    ),
)


def read_expression(typed: str) -> Expression:
    """Read an expression such as `4d6 ro1 kh3`, or say in one line what is wrong with it."""
    if len(typed) > MAX_LENGTH:
        raise InputError(f"a dice expression may have at most {MAX_LENGTH} characters")
    with about(repr(typed)):
        text = plain_spelling(typed)
        _refuse_dialects(text)
        return _within_limits(_expression(text))


def plain_spelling(typed: str) -> str:
    """`4d6dl1` for `4D6, drop the lowest`."""
    if re.search(r"[0-9]\s+[0-9]", typed):
        raise InputError("two numbers stand side by side; is a + missing?")
    text = "".join(typed.lower().split())
    for synonym, plain in _SYNONYMS.items():
        text = re.sub(synonym, plain, text)
    return text


def _refuse_dialects(text: str) -> None:
    forms, doubts = [text], []
    for dialect in _DIALECTS:
        if re.search(dialect.pattern, forms[0]):
            doubts.append(dialect.doubt)
            forms = [re.sub(dialect.pattern, new, old) for old in forms for new in dialect.readings]
    if not doubts or _TERM.sub("", forms[0]):
        return  # no spelling is in doubt, or none could be read
    faults = {form: _fault(form) for form in forms}
    if offers := [form for form, fault in faults.items() if not fault]:
        raise InputError(f"{'; '.join(doubts)}: write {' or '.join(offers)}")
    raise InputError(faults[forms[0]])


def _fault(text: str) -> str:
    try:
        _expression(text)
    except InputError as error:
        return str(error)
    return ""


def _terms(text: str) -> list[re.Match[str]]:
    terms: list[re.Match[str]] = []
    position = 0
    while position < len(text):
        term = _TERM.match(text, position)
        if not term:
            raise InputError(
                f"cannot read {text[position:]!r}; dice are written NdS, then roV or rrV, "
                "then khN, klN, dlN or dhN, then +K or -K, as in 4d6ro1kh3"
            )
        terms.append(term)
        position = term.end()
    return terms


def _expression(text: str) -> Expression:
    terms = _terms(text)
    dice = tuple(_dice(term) for term in terms if term["sides"])
    if not dice:
        raise InputError("there are no dice in it; write something like 4d6kh3")
    return Expression(dice, sum(int(term[0]) for term in terms if term["bonus"]))


def _dice(term: re.Match[str]) -> Dice:
    rolled, sides = int(term["rolled"] or 1), int(term["sides"])
    if not rolled:
        raise InputError("roll at least one die")
    if not 1 <= sides <= MAX_SIDES:
        raise InputError(f"a die has from 1 to {MAX_SIDES} sides")
    dice = Dice(rolled, sides, kept=rolled, subtracted=term["sign"] == "-")
    rerolls, keeps = re.findall(_REROLL, term["rerolls"]), re.findall(_KEEP, term["keeps"])
    if len(rerolls) > 1:
        raise InputError(
            "sites disagree on the order of several rerolls: write one, such as ro<=2 or rr<=2"
        )
    if len(keeps) > 1:
        raise InputError("the same dice may have only one keep or drop")
    if rerolls:
        dice = _with_reroll(dice, rerolls[0])
    return _with_keep(dice, keeps[0]) if keeps else dice


def _with_reroll(dice: Dice, reroll: str) -> Dice:
    value = int(reroll.lstrip("ro<>="))
    low = 1 if "<" in reroll else value
    high = dice.sides if ">" in reroll else value
    once = reroll.startswith("ro")
    if not once and low <= 1 and high >= dice.sides:
        raise InputError(f"{reroll} rerolls every face of a d{dice.sides}, so it would never end")
    return replace(dice, rerolled=range(low, high + 1), reroll_once=once)


def _with_keep(dice: Dice, keep: str) -> Dice:
    number = int(keep.lstrip("kdhl"))
    kept = number if keep.startswith("k") else dice.rolled - number
    if kept < 1:
        raise InputError(f"{keep} leaves no dice")
    if kept > dice.rolled:
        raise InputError(f"{keep} keeps more dice than the {dice.rolled} rolled")
    return replace(dice, kept=kept, keep_lowest=keep.startswith(("kl", "dh")))


def _within_limits(expression: Expression) -> Expression:
    if sum(dice.rolled for dice in expression.dice) > MAX_DICE:
        raise InputError(f"the limit is {MAX_DICE} dice")
    if sum(dice.rolled * dice.sides for dice in expression.dice) > MAX_FACES:
        raise InputError(f"the limit is {MAX_FACES} sides on all dice together, as in 20d100")
    if abs(expression.bonus) > MAX_BONUS:
        raise InputError(f"the limit on what is added or subtracted is {MAX_BONUS}")
    return expression
