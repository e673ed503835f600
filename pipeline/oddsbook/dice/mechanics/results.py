"""What counting gives for each row: the ways of each outcome, in the text's own labels."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property, partial
from operator import itemgetter
from typing import Any

from oddsbook.dice.arithmetic import AnyWays
from oddsbook.dice.budget import Budget
from oddsbook.dice.distribution import RESULT, Distribution, as_ways, counted, counted_later
from oddsbook.dice.endless import EndlessWays
from oddsbook.dice.mechanics.endings import gains_and_loses
from oddsbook.dice.mechanics.games import Game
from oddsbook.dice.mechanics.planning import Plan
from oddsbook.dice.mechanics.program import LABEL
from oddsbook.dice.mechanics.refusals import never_holds
from oddsbook.dice.weights import in_order, lowest_terms, relabelled

WaysOrChances = AnyWays | dict[Any, Any]  # of each outcome. Decimals have chances


@dataclass
class Counted:
    """One row's answer. A graph gives its mean far sooner than its ways, so each waits to be asked.

    In decimals the ways are chances, and they and the mean are within the `error_bound`.
    """

    ways: Callable[[], WaysOrChances]
    mean: Callable[[], Fraction | float] | None = None  # if there is a quicker way than the ways
    variance: Callable[[], Fraction] | None = None  # likewise
    is_endless: bool = False
    error_bound: float | None = None
    value: Fraction | float | None = None  # of what was played for, if there is a choice

    def distribution(self, budget: Budget, guard: Callable[[Any], Any]) -> Distribution[Any]:
        """The decorator `guard` applies whenever a count is made, which may be much later."""
        bound, count = self.error_bound or 0, guard(self.ways)
        ways = (lambda: as_ways(count())) if bound else count
        if not self.mean:
            return counted(ways(), RESULT, budget, bound)
        variance = self.variance and guard(self.variance)
        return counted_later(ways, guard(self.mean), variance, self.is_endless, budget, bound)


def of_straight_code(plan: Plan) -> list[Counted]:
    """Where no graph is needed, or each loop has one of its own."""
    runner, starts = plan.runner, plan.starts()
    found: list[Any]
    if len(plan.program.results) == 1:
        found = runner.distributions(plan.block, starts)
    else:
        each = runner.outcomes(plan.block, starts)
        found = [dict(zip(zip(*one.values, strict=True), one.ways, strict=True)) for one in each]
    if not all(found):
        raise never_holds(plan.block)
    return [_at_once(_listed(ways, plan)) for ways in found]


def of_a_game(game: Game, plan: Plan) -> list[Counted]:
    return list(map(_GameResults(game, plan).counted, range(game.starts)))


def outcome(results: tuple[int, ...], plan: Plan) -> Hashable:
    shown = tuple(map(plan.runner.show, results))
    return shown if shown[1:] else shown[0]


class _GameResults:
    def __init__(self, game: Game, plan: Plan) -> None:
        self.game, self.plan, self.goal = game, plan, plan.goal
        self.results = plan.program.results
        gives = [result.gives for result in self.results]
        self.has_a_mean = gives in (["number"], ["condition"])
        self.is_its_value = self.goal.is_the_result and gives == ["condition"]

    def counted(self, start: int) -> Counted:
        game, found = self.game, Counted(cache(partial(self._ways, start)))
        if self.plan.program.choices:
            found.value = self.goal.sign * game.value(start)
        if self.has_a_mean:
            found.mean = lambda: self._for_the_mean.value(start)
        if game.in_decimals:
            solved = [game, self._for_the_mean] if self.has_a_mean else [game]
            has_chances = not self.is_its_value
            found.error_bound = max(one.error_bound(start, has_chances) for one in solved)
        elif self.has_a_mean:
            found.variance = lambda: self._for_the_mean.variance(start)
            found.is_endless = self.goal.is_the_result and game.are_endless[start]
        return found

    @cached_property
    def _for_the_mean(self) -> Game:
        return self.game if self.goal.is_the_result else self.game.under_best_play(itemgetter(0))

    @cached_property
    def _ends(self) -> list[dict[tuple[int, ...], int]]:
        return self.game.ends()

    @cached_property
    def _totals(self) -> list[AnyWays]:
        """A total that both gains and loses may have a bound, which shows once it is a state."""
        game, plan = self.game, self.plan
        if gains_and_loses(*game.chain):
            game = replace(game, explored=plan.explored(dict.fromkeys(self.goal.wanted)))
        return game.totals()

    def _ways(self, start: int) -> WaysOrChances:
        game, several = self.game, len(self.results)
        found: Any
        if self.is_its_value and (game.in_decimals or self.plan.program.choices):
            chance = min(max(game.value(start), 0), 1)
            ways, out_of = (chance, 1) if game.in_decimals else chance.as_integer_ratio()
            found = {0: out_of - ways, 1: ways}
        elif not game.in_decimals and self.goal.is_the_result and game.graph.rewards is not None:
            found = self._totals[start]
        else:
            is_the_result = self.goal.is_the_result
            found = game.chances(start, is_the_result) if game.in_decimals else self._ends[start]
            found = relabelled(found, itemgetter(*range(several)))  # without what was played for
        return _listed(found, self.plan, game.in_decimals)


def _at_once(ways: WaysOrChances) -> Counted:
    return Counted(lambda: ways, is_endless=not isinstance(ways, dict))


def _listed(ways: Any, plan: Plan, in_decimals: bool = False) -> WaysOrChances:
    """Numbers from the lowest, and then labels in the order in which they were written."""
    if isinstance(ways, EndlessWays):
        return ways._replace(head=in_order(ways.head))
    listed: dict[Any, Any] = in_order(ways if in_decimals else lowest_terms(ways))
    first, *others = plan.program.results
    if others:
        return relabelled(listed, lambda results: outcome(results, plan))
    if first.gives != "label" and max(listed) < LABEL:
        return listed
    written = [word for word in plan.program.words if isinstance(word, str)]
    numbers = {result: n for result, n in listed.items() if result < LABEL}
    labels = relabelled({r: n for r, n in listed.items() if r > LABEL}, plan.runner.show)
    return numbers | dict.fromkeys(written, 0) | labels
