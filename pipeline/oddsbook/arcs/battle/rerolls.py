"""The best use of reroll cards for one pool, by backward induction.

For each set of unused cards there is a score for every way the dice can lie, with the axes limb,
skirmish hand, assault hand, raid hand. With no card left it is the verdict. Otherwise it is the
best, over the cards and the dice that each may pick up, of the score expected without that card.
"""

from collections.abc import Sequence
from functools import reduce
from math import prod
from operator import ge

import numpy as np

from oddsbook.arcs.battle import limbs
from oddsbook.arcs.battle.goal import Judge, Rolls
from oddsbook.arcs.battle.hands import Hands
from oddsbook.arcs.battle.limbs import Scores
from oddsbook.arcs.battle.odds import Odds
from oddsbook.arcs.battle.pieces import KINDS, Pieces, Pool
from oddsbook.dice.quotients import BIGINT_MAX

BLOCK = 2**17  # numbers worked on at a time, so that they stay in the processor's cache

Pass = tuple[int, Hands, int]  # an axis, its hands, and the most dice to pick up from them


class Rerolls:
    """The scores of one pool under the best play."""

    def __init__(self, judge: Judge, fleet: Pieces, pool: Pool) -> None:
        self.fleet, self.pool = fleet, pool
        self.hands = [Hands(*dice, judge.enough) for dice in zip(KINDS, pool, strict=True)]
        reaches = {card: Pool(*map(min, most(fleet), pool)) for card, most in judge.rules.rerolls}
        # The dice that each card can pick up, leaving out the cards that find none.
        self.reach = {card: most for card, most in reaches.items() if most.dice}
        self.cards = frozenset(self.reach)
        rolls, with_assault = self._every_roll(), pool.assault > 0
        self.met = judge.met(rolls, with_assault)
        taken = judge.rules.hits_taken(rolls.self_hits, rolls.intercepts, with_assault)
        self._largest = int(taken.max(initial=1))
        self._scores: dict[frozenset[str], Scores] = {frozenset(): limbs.narrow(self.met, taken)}

    def covers(self, other: "Rerolls") -> bool:
        """Whether this fleet can reroll all that another can, and wins with every roll it does."""
        return bool((self.met >= other.met).all()) and all(
            all(map(ge, self.reach.get(card, Pool()), most)) for card, most in other.reach.items()
        )

    def odds(self) -> Odds:
        """The odds before any die is rolled."""
        scores = self.scores(self.cards)
        largest = int(np.abs(scores).max())
        for hands in reversed(self.hands):
            largest *= hands.sides**hands.dice
            scores = np.moveaxis(scores if largest <= BIGINT_MAX else scores.astype(object), -1, 1)
            for kept in reversed(range(hands.dice)):
                scores = hands.roll(scores, kept)
        return Odds(*limbs.whole(scores.ravel()), self.out_of(self.cards) * self._rolls(self.pool))

    def out_of(self, cards: frozenset[str]) -> int:
        """What the scores are out of while some cards are unused."""
        return prod(self._rolls(self.reach[card]) for card in cards)

    def scores(self, cards: frozenset[str]) -> Scores:
        """The score of each way the dice can lie, with some cards unused."""
        if cards not in self._scores:
            by_card = (self._best_with(card, cards) for card in cards)
            self._scores[cards] = reduce(limbs.better, by_card)
        return self._scores[cards]

    def kept_scores(self, card: str) -> Scores:
        """The score of all that can be kept when a card is the first to be used."""
        scores = self._after(card, self.cards)
        for axis, hands, most in self._passes(card):
            scores = hands.expect(scores.swapaxes(1, axis), most).swapaxes(1, axis)
        return scores

    def _best_with(self, card: str, cards: frozenset[str]) -> Scores:
        return _reroll(self._after(card, cards), self._passes(card))

    def _after(self, card: str, cards: frozenset[str]) -> Scores:
        return limbs.with_room(self.scores(cards - {card}), self._largest * self.out_of(cards) + 1)

    def _passes(self, card: str) -> list[Pass]:
        kinds = enumerate(zip(self.hands, self.reach[card], strict=True), start=1)
        return [(axis, hands, most) for axis, (hands, most) in kinds if most]

    def _rolls(self, dice: Pool) -> int:
        return prod(hands.sides**count for hands, count in zip(self.hands, dice, strict=True))

    def _every_roll(self) -> Rolls:
        skirmish, assault, raid = (hands.symbols() for hands in self.hands)
        totals = skirmish[:, :, None, None] + assault[:, None, :, None] + raid[:, None, None, :]
        return Rolls(*totals)


def _reroll(scores: Scores, passes: Sequence[Pass]) -> Scores:
    """Every kind is expected before any is chosen, as one card's dice are picked up together."""
    (axis, hands, most), *others = passes
    kept = hands.expect(scores.swapaxes(1, axis), most)
    if others:
        step = max(1, BLOCK // kept[:, 0].size)
        for start in range(0, kept.shape[1], step):
            block = kept[:, start : start + step].swapaxes(1, axis)
            block[...] = _reroll(block, others)
    else:
        limbs.carry(kept)
    return hands.choose(kept, most).swapaxes(1, axis)
