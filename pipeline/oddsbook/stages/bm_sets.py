"""Stage `bm-sets`: every mix of regular, shadow and queer dice of one size."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import polars as pl
from msgspec import Meta

from oddsbook.answers.columns import Column, Kind, quotient
from oddsbook.buttonmen.fields.sets import MixedSets, mixes
from oddsbook.buttonmen.rules.dice import MAX_SIDES
from oddsbook.dice.pools.sorted_rolls import number_of_sorted_rolls
from oddsbook.errors import InputError
from oddsbook.progress import Track
from oddsbook.stages.bm_columns import FIELD, field_columns
from oddsbook.stages.columns import ratio_columns
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table

MAX_DICE = 8
MAX_ROLLS = 100_000_000  # five dice of any size, six to d62, seven to d44, eight to d34


class Settings(StageSettings, frozen=True):
    max_sides: Annotated[int, Meta(ge=1, le=MAX_SIDES)] = 30
    max_dice: Annotated[int, Meta(ge=1, le=MAX_DICE)] = 5

    def __post_init__(self) -> None:
        sizes = range(1, MAX_SIDES + 1)
        limit = max(n for n in sizes if number_of_sorted_rolls(n, self.max_dice) <= MAX_ROLLS)
        if self.max_sides > limit:
            most = f"sets of {self.max_dice} dice go up to {limit} sides"
            raise InputError(f"{most}, not {self.max_sides}: lower max_sides or max_dice")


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
        quotient("expected_in_range", "in_range_sum"),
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
    in_range = ratio_columns("in_range_sum", "expected_in_range", in_range_sum, out_of)
    yield SETS, frame.with_columns(**field_columns(field_sum, out_of) | in_range)


STAGE = Stage(
    "bm-sets",
    "Every mix of regular, shadow and queer Button Men dice of one size.",
    Settings,
    lambda _: (SETS,),
    count,
)
