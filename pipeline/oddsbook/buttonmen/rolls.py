"""Every roll of some dice, with the rolls that attack alike counted as one.

All that matters of a roll, for its field and for that of any roll that adds dice to it, is two
sets: the sums that its dice can make, and the values that they can capture. Dice are added one
at a time and equal pairs of sets are merged, so the rolls themselves are never listed.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from oddsbook.buttonmen import masks
from oddsbook.buttonmen.attacks import lone_targets, skill_values
from oddsbook.buttonmen.dice import Die
from oddsbook.buttonmen.masks import Integers, Masks
from oddsbook.errors import InputError

MAX_WORDS = 80_000_000  # held at once, at 8 bytes each

# Rolls to work on at a time: few enough to stay in the processor's cache.
_COUNTED_AT_ONCE = 25_000
_MERGED_AT_ONCE = 60_000
_SAMPLE_ONE_IN = 16


class Face(NamedTuple):
    """One value of a die: what it takes alone, as bits, its skill values and their highest."""

    takes: int
    adds: tuple[int, ...]
    most: int


@lru_cache(maxsize=4096)
def faces(die: Die) -> Mapping[Face, int]:
    """The ways to roll each face."""
    found: Counter[Face] = Counter()
    for value, ways in die.weights:
        takes = masks.as_bits(lone_targets(die, value) - {0})
        adds = skill_values(die, value)
        found[Face(takes, adds, max(adds, default=0))] += ways
    return dict(found)


class Fields(NamedTuple):
    """The fields of some rolls and a last die, by [word, face, roll], with ways by [roll]."""

    masks: Masks
    ways: Integers
    highest: int


@dataclass(frozen=True)
class Rolls:
    """Distinct rolls, in the order of their totals. `sums` and `fields` are [word, roll].

    The number n is bit `zero + n` of either. Konstant dice subtract, so `zero` leaves room for a
    sum that is negative on the way. No die takes more than `highest_alone` by itself.
    """

    totals: Masks
    sums: Masks
    fields: Masks
    ways: Integers
    zero: int
    highest_alone: int

    @classmethod
    def of_no_dice(cls, zero: int, highest_alone: int) -> "Rolls":
        nothing = np.zeros((1, 1), np.uint64)
        return cls(nothing[0], nothing, nothing, np.ones(1, np.int64), zero, highest_alone)

    def __len__(self) -> int:
        return len(self.ways)

    def __getitem__(self, rolls: slice) -> "Rolls":
        arrays = self.totals[rolls], self.sums[:, rolls], self.fields[:, rolls], self.ways[rolls]
        return Rolls(*arrays, self.zero, self.highest_alone)

    def highest_with(self, added: int) -> int:
        """The highest value that these dice could capture, with others that add so much."""
        return max(int(self.totals[-1]) + added, self.highest_alone)

    def with_die(self, die: Mapping[Face, int]) -> "Rolls":
        words = masks.words_for(self.zero + self.highest_with(_most(die)))
        bands = list(self._bands(die))
        parts, held = {}, 0
        # An even sample of the bands goes first, to tell early if they will not all fit.
        for index in sorted(range(len(bands)), key=lambda index: index % _SAMPLE_ONE_IN):
            paired = [rolls._paired(new, words) for rolls, new in bands[index]]
            parts[index] = masks.merged(*_joined(paired))
            held += parts[index][0].size
            check_memory(held if index % _SAMPLE_ONE_IN else held * min(len(bands), _SAMPLE_ONE_IN))
        table, ways = _joined([parts[index] for index in sorted(parts)])
        sums, fields = table[1 : 1 + words], table[1 + words :]
        return Rolls(table[0], sums, fields, ways, self.zero, self.highest_alone)

    def fields_with(self, new: Sequence[Face]) -> Iterator[Fields]:
        step = max(1, _COUNTED_AT_ONCE // len(new))
        for start in range(0, len(self), step):
            rolls = self[start : start + step]
            highest = rolls.highest_with(_most(new))
            joint = rolls._joint_sums(new, masks.words_for(self.zero + highest))
            yield Fields(rolls._fields(new, joint), rolls.ways, highest)

    def _bands(self, die: Mapping[Face, int]) -> Iterator[Sequence["_Step"]]:
        """Rolls and faces, in bands of their joint total. Equal rolls fall in the same band."""
        bands = len(self) * len(die) // _MERGED_AT_ONCE
        if bands < 2:
            yield [(self, die)]
            return
        highest = self.highest_with(_most(die))
        edges = np.unique(np.linspace(0, highest + 1, bands + 1, dtype=np.int64))
        totals = self.totals.view(np.int64)
        cuts = {face: np.searchsorted(totals, edges - face.most) for face in die}
        for band in range(len(edges) - 1):
            pairs = [(self[slice(*cuts[face][band : band + 2])], face) for face in die]
            if found := [(rolls, {face: die[face]}) for rolls, face in pairs if rolls]:
                yield found

    def _paired(self, die: Mapping[Face, int], words: int) -> tuple[Masks, Integers]:
        """Each roll with each face: its total, sums and fields in one column, and its ways."""
        new = list(die)
        totals = np.array([[[face.most] for face in new]], np.uint64) + self.totals
        joint = self._joint_sums(new, words)
        alone = (masks.as_bits(self.zero + amount for amount in face.adds) for face in new)
        sums = joint | masks.pack(alone, words)[:, :, None]
        sums[: len(self.sums)] |= self.sums[:, None]
        table = np.concatenate([totals, sums, self._fields(new, joint)])
        return table.reshape(len(table), -1), np.outer(list(die.values()), self.ways).ravel()

    def _joint_sums(self, new: Sequence[Face], words: int) -> Masks:
        """The sums that a new die makes with one or more of these, by [word, face, roll]."""
        if all(len(face.adds) == 1 for face in new):
            return masks.added(self.sums, [face.most for face in new], words)
        amounts = sorted({0, *(amount for face in new for amount in face.adds)})
        by_amount = masks.added(self.sums, amounts, words)
        picked = (by_amount[:, np.searchsorted(amounts, face.adds)] for face in new)
        return np.stack([np.bitwise_or.reduce(sums, axis=1) for sums in picked], axis=1)

    def _fields(self, new: Sequence[Face], joint: Masks) -> Masks:
        words = len(joint)
        positive = (1 << masks.WORD * words) - (2 << self.zero)
        fields = joint & masks.pack([positive], words)[:, :, None]
        fields |= masks.pack((face.takes << self.zero for face in new), words)[:, :, None]
        fields[: len(self.fields)] |= self.fields[:words, None]
        return fields


# Some rolls, and the faces of the next die to add to each of them.
_Step = tuple[Rolls, Mapping[Face, int]]


def check_memory(words: int) -> None:
    if words > MAX_WORDS:
        raise InputError("these dice have too many distinct rolls to hold in memory")


def _most(new: Iterable[Face]) -> int:
    return max(face.most for face in new)


def _joined(parts: Sequence[tuple[Masks, Integers]]) -> tuple[Masks, Integers]:
    tables, ways = zip(*parts, strict=True)
    return parts[0] if len(parts) == 1 else (np.hstack(tables), np.concatenate(ways))
