"""A button's dice in play, and the settings of swing and option sizes that its owner can pick."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod

from oddsbook.buttonmen.notation.notation import WrittenDie, mistake, read_number
from oddsbook.buttonmen.rules import specials
from oddsbook.buttonmen.rules.dice import MAX_SIDES, SWING_RANGES, Die, Skill, choice_sizes
from oddsbook.buttonmen.rules.specials import EFFECTS, Special
from oddsbook.errors import InputError, about, quoted

MAX_DICE = 20
NO_CHOICE = "fixed"
PICK_A_SIZE = "pick the size of a swing or option die"

# The size picked for each of a recipe's choices, in order.
Setting = tuple[int, ...]

# Dice with these skills change size by themselves, and only these can pass their largest size.
_GROWS = Skill.MIGHTY, Skill.MORPHING
_RESIZES = *_GROWS, Skill.WEAK, Skill.MOOD, Skill.MAD, Skill.TURBO


@dataclass(frozen=True)
class SizeChoice:
    """A size that the owner picks. It is named for a swing letter or an option: `X`, `4/8`."""

    name: str
    sizes: tuple[int, ...]

    @property
    def is_swing(self) -> bool:
        return self.name in SWING_RANGES

    @property
    def middle(self) -> int:
        return self.sizes[(len(self.sizes) - 1) // 2]

    def pinned(self, *sizes: int) -> "SizeChoice":
        """The choice among just these of its sizes."""
        for size in sizes:
            if size not in self.sizes:
                low, high = min(self.sizes), max(self.sizes)
                between = "to" if len(self.sizes) > 2 else "or"
                allowed = low if low == high else f"{low} {between} {high}"
                raise InputError(f"{self.name} must be {allowed}, not {size}")
        return SizeChoice(self.name, tuple(sorted(set(sizes))))


@dataclass(frozen=True)
class Recipe:
    """The dice in play. `picks` holds the index of each die's choice, if it has one."""

    written: tuple[WrittenDie, ...]
    choices: tuple[SizeChoice, ...]
    picks: tuple[int | None, ...]
    special: Special | None = None

    @property
    def is_mid_round(self) -> bool:
        """Whether any die shows a value, so that the others are about to be rerolled."""
        return any(written.die.value is not None for written in self.written)

    @property
    def setting_count(self) -> int:
        """How many settings there are, before a special bars any."""
        return prod(len(choice.sizes) for choice in self.choices)

    def every_setting(self) -> Iterator[Setting]:
        """The settings in order, with those that a special bars."""
        return product(*(choice.sizes for choice in self.choices))

    def settings(self) -> list[Setting]:
        """The legal settings, of which there is at least one."""
        if self.special not in specials.SWINGS_DIFFER:
            return list(self.every_setting())
        if legal := list(filter(self._swings_differ, self.every_setting())):
            return legal
        raise InputError(f"these sizes are illegal: {self.special} {EFFECTS[self.special]}")

    def dice(self, setting: Setting) -> tuple[Die, ...]:
        return tuple(
            written.die if pick is None else written.at(setting[pick])
            for written, pick in zip(self.written, self.picks, strict=True)
        )

    def label(self, setting: Setting) -> str:
        """A setting as text, such as `X=12 4/8=8`, which `pinned` reads back."""
        picked = zip(self.choices, setting, strict=True)
        return " ".join([f"{choice.name}={size}" for choice, size in picked]) or NO_CHOICE

    def pinned(self, labels: str | Iterable[str]) -> "Recipe":
        """The recipe with only some sizes, as in `X=12` or `X=4..7,20 Y=3`.

        Like options are picked from left to right. With only one choice, its sizes alone will do.
        """
        choices = list(self.choices)
        unpicked = dict(enumerate(choice.name for choice in choices))
        text = labels if isinstance(labels, str) else " ".join(labels)
        if len(choices) == 1 and re.fullmatch(r"\s*[0-9][0-9.,\s]*", text):
            text = f"{choices[0].name}={text.strip()}"
        for name, sizes in _read_labels(text):
            named = [index for index in unpicked if unpicked[index] == name]
            if not named:
                names = dict.fromkeys(choice.name for choice in choices)
                have = ", ".join(names) or "none"
                unknown = f"is not a swing or option of the dice in play: they have {have}"
                raise InputError(f"{quoted(name)} {'is set twice' if name in names else unknown}")
            index = next((index for index in named if sizes[0] in choices[index].sizes), named[0])
            choices[index] = choices[index].pinned(*sizes)
            del unpicked[index]
        return replace(self, choices=tuple(choices))

    def within(self, max_settings: int) -> "Recipe":
        """Past so many settings, keep each swing letter's smallest, middle and largest size."""
        if self.setting_count <= max_settings:
            return self
        return replace(self, choices=tuple(map(self._thinned, self.choices)))

    def at_middle_sizes(self) -> "Recipe":
        """The one setting that has the middle size of every choice."""
        return replace(self, choices=tuple(it.pinned(it.middle) for it in self.choices))

    def _swings_differ(self, setting: Setting) -> bool:
        swings = [size for it, size in zip(self.choices, setting, strict=True) if it.is_swing]
        taken = set()
        if self.special in specials.SWINGS_DIFFER_FROM_EVERY_DIE:
            taken = {die.size for die in self.dice(setting) if die.choice not in SWING_RANGES}
        return len(set(swings) - taken) == len(swings)

    def _thinned(self, choice: SizeChoice) -> SizeChoice:
        # Where sizes must differ, dice that share a largest size need those just below it too.
        top, rivals = choice.sizes[-1], 0
        if self.special in specials.SWINGS_DIFFER:
            rivals = sum(it.sizes[-1] == top for it in self.choices if it is not choice)
        if self.special in specials.SWINGS_DIFFER_FROM_EVERY_DIE:
            rivals += any(it.die.size == top for it in self.written if not it.sizes)
        kept = {choice.sizes[0], choice.middle, *choice.sizes[-1 - rivals :]}
        return SizeChoice(choice.name, tuple(sorted(kept)))


