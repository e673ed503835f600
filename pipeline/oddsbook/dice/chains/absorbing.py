"""Where an absorbing Markov chain ends, exactly.

States are numbers, and `moves[state]` has the ways to go to each next one. An end has no moves.

Each component is first solved by itself, which leaves a chain with no cycles. Most components are
one state, and need only lose their move to themselves. The chances then pass along the chain as
integers, over one denominator that makes every division exact.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import gcd, lcm
from typing import NamedTuple

import numpy as np

from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.chains import linear
from oddsbook.dice.polynomials import BYTES_PER_TERM

Moves = Mapping[int, int]  # the ways to go to each state


class Leaving(NamedTuple):
    """Where a state leads once the chain has left its component."""

    state: int
    moves: Moves
    out_of: int


def endings(
    moves: Sequence[Moves], parts: Sequence[range], starts: Sequence[Moves], meter: Meter
) -> list[Moves]:
    """For each start, which is the ways to begin in some states, the ways to come to each end.

    The `parts` are the components that are not ends, each after all those that it leads to.
    """
    chain = [one for members in parts for one in _leavings(members, moves, meter)]
    # Every path from a state to an end has a denominator that divides this.
    needed: defaultdict[int, int] = defaultdict(lambda: 1)
    for state, onward, out_of in chain:
        needed[state] = out_of * lcm(*[needed[following] for following in onward])
        bits = needed[state].bit_length()
        meter.spend(steps=len(onward) * (4 * PYTHON_STEP + bits // 10), kept=bits // 8)
    scale = lcm(*set(needed.values()))
    return passed_along(chain, starts, scale, meter)


def passed_along(
    chain: Sequence[Leaving], starts: Sequence[Moves], scale: int, meter: Meter
) -> list[Moves]:
    """The chance of each end, times `scale`, in a chain whose later states are listed first.

    Going forwards takes a pass for each start, and going backwards one for each end.
    """
    reached = {state for moves in (*starts, *[one.moves for one in chain]) for state in moves}
    ends = reached - {one.state for one in chain}
    bits, passes = scale.bit_length(), min(len(starts), len(ends))
    longest = max([abs(one.out_of).bit_length() for one in chain], default=0)
    steps = PYTHON_STEP + bits * (30 + longest) // 3000  # Python's digits have 30 bits
    meter.spend(
        steps=passes * sum([len(one.moves) + 1 for one in chain]) * steps,
        borrowed=passes * len(reached) * (BYTES_PER_TERM + bits // 16),
    )
    if len(starts) <= len(ends):
        return [_forwards(chain, start, scale) for start in starts]
    ways: dict[int, Moves] = {end: {end: scale} for end in ends}
    for state, onward, out_of in chain:
        ways[state] = {end: n // out_of for end, n in _weighted(onward, ways).items()}
    return [_weighted(start, ways) for start in starts]


def _forwards(chain: Sequence[Leaving], start: Moves, scale: int) -> Moves:
    ways = defaultdict(int, {state: n * scale for state, n in start.items()})
    for state, onward, out_of in reversed(chain):
        if state in ways:
            share = ways.pop(state) // out_of
            for following, n in onward.items():
                ways[following] += share * n
    return ways


def _weighted(moves: Moves, ways: Mapping[int, Moves]) -> Moves:
    total: defaultdict[int, int] = defaultdict(int)
    for state, times in moves.items():
        for end, n in ways[state].items():
            total[end] += times * n
    return total


def _leavings(members: range, moves: Sequence[Moves], meter: Meter) -> Iterator[Leaving]:
    if len(members) == 1:
        rows = [{state: n for state, n in moves[members[0]].items() if state != members[0]}]
    else:
        rows = _solved(members, moves, meter)
    for member, row in zip(members, rows, strict=True):
        common = gcd(*row.values())
        onward = {state: n // common for state, n in row.items() if n}
        yield Leaving(member, onward, sum(onward.values()))


def _solved(members: range, moves: Sequence[Moves], meter: Meter) -> list[dict[int, int]]:
    """For each member of a component, the ways to leave it for each state outside."""
    places = {member: place for place, member in enumerate(members)}
    outside = list({state for member in members for state in moves[member]} - places.keys())
    meter.spend(steps=len(members) * len(outside) * PYTHON_STEP)
    inside = [(a, b) for a in members for b in moves[a] if b in places]
    links = linear.Links.of([(places[a], places[b], moves[a][b]) for a, b in inside])
    out_of = np.array([sum(moves[member].values()) for member in members], dtype=object)
    leaving = [[moves[member].get(state, 0) for state in outside] for member in members]
    solution, _ = linear.solve(out_of, np.array(leaving, dtype=object), links, meter)
    return [dict(zip(outside, row, strict=True)) for row in solution.tolist()]
