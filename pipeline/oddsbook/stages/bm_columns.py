"""Columns that the Button Men tables of fields share."""

import polars as pl

from oddsbook.buttonmen.masks import Integers
from oddsbook.dice.chance import quotients
from oddsbook.stages.schema import Column, Kind

FIELD = (
    Column("field_sum", Kind.BIGINT, "The size of the field of attack, added up over all rolls."),
    Column("out_of", Kind.BIGINT, "Rolls in all: the exact mean is field_sum / out_of."),
    Column("expected_field", Kind.DOUBLE, "field_sum / out_of, correctly rounded."),
)
FIELD_SIZE = Column("field_size", Kind.INTEGER, "How many values the dice could capture.")
VALUE = Column("value", Kind.INTEGER, "The value that a lone regular target shows.")


def field_columns(field_sum: Integers, out_of: Integers) -> dict[str, pl.Series]:
    return _ratio(("field_sum", "out_of", "expected_field"), field_sum, out_of)


def chance_columns(ways: Integers, out_of: Integers) -> dict[str, pl.Series]:
    return _ratio(("ways", "out_of", "probability"), ways, out_of)


def _ratio(names: tuple[str, ...], above: Integers, below: Integers) -> dict[str, pl.Series]:
    return dict(zip(names, map(pl.Series, (above, below, quotients(above, below))), strict=True))
