"""Counts a recipe's field of attack by adding its dice one by one, for all its settings at once.

The dice that share a choice are added together, and their rolls are sorted into *parts* by profile.
The later dice are counted once for each part, and not once for each size. A size's tally is then
the sum of the parts' tallies, each times its profile at that size.

For `(V) (V)`, the roll 3, 7 is in the part that needs V to be 7 or more, and so are 7, 3 and 7, 7.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from math import prod
from typing import Any, NamedTuple, TypeVar

import numpy as np

from oddsbook.buttonmen.fields import masks, showings
from oddsbook.buttonmen.fields.masks import Masks
from oddsbook.buttonmen.fields.rolls import FireRolls, Rolls, Scale
from oddsbook.buttonmen.fields.showings import DieBySize, Group, Profile, Showings, size_count
from oddsbook.buttonmen.notation.recipes import PICK_A_SIZE, Recipe, Setting
from oddsbook.buttonmen.rules.attacks import is_warrior
from oddsbook.dice.budget import DEFAULT_BUDGET, PYTHON_STEP, Budget, Meter
from oddsbook.dice.long_integers import INT64_MAX, Indexes, Integers
from oddsbook.errors import InputError
from oddsbook.progress import Track, quietly

MAX_SETTINGS = 50_000
_MANY_ROLLS = 100_000  # enough to judge how well they merge, and to outweigh numpy's overhead
_STEPS_TO_START = 400 * PYTHON_STEP  # the calls into numpy for one die, however few the rolls
_BYTES_FOR_A_BIN = 3 * 8  # the total, the part being added to it, and the total in order

R = TypeVar("R", Rolls, FireRolls)


class Fields(NamedTuple):
    """Tallies by [setting], by [setting, size of the field] and by [setting, value]."""

    settings: list[Setting]
    out_of: Integers
    field_sum: Integers
    by_size: Integers
    by_value: Integers

    def sizes(self, setting: int) -> tuple[Indexes, Integers]:
        """Each size that one setting's field can have, and the ways."""
        sizes = np.flatnonzero(self.by_size[setting])
        return sizes, self.by_size[setting, sizes]

    def values(self, setting: int) -> tuple[Indexes, Integers]:
        """Each value from 1 to the highest within one setting's reach, and the ways."""
        highest = np.flatnonzero(self.by_value[setting]).max(initial=1)
        return np.arange(1, highest + 1, dtype=np.intp), self.by_value[setting, 1 : highest + 1]


def count_fields(
    recipe: Recipe,
    *,
    by_size: bool = False,
    by_value: bool = False,
    budget: Budget = DEFAULT_BUDGET,
    track: Track = quietly,
) -> Fields:
    """The fields of a recipe's legal settings. Sizes and values are counted only if wanted."""
    counter, settings = FieldCounter(recipe, by_size, by_value, budget), recipe.settings()
    tallies = counter.by_choice(recipe, counter.groups, track).reshape(recipe.setting_count, -1)
    if len(settings) < len(tallies):
        legal = set(settings)
        tallies = tallies[[setting in legal for setting in recipe.every_setting()]]
    return Fields(settings, *counter.split(tallies))


