"""The best move in every position of a turn table, or of tables that lead back to each other.

Positions far outnumber the different chances that they have, and those can be long fractions.
So the chances of all the actions are put in one list and ranked once, and each position then
takes the highest rank among its legal actions, in small integers.

Say that two attacks leave a d2 alone, and are always legal:

    the d2 shows       1      2              1   2
    first attack      1/3    1/2     rank    1   3
    second attack     2/5    1/2     rank    2   3
                                     best    2   3     so only 2/5 and 1/2 are kept
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import filterfalse
from math import lcm, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.exact import plan
from oddsbook.buttonmen.exact.chances import CERTAIN, WinsAndDraws, chances_of, listed, to_front
from oddsbook.buttonmen.exact.grids import my_result
from oddsbook.buttonmen.exact.plan import Action, Afterstate, Transition, TurnTable
from oddsbook.buttonmen.rules.rounds import DRAW, LOSS, ME, PLAYERS, THEM, WIN
from oddsbook.dice.budget import Meter
from oddsbook.dice.chains import linear
from oddsbook.dice.long_integers import FLOAT_BITS, Indexes, Integers, quotients
from oddsbook.errors import InputError

Ranks = NDArray[np.integer]  # from 1 up, the better for the mover the higher
NO_MOVE = 0  # the rank of a position with no legal action
NO_ENTRY = -1  # and its entry
_BY_RESULT = listed([CERTAIN[LOSS], CERTAIN[DRAW], CERTAIN[WIN]])


class BestPlay(NamedTuple):
    """A list of chances, and a grid of each position's entry in it, or one entry for them all."""

    chances: WinsAndDraws
    entries: Indexes


class Ranking(NamedTuple):
    chances: WinsAndDraws  # of all the actions, as one list
    ranks: Ranks  # of each entry in that list
    by_afterstate: dict[object, Ranks]  # the same, as each afterstate's grid
    best: Ranks  # the highest that is legal in each position


def best_play(table: TurnTable, meter: Meter) -> BestPlay:
    """Best play in a table whose afterstates are all solved."""
    after_pass = best_play(table.after_pass, meter) if table.after_pass else None
    return _best_among(table, table.actions, after_pass, meter)


def _best_among(
    table: TurnTable, actions: Sequence[Action], after_pass: BestPlay | None, meter: Meter
) -> BestPlay:
    """Best play among some actions, and a pass if `after_pass` says what follows one."""
    if table.situation.is_over:
        return BestPlay(_BY_RESULT, _results(table) - LOSS)
    if not actions:
        return after_pass or BestPlay(listed([]), np.full(table.shape, NO_ENTRY, dtype=np.intp))
    return only_the_best(rank(table, actions, after_pass, meter))


def _results(table: TurnTable) -> Indexes:
    """How a round that is over has ended. Only value dice make that differ between positions."""
    situation = table.situation
    if (result := my_result(situation)) is not None:
        return np.full([1] * len(table.shape), result, dtype=np.intp)
    mine, theirs, banked, *_ = situation if situation.player == ME else situation.turned()
    kept = [np.array(die.kept, dtype=np.intp) for die in mine + theirs]
    signed = kept[: len(mine)] + [-scores for scores in kept[len(mine) :]]
    return np.sign(banked + reduce(np.add.outer, signed))


def rank(
    table: TurnTable, actions: Sequence[Action], after_pass: BestPlay | None, meter: Meter
) -> Ranking:
    """Rank the chances of all the actions together, and find each position's highest."""
    grids: dict[object, WinsAndDraws] = {it.afterstate: it.afterstate.chances for it in actions}
    if after_pass:
        grids[table.after_pass] = after_pass.chances
    lists = list(grids.values())
    count, out_of = sum([it.wins.size for it in lists]), lcm(*{it.out_of for it in lists})
    plan.spend_on_long_numbers(meter, out_of, ranked=count)
    chances = listed(lists)
    ranks = (1 + chances.levels(table.situation.player)).astype(np.min_scalar_type(count))
    by_afterstate = _split(ranks, {key: grid.wins.shape for key, grid in grids.items()})
    passing = by_afterstate[table.after_pass].take(after_pass.entries) if after_pass else None
    best = _highest(np.zeros(table.shape, dtype=ranks.dtype), actions, by_afterstate, passing)
    return Ranking(chances, ranks, by_afterstate, best)


def _highest(
    best: Ranks, actions: Iterable[Action], ranks: Mapping[object, Ranks], passing: Ranks | None
) -> Ranks:
    """Raise each position of `best` to the highest rank of its legal moves."""
    for action in actions:
        if not action.pattern.is_optional:
            _raise(best, action, ranks[action.afterstate])
    if passing is not None:  # allowed just where no attack is compulsory
        np.copyto(best, passing, where=best == NO_MOVE)
    for action in actions:
        if action.pattern.is_optional:
            _raise(best, action, ranks[action.afterstate])
    return best


