"""The words and columns that several answers share."""

from collections.abc import Callable, Sequence
from typing import Any

from oddsbook.answers import measures
from oddsbook.answers.columns import Column, Kind
from oddsbook.answers.measures import Measure
from oddsbook.arcs.dice import KINDS, Pool

NO_RANSACK = "Trophies are pieces destroyed here. They leave out any that Ransack wins."


def counted(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount} {noun if amount == 1 else plural or noun + 's'}"


def listed(phrases: Sequence[str]) -> str:
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last


def dice_in_words(pool: Pool) -> str:
    kinds = [f"{dice} {kind}" for kind, dice in pool._asdict().items() if dice] or ["no"]
    return f"{listed(kinds)} {'die' if pool.dice == 1 else 'dice'}"


def battles_in_words(battles: int) -> str:
    return "one battle" if battles == 1 else f"{battles} battles"


def pool_measures(read: Callable[[Any], Pool | None]) -> list[Measure[Any]]:
    def dice_of(kind: str) -> Measure[Any]:
        column = Column(kind, Kind.INTEGER, f"{kind.title()} dice.", nullable=True)
        return measures.plain(column, lambda row: getattr(read(row), kind, None))

    return list(map(dice_of, KINDS))