class FieldCounter:
    """Its constructor refuses a recipe that is plainly too large, before any counting.

    A tally's *bins* are the ways in all, the sum of the sizes of the fields, and then, if they are
    wanted, the ways for each size and the ways for each value, from 0.
    """

    def __init__(self, recipe: Recipe, by_size: bool, by_value: bool, budget: Budget) -> None:
        if recipe.setting_count > MAX_SETTINGS:
            count = f"{recipe.setting_count:,} settings"
            raise InputError(f"{count} are past the limit of {MAX_SETTINGS:,}: {PICK_A_SIZE}")
        self.groups = showings.groups_of(recipe)
        dice = [sized for group in self.groups.values() for sized in group]
        self.by_size, self.by_value, self.scale = by_size, by_value, Scale(dice)
        most_ways = prod(max(sum(at_size.values()) for at_size in it.by_size) for it in dice)
        if most_ways * self.scale.highest > INT64_MAX:
            raise InputError("these dice have too many rolls to count in 64-bit integers")
        self.bin_count = 2 + (by_size + by_value) * (self.scale.highest + 1)
        advice = PICK_A_SIZE if recipe.setting_count > 1 else ""
        self.meter = Meter(budget, "counting these fields", advice)
        self._check(list(self.groups.values()))

    def by_choice(self, recipe: Recipe, groups: dict[int, Group], track: Track) -> Integers:
        """Tallies by [size of each choice..., bin]."""
        for written, pick in zip(recipe.written, recipe.picks, strict=True):
            if pick is not None and is_warrior(written.die) and len(recipe.choices[pick].sizes) > 1:
                return self._size_by_size(recipe, pick, track)
        kind: Any = FireRolls if self.scale.assignments > 1 else Rolls
        tallies = self._by_group(kind.of_no_dice(self.scale), list(groups.values()), track)
        in_order = tallies.transpose(*np.argsort(list(groups)), len(groups))
        return in_order.reshape(*(len(choice.sizes) for choice in recipe.choices), -1)

    def _size_by_size(self, recipe: Recipe, pick: int, track: Track) -> Integers:
        """Warriors come before all other dice, so their sizes must be settled."""
        choices, tallies = list(recipe.choices), []
        for size in track(recipe.choices[pick].sizes, "sizes"):
            choices[pick] = recipe.choices[pick].pinned(size)
            settled = replace(recipe, choices=tuple(choices))
            tallies.append(self.by_choice(settled, showings.groups_of(settled), quietly))
        return np.concatenate(tallies, axis=pick)

    def _by_group(self, rolls: R, groups: Sequence[Group], track: Track) -> Integers:
        """Tallies by [size of each group..., bin], for these rolls with the dice of the groups."""
        group, *later = groups
        is_like_pair = len(group) == 2 and group[0].by_size == group[1].by_size
        if not later and is_like_pair and size_count(group) > 1 and len(rolls) > _MANY_ROLLS:
            return self._with_like_pair(rolls, group[0], track)
        total: Any = 0
        for profile, part, inner in self._parts(rolls, groups, track):
            if later:
                by_size = np.array(profile, np.int64)
                total += np.multiply.outer(by_size, self._by_group(part, later, inner))
            else:
                total += self._with_last(part, group[-1].beside(profile), inner)
        return np.asarray(total, np.int64)

    def _parts(
        self, rolls: R, groups: Sequence[Group], track: Track
    ) -> Iterator[tuple[Profile, R, Track]]:
        """The rolls with the first group's dice, but not the last die of all, part by part.

        A part is made only when it is asked for, so the largest are never all held at once.
        """
        dice, sizes = groups[0] if groups[1:] else groups[0][:-1], size_count(groups[0])
        parts = iter([((1,) * sizes, rolls, track)])
        for added, sized in enumerate(dice):
            pending = defaultdict(list)
            for profile, part, _ in parts:
                if sizes == 1 and len(part) > _MANY_ROLLS:
                    self._check(groups, excess=len(part) / self._distinct_rolls(dice[:added]))
                for product, new in sized.beside(profile).items():
                    pending[product].append((part, new))
            parts = self._made(pending, track)
        return parts

    def _made(
        self, pending: dict[Profile, list[tuple[R, Showings]]], track: Track
    ) -> Iterator[tuple[Profile, R, Track]]:
        """Each part with its `Track`. Only the outermost loop of several steps shows progress."""
        outer, inner = (track, quietly) if len(pending) > 1 else (quietly, track)
        for profile, pairs in outer(pending.items(), "sizes"):
            self.meter.spend(steps=_STEPS_TO_START * len(pairs))
            yield profile, pairs[0][0].extended(pairs, self.meter, inner), inner

    def _with_last(self, rolls: R, die: dict[Profile, Showings], track: Track) -> Integers:
        """Tallies by [size, bin]. The last die's fields are added up, and never held."""
        new = [showing for it in die.values() for showing in it]
        ways = np.array([ways for it in die.values() for ways in it.values()], np.int64)
        rows = np.arange(len(die), dtype=np.intp).repeat(list(map(len, die.values())))
        steps = len(rolls) * len(new) * self.scale.steps_for_a_field
        self.meter.spend(steps=_STEPS_TO_START + steps)
        by_profile = self._tallies(rolls.fields_with(new, track), rows, ways)
        return np.array(list(die), np.int64).T @ by_profile

    def _with_like_pair(self, rolls: R, sized: DieBySize, track: Track) -> Integers:
        """Two like dice show (3, 5) just as they show (5, 3), so count one of those twice."""
        every = [(p, it, ways) for p, new in sized.by_profile.items() for it, ways in new.items()]
        total: Any = 0
        for index, (profile, first, ways) in enumerate(track(every, "sizes")):
            second: dict[Profile, dict[showings.Showing, int]] = defaultdict(dict)
            for other, showing, its_ways in every[: index + 1]:
                if any(both := showings.together(profile, other)):
                    second[both][showing] = its_ways * (1 if showing == first else 2)
            part = rolls.extended([(rolls, {first: ways})], self.meter, quietly)
            total += self._with_last(part, dict(second), quietly)
        return np.asarray(total, np.int64)

    def _tallies(
        self, pieces: Iterable[tuple[Masks, Integers]], rows: Indexes, ways: Integers
    ) -> Integers:
        """Tallies by [row, bin]. Each showing of the last die has its row, and its ways."""
        zero, highest = self.scale.zero, self.scale.highest
        tallies = np.zeros((rows[-1] + 1, self.bin_count), np.int64)
        out_of, field_sum, _, by_value = self.split(tallies)
        by_bit = masks.BitCount(len(tallies), zero + highest) if self.by_value else None
        for fields, roll_ways in pieces:
            sizes = masks.sizes(fields) - np.uint16(zero + 1)  # by [showing, roll]
            np.add.at(out_of, rows, ways * roll_ways.sum(dtype=np.int64))
            np.add.at(field_sum, rows, ways * np.einsum("sr,r->s", sizes, roll_ways))
            if not (self.by_size or by_bit):
                continue
            each_ways = (ways[:, None] * roll_ways).ravel()
            if self.by_size:
                bins = (rows * self.bin_count + 2)[:, None] + sizes
                np.add.at(tallies.reshape(-1), bins.ravel(), each_ways)
            if by_bit:
                each_row = rows.repeat(len(roll_ways))
                by_bit.add(fields.reshape(len(fields), -1), each_ways, each_row, zero)
        if by_bit:
            by_value[:, 1:] = by_bit.totals()[:, zero + 1 : zero + 1 + highest]
        return tallies

    def split(self, bins: Integers) -> tuple[Integers, Integers, Integers, Integers]:
        """The four parts of tallies by [setting, bin]."""
        values_start = 2 + self.by_size * (self.scale.highest + 1)
        return bins[:, 0], bins[:, 1], bins[:, 2:values_start], bins[:, values_start:]

    def _check(self, groups: Sequence[Group], excess: float = 1) -> None:
        """Refuse on a cheap estimate. `excess` is the rolls held so far, over those expected.

        A field is counted for each held roll with each showing of the last die. That is no more
        than with each setting apart, nor than with each group's rolls apart.
        """
        *held, last = [sized for group in groups for sized in group]
        settings, rolls = prod(map(size_count, groups)), self._distinct_rolls(held)
        by_setting = settings * rolls * last.most_at_one_size
        by_group = prod(map(self._at_all_sizes, [*groups[:-1], groups[-1][:-1]]))
        fields, meter = min(by_setting, by_group * len(last.distinct)), self.meter
        steps = excess * fields * self.scale.steps_for_a_field
        memory = excess * rolls * self.scale.bytes_for_a_roll
        memory += settings * self.bin_count * _BYTES_FOR_A_BIN
        meter.budget.check(meter.work, steps=steps, memory=memory, advice=meter.advice)

    def _distinct_rolls(self, dice: Group) -> int:
        """About how many rolls are held at one setting, if like dice merge whatever their order."""
        if self.scale.assignments > 1:  # with fire they do not
            return prod(sized.most_at_one_size for sized in dice)
        konstant = [it.most_at_one_size for it in dice if min(it.last.adds, default=0) < 0]
        others = [it.most_at_one_size for it in dice if min(it.last.adds, default=0) >= 0]
        return _sorted_rolls(konstant) * _sorted_rolls(others)

    def _at_all_sizes(self, dice: Group) -> int:
        """A shadow die has new showings at each size, so its group's rolls are held for each."""
        repeats = max((len(it.distinct) / it.most_at_one_size for it in dice), default=1)
        return round(repeats * self._distinct_rolls(dice))


def _sorted_rolls(sides: list[int]) -> int:
    """How many sorted rolls there are. The nth value fits the nth smallest die: d2, d3 gives 5."""
    by_highest = [1]
    for count in sorted(sides):
        by_highest = list(accumulate(by_highest + [0] * (count - len(by_highest))))
    return sum(by_highest)
