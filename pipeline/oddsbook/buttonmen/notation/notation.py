"""Reads dice as the site prints them, `s(6) p(4/8=8):5`, or with no brackets at all, `s6 X`."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress

from oddsbook.buttonmen.rules.dice import MAX_SIDES, SWING_RANGES, Die, Skill, choice_sizes
from oddsbook.errors import InputError, quoted

# A space or a comma inside brackets, as in (4, 6), does not end a die.
_DIE_TEXT = re.compile(r"(?:\([^()]{0,40}\)|\{[^{}]{0,40}\}|:\s(?=[0-9])|[^\s,;])+")
_VALUE = r"(?::(?P<value>.*?)(?P<dizzy>(?<=[0-9])d)?)?"
_BRACKETED = re.compile(r"(?P<before>[^()]*)\((?P<body>[^()]*)\)(?P<after>[^():]*)" + _VALUE)
# BMAI writes a chosen size as X-12, and only these three skills after the body. Were any skill
# allowed there, a name such as Tom would read as a die.
_BARE = re.compile(
    r"(?P<before>[^0-9P-ZC:-]*)(?P<body>[0-9/]+|[P-ZC])(?P<after>[!?&]*)"
    r"(?:[=-](?P<size>[0-9]+))?(?P<last>[!?&]*)" + _VALUE
)
_BARE_TWIN = re.compile(r"(?:^|\s)[^\s,:]{1,40},[^\s,]+(?:\s|$)")
_LETTERS = frozenset(Skill)


@dataclass(frozen=True)
class WrittenDie:
    """A die as it was written. `sizes` are those that its swing or option may have, if any."""

    text: str
    die: Die  # at the largest of those sizes
    sizes: tuple[int, ...] = ()
    is_sized: bool = True  # False for (X), and True for (X=7) or (7)

    def at(self, size: int) -> Die:
        die = self.die.with_choice(size)
        return die if self.die.value is None else replace(self.die, sides=die.sides)


def read_dice(text: str) -> list[WrittenDie]:
    """Dice separated by spaces or commas, and perhaps in square brackets, as in the site's log."""
    text = text.strip()
    text = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    texts = _DIE_TEXT.findall(text)
    dice = list(map(_read_die, texts))
    bare = [die for die in texts if "(" not in die]
    if 0 < len(bare) < len(texts):
        raise InputError(
            f"{quoted(bare[0])} has no brackets and other dice do, which is ambiguous, since the "
            "old notation bracketed shadow dice: bracket every die or none, and write shadow as s"
        )
    if bare and len(texts) > 2 and (twin := _BARE_TWIN.search(text)):
        pair = quoted(twin[0].strip())
        raise InputError(f"{pair} could be one twin or two dice: bracket every die")
    return dice


def as_stored(text: str) -> str:
    """Add brackets to a recipe that an older release stored, when `6 d4` was read as stealth.

    Dice that are all written as in `d6 d8 X` never had a meaning, and are left to be refused.
    """
    dice = [_BARE.fullmatch(re.sub(r"\s", "", die)) for die in _DIE_TEXT.findall(text.strip("[] "))]
    bare = [die for die in dice if die]
    fixed = [die[0] for die in bare if re.search("[0-9]", die[0])]
    had_no_meaning = fixed and all(re.fullmatch("[dD][0-9]+", die) for die in fixed)
    if len(bare) < len(dice) or had_no_meaning or not any(map(_is_ambiguous, bare)):
        return text
    return " ".join(map(_bracketed, bare))


def read_number(text: str) -> int:
    if not text:
        raise InputError("a whole number is missing")
    if not re.fullmatch("[0-9]{1,9}", text):
        raise InputError(f"{quoted(text)} is not a size or a value: write a whole number")
    return int(text)


def mistake(die: str, cause: object) -> InputError:
    """An error that names the die, briefly and on one line."""
    return InputError(f"die {quoted(die)}: {cause}")


@lru_cache(1024)  # the buttons of a roster share most of their dice
def _read_die(text: str) -> WrittenDie:
    try:
        letters, body, value, dizzy = _parts(re.sub(r"\s", "", text))
        written = _read_body(text, body, _read_skills(letters))
        return written if value is None else _showing(written, read_number(value), dizzy)
    except InputError as cause:
        raise mistake(text, cause) from None


