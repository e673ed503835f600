"""The best use of reroll cards with one pool, by backward induction over the unused cards.

An array holds a score for every way the dice can lie. Its axes are limb, skirmish hand, assault
hand, raid hand and battle, where a *hand* is the faces that some dice show, in no order. With no
card left, the score is what the roll is worth. Otherwise:

    score(dice, cards) = the best, over each card and each set of dice that it may pick up, of
                         the mean of score(the dice after rerolling those, the other cards)

Picking up nothing is one of the sets, so letting the roll stand needs no case of its own. A card
takes two passes for each kind of die. Take two coins, where only HH scores, and scores out of 4:

    full hands    HH 4   HT 0   TT 0
    `expect`      H 2    T 0    nothing 1     the mean of the hands that one more die can make
    `choose`      HH 4   HT 2   TT 1          the best of the hands that each contains

Both passes move one die at a time, so their work is the number of hands times that of faces.
"""

from collections.abc import Sequence
from functools import cache, lru_cache, reduce
from itertools import accumulate, combinations_with_replacement, zip_longest
from math import prod

import numpy as np

from oddsbook.arcs.counting.one_roll import Caps, Payoff, SymbolArray, distinct_rows
from oddsbook.arcs.dice import KINDS, Face, Pool
from oddsbook.arcs.rules.battle import RerollLimits
from oddsbook.dice.long_integers import INT64_BITS, Indexes, Integers, LimbArray, Limbs, keep_higher
from oddsbook.dice.pools.sorted_rolls import sorted_rolls

BLOCK = 2**16  # numbers worked on at a time, so that they stay in the processor's cache


class Hands:
    """The hands of some dice of one kind. Faces that look alike once capped count as one."""

    def __init__(self, kind: str, dice: int, caps: Caps) -> None:
        self.kind, self.dice, self.caps, self.weights = kind, dice, caps, caps.weights(kind)
        self.axis = 1 + KINDS.index(kind)
        by_size = [_hands(len(self.weights), size) for size in range(dice, -1, -1)]
        # Where the hands of each size begin, the full ones first, and where the last end.
        self._starts = [0, *accumulate(map(len, by_size))]
        # The ways to roll each full hand, and its totals.
        ways, full = dict(sorted_rolls(dict(enumerate(self.weights.values())), dice)), by_size[0]
        self.ways = np.array([ways[hand] for hand in full], dtype=np.int64)
        faces = np.array(list(self.weights), dtype=np.int16)[np.array(list(full), dtype=np.intp)]
        self.symbols: SymbolArray = np.asarray(faces.sum(axis=1, dtype=np.int16).T, order="C")

    def place(self, kept: Sequence[Face]) -> int:
        """Where a hand is among those of `expect`, or among the full hands if it is one."""
        faces = list(self.weights)
        hand = tuple(sorted(faces.index(self.caps.face(self.kind, face)) for face in kept))
        return self._starts[self.dice - len(kept)] + _hands(len(faces), len(kept))[hand]

    def expect(self, scores: Limbs, most: int) -> Limbs:
        """Score the hands kept by rerolling 0 to `most` dice, out of `sides ** most` more.

        Axes, here and in `choose`: limb, hand, any others. The full hands come first.
        """
        sides, starts = sum(self.weights.values()), self._starts
        kept = np.empty((len(scores), starts[most + 1], *scores.shape[2:]), dtype=scores.dtype)
        scores = np.ascontiguousarray(scores)
        for rerolled in range(most + 1):
            if rerolled:
                scores = self._add_up(scores, self.dice - rerolled)
            place = kept[:, starts[rerolled] : starts[rerolled + 1]]
            np.multiply(scores, sides ** (most - rerolled), out=place)
        return kept

    def choose(self, kept: Limbs, most: int) -> Limbs:
        """Give each full hand the best score of the hands within it. Overwrites `kept`."""
        starts = self._starts
        for rerolled in reversed(range(most)):
            start = starts[rerolled]
            for smaller in _without_a_die(len(self.weights), self.dice - rerolled):
                rivals = kept.take(smaller + starts[rerolled + 1], axis=1)
                keep_higher(kept[:, start : start + len(smaller)], rivals)
        return kept[:, : starts[1]]

    def _add_up(self, scores: Limbs, dice: int) -> Limbs:
        """Score the hands of so many dice, given those that one more die can make of them."""
        links = zip(_with_a_die(len(self.weights), dice), self.weights.values(), strict=True)
        first, *others = (larger for larger, weight in links for _ in range(weight))
        total: Limbs = scores.take(first, axis=1)
        for larger in others:
            total += scores.take(larger, axis=1)
        return total


hands_of = lru_cache(maxsize=256)(Hands)  # many pools share each


@lru_cache(maxsize=256)
def _alike_in_total(hands: Hands, most: int) -> tuple[Indexes, Indexes]:
    """`distinct_rows` for the hands of `expect`, by their totals and the dice picked up."""
    kept = (hands_of(hands.kind, hands.dice - n, hands.caps) for n in range(most + 1))
    by_size = [hands.caps.capped(each.symbols) for each in kept]
    labelled = [np.vstack([totals, np.full_like(totals[0], n)]) for n, totals in enumerate(by_size)]
    return distinct_rows(np.hstack(labelled).T)


@cache
def _hands(faces: int, dice: int) -> dict[tuple[int, ...], int]:
    """Each hand, as sorted faces, and its index. The most varied come first."""
    hands = sorted(combinations_with_replacement(range(faces), dice), key=lambda h: -len(set(h)))
    return {hand: index for index, hand in enumerate(hands)}


