"""The way in: from a mechanic and some values of its parameters to the chance of each result.

With "fractions first", what is past the budget is counted in decimals. With "decimals first", what
decimals cannot count, such as an endless roll, is counted in fractions.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from typing import Any, Literal

from oddsbook.dice.budget import Meter
from oddsbook.dice.mechanics.games import Game
from oddsbook.dice.mechanics.lowering import Program, lower
from oddsbook.dice.mechanics.passes.loops import accumulators
from oddsbook.dice.mechanics.planning import Plan, Row, planned
from oddsbook.dice.mechanics.plays import Plays, plays_of
from oddsbook.dice.mechanics.printing import printed
from oddsbook.dice.mechanics.program import Require, Source, While
from oddsbook.dice.mechanics.refusals import NoEndError, placed, within_depth
from oddsbook.dice.mechanics.results import Counted, of_a_game, of_straight_code, outcome
from oddsbook.dice.notation.tree import Mechanic
from oddsbook.dice.outcomes import Score, Shown
from oddsbook.errors import InputError, TooLargeError

Precision = Literal["fractions", "decimals", "fractions first", "decimals first"]


_IN_DECIMALS = "decimals", "decimals first"
_ROWS_AT_ONCE = 4000  # of a grid with no loop, whose states would otherwise fill the memory
_ROWS_IN_DECIMALS = 25  # as each row's chances take a pass over the graph of them all


@within_depth()
def count_mechanic(
    mechanic: Mechanic,
    rows: Sequence[Row],
    meter: Meter,
    score: Score | None = None,
    precision: Precision = "fractions",
    needs_ways: bool = False,
) -> list[Counted]:
    """A player wants what the text says, or else the highest mean of the `score` or the result.

    With `needs_ways`, the ways are counted at once. A refusal has the `values` at fault.
    """
    again = partial(count_mechanic, mechanic, rows, meter.afresh(), score, needs_ways=needs_ways)
    found: dict[int, Counted] = {}
    most = _ROWS_IN_DECIMALS if precision in _IN_DECIMALS else _ROWS_AT_ONCE
    for program, places in _alike(mechanic, rows, most):
        question = _Question(program, [rows[place] for place in places], meter, score, precision)
        try:
            found.update(zip(places, question.counted(), strict=True))
        except InputError as error:
            if _may_use_fractions(precision, error):
                return again("fractions")
            raise placed(question.blamed(error), Source(mechanic.place)) from None
    try:
        for one in found.values():
            if needs_ways or (precision == "fractions first" and not one.mean):
                one.ways()
    except TooLargeError as error:  # though a mean may have been within the budget
        if not _may_use_decimals(precision, error) or any(it.error_bound for it in found.values()):
            raise
        return again("decimals")
    return [found[place] for place in range(len(rows))]


@within_depth()
def explain(mechanic: Mechanic, row: Row, meter: Meter) -> str:
    """The program that would be run."""
    ((program, _),) = _alike(mechanic, [row])
    plan = planned(program, [row], meter)
    return printed(plan.block, plan.runner.words)


@within_depth()
def best_plays(
    mechanic: Mechanic,
    row: Row,
    meter: Meter,
    score: Score | None = None,
    precision: Precision = "fractions",
    at: Mapping[str, Shown] = {},
) -> tuple[Counted, list[Plays]]:
    """The answer, and the plays in the situations that have the values of `at`.

    In decimals, the answer's `error_bound` holds for every value and margin too.
    """
    ((program, _),) = _alike(mechanic, [row])
    try:
        game, plan = _Question(program, [row], meter, score, precision, with_plays=True).game()
        (counted,) = of_a_game(game, plan)
        if counted.error_bound is not None:
            counted.error_bound = max(counted.error_bound, 2 * game.widest_interval)
        return counted, plays_of(game, plan, at)
    except InputError as error:
        if _may_use_fractions(precision, error):
            return best_plays(mechanic, row, meter.afresh(), score, "fractions", at)
        error.values = row or None
        raise placed(error, Source(mechanic.place)) from None


def _may_use_decimals(precision: Precision, error: TooLargeError) -> bool:
    """An error with a place blames a loop with no bound, which decimals cannot count."""
    return precision == "fractions first" and error.place is None


def _may_use_fractions(precision: Precision, error: InputError) -> bool:
    return precision == "decimals first" and not isinstance(error, TooLargeError)


def _alike(
    mechanic: Mechanic, rows: Sequence[Row], most: int = _ROWS_AT_ONCE
) -> Iterator[tuple[Program, list[int]]]:
    """The rows that can share one plan."""
    program = mechanic.program or lower(mechanic)
    shaping = [name for name in program.parameters if name in program.shaping]
    groups: dict[tuple[tuple[str, ...], Hashable], list[int]] = {}
    for place, row in enumerate(rows):
        labelled = tuple([name for name in program.parameters if isinstance(row[name], str)])
        groups.setdefault((labelled, tuple([row[name] for name in shaping])), []).append(place)
    lowered = cache(lambda names: lower(mechanic, program.calls, names) if names else program)
    for (labelled, _), places in groups.items():
        size = len(places) if program.block.has_a_while else most
        for first in range(0, len(places), size):
            yield lowered(labelled), places[first : first + size]


@dataclass
class _Question:
    program: Program
    rows: Sequence[Row]
    meter: Meter
    score: Score | None
    precision: Precision
    with_plays: bool = False

    def counted(self) -> list[Counted]:
        # A graph cannot renormalise after a `require`, so a count with one stays in fractions.
        loops = [one for one in self.program.block.statements if isinstance(one, While)]
        requires = any(Require in loop.kinds and any(accumulators(loop)) for loop in loops)
        if self.program.choices or (self.precision in _IN_DECIMALS and not requires):
            return of_a_game(*self.game())
        plan = planned(self.program, self.rows, self.meter)
        if plan.is_a_graph:
            return of_a_game(*self.game(plan))
        try:
            return of_straight_code(plan)
        except TooLargeError as error:
            has_a_graph = plan.block.has_a_while and not requires
            if not (has_a_graph and _may_use_decimals(self.precision, error)):
                raise
        return self._afresh(precision="decimals").counted()

    def game(self, plan: Plan | None = None) -> tuple[Game, Plan]:
        """With fractions first, the value is counted at once, to find out whether they will do."""
        plan, game = plan or self._plan_of_a_game(), None
        in_decimals = self.precision in _IN_DECIMALS
        try:
            graph = plan.explored(plan.goal.wanted, in_decimals)
            payoff = partial(self._payoff, plan)
            game = Game(graph, len(self.rows), payoff, self.meter, in_decimals, self.with_plays)
            if self.precision == "fractions first" or self.program.choices:
                game.value(0)
        except TooLargeError as error:
            if not _may_use_decimals(self.precision, error):
                raise
            if game is None:
                return self._afresh(precision="decimals").game()
            game.in_decimals, game.meter = True, self.meter.afresh()
        except NoEndError:
            if self.program.choices and not self.with_plays:
                # With plays, the same refusal gives the situation in the text's own names.
                self._afresh(with_plays=True).game()
            raise
        return game, plan

    def blamed(self, error: InputError) -> InputError:
        """The refusal of the first row at fault, which is found by halving the rows."""
        rows = self.rows
        if isinstance(error, TooLargeError) and len(rows) > 1:
            return error
        while half := len(rows) // 2:
            try:
                self._afresh(rows=rows[:half]).counted()
            except InputError as earlier:
                error, rows = earlier, rows[:half]
            else:
                rows = rows[half:]
        error.values = rows[0] or None
        return error

    def _plan_of_a_game(self) -> Plan:
        program, is_scored = self.program, self.score is not None
        first, *others = program.results
        has_no_aim = program.choices and not (program.goal or is_scored)
        if has_no_aim and (others or first.gives == "label"):
            what = "several results" if others else "a label"
            raise InputError(
                f"a player needs a number or a condition to play for, not {what}: "
                "say which before the result, as in play for hits"
            )
        return planned(program, self.rows, self.meter, is_scored, self.with_plays, as_graph=True)

    def _payoff(self, plan: Plan, results: tuple[int, ...]) -> int | Fraction:
        if self.program.goal or plan.goal.is_the_result:
            return results[-1]
        return self.score(outcome(results, plan)) if self.score and self.program.choices else 0

    def _afresh(self, **changes: Any) -> "_Question":
        return replace(self, meter=self.meter.afresh(), **changes)
