"""A Button Men die, once its size is settled."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from itertools import product
from math import prod

MAX_SIDES = 99


class Skill(StrEnum):
    """Every skill that the site implements, by its letter."""

    AUXILIARY = "+"
    BERSERK = "B"
    BOOM = "b"
    CHANCE = "c"
    DOPPELGANGER = "D"
    FIRE = "F"
    FOCUS = "f"
    INSULT = "I"
    JOLT = "J"
    KONSTANT = "k"
    MAD = "&"
    MAXIMUM = "M"
    MIGHTY = "H"
    MOOD = "?"
    MORPHING = "m"
    NULL = "n"
    ORNERY = "o"
    POISON = "p"
    QUEER = "q"
    RADIOACTIVE = "%"
    RAGE = "G"
    RESERVE = "r"
    RUSH = "#"
    SHADOW = "s"
    SLOW = "w"
    SPEED = "z"
    STEALTH = "d"
    STINGER = "g"
    TIME_AND_SPACE = "^"
    TRIP = "t"
    TURBO = "!"
    VALUE = "v"
    WARRIOR = "`"
    WEAK = "h"

    @property
    def word(self) -> str:
        return self.name.lower().replace("_", " ")


# Each value that a die can show, lowest first, with the ways to show it.
Weights = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Die:
    """`sides` holds one number, or two for a twin. `value` is None until the die is rolled."""

    sides: tuple[int, ...]
    skills: frozenset[Skill] = frozenset()
    value: int | None = None

    def has(self, *skills: Skill) -> bool:
        """Whether the die has any of these skills."""
        return not self.skills.isdisjoint(skills)

    def showing(self, value: int | None) -> "Die":
        return replace(self, value=value)

    @property
    def size(self) -> int:
        return sum(self.sides)

    @property
    def minimum(self) -> int:
        return sum(min(1, sides) for sides in self.sides)

    @property
    def rolls(self) -> Weights:
        """What a fresh roll gives, whatever the die shows now."""
        return ((self.size, 1),) if self.has(Skill.MAXIMUM) else _sums(self.sides)

    @property
    def weights(self) -> Weights:
        """The value shown, or a fresh roll if there is none."""
        return self.rolls if self.value is None else ((self.value, 1),)

    @property
    def name(self) -> str:
        """The die in words, as in `shadow d4+d4`."""
        body = "+".join(f"d{sides}" for sides in self.sides)
        return " ".join([*sorted(skill.word for skill in self.skills), body])

    def __str__(self) -> str:
        """The die in the site's notation, as in `s(4,4):5`."""
        shown = "" if self.value is None else f":{self.value}"
        return f"{''.join(sorted(self.skills))}({','.join(map(str, self.sides))}){shown}"


def total_ways(*weights: Weights) -> int:
    """The number of equally likely rolls of some dice together."""
    return prod(sum(ways for _, ways in die) for die in weights)


@cache
def _sums(sides: tuple[int, ...]) -> Weights:
    faces = (range(min(1, count), count + 1) for count in sides)
    return tuple(sorted(Counter(map(sum, product(*faces))).items()))
