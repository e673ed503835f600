"""Ways to roll six ability scores, as data."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from math import inf
from typing import Annotated

from msgspec import Meta, Struct

from oddsbook.dnd import rules
from oddsbook.dnd.notation import plain_spelling
from oddsbook.dnd.rules import ABILITIES, ANYTHING, Condition
from oddsbook.errors import InputError

MAX_ROLLS = 24
MAX_NAME_LENGTH = 60

Bound = Annotated[int, Meta(ge=-100_000, le=100_000)] | None


class Method(Struct, frozen=True, forbid_unknown_fields=True):
    """The fields are the keys of a house method in the config, in the order in which they apply."""

    # The dice for one score, which is rolled again for as long as it is under `min_score`.
    score: str
    min_score: Bound = None
    # This many scores are rolled, and the best six are kept.
    rolls: Annotated[int, Meta(ge=ABILITIES, le=MAX_ROLLS)] = ABILITIES
    # The whole set is rolled again until those six satisfy all of these.
    min_total: Bound = None
    max_total: Bound = None
    min_modifier_sum: Bound = None
    at_least: tuple[str, ...] = ()

    def set_rule(self) -> Condition:
        sums = Condition(
            min_total=-inf if self.min_total is None else self.min_total,
            max_total=inf if self.max_total is None else self.max_total,
            min_modifier_sum=-inf if self.min_modifier_sum is None else self.min_modifier_sum,
        )
        return rules.all_of(sums, *map(rules.at_least, self.at_least))

    def definition(self) -> str:
        """The method in words."""
        steps = [plain_spelling(self.score)]
        if self.min_score is not None:
            steps.append(f"a score under {self.min_score} is rerolled")
        if self.rolls > ABILITIES:
            steps.append(f"the best six of {self.rolls} scores are kept")
        if self.set_rule() != ANYTHING:
            steps.append(f"the set is rerolled unless {self.set_rule().in_words()}")
        return "; ".join(steps)


METHODS = {
    "3d6": Method("3d6"),
    "4d6kh3": Method("4d6kh3"),
    "4d6ro1kh3": Method("4d6ro1kh3"),
    "4d6rr1kh3": Method("4d6rr1kh3"),
    "2d6+6": Method("2d6+6"),
    "5d6kh3": Method("5d6kh3"),
    "best-of-seven": Method("4d6kh3", rolls=7),
    "mercer": Method("4d6kh3", min_total=70),
    "third-edition": Method("4d6kh3", min_modifier_sum=1, at_least=("1x14",)),
    "colville": Method("4d6kh3", min_score=8, at_least=("2x15",)),
}


def check_name(name: str) -> None:
    """Refuse a name that a house method cannot have."""
    if not (name.isprintable() and name == name.strip() and 0 < len(name) <= MAX_NAME_LENGTH):
        raise InputError(
            f"a name has 1 to {MAX_NAME_LENGTH} printable characters, with no space at either end"
        )
    if _folded(name) in METHODS:
        raise InputError("a listed method has that name")


def find_method(typed: str, house_methods: Mapping[str, Method]) -> tuple[str, Method]:
    """The method of this name, or else six rolls of this expression, with the name to show."""
    methods = METHODS | dict(house_methods)
    names = {_folded(name): name for name in methods}
    if name := typed if typed in methods else names.get(_folded(typed)):
        return name, methods[name]
    if re.search(r"(?<![a-z])d\s*[0-9%]|[0-9]\s*d", typed.lower()):
        return " ".join(typed.split()), Method(typed)
    close = get_close_matches(_folded(typed), names, n=1)
    hint = f"did you mean {names[close[0]]}?" if close else f"the methods are {', '.join(methods)}"
    raise InputError(f"{typed!r} is neither a method nor dice such as 4d6kh3; {hint}")


def _folded(name: str) -> str:
    return "-".join(name.casefold().replace("_", " ").split())
