"""The questions that can be asked about any roll or mechanic."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from oddsbook.answers.answer import Answer
from oddsbook.arguments import checked
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget
from oddsbook.dice.distribution import Distribution
from oddsbook.dice.notation.symbols import Families
from oddsbook.dice.notation.tree import Logic
from oddsbook.dice.questions import answers
from oddsbook.dice.questions.advice import PlaysAnswer, plays_answer
from oddsbook.dice.questions.aims import Bound, read_aim
from oddsbook.dice.questions.asked import Decimals, Given
from oddsbook.dice.questions.book import LISTED_RULES, Book, Entry
from oddsbook.dice.questions.grids import GridAnswer, error_bound, grid_answer
from oddsbook.dice.questions.question import Question, Roll, check_symbols, read_rolls, sweep_of
from oddsbook.errors import InputError

MAX_SIDE_BY_SIDE = 20
OWN_FAMILY = "own"  # that of dice given without one
_NOT_BOTH = "ask either for a contest or for the chance of a condition, not both"

OwnDice = Mapping[str, Sequence[object]]  # the faces of each die, written as in the config


@checked
def roll(
    expression: Roll,
    *,
    values: Mapping[str, object] | None = None,
    dice: OwnDice | None = None,
    amount: str | None = None,
    decimals: Decimals = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Distribution[Any]:
    """The exact distribution of a roll or a mechanic: `roll("4d6kh3").at_least(15)`.

    `values` has one value for each parameter. A condition's outcomes are 0 and 1, and those of
    several results are tuples. With `decimals`, a mechanic is counted to within its `error_bound`.
    "if_needed" does that only where fractions would be past the budget.

    The expression may name `dice` of your own. If they have several symbols, `amount` says what
    to count, such as "hits" or "max(0,hits-evades)".
    """
    values, families = values or {}, _families(dice)
    [asked] = read_rolls([expression], [values], families, LISTED_RULES, budget, decimals)
    if amount:
        check_symbols([asked])
    if asked.is_plain and not values:
        return asked.distribution(amount or None)
    sweep = sweep_of([asked], values)
    if several := [name for name, some in sweep.ranges.items() if len(some) > 1]:
        raise InputError(
            f"{asked.subject}: give {several[0]} one value, or ask roll_odds about several"
        )
    return asked.distributions(sweep.rows, amount or None, needs_ways=decimals == "if_needed")[0]


@checked
def roll_odds(
    *expressions: Roll,
    values: Mapping[str, object] | None = None,
    cases: Sequence[Mapping[str, object]] = (),
    at_least: Bound | None = None,
    at_most: Bound | None = None,
    means: bool = False,
    versus: Roll | None = None,
    where: str | Sequence[str] = (),
    amount: str | None = None,
    dice: OwnDice | None = None,
    families: Families | None = None,
    book: Book = LISTED_RULES,
    decimals: Decimals = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Answer[Any]:
    """Some rolls side by side: their charts, their chances of a condition, or `versus` another.

    `values` gives each parameter a value, a list or a range, and every combination is answered.
    `cases` lists the values of some that go together. A bound is a number, or a label of a ladder.
    With `means`, there is one row of the mean and the spread for each case.

    `where` holds conditions on symbols, such as "hits-evades>=2". `families` maps the name of
    each family of your own dice to its `dice`. `book` has the mechanics that a text may call.
    """
    where, aim = [where] if isinstance(where, str) else where, read_aim(at_least, at_most)
    if (where or aim) and versus is not None:
        raise InputError(_NOT_BOTH)
    if means and (where or aim or versus is not None):
        raise InputError("ask either for means or for a chance, not both")
    if not 1 <= len(expressions) <= MAX_SIDE_BY_SIDE:
        raise InputError(f"ask about 1 to {MAX_SIDE_BY_SIDE} rolls, not {len(expressions)}")
    every = [*expressions, *([] if versus is None else [versus])]
    values, families = values or {}, _families(dice, families)
    rolls = read_rolls(every, [values, *cases], families, book, budget, decimals)
    sweep = sweep_of(rolls, values, cases)
    question = Question(rolls, sweep, aim, versus is not None, amount, where, means)
    if question.is_contest:
        rows = answers.contests(question)
        return question.with_bound(rows, (getattr(it.higher, "error_bound", 0) for it in rows))
    if any(one.has_symbols and not one.is_plain for one in rolls):
        return _pools(question)
    # An entry of the book may have a note or a question of its own, which only a grid shows.
    has_words = any(one.entry and (one.entry.note or one.entry.asks.words) for one in rolls)
    are_plain = all(one.is_plain and one.gives == "number" for one in rolls)
    if not are_plain or (has_words and not (where or amount)):
        return grid_answer(question)
    bounds = [error_bound(one.given, means) for one in rolls if isinstance(one, Given)]
    answer = answers.chances(question) if where or aim else answers.charts(question)
    return question.with_bound(answer, bounds)


@checked
def plays(
    expression: str | Entry,
    *,
    values: Mapping[str, object] | None = None,
    cases: Sequence[Mapping[str, object]] = (),
    at: Mapping[str, object] | None = None,
    at_least: Bound | None = None,
    at_most: Bound | None = None,
    versus: Roll | None = None,
    dice: OwnDice | None = None,
    families: Families | None = None,
    book: Book = LISTED_RULES,
    decimals: Decimals = None,
    budget: Budget = DEFAULT_BUDGET,
) -> PlaysAnswer:
    """The best option in each situation of a mechanic, with its value and its margin.

    `at` keeps the situations that have some values, as in `{"total": 19}` or `{"p": [1, 5, 6]}`.
    A bound or `versus` says what to play for, as in `roll_odds`.
    """
    aim, rivals = read_aim(at_least, at_most), [] if versus is None else [versus]
    if aim and rivals:
        raise InputError(_NOT_BOTH)
    values, families = values or {}, _families(dice, families)
    rolls = read_rolls([expression, *rivals], [values, *cases], families, book, budget, decimals)
    one = rolls[0]
    sweep = sweep_of(rolls, values, cases, one.entry.plays if one.entry else None)
    if not one.choices:
        raise InputError(f"{one.subject} has no choose, pick or reroll, and so it has no plays")
    if one.goal and (aim or rivals):
        raise InputError(f"{one.subject} says to play for {one.goal}, so ask for nothing else")
    return plays_answer(Question(rolls, sweep, aim, bool(rivals)), at or {})


def explain(
    expression: str | Entry,
    amount: str | None,
    values: Mapping[str, object],
    cases: Sequence[Mapping[str, object]],
    **context: Any,
) -> str:
    """The program that would be run, for the first of the values."""
    from oddsbook.dice.mechanics import counting

    [one] = read_rolls([expression], [values, *cases], **context)
    row = sweep_of([one], values, cases).rows[0]
    mechanic = (one.counting(one.amount(amount)) if one.has_symbols else one).mechanic
    with one.blamed():
        return counting.explain(mechanic, row, one.meter)


def _families(dice: OwnDice | None, families: Families | None = None) -> Families:
    return {**(families or {}), OWN_FAMILY: dice} if dice else families or {}


def _pools(question: Question) -> GridAnswer:
    """The grid for a pool of symbol dice in which a number of dice is a parameter or a roll."""
    first, *others = rolls = question.rolls
    if question.where:  # with "and 1", even a single requirement is a condition
        held = [one.counting(Logic("and", (*question.required(one)[0], 1))) for one in rolls]
        caption = f"The chance that {question.required(first)[1]}"
        return grid_answer(Question(held, question.sweep), caption=caption)
    if question.aim or question.amount or others or not first.pool.symbols[1:]:
        return grid_answer(question)
    symbols = [first.counting(symbol, symbol) for symbol in first.pool.symbols]
    return grid_answer(replace(question, rolls=symbols), named=answers.SYMBOL)
