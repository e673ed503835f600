"""Arithmetic on independent rolls, whether or not their totals are bounded."""

import operator
from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate
from math import ceil, gcd, lcm, log10, prod

from oddsbook.dice import endless, polynomials
from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.endless import EndlessWays, Streak, Streaks, integer_steps, tails, times_streaks
from oddsbook.dice.polynomials import BYTES_PER_TERM, Ways, term_steps
from oddsbook.dice.polynomials.kronecker import digits
from oddsbook.dice.pools.keeping import kept_sum
from oddsbook.dice.weights import in_order, mixed
from oddsbook.errors import InputError

AnyWays = Ways | EndlessWays

_ENDLESS_BOTH_WAYS = "a max or min that is endless both up and down cannot be counted exactly"


def add(first: AnyWays, second: AnyWays, meter: Meter) -> AnyWays:
    if isinstance(first, dict) and isinstance(second, dict):
        return polynomials.multiply(first, second, meter)
    a, b = as_endless(first), as_endless(second)
    head = polynomials.multiply(a.head, b.head, meter)
    return EndlessWays(head, a.rises + b.rises, a.falls + b.falls)


def total(rolls: Sequence[AnyWays], meter: Meter) -> AnyWays:
    """The sum of any number of rolls. Adding the short ones first keeps the products small."""
    return reduce(lambda a, b: add(a, b, meter), sorted(rolls, key=len) or [{0: 1}])


def subtract(first: AnyWays, second: AnyWays, meter: Meter) -> AnyWays:
    return add(first, scaled(second, -1), meter)


def repeated(roll: AnyWays, count: int, meter: Meter) -> AnyWays:
    """The sum of `count` such rolls."""
    if isinstance(roll, dict):
        return polynomials.power(roll, count, meter)
    if min(roll.head.values()) < 0:  # which `power` does not take
        return total([roll] * count, meter)
    head = polynomials.power(roll.head, count, meter)
    rises, falls = (+Counter({s: n * count for s, n in side.items()}) for side in roll[1:])
    return _plainest(EndlessWays(head, rises, falls))


def scaled(roll: AnyWays, factor: int) -> AnyWays:
    if not factor:
        return {0: 1}
    if isinstance(roll, dict):
        return _stretched(roll, factor)
    rises, falls = (Counter({s.scaled(abs(factor)): n for s, n in it.items()}) for it in roll[1:])
    head = _stretched(roll.head, factor)
    return EndlessWays(head, rises, falls) if factor > 0 else EndlessWays(head, falls, rises)


def multiply(first: AnyWays, second: AnyWays, meter: Meter) -> AnyWays:
    if not isinstance(second, dict):
        first, second = second, first
    if not isinstance(second, dict):
        raise InputError("the product of two exploding rolls cannot be counted exactly")
    if list(second.values()) == [1] and 0 not in second:
        return scaled(first, *second)
    if isinstance(first, dict):
        return _pair_by_pair(operator.mul, first, second, meter)
    return mixture([(scaled(first, factor), ways) for factor, ways in second.items()], meter)


def divide(first: AnyWays, second: AnyWays, meter: Meter) -> AnyWays:
    """The quotient, rounded down."""
    if not isinstance(second, dict):
        raise InputError("dividing by an exploding roll cannot be counted exactly")
    if 0 in second:
        raise InputError("it can divide by zero")
    if isinstance(first, dict):
        return _pair_by_pair(operator.floordiv, first, second, meter)
    return mixture([(_quotient(first, by, meter), ways) for by, ways in second.items()], meter)


def remainder(first: AnyWays, second: AnyWays, meter: Meter) -> AnyWays:
    """What is left by a division that rounds down."""
    if not isinstance(first, dict) or not isinstance(second, dict):
        raise InputError("% cannot be counted exactly with an exploding roll: cap it with min")
    if 0 in second:
        raise InputError("it can divide by zero")
    return _pair_by_pair(operator.mod, first, second, meter)