def _split(numbers: Ranks, shapes: Mapping[object, tuple[int, ...]]) -> dict[object, Ranks]:
    """Undo `listed`, into a grid of each shape."""
    grids, end = {}, 0
    for key, shape in shapes.items():
        grids[key] = numbers[end : (end := end + prod(shape))].reshape(shape)
    return grids


def _raise(best: Ranks, action: Action, ranks: Ranks) -> None:
    """With the pattern's axes first, the cells pick rows, each of which is an afterstate."""
    view, cells = best.transpose(action.axes), action.pattern.cells
    if cells is None:
        np.maximum(view, ranks, out=view)
    else:
        view[cells] = np.maximum(view[cells], ranks)


def only_the_best(ranking: Ranking) -> BestPlay:
    """Drop the chances that are best nowhere, which keeps the common denominator short."""
    chances, ranks, _, best = ranking
    is_used = np.zeros(len(ranks) + 1, dtype=np.bool_)  # by [rank]
    best_ranks = best.astype(np.intp)
    is_used[best_ranks] = True
    used = 1 + np.flatnonzero(is_used[1:])
    # Equal chances have one rank, so any one of them can stand for it.
    old_entry, new_entry = np.full((2, len(is_used)), NO_ENTRY, dtype=np.intp)  # by [rank]
    old_entry[ranks] = np.arange(len(ranks), dtype=np.intp)
    new_entry[used] = np.arange(len(used), dtype=np.intp)
    kept = chances.apply(lambda part: part[old_entry[used]]).reduced()
    if len(used) == 1 and not is_used[NO_MOVE]:  # many tables are won or lost whatever is rolled
        return BestPlay(kept, np.zeros([1] * best.ndim, dtype=np.intp))
    return BestPlay(kept, new_entry.take(best_ranks))


# ---- Tables that lead back to each other, as they do after a missed trip

MAX_SWEEPS = 40
_ROUGHLY_OUT_OF = 2**40  # coarse enough to hide the rounding in a sum of a few thousand floats

# The entry that the mover picks in each position of each table, or NO_ENTRY to pass.
Strategy = dict[TurnTable, Indexes]
# For each afterstate that recurs, the entry that each miss leads to, by [miss, unknown].
Replies = list[Indexes]


def solve_together(tables: list[TurnTable], meter: Meter) -> list[BestPlay]:
    """Hoffman and Karp's strategy iteration: they improve until they cannot, then I improve once.

    The chances of a trip depend on the best replies to a miss, which may be trips themselves. A
    legal trip can always succeed, so play ends with probability 1 under any strategies, and just
    one set of chances agrees with best play. So the iteration ends, and only when exact chances
    show that neither side has a better move.
    """
    component = _Component(tables, meter)
    strategy: Strategy | None = component.guess()
    solved_for: Replies = []
    while strategy:
        replies = component.replies(strategy)
        # A better move changes no equation unless it is in a position that a miss leads to.
        if not (solved_for and all(map(np.array_equal, replies, solved_for))):
            chances = component.equations.exactly(replies, component.solved_parts, meter)
            levels, solved_for = [chances.levels(player) for player in PLAYERS], replies
        last = strategy
        theirs = component.improved(last, THEM, levels[THEM])
        strategy = theirs or component.improved(last, ME, levels[ME])
    return [BestPlay(chances, _followed(last, table)) for table in tables]


