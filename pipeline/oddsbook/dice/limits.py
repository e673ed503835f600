"""Decides, before any counting, whether a family can be counted and stored exactly."""

from itertools import islice
from math import comb, gcd, prod

import numpy as np

from oddsbook.dice.family import Family
from oddsbook.dice.quotients import BIGINT_MAX
from oddsbook.errors import InputError

MAX_POOLS = 20_000
MAX_SPAN = 10**9
MAX_PACKED_BITS = 62
MAX_OUTCOMES = 50_000_000
MAX_PRODUCTS_IN_A_POOL = 20_000_000
MAX_PRODUCTS = 1_000_000_000


def check_size(family: Family, advice: str = "allow fewer dice") -> None:
    if excess := _excess(family):
        raise InputError(f"too large: {excess}; {advice}")


def _excess(family: Family) -> str | None:
    pools = list(islice(family.pools(), MAX_POOLS + 1))
    if len(pools) > MAX_POOLS:
        return f"it has more than {MAX_POOLS:,} pools"
    if max(map(family.out_of, pools)) > BIGINT_MAX:
        return "a pool has 2^63 rolls or more, too many to store exactly"
    if max(map(len, family.spans)) > MAX_SPAN:
        return f"a total ranges too widely, over more than {MAX_SPAN:,} values"
    if family.packed_bits > MAX_PACKED_BITS:
        return (
            f"its {len(family.symbols)} symbols range too widely: their totals need "
            f"{family.packed_bits} bits together, and the limit is {MAX_PACKED_BITS}"
        )
    outcomes = _most_outcomes(family, pools)
    if sum(outcomes) > MAX_OUTCOMES:
        return f"it could have {sum(outcomes):,} outcomes, and the limit is {MAX_OUTCOMES:,}"
    # Whichever die is added last, it multiplies each term so far by each of its faces.
    most = dict(zip(pools, outcomes, strict=True))
    products = [
        max(
            most[*pool[:kind], pool[kind] - 1, *pool[kind + 1 :]] * len(die)
            for kind, die in enumerate(family.dice.values())
            if pool[kind]
        )
        for pool in pools[1:]
    ]
    if max(products, default=0) > MAX_PRODUCTS_IN_A_POOL or sum(products) > MAX_PRODUCTS:
        return "its dice have too many faces for pools of this size"
    return None


def _most_outcomes(family: Family, pools: list[tuple[int, ...]]) -> list[int]:
    """A pool has no more outcomes than unordered rolls, nor than totals within its reach."""
    dice = [np.array(list(die)) for die in family.dice.values()]  # axes: (face, symbol)
    gaps = np.concatenate([faces - faces.min(axis=0) for faces in dice])
    step = [gcd(*symbol) or 1 for symbol in gaps.T.tolist()]
    steps_per_die = np.array([np.ptp(faces, axis=0) // step for faces in dice])
    totals = (np.array(pools) @ steps_per_die + 1).tolist()  # axes: (pool, symbol)
    return [
        min(prod(reach), prod(comb(n + len(d) - 1, n) for n, d in zip(pool, dice, strict=True)))
        for pool, reach in zip(pools, totals, strict=True)
    ]
