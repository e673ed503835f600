"""The field of attack of a button: the values that its roll could capture from a lone die."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby, product
from math import prod

import numpy as np

from oddsbook.buttonmen import masks
from oddsbook.buttonmen.dice import Die, Skill
from oddsbook.buttonmen.masks import Integers
from oddsbook.buttonmen.plan import check_growth, plan
from oddsbook.buttonmen.recipes import Recipe, Setting
from oddsbook.buttonmen.rolls import Face, Rolls, faces
from oddsbook.progress import Track, quietly

UNSUPPORTED = (Skill.FIRE, Skill.WARRIOR)

# Unlike dice merge less than the plan expects. So many rolls are enough to tell by how much.
_ROLLS_TO_JUDGE_BY = 100_000

DiceBySetting = dict[Setting, list[Die]]


@dataclass(frozen=True)
class Field:
    """The ways to have a field of each size, and to reach each value if that was asked for."""

    by_size: Integers
    by_value: Integers

    @property
    def out_of(self) -> int:
        return int(self.by_size.sum())

    @property
    def field_sum(self) -> int:
        return int(self.by_size @ np.arange(len(self.by_size)))

    def sizes(self) -> tuple[Integers, Integers]:
        """Each size that the field can have, and the ways."""
        sizes = np.flatnonzero(self.by_size)
        return sizes, self.by_size[sizes]

    def values(self) -> tuple[Integers, Integers]:
        """Each value from 1 to the highest within reach, and the ways."""
        values = np.arange(1, np.flatnonzero(self.by_value).max(initial=1) + 1)
        return values, self.by_value[values]


def count_fields(
    recipe: Recipe, *, reach: bool = True, track: Track = quietly
) -> dict[Setting, Field]:
    """The field of each setting of a recipe."""
    recipe.refuse(UNSUPPORTED, "in a field of attack")
    order, tail = plan(recipe)
    dice = {setting: recipe.dice(setting) for setting in recipe.settings()}
    largest = recipe.largest_dice()
    start = Rolls.of_no_dice(
        zero=sum(die.size for die in largest if die.has(Skill.KONSTANT)),
        highest_alone=max(die.size for die in largest),
    )
    # The largest dice go first, so that a refusal for their size comes before the other work.
    in_order = {setting: [dice[setting][index] for index in order] for setting in reversed(dice)}
    counted = _add_dice(start, 0, in_order, tail, reach)
    found = dict(next(counted) for _ in track(dice, "settings"))
    return {setting: found[setting] for setting in dice}


def _add_dice(
    rolls: Rolls, added: int, dice: DiceBySetting, tail: int, reach: bool
) -> Iterator[tuple[Setting, Field]]:
    """Settings whose next die is the same share the work of adding it."""
    largest = next(iter(dice.values()))
    if added + tail == len(largest):
        yield from _add_tail(rolls, {key: them[added:] for key, them in dice.items()}, reach)
        return
    if len(rolls) > _ROLLS_TO_JUDGE_BY:
        check_growth(len(rolls), largest[:added], largest[added:-tail])
    by_next_die: defaultdict[Die, DiceBySetting] = defaultdict(dict)
    for setting, them in dice.items():
        by_next_die[them[added]][setting] = them
    for die, settings in by_next_die.items():
        yield from _add_dice(rolls.with_die(faces(die)), added + 1, settings, tail, reach)


def _add_tail(rolls: Rolls, tails: DiceBySetting, reach: bool) -> Iterator[tuple[Setting, Field]]:
    """The last dice go face by face: a throw of them is counted once, whatever sizes allow it."""
    throws = {setting: _throws(dice) for setting, dice in tails.items()}
    every_throw = sorted({throw for some in throws.values() for throw in some})
    highest = rolls.highest_with(max(sum(face.most for face in throw) for throw in every_throw))
    counts = []
    for first, group in groupby(every_throw, key=lambda throw: throw[:-1]):
        with_first = reduce(Rolls.with_die, ({face: 1} for face in first), rolls)
        counts.append(_count_by_face(with_first, [throw[-1] for throw in group], highest, reach))
    by_size, by_value = map(np.concatenate, zip(*counts, strict=True))
    for setting, own in throws.items():
        ways = np.array([own.get(throw, 0) for throw in every_throw])
        yield setting, Field(ways @ by_size, ways @ by_value)


def _throws(dice: Sequence[Die]) -> Mapping[tuple[Face, ...], int]:
    """The ways for some dice to show each set of faces, in any order."""
    found: defaultdict[tuple[Face, ...], int] = defaultdict(int)
    for throw in product(*(faces(die).items() for die in dice)):
        shown, ways = zip(*sorted(throw), strict=True)
        found[shown] += prod(ways)
    return found


def _count_by_face(
    rolls: Rolls, new: Sequence[Face], highest: int, reach: bool
) -> tuple[Integers, Integers]:
    """Ways by [face, field size] and by [face, value]."""
    by_size = np.zeros((len(new), highest + 1), np.int64)
    by_bit = masks.BitCount(len(new), rolls.zero + highest) if reach else None
    for fields in rolls.fields_with(new):
        flat = fields.masks.reshape(len(fields.masks), -1)
        face = np.arange(len(new)).repeat(len(fields.ways))
        ways = np.tile(fields.ways, len(new))
        np.add.at(by_size.reshape(-1), face * (highest + 1) + masks.sizes(flat), ways)
        if by_bit:
            by_bit.add(flat, ways, face, rolls.zero, rolls.zero + fields.highest)
    return by_size, by_bit.totals()[:, rolls.zero :] if by_bit else by_size[:, :0]
