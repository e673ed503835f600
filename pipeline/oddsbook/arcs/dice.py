"""The three battle dice of Arcs."""

from itertools import product
from typing import NamedTuple, Self

from oddsbook.arguments import expect
from oddsbook.dice import arcs_dice
from oddsbook.dice.weights import weigh
from oddsbook.errors import InputError

DICE_OF_A_KIND = 6


class Face(NamedTuple):
    """The symbols on one face, or on a whole roll. Each is written as its first letter."""

    hits: int = 0
    self_hits: int = 0
    building_hits: int = 0
    intercepts: int = 0
    keys: int = 0


SYMBOLS = Face._fields
SYMBOL_WORDS = {symbol: symbol.replace("self_", "self-").replace("_", " ") for symbol in SYMBOLS}

FACES = {kind: tuple(Face(**face) for face in faces) for kind, faces in arcs_dice.FACES.items()}
KINDS = tuple(FACES)
WEIGHTS = {kind: weigh(faces) for kind, faces in FACES.items()}  # the ways to roll each face
DIFFERENT_FACES = tuple(map(len, WEIGHTS.values()))


def whole(number: int, what: str) -> int:
    """A count of something, checked."""
    if (number := expect(what, number, int)) < 0:
        raise InputError(f"{what} must be a whole number of 0 or more, not {number}")
    return number


class _Dice(NamedTuple):
    skirmish: int
    assault: int
    raid: int


class Pool(_Dice):
    """A number of dice of each kind."""

    __slots__ = ()

    def __new__(cls, skirmish: int = 0, assault: int = 0, raid: int = 0) -> Self:
        return cls._make(whole(dice, "a number of dice") for dice in (skirmish, assault, raid))

    @property
    def dice(self) -> int:
        return sum(self)

    @property
    def out_of(self) -> int:
        """The ways to roll these dice. A skirmish die counts as the coin that it is."""
        return int(2**self.skirmish * 6 ** (self.assault + self.raid))

    def __str__(self) -> str:
        return ",".join(map(str, self))


NO_DICE = Pool()
# Every pool that the box allows.
POOLS = tuple(map(Pool._make, product(range(DICE_OF_A_KIND + 1), repeat=len(KINDS))))
POOL_INDEX = {pool: index for index, pool in enumerate(POOLS)}
ROLLS = tuple(pool.out_of for pool in POOLS)

Dice = tuple[tuple[Face, ...], ...]  # the faces showing, for each kind of die