def recipe_of(dice: Sequence[WrittenDie], special: Special | None = None) -> Recipe:
    if not dice:
        raise InputError("the recipe is empty: write dice such as (6) s(10) (X)")
    written = tuple(filter(is_in_play, dice))
    if not written:
        raise InputError("the recipe has only reserve and auxiliary dice, so none is in play")
    if len(written) > MAX_DICE:
        raise InputError(f"the recipe has {len(written)} dice in play: the limit is {MAX_DICE}")
    return _with_choices(written, special)


def _with_choices(dice: tuple[WrittenDie, ...], special: Special | None) -> Recipe:
    """Dice with the same swing letter share a choice, of the sizes that suit them all.

    But in play a die changes size alone, so `(X=12)?:3 (X=4)?:2` has two choices, and `h(X=4):1`
    says nothing of the size of another X die.
    """
    is_mid_round = any(written.die.value is not None for written in dice)
    choices: list[SizeChoice] = []
    shared: dict[str, int] = {}  # the index of each swing letter's choice
    picks: list[int | None] = []
    for written in dice:
        own, resizes = SizeChoice(written.die.choice, written.sizes), written.die.has(*_RESIZES)
        may_differ = written.is_sized and (is_mid_round or resizes)
        shares = own.is_swing and not (written.is_sized and is_mid_round and resizes)
        with about(f"die {quoted(written.text)}"):
            _check_size(written, may_differ)
            if not own.sizes:
                picks.append(None)
                continue
            pick = shared.setdefault(own.name, len(choices)) if shares else len(choices)
            if pick == len(choices):
                choices.append(own)
            elif common := tuple(size for size in choices[pick].sizes if size in own.sizes):
                choices[pick] = SizeChoice(own.name, common)
            elif may_differ:
                pick = len(choices)
                choices.append(own)
            else:
                raise InputError(f"no one size of {own.name} suits all its dice")
            picks.append(pick)
    return Recipe(dice, tuple(choices), tuple(picks), special)


def _check_size(written: WrittenDie, may_differ: bool) -> None:
    """Any die can shrink in play, by a split or a berserk attack, but few can grow."""
    die = written.die
    for name, size in zip(die.choices, die.sides, strict=False):
        if name and not (may_differ and (die.has(*_GROWS) or size <= choice_sizes(name)[-1])):
            SizeChoice(name, choice_sizes(name)).pinned(size)
    if die.choice and not written.sizes and not may_differ:
        raise InputError(f"{die.choice} must be the same in both halves")


def is_in_play(written: WrittenDie) -> bool:
    waiting = sorted(written.die.skills & {Skill.RESERVE, Skill.AUXILIARY})
    if waiting and written.die.value is not None:
        cause = f"{waiting[0].word} dice are not in play: drop the {waiting[0]} or the value"
        raise mistake(written.text, cause)
    return not waiting


def _read_labels(text: str) -> list[tuple[str, list[int]]]:
    """Each choice that is named, with its sizes. A size after a comma is for the same choice."""
    found: list[tuple[str, list[int]]] = []
    for comma, label in re.findall(r"(,\s*)?([^\s,]+)", re.sub(r" ?(=|\.\.) ?", r"\1", text)):
        name, equals, sizes = label.partition("=")
        if equals:
            found.append((name.upper(), _read_sizes(sizes)))
        elif comma and found and label[0].isdigit():
            found[-1][1].extend(_read_sizes(label))
        elif label != NO_CHOICE:
            raise InputError(f"{quoted(label)} is not a setting: write X=12, X=4..8 or 4/8=8")
    return found


def _read_sizes(text: str) -> list[int]:
    first, dots, last = text.partition("..")
    low, high = read_number(first), read_number(last if dots else first)
    if low > high:
        raise InputError(f"{quoted(text)} has no sizes: write the smaller first")
    return [*range(low, min(high, MAX_SIDES)), high]
