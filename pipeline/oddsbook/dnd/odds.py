"""The exact odds of a method, found without listing its sets of scores."""

from collections import defaultdict
from functools import cached_property
from math import inf

from oddsbook.dnd.distribution import Weights, lowest_terms
from oddsbook.dnd.methods import Method
from oddsbook.dnd.notation import read_expression
from oddsbook.dnd.pool import Pool, Worth
from oddsbook.dnd.rules import ABILITIES, ANYTHING, Condition, modifier
from oddsbook.errors import InputError

# Limits on a method whose six scores are not independent.
MAX_LINKED_SCORES = 100
MAX_LINKED_DIGITS = 500

_ODD_COUNTS = ABILITIES + 1


class Odds:
    """The odds of one method. Making it refuses a method that never ends or is too large."""

    def __init__(self, method: Method) -> None:
        self.rolls = method.rolls
        self.rule = method.set_rule()
        self.independent = self.rolls == ABILITIES and self.rule == ANYTHING
        self._expression = read_expression(method.score)
        self.span = self._expression.results()
        if method.min_score is not None:
            if method.min_score > self.span[-1]:
                raise InputError(
                    f"min_score {method.min_score} would reroll for ever, "
                    f"as {method.score!r} gives at most {self.span[-1]}"
                )
            self.span = range(max(method.min_score, self.span.start), self.span.stop)
        if not self.independent:
            self._check_set_rules()

    @cached_property
    def roll(self) -> Weights:
        """One score as it is rolled, before any rule on the set."""
        results = self._expression.weights()
        return lowest_terms({score: results[score] for score in self.span if score in results})

    @property
    def all_ways(self) -> int:
        """The ways to roll a set, whether or not it stands."""
        return int(sum(self.roll.values()) ** self.rolls)

    @cached_property
    def out_of(self) -> int:
        """The ways to roll a set that stands. A reroll only takes the others out of the count."""
        return self.all_ways if self.rule == ANYTHING else self.ways(ANYTHING)

    def ways(self, condition: Condition) -> int:
        """The ways to end with a set that satisfies the condition."""
        return _ways(self.roll, self.rolls, condition & self.rule)

    def totals(self) -> Weights:
        """The ways to end with each total of six scores."""
        pool = Pool(self.roll, self.rolls, ABILITIES, _worth(self.rule, with_total=True))
        totals: Weights = defaultdict(int)
        for worth, ways in pool.sums(self.rule.floors).items():
            total, modifier_sum = _sums(self.rule, worth)
            if self.rule.allows(total, modifier_sum):
                totals[total] += ways
        return dict(totals)

    def scores(self) -> Weights:
        """One of the final six scores, picked at random, in lowest terms."""
        if self.independent:
            return self.roll
        rule = self.rule
        pool = Pool(self.roll, self.rolls, ABILITIES, _worth(rule))
        return lowest_terms(
            pool.kept_faces(rule.floors, lambda worth: rule.allows(*_sums(rule, worth)))
        )

    def _check_set_rules(self) -> None:
        if len(self.span) > MAX_LINKED_SCORES:
            raise InputError(
                f"with extra rolls or a rule on the set, the limit is {MAX_LINKED_SCORES} "
                f"different scores, and these run from {self.span[0]} to {self.span[-1]}"
            )
        if self.all_ways >= 10**MAX_LINKED_DIGITS:
            raise InputError(
                f"with extra rolls or a rule on the set, the limit is {MAX_LINKED_DIGITS} digits "
                "in the number of ways: roll fewer dice"
            )
        if not _ways(dict.fromkeys(self.roll, 1), ABILITIES, self.rule):
            raise InputError(
                f"the set would be rerolled for ever: it never happens that {self.rule.in_words()}"
            )


def _ways(roll: Weights, rolls: int, condition: Condition) -> int:
    sums = Pool(roll, rolls, ABILITIES, _worth(condition)).sums(condition.floors)
    return sum(ways for worth, ways in sums.items() if condition.allows(*_sums(condition, worth)))


def _worth(condition: Condition, with_total: bool = False) -> Worth:
    """The least that must be added up over six scores to tell whether they pass."""
    if condition.min_modifier_sum > -inf:
        # The total and the number of odd scores, side by side. They settle the modifiers.
        return lambda score: score * _ODD_COUNTS + score % 2
    if with_total or condition.min_total > -inf or condition.max_total < inf:
        return lambda score: score
    return lambda score: 0


def _sums(condition: Condition, worth: int) -> tuple[int, int]:
    """The total and the sum of modifiers behind a worth, as far as the condition asks for them."""
    if condition.min_modifier_sum == -inf:
        return worth, 0
    total, odd_scores = divmod(worth, _ODD_COUNTS)
    # Rounded down to even numbers, scores have the same modifiers however the total is shared.
    return total, modifier(total - odd_scores) + (ABILITIES - 1) * modifier(0)
