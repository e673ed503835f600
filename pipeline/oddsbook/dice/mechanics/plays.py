"""The best option in each situation that any play can reach, its value, and its margin."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from oddsbook.dice.budget import PYTHON_STEP
from oddsbook.dice.chains.graph import Places, offsets
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.games import Game, options_of
from oddsbook.dice.mechanics.planning import Plan
from oddsbook.dice.mechanics.points import Point
from oddsbook.dice.mechanics.program import Expression, Operation
from oddsbook.dice.mechanics.states import Column, column_of
from oddsbook.dice.outcomes import Faces, Shown

Number = Fraction | float
_Counted = Sequence[ir.Face] | None  # the faces that some columns count, unless they are one value

_BYTES_A_PLAY = 400


class Plays(NamedTuple):
    """Of one choice in the text, at one call of it. Each list has an entry for each situation.

    An option is a value, the dice that are picked, or the dice that a reroll keeps. The value is of
    what is played for, without what has been added up so far in names that are only added up.
    """

    choice: ir.Choice
    source: ir.Source
    situation: dict[str, list[Shown]]
    best: list[Shown]
    next_best: list[Shown | None]  # None where there is only one option
    value: list[Number]
    margin: list[Number | None]


class _Ranked(NamedTuple):
    """The two best options of each situation."""

    best: list[Shown]
    next_best: list[Shown | None]
    value: NDArray[Any]
    next_value: NDArray[Any]
    are_equal: NDArray[np.bool_]


def plays_of(game: Game, plan: Plan, at: Mapping[str, Shown] = {}) -> list[Plays]:
    """In the order of the text. A choice has none if it lacks a name that is asked about."""
    points = [at for at in game.explored.points[::-1] if isinstance(at.statement, ir.Choose)]
    found = [_ChoiceTable(game, plan, point).plays(at) for point in points]
    return sorted(found, key=lambda it: (*[c.place for c in it.source.calls], it.source.place))


class _ChoiceTable:
    def __init__(self, game: Game, plan: Plan, point: Point) -> None:
        self.game, self.graph, self.point = game, game.graph, point
        self.statement = cast("ir.Choose", point.statement)
        self.choice, self.show, self.sign = self.statement.choice, plan.runner.show, plan.goal.sign
        self.show_dice = plan.runner.show_dice
        self.nodes, self.columns = point.nodes()
        codes = range(ir.LABEL + 1, ir.LABEL + 1 + len(plan.runner.words))
        self.words: dict[Shown, int] = {self.show(code): code for code in codes}
        self.wanted = -self.sign if self.choice.is_opponents else self.sign

    def plays(self, at: Mapping[str, Shown]) -> Plays:
        seen = dict(zip(self.choice.situation, self.statement.situation, strict=True))
        rows = np.flatnonzero(self._matching(seen, at))
        self.game.meter.spend(steps=len(rows) * 40 * PYTHON_STEP, kept=len(rows) * _BYTES_A_PLAY)
        keys = [c[rows] for value in seen.values() for c in self._columns(value)]
        rows = rows[np.lexsort(keys[::-1])] if keys else rows
        situation = {name: self._shown(value, rows) for name, value in seen.items()}
        if not len(rows):
            return Plays(self.choice, self.statement.source, situation, [], [], [], [])
        ranked = self._rerolls(rows) if self.choice.verb == "reroll" else self._options(rows)
        best, second, values, next_values, are_equal = ranked
        gaps = np.where(are_equal, 0 * values, abs(values - next_values)).tolist()
        margins = [None if it is None else gap for it, gap in zip(second, gaps, strict=True)]
        signed = (self.sign * values).tolist()
        return Plays(self.choice, self.statement.source, situation, best, second, signed, margins)

    def _matching(self, seen: Mapping[str, Expression], at: Mapping[str, Shown]) -> Column:
        matches = np.full(len(self.nodes), at.keys() <= seen.keys())
        if self.choice.verb == "reroll":  # its other nodes are half way through picking dice up
            matches &= self._columns(self.statement.value)[0] == 0
        for name in at.keys() & seen.keys():
            wanted, columns = at[name], self._columns(value := seen[name])
            dice = wanted if isinstance(wanted, tuple) else [wanted]
            codes = [self.words.get(one, one) for one in dice]
            if ir.operator_of(value) == "shown":
                faces = [face.code for face in _faces(value)]
                matches &= set(codes) <= set(faces)
                for face in set(faces):
                    counts = [c for c, own in zip(columns, faces, strict=True) if own == face]
                    matches &= sum(counts) == codes.count(face)
            else:
                matches &= len(codes) == 1 and isinstance(codes[0], int) and columns[0] == codes[0]
        return matches

    def _columns(self, value: Expression) -> list[Column]:
        parts = ir.operands_of(value) if ir.operator_of(value) == "shown" else [value]
        return [column_of(part, self.columns, len(self.nodes)) for part in parts]

    def _shown(self, value: Expression, rows: Places) -> list[Shown]:
        faces = _faces(value) if ir.operator_of(value) == "shown" else None
        return self._spelled([column[rows] for column in self._columns(value)], faces, len(rows))

    def _spelled(self, columns: list[Column], faces: _Counted, rows: int) -> list[Shown]:
        codes = [column.tolist() for column in columns]
        if faces is not None:
            hands = zip(*codes, strict=True) if codes else [()] * rows
            return list(map(cache(partial(self.show_dice, faces)), hands))
        shown: dict[int, Shown] = {code: self.show(code) for code in set(codes[0])}
        return list(map(shown.__getitem__, codes[0]))

    def _options(self, rows: Places) -> _Ranked:
        """The arrays run over the actions, of which each situation has a run."""
        actions, counts = self.graph.actions_of(self.nodes[rows])
        options = [it[actions] for it in options_of(self.point, len(self.graph.owners))[1:]]
        faces = None if self.choice.verb == "choose" else self.choice.faces
        values, is_best = self._values(actions), self.game.is_best[actions]
        starts = offsets(counts)[:-1]

        def first(holds: NDArray[np.bool_]) -> Places:
            places = np.flatnonzero(holds)
            return places[np.searchsorted(places, starts)]

        def shown(places: Places) -> list[Shown]:
            return self._spelled([option[places] for option in options], faces, len(places))

        best, is_other = first(is_best), np.zeros(len(actions), dtype=bool)
        for option in options:
            is_other |= option != np.repeat(option[best], counts)
        worth = np.where(is_other, np.where(is_best, np.inf, self.wanted * values), -np.inf)
        second = first(worth == np.repeat(np.maximum.reduceat(worth, starts), counts))
        next_best: list[Shown | None] = [*shown(second)]
        for row in np.flatnonzero(~is_other[second]).tolist():
            next_best[row] = None
        return _Ranked(shown(best), next_best, values[best], values[second], is_best[second])

    def _rerolls(self, rows: Places) -> _Ranked:
        """Each hand that can be kept is a node, whose first action is to stop picking dice up."""
        graph, nodes = self.graph, self.nodes
        row_of = {node: row for row, node in enumerate(nodes.tolist())}
        stops = graph.first_action[nodes]
        values, policy = self._values(stops), self.game.policy
        worth = (self.wanted * values).tolist()
        in_pool = self.statement.operands[1 : 1 + len(self.choice.faces)]
        columns = [self._columns(count)[0] for count in in_pool]
        counts = np.reshape(columns, (len(columns), len(nodes))).T.tolist()

        def onward(action: int) -> int:
            return row_of[int(graph.targets[graph.first_edge[action]])]

        @cache
        def kept(row: int) -> Faces:
            return self.show_dice(self.choice.faces, counts[row])

        @cache
        def merit(row: int) -> tuple[Number, int, list[ir.Face]]:
            """Of equal hands, the one that rerolls the fewest dice, and then keeps the highest."""
            shown = zip(self.choice.faces, counts[row], strict=True)
            hand = sorted((face for face, n in shown for _ in range(n)), reverse=True)
            return worth[row], len(hand), hand

        @cache
        def best_two(row: int) -> list[int]:
            node = nodes[row]
            picks = range(graph.first_action[node] + 1, graph.first_action[node + 1])
            hands = {kept(hand): hand for action in picks for hand in best_two(onward(action))}
            return sorted([row, *hands.values()], key=merit, reverse=True)[:2]

        for row in sorted(range(len(nodes)), key=lambda row: sum(counts[row])):
            best_two(row)  # the smallest hands first, so that it never recurses far
        best, second = [], []
        for row in rows.tolist():
            hand = row
            while policy[nodes[hand]] != stops[hand]:
                hand = onward(policy[nodes[hand]])
            best.append(hand)
            second.append(next((it for it in best_two(row) if kept(it) != kept(hand)), hand))
        return _Ranked(
            list(map(kept, best)),
            [None if it == hand else kept(it) for it, hand in zip(second, best, strict=True)],
            values[best],
            values[second],
            abs(values[best] - values[second]) <= self.game.widest_interval,
        )

    def _values(self, actions: Places) -> NDArray[Any]:
        """Of some actions: floats, or else fractions."""
        graph, game = self.graph, self.game
        edges, sizes = graph.edges_of(actions)
        starts, targets, ways = np.cumsum(sizes) - sizes, graph.targets[edges], graph.ways[edges]
        rewards = 0 if graph.rewards is None else graph.rewards[edges]
        if game.in_decimals:
            chances = (ways / np.repeat(np.add.reduceat(ways, starts), sizes)).astype(np.float64)
            middles = (game.intervals.low[targets] + game.intervals.high[targets]) / 2
            return np.add.reduceat(chances * (middles + rewards), starts)
        values, ways = game.exact[0], ways.astype(object)
        scale = values.scales[-1]
        game.meter.spend(steps=len(actions) * (PYTHON_STEP + (scale.bit_length() / 60) ** 2))
        onward = values.current(targets) + np.multiply(rewards, scale, dtype=object)
        totals = np.add.reduceat(ways * onward, starts)
        out_of = np.add.reduceat(ways, starts)
        return np.array([Fraction(n, d * scale) for n, d in zip(totals, out_of, strict=True)])


def _faces(value: Expression) -> tuple[ir.Face, ...]:
    """Those that each count of a pool in a situation is about."""
    return cast("tuple[ir.Face, ...]", cast("Operation", value).detail)
