"""The rows of a named distribution, whose counts may be of any length."""

from typing import Any

from oddsbook.answers.columns import Column
from oddsbook.dice.chart import Listing
from oddsbook.errors import InputError
from oddsbook.figures import digits

MAX_LABEL_LENGTH = 60


def check_label(name: str) -> None:
    """Refuse a name that would not stand well in a row."""
    if not (name.isprintable() and name == name.strip() and 0 < len(name) <= MAX_LABEL_LENGTH):
        raise InputError(
            f"a name has 1 to {MAX_LABEL_LENGTH} printable characters, with no space at either end"
        )


def listing_columns(key: Column, listing: Listing) -> dict[str, Any]:
    """Each value's chance, and that of so much or more."""
    ways, tails, out_of = listing.ways.values(), listing.tails[:-1], listing.tails[0]
    return {
        key.name: listing.values,
        "ways": list(map(digits, ways)),
        "out_of": digits(out_of),
        "probability": [count / out_of for count in ways],
        "at_least_ways": list(map(digits, tails)),
        "at_least": [count / out_of for count in tails],
    }
