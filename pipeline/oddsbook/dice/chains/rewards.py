"""What an absorbing Markov chain adds up on its way: a Markov reward, such as a count of rounds.

The ways of each move are a polynomial, in which x**n marks a reward of n. A state that stays put
in 2 ways of 5, and is rewarded 1 either way, then ends with the generating function

    3x / (5 - 2x)

So the total is an endless roll, and each component's denominator is one of its streaks. The
polynomials are packed into integers, which `absorbing` passes along like any other ways.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import gcd, lcm, prod
from typing import NamedTuple

from oddsbook.dice.arithmetic import AnyWays, add, scaled
from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.chains.absorbing import Leaving, Moves, passed_along
from oddsbook.dice.endless import EndlessWays, Streak
from oddsbook.dice.polynomials import Ways
from oddsbook.dice.polynomials.kronecker import pack, unpack
from oddsbook.dice.weights import in_order, lowest_terms

RewardedMoves = Mapping[int, Ways]  # for each next state, the ways to earn each reward
Ending = dict[int, tuple[AnyWays, int]]  # for each end: the total reward there, and the ways


class _Leaving(NamedTuple):
    """Where a state leads once it has left its component, over `times` the streak's polynomial."""

    state: int
    moves: RewardedMoves
    times: int
    streak: Streak


def rewarded_endings(
    moves: Sequence[RewardedMoves], components: list[range], starts: Sequence[Moves], meter: Meter
) -> list[Ending]:
    """For each start and each end: the total reward on coming there, and the ways to do so.

    The rewards within the `components`, which are as for `absorbing`, must all gain or all lose.
    """
    moves = list(map(_in_lowest_terms, moves))
    has_no_cycle = all(len(part) == 1 and part[0] not in moves[part[0]] for part in components)
    if has_no_cycle and (len(starts) == 1 or _are_far_apart(moves)):
        return [_total_by_total(moves, components, start, meter) for start in starts]
    # Each start becomes a state, so that it has one least reward as the others have.
    firsts = range(len(moves), len(moves) + len(starts))
    moves = [*moves, *[{state: {0: ways} for state, ways in start.items()} for start in starts]]
    parts = [*map(set, components), *[{first} for first in firsts]]
    inner = [ways for part in parts for a in part for b, ways in moves[a].items() if b in part]
    sign = -1 if any(reward < 0 for ways in inner for reward in ways) else 1
    from_zero, least = _from_zero(moves, parts, sign)
    chain = [one for members in parts for one in _leavings([*members], from_zero, meter)]
    endings = _totals(chain, firsts, meter)
    for first, ending in zip(firsts, endings, strict=True):
        for end, (reward, ways) in ending.items():
            ending[end] = scaled(add(reward, {least[first]: 1}, meter), sign), ways
    return endings


