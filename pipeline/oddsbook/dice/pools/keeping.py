"""Rolls some dice and adds up only the highest, the lowest or those between, without listing rolls.

A die's rank is its place in the sorted roll, from 0 for the highest. So 4d6kh3 keeps the ranks
range(0, 3), and 3d6dh1dl1 keeps range(1, 2). To keep the lowest dice, the faces are simply taken
in the other order. Sums are polynomials, packed into numbers as `kronecker` describes.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import accumulate, repeat
from math import comb, gcd, inf, prod
from operator import mul, sub

from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.polynomials import Ways, kronecker, product
from oddsbook.dice.polynomials.kronecker import ONE, ZERO, Packed, Packing
from oddsbook.dice.weights import in_order, relabelled

Handful = Sequence[tuple[Ways, int]]  # each kind of die, and how many of it are rolled
Worth = Callable[[int], int]  # what a kept face adds: itself, unless successes are counted


def kept_sum(dice: Handful, ranks: range, meter: Meter, worth: Worth = int) -> Ways:
    rolled = sum([count for _, count in dice])
    if not ranks:
        return {0: 1}
    if len(ranks) == rolled:
        worths = dice if worth is int else [(relabelled(die, worth), n) for die, n in dice]
        return product(worths, meter)
    faces = sorted(set().union(*[die for die, _ in dice]), reverse=True)
    if ranks.start > rolled - ranks.stop:  # nearer to the lowest die, so rank from that end
        faces, ranks = faces[::-1], range(rolled - ranks.stop, rolled - ranks.start)
    if ranks.stop == 1:
        best = _best_die(dice, faces)
        return best if worth is int and faces[0] >= faces[-1] else in_order(relabelled(best, worth))

    # Exponents are worths made as small as can be: 10, 20 and 40 become 0, 1 and 3.
    least = min(map(worth, faces))
    gap = gcd(*[worth(face) - least for face in faces]) or 1
    exponents = {face: (worth(face) - least) // gap for face in faces}
    packing = Packing(prod([sum(die.values()) ** count for die, count in dice]))
    terms = len(ranks) * max(exponents.values()) + 1
    digits = terms * packing.width
    by_dealing, states = _dealing_size(dice, ranks, digits)
    dropped, with_dropped = rolled - len(ranks), digits * rolled // len(ranks)
    by_dropping = inf if ranks.start else _dropping_steps(dice, dropped, with_dropped)
    meter.spend(
        steps=min(by_dealing, by_dropping) + terms * PYTHON_STEP,
        borrowed=digits * (kronecker.BYTES_PER_DIGIT + states * (by_dealing <= by_dropping) // 2),
    )
    count = _by_dealing if by_dealing <= by_dropping else _by_dropping
    with kronecker.exactly():
        sums = packing.unpack(count(dice, ranks, {f: packing.x(e) for f, e in exponents.items()}))
    return {len(ranks) * least + total * gap: ways for total, ways in sums.items()}


def ways_to_finish(unplaced: int, to_keep: int, tied: int, lower: int) -> int:
    """The ways to fill the last `to_keep` kept ranks with one face, and drop the other dice.

    So at least that many dice show the face, each in `tied` ways, and the rest are `lower`. The
    ways of the kept dice themselves are left for the caller to multiply in.
    """
    ways: int = (tied + lower) ** unplaced
    for too_few in range(to_keep):
        ways -= comb(unplaced, too_few) * tied**too_few * lower ** (unplaced - too_few)
    return int(ways // tied**to_keep)


def _best_die(dice: Handful, faces: Sequence[int]) -> Ways:
    """The best die is no better than some face when every die is."""
    worst_first = faces[::-1]
    no_better, *others = [
        [ways**count for ways in accumulate(map(die.get, worst_first, repeat(0)))]
        for die, count in dice
    ]
    for other in others:
        no_better = list(map(mul, no_better, other))
    best = zip(worst_first, map(sub, no_better, [0, *no_better]), strict=True)
    return {face: ways for face, ways in best if ways}


def _by_dealing(dice: Handful, ranks: range, faces: Mapping[int, Packed]) -> Packed:
    """Deal the dice out to the faces, from the best face down, until the last kept rank is filled.

    All that matters of the faces so far is how many dice of each kind they have left unplaced.
    For 3d6kh2, the 6 gets no die in 1 way, or one die in 3 ways with a sum of x**6. If it gets
    two or three, the sum is settled at x**12, and any third die may show anything lower.
    """
    rolled = sum([count for _, count in dice])
    lower = [sum(die.values()) for die, _ in dice]  # each kind's ways on the faces still to come
    sums = {tuple([count for _, count in dice]): ONE}  # by the dice still unplaced
    settled = ZERO
    for face, x in faces.items():
        for kind, (die, _) in enumerate(dice):
            if not (tied := die.get(face)):
                continue
            lower[kind] -= tied
            sums, before = defaultdict(lambda: ZERO), sums
            for unplaced, so_far in before.items():
                rank, these = rolled - sum(unplaced), unplaced[kind]
                to_fill = ranks.stop - rank
                for here in range(0 if lower[kind] else these, min(these + 1, to_fill)):
                    kept = max(0, rank + here - max(rank, ranks.start))
                    rest = (*unplaced[:kind], these - here, *unplaced[kind + 1 :])
                    sums[rest] += so_far * (comb(these, here) * tied**here * x**kept)
                if these >= to_fill:
                    others = prod([lower[k] ** n for k, n in enumerate(unplaced) if k != kind])
                    ways = tied**to_fill * ways_to_finish(these, to_fill, tied, lower[kind])
                    settled += so_far * (others * ways * x ** min(to_fill, len(ranks)))
    return settled


def _by_dropping(dice: Handful, ranks: range, faces: Mapping[int, Packed]) -> Packed:
    """Count by the worst kept face, which is quick when few dice are dropped.

    Call a die low if it is worse than some cut, and say that d are dropped. The worst kept face
    is f when at most d dice are below f, but more than d are f or below. So take the rolls with
    at most d low dice, cutting below f, less those with at most d low dice, cutting above f.
    With i low dice, the sum is that of all the others, less d - i dropped dice that show f.
    """
    dropped = sum([count for _, count in dice]) - len(ranks)
    high, low = [ZERO] * len(dice), [sum(die.values()) for die, _ in dice]
    # For each kind, and for all together: the sums of the other dice, by the number of low ones.
    of_kind = [_by_low_dice(n, ZERO, low[kind], dropped) for kind, (_, n) in enumerate(dice)]
    total, cut_above = ZERO, [ZERO] * (dropped + 1)
    for face, x in faces.items():
        for kind, (die, count) in enumerate(dice):
            if ways := die.get(face):
                high[kind] += ways * x
                low[kind] -= ways
                of_kind[kind] = _by_low_dice(count, high[kind], low[kind], dropped)
        cut_below = reduce(_together, of_kind)
        for low_dice in range(dropped + 1):
            these = cut_below[low_dice] - cut_above[low_dice]
            total += these.scaleb((low_dice - dropped) * x.adjusted())
        cut_above = cut_below
    return total


def _by_low_dice(count: int, high: Packed, low: int, most: int) -> list[Packed]:
    """The terms of (high + low)**count in which at most `most` dice are low."""
    terms = [ZERO] * (most + 1)
    high_dice = high ** (count - most) if count > most else ONE
    for low_dice in range(min(count, most), 0, -1):
        terms[low_dice] = comb(count, low_dice) * low**low_dice * high_dice
        high_dice *= high
    terms[0] = high_dice
    return terms


def _together(first: list[Packed], second: list[Packed]) -> list[Packed]:
    """Two kinds of dice as one: their numbers of low dice add up."""
    return [sum(map(mul, first, second[low_dice::-1]), ZERO) for low_dice in range(len(first))]


def _dealing_size(dice: Handful, ranks: range, digits: int) -> tuple[int, int]:
    """Bounds on the steps, and on the sums held at once.

    A deal is some ten operations in Python, and a pass over a sum, at 19 digits to a step.
    """
    states = min(prod([n + 1 for _, n in dice]), comb(ranks.stop - 1 + len(dice), len(dice)))
    deals = states * sum([len(die) * (min(n, ranks.stop) // 2 + 1) for die, n in dice])
    return deals * (10 * PYTHON_STEP + digits // 19), states


def _dropping_steps(dice: Handful, dropped: int, digits: int) -> int:
    """Each face takes a long product for each kind of die and each number of low dice."""
    products = max([len(die) for die, _ in dice]) * len(dice) * (dropped + 1)
    return products * (6 * PYTHON_STEP + kronecker.product_steps(digits))