def maximum(first: AnyWays, second: AnyWays, meter: Meter) -> AnyWays:
    if isinstance(first, dict) and isinstance(second, dict):
        return kept_sum([(first, 1), (second, 1)], range(1), meter)
    a, b = as_endless(first), as_endless(second)
    if a.falls and b.falls:  # the highest is the negative of the lowest of their negatives
        if a.rises or b.rises:
            raise InputError(_ENDLESS_BOTH_WAYS)
        return scaled(minimum(scaled(a, -1), scaled(b, -1), meter), -1)
    return highest([a, b], meter)


def highest(rolls: Sequence[EndlessWays], meter: Meter) -> AnyWays:
    """The maximum of rolls, of which some have a lowest total. It is below t when they all are."""
    low = max(min(roll.head) for roll in rolls if not roll.falls)
    rises = reduce(lambda a, b: a | b | endless.in_step(a, b), (roll.rises for roll in rolls))
    high = max(low, *(max(roll.head) for roll in rolls)) + endless.degree(rises) + 2
    # A streak such as 6 - x**6 adds a factor of 6 to the ways in all, every 6 totals.
    terms = high - low
    growth = sum(log10(s.out_of) / s.faces[0][0] for roll in rolls for s in roll.rises)
    width = ceil(terms * growth)
    passes = (integer_steps(2 * terms, width, digits(s.out_of)) for s in rises.elements())
    meter.spend(steps=integer_steps(terms, width // 2, width))
    meter.foresee(steps=sum(passes))
    each = [tails(roll, low, high, meter) for roll in rolls]
    out_of = prod(one.out_of for one in each)
    below = zip(*([one.out_of - ways for ways in one.ways] for one in each), strict=True)
    return _plainest(endless.from_tails([out_of - prod(ways) for ways in below], low, rises, meter))


def minimum(first: AnyWays, second: AnyWays, meter: Meter) -> AnyWays:
    if isinstance(first, dict) and isinstance(second, dict):
        return kept_sum([(first, 1), (second, 1)], range(1, 2), meter)
    a, b = as_endless(first), as_endless(second)
    if a.falls or b.falls:
        if a.rises and b.rises:
            raise InputError(_ENDLESS_BOTH_WAYS)
        return scaled(maximum(scaled(a, -1), scaled(b, -1), meter), -1)
    low, rises = min(*a.head, *b.head), endless.in_step(a.rises, b.rises)
    high = max(*a.head, *b.head) + endless.degree(rises) + 2
    both = list(map(operator.mul, tails(a, low, high, meter).ways, tails(b, low, high, meter).ways))
    return _plainest(endless.from_tails(both, low, rises, meter))


OPERATIONS = {"*": multiply, "/": divide, "%": remainder, "max": maximum, "min": minimum}


def mixture(rolls: Sequence[tuple[AnyWays, int]], meter: Meter) -> AnyWays:
    """One of several rolls, each picked in so many ways."""
    if len(rolls) == 1 and rolls[0][1] == 1:
        return rolls[0][0]
    heads, rises, falls = over_common_streaks([roll for roll, _ in rolls], meter)
    sizes = [sum(head.values()) for head in heads]
    terms, common = sum(map(len, heads)), digits(lcm(*sizes))
    span = max(map(max, heads)) - min(map(min, heads)) + 1
    widths = list(map(digits, sizes))
    steps = sum(map(integer_steps, map(len, heads), widths, [common - width for width in widths]))
    meter.spend(steps=steps, borrowed=min(terms, span) * (BYTES_PER_TERM + common))
    head = mixed([(head, picked) for head, (_, picked) in zip(heads, rolls, strict=True)])
    return _plainest(EndlessWays(in_order(head), rises, falls))


def over_common_streaks(
    rolls: Sequence[AnyWays], meter: Meter
) -> tuple[list[Ways], Streaks, Streaks]:
    """The numerators of these rolls over a common denominator, and that denominator's streaks."""
    if len(finite := [roll for roll in rolls if isinstance(roll, dict)]) == len(rolls):
        return finite, Counter(), Counter()
    fractions = list(map(as_endless, rolls))
    rises = reduce(operator.or_, (roll.rises for roll in fractions))
    falls = reduce(operator.or_, (roll.falls for roll in fractions))
    heads = []
    for roll in fractions:
        head = times_streaks(roll.head, rises - roll.rises, meter)
        if lacking := falls - roll.falls:
            head = _stretched(times_streaks(_stretched(head, -1), lacking, meter), -1)
        heads.append(head)
    return heads, rises, falls


def as_endless(roll: AnyWays) -> EndlessWays:
    return EndlessWays(roll, Counter(), Counter()) if isinstance(roll, dict) else roll


def _plainest(roll: EndlessWays) -> AnyWays:
    return roll if roll.rises or roll.falls else roll.head


def _stretched(ways: Ways, factor: int) -> Ways:
    return {result * factor: ways[result] for result in (ways if factor > 0 else reversed(ways))}


def _pair_by_pair(combine: Callable[[int, int], int], a: Ways, b: Ways, meter: Meter) -> Ways:
    pairs, width = len(a) * len(b), digits(sum(a.values()) * sum(b.values()))
    meter.spend(steps=3 * term_steps(pairs, width), borrowed=pairs * (BYTES_PER_TERM + width))
    results: Ways = {}
    for second, times in b.items():
        for first, ways in a.items():
            result = combine(first, second)
            results[result] = results.get(result, 0) + ways * times
    return in_order(results)


def _quotient(roll: AnyWays, divisor: int, meter: Meter) -> AnyWays:
    """A quotient is t or more when the roll is t * divisor or more: every `divisor`-th tail."""
    roll = as_endless(scaled(roll, -1 if divisor < 0 else 1))
    divisor = abs(divisor)
    if roll.rises and roll.falls:
        raise InputError("a difference of exploding rolls cannot be divided exactly")
    if roll.falls:  # rounding down is rounding the negative up
        return scaled(_quotient(subtract({divisor - 1: 1}, roll, meter), divisor, meter), -1)
    rises: Streaks = Counter()
    for streak, count in roll.rises.items():
        step, chance = streak.as_steady()
        shared = gcd(step, divisor)
        meter.spend(steps=(divisor // shared) ** 2)  # the digits of the power below grow with it
        rises[Streak.steady(step // shared, chance ** (divisor // shared))] += count
    low, high = min(roll.head) // divisor, max(roll.head) // divisor + endless.degree(rises) + 2
    at_least = tails(roll, low * divisor, high * divisor, meter).ways[::divisor]
    return endless.from_tails(at_least, low, rises, meter)


def compound(roll: AnyWays, count: AnyWays, meter: Meter) -> AnyWays:
    """The sum of a rolled number of rolls, which is called a compound distribution.

    Its polynomial is the count's, with the roll's put in for x. So a streak that adds 6 to the
    count becomes a streak that adds six rolls to the sum.
    """
    head, rises, falls = as_endless(count)
    if falls or min(head) < 0:
        raise InputError("a roll cannot be repeated fewer than 0 times")
    if isinstance(roll, dict) and _is_dense(roll) and _is_dense(head):
        sums: AnyWays = _by_horner(roll, head, meter)
    elif isinstance(roll, EndlessWays) and not roll.falls and _is_dense(head):
        sums = _endless_by_horner(roll, head, meter)
    else:
        sums = _count_by_count(roll, head, meter)
    if not rises or (isinstance(roll, dict) and roll.keys() == {0}):
        return sums
    if not isinstance(roll, dict) or min(roll) < 0:
        raise InputError("an exploding count repeats only a roll from 0 up to some highest total")
    streaks: Streaks = Counter()
    for streak, times in rises.items():
        streaks[_streak_of_rolls(streak, roll, meter)] += times
    return add(sums, EndlessWays({0: 1}, streaks, Counter()), meter)


def _is_dense(ways: Ways) -> bool:
    """Whether a fair share of the totals between 0 and its own can come up."""
    return max(*ways, 0) - min(*ways, 0) < 4 * len(ways)


def _by_horner(die: Ways, counts: Ways, meter: Meter) -> Ways:
    """Horner's rule, which multiplies by the die once for each count from the highest down.

    A die times 1 - x has a term only where its weights change, which for a d100 is twice. So each
    multiplication is by those few terms, and a running sum then divides by 1 - x again.
    """
    most, least, sides = max(counts), min(die), sum(die.values())
    edges = sorted({*die, *(face + 1 for face in die)})
    changes = [(f, n) for f in edges if (n := die.get(f, 0) - die.get(f - 1, 0))]
    # Lists of ways start at the total `low`, and have room for 0, which is the sum of no dice.
    below, above = min(least, 0), max(edges[-1] - 1, 0)
    terms, width = most * (above - below) + 1, most * digits(sides**10) // 10
    each = (len(changes) + 1) * (PYTHON_STEP // 4 + width // 100)
    meter.spend(steps=most * terms // 2 * each, borrowed=3 * terms * (BYTES_PER_TERM + width))
    ways, low = [counts[most]], 0
    for count in reversed(range(most)):
        steps = [0] * (len(ways) + above - below + 1)
        for face, change in changes:
            span = slice(face - below, face - below + len(ways))
            terms_of_face = ways if abs(change) == 1 else [abs(change) * n for n in ways]
            apply = operator.add if change > 0 else operator.sub
            steps[span] = map(apply, steps[span], terms_of_face)
        ways, low = list(accumulate(steps[:-1])), low + below
        ways[-low] += counts.get(count, 0) * sides ** (most - count)
    return {total: n for total, n in enumerate(ways, low) if n}


def _endless_by_horner(roll: EndlessWays, counts: Ways, meter: Meter) -> AnyWays:
    """The roll is a fraction P / Q, so this adds up each P**n * Q**(most - n), over Q**most."""
    most, below = max(counts), times_streaks({0: 1}, roll.rises, meter)
    top, bottom = (
        {total: ways * sum(other.values()) for total, ways in own.items()}  # so that P(1) = Q(1)
        for own, other in ((roll.head, below), (below, roll.head))
    )
    span = max(*top, *bottom) - min(*top, 0)
    width = most * digits(sum(top.values()))
    meter.foresee(steps=term_steps(most**2 * span * len(top) // 4, width // 2))
    head, power = Counter({0: counts[most]}), {0: 1}
    for count in reversed(range(most)):
        head = Counter(polynomials.multiply(top, head, meter))
        power = polynomials.multiply(bottom, power, meter)
        head.update({total: ways * counts.get(count, 0) for total, ways in power.items()})
    rises = Counter({streak: times * most for streak, times in roll.rises.items()})
    return EndlessWays(in_order(head), rises, Counter()) if most else {0: 1}


def _count_by_count(roll: AnyWays, counts: Ways, meter: Meter) -> AnyWays:
    (die, rises, falls), most = as_endless(roll), max(counts)
    terms = sum(counts) * (len(die) - 1)  # each further roll brings at least so many more totals
    width = int(most * log10(sum(die.values())))
    # A sum of fewer rolls is also multiplied by each streak that it lacks, at two terms or more.
    passes = sum(most - count for count in counts) * (rises + falls).total()
    by_streaks = integer_steps(passes * most * len(die), width, 1)
    meter.foresee(steps=term_steps(terms, width) + by_streaks)
    sums = [(repeated(roll, times, meter), ways) for times, ways in counts.items()]
    return mixture(sums, meter)


def _streak_of_rolls(streak: Streak, roll: Ways, meter: Meter) -> Streak:
    added = as_endless(compound(roll, dict(streak.faces), meter)).head
    going_on = streak.out_of - streak.stops
    # Adding 0 and going on changes nothing, so those ways are left out.
    faces = {amount: ways * going_on for amount, ways in added.items() if amount}
    return Streak.of(faces, sum(faces.values()) + streak.stops * sum(added.values()))