def _in_lowest_terms(moves: RewardedMoves) -> RewardedMoves:
    common = gcd(*[n for ways in moves.values() for n in ways.values()])
    return {to: {reward: n // common for reward, n in ways.items()} for to, ways in moves.items()}


def _are_far_apart(moves: Sequence[RewardedMoves]) -> bool:
    """Whether most totals cannot come up, so that packed polynomials would be mostly zeros."""
    rewards = {reward for each in moves for ways in each.values() for reward in ways}
    return max(map(abs, rewards)) > 20 * len(rewards)


def _total_by_total(
    moves: Sequence[RewardedMoves], parts: Sequence[range], start: Moves, meter: Meter
) -> Ending:
    """Forwards through a chain with no cycle, over one denominator for every path."""
    out_of = [sum(map(_size, each.values())) for each in moves]
    needed = [1] * len(moves)
    for (state,) in parts:
        needed[state] = out_of[state] * lcm(*[needed[to] for to in moves[state]])
    scale = lcm(*[needed[state] for state in start])
    totals = {state: {0: ways * scale} for state, ways in start.items()}
    for (state,) in reversed(parts):
        shares = [(total, n // out_of[state]) for total, n in totals.pop(state, {}).items()]
        pairs = len(shares) * sum(map(len, moves[state].values()))
        meter.spend(steps=pairs * (PYTHON_STEP + scale.bit_length() // 100))
        for to, ways in moves[state].items() if shares else ():
            there = totals.setdefault(to, {})
            for reward, times in ways.items():
                for total, share in shares:
                    there[total + reward] = there.get(total + reward, 0) + share * times
    return {end: (in_order(lowest_terms(ways)), _size(ways)) for end, ways in totals.items()}


def _from_zero(
    moves: Sequence[RewardedMoves], parts: Sequence[set[int]], sign: int
) -> tuple[list[RewardedMoves], list[int]]:
    """The moves with no reward below 0, and the least that is left to earn from each state.

    As in Johnson's reweighting, each move is credited with the fall in that least.
    """
    least = [0] * len(moves)
    for members in parts:
        leaving = [move for a in members for move in moves[a].items() if move[0] not in members]
        lowest = min([least[to] + min([sign * reward for reward in ways]) for to, ways in leaving])
        for member in members:
            least[member] = lowest
    return [
        {to: {sign * r + least[to] - own: n for r, n in ways.items()} for to, ways in each.items()}
        for each, own in zip(moves, least, strict=True)
    ], least


def _totals(chain: Sequence[_Leaving], starts: Sequence[int], meter: Meter) -> list[Ending]:
    factors, longest = _common_denominator(chain, meter)
    # Each polynomial to come is that denominator times a series whose terms add up to 1 at most.
    most = prod([_size(_polynomial(factor)) ** n for factor, n in factors.items()])
    bits = most.bit_length() + 1
    terms = longest + sum([max(_polynomial(factor)) * n for factor, n in factors.items()]) + 1
    meter.spend(steps=len(chain) * terms * bits / 30, borrowed=len(chain) * terms * bits / 16)
    packed = {factor: pack(_polynomial(factor), bits) for factor in factors}
    in_integers = [
        Leaving(state, {to: pack(ways, bits) for to, ways in moves.items()}, n * packed[streak])
        for state, moves, n, streak in chain
    ]
    scale = prod([packed[factor] ** n for factor, n in factors.items()])
    streaks = Counter({factor: n for factor, n in factors.items() if factor.faces})

    def total(head: int) -> tuple[AnyWays, int]:
        meter.spend(steps=(streaks.total() + 8) * (PYTHON_STEP + head.bit_length() * bits // 2000))
        ways, rises = sum(unpack(head, bits).values()), streaks.copy()
        for streak in streaks:  # an end that no such cycle leads to has no such streak
            while rises[streak] and not (quotient := divmod(head, packed[streak]))[1]:
                head, rises[streak] = quotient[0], rises[streak] - 1
        reward = lowest_terms(unpack(head, bits))
        return EndlessWays(reward, +rises, Counter()) if +rises else reward, ways

    endings = passed_along(in_integers, [{start: 1} for start in starts], scale, meter)
    return [{end: total(head) for end, head in ending.items()} for ending in endings]


def _common_denominator(chain: Sequence[_Leaving], meter: Meter) -> tuple[Counter[Streak], int]:
    """Its factors, in which a number is a streak with no faces, and the most that a path earns."""
    needed: defaultdict[int, Counter[Streak]] = defaultdict(Counter)
    longest: defaultdict[int, int] = defaultdict(int)
    for state, onward, times, streak in chain:
        needed[state] = _each_at_most([needed[following] for following in onward])
        needed[state].update([Streak((), times), streak])
        longest[state] = max([longest[to] + max(ways) for to, ways in onward.items()])
        meter.spend(steps=len(onward) * (4 + len(needed[state])) * PYTHON_STEP)
    return _each_at_most(list(needed.values())), max(longest.values(), default=0)


def _each_at_most(products: Sequence[Counter[Streak]]) -> Counter[Streak]:
    """The least common multiple."""
    common: Counter[Streak] = Counter()
    for factors in products:
        for factor, n in factors.items():
            if n > common.get(factor, 0):
                common[factor] = n
    return common


def _leavings(
    members: list[int], moves: Sequence[RewardedMoves], meter: Meter
) -> Iterator[_Leaving]:
    if len(members) == 1:
        onward = dict(moves[members[0]])
        rows, determinant = [onward], _diagonal(members[0], moves)
        onward.pop(members[0], None)
    else:
        rows, determinant = _solved(members, moves, meter)
    streak = Streak.of({power: -n for power, n in determinant.items() if power}, determinant[0])
    for member, row in zip(members, rows, strict=True):
        yield _Leaving(member, row, gcd(*determinant.values()), streak)


def _diagonal(state: int, moves: Sequence[RewardedMoves]) -> Ways:
    """All of a state's ways, less the polynomial of its move to itself."""
    staying = moves[state].get(state, {})
    out_of = sum(map(_size, moves[state].values()))
    return {power: -n for power, n in staying.items()} | {0: out_of - staying.get(0, 0)}


def _solved(
    members: list[int], moves: Sequence[RewardedMoves], meter: Meter
) -> tuple[list[dict[int, Ways]], Ways]:
    """Each member's polynomials for leaving the component, and the determinant that they are over.

    The moves within it are a matrix P, whose rows are scaled to be out of one number d. The
    Faddeev-LeVerrier recurrence gives the determinant and the adjugate of d - P with products by
    P alone, which is sparse. Most often every move earns the same, and with that taken out of P
    its entries are small.
    """
    size, places = len(members), {member: place for place, member in enumerate(members)}
    totals = [sum(map(_size, moves[member].values())) for member in members]
    out_of = lcm(*totals)
    inside = [{places[to]: ways for to, ways in moves[a].items() if to in places} for a in members]
    rewards = [reward for row in inside for ways in row.values() for reward in ways]
    bits, each = size * (2 * out_of).bit_length() + 1, min(rewards)
    entry = (max(rewards) - each) * bits / 30 + 1  # in Python's digits, of 30 bits
    longest = entry * size / 2 + bits / 30
    meter.spend(steps=size**2 * sum(map(len, inside)) * (20 + longest * entry / 3))

    def row_of(member: int, states: Mapping[int, Ways], shift: int) -> dict[int, int]:
        times = out_of // totals[places[member]]
        return {to: times * pack(ways, bits) >> shift * bits for to, ways in states.items()}

    matrix = [row_of(member, row, each) for member, row in zip(members, inside, strict=True)]
    outside = [{to: ways for to, ways in moves[a].items() if to not in places} for a in members]
    leaving = [row_of(member, row, 0) for member, row in zip(members, outside, strict=True)]
    solution: list[Counter[int]] = [Counter() for _ in members]
    term, determinant = [[int(a == b) for b in members] for a in members], out_of**size
    for k in range(1, size + 1):
        weight = out_of ** (size - k)
        for row, found in zip(term, solution, strict=True):
            for times, exits in zip(row, leaving, strict=True):
                for state, ways in exits.items():
                    found[state] += times * weight * ways << (k - 1) * each * bits
        term = [_combined(row, term) for row in matrix]
        coefficient = -sum([row[place] for place, row in enumerate(term)]) // k
        for place, row in enumerate(term):
            row[place] += coefficient
        determinant += coefficient * weight << k * each * bits
    rows = [{state: unpack(n, bits) for state, n in found.items() if n} for found in solution]
    return rows, unpack(determinant, bits)


def _combined(multiples: Mapping[int, int], rows: Sequence[list[int]]) -> list[int]:
    scaled_rows = [[times * n for n in rows[place]] for place, times in multiples.items()]
    return list(map(sum, zip(*scaled_rows, strict=True)))


def _polynomial(streak: Streak) -> Ways:
    return {0: streak.out_of} | {face: -ways for face, ways in streak.faces}


def _size(polynomial: Ways) -> int:
    return sum(map(abs, polynomial.values()))
