"""A button's recipe, and the settings of swing and option sizes that its owner can pick."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from math import prod

from oddsbook.buttonmen.dice import Die, Skill
from oddsbook.buttonmen.notation import Choice, WrittenDie, mistake, read_die, read_number
from oddsbook.errors import InputError

MAX_DICE = 20
NO_CHOICE = "fixed"
PICK_A_SIZE = ": pick the size of a swing or option die"

# A space inside brackets, as in (4, 6), does not end a die.
_DIE_TEXT = re.compile(r"(?:\([^()]{0,40}\)|\S)+")

# The size picked for each of a recipe's choices, in order.
Setting = tuple[int, ...]


@dataclass(frozen=True)
class Recipe:
    """The dice in play at the start. `picks` holds the index of each die's choice, if any."""

    written: tuple[WrittenDie, ...]
    choices: tuple[Choice, ...]
    picks: tuple[int | None, ...]

    @property
    def setting_count(self) -> int:
        return prod(len(choice.sizes) for choice in self.choices)

    def settings(self) -> Iterator[Setting]:
        return product(*(choice.sizes for choice in self.choices))

    def dice(self, setting: Setting) -> tuple[Die, ...]:
        return tuple(
            die.sized() if pick is None else die.sized(setting[pick])
            for die, pick in zip(self.written, self.picks, strict=True)
        )

    def largest_dice(self) -> tuple[Die, ...]:
        return self.dice(tuple(choice.sizes[-1] for choice in self.choices))

    def label(self, setting: Setting) -> str:
        """A setting as text, such as `X=12 4/8=8`, which `pinned` reads back."""
        picked = zip(self.choices, setting, strict=True)
        return " ".join(f"{choice.name}={size}" for choice, size in picked) or NO_CHOICE

    def pinned(self, labels: Iterable[str]) -> "Recipe":
        """The recipe with some sizes picked. Like options are picked from left to right."""
        choices = list(self.choices)
        unpicked = dict(enumerate(choice.name for choice in choices))
        for text in re.findall(r"[^\s,]+", re.sub(r" ?= ?", "=", " ".join(labels))):
            name, equals, size = text.partition("=")
            if not equals:
                raise InputError(f"{text!r} is not a setting: write one as X=12 or 4/8=8")
            named = [index for index in unpicked if unpicked[index] == name]
            if not named:
                raise InputError(f"{name!r} {self._why_not_open(name)}")
            picked = read_number(size)
            index = next((index for index in named if picked in choices[index].sizes), named[0])
            choices[index] = choices[index].pinned(picked)
            del unpicked[index]
        return replace(self, choices=tuple(choices))

    def within(self, max_settings: int) -> "Recipe":
        """Past so many settings, keep each swing letter's smallest, middle and largest size."""
        if self.setting_count <= max_settings:
            return self
        return replace(self, choices=tuple(map(_thinned, self.choices)))

    def at_middle_sizes(self) -> "Recipe":
        """The one setting that has the middle size of every choice."""
        return replace(self, choices=tuple(it.pinned(_middle(it)) for it in self.choices))

    def refuse(self, skills: Collection[Skill], where: str) -> None:
        """Name the first of these skills that is in play. `where` ends "... is not supported"."""
        for die in self.written:
            for skill in sorted(die.skills.intersection(skills)):
                raise mistake(die.text, f"{skill.word} ({skill}) is not supported {where}")

    def _why_not_open(self, name: str) -> str:
        names = dict.fromkeys(choice.name for choice in self.choices)
        if name in names:
            return "is set twice"
        return (
            f"is not a swing or option of the dice in play: they have {', '.join(names) or 'none'}"
        )


def read_recipe(text: str) -> Recipe:
    texts = _DIE_TEXT.findall(text)
    if not texts:
        raise InputError("the recipe is empty: write dice such as (6) s(10) (X)")
    written = tuple(filter(_is_in_play, map(read_die, texts)))
    if not written:
        raise InputError("the recipe has only reserve and auxiliary dice, so none is in play")
    if len(written) > MAX_DICE:
        raise InputError(f"the recipe has {len(written)} dice in play: the limit is {MAX_DICE}")
    choices: list[Choice] = []
    picks = tuple(_add_choice(choices, die) for die in written)
    return Recipe(written, tuple(choices), picks)


def read_position(text: str, supported: Collection[Skill], where: str) -> tuple[Die, ...]:
    """Dice in mid-round, which have their sizes settled. Any other skill is refused by name."""
    recipe = read_recipe(text)
    everything = replace(recipe, written=tuple(map(read_die, _DIE_TEXT.findall(text))))
    everything.refuse(set(Skill).difference(supported), where)
    for die, pick in zip(recipe.written, recipe.picks, strict=True):
        if pick is not None and len(recipe.choices[pick].sizes) > 1:
            choice = recipe.choices[pick]
            raise mistake(die.text, f"give its size, as in ({choice.name}={choice.sizes[-1]})")
    return recipe.dice(next(recipe.settings()))


def _is_in_play(die: WrittenDie) -> bool:
    waiting = sorted(die.skills & {Skill.RESERVE, Skill.AUXILIARY})
    if waiting and die.value is not None:
        cause = f"{waiting[0].word} dice are not in play: drop the {waiting[0]} or the value"
        raise mistake(die.text, cause)
    return not waiting


def _add_choice(choices: list[Choice], die: WrittenDie) -> int | None:
    """Dice with the same swing letter share one choice. Each option die has its own."""
    if die.choice is None:
        return None
    for index, earlier in enumerate(choices):
        if earlier.is_swing and earlier.name == die.choice.name:
            shared = tuple(size for size in earlier.sizes if size in die.choice.sizes)
            if not shared:
                raise mistake(die.text, f"no one size of {earlier.name} suits all its dice")
            choices[index] = Choice(earlier.name, shared)
            return index
    choices.append(die.choice)
    return len(choices) - 1


def _thinned(choice: Choice) -> Choice:
    return Choice(choice.name, tuple(sorted({choice.sizes[0], _middle(choice), choice.sizes[-1]})))


def _middle(choice: Choice) -> int:
    return choice.sizes[(len(choice.sizes) - 1) // 2]
