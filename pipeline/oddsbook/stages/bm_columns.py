"""Columns that the Button Men tables of fields share."""

import polars as pl

from oddsbook.answers.columns import Column, Kind, chance
from oddsbook.buttonmen.masks import Integers
from oddsbook.stages.columns import ratio_columns

FIELD = (
    Column("field_sum", Kind.BIGINT, "The size of the field of attack, added up over all rolls."),
    Column("out_of", Kind.BIGINT, "Rolls in all: the exact mean is field_sum / out_of."),
    Column("expected_field", Kind.DOUBLE, "field_sum / out_of, correctly rounded."),
)
FIELD_SIZE = Column("field_size", Kind.INTEGER, "How many values the dice could capture.")
VALUE = Column("value", Kind.INTEGER, "The value that a lone regular target shows.")
SIZE_CHANCE = chance("to roll a field of this size")
VALUE_CHANCE = chance("to have this value in the field")


def field_columns(field_sum: Integers, out_of: Integers) -> dict[str, pl.Series]:
    return ratio_columns("field_sum", "expected_field", field_sum, out_of)
