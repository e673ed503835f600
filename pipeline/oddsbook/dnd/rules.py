"""A character's six ability scores: what can be asked of them, and the ways to roll them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from itertools import zip_longest
from math import floor, inf
from operator import and_
from typing import Any

from oddsbook.arguments import check_fields, checked
from oddsbook.dice.distribution import Distribution
from oddsbook.dice.notation.reading import read_mechanic
from oddsbook.dice.notation.spelling import say, spell
from oddsbook.dice.notation.tree import Mechanic, has_dice
from oddsbook.errors import InputError, about, quoted, suggestion

ABILITIES = 6
MAX_ROLLS = 24
POINT_BUY_BUDGET = 27
POINT_BUY_COSTS = {8: 0, 9: 1, 10: 2, 11: 3, 12: 4, 13: 5, 14: 7, 15: 9}
POSSIBLE_SCORES = range(1, 31)  # for any creature

_SCORE = r"-?[0-9]{1,6}"
# What a character sheet has around its scores: the abilities, and modifiers such as (+2).
_ABILITY = "strength|dexterity|constitution|intelligence|wisdom|charisma|str|dex|con|int|wis|cha"
_BESIDE_SCORES = re.compile(
    rf"(?<![a-z])(?:(?:{_ABILITY})\.?\s*[:=]?|and|&)(?![a-z])|\((?:[+-][0-9]{{1,2}}|0)\)|\.\s*$",
    re.IGNORECASE,
)


def modifier(score: int) -> int:
    return (score - 10) // 2


@dataclass(frozen=True)
class Condition:
    """Something that six scores may satisfy. Conditions combine with `&`."""

    # The least that the highest score may be, then the second highest, as far as it matters.
    floors: tuple[int, ...] = ()
    min_total: float = -inf
    max_total: float = inf
    min_modifier_sum: float = -inf

    def __and__(self, other: "Condition") -> "Condition":
        ranks = zip_longest(self.floors, other.floors)
        return Condition(
            tuple(max(least for least in pair if least is not None) for pair in ranks),
            max(self.min_total, other.min_total),
            min(self.max_total, other.max_total),
            max(self.min_modifier_sum, other.min_modifier_sum),
        )

    def allows(self, total: Any, modifier_sum: Any) -> Any:
        """Whether the two sums pass. They may be numbers, or arrays of numbers."""
        in_range = (total >= self.min_total) & (total <= self.max_total)
        return in_range & (modifier_sum >= self.min_modifier_sum)

    def in_words(self, total: str = "the total") -> str:
        sums = (total, self.min_total, "more"), (total, self.max_total, "less")
        bounds = *sums, ("the sum of modifiers", self.min_modifier_sum, "more")
        clauses = [f"{name} is {n} or {side}" for name, n, side in bounds if abs(n) != inf]
        counts = {least: rank for rank, least in enumerate(self.floors, 1)}
        if len(counts) > 2:
            clauses.append(f"the best scores match or beat {', '.join(map(str, self.floors))}")
        else:
            subjects = {1: "at least 1 score is", ABILITIES: "every score is"}
            clauses += [
                f"{subjects.get(count, f'at least {count} scores are')} {least} or more"
                for least, count in counts.items()
            ]
        return " and ".join(clauses)


ANYTHING = Condition()


def total_above(total: float | Fraction) -> Condition:
    return Condition(min_total=floor(total) + 1)


def at_least(typed: str) -> Condition:
    """Read `2x15`: at least two scores of 15 or more."""
    pattern = rf"\s*([0-9]{{1,6}})\s*[xX*\N{{MULTIPLICATION SIGN}}]\s*({_SCORE})\+?\s*"
    if not (found := re.fullmatch(pattern, typed)):
        raise InputError(f"cannot read {quoted(typed)}: write 2x15 for two scores of 15 or more")
    count, score = map(int, found.groups())
    if not 1 <= count <= ABILITIES:
        raise InputError(f"a set has six scores, so ask for 1 to {ABILITIES} of them, not {count}")
    return Condition(floors=(score,) * count)


def beats(typed: str) -> Condition:
    """Read `15,14,13,12,10,8`: with both sets sorted, every score matches or beats its rival."""
    return Condition(floors=_six_numbers(typed))


@checked
def read_scores(typed: str) -> tuple[int, ...]:
    """A character's six scores, highest first, from text such as `[15, 14, 13, 12, 10, 8]`."""
    scores = _six_numbers(typed)
    for score in scores:
        if score not in POSSIBLE_SCORES:
            least, most = POSSIBLE_SCORES[0], POSSIBLE_SCORES[-1]
            raise InputError(f"{score} is not an ability score: they run from {least} to {most}")
    return scores


