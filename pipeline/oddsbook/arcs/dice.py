"""The three battle dice of Arcs."""

from typing import NamedTuple

DICE_OF_A_KIND = 6


class Face(NamedTuple):
    """The symbols on one face, or on a whole roll."""

    hits: int = 0
    self_hits: int = 0
    building_hits: int = 0
    intercepts: int = 0
    keys: int = 0


SYMBOLS = Face._fields
SYMBOL_LETTERS = {symbol: symbol[0] for symbol in SYMBOLS}
SYMBOL_WORDS = {symbol: symbol.replace("self_", "self-").replace("_", " ") for symbol in SYMBOLS}

FACES: dict[str, tuple[Face, ...]] = {
    "skirmish": (Face(hits=1),) * 3 + (Face(),) * 3,
    "assault": (
        Face(hits=2),
        Face(hits=2, self_hits=1),
        Face(hits=1, intercepts=1),
        Face(hits=1, self_hits=1),
        Face(hits=1, self_hits=1),
        Face(),
    ),
    "raid": (
        Face(keys=2, intercepts=1),
        Face(keys=1, self_hits=1),
        Face(keys=1, building_hits=1),
        Face(self_hits=1, building_hits=1),
        Face(self_hits=1, building_hits=1),
        Face(intercepts=1),
    ),
}
