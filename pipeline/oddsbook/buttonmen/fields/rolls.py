"""Every roll of some dice, with the rolls that attack alike counted as one.

All that matters of a roll, for its field and for that of any roll that adds dice to it, is two
sets: the sums that its dice can make, and the values that they can capture. Dice are added one
at a time and equal pairs of sets are merged, so the rolls themselves are never listed.

A 2 has the sums {2} and the field {1, 2}. Adding a 4 gives the joint sum {6}, so the sums become
{2} | {4} | {6}, and the field {1, 2} | {1, 2, 3, 4} | {6}. A 4 and then a 2 give the same.

With fire dice, a set of sums is not enough, since how far fire can raise an attack depends on the
attackers' headroom (`rules.fire`). So where `Rolls` keeps one bit for each sum, `FireRolls` keeps
the most headroom of any dice that make it. It does so for each assignment of the fire dice, as
attackers or as lenders. A d6 showing 4 takes 4 with a headroom of 2. Beside a fire die that can
lend 3, it reaches 5 and 6.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.fields import masks
from oddsbook.buttonmen.fields.masks import Masks
from oddsbook.buttonmen.fields.showings import DieBySize, Showing, Showings
from oddsbook.dice.budget import Meter
from oddsbook.dice.long_integers import Integers
from oddsbook.progress import Track

# Rolls to work on at a time: few enough to stay in the processor's cache.
_COUNTED_AT_ONCE = 25_000
_MERGED_AT_ONCE = 60_000
_NUMBERS_AT_ONCE = 2_000_000  # in the arrays of `FireRolls`
_STEPS_TO_MERGE = 8  # for each word of a roll: two masks to make, hash, sort and gather
# The headroom of a sum that no dice make. All the sizes of twenty dice leave it below zero.
_NO_SUCH_SUM = -20_000


class Scale:
    """The numbers that some dice can make. The number n has the place `zero + n` in a set.

    Konstant dice subtract, so `zero` leaves room for a sum that is negative on the way.
    """

    def __init__(self, dice: Sequence[DieBySize]) -> None:
        alone = [max(it.highest for it in sized.distinct) for sized in dice]
        lowest = [min([0, *(n for it in sized.distinct for n in it.adds)]) for sized in dice]
        self.zero, self.highest, self.highest_alone = -sum(lowest), max(1, sum(alone)), max(alone)
        # Of the fire dice, as attackers or lenders: 1 if there are none.
        self.assignments: int = 2 ** sum(sized.last.lends is not None for sized in dice)
        # A roll is held as its sums and its field, and twice over while the pieces are joined.
        top = self.zero + self.highest
        if self.assignments > 1:  # some ten passes over numbers so small that a step covers twenty
            self.steps_for_a_field = (top + 2) * self.assignments // 2
            self.bytes_for_a_roll = 2 * 2 * 2 * (top + 1) * self.assignments
        else:  # a typical roll totals half the highest, and holds its total and its ways too
            self.steps_for_a_field = 2 * masks.words_for(self.zero + self.highest // 2)
            self.bytes_for_a_roll = 2 * 8 * (2 + 2 * masks.words_for(top))


@dataclass(frozen=True)
class Rolls:
    """Distinct rolls, in the order of their totals. `sums` and `fields` are by [word, roll].

    Every field holds all the numbers up to 0, which saves taking them out after each die.
    """

    totals: Masks
    sums: Masks
    fields: Masks
    ways: Integers
    scale: Scale

    @classmethod
    def of_no_dice(cls, scale: Scale) -> Self:
        nothing = np.zeros((1, 1), np.uint64)
        up_to_zero = masks.pack([(2 << scale.zero) - 1], masks.words_for(scale.zero))
        return cls(nothing[0], nothing, up_to_zero, np.ones(1, np.int64), scale)

    @classmethod
    def extended(cls, pairs: Sequence[tuple[Self, Showings]], meter: Meter, track: Track) -> Self:
        """Each of these rolls with one more die, at each of the showings paired with it."""
        scale = pairs[0][0].scale
        words = max(rolls._words_with(_most(die)) for rolls, die in pairs)
        parts, held = [], 0
        for band in track(_bands(pairs), "rolls"):
            table, ways = _joined([rolls._paired(die, words) for rolls, die in band])
            meter.spend(steps=_STEPS_TO_MERGE * words * len(ways), borrowed=2 * held)
            parts.append(masks.merged(table, ways))
            held += sum(array.nbytes for array in parts[-1])
        table, ways = _joined(parts)
        return cls(table[0], table[1 : 1 + words], table[1 + words :], ways, scale)

    def fields_with(self, new: Sequence[Showing], track: Track) -> Iterator[tuple[Masks, Integers]]:
        """The fields with a last die, in pieces: by [word, showing, roll], with ways by [roll]."""
        step, most, takes = max(1, _COUNTED_AT_ONCE // len(new)), _most(new), self._takes(new)
        for start in track(range(0, len(self), step), "fields"):
            rolls = self[start : start + step]
            fields = rolls._joint_sums(new, rolls._words_with(most))
            yield rolls._complete(fields, takes), rolls.ways

    def __len__(self) -> int:
        return len(self.ways)

    def __getitem__(self, rolls: slice) -> "Rolls":
        arrays = self.totals[rolls], self.sums[:, rolls], self.fields[:, rolls], self.ways[rolls]
        return Rolls(*arrays, self.scale)

    def _words_with(self, most: int) -> int:
        highest = max(int(self.totals[-1]) + most, self.scale.highest_alone)
        return masks.words_for(self.scale.zero + highest)

    def _paired(self, die: Showings, words: int) -> tuple[Masks, Integers]:
        """Each roll with each showing: its total, sums and field in one column, and its ways."""
        new = list(die)
        totals = np.array([[[showing.most] for showing in new]], np.uint64) + self.totals
        joint = self._joint_sums(new, words)
        alone = (masks.as_bits([self.scale.zero + amount for amount in it.adds]) for it in new)
        sums = joint | masks.pack(alone, words)[:, :, None]
        sums[: len(self.sums)] |= self.sums[:words, None]
        table = np.concatenate([totals, sums, self._complete(joint, self._takes(new))])
        ways = np.array(list(die.values()), np.int64)[:, None] * self.ways
        return table.reshape(len(table), -1), ways.ravel()

    def _joint_sums(self, new: Sequence[Showing], words: int) -> Masks:
        """The sums that a new die makes with one or more of these, by [word, showing, roll]."""
        if new[0].bars_its_like or not new[0].adds:  # only its like are added before it
            return np.zeros((words, len(new), len(self)), np.uint64)
        if all(len(showing.adds) == 1 for showing in new):
            return masks.added(self.sums, [showing.adds[0] for showing in new], words)
        amounts = sorted({0, *(amount for showing in new for amount in showing.adds)})
        by_amount = masks.added(self.sums, amounts, words)
        picked = (by_amount[:, np.searchsorted(amounts, showing.adds)] for showing in new)
        return np.stack([np.bitwise_or.reduce(sums, axis=1) for sums in picked], axis=1)

    def _takes(self, new: Sequence[Showing]) -> Masks:
        words = masks.words_for(self.scale.zero + self.scale.highest_alone)
        return masks.pack([showing.takes << self.scale.zero for showing in new], words)

    def _complete(self, joint: Masks, takes: Masks) -> Masks:
        """Turn joint sums into fields: add what the new die takes, and what the others did."""
        joint[: len(takes)] |= takes[:, :, None]
        joint[: len(self.fields)] |= self.fields[: len(joint), None]
        return joint


def _bands(pairs: Sequence[tuple[Rolls, Showings]]) -> list[Sequence[tuple[Rolls, Showings]]]:
    """Cut the work into bands of the new total. Equal rolls have equal totals, so they meet."""
    count = sum(len(rolls) * len(die) for rolls, die in pairs) // _MERGED_AT_ONCE
    if count < 2:
        return [pairs]
    highest = max(int(rolls.totals[-1]) + _most(die) for rolls, die in pairs)
    edges = np.unique(np.linspace(0, highest + 1, count + 1, dtype=np.int64))
    bands: list[list[tuple[Rolls, Showings]]] = [[] for _ in edges[1:]]
    for rolls, die in pairs:
        for showing, ways in die.items():
            cuts = np.searchsorted(rolls.totals.view(np.int64), edges - showing.most).tolist()
            for band, (start, stop) in zip(bands, pairwise(cuts), strict=True):
                if start < stop:
                    band.append((rolls[start:stop], {showing: ways}))
    return [band for band in bands if band]


def _most(die: Iterable[Showing]) -> int:
    return max(showing.most for showing in die)


def _joined(parts: Sequence[tuple[Masks, Integers]]) -> tuple[Masks, Integers]:
    tables, ways = zip(*parts, strict=True)
    return parts[0] if len(parts) == 1 else (np.hstack(tables), np.concatenate(ways))


@dataclass(frozen=True)
class FireRolls:
    """`sums` and `fields` hold headroom by [number, assignment, roll]. `lent` has the last two."""

    sums: NDArray[np.int16]
    fields: NDArray[np.int16]
    lent: NDArray[np.int16]
    ways: Integers
    scale: Scale

    @classmethod
    def of_no_dice(cls, scale: Scale) -> Self:
        nothing = np.full((scale.zero + scale.highest + 1, 1, 1), _NO_SUCH_SUM, np.int16)
        return cls(nothing, nothing, np.zeros((1, 1), np.int16), np.ones(1, np.int64), scale)

    @classmethod
    def extended(cls, pairs: Sequence[tuple[Self, Showings]], meter: Meter, track: Track) -> Self:
        """Each of these rolls with one more die, at each of the showings paired with it."""
        scale, count = pairs[0][0].scale, sum(len(rolls) * len(die) for rolls, die in pairs)
        meter.spend(steps=count * scale.steps_for_a_field)
        parts = [rolls._with(it, ways) for rolls, die in pairs for it, ways in die.items()]
        arrays = zip(*((it.sums, it.fields, it.lent, it.ways) for it in parts), strict=True)
        sums, fields, lent, ways = (np.concatenate(each, axis=-1) for each in arrays)
        return cls(sums, fields, lent, ways, scale)

    def fields_with(self, new: Sequence[Showing], track: Track) -> Iterator[tuple[Masks, Integers]]:
        """The fields with a last die, in pieces: by [word, showing, roll], with ways by [roll]."""
        step = max(1, _NUMBERS_AT_ONCE // (len(self.sums) * self.scale.assignments))
        for start in track(range(0, len(self), step), "fields"):
            some = slice(start, start + step)
            sums, fields, lent = (it[..., some] for it in (self.sums, self.fields, self.lent))
            rolls = FireRolls(sums, fields, lent, self.ways[some], self.scale)
            yield np.stack([rolls._with(it, 1)._reached() for it in new], axis=1), rolls.ways

    def __len__(self) -> int:
        return len(self.ways)

    def _with(self, new: Showing, ways: int) -> "FireRolls":
        zero, count = self.scale.zero, len(self.sums)
        joint = np.full_like(self.sums, _NO_SUCH_SUM)
        for amount in () if new.bars_its_like else new.adds:  # as in `Rolls._joint_sums`
            moved = joint[max(0, amount) : count + min(0, amount)]
            np.maximum(moved, self.sums[max(0, -amount) : count - max(0, amount)], out=moved)
        joint += new.headroom
        sums, fields = np.maximum(self.sums, joint), np.maximum(self.fields, joint)
        for table, numbers, headroom in (
            (sums, new.adds, new.headroom),
            (fields, new.raises, new.headroom),
            (fields, masks.members(new.takes), 0),
        ):
            places = np.array(numbers, np.intp) + zero
            table[places] = np.maximum(table[places], headroom)
        lent = self.lent
        if new.lends is not None:  # each assignment becomes two: it may attack, or else it lends
            sums = np.concatenate([sums, self.sums], axis=1)
            fields = np.concatenate([fields, self.fields], axis=1)
            lent = np.concatenate([lent, lent + new.lends])
        return FireRolls(sums, fields, lent, self.ways * ways, self.scale)

    def _reached(self) -> Masks:
        """A number is in the field if an attack at or below it can be raised that far."""
        numbers = np.arange(len(self.fields), dtype=np.int16)[:, None]
        furthest = np.minimum(self.fields, self.lent).max(axis=1) + numbers
        for below, row in pairwise(furthest):  # a running maximum; `accumulate` is far slower
            np.maximum(below, row, out=row)
        return masks.from_flags((furthest >= numbers) | (numbers <= self.scale.zero))
