"""How to pick sizes for the first round. Both sides pick unseen, in a zero-sum matrix game."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from oddsbook.buttonmen.questions.matchups.matches import Bounds, Doubles, Settings
from oddsbook.buttonmen.questions.matchups.results import PLACES, Pair

_TOLERANCE = 1e-9  # of the linear program, far below the error in the chances themselves


class Plans(NamedTuple):
    """The settings that each side should pick, with how often, and my chance when we do."""

    mine: dict[str, float]
    theirs: dict[str, float]
    value: float


def settings_of(pairs: Iterable[Pair]) -> Settings:
    mine, theirs = zip(*pairs, strict=True)
    return list(dict.fromkeys(mine)), list(dict.fromkeys(theirs))


def whole_settings(pairs: Collection[Pair], missing: Collection[Pair]) -> Settings:
    """Settings with no missing pair between them, by greedily dropping the one that lacks most."""
    present = [pair for pair in pairs if pair not in missing]
    settings = settings_of(present) if present else ([], [])
    lacking = [pair for pair in product(*settings) if pair in missing]
    while lacking:
        counts = Counter((side, pair[side]) for pair in lacking for side in (0, 1))
        side, worst = max(counts, key=lambda it: counts[it] / len(settings[1 - it[0]]))
        settings[side].remove(worst)
        lacking = [pair for pair in lacking if pair[side] != worst]
    return settings


def safest_plans(bounds: Bounds, settings: Settings) -> Plans:
    """Each side's best plan if every chance that is not settled goes against it."""
    low, high = _matrices(bounds, settings)
    mine, theirs, value = equilibrium(low)
    if (low != high).any():
        _, theirs, _ = equilibrium(high)
    return Plans(_by_label(settings[0], mine), _by_label(settings[1], theirs), value)


def undecided_pairs(bounds: Bounds, settings: Settings) -> list[Pair]:
    """The pairs to settle next, or none once the safest plans are known to be the best.

    This is the double oracle method. Solve the game of a few settings a side, add each side's best
    reply to the other's plan, and repeat. Once neither can have a better reply, those plans are
    best in the whole game.
    """
    if not all(settings):
        return []
    low, high = _matrices(bounds, settings)
    if (low == high).all() or equilibrium(high)[-1] - equilibrium(low)[-1] <= _TOLERANCE:
        return []
    rows, columns = [0], [0]
    while True:
        mine, theirs, value = equilibrium(low[np.ix_(rows, columns)])
        my_gains = high[:, columns] @ theirs - value  # at most
        their_gains = value - mine @ low[rows]
        wanted = np.zeros(low.shape, np.bool_)
        wanted[np.ix_(rows, columns)] = True
        if (low == high)[wanted].all():
            wanted[np.ix_(my_gains > _TOLERANCE, np.compress(theirs > 0, columns))] = True
            wanted[np.ix_(np.compress(mine > 0, rows), their_gains > _TOLERANCE)] = True
        undecided = np.argwhere(wanted & (low != high)).tolist()
        new_rows, new_columns = _best_reply(my_gains, rows), _best_reply(their_gains, columns)
        if undecided or not (new_rows or new_columns):
            return [(settings[0][row], settings[1][column]) for row, column in undecided]
        rows, columns = rows + new_rows, columns + new_columns


def _best_reply(gains: Doubles, tried: list[int]) -> list[int]:
    best = int(gains.argmax())
    return [best] if gains[best] > _TOLERANCE and best not in tried else []


def _matrices(bounds: Bounds, settings: Settings) -> tuple[Doubles, Doubles]:
    both = np.array([[bounds((a, b)) for b in settings[1]] for a in settings[0]], np.float64)
    return both[..., 0], both[..., 1]


def _by_label(labels: Sequence[str], shares: Doubles) -> dict[str, float]:
    rounded = zip(labels, shares.round(PLACES).tolist(), strict=True)
    return {label: share for label, share in rounded if share}


def equilibrium(chances: Doubles) -> tuple[Doubles, Doubles, float]:
    """Both minimax strategies and the value, given my chances by [my setting, their setting]."""
    row, column = chances.min(axis=1).argmax(), chances.max(axis=0).argmin()
    # At a saddle point, nobody needs to pick at random.
    if chances[row].min() == chances[:, column].max():
        mine, theirs = np.zeros(len(chances), np.float64), np.zeros(len(chances.T), np.float64)
        mine[row] = theirs[column] = 1
    else:
        mine, theirs = _safest_strategy(chances), _safest_strategy(1 - chances.T)
    return mine, theirs, float(mine @ chances @ theirs)


def _safest_strategy(chances: Doubles) -> Doubles:
    """The mixed strategy over rows whose worst column is best, by the textbook linear program.

    With every payoff positive, let x be the strategy divided by the value that it secures. Then
    each column pays at least 1, and the value is 1 / sum(x). So the least sum gives most value.
    """
    from scipy.optimize import linprog

    payoffs = chances + 1
    rows, columns = payoffs.shape
    options = {"primal_feasibility_tolerance": _TOLERANCE, "dual_feasibility_tolerance": _TOLERANCE}
    x: Doubles = linprog(np.ones(rows), -payoffs.T, -np.ones(columns), options=options).x
    x[x < _TOLERANCE] = 0
    return np.asarray(x / x.sum())