def _six_numbers(typed: str) -> tuple[int, ...]:
    bare = _BESIDE_SCORES.sub(" ", typed.replace("\N{MINUS SIGN}", "-"))
    # A dash separates two scores, unless it follows a gap and touches a number: then it is a minus.
    separated = re.sub(r"(?<=[0-9])-|-(?=\s)|\N{EN DASH}", ",", bare)
    scores = re.findall(r"[^\s,;/|\[\](){}]+", separated)
    if len(scores) != ABILITIES or not all(re.fullmatch(_SCORE, score) for score in scores):
        raise InputError(f"cannot read {quoted(typed)}: write six scores, as in 15,14,13,12,10,8")
    return tuple(sorted(map(int, scores), reverse=True))


@dataclass(frozen=True)
class Method:
    """The fields are the keys of a house method in the config, in the order in which they apply."""

    # The dice for one score, which is rolled again for as long as it is under `min_score`.
    score: str | Distribution[int]
    min_score: int | None = None
    # This many scores are rolled, and the best six are kept.
    rolls: int = ABILITIES
    # The whole set is rolled again until those six satisfy all of these.
    min_total: int | None = None
    max_total: int | None = None
    min_modifier_sum: int | None = None
    at_least: tuple[str, ...] = ()

    mechanic: Mechanic | None = field(init=False, repr=False, compare=False)  # of a score in text
    set_rule: Condition = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        check_fields(self, at_least=str | Collection[str])
        if self.rolls not in range(ABILITIES, MAX_ROLLS + 1):
            allowed = f"{ABILITIES} to {MAX_ROLLS} rolls"
            raise InputError(f"the best six are kept of {allowed}, not {self.rolls}")
        mechanic = _read_score(self.score) if isinstance(self.score, str) else None
        counts = (self.at_least,) if isinstance(self.at_least, str) else tuple(self.at_least)
        sums = Condition(
            min_total=-inf if self.min_total is None else self.min_total,
            max_total=inf if self.max_total is None else self.max_total,
            min_modifier_sum=-inf if self.min_modifier_sum is None else self.min_modifier_sum,
        )
        rule = reduce(and_, map(at_least, counts), sums)
        vars(self).update(mechanic=mechanic, at_least=counts, set_rule=rule)

    def dice(self) -> str:
        """How one score is rolled, in plain notation."""
        return spell(self.mechanic) if self.mechanic else "your own distribution"

    def definition(self) -> str:
        """The dice in plain notation, and then any rules in words."""
        return self._with_rules(self.dice())

    def in_words(self) -> str:
        """As a player says it, such as "4d6, drop the lowest"."""
        return self._with_rules(say(self.mechanic) if self.mechanic else self.dice())

    def _with_rules(self, dice: str) -> str:
        steps = [dice]
        if self.mechanic and self.mechanic.has_choices:
            steps.append("each score is played for its highest mean")
        if self.min_score is not None:
            steps.append(f"a score under {self.min_score} is rerolled")
        if self.rolls > ABILITIES:
            steps.append(f"the best six of {self.rolls} scores are kept")
        if self.set_rule != ANYTHING:
            steps.append(f"the set is rerolled unless {self.set_rule.in_words()}")
        return "; ".join(steps)


def _read_score(typed: str) -> Mechanic:
    with about(quoted(typed)):
        mechanic = read_mechanic(typed)
        if mechanic.parameters:
            raise InputError(f"{mechanic.parameters[0]} is never set")
        if mechanic.gives != "number":
            raise InputError(f"a score is a number, and this gives a {mechanic.gives}")
        if not has_dice(mechanic):
            raise InputError("there are no dice in it; write something like 4d6kh3")
    return mechanic


AnyMethod = str | Distribution[int] | Method  # a method, its name, or the roll for one score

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


def find_method(typed: AnyMethod, house_methods: Mapping[str, Method] = {}) -> tuple[str, Method]:
    """The method of this name, or else six rolls of this expression, with the name to show."""
    if not isinstance(typed, str):
        method = typed if isinstance(typed, Method) else Method(typed)
        return method.dice(), method
    methods = METHODS | dict(house_methods)
    names = {folded(name): name for name in methods}
    if name := typed if typed in methods else names.get(folded(typed)):
        return name, methods[name]
    if re.search(r"(?<![a-z])d\s*[0-9%{(]|[0-9)]\s*d|\bdf|\bdraw\s*\(", typed.lower()):
        return " ".join(typed.replace("\n", "; ").split()), Method(typed)
    hint = suggestion(folded(typed), methods, "methods")
    raise InputError(f"{quoted(typed)} is neither a method nor dice such as 4d6kh3; {hint}")


def folded(name: str) -> str:
    """A method's name in the form in which names are compared."""
    return "-".join(name.casefold().replace("_", " ").split())