@cache
def _with_a_die(faces: int, dice: int) -> Indexes:
    """The index of a hand once one more die joins it. Axes: the new die's face, hand."""
    hands, larger = _hands(faces, dice), _hands(faces, dice + 1)
    links = [[larger[tuple(sorted((*hand, face)))] for hand in hands] for face in range(faces)]
    return np.array(links, dtype=np.intp)


@cache
def _without_a_die(faces: int, dice: int) -> list[Indexes]:
    """The index of each hand without its first different face, then its second, and so on.

    Only the hands at the front have a second or a third, so the arrays get shorter.
    """
    hands, smaller = _hands(faces, dice), _hands(faces, dice - 1)
    links = [{smaller[hand[:die] + hand[die + 1 :]] for die in range(dice)} for hand in hands]
    by_face = zip_longest(*links)
    return [np.array([hand for hand in nth if hand is not None], dtype=np.intp) for nth in by_face]


def within(limits: RerollLimits, pool: Pool) -> dict[str, Pool]:
    """The dice of a pool that each card can pick up, leaving out the cards that find none."""
    found = {card: Pool._make(map(min, most, pool)) for card, most in limits}
    return {card: dice for card, dice in found.items() if dice.dice}


def ways_to_roll(limits: RerollLimits, pool: Pool) -> int:
    """The ways of the first roll, times those of each card's largest reroll."""
    return prod(dice.out_of for dice in (pool, *within(limits, pool).values()))


# What a card may do with one kind of die: its hands, the most that it may pick up, and whether it
# is the last card that can reroll this kind.
_PickUp = tuple[Hands, int, bool]


class Rerolls:
    """The scores of one pool under the best play."""

    def __init__(self, payoff: Payoff, limits: RerollLimits, pool: Pool) -> None:
        self.pool, self.limits, self.out_of = pool, within(limits, pool), ways_to_roll(limits, pool)
        self.hands = [hands_of(kind, n, payoff.caps) for kind, n in zip(KINDS, pool, strict=True)]
        skirmish, assault, raid = (hands.symbols for hands in self.hands)
        totals = skirmish[:, :, None, None] + assault[:, None, :, None] + raid[:, None, None, :]
        self.worth = payoff.score(payoff.caps.capped(totals))
        self._known: dict[frozenset[str], LimbArray] = {}

    def before_the_roll(self) -> list[Integers]:
        """Each part of each battle's score, out of `out_of`."""
        scores = self.scores(frozenset(self.limits)).with_room(self.pool.out_of)
        ways = reduce(np.multiply.outer, (hands.ways for hands in self.hands)).ravel()
        by_roll = scores.limbs.reshape(len(scores.limbs), len(ways), -1)
        return scores.holding(ways @ by_roll).integers()

    def scores(self, unused: frozenset[str]) -> LimbArray:
        """The score of each way the dice can lie, while some cards are unused."""
        if unused in self._known:
            return self._known[unused]
        if unused:
            best, *others = (self._using(card, unused) for card in sorted(unused))
            for other in others:
                keep_higher(best.limbs, other.limbs)
        else:  # No reroll multiplies a limb by more than the pool's ways. One bit is for the carry.
            best = LimbArray.of(self.worth, INT64_BITS - 1 - self.pool.out_of.bit_length())
        return self._known.setdefault(unused, best)

    def kept_scores(self, card: str) -> LimbArray:
        """The score of all that can be kept, when a card is the first to be used."""
        scores, pick_ups = self._after(card, frozenset(self.limits))
        limbs = scores.limbs
        for hands, most, _ in pick_ups:
            limbs = hands.expect(limbs.swapaxes(1, hands.axis), most).swapaxes(1, hands.axis)
        return scores.holding(limbs)

    def _using(self, card: str, unused: frozenset[str]) -> LimbArray:
        scores, pick_ups = self._after(card, unused)
        return scores.holding(np.ascontiguousarray(_reroll(scores, pick_ups)))

    def _after(self, card: str, unused: frozenset[str]) -> tuple[LimbArray, list[_PickUp]]:
        """The scores once a card is spent, and what it may pick up, the raid dice first."""
        others = unused - {card}
        pick_ups = [
            (self.hands[kind], most, not any(self.limits[other][kind] for other in others))
            for kind, most in enumerate(self.limits[card])
            if most
        ]
        return self.scores(others).with_room(self.limits[card].out_of), pick_ups[::-1]


def _reroll(scores: LimbArray, pick_ups: Sequence[_PickUp]) -> Limbs:
    """Average over the rerolls of every kind first, and only then take the best pick-up.

    A card's dice are all picked up before any is rolled, so the passes nest:
    expect raid, (expect assault, (expect skirmish, choose skirmish), choose assault), choose raid.
    """
    (hands, most, is_last), *inner = pick_ups

    def reroll_the_others(kept: Limbs) -> Limbs:
        step = max(1, BLOCK // kept[:, 0].size)
        for start in range(0, kept.shape[1], step):
            block = kept[:, start : start + step].swapaxes(1, hands.axis)
            block[...] = _reroll(scores.holding(block), inner)
        return kept

    kept = hands.expect(scores.limbs.swapaxes(1, hands.axis), most)
    if not inner:
        scores.holding(kept).carry()
    elif is_last:  # only the totals of these dice still matter, so one hand stands for many
        first, which = _alike_in_total(hands, most)
        kept = reroll_the_others(kept.take(first, axis=1)).take(which, axis=1)
    else:
        reroll_the_others(kept)
    return hands.choose(kept, most).swapaxes(1, hands.axis)
