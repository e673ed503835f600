"""Initiative roll by roll, and every reaction that the rules allow, partial turns included."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.rerolls import resized
from tests.buttonmen.field_brute_force import lowest, values_rolled

showing = cache(Die.showing)


def counted(side):
    return tuple(die for die in side if not die.skills & set("twgG`"))


@cache
def every_roll(side):
    return list(product(*([showing(die, v) for v in values_rolled(die)] for die in counted(side))))


def key(roll):
    return [*sorted(die.value for die in roll), float("inf")]


def as_rolled(mine, theirs):
    """The ways to go first, to tie and to go second."""
    my_keys, their_keys = (list(map(key, every_roll(side))) for side in (mine, theirs))
    ways = Counter((a > b) - (a < b) for a in my_keys for b in their_keys)
    return ways[-1], ways[0], ways[1]


@cache
def comeback(own, other):
    """The best chance of going first for a side that does not have initiative."""

    def holds(dice):
        return 1 - comeback(other, dice) if key(dice) < key(other) else 0

    turns = [range(lowest(d), d.value + 1) if "f" in d.skills else [d.value] for d in own]
    options = [holds(tuple(map(showing, own, v))) for v in product(*turns) if own]
    for place, die in enumerate(own):
        if "c" in die.skills and "k" not in die.skills:
            rerolls = [
                mean([holds((*own[:place], new, *own[place + 1 :])) for [new] in every_roll((it,))])
                for it in resized(die)
            ]
            options.append(mean(rerolls))
    return max(options, default=0)


def after_reactions(mine, theirs):
    def first(a, b):
        if_ahead = [1 - comeback(b, a)] if key(a) <= key(b) else []
        return mean(if_ahead + ([comeback(a, b)] if key(a) >= key(b) else []))

    return mean([first(a, b) for a in every_roll(mine) for b in every_roll(theirs)])


def mean(chances):
    return Fraction(sum(chances)) / len(chances)
