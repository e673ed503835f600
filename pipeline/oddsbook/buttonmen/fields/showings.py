"""What a recipe's dice can do at each value that they may show, at all their sizes at once.

A die at one value is a *showing*. A plain swing die that shows 7 attacks alike at every size from 7
up, so a showing has a *profile*: its ways at each size. For `(V)`, of 6 to 12 sides, that of a 7 is
(0, 1, 1, 1, 1, 1, 1). What a shadow die takes depends on its size, so each of its profiles has a
single 1.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from math import gcd
from operator import mul
from typing import NamedTuple

from oddsbook.buttonmen.notation.recipes import Recipe
from oddsbook.buttonmen.rules import fire, legal
from oddsbook.buttonmen.rules.attacks import can_make, is_warrior, reach
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.moves import REROLL_THEIR_TARGET, Attack
from oddsbook.buttonmen.rules.rerolls import opening_roll, rerolled
from oddsbook.buttonmen.rules.specials import MAKES_NO_SKILL_ATTACKS

SETTLED = -1  # in place of the index of a choice, for the dice that have only one size
_TARGET = [Die((1,))]  # a field is against a lone regular die, whose size does not matter


class Showing(NamedTuple):
    """A die at one value, as a field of attack sees it. Sets of values are bit masks."""

    takes: int  # the values that it captures with no help
    adds: tuple[int, ...]  # what it can count as in a skill attack
    most: int  # the highest of those, or 0 if that is higher
    bars_its_like: bool = False  # no two such dice attack together, as no two warriors do
    # These are left empty unless the side has a fire die, so that more showings are equal.
    raises: tuple[int, ...] = ()  # the values from which fire can raise its lone attacks
    headroom: int = 0  # how far fire can raise it
    lends: int | None = None  # how far it can be turned down, if it is a fire die

    @property
    def highest(self) -> int:
        """The most that it could take alone, or add to a sum, with all the fire it can use."""
        return max(self.takes.bit_length() - 1, max([self.most, *self.raises]) + self.headroom)


Showings = Mapping[Showing, int]  # some showings of one die, with the ways to roll each
Profile = tuple[int, ...]


@lru_cache(maxsize=4096)
def showings(
    die: Die, is_reroll: bool = False, skill_attacks: bool = True, has_fire: bool = False
) -> Showings:
    """All the showings of a die. The flags describe its side."""
    is_rerolled = is_reroll and die.value is None and not is_warrior(die)
    found = Counter[Showing]()
    for rolled, roll in rerolled(die) if is_rerolled else [(die, opening_roll(die))]:
        allowed = legal.attacks_between([rolled], _TARGET, skill_attacks)
        alone = [attack for attack in allowed if attack not in REROLL_THEIR_TARGET]
        joins = skill_attacks and can_make(rolled, Attack.SKILL)
        bars_its_like = joins and not legal.may_attack(Attack.SKILL, [rolled, rolled], _TARGET)
        for value, ways in roll.items():
            in_a_sum = reach(rolled, value, Attack.SKILL) if joins else ()
            adds = tuple([amount for span in in_a_sum for amount in span])
            showing = Showing(_takes(rolled, value, alone), adds, max((0, *adds)), bars_its_like)
            found[_with_fire(showing, rolled, value, alone) if has_fire else showing] += ways
    return dict(found)


def _takes(die: Die, value: int, attacks: Sequence[Attack]) -> int:
    takes = 0
    for attack in attacks:
        for span in reach(die, value, attack):
            if span.stop > 1:  # fields start at 1
                takes |= (1 << span.stop) - (1 << span.start if span.start > 0 else 2)
    return takes


def _with_fire(showing: Showing, die: Die, value: int, attacks: Sequence[Attack]) -> Showing:
    raised = [attack for attack in attacks if fire.can_raise(attack, die, value)]
    raises = (value,) * (Attack.POWER in raised) + showing.adds * (Attack.SKILL in raised)
    headroom, lends = fire.headroom(die, value), fire.can_lend(die, value)
    return showing._replace(raises=raises, headroom=headroom, lends=lends)


class DieBySize:
    """One die, by its showings at each size of its choice. A fixed die has one size."""

    def __init__(self, by_size: Sequence[Showings]) -> None:
        self.by_size = by_size
        self.most_at_one_size = max(map(len, by_size))
        self.distinct = list(dict.fromkeys([it for at_size in by_size for it in at_size]))
        self.last = self.distinct[-1]  # which tells what kind of die it is
        self._beside: dict[Profile, dict[Profile, Showings]] = {}

    @cached_property
    def by_profile(self) -> dict[Profile, Showings]:
        """A showing's ways at a size are its ways here times the profile's at that size."""
        found: defaultdict[Profile, dict[Showing, int]] = defaultdict(dict)
        for showing in self.distinct:
            ways = [at_size.get(showing, 0) for at_size in self.by_size]
            common = gcd(*ways)
            found[tuple([count // common for count in ways])][showing] = common
        return dict(found)

    def beside(self, profile: Profile) -> dict[Profile, Showings]:
        """The showings that fit some size along with rolls of a profile, by the profile of both."""
        if profile not in self._beside:
            found: defaultdict[Profile, dict[Showing, int]] = defaultdict(dict)
            for own, some in self.by_profile.items():
                if any(both := together(profile, own)):
                    found[both].update(some)
            self._beside[profile] = dict(found)
        return self._beside[profile]


Group = Sequence[DieBySize]  # the dice that share a choice, or else all those of settled size


def size_count(group: Group) -> int:
    return len(group[0].by_size)


def together(first: Profile, second: Profile) -> Profile:
    return tuple(map(mul, first, second))


def groups_of(recipe: Recipe) -> dict[int, Group]:
    """By the index of their choice, in the order in which they are best added.

    Settled dice go first, as every setting shares them. A lone die of many values goes last.
    """
    has_fire = any(fire.can_lend(written.die, 0) is not None for written in recipe.written)
    side = recipe.is_mid_round, recipe.special not in MAKES_NO_SKILL_ATTACKS, has_fire
    by_pick = defaultdict(list)
    for written, pick in zip(recipe.written, recipe.picks, strict=True):
        dice = [written.die] if pick is None else list(map(written.at, recipe.choices[pick].sizes))
        sized = DieBySize([showings(die, *side) for die in dice])
        by_pick[SETTLED if pick is None or len(dice) == 1 else pick].append(sized)
    groups = [(pick, sorted(dice, key=_order_in_group)) for pick, dice in by_pick.items()]
    groups.sort(key=lambda it: (it[0] != SETTLED, -len(it[1]), len(it[1][-1].distinct)))
    return dict(groups)


def _order_in_group(sized: DieBySize) -> tuple[bool, bool, int]:
    """Warriors must come first. Few showings keep the rolls few, and a stinger makes many merge."""
    has_a_choice = len(set(map(abs, sized.last.adds))) > 1
    return not sized.last.bars_its_like, not has_a_choice, sized.most_at_one_size
