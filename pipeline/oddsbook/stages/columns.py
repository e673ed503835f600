"""Columns that mean the same in every table."""

from oddsbook.stages.schema import Column, Kind


def chance(of: str, kind: Kind = Kind.BIGINT) -> tuple[Column, ...]:
    """The three columns of a chance. `of` completes "Ways ...", as in "to roll this total"."""
    return (
        Column("ways", kind, f"Ways {of}."),
        Column("out_of", kind, "Ways in all: the exact chance is ways / out_of."),
        Column("probability", Kind.DOUBLE, "ways / out_of, correctly rounded."),
    )


def at_least(kind: Kind = Kind.BIGINT) -> tuple[Column, ...]:
    return (
        Column("at_least_ways", kind, "Ways to get this much or more, over the same out_of."),
        Column("at_least", Kind.DOUBLE, "at_least_ways / out_of, correctly rounded."),
    )
