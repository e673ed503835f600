"""How players write pieces, pools and the faces that they rolled, and how they say things."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, starmap

from oddsbook.arcs.dice import FACES, KINDS, SYMBOL_WORDS, WEIGHTS, Dice, Face, Pool
from oddsbook.arcs.rules.pieces import Goal, Pieces
from oddsbook.arguments import expect
from oddsbook.errors import InputError

BLANK = "blank"
SYMBOL_KEY = ", ".join(f"{symbol[0]} = {words}" for symbol, words in SYMBOL_WORDS.items())
_PLURALS = {"city": "cities", "Blight": "Blight"}

PiecesLike = str | int | Sequence[int]
PoolLike = str | Sequence[int]

_NUMBER = r"\s*([0-9]{1,9})\s*"
_BETWEEN_KINDS = re.compile(r"(?<=\w) +(?=\w+=)")


def write_face(face: Face) -> str:
    """A letter for each symbol."""
    return "".join(symbol[0] * n for symbol, n in face._asdict().items()) or BLANK


FACE_NAMES = {kind: {write_face(face): face for face in faces} for kind, faces in FACES.items()}


def read_pieces(pieces: PiecesLike) -> Pieces:
    """From `3,1` or (3, 1). One number is fresh pieces."""
    if isinstance(pieces, str):
        if match := re.fullmatch(f"{_NUMBER}(?:,{_NUMBER})?", pieces):
            return Pieces(*map(int, match.groups("0")))
    elif not isinstance(pieces, Sequence):
        return Pieces(pieces)
    elif len(pieces) <= len(Pieces._fields):
        return Pieces(*pieces)
    raise InputError(f"write pieces as FRESH,DAMAGED, such as 3,1, not {pieces!r}")


def read_pool(pool: PoolLike) -> Pool:
    """From `1,2,0` or (1, 2, 0)."""
    if isinstance(pool, str):
        if match := re.fullmatch(",".join([_NUMBER] * len(KINDS)), pool):
            return Pool(*map(int, match.groups()))
    elif isinstance(pool, Sequence) and len(pool) == len(KINDS):
        return Pool(*pool)
    raise InputError(f"write a pool as SKIRMISH,ASSAULT,RAID, such as 1,2,0, not {pool!r}")


def as_list(name: str, texts: str | Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else expect(name, list(texts), list[str])


def read_dice(texts: str | Iterable[str]) -> Dice:
    """From texts such as `assault=hh,hs` or `skirmish=h raid=i`."""
    dice: dict[str, list[Face]] = {kind: [] for kind in KINDS}
    for text in chain.from_iterable(map(_BETWEEN_KINDS.split, as_list("rolled", texts))):
        kind, equals, faces = (part.strip() for part in text.lower().partition("="))
        if kind not in dice or not equals:
            raise InputError(
                f"write dice as KIND=FACE,FACE, such as assault=hh,{BLANK}, not {text!r}; "
                f"the kinds are {', '.join(KINDS)}"
            )
        dice[kind] += [_read_face(face.strip(), kind) for face in faces.split(",")]
    return tuple(map(tuple, dice.values()))


def write_dice(dice: Dice) -> str:
    kinds = zip(KINDS, dice, strict=True)
    return " ".join(f"{kind}={','.join(map(write_face, faces))}" for kind, faces in kinds if faces)


def write_polynomial(terms: Iterable[tuple[Sequence[int], int]]) -> str:
    """From amounts of the symbols, which are its powers, and the ways to roll them."""

    def term(amounts: Sequence[int], ways: int) -> str:
        powers = [_power(symbol[0], n) for symbol, n in Face(*amounts)._asdict().items() if n]
        return " ".join(powers if ways == 1 and powers else [str(ways), *powers])

    return f"({' + '.join(starmap(term, terms))})"


def generating_function(pool: Pool) -> str:
    """As the product of each die's polynomial."""
    dice = (write_polynomial(sorted(faces.items())) for faces in WEIGHTS.values())
    return " ".join(_power(die, n) for die, n in zip(dice, pool, strict=True) if n) or "1"


def _power(base: str, exponent: int) -> str:
    return base if exponent == 1 else f"{base}^{exponent}"


def counted(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount} {noun if amount == 1 else plural or noun + 's'}"


def listed(phrases: Sequence[str]) -> str:
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last


def pieces_in_words(pieces: Pieces, noun: str) -> list[str]:
    """Such as "2 fresh cities" and "1 damaged city"."""
    states, plural = pieces._asdict().items(), _PLURALS.get(noun, f"{noun}s")
    return [counted(n, f"{state} {noun}", f"{state} {plural}") for state, n in states if n]


def dice_in_words(pool: Pool) -> str:
    kinds = [f"{dice} {kind}" for kind, dice in pool._asdict().items() if dice] or ["no"]
    return f"{listed(kinds)} {'die' if pool.dice == 1 else 'dice'}"


def face_in_words(face: Face) -> list[str]:
    """Such as ["2 hits", "self-hit"]."""
    amounts = zip(SYMBOL_WORDS.values(), face, strict=True)
    shown = [f"{n} {words}" if n > 1 else words.removesuffix("s") for words, n in amounts if n]
    return shown or [BLANK]


def faces_in_words(dice: Dice) -> str:
    phrases = [
        f"{faces.count(face)} {kind} showing {' + '.join(face_in_words(face))}"
        for kind, faces in zip(KINDS, dice, strict=True)
        for face in dict.fromkeys(faces)
    ]
    return listed(phrases or ["nothing"])


def battles_in_words(battles: int) -> str:
    return "one battle" if battles == 1 else f"{battles} battles"


def goal_in_words(goal: Goal) -> str:
    losses = f"at most {counted(goal.max_losses, 'ship')}" if goal.max_losses else "no ship"
    parts = {
        "clear all their ships": goal.clear,
        "take control": goal.control,
        "destroy a city": goal.destroy_city,
        f"get {counted(goal.keys, 'key')}": goal.keys,
        f"take {counted(goal.trophies, 'trophy', 'trophies')}": goal.trophies,
        "provoke no outrage": goal.no_outrage,
        f"lose {losses}": goal.max_losses is not None,
    }
    return f"To {listed([words for words, is_wanted in parts.items() if is_wanted])}"


def _read_face(text: str, kind: str) -> Face:
    for name, face in FACE_NAMES[kind].items():
        if sorted(name) == sorted(text):
            return face
    choices = ", ".join(FACE_NAMES[kind])
    raise InputError(f"{kind} dice have no face {text!r}: choose from {choices}")
