"""Guess and check, for a number that comes from a pool and is needed to read that same pool.

In `count(p, >= highest(p) - 1)`, no face can be counted until the highest is known, so every count
would have to be kept. Instead the pool is dealt once for each value that the highest could have,
and only the rolls that bear the guess out are kept.
"""

from collections.abc import Sequence
from functools import partial
from typing import cast

from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.operators import Deal, apply, deal_of
from oddsbook.dice.mechanics.passes.bounds import Bounds
from oddsbook.dice.mechanics.program import Block, Expression, Operation, Statement

_MOST_GUESSES = 1000


def guessed(
    number: Expression, written: Sequence[Statement], group: int, source: ir.Source
) -> list[Statement]:
    """A guess and its check, if the number depends on a group's deals that no player has seen."""
    needed = ir.reads(number)
    for statement in reversed(written if needed else []):
        if statement.has_choice:
            break
        if not needed.keys().isdisjoint(statement.names):
            if (deal := deal_of(statement)) and deal.group == group:
                first = Deal("guess", group, rank=-1, position=-1, classes=())
                roll = Operation("guess", (number,), first)
                guess = ir.Sample([ir.fresh("guess")], [roll], source)
                return [guess, ir.Confirm([], [apply("==", guess.name, number)], source)]
            needed |= statement.reads
    return []


def is_a_guess(statement: Statement) -> bool:
    return isinstance(statement, ir.Sample) and ir.operator_of(statement.value) == "guess"


def with_guesses_bounded(block: Block, bounds: Bounds) -> Block:
    """Each guess gets the range of its number. One that has too wide a range is not made."""
    statements: list[Statement] = []
    is_dropped = False
    for statement in block.statements:
        if is_a_guess(statement):
            guess = cast("Operation", statement.value)
            least, most = bounds.of(guess)
            if is_dropped := not 0 <= most - least < _MOST_GUESSES:
                statements.append(ir.Let(statement.names, ir.operands_of(guess), statement.source))
            else:
                ends = int(least), int(most), *sorted(bounds.labels)
                statements.append(statement.with_value(guess._replace(operands=ends)))
        elif not (is_dropped and isinstance(statement, ir.Confirm)):
            statements.append(statement.with_blocks(partial(with_guesses_bounded, bounds=bounds)))
    return Block(statements, block.results)
