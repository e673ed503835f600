"""The sets of six scores that a method gives, and the ways to end with each kind of set.

`BestSix` counts them without listing them. The scores are dealt out to the possible values, from
the highest value down. All that matters of the values so far is how many scores they have taken,
and what those add up to. A condition such as "two scores of 15 or more" only closes some branches:
below 15, two must already be placed.

To keep two of three scores that are each 1 or 2: the value 2 takes none (1 way), one (3 ways, sum
2), or settles both (4 ways, sum 4). The value 1 settles the rest: 1 way to sum 2, and 3 to sum 3.

Sums are polynomials, packed into numbers as `dice.polynomials.kronecker` describes.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import groupby
from math import comb, inf
from typing import Any, NamedTuple

from oddsbook.dice.budget import DEFAULT_BUDGET, PYTHON_STEP, Budget, Meter
from oddsbook.dice.chance import Chance
from oddsbook.dice.distribution import Distribution
from oddsbook.dice.notation.counting import count_ways
from oddsbook.dice.polynomials import Ways, kronecker, power
from oddsbook.dice.polynomials.kronecker import ONE, ZERO, Packed, Packing
from oddsbook.dice.pools.keeping import Worth, ways_to_finish
from oddsbook.dice.weights import lowest_terms, relabelled
from oddsbook.dnd.rules import ABILITIES, ANYTHING, Condition, Method, modifier
from oddsbook.errors import InputError, about, quoted

Floors = tuple[int, ...]  # the least that the highest score may be, the second highest, and so on
Band = Sequence[int]  # neighbouring values that need not be told apart, lowest first
_ReadSums = Callable[[int], tuple[int, int]]

_PRODUCTS_IN_A_BAND = comb(ABILITIES + 1, 2)  # any number placed, and any number more


class ScoreSets:
    """The odds of one method. Making it refuses a method that would never end."""

    def __init__(self, method: Method, budget: Budget = DEFAULT_BUDGET) -> None:
        self.rolls, self.rule = method.rolls, method.set_rule
        self.independent = self.rolls == ABILITIES and self.rule == ANYTHING
        self._meter = Meter(budget, "counting these scores", "roll fewer dice, or smaller ones")
        with about(quoted(method.score) if isinstance(method.score, str) else None):
            self.roll = self._one_score(method)  # as it is rolled, before any rule on the set
        possible = dict.fromkeys(self.roll, 1)
        if self.rule != ANYTHING and not self._totals(possible, ABILITIES, self.rule):
            rule = self.rule.in_words()
            raise InputError(f"the set would be rerolled for ever: it never happens that {rule}")

    @property
    def all_ways(self) -> int:
        """The ways to roll a set, whether or not it stands."""
        return int(sum(self.roll.values()) ** self.rolls)

    @cached_property
    def out_of(self) -> int:
        """The ways to roll a set that stands. A reroll only takes the others out of the count."""
        if self.rule == ANYTHING:
            return self.all_ways
        return self._totals(self.roll, self.rolls, self.rule).total()

    def chance(self, condition: Condition) -> Chance:
        ways = self._totals(self.roll, self.rolls, condition & self.rule).total()
        return Chance(ways, self.out_of)

    def totals(self) -> Ways:
        """The ways to end with each total of six scores."""
        if self.independent:
            return power(self.roll, ABILITIES, self._meter)
        return dict(self._totals(self.roll, self.rolls, self.rule, needs_total=True))

    def scores(self) -> Ways:
        """One of the final six scores, picked at random, in lowest terms."""
        if self.independent:
            return self.roll
        rule, (worth, read) = self.rule, _summing(self.rule, needs_total=False)
        best = BestSix(self.roll, self.rolls, worth, self._meter)
        return lowest_terms(best.appearances(rule.floors, lambda sum_: rule.allows(*read(sum_))))

    def _one_score(self, method: Method) -> Ways:
        mechanic: Any = method.mechanic
        if isinstance(method.score, Distribution):
            results: object = method.score.whole_numbers()
        elif mechanic.program is None:
            results = count_ways(mechanic.result, self._meter)
        else:
            from oddsbook.dice.mechanics.counting import count_mechanic  # which loads numpy

            results = count_mechanic(mechanic, [{}], self._meter)[0].ways()
        if not isinstance(results, dict):
            cause = "it explodes, and a score needs a highest value"
            raise InputError(f"{cause}: cap it, as in min(3d6!,20)")
        least = -inf if method.min_score is None else method.min_score
        if least > max(results):
            cause = f"rerolling every score under {least} would never end"
            raise InputError(f"{cause}, as it gives at most {max(results)}")
        return lowest_terms({score: ways for score, ways in results.items() if score >= least})

    def _totals(
        self, roll: Ways, rolls: int, condition: Condition, needs_total: bool = False
    ) -> Counter[int]:
        """The ways to meet a condition with each total, which reads 0 where it is not needed."""
        worth, read = _summing(condition, needs_total)
        totals: Counter[int] = Counter()
        for sum_, ways in BestSix(roll, rolls, worth, self._meter).sums(condition.floors).items():
            total, modifier_sum = read(sum_)
            if condition.allows(total, modifier_sum):
                totals[total] += ways
        return totals


def _summing(condition: Condition, needs_total: bool) -> tuple[Worth, _ReadSums]:
    """The least to add up for each score, and how to read the total and the modifiers from that."""
    if condition.min_modifier_sum > -inf:
        # Summed in base 7, the last digit counts the odd scores, and the rest is the total.
        return lambda score: score * (ABILITIES + 1) + score % 2, _total_and_modifiers
    if needs_total or condition.min_total > -inf or condition.max_total < inf:
        return lambda score: score, lambda total: (total, 0)
    return lambda score: 0, lambda nothing: (0, 0)


def _total_and_modifiers(worth: int) -> tuple[int, int]:
    total, odd_scores = divmod(worth, ABILITIES + 1)
    # Rounded down to even numbers, scores have the same modifiers however the total is shared.
    return total, modifier(total - odd_scores) + (ABILITIES - 1) * modifier(0)


class _Settled(NamedTuple):
    """The sets whose lowest kept score lies in one band, with so many kept scores there."""

    lowest: int
    copies: int
    sums: Packed


class BestSix:
    """The best six of `rolled` scores. Each adds its `worth` to the sum that is counted."""

    def __init__(self, score: Ways, rolled: int, worth: Worth, meter: Meter) -> None:
        self.score, self.rolled, self.worth, self.meter = score, rolled, worth, meter
        self._least = min(map(worth, score))
        # Room for each set to be counted once for each of its six scores.
        self._packing = Packing(ABILITIES * sum(score.values()) ** rolled)
        self._terms = ABILITIES * (max(map(worth, score)) - self._least) + 1

    def sums(self, floors: Floors) -> Ways:
        """The ways to meet the floors with each total worth."""
        # When nothing is dropped, the order of two values matters only if a floor separates them.
        bands = self._bands(floors if self.rolled == ABILITIES else list(self.score))
        self._spend(bands, deals=1, unpacked=1)
        with kronecker.exactly():
            settled = self._deal(self.rolled, ABILITIES, floors, bands)
            return self._unpacked(sum((sets.sums for sets in settled), ZERO))

    def appearances(self, floors: Floors, stands: Callable[[int], bool]) -> Ways:
        """How often each value is kept, over all sets that meet the floors and whose sum stands."""
        bands = self._bands(list(self.score))
        self._spend(bands, deals=2 + len(set(floors)), unpacked=len(bands))
        with kronecker.exactly():
            kept = self._above_the_lowest(floors, bands)
            for lowest, copies, sums in self._deal(self.rolled, ABILITIES, floors, bands):
                kept[lowest] += copies * sums
            return {
                value: sum(n for worth, n in self._unpacked(kept[value]).items() if stands(worth))
                for value in self.score
            }

    def _above_the_lowest(self, floors: Floors, bands: Sequence[Band]) -> dict[int, Packed]:
        """Each value's appearances above the lowest kept one.

        Set aside one score that shows the value: it may be any of those rolled. It meets the
        highest floor that it can. The best five of the others must meet the other floors, and
        end on something lower than the value.
        """

        def floors_left(value: int) -> Floors:
            missed = sum(value < floor for floor in floors)
            return floors[:missed] + floors[missed + 1 :]

        kept: dict[int, Packed] = defaultdict(lambda: ZERO)
        for other_floors, values in groupby(self.score, key=floors_left):
            others = list(self._deal(self.rolled - 1, ABILITIES - 1, other_floors, bands))
            ending_lower = ZERO
            for value in values:
                while others and others[-1].lowest < value:
                    ending_lower += others.pop().sums
                kept[value] = self.rolled * self._packed([value]) * ending_lower
        return kept

    def _deal(
        self, rolled: int, kept: int, floors: Floors, bands: Sequence[Band]
    ) -> Iterator[_Settled]:
        sums = {0: ONE}  # by the number of scores placed so far
        lower = sum(self.score.values())  # the ways to roll one score below the bands so far
        for band in bands:
            tied = sum(self.score[value] for value in band)
            lower -= tied
            in_band = cache(self._packed(band).__pow__)  # the sums of so many scores
            before = {n: s for n, s in sums.items() if n >= len(floors) or band[0] >= floors[n]}
            sums = defaultdict(lambda: ZERO, before)
            for placed, so_far in before.items():
                unplaced, to_keep = rolled - placed, kept - placed
                finish = ways_to_finish(unplaced, to_keep, tied, lower)
                yield _Settled(band[0], to_keep, so_far * (finish * in_band(to_keep)))
                for here in range(1, to_keep if lower else 0):
                    sums[placed + here] += so_far * (comb(unplaced, here) * in_band(here))

    def _bands(self, cuts: Sequence[int]) -> list[Band]:
        """Runs of values, the highest run first. A new run starts at each cut."""
        runs = groupby(self.score, key=partial(bisect_right, sorted(cuts)))
        bands: list[Band] = [list(values) for _, values in runs]
        return bands[::-1]

    def _spend(self, bands: Sequence[Band], deals: int, unpacked: int) -> None:
        """A band of one value takes a pass over a sum, at 19 digits to a step, for each 200 digits
        of a count. Wider bands multiply long numbers, each of which spans only some bands."""
        width = self._packing.width
        digits = self._terms * width
        if len(bands) < len(self.score):
            each = kronecker.product_steps(digits // (2 * len(bands)))
        else:
            each = digits // 19 * (1 + width // 200)
        steps = deals * len(bands) * _PRODUCTS_IN_A_BAND * (each + 10 * PYTHON_STEP)
        self.meter.spend(
            steps=steps + unpacked * (digits + self._terms * PYTHON_STEP),
            borrowed=digits * (4 * unpacked + 2 * kronecker.BYTES_PER_DIGIT),
        )

    def _packed(self, values: Band) -> Packed:
        worths = relabelled({value: self.score[value] for value in values}, self.worth)
        return self._packing.pack(worths, self._least)

    def _unpacked(self, sums: Packed) -> Ways:
        return self._packing.unpack(sums, ABILITIES * self._least)
