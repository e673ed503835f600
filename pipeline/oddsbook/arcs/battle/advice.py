"""Which of the dice just rolled to reroll."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from oddsbook.arcs.battle.goal import Goal, Judge
from oddsbook.arcs.battle.hands import Hands
from oddsbook.arcs.battle.limbs import whole
from oddsbook.arcs.battle.odds import Odds, best_first
from oddsbook.arcs.battle.pieces import Battle, Pieces, Pool
from oddsbook.arcs.battle.ranking import rank_pools
from oddsbook.arcs.battle.rerolls import Rerolls
from oddsbook.arcs.battle.rules import Rules
from oddsbook.arcs.dice import Face

Dice = tuple[tuple[Face, ...], ...]  # the faces showing, for each kind of die


class Move(NamedTuple):
    """Dice to pick up with a card, or no card to let the roll stand."""

    card: str | None
    reroll: Dice
    fleet: Pieces
    odds: Odds

    @property
    def dice(self) -> int:
        return sum(map(len, self.reroll))


def advise(battle: Battle, rules: Rules, goal: Goal, rolled: Dice) -> list[Move]:
    """Standing, and the best use of each card, best first and all out of the same number."""
    pool = Pool(*map(len, rolled))
    fleet, *others = rules.fleets(battle, pool)
    if others:
        fleet = rank_pools(battle, rules, goal, only=pool)[0].fleet
    rerolls = Rerolls(Judge.of(battle, rules, goal, fleet), fleet, pool)
    moves = [_stand(rerolls, rolled)]
    moves += [_ranked(list(_moves(rerolls, card, rolled)))[0] for card in rerolls.reach]
    return [move._replace(odds=move.odds.after_hits(rules.opening_hits)) for move in _ranked(moves)]


def _ranked(moves: list[Move]) -> list[Move]:
    return best_first(sorted(moves, key=lambda move: move.dice), lambda move: move.odds)


def _stand(rerolls: Rerolls, rolled: Dice) -> Move:
    skirmish, assault, raid = map(Hands.place, rerolls.hands, rolled)
    ways, hits = whole(rerolls.scores(frozenset())[:, skirmish, assault, raid])
    out_of = rerolls.out_of(rerolls.cards)
    nothing = tuple(() for _ in rolled)
    return Move(None, nothing, rerolls.fleet, Odds(ways * out_of, hits * out_of, out_of))


def _moves(rerolls: Rerolls, card: str, rolled: Dice) -> Iterator[Move]:
    """Every set of one die or more that a card can pick up."""
    scores, out_of = rerolls.kept_scores(card), rerolls.out_of(rerolls.cards)
    by_kind = map(_picks, rerolls.hands, rolled, rerolls.reach[card])
    for picks in product(*by_kind):
        reroll, places = zip(*picks, strict=True)
        if any(reroll):
            yield Move(card, reroll, rerolls.fleet, Odds(*whole(scores[:, *places]), out_of))


def _picks(hands: Hands, faces: tuple[Face, ...], most: int) -> list[tuple[tuple[Face, ...], int]]:
    """Each set of up to `most` faces, with the place of the hand that it leaves."""
    faces = tuple(sorted(faces))
    picks = {}
    for size in range(most + 1):
        for picked in combinations(range(len(faces)), size):
            kept = tuple(face for die, face in enumerate(faces) if die not in picked)
            picks[tuple(faces[die] for die in picked)] = hands.place(kept)
    return list(picks.items())
