"""A column, of a published table or of a command's answer."""

from dataclasses import dataclass
from enum import Enum

DECIMAL_DIGITS = 38  # the most that a decimal holds, in DuckDB, Parquet and polars


class Kind(Enum):
    """A column's type."""

    INTEGER = "integer"
    BIGINT = "bigint"  # an exact integer that a bound proves to fit
    DIGITS = "digits"  # an exact integer of any length: see `frames.LongIntegers`
    DOUBLE = "double"
    TEXT = "text"
    BOOLEAN = "boolean"


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    meaning: str
    nullable: bool = False

    @property
    def is_exact(self) -> bool:
        """Whether it holds counts, of which every digit matters."""
        return self.kind in (Kind.BIGINT, Kind.DIGITS)


def out_of(kind: Kind = Kind.BIGINT) -> Column:
    return Column("out_of", kind, "Ways in all: the exact chance is ways / out_of.")


def quotient(name: str, exact: str) -> Column:
    """The float that stands beside a column of exact counts."""
    return Column(name, Kind.DOUBLE, f"{exact} / out_of, correctly rounded.")


def chance(of: str, kind: Kind = Kind.BIGINT) -> tuple[Column, ...]:
    """The three columns of a chance. `of` completes "Ways ...", as in "to roll this total"."""
    return Column("ways", kind, f"Ways {of}."), out_of(kind), quotient("probability", "ways")


def at_least(kind: Kind = Kind.BIGINT) -> tuple[Column, ...]:
    return (
        Column("at_least_ways", kind, "Ways to get this much or more, over the same out_of."),
        quotient("at_least", "at_least_ways"),
    )
