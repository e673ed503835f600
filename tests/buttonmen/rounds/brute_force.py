"""Perfect play on the rules model, one position at a time, by plain value iteration."""

from dataclasses import replace

from oddsbook.buttonmen.rules.legal import legal_moves
from oddsbook.buttonmen.rules.moves import PASS
from oddsbook.buttonmen.rules.outcomes import outcomes


class Search:
    def __init__(self):
        self.moves, self.values = {}, {}

    def move_values(self, position):
        self._solve(position)
        return {move: self._mean(sequels) for move, sequels in self.moves[position].items()}

    def value(self, position):
        self._solve(position)
        return self.values[position]

    def _solve(self, position):
        """Positions with fewer dice are solved first. Those with as many may recur."""
        if position in self.values:
            return
        level, self.values[position] = [position], 0.5
        for here in level:
            if here.is_over:
                self.values[here] = _result(here)
                return
            self.moves[here] = {move: _sequels(here, move) for move in legal_moves(here)}
            for sequels in self.moves[here].values():
                for after, _, _ in sequels:
                    if _count(after) < _count(here):
                        self._solve(after)
                    elif after not in self.values:
                        self.values[after] = 0.5
                        level.append(after)
        change = 1
        while change > 1e-13:
            change = 0
            for here in reversed(level):
                best = max(map(self._mean, self.moves[here].values()))
                change, self.values[here] = max(change, abs(best - self.values[here])), best

    def _mean(self, sequels):
        return sum(
            chance * (self.values[after] if is_mine else 1 - self.values[after])
            for after, is_mine, chance in sequels
        )


def _sequels(position, move):
    """Each position that follows, whether the mover is to move in it, and its chance."""
    if move == PASS and position.passed:
        return [(replace(position, mine=(), theirs=()), True, 1)]
    return [
        (after if again else after.turned(), again, float(chance))
        for (after, again), chance in outcomes(position, move).items()
    ]


def _count(position):
    return len(position.mine) + len(position.theirs)


def _result(position):
    return (position.lead > 0) + (position.lead == 0) / 2