class _Component:
    """Some tables that lead to each other, with one list of chances for them all.

    The list holds the best of each table's `settled` actions, which is found just once, and then
    the cells of the afterstates of all the `open` actions. The afterstates that recur come last.
    """

    def __init__(self, tables: list[TurnTable], meter: Meter) -> None:
        self.meter, self.ways_in = meter, tables
        self.tables = [each for table in tables for each in table.with_passes()]
        self.open = {table: list(filter(_is_open, table.actions)) for table in self.tables}
        self.settled = {
            table: _best_among(table, list(filterfalse(_is_open, table.actions)), None, meter)
            for table in self.tables
        }
        afterstates = dict.fromkeys(it.afterstate for own in self.open.values() for it in own)
        in_order = sorted(afterstates, key=lambda afterstate: bool(afterstate.unsolved))
        self.equations = _Equations([afterstate for afterstate in in_order if afterstate.unsolved])
        parts: dict[object, WinsAndDraws] = {it: play.chances for it, play in self.settled.items()}
        parts.update(zip(in_order, map(_stretched, in_order), strict=True))
        self.solved_parts = listed(list(parts.values()))
        self.shapes = {key: part.wins.shape for key, part in parts.items()}

    def guess(self) -> Strategy:
        """Strategies to start from, by value iteration in floats. A poor guess only costs time."""
        wins, draws, out_of = self.solved_parts
        start = np.array([quotients(wins, out_of), quotients(draws, out_of)], dtype=np.float64)
        chances, unknowns = start.copy(), slice(-len(self.equations.rolls), None)
        strategy = {table: np.zeros(table.shape, dtype=np.intp) for table in self.tables}
        for _ in range(MAX_SWEEPS):
            for player in PLAYERS:
                strategy |= self._best(player, _rough_merit(chances, player), strategy)
            swept = start[:, unknowns] + self.equations.roughly(self.replies(strategy), chances)
            if np.abs(swept - chances[:, unknowns]).max() * _ROUGHLY_OUT_OF < 0.1:
                break
            chances[:, unknowns] = swept
        return strategy

    def improved(self, strategy: Strategy, player: int, levels: Ranks) -> Strategy | None:
        """The strategies with one side's strictly better moves, if it has any."""
        changed = {}
        for table, best in self._best(player, levels, strategy).items():
            now = levels.take(_followed(strategy, table))
            is_better = levels.take(_followed(strategy | {table: best}, table)) > now
            if is_better.any():
                changed[table] = np.where(is_better, best, strategy[table])
        return strategy | changed if changed else None

    def replies(self, strategy: Strategy) -> Replies:
        entries = {table: _followed(strategy, table) for table in self.ways_in}
        misses = self.equations.misses
        return [np.concatenate([it.replies(entries) for it in own]) for own in misses]

    def _best(self, player: int, merits: Integers, strategy: Strategy) -> Strategy:
        """A side's best moves by the merits of the entries, if passes lead where they do now.

        Between equals it takes the earliest entry, so a capture goes before a trip. Attacks get
        even ranks, and a pass the odd rank just below that of the entry it leads to.
        """
        own = [table for table in self.tables if table.situation.player == player]
        tries = sum([(1 + len(self.open[table])) * table.size for table in own])
        steps = (len(own) + 1) * plan.SET_UP + tries + len(merits) * plan.SORT
        borrowed = tries * plan.POSITION_BYTES + len(merits) * plan.ITEM_BYTES
        self.meter.spend(steps=steps, borrowed=borrowed)
        worst_first = np.argsort(-merits, kind="stable")[::-1]
        ranks = np.empty(len(merits), dtype=np.int32)
        ranks[worst_first] = np.arange(2, 2 * len(merits) + 1, 2, dtype=np.int32)
        entry_of = np.full(2 * len(merits) + 1, NO_ENTRY, dtype=np.intp)  # by [rank]
        entry_of[2::2] = worst_first
        grids, found = _split(ranks, self.shapes), {}
        for table in own:
            # NO_ENTRY is -1, so it takes the rank that is put last.
            its_ranks = np.append(grids[table], np.int32(NO_MOVE))
            settled = its_ranks.take(np.broadcast_to(self.settled[table].entries, table.shape))
            passed = table.after_pass
            passing = ranks.take(_followed(strategy, passed)) - 1 if passed else None
            found[table] = entry_of.take(_highest(settled, self.open[table], grids, passing))
        return found


def _is_open(action: Action) -> bool:
    """Whether an action must be weighed afresh with each strategy."""
    return bool(action.afterstate.unsolved) or action.pattern.is_optional


def _stretched(afterstate: Afterstate) -> WinsAndDraws:
    return afterstate.chances.apply(lambda part: np.broadcast_to(part, afterstate.shape))


def _followed(strategy: Strategy, table: TurnTable) -> Indexes:
    """The entry that each position leads to, once any passes are followed."""
    own = strategy[table]
    if table.after_pass is None:
        return own
    return np.where(own == NO_ENTRY, _followed(strategy, table.after_pass), own)


def _rough_merit(chances: NDArray[np.float64], player: int) -> Integers:
    """The value and then the fewest draws, rounded so that noise does not hide what is equal."""
    wins, draws = chances
    value = np.rint((wins + draws / 2) * _ROUGHLY_OUT_OF).astype(np.int64)
    room = 2**62 // _ROUGHLY_OUT_OF  # what is left of an int64 for the draws
    fewest_draws = -np.rint(draws * (room - 1)).astype(np.int64)
    return np.asarray((value if player == ME else -value) * room + fewest_draws)


