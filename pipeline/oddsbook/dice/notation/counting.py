"""Counts a plain roll, whose dice are all independent: its arithmetic, and then its modifiers."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial, reduce
from math import lcm, log

from oddsbook.dice import arithmetic
from oddsbook.dice.arithmetic import OPERATIONS, AnyWays, scaled
from oddsbook.dice.budget import Budget, Meter
from oddsbook.dice.endless import EndlessWays, clamped, exploding, integer_steps
from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.checks import check_dice
from oddsbook.dice.notation.spelling import spell, spell_modifier
from oddsbook.dice.notation.tree import Tree, kept_ranks
from oddsbook.dice.polynomials import BYTES_PER_TERM, Ways
from oddsbook.dice.polynomials.kronecker import digits
from oddsbook.dice.pools.keeping import Worth, kept_sum
from oddsbook.dice.weights import in_order, lowest_terms, weigh
from oddsbook.errors import InputError, TooLargeError

Modifiers = Sequence[t.Modifier]

_HIGHEST_ONLY = "keeping among exploding dice is exact only if the highest face explodes"
_CHANGE_FACES = frozenset([t.Clamping, t.Counting])
_TRIAL_BUDGET = Budget(seconds=0.005)


def count_ways(tree: Tree, meter: Meter) -> AnyWays:
    if isinstance(tree, t.Dice):  # the commonest, and quicker to tell without `match`
        return _dice(tree, meter)
    match tree:
        case int():
            return {tree: 1}
        case t.Sum(terms):
            counted = zip(terms, _count_each([term for _, term in terms], meter), strict=True)
            rolls = [ways if sign == "+" else scaled(ways, -1) for (sign, _), ways in counted]
            return arithmetic.total(rolls, meter)
        case t.Product(factors):
            ways, *others = _count_each([factor for _, factor in factors], meter)
            for (operator, _), other in zip(factors[1:], others, strict=True):
                ways = OPERATIONS[operator](ways, other, meter)
            return ways
        case t.Extreme(function, arguments):
            return extreme(function, _count_each(arguments, meter), meter)
        case t.Group(members, modifiers) if len(members) == 1 and modifiers:
            return _among_dice(members[0], modifiers, meter)
        case t.Group(members, modifiers):
            return count_totals(_count_each(members, meter), modifiers, meter)
    raise InputError(f"{spell(tree)} has symbols on its faces, so it can only be added to a pool")


def _count_each(parts: Sequence[Tree], meter: Meter) -> list[AnyWays]:
    """Count the parts of a roll, or refuse at once if they are past the budget together.

    The cost of each step is estimated before it starts. So a part that is tried on a tiny budget
    either finishes, or stops with a lower bound on its cost.
    """
    quick: list[AnyWays | None] = []
    done = ahead = 0.0
    for part in parts:
        trial = Meter(_TRIAL_BUDGET, meter.work)
        try:
            quick.append(count_ways(part, trial))
            done += trial.steps
        except TooLargeError:
            quick.append(None)
            ahead += trial.refused_at
    if done or ahead:
        meter.spend(steps=done)
        meter.foresee(steps=ahead)
    return [ways or count_ways(part, meter) for part, ways in zip(parts, quick, strict=True)]


def _dice(dice: t.Dice, meter: Meter) -> AnyWays:
    count, die, modifiers = dice
    count = 1 if count is None else count
    if isinstance(die, (int, t.ListedDie, t.Faces)):
        if isinstance(count, int):
            return count_dice(_faces(die), count, modifiers, meter)
        return _some_dice(_faces(die), count_ways(count, meter), modifiers, meter)
    counts = count_ways(count, meter)
    sizes = count_ways(die, meter)
    if not isinstance(sizes, dict):
        raise InputError("an exploding number of sides cannot be counted exactly: cap it with min")
    check_dice(0, min(sizes))
    # The ways of all the sizes together are a power of their least common multiple.
    widening = log(lcm(*sizes)) / log(max(*sizes, 2))
    return _each_case(
        sizes, lambda n: _some_dice(_faces(n), counts, modifiers, meter), meter, widening
    )


def _some_dice(die: Ways, counts: AnyWays, modifiers: Modifiers, meter: Meter) -> AnyWays:
    """Dice whose number may itself be rolled."""
    if isinstance(counts, dict):
        check_dice(min(counts), 1)
        if len(counts) == 1:
            return count_dice(die, min(counts), modifiers, meter)
    if t.Keeping not in map(type, modifiers):
        return arithmetic.compound(count_dice(die, 1, modifiers, meter), counts, meter)
    if not isinstance(counts, dict):
        raise InputError("a keep among an exploding number of dice cannot be counted exactly")
    return _each_case(counts, lambda count: count_dice(die, count, modifiers, meter), meter)


def _each_case(
    cases: Ways, roll: Callable[[int], AnyWays], meter: Meter, widening: float = 1
) -> AnyWays:
    """Count the largest case first, and extrapolate the cost of the others from it.

    Over a common denominator, their counts have `widening` times as many digits.
    """
    (most, ways_of_most), *others = reversed(cases.items())
    spent, largest = meter.steps, roll(most)
    # Terms and digits both grow with the case, so the mean cost is a third of the largest.
    head, share = arithmetic.as_endless(largest).head, len(others) / 3
    width = digits(max(head.values()))
    mixing = integer_steps(len(head), width, round(width * (widening - 1)))
    steps, memory = meter.steps - spent + mixing, len(head) * (BYTES_PER_TERM + width // 2)
    meter.foresee(steps=steps * share, memory=memory * share)
    return arithmetic.mixture([(largest, ways_of_most), *((roll(c), n) for c, n in others)], meter)


def _faces(die: int | t.ListedDie | t.Faces) -> Ways:
    if isinstance(die, int):
        if die < 1:
            check_dice(0, die)
        return dict.fromkeys(range(1, die + 1), 1)
    if isinstance(die, t.ListedDie):
        return in_order(weigh(die.faces))
    ways: Counter[int] = Counter()
    for first, last, weight in die.entries:
        if (last := first if last is None else last) < first:
            raise InputError(f"a range of faces goes upwards, as in {last}..{first}")
        if weight < 0:
            raise InputError(f"the weight of a face is 0 or more, not {weight}")
        ways.update(dict.fromkeys(range(first, last + 1), weight))
    if not +ways:
        raise InputError("a die needs a face whose weight is more than 0")
    return lowest_terms(in_order(ways))


def _among_dice(tree: Tree, modifiers: Modifiers, meter: Meter) -> AnyWays:
    """Keep among the dice of a sum, which `checks` has found to be plain dice and numbers."""
    dice, bonus = [], 0
    for sign, term in t.terms_of(tree):
        if isinstance(term, int):
            bonus += term if sign == "+" else -term
        elif isinstance(term, t.Dice):
            one = finite(_dice(term._replace(number=1), meter), modifiers, meter)
            dice.append((one, 1 if term.number is None else term.number))
    ranks = kept_ranks(modifiers, sum(count for _, count in dice))
    kept = kept_sum(dice, ranks, meter, face_worth(modifiers))
    return arithmetic.add(kept, {bonus: 1}, meter)


def count_dice(die: Ways, count: int, modifiers: Modifiers, meter: Meter) -> AnyWays:
    """So many of one die, with modifiers whose numbers are all worked out."""
    if count < 1:
        check_dice(count, 1)
        return {0: 1}
    if not modifiers:
        return arithmetic.repeated(die, count, meter)
    faces = rerolled(die, modifiers)
    for modifier in modifiers:
        if isinstance(modifier, t.Exploding):
            return _exploding_dice(faces, count, modifier, modifiers, meter)
    return kept_sum([(faces, count)], kept_ranks(modifiers, count), meter, face_worth(modifiers))


def rerolled(faces: Ways, modifiers: Modifiers) -> Ways:
    """One die, after its reroll."""
    if not modifiers or not isinstance(reroll := modifiers[0], t.Rerolling):
        return faces
    stands = {face: ways for face, ways in faces.items() if not reroll.faces.passes(face)}
    if reroll.once:
        # Of all the pairs of rolls, a face either stands or follows a face that is rerolled.
        sides = sum(faces.values())
        again = sides - sum(stands.values())
        return lowest_terms({f: stands.get(f, 0) * sides + again * n for f, n in faces.items()})
    if not stands:
        raise InputError(f"{spell_modifier(reroll)} rerolls every face, so it would never end")
    on_highest = any(isinstance(one, t.Exploding) and not one.faces for one in modifiers)
    if on_highest and max(faces) not in stands:
        why = "its highest face is rerolled until gone, so it explodes on the next face, or never"
        raise InputError(f"{why}: say which face explodes, as in d6rr6e5, or leave the ! out")
    return lowest_terms(stands)


def face_worth(modifiers: Modifiers) -> Worth:
    """What a face adds. Floors and caps never change which dice are the highest."""
    if _CHANGE_FACES.isdisjoint(map(type, modifiers)):
        return int
    changes = [modifier for modifier in modifiers if isinstance(modifier, (t.Clamping, t.Counting))]

    def worth(face: int) -> int:
        for change in changes:
            if isinstance(change, t.Counting):
                face = int(change.successes.passes(face))
            elif change.bound == "min":
                face = max(face, change.number)
            else:
                face = min(face, change.number)
        return face

    return worth


def exploding_faces(die: Ways, rule: t.Exploding) -> list[int]:
    return [face for face in die if rule.faces.passes(face)] if rule.faces else [max(die)]


def _exploding_dice(
    die: Ways, count: int, rule: t.Exploding, modifiers: Modifiers, meter: Meter
) -> AnyWays:
    keeps = [modifier.number for modifier in modifiers if isinstance(modifier, t.Keeping)]
    faces, worth = exploding_faces(die, rule), face_worth(modifiers)
    if not faces:
        raise InputError(f"{spell_modifier(rule)} explodes on no face of the die")
    if rule.once:
        if keeps:
            raise InputError("keeping among dice that explode only once cannot be counted exactly")
        return arithmetic.repeated(exploding.exploded_once(die, faces, worth, meter), count, meter)
    if len(faces) == len(die):
        raise InputError(f"{spell_modifier(rule)} explodes on every face, so it would never end")
    if rule.compounds:
        return _compounding_dice(die, count, faces, modifiers, meter)
    if not keeps:
        return arithmetic.repeated(exploding.exploded(die, faces, worth), count, meter)
    if faces != [max(die)]:
        raise InputError(_HIGHEST_ONLY)
    ranks_of = partial(kept_ranks, modifiers)
    return exploding.kept_among_all(die, count, ranks_of, sum(keeps), worth, meter)


def _compounding_dice(
    die: Ways, count: int, faces: list[int], modifiers: Modifiers, meter: Meter
) -> AnyWays:
    one, ranks = exploding.exploded(die, faces), kept_ranks(modifiers, count)
    clamps = [modifier for modifier in modifiers if isinstance(modifier, t.Clamping)]
    for bound, number in clamps:
        one = OPERATIONS["max" if bound == "min" else "min"](one, {number: 1}, meter)
    if isinstance(one, dict) or isinstance(modifiers[-1], t.Counting):
        worth = face_worth([other for other in modifiers if not isinstance(other, t.Clamping)])
        return kept_sum([(finite(one, modifiers, meter), count)], ranks, meter, worth)
    if len(ranks) in (0, count):
        return arithmetic.repeated(one, len(ranks), meter)
    if clamps or faces != [max(die)]:
        raise InputError(f"{_HIGHEST_ONLY}, with no floor")
    return exploding.kept_after_adding(die, count, ranks, meter)


def count_totals(totals: list[AnyWays], modifiers: Modifiers, meter: Meter) -> AnyWays:
    ranks, everyone = kept_ranks(modifiers, len(totals)), range(len(totals))
    if not modifiers or not isinstance(modifiers[-1], t.Counting):
        if ranks == everyone:
            return arithmetic.total(totals, meter)
        if ranks in (everyone[:1], everyone[-1:]):
            return extreme("min" if ranks.start else "max", totals, meter)
    listed = [finite(total, modifiers, meter) for total in totals]
    alike = [(one, listed.count(one)) for i, one in enumerate(listed) if one not in listed[:i]]
    return kept_sum(alike, ranks, meter, face_worth(modifiers))


def finite(ways: AnyWays, modifiers: Modifiers, meter: Meter) -> Ways:
    """A count of successes asks only whether a total is below, at or above its number."""
    if not isinstance(ways, EndlessWays):
        return ways
    if not isinstance(count := modifiers[-1], t.Counting):
        raise InputError("of several exploding totals, only the highest or lowest is kept exactly")
    number = count.successes.number
    return clamped(ways, number - 1, number + 1, meter)


def extreme(function: str, rolls: Sequence[AnyWays], meter: Meter) -> AnyWays:
    endless = [roll for roll in rolls if isinstance(roll, EndlessWays)]
    if function == "max" and endless and not any(roll.falls for roll in endless):
        return arithmetic.highest(list(map(arithmetic.as_endless, rolls)), meter)
    return reduce(lambda first, second: OPERATIONS[function](first, second, meter), rolls)
