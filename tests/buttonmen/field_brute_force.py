"""Fields, roll by roll and straight from the rules as they are written."""

from collections import Counter, namedtuple
from functools import cache
from itertools import combinations, product

Plain = namedtuple("Plain", "skills sides")  # all that these rules read of a die, quick to hash


def values_rolled(die):
    """One entry for each equally likely roll."""
    if die.value is not None:
        return [die.value]
    if die.skills & {"M", "`"}:
        return [sum(die.sides)]
    return [sum(faces) for faces in product(*(range(1, n + 1) if n else [0] for n in die.sides))]


def lowest(die):
    return sum(1 for n in die.sides if n)


def counts_as(die, value):
    if "`" in die.skills:
        return [value]
    least = lowest(die) if "g" in die.skills else value
    signs = (1, -1) if "k" in die.skills else (1,)
    return [sign * amount for amount in range(least, value + 1) for sign in signs]


def alone(die, value, fire=0):
    """What a die takes by any attack but skill and trip."""
    if die.skills & {"d", "`"}:
        return set()
    taken = {value} if die.skills & {"z", "B"} else set()
    if "s" in die.skills or ("q" in die.skills and value % 2):
        taken |= set(range(value, sum(die.sides) + 1))
    elif not die.skills & {"k", "F"}:
        taken |= set(range(min(value + fire, sum(die.sides)) + 1))
    return taken


@cache
def by_skill(group, fire):
    skills = [die.skills for die, _ in group]
    if any("B" in each for each in skills) or sum("`" in each for each in skills) > 1:
        return set()
    if len(group) == 1 and skills[0] & {"k", "d", "`"}:
        return set()
    raised = min(fire, sum(sum(die.sides) - value for die, value in group))
    sums = map(sum, product(*(counts_as(die, value) for die, value in group)))
    return {total + extra for total in sums for extra in range(raised + 1)}


@cache
def field_of(shown, skill_attacks):
    taken = set()
    for count in range(1, len(shown) + 1):
        for places in combinations(range(len(shown)), count):
            idle = [it for place, it in enumerate(shown) if place not in places]
            fire = sum(value - lowest(die) for die, value in idle if "F" in die.skills)
            if count == 1:
                taken |= alone(*shown[places[0]], fire)
            if skill_attacks:
                taken |= by_skill(tuple(shown[place] for place in places), fire)
    return {value for value in taken if value > 0}


def by_size_and_value(dice, skill_attacks=True):
    """A roll is sorted, so that its other orders need not be worked out again."""
    plain = [Plain(frozenset(map(str, die.skills)), die.sides) for die in dice]
    order = [(sorted(it.skills), it.sides) for it in plain]
    values = product(*map(values_rolled, dice))
    rolls = (sorted(zip(order, it, plain, strict=True)) for it in values)
    fields = [field_of(tuple((die, v) for _, v, die in roll), skill_attacks) for roll in rolls]
    return Counter(map(len, fields)), Counter(value for field in fields for value in field)