class _Miss(NamedTuple):
    """The ways that an afterstate can come back to one table, out of the afterstate's rolls."""

    table: TurnTable
    cells: dict[int, Indexes]  # where each way falls, by axis
    ways: Integers

    def replies(self, entries: Mapping[TurnTable, Indexes]) -> Indexes:
        by_way = to_front(entries[self.table], tuple(self.cells))[*self.cells.values()]
        return by_way.reshape(len(self.ways), -1)


class _Equations:
    """Once the strategies are fixed, the afterstate of a trip has a linear equation for each of its
    cells, which are the ways that the idle dice can stand:

        rolls * unknown = rolls * its solved part + the sum over misses of (ways * reply's chance)

    For `t(2)` against `(2)`, rolls is 4, three hit, and one leads to the reply to 1 against 2. The
    unknowns are the cells of these afterstates in turn, and end the list of chances.
    """

    def __init__(self, afterstates: Sequence[Afterstate]) -> None:
        rolls = list(map(_rolls, afterstates))
        self.misses = [
            [_miss(transition, total) for transition in afterstate.unsolved]
            for afterstate, total in zip(afterstates, rolls, strict=True)
        ]
        self._ways = [np.concatenate([miss.ways for miss in own]) for own in self.misses]
        self.rolls = np.array(rolls, dtype=np.int64).repeat([prod(it.shape) for it in afterstates])

    def roughly(self, replies: Replies, chances: NDArray[np.float64]) -> NDArray[np.float64]:
        """What the misses add to each unknown, given floats by [wins or draws, entry]."""
        pairs = zip(self._ways, replies, strict=True)
        missed = np.hstack([ways @ chances.take(after, axis=1) for ways, after in pairs])
        return np.asarray(missed / self.rolls)

    def exactly(self, replies: Replies, solved_parts: WinsAndDraws, meter: Meter) -> WinsAndDraws:
        """The whole list, with each unknown's misses added to its solved part."""
        known = len(solved_parts.wins) - len(self.rolls)
        parts = solved_parts.parts if solved_parts.draws.any() else solved_parts.parts[:1]
        start = np.stack(parts, axis=1).astype(object)  # [entry, wins or draws]
        constants = start[known:] * self.rolls[:, None]
        links = self._links(replies, len(start))
        links.only(links.columns < known).add(constants, start)
        inner = linear.Links(links.rows, links.columns - known, links.ways)
        found, factor = linear.solve(self.rolls, constants, inner.only(inner.columns >= 0), meter)
        out_of = solved_parts.out_of * factor
        plan.spend_on_long_numbers(meter, out_of, ranked=len(start))
        wins, *draws = np.concatenate([start[:known] * factor, found]).T
        return chances_of([wins, draws[0] if draws else np.zeros_like(wins)], out_of).reduced()

    def _links(self, replies: Replies, entries: int) -> linear.Links:
        """The ways that each unknown's afterstate misses and leads to each entry."""
        pairs, totals, first = [], [], 0
        for ways, after in zip(self._ways, replies, strict=True):
            unknowns = first + np.arange(after.shape[1], dtype=np.int64)
            distinct, which = np.unique(unknowns * entries + after, return_inverse=True)
            pairs.append(distinct)
            totals.append(np.bincount(which.ravel(), np.repeat(ways, len(unknowns))))
            first += len(unknowns)
        rows, columns = np.array(np.divmod(np.concatenate(pairs), entries), dtype=np.intp)
        return linear.Links(rows, columns, np.concatenate(totals).astype(np.int64))


def _each_way(transition: Transition) -> Fraction:
    return transition.chance / prod(roll.out_of for _, roll in transition.rolls)


def _rolls(afterstate: Afterstate) -> int:
    """A number of equally likely rolls in which every miss of an afterstate is a whole count."""
    if sum(transition.chance for transition in afterstate.unsolved) == 1:
        raise InputError("these dice can capture each other for ever, so the round has no value")
    rolls = lcm(*(_each_way(transition).denominator for transition in afterstate.unsolved))
    if rolls > 2**FLOAT_BITS:  # ways are added up as floats
        raise InputError("too many dice change size at once in a trip to count it exactly")
    return rolls


def _miss(transition: Transition, rolls: int) -> _Miss:
    """Every way for the rolls of a transition to come up together."""
    picks = np.indices([len(roll.ways) for _, roll in transition.rolls], dtype=np.intp)
    ways = np.full(prod(picks.shape[1:]), int(_each_way(transition) * rolls), dtype=np.int64)
    cells = dict.fromkeys(transition.moved, np.zeros(len(ways), dtype=np.intp))
    for (axes, roll), pick in zip(transition.rolls, picks.reshape(-1, len(ways)), strict=True):
        ways *= roll.ways[pick]
        cells.update((axis, row[pick]) for axis, row in zip(axes, roll.cells, strict=True))
    return _Miss(transition.table, cells, ways)
