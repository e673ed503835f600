"""Rolls many of one die and keeps the highest, without listing the rolls.

The die may be a d6, of which three in four are kept, or a whole ability score, of which six in
seven are.

A distribution is a polynomial: the coefficient of x**total is the ways to roll that total. Taking
for x a power of ten above any count packs the polynomial into one long number, so that one
product adds two rolls. The numbers are Decimals, which multiply long operands much faster than
ints do, at a precision that never rounds.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import MAX_EMAX, MAX_PREC, Context, Decimal, Inexact, localcontext
from functools import cache, partial
from itertools import groupby
from math import comb

from oddsbook.dnd.distribution import Weights

# What a face adds to the sum that is counted.
Worth = Callable[[int], int]

_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, traps=[Inexact])


def added(first: Weights, second: Weights) -> Weights:
    """The sum of two independent rolls."""
    width = len(str(sum(first.values()) * sum(second.values())))
    with localcontext(_EXACT):
        product = _pack(first, min(first), width) * _pack(second, min(second), width)
    return _unpack(product, min(first) + min(second), width)


def highest(die: Weights, rolled: int, kept: int) -> Weights:
    """The sum of the `kept` highest dice, counted from whichever end is quicker."""
    # Both are exact. A pool's work grows fast with the dice kept, the other's with the faces.
    if kept > len(die) and 0 < rolled - kept <= kept // 3:
        return _without_lowest(die, rolled, rolled - kept)
    return Pool(die, rolled, kept).sums()


def _without_lowest(die: Weights, rolled: int, dropped: int) -> Weights:
    """Count by the lowest kept face: rolls that keep nothing below it, less those that skip it."""
    kept, faces = rolled - dropped, list(die)
    width = len(str(sum(die.values()) ** rolled))

    def dropped_dice(high: Weights, lower: int, face: int) -> Decimal:
        # Each is `lower` and counts nothing, or is high and counts, but has `face` taken off.
        excess, packed = _pack(high, face, width), Decimal()
        for low_dice in range(dropped + 1):
            packed = packed * excess + comb(rolled, low_dice) * lower**low_dice
        return packed

    total = Decimal()
    with localcontext(_EXACT):
        for index, face in enumerate(faces):
            high = {value: die[value] for value in faces[index:]}
            lower = sum(die.values()) - sum(high.values())
            rest = dropped_dice(high, lower, face)
            if index:  # these same rolls skip the face before
                rest -= dropped_dice(high, lower, faces[index - 1])
            total += _pack(high, faces[0], width) ** kept * rest
    return _unpack(total, kept * faces[0], width)


def ways_to_finish(unplaced: int, to_keep: int, tied: int, lower: int) -> int:
    """Once `to_keep` dice show the lowest kept face, the ways for the rest to tie or be lower."""
    return sum(
        comb(unplaced, to_keep + ties) * tied**ties * lower ** (unplaced - to_keep - ties)
        for ties in range(unplaced - to_keep + 1)
    )


class Pool:
    """`rolled` of one die, of which the `kept` highest count.

    The `floors` that its methods take are the least that the highest die, the second highest and
    so on may show. Rolls that fall short of them are not counted.
    """

    def __init__(self, die: Weights, rolled: int, kept: int, worth: Worth = int) -> None:
        self.die, self.rolled, self.kept, self.worth = die, rolled, kept, worth
        self._least = min(map(worth, die))
        self._width = len(str(kept * sum(die.values()) ** rolled))

    def sums(self, floors: Sequence[int] = ()) -> Weights:
        """The ways to keep dice of each total worth."""
        # When nothing is dropped, the order of two faces matters only if a floor parts them.
        cuts = floors if self.rolled == self.kept else list(self.die)
        with localcontext(_EXACT):
            rolls = self._rolls(self.rolled, self.kept, floors, cuts)
            return self._sums(sum((packed for _, _, packed in rolls), Decimal()))

    def kept_faces(self, floors: Sequence[int], counts: Callable[[int], bool]) -> Weights:
        """How often each face is kept, over all rolls whose total worth `counts`."""
        faces = list(self.die)
        kept: dict[int, Decimal] = defaultdict(Decimal)
        with localcontext(_EXACT):
            for lowest, copies, packed in self._rolls(self.rolled, self.kept, floors, faces):
                kept[lowest] += copies * packed
            # A die above the lowest kept face is any one of those rolled. It meets the highest
            # floor that it can, and leaves the other floors to the other dice.
            for other_floors, group in _by_floors_left(faces, floors).items():
                others: dict[int, Decimal] = defaultdict(Decimal)
                for lowest, _, packed in self._rolls(
                    self.rolled - 1, self.kept - 1, other_floors, faces
                ):
                    others[lowest] += packed
                below = Decimal()
                for face in sorted(faces):
                    if face in group:
                        kept[face] += self.rolled * self._packed([face]) * below
                    below += others[face]
        return {
            face: sum(ways for worth, ways in self._sums(packed).items() if counts(worth))
            for face, packed in kept.items()
        }

    def _rolls(
        self, rolled: int, kept: int, floors: Sequence[int], cuts: Sequence[int]
    ) -> Iterator[tuple[int, int, Decimal]]:
        """Deal the dice out to bands of faces, from the highest band down.

        Yields the band that holds the lowest kept die, the dice kept there, and the packed sums.
        """
        placed = {0: Decimal(1)}  # by the number of dice in the bands so far
        lower = sum(self.die.values())
        for band in _bands(self.die, cuts):
            tied = sum(self.die[face] for face in band)
            lower -= tied
            power = cache(self._packed(band).__pow__)
            for above in sorted(placed, reverse=True):
                if above < len(floors) and band[0] < floors[above]:
                    del placed[above]
                    continue
                unplaced, to_keep, packed = rolled - above, kept - above, placed[above]
                finish = ways_to_finish(unplaced, to_keep, tied, lower)
                yield band[0], to_keep, packed * (finish * power(to_keep))
                for here in range(1, to_keep if lower else 0):
                    more = packed * (comb(unplaced, here) * power(here))
                    count = above + here
                    placed[count] = placed[count] + more if count in placed else more

    def _packed(self, faces: Sequence[int]) -> Decimal:
        worths: Weights = defaultdict(int)
        for face in faces:
            worths[self.worth(face)] += self.die[face]
        return _pack(worths, self._least, self._width)

    def _sums(self, packed: Decimal) -> Weights:
        return _unpack(packed, self.kept * self._least, self._width)


def _bands(die: Weights, cuts: Sequence[int]) -> list[list[int]]:
    """Runs of faces, the highest run first. A new run starts at each cut."""
    runs = groupby(sorted(die), key=partial(bisect_right, sorted(cuts)))
    return [list(faces) for _, faces in runs][::-1]


def _by_floors_left(faces: Sequence[int], floors: Sequence[int]) -> dict[tuple[int, ...], set[int]]:
    groups: dict[tuple[int, ...], set[int]] = defaultdict(set)
    for face in faces:
        missed = sum(face < floor for floor in floors)
        groups[(*floors[:missed], *floors[missed + 1 :])].add(face)
    return groups


def _pack(weights: Weights, least: int, width: int) -> Decimal:
    """Give each value `width` digits, with `least` in the units' place."""
    low, high = min(weights), max(weights)
    digits = "".join(f"{weights.get(value, 0):0{width}}" for value in range(high, low - 1, -1))
    return Decimal(f"{digits}e{(low - least) * width}")


def _unpack(packed: Decimal, least: int, width: int) -> Weights:
    digits = f"{packed:f}"
    counts = (int(digits[max(0, end - width) : end]) for end in range(len(digits), 0, -width))
    return {value: ways for value, ways in enumerate(counts, least) if ways}
