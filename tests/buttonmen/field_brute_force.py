"""Fields and initiative, roll by roll and straight from the rules."""

from collections import Counter
from itertools import combinations, product


def values_rolled(die):
    """One entry for each equally likely roll."""
    if die.value is not None:
        return [die.value]
    if "M" in die.skills:
        return [sum(die.sides)]
    return [sum(faces) for faces in product(*(range(1, n + 1) if n else [0] for n in die.sides))]


def counts_as(die, value):
    lowest = sum(1 for n in die.sides if n) if "g" in die.skills else value
    signs = (1, -1) if "k" in die.skills else (1,)
    return [sign * amount for amount in range(lowest, value + 1) for sign in signs]


def alone(die, value):
    if "d" in die.skills:
        return set()
    taken = {value} if die.skills & {"z", "B"} else set()
    if "s" in die.skills or ("q" in die.skills and value % 2):
        taken |= set(range(value, sum(die.sides) + 1))
    elif "k" not in die.skills:
        taken |= set(range(value + 1))
    return taken if die.skills & {"k", "B"} else taken | set(counts_as(die, value))


def field_of(dice, values):
    shown = list(zip(dice, values, strict=True))
    taken = set().union(*(alone(die, value) for die, value in shown))
    joining = [counts_as(die, value) for die, value in shown if "B" not in die.skills]
    for count in range(2, len(joining) + 1):
        for group in combinations(joining, count):
            taken.update(map(sum, product(*group)))
    return {value for value in taken if value > 0}


def every_field(dice):
    return [field_of(dice, values) for values in product(*map(values_rolled, dice))]


def by_size_and_value(dice):
    fields = every_field(dice)
    return Counter(map(len, fields)), Counter(value for field in fields for value in field)


def initiative(mine, theirs):
    """The ways to go first, to tie and to go second."""
    counted = [[die for die in side if not die.skills & set("twgG`")] for side in (mine, theirs)]
    my_rolls, their_rolls = (
        [[*sorted(values), float("inf")] for values in product(*map(values_rolled, side))]
        for side in counted
    )
    ways = Counter((a > b) - (a < b) for a in my_rolls for b in their_rolls)
    return ways[-1], ways[0], ways[1]