def _parts(text: str) -> tuple[str, str, str | None, bool]:
    """A die's skill letters, its body, its value, and whether it is dizzy."""
    if "(" not in text and (bare := _BARE.fullmatch(text)):
        if _is_ambiguous(bare):
            raise InputError(
                "this is ambiguous, since here d means stealth and D doppelganger: "
                "write a regular d6 as 6 or (6), and a stealth one as d(6)"
            )
        text = _bracketed(bare)
    if it := _BRACKETED.fullmatch(text):
        return it["before"] + it["after"], it["body"], it["value"], bool(it["dizzy"])
    if text.count("(") == text.count(")") > 1:
        raise InputError("put a space or a comma between dice")
    raise InputError("write its skills and then its size in brackets, as in (6), s(X) or t(8):3")


def _is_ambiguous(bare: re.Match[str]) -> bool:
    return bare["before"].endswith(("d", "D"))


def _bracketed(bare: re.Match[str]) -> str:
    size = f"={bare['size']}" if bare["size"] else ""
    rest = bare["after"] + bare.string[bare.start("last") :]
    return f"{bare['before']}({bare['body']}{size}){rest}"


def _read_skills(letters: str) -> frozenset[Skill]:
    if braces := re.search(r"\{[^{}]*\}?", letters):
        raise InputError(f"skills in braces, {quoted(braces[0])}, are not played on Buttonweavers")
    if unknown := "".join(dict.fromkeys(letter for letter in letters if letter not in _LETTERS)):
        named = ", ".join(map(repr, unknown[:5]))
        verb = "is not a skill" if len(unknown) == 1 else "are not skills"
        raise InputError(f"{named} {verb} that Buttonweavers implements")
    return frozenset(map(Skill, letters))


def _read_body(text: str, body: str, skills: frozenset[Skill]) -> WrittenDie:
    halves = body.split(",")
    if len(halves) > 2:
        raise InputError("a twin has just two sizes")
    if len(halves) > 1 and "/" in body:
        raise InputError("a die cannot be both a twin and an option")
    names, given = zip(*map(_read_half, halves), strict=True)
    choice = max(names)
    if set(names) - {"", choice}:
        raise InputError("a twin cannot have two different swing letters")
    if not choice:
        return WrittenDie(text, Die(given, skills))
    picked = {size for name, size in zip(names, given, strict=True) if name and size is not None}
    sizes = tuple(picked) or choice_sizes(choice)
    sides = tuple(sizes[-1] if size is None else size for size in given)
    # A berserk attack or a split can leave the halves of a twin unequal, with no one size to name.
    sizes = () if len(picked) > 1 else sizes
    return WrittenDie(text, Die(sides, skills, choices=names), sizes, bool(picked))


def _read_half(text: str) -> tuple[str, int | None]:
    """Its swing letter or option, or "" if it is fixed, and its size if that is written."""
    name, equals, after = text.partition("=")
    size = _read_sides(after) if equals else None
    if "/" in name:
        if not re.fullmatch("[0-9]+/[0-9]+", name):
            raise InputError("an option is between two numbers, as in (4/8)")
        return "/".join(str(_read_sides(option)) for option in name.split("/")), size
    if name == "C":
        raise InputError("the wildcard (C) is not supported")
    if name in SWING_RANGES:
        return name, size
    if name[:1].isalpha():
        raise InputError(f"{quoted(name)} is not a swing letter: use {', '.join(SWING_RANGES)}")
    printed = _read_sides(name)  # the game page writes a fixed half as 1=1
    return "", printed if size is None else size


def _read_sides(text: str) -> int:
    sides = read_number(text)
    if sides > MAX_SIDES:
        raise InputError(f"a die has at most {MAX_SIDES} sides")
    return sides


def _showing(written: WrittenDie, value: int, dizzy: bool) -> WrittenDie:
    """Keep only the sizes at which the die could show its value."""
    dice = [written.at(size) for size in written.sizes] or [written.die]
    fits = [die.minimum <= value <= die.size for die in dice]
    if not any(fits):
        raise InputError(f"it shows {dice[0].minimum} to {dice[-1].size}, never {value}")
    die = replace(list(compress(dice, fits))[-1], value=value, dizzy=dizzy)
    return replace(written, die=die, sizes=tuple(compress(written.sizes, fits)))
