"""The chance to win a match, whose rounds are played until one side has won so many.

After the first round, the winner of a round keeps its sizes, and the loser picks again, knowing
them. So the chance to win the match follows from the table of rounds, by backward induction on the
score. One round alone is a match to 1.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.questions.matchups.results import PLACES, Pair
from oddsbook.dice.chance import DecimalChance
from oddsbook.errors import InputError

USUAL_FIRST_TO = 3
MAX_FIRST_TO = 20
_LOW, _HIGH = 0, 1
_SAME = 1e-12  # bounds this close differ only by the rounding of doubles

Doubles = NDArray[np.float64]
Settings = tuple[list[str], list[str]]  # some of mine, and some of theirs
Bounds = Callable[[Pair], tuple[float, float]]  # the least and the most that my chance can be
Score = tuple[int, int]  # my rounds won so far, and theirs
LEVEL: Score = 0, 0


@dataclass(frozen=True)
class Match:
    first_to: int = 1
    wins: Score = LEVEL

    def __post_init__(self) -> None:
        if not 1 <= self.first_to <= MAX_FIRST_TO:
            raise InputError(f"a match is to 1 to {MAX_FIRST_TO} rounds, not {self.first_to}")
        if not 0 <= min(self.wins) <= max(self.wins) < self.first_to:
            raise InputError(
                f"while a match to {self.first_to} goes on, each side has won 0 to "
                f"{self.first_to - 1} rounds, not {self.wins[0]} and {self.wins[1]}"
            )

    def __str__(self) -> str:
        """What is played for, to follow "to win"."""
        if self == ONE_ROUND:
            return "the round"
        return f"a match to {self.first_to}" + f" from {as_score(self.wins)}" * (self.wins != LEVEL)

    @property
    def scores(self) -> list[Score]:
        """Those at which a round may yet be played, from the present one on."""
        own, other = (range(won, self.first_to) for won in self.wins)
        return list(product(own, other))

    @property
    def may_pick_again(self) -> tuple[bool, bool]:
        """Whether I can lose a round without losing the match, and whether they can."""
        return self.wins[1] + 1 < self.first_to, self.wins[0] + 1 < self.first_to

    @property
    def is_last_round(self) -> bool:
        return not any(self.may_pick_again)


ONE_ROUND = Match()


def as_score(wins: Score) -> str:
    return f"{wins[0]}-{wins[1]}"


class MatchTable:
    """My chance to win the match, at each score and each pair of settings for the round there.

    A round that is not counted may have any chance from 0 to 1. So this holds a lower and an upper
    bound on each chance, and they meet once all the rounds that it depends on are counted.
    """

    def __init__(self, match: Match, settings: Settings, rounds: Mapping[Pair, DecimalChance]):
        self.match, self._settings, self._rounds = match, settings, rounds
        self._places = [{label: at for at, label in enumerate(side)} for side in settings]
        mine, theirs = settings
        wins_round = np.array([[rounds.get((a, b), np.nan) for b in theirs] for a in mine], float)
        self._bounds: dict[Score, Doubles] = {}  # by [low or high, my setting, their setting]
        for score in reversed(match.scores):
            self._bounds[score] = self._before_a_round(score, wins_round)
        self._last_score = match.scores[-1]
        self._round_error: float = max((it.error_bound for it in rounds.values()), default=0)

    def bounds(self, pair: Pair, score: Score | None = None) -> tuple[float, float]:
        row, column = (places[label] for places, label in zip(self._places, pair, strict=True))
        low, high = self._bounds[score or self.match.wins][:, row, column].tolist()
        return low, high if high - low > _SAME else low

    def chance(self, pair: Pair, score: Score | None = None) -> DecimalChance | None:
        """None if it depends on a round that is not counted."""
        if (score := score or self.match.wins) == self._last_score:
            return self._rounds.get(pair)
        low, high = self.bounds(pair, score)
        return DecimalChance(round(low, PLACES), self.error_bound(score)) if low == high else None

    def error_bound(self, score: Score) -> float:
        """The error in a round's chance can enter once for each round that is still played."""
        most_rounds = 1 + sum(self._last_score) - sum(score)
        return round(most_rounds * self._round_error + 0.1**PLACES, PLACES)

    def best_reply(self, theirs: str, score: Score, among: Sequence[str] = ()) -> Pair:
        """Their setting with the one of mine that does best against it, or that might."""
        pairs = [(mine, theirs) for mine in among or self._settings[0]]
        return max(pairs, key=lambda pair: self.bounds(pair, score)[_HIGH])

    def rounds_needed(self, pairs: Iterable[Pair]) -> set[Pair]:
        """Rounds to count next, to settle the match at these pairs. None are left once it is.

        They lie on the lines of play in which each side picks the size that might be its best. A
        size that cannot beat one already counted is never tried.
        """
        needed, seen = set[Pair](), set[tuple[Pair, Score]]()
        lines = [(pair, self.match.wins) for pair in pairs]
        while lines:
            pair, score = line = lines.pop()
            if line in seen or self.chance(pair, score) is not None:
                continue
            seen.add(line)
            needed |= {pair} - self._rounds.keys()
            (a, b), (own, other) = pair, score
            if (won := (own + 1, other)) in self._bounds:
                reply = self._bounds[won][_LOW, self._places[0][a]].argmin()
                lines.append(((a, self._settings[1][reply]), won))
            if (lost := (own, other + 1)) in self._bounds:
                lines.append((self.best_reply(b, lost), lost))
        return needed

    def _before_a_round(self, score: Score, wins_round: Doubles) -> Doubles:
        """If I win it they pick against my setting, and if I lose it I pick against theirs."""
        own, other = score
        over = np.zeros((2, *wins_round.shape), np.float64)
        won = self._bounds.get((own + 1, other), over + 1).min(axis=2, keepdims=True)
        lost = self._bounds.get((own, other + 1), over).max(axis=1, keepdims=True)
        either = [np.minimum(won, lost)[_LOW], np.maximum(won, lost)[_HIGH]]
        return np.where(np.isnan(wins_round), either, wins_round * won + (1 - wins_round) * lost)
