"""The two boxes in which a visitor types rolls and dice.

The first holds one mechanic of any length, or a roll on each line. The second holds dice with
symbols, one to a line, with commas between the faces:

    ram: 2 wall, wall + harm, wall, -1 harm, blank
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import product
from typing import NamedTuple

from oddsbook.dice.budget import Budget
from oddsbook.dice.own_dice import read_dice
from oddsbook.dice.questions.asked import Asked, Dice
from oddsbook.dice.questions.values import say_values
from oddsbook.errors import InputError, Place
from oddsbook.site.calculators.question import details_of, in_field, refusal

FIELD, DICE_FIELD = "rolls", "dice"
BLANKS = ("blank", "nothing", "-")
HOW = "write a die as in “ram: 2 wall, wall + harm, blank”"

Face = int | dict[str, int]

_VERSUS = re.compile(r'([^"#\n]+?)\s+(?:vs\.?|versus|against)\s+([^"#\n]+)', re.IGNORECASE)
_NAME = re.compile(r"[a-z]\w*", re.ASCII)
_SYMBOL = re.compile(rf"(?:\+\s*|and\s+)?(-?\d{{1,9}})?\s*({_NAME.pattern})\s*", re.ASCII)
# "critical hit" may be one symbol or two, and "hit x2" does not mean a symbol x2.
_TWO_WORDS = re.compile(r"\b(?!and\b)\d*[a-z]\w*\s+(?!and\b)[a-z]")


class Box(NamedTuple):
    rolls: list[Asked]
    starts: dict[str, Place]  # where in the box each text starts
    versus: str = ""  # as in "2d6 vs d12"


def read_box(typed: str, dice: Dice, budget: Budget) -> Box:
    starts: dict[str, Place] = {}

    def read(text: str, line: int = 1, column: int = 1) -> Asked:
        starts.setdefault(text, Place(line, column))
        with placing(starts):
            return Asked(text, dice, budget)

    if not typed.strip():
        raise InputError("type a roll, such as 3d6 + 2")
    if sides := _VERSUS.fullmatch(typed.strip("\n").rstrip()):
        line = len(typed) - len(typed.lstrip("\n")) + 1
        mine, _ = read(sides[1], line), read(sides[2], line, sides.start(2) + 1)
        return Box([mine], starts, sides[2])
    lines = _lines(typed)
    rolls: list[Asked] = []
    try:
        for text, line in lines if lines[1:] else ():
            rolls.append(read(text, line))
    except InputError:
        if rolls:  # a mechanic never opens with a result, but one roll may run over lines
            with suppress(InputError):
                return Box([read(typed)], starts)
            raise
    return Box(rolls or [read(typed)], starts)


def _lines(typed: str) -> list[tuple[str, int]]:
    """Each with its number. As in the notation, one such as "+ 3" goes on from the one above."""
    every = typed.splitlines()
    spans: list[list[int]] = []
    for at, line in enumerate(every):
        if spans and line.lstrip().startswith(("+", "-")):
            spans[-1][1] = at
        elif line.partition("#")[0].strip():
            spans.append([at, at])
    return [("\n".join(every[first : last + 1]), first + 1) for first, last in spans]


@contextmanager
def placing(starts: Mapping[str, Place]) -> Iterator[None]:
    """Mark a mistake in one of these texts where it stands in the box, instead of quoting it."""
    try:
        yield
    except InputError as error:
        if error.field != "rolls" or not (start := starts.get(error.typed or "")):
            raise
        error.subjects = (f"with {say_values(error.values)}",) if error.values else ()
        if place := error.place:
            column = place.column + (start.column - 1) * (place.line == 1)
            error.place = Place(start.line + place.line - 1, column)
            details_of(error).update(field=FIELD, **error.place._asdict())
        elif len({it.line for it in starts.values()}) > 1 and "\n" not in str(error.typed):
            details_of(error).update(field=FIELD, line=start.line)
            error.subjects = f"line {start.line}", *error.subjects
        raise


def read_families(typed: str) -> dict[str, dict[str, list[Face]]]:
    """The visitor's dice, as one family if there are any."""
    with in_field(DICE_FIELD):
        if dice := _dice(typed):
            read_dice(dice)
    return {"own": dice} if dice else {}


def _dice(typed: str) -> dict[str, list[Face]]:
    dice: dict[str, list[Face]] = {}
    for number, line in enumerate(typed.lower().splitlines(), start=1):
        if not line.strip():
            continue
        name, colon, listed = (part.strip() for part in line.partition(":"))
        if not colon:
            raise refusal(f"line {number} has no colon: {HOW}", line=number)
        if not _NAME.fullmatch(name):
            raise refusal(f"on line {number}, name the die in one word", line=number)
        if name in dice:
            raise refusal(f"there are two dice called {name}", line=number)
        dice[name] = [_face(face.strip(), number) for face in listed.split(",")]
    faces = (face for die in dice.values() for face in die if isinstance(face, dict))
    symbols = {symbol for face in faces for symbol in face}
    for symbol, ending in product(sorted(symbols), ("s", "es")):
        if symbol + ending in symbols:
            both = f"“{symbol}” and “{symbol}{ending}”"
            raise refusal(f"{both} would be two symbols: spell them alike")
    return dice


def _face(typed: str, line: int) -> Face:
    if typed in BLANKS:
        return 0
    if re.fullmatch(r"[+-]?[0-9]{1,9}", typed):
        return int(typed)
    amounts: Counter[str] = Counter()
    for amount, symbol in _SYMBOL.findall(typed):
        amounts[symbol] += int(amount or 1)
    # "2 blank" may mean two faces, and a stray comma may or may not mean one.
    if not amounts or _SYMBOL.sub("", typed) or amounts.keys() & BLANKS:
        problem = f"cannot read the face “{typed}”" if typed else "a face is missing"
        raise refusal(f"{problem} on line {line}: {HOW}", line=line)
    if _TWO_WORDS.search(typed):
        words = f"the face “{typed}” on line {line} is unclear: a symbol is one word, so {HOW}"
        raise refusal(words, line=line)
    return dict(amounts)
