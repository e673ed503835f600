"""Stage `bm-sets`: every mix of regular, shadow and queer dice of one size."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import polars as pl
from msgspec import Meta

from oddsbook.answers.columns import Column, Kind
from oddsbook.buttonmen.fields.sets import MixedSets, mixes
from oddsbook.buttonmen.rules.dice import MAX_SIDES
from oddsbook.dice.long_integers import quotients
from oddsbook.dice.pools.sorted_rolls import number_of_sorted_rolls
from oddsbook.errors import InputError
from oddsbook.progress import Track
from oddsbook.stages.bm_columns import FIELD, field_columns
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table

MAX_DICE = 8
MAX_ROLLS = 100_000_000  # five dice of any size, six to d62, seven to d44, eight to d34


class Settings(StageSettings, frozen=True):
    max_sides: Annotated[int, Meta(ge=1, le=MAX_SIDES)] = 30
    max_dice: Annotated[int, Meta(ge=1, le=MAX_DICE)] = 5

    def __post_init__(self) -> None:
        fitting = (
            n
            for n in range(MAX_SIDES, 0, -1)
            if number_of_sorted_rolls(n, self.max_dice) <= MAX_ROLLS
        )
        if self.max_sides > (limit := next(fitting)):
            raise InputError(
                f"sets of {self.max_dice} dice go up to {limit} sides, "
                f"not {self.max_sides}: lower max_sides or max_dice"
            )


SETS = Table(
    "bm_sets",
    "The expected field of attack of every mix of regular, shadow and queer dice of one size.",
    (
        Column("sides", Kind.INTEGER, "The size of every die in the set."),
        Column("regular", Kind.INTEGER, "Regular dice in the set."),
        Column("shadow", Kind.INTEGER, "Shadow dice in the set."),
        Column("queer", Kind.INTEGER, "Queer dice in the set."),
    ),
    (
        Column("dice", Kind.INTEGER, "Dice in the set."),
        *FIELD,
        Column("in_range_sum", Kind.BIGINT, "As field_sum, counting only values up to sides."),
        Column("expected_in_range", Kind.DOUBLE, "in_range_sum / out_of, correctly rounded."),
    ),
)


def count(settings: Settings, track: Track) -> Iterator[Batch]:
    sets = MixedSets(settings.max_sides, settings.max_dice, track)
    every_mix = mixes(settings.max_dice)
    # [mix, measure, sides] becomes one column for each measure, by sides and then by mix.
    sums = np.array([sets.field_sums(mix) for mix in every_mix])[:, :, 1:]
    field_sum, in_range_sum = sums.transpose(1, 2, 0).reshape(2, -1)
    keys = [(n, *mix, sum(mix)) for n in range(1, settings.max_sides + 1) for mix in every_mix]
    frame = pl.DataFrame(keys, ["sides", "regular", "shadow", "queer", "dice"], orient="row")
    out_of = frame["sides"].to_numpy() ** frame["dice"].to_numpy()
    yield (
        SETS,
        frame.with_columns(
            **field_columns(field_sum, out_of),
            in_range_sum=in_range_sum,
            expected_in_range=quotients(in_range_sum, out_of),
        ),
    )


STAGE = Stage(
    "bm-sets",
    "Every mix of regular, shadow and queer Button Men dice of one size.",
    Settings,
    lambda _: (SETS,),
    count,
)
