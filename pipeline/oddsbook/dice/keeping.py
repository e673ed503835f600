"""Rolls some dice and adds up only the highest, the lowest or those between, without listing rolls.

A die's rank is its place in the sorted roll, from 0 for the highest. So 4d6kh3 keeps the ranks
range(0, 3), and 3d6dh1dl1 keeps range(1, 2). To keep the lowest dice, the faces are simply taken
in the other order. Sums are polynomials, packed into numbers as `kronecker` describes.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from math import comb, gcd, inf, prod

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
        return product([(relabelled(die, worth), count) for die, count in dice], meter)
    faces = sorted({face for die, _ in dice for face in die}, reverse=True)
    if ranks.start > rolled - ranks.stop:  # nearer to the lowest die, so rank from that end
        faces, ranks = faces[::-1], range(rolled - ranks.stop, rolled - ranks.start)
    if ranks.stop == 1:
        return in_order(relabelled(_best_die(dice, faces, meter), worth))

    # Exponents are worths made as small as can be: 10, 20 and 40 become 0, 1 and 3.
    least = min(map(worth, faces))
    gap = gcd(*[worth(face) - least for face in faces]) or 1
    exponents = {face: (worth(face) - least) // gap for face in faces}
    packing = Packing(prod([sum(die.values()) ** count for die, count in dice]))
    terms = len(ranks) * max(exponents.values()) + 1
    digits = terms * packing.width
    by_dealing, states = _dealing_size(dice, ranks, digits)
    by_dropping = inf if ranks.start else _dropping_steps(dice, rolled - len(ranks), digits)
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
    too_few = (comb(unplaced, n) * tied**n * lower ** (unplaced - n) for n in range(to_keep))
    return int(((tied + lower) ** unplaced - sum(too_few)) // tied**to_keep)


def _best_die(dice: Handful, faces: Sequence[int], meter: Meter) -> Ways:
    """The best die is at most some face when every die is."""
    meter.spend(steps=len(faces) * len(dice) * PYTHON_STEP)
    at_most = [1] * len(faces)
    for die, count in dice:
        so_far = 0
        for place, face in enumerate(reversed(faces)):
            so_far += die.get(face, 0)
            at_most[place] *= so_far**count
    steps = zip(reversed(faces), at_most, [0, *at_most], strict=False)
    return {face: ways - below for face, ways, below in steps}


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
            sums, before = defaultdict(Packed), sums
            for unplaced, so_far in before.items():
                rank, these = rolled - sum(unplaced), unplaced[kind]
                to_fill = ranks.stop - rank
                for here in range(0 if lower[kind] else these, min(these + 1, to_fill)):
                    kept = max(0, rank + here - max(rank, ranks.start))
                    rest = (*unplaced[:kind], these - here, *unplaced[kind + 1 :])
                    sums[rest] += so_far * (comb(these, here) * tied**here * x**kept)
                if these >= to_fill:
                    others = prod([lower[k] ** n for k, n in enumerate(unplaced) if k != kind])
                    ways = (
                        others * tied**to_fill * ways_to_finish(these, to_fill, tied, lower[kind])
                    )
                    settled += so_far * (ways * x ** min(to_fill, len(ranks)))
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
    total, cut_above = ZERO, [ZERO] * (dropped + 1)
    for face, x in faces.items():
        cut_below = [ONE]  # the sums of the dice that are not low, by the number that are
        for kind, (die, count) in enumerate(dice):
            high[kind] += die.get(face, 0) * x
            low[kind] -= die.get(face, 0)
            of_kind = _by_low_dice(count, high[kind], low[kind], dropped)
            cut_below = [
                sum(
                    [cut_below[i] * of_kind[n - i] for i in range(min(n + 1, len(cut_below)))], ZERO
                )
                for n in range(dropped + 1)
            ]
        for low_dice, (below, above) in enumerate(zip(cut_below, cut_above, strict=True)):
            total += (below - above).scaleb((low_dice - dropped) * x.adjusted())
        cut_above = cut_below
    return total


def _by_low_dice(count: int, high: Packed, low: int, most: int) -> list[Packed]:
    """The terms of (high + low)**count in which at most `most` dice are low."""
    terms = [ZERO] * (most + 1)
    high_dice = high ** (count - most) if count > most else ONE
    for low_dice in reversed(range(min(count, most) + 1)):
        terms[low_dice] = comb(count, low_dice) * low**low_dice * high_dice
        high_dice *= high if low_dice else ONE
    return terms


def _dealing_size(dice: Handful, ranks: range, digits: int) -> tuple[int, int]:
    """Bounds on the steps, and on the sums held at once. A sum is a quarter of `digits` long on
    average, and each deal multiplies it by a count and adds it to another."""
    states = min(prod([n + 1 for _, n in dice]), comb(ranks.stop - 1 + len(dice), len(dice)))
    deals = states * sum([len(die) * (min(n, ranks.stop) // 2 + 1) for die, n in dice])
    return deals * (8 * PYTHON_STEP + digits // 8), states


def _dropping_steps(dice: Handful, dropped: int, digits: int) -> int:
    """Each face takes a long product for each number of low dice, or pair of them if mixed."""
    products = (dropped + 1) * (1 + (len(dice) - 1) * (dropped + 2) // 2)
    each = 12 * PYTHON_STEP + digits * kronecker.STEPS_PER_DIGIT // 4
    return max([len(die) for die, _ in dice]) * products * each
