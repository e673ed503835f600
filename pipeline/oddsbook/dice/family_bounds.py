"""Decides, before any counting, whether every pool of a family can be counted and stored."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from math import comb, gcd, prod

from oddsbook.dice.budget import DEFAULT_BUDGET
from oddsbook.dice.family import Counts, Family
from oddsbook.dice.long_integers import INT64_MAX
from oddsbook.errors import InputError, TooLargeError

MAX_POOLS = 20_000
MAX_SPAN = 10**9
MAX_PACKED_BITS = 62

# A product of two terms is made, sorted and added up. A row is written in three formats.
STEPS_PER_PRODUCT, BYTES_PER_PRODUCT = 5, 50
STEPS_PER_ROW = 140


def check_size(family: Family) -> None:
    """Refuse a family that is too large, and say what would fit."""
    if not (cause := _excess(family)):
        return
    kinds, most = len(family.dice), max(family.max_per_die)
    per_die = _largest(lambda n: replace(family, max_per_die=(n,) * kinds), most)
    in_all = _largest(lambda n: replace(family, max_dice=n), family.max_dice)
    fits = f"max_per_die = {per_die} or " * bool(per_die) + f"max_dice = {in_all} would fit"
    fits += ", and `oddsbook roll` answers one larger pool without a build"
    advice = fits if in_all else "not even one die would fit, so use smaller amounts"
    raise InputError(f"too large to build: {cause}; {advice}")


def _excess(family: Family) -> str | None:
    pools = list(islice(family.pools(), MAX_POOLS + 1))
    if len(pools) > MAX_POOLS:
        return f"it has more than {MAX_POOLS:,} pools"
    if max(map(family.out_of, pools)) > INT64_MAX:
        return "a pool has 2^63 rolls or more, too many to store exactly"
    if max(span.stop - span.start for span in family.radix.spans) > MAX_SPAN:
        return f"a total ranges too widely, over more than {MAX_SPAN:,} values"
    if (bits := (family.radix.size - 1).bit_length()) > MAX_PACKED_BITS:
        need = f"their totals need {bits} bits together, and the limit is {MAX_PACKED_BITS}"
        return f"its {len(family.symbols)} symbols range too widely: {need}"
    outcomes = dict(zip(pools, most_outcomes(family, pools), strict=True))
    # Whichever die is added last, it multiplies each term of the pool without it by each face.
    faces = [len(die) for die in family.dice.values()]
    products = [
        max(outcomes[*pool[:k], n - 1, *pool[k + 1 :]] * faces[k] for k, n in enumerate(pool) if n)
        for pool in pools[1:]
    ]
    rows = sum(outcomes.values())
    steps = rows * STEPS_PER_ROW + sum(products) * STEPS_PER_PRODUCT
    memory = max(products, default=0) * BYTES_PER_PRODUCT
    try:
        DEFAULT_BUDGET.check(f"counting up to {rows:,} outcomes", steps=steps, memory=memory)
    except TooLargeError as refusal:
        return str(refusal)
    return None


def most_outcomes(family: Family, pools: list[Counts]) -> list[int]:
    """A pool has no more outcomes than unordered rolls, nor than totals within its reach."""
    dice = list(family.dice.values())
    reaches = []  # for each symbol, how many steps each die's amounts span
    for symbol in range(len(family.symbols)):
        amounts = [sorted(face[symbol] for face in die) for die in dice]
        step = gcd(*(amount - die[0] for die in amounts for amount in die)) or 1
        reaches.append([(die[-1] - die[0]) // step for die in amounts])
    return [
        min(
            prod(sum(map(int.__mul__, pool, reach)) + 1 for reach in reaches),
            prod(comb(n + len(die) - 1, n) for n, die in zip(pool, dice, strict=True)),
        )
        for pool in pools
    ]


def _largest(with_limit: Callable[[int], Family], most: int) -> int:
    """The highest limit, up to `most`, with which the family fits."""
    return bisect_left(range(1, most + 1), True, key=lambda n: bool(_excess(with_limit(n))))
