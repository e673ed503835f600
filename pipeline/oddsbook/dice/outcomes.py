"""Outcomes of any kind: numbers, labels such as "hit", and tuples of them."""

from collections.abc import Callable, Collection, Hashable, Mapping
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from itertools import chain
from numbers import Real
from typing import Any, TypeVar

from oddsbook.arguments import shown
from oddsbook.errors import WrongTypeError

T = TypeVar("T", bound=Hashable)

AnyNumber = int | Real | Decimal  # int comes first, as it is far quicker to test for
Faces = tuple[int | str, ...]  # of some dice or cards, lowest first
Shown = int | str | Faces  # a value in a player's situation, or an option
Score = Callable[[Any], int | Fraction]  # what an outcome is worth to a player, such as 1 for a win


def _kind_of(outcome: object) -> str:
    if isinstance(outcome, AnyNumber):
        return "numbers"
    if isinstance(outcome, tuple):
        return f"tuples of {len(outcome)}"
    is_a_label = isinstance(outcome, str | Enum | None)
    return "labels" if is_a_label else f"of type {type(outcome).__name__}"


def check_kind(asked: object, outcomes: Collection[object]) -> None:
    """Asking for an outcome of a kind that a roll lacks is a mistake, and not a chance of 0."""
    if isinstance(asked, Hashable) and _kind_of(asked) in map(_kind_of, outcomes):
        return
    kinds, advice = " and ".join(dict.fromkeys(map(_kind_of, outcomes))), ""
    if callable(asked):
        advice = ": for the chance of a condition, use chance_that"
    elif isinstance(asked, range | list | set | frozenset):
        advice = ": for the chance of any of several, use between or chance_that"
    raise WrongTypeError(f"the outcomes are {kinds}, so {shown(asked)} is not one{advice}")


def in_listed_order(ways: Mapping[T, int]) -> dict[T, int]:
    """Numbers from the lowest, then tuples of numbers likewise, then the others as they came."""
    are_numbers = _types_in(ways) <= {int, float}
    rank: Any = None if are_numbers else _rank  # sorting without a key is far quicker
    return {outcome: ways[outcome] for outcome in sorted(ways, key=rank)}


def are_plain(outcomes: Collection[object]) -> bool:
    """Whether they are made of Python's own numbers and text alone, and so need no converting."""
    return _types_in(outcomes) <= {int, float, bool, str}


def _types_in(outcomes: Collection[Any]) -> set[type]:
    """Their types, or those of their parts if all are tuples."""
    types = set(map(type, outcomes))
    return set(map(type, chain(*outcomes))) if types == {tuple} else types


def _rank(outcome: object) -> tuple[int, object]:
    if isinstance(outcome, AnyNumber):
        return 0, outcome
    if isinstance(outcome, tuple) and all(isinstance(part, AnyNumber) for part in outcome):
        return 1, outcome
    return 2, 0
