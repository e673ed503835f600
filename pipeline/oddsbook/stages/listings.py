"""The rows of a named distribution, whose counts may be of any length."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from oddsbook.answers.columns import Column
from oddsbook.dice.chart import OR_LESS, OR_MORE, Listing
from oddsbook.errors import InputError
from oddsbook.figures import digits

MAX_LABEL_LENGTH = 60


def check_label(name: str) -> None:
    """Refuse a name that would not stand well in a row."""
    if not (name.isprintable() and name == name.strip() and 0 < len(name) <= MAX_LABEL_LENGTH):
        raise InputError(
            f"a name has 1 to {MAX_LABEL_LENGTH} printable characters, with no space at either end"
        )


def listing_columns(
    key: Column, listing: Listing, count: Callable[[int], Any] = digits
) -> dict[str, Any]:
    """Each value's chance, and that of so much or better. A column that is constant is no list."""
    ways, out_of, rows = listing.ways.values(), listing.tails[0], len(listing)
    tails = [*map(listing.or_better, listing.ways)] if listing.ranks else listing.tails[:-1]
    return {
        key.name: listing.values,
        "ways": list(map(count, ways)),
        "out_of": count(out_of),
        "probability": [n / out_of for n in ways],
        "at_least_ways": list(map(count, tails)),
        "at_least": [n / out_of for n in tails],
        OR_MORE.name: [False] * (rows - 1) + [listing.or_more],
        OR_LESS.name: [listing.or_less] + [False] * (rows - 1),
    }


def mean_columns(mean: Fraction, count: Callable[[int], Any] = digits) -> dict[str, Any]:
    result_sum, out_of = map(count, mean.as_integer_ratio())
    return {"result_sum": result_sum, "out_of": out_of, "mean": float(mean)}
