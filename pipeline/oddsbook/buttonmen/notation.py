"""Reads one die in the site's notation, such as `s(6)`, `(X=7,X=7)q` or `p(4/8=8):5`."""

import re
from dataclasses import dataclass

from oddsbook.buttonmen.dice import MAX_SIDES, Die, Skill
from oddsbook.errors import InputError

SWING_RANGES = {
    "P": (1, 30),
    "R": (2, 16),
    "S": (6, 20),
    "T": (2, 12),
    "U": (8, 30),
    "V": (6, 12),
    "W": (4, 12),
    "X": (4, 20),
    "Y": (1, 20),
    "Z": (4, 30),
}
WILDCARD = "C"

_DIE = re.compile(r"(?P<before>[^()]*)\((?P<body>[^()]*)\)(?P<after>[^():]*)(?::(?P<value>.*))?")
_LETTERS = frozenset(Skill)


@dataclass(frozen=True)
class Choice:
    """A size that the owner picks. It is named for a swing letter or an option: `X`, `4/8`."""

    name: str
    sizes: tuple[int, ...]

    @property
    def is_swing(self) -> bool:
        return self.name in SWING_RANGES

    def pinned(self, size: int) -> "Choice":
        if size not in self.sizes:
            low, high = min(self.sizes), max(self.sizes)
            between = "to" if len(self.sizes) > 2 else "or"
            allowed = low if low == high else f"{low} {between} {high}"
            raise InputError(f"{self.name} must be {allowed}, not {size}")
        return Choice(self.name, (size,))


@dataclass(frozen=True)
class WrittenDie:
    """A die as a recipe has it. A None in `sides` stands for the size picked by `choice`."""

    text: str
    skills: frozenset[Skill]
    sides: tuple[int | None, ...]
    choice: Choice | None
    value: int | None

    def sized(self, size: int = 0) -> Die:
        sides = tuple(size if sides is None else sides for sides in self.sides)
        return Die(sides, self.skills, self.value)


def mistake(die: str, cause: object) -> InputError:
    """An error that names the die, briefly and on one line."""
    return InputError(f"die {_quoted(die)}: {cause}")


def read_die(text: str) -> WrittenDie:
    try:
        return _read_die(text)
    except InputError as cause:
        raise mistake(text, cause) from None


def read_number(text: str) -> int:
    if not text:
        raise InputError("a whole number is missing")
    if not re.fullmatch("[0-9]{1,9}", text):
        raise InputError(f"{_quoted(text)} is not a size or a value: write a whole number")
    return int(text)


def _read_die(text: str) -> WrittenDie:
    if text.endswith((",", ";")):
        raise InputError(f"put only a space between dice, with no {text[-1]!r}")
    parts = _DIE.fullmatch(re.sub(r"\s", "", text))
    if not parts:
        raise InputError(
            "put a space between dice, and nothing else"
            if text.count("(") == text.count(")") > 1
            else "a die needs its size in brackets, as in (6), s(X) or t(8):3"
        )
    skills = _read_skills(parts["before"] + parts["after"])
    sides, choice = _read_body(parts["body"])
    value = None if parts["value"] is None else read_number(parts["value"])
    return _fit_to_value(WrittenDie(text, skills, sides, choice, value))


def _read_skills(letters: str) -> frozenset[Skill]:
    if braces := re.search(r"\{[^{}]*\}?", letters):
        raise InputError(f"skills in braces, {_quoted(braces[0])}, are not implemented on the site")
    if unknown := "".join(dict.fromkeys(letter for letter in letters if letter not in _LETTERS)):
        named = ", ".join(map(repr, unknown[:5]))
        verb = "is not a skill" if len(unknown) == 1 else "are not skills"
        raise InputError(f"{named} {verb} that the site implements")
    return frozenset(map(Skill, letters))


def _read_body(body: str) -> tuple[tuple[int | None, ...], Choice | None]:
    body_parts = body.split(",")
    if "/" in body:
        if len(body_parts) > 1:
            raise InputError("a die cannot be both a twin and an option")
        return (None,), _read_choice(body)
    if len(body_parts) > 2:
        raise InputError("a twin has just two sizes")
    swings = [part for part in body_parts if part[:1].isalpha()]
    sides = tuple(None if part in swings else _read_sides(part) for part in body_parts)
    choices = sorted(map(_read_choice, swings), key=lambda choice: len(choice.sizes))
    if not choices:
        return sides, None
    if choices[0].name != choices[-1].name:
        raise InputError("a twin cannot have two different swing letters")
    return sides, choices[-1].pinned(*choices[0].sizes) if "=" in body else choices[0]


def _read_choice(text: str) -> Choice:
    name, chosen, size = text.partition("=")
    choice = _read_option(name) if "/" in name else _read_swing(name)
    return choice.pinned(read_number(size)) if chosen else choice


def _read_option(name: str) -> Choice:
    if not re.fullmatch("[0-9]+/[0-9]+", name):
        raise InputError("an option is between two numbers, as in (4/8)")
    return Choice(name, tuple(sorted({_read_sides(size) for size in name.split("/")})))


def _read_swing(letter: str) -> Choice:
    if letter == WILDCARD:
        raise InputError(f"the wildcard ({WILDCARD}) is not supported")
    if letter not in SWING_RANGES:
        raise InputError(f"{_quoted(letter)} is not a swing letter: use {', '.join(SWING_RANGES)}")
    low, high = SWING_RANGES[letter]
    return Choice(letter, tuple(range(low, high + 1)))


def _read_sides(text: str) -> int:
    sides = read_number(text)
    if sides > MAX_SIDES:
        raise InputError(f"a die has at most {MAX_SIDES} sides")
    return sides


def _fit_to_value(die: WrittenDie) -> WrittenDie:
    """Keep only the sizes at which the die could show its value."""
    if die.value is None:
        return die
    sized = {size: die.sized(size) for size in (die.choice.sizes if die.choice else (0,))}
    fitting = tuple(size for size, it in sized.items() if it.minimum <= die.value <= it.size)
    if not fitting:
        low, high = sized[min(sized)].minimum, sized[max(sized)].size
        raise InputError(f"it shows {low} to {high}, never {die.value}")
    choice = die.choice and Choice(die.choice.name, fitting)
    return WrittenDie(die.text, die.skills, die.sides, choice, die.value)


def _quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:37]}...")
