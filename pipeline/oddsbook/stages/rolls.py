"""Stage `rolls`: the rolls that players look up, and those that the config names."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

import polars as pl
from msgspec import Meta, field

from oddsbook.answers.columns import Column, Kind, at_least, chance
from oddsbook.dice.budget import Budget
from oddsbook.dice.chart import OR_LESS, OR_MORE
from oddsbook.dice.distribution import RESULT, Distribution
from oddsbook.dice.questions import roll
from oddsbook.dice.questions.answers import MEAN_COLUMNS, SPREAD
from oddsbook.dice.questions.values import MAX_VALUE
from oddsbook.errors import InputError, TooLargeError, about
from oddsbook.figures import digits
from oddsbook.progress import Track
from oddsbook.stages.listings import check_label, listing_columns, mean_columns
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table

MAX_NAMED = 1000
MAX_DIGITS = 20_000_000  # in the ways of all the rows of one roll

_EXPLODING = [f"d{sides}!" for sides in (4, 6, 8, 10, 12, 20)]
_SUCCESSES = [f"{n}{die}" for die in ("d6cs>=5", "d6cs>=6", "d10cs>=8") for n in range(1, 21)]
LISTED = {
    "advantage": "2d20kh1",
    "disadvantage": "2d20kl1",
    "fudge": "4dF",
    **{expression: expression for expression in _EXPLODING + _SUCCESSES},
}


class Settings(StageSettings, frozen=True):
    # The user's rolls, by name. They are built beside the listed ones, or in place of a namesake.
    named: Annotated[dict[str, str], Meta(max_length=MAX_NAMED)] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, expression in self.named.items():
            # All but the largest rolls are counted here, so that a fault stops the build at once.
            with about(f"roll {name!r}"), suppress(TooLargeError):
                check_label(name)
                _storable(roll(expression, budget=Budget(seconds=0.05)))


NAME = Column("name", Kind.TEXT, "The name of a roll.")
EXPRESSION = Column("expression", Kind.TEXT, "The roll in dice notation.")
_CHANCES = *chance("to get this result", Kind.DIGITS), *at_least(Kind.DIGITS)
ROLLS = Table(
    "rolls",
    "The chance of each result of each named roll.",
    key=(NAME, RESULT),
    values=(EXPRESSION, OR_MORE, OR_LESS, *_CHANCES),
    distribution_per=(NAME,),
)
ROLL_MEANS = Table(
    "roll_means",
    "The mean and spread of each named roll, with every explosion counted.",
    key=(NAME,),
    values=(EXPRESSION, *MEAN_COLUMNS),
)


def count(settings: Settings, track: Track) -> Iterator[Batch]:
    means = []
    for name, expression in track(sorted((LISTED | settings.named).items()), "rolls"):
        with about(f"roll {name!r}"):
            distribution = _storable(roll(expression))
        labels, spread = {"name": name, "expression": expression}, distribution.standard_deviation
        yield ROLLS, pl.DataFrame(labels | listing_columns(RESULT, distribution.listing()))
        means.append(labels | mean_columns(distribution.mean) | {SPREAD.name: spread})
    yield ROLL_MEANS, pl.DataFrame(means)


def _storable(distribution: Distribution[int]) -> Distribution[int]:
    listing = distribution.listing()
    if any(isinstance(result, str) for result in listing.values):
        raise InputError("a result that is a label belongs under [book.mechanics.NAME]")
    if max(-listing.values[0], listing.values[-1]) > MAX_VALUE:
        raise InputError(f"a table holds results of up to {MAX_VALUE:,}")
    if len(listing.values) * len(digits(listing.tails[0])) > MAX_DIGITS:
        raise InputError(
            f"its rows need more than the limit of {MAX_DIGITS:,} digits, which 200d100 fits; "
            "`oddsbook roll` answers it without a build"
        )
    return distribution


STAGE = Stage(
    "rolls",
    "Rolls that players look up, and your own.",
    Settings,
    lambda _: (ROLLS, ROLL_MEANS),
    count,
)
