"""Dice as users declare them, in the config or in a program: each a list of faces."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from oddsbook.errors import InputError, about

RESULT = "result"  # the one symbol of numbered faces
MAX_KINDS = 20
MAX_SYMBOLS = 20
MAX_FACES = 1000
MAX_AMOUNT = 10**9

Symbols = dict[str, int]  # how much of each symbol a face shows

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_FACES = 'write a whole number, "hit", ["hit", "hit"] or { hit = 2 }'


def read_dice(dice: Mapping[str, object]) -> dict[str, list[Symbols]]:
    """One family's dice, with every name in lower case."""
    if not 1 <= len(dice) <= MAX_KINDS:
        raise InputError(f"it has {len(dice)} kinds of dice, and needs from 1 to {MAX_KINDS}")
    read = {}
    for name, typed in by_plain_name(dice).items():
        with about(f"die {typed!r}"):
            read[name] = _faces(dice[typed])
    if len(symbols := symbols_of(read)) > MAX_SYMBOLS:
        raise InputError(f"it has {len(symbols)} symbols, and the limit is {MAX_SYMBOLS}")
    return read


def symbols_of(dice: Mapping[str, Sequence[Mapping[str, int]]]) -> tuple[str, ...]:
    shown = (symbol for die in dice.values() for face in die for symbol in face)
    return tuple(dict.fromkeys(shown)) or (RESULT,)


def plain_name(typed: object) -> str:
    if not (isinstance(typed, str) and typed.isascii() and _NAME.fullmatch(typed.lower())):
        raise InputError(
            f"{typed!r} cannot name a table or column: use up to 40 letters, digits and "
            "underscores, starting with a letter"
        )
    return typed.lower()


def by_plain_name(named: Mapping[str, object]) -> dict[str, str]:
    """Each name in lower case, and how it was typed."""
    names: dict[str, str] = {}
    for typed in named:
        if (earlier := names.setdefault(plain_name(typed), typed)) != typed:
            raise InputError(f"{earlier!r} and {typed!r} are one name, as case does not matter")
    return names


def _faces(die: object) -> list[Symbols]:
    if isinstance(die, str) or not isinstance(die, Sequence):
        raise InputError(f"expected a list of faces, not {die!r}")
    if not die:
        raise InputError("it has no faces")
    if len(die) > MAX_FACES:
        raise InputError(f"it has {len(die):,} faces, and the limit is {MAX_FACES:,}")
    faces = []
    for number, face in enumerate(die, start=1):
        with about(f"face {number}"):
            faces.append(_symbols(face))
    return faces


def _symbols(face: object) -> Symbols:
    """Any empty face is a blank, and so are 0 and false."""
    if isinstance(face, int):
        pairs: list[tuple[object, object]] = [(RESULT, face)] if face else []
    elif isinstance(face, str):
        pairs = [(face, 1)] if face else []
    elif isinstance(face, Mapping):
        pairs = list(face.items())
    elif isinstance(face, Sequence):
        pairs = [(symbol, 1) for symbol in face]
    else:
        raise InputError(f"cannot read {face!r}: {_FACES}")
    amounts: Counter[str] = Counter()
    for symbol, amount in pairs:
        if not isinstance(amount, int) or abs(amount) > MAX_AMOUNT:
            raise InputError(
                f"{symbol} is {amount!r}: use true, false or an integer up to {MAX_AMOUNT:,}"
            )
        amounts[plain_name(symbol)] += amount
    return dict(amounts)
