"""How players write pieces, pools, cards and the faces they rolled."""

import re
from collections.abc import Iterable
from itertools import chain

from oddsbook.arcs.battle.advice import Dice
from oddsbook.arcs.battle.cards import Cards
from oddsbook.arcs.battle.pieces import KINDS, Pieces, Pool
from oddsbook.arcs.dice import FACES, SYMBOL_LETTERS, Face
from oddsbook.errors import InputError

BLANK = "blank"

_NUMBER = r"\s*([0-9]{1,9})\s*"
_BETWEEN_KINDS = re.compile(r"(?<=\w) (?=\w+=)")


def read_pieces(text: str, option: str) -> Pieces:
    match = re.fullmatch(f"{_NUMBER}(?:,{_NUMBER})?", text)
    if not match:
        raise InputError(f"{option} takes FRESH,DAMAGED, such as 3,1, not {text!r}")
    return Pieces(*map(int, match.groups("0")))


def read_pool(text: str) -> Pool:
    match = re.fullmatch(",".join([_NUMBER] * len(KINDS)), text)
    if not match:
        raise InputError(f"--pool takes SKIRMISH,ASSAULT,RAID, such as 1,2,0, not {text!r}")
    return Pool(*map(int, match.groups()))


def read_cards(texts: Iterable[str]) -> Cards:
    cards: dict[str, int | None] = {}
    for text in texts:
        match = re.fullmatch(f"([^=]*)(?:={_NUMBER})?", text)
        if not match:
            raise InputError(f"--card takes NAME or NAME=N, such as tricky=2, not {text!r}")
        # As printed on the card, too: Empath's Vision is empaths-vision.
        name = "-".join(re.sub("['\u2019]", "", match[1].lower()).split())
        number = int(match[2]) if match[2] else None
        if cards.setdefault(name, number) != number:
            raise InputError(f"the card {name!r} is given twice, with different numbers")
    return cards


def read_dice(texts: Iterable[str]) -> Dice:
    """From texts such as `assault=hh,hs` or `skirmish=h raid=i`."""
    dice: dict[str, list[Face]] = {kind: [] for kind in KINDS}
    for text in chain.from_iterable(map(_BETWEEN_KINDS.split, texts)):
        kind, equals, faces = (part.strip() for part in text.lower().partition("="))
        if kind not in dice or not equals:
            raise InputError(
                f"--rolled takes KIND=FACE,FACE, such as assault=hh,{BLANK}, not {text!r}; "
                f"the kinds are {', '.join(KINDS)}"
            )
        dice[kind] += [_read_face(face.strip(), kind) for face in faces.split(",")]
    return tuple(map(tuple, dice.values()))


def write_dice(dice: Dice) -> str:
    kinds = zip(KINDS, dice, strict=True)
    return " ".join(f"{kind}={','.join(map(write_face, faces))}" for kind, faces in kinds if faces)


def write_face(face: Face) -> str:
    """A letter for each symbol."""
    return "".join(SYMBOL_LETTERS[symbol] * n for symbol, n in face._asdict().items()) or BLANK


def _read_face(text: str, kind: str) -> Face:
    names = {write_face(face): face for face in FACES[kind]}
    for name, face in names.items():
        if sorted(name) == sorted(text):
            return face
    raise InputError(f"{kind} dice have no face {text!r}: choose from {', '.join(names)}")
