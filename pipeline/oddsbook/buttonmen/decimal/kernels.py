"""The compiled loops. They know no rule: what is legal, and where it leads, comes in arrays.

A *tile* is LANES rolls of the mover, played against every roll of the other side at once. Its
values are by [the other side's state, lane], so that a maximum or a mean is one vector operation
however the states are listed.
"""

from typing import NamedTuple

import numpy as np
from numba import types
from numba.types import float64, int16, int32, int64, uint32, uint64
from numpy.typing import NDArray

from oddsbook.buttonmen.decimal import fixed_point, lanes
from oddsbook.buttonmen.decimal.compiling import inlined, kernel
from oddsbook.buttonmen.decimal.fixed_point import LANES, ONE, Blocks, Doubles, Int32s, Int64s
from oddsbook.buttonmen.decimal.lanes import larger, load, store

NO_MOVE = -1  # below every value
ADDRESS, HEIGHT = range(2)  # the columns of `tables`
LEAST, MOST, END = range(3)  # those of `targets`
BLOCK, NUMBER = fixed_point.BLOCK, fixed_point.NUMBER  # the last of `cells`
BEFORE, ROW, STRIDE = range(3)  # those of `links`
STATE, WEIGHT = range(2)  # those of the `terms` of `Means`
_TERMS_AHEAD = 12  # how early a term is prefetched, so that it has come from memory when it is due


class AttackArrays(NamedTuple):
    """The mover's attacks, as in `AttackRanges`, `Targets` and `Action`."""

    low: NDArray[np.int16]  # [pattern, roll]: the least number that it hits
    high: NDArray[np.int16]  # [pattern, roll]: the most
    result: Int32s  # [pattern, roll]: the state that it leaves
    targets: Int64s  # [targets]: the range of their numbers, and where their cells end
    cells: Int32s  # [cell]: LANES rolls of the other side, their block, and their number
    action: Int32s  # [targets, pattern], or -1 if the skills do not allow it
    tables: Int64s  # [action]: the address and height of the table that it leads to
    rows: Int32s  # [action, result]: its row in that table


class LookupArrays(NamedTuple):
    """Tables that hold the values of positions with no attack. The first that has one gives it."""

    tables: Int64s  # [lookup]: address and height
    rows: Int32s  # [lookup, mover's roll], or -1
    columns: Int32s  # [lookup, other side's roll], or -1


class TripTerms(NamedTuple):
    """The terms of a trip's mean, each of which is an entry of some turn's table."""

    tables: Int64s  # [term]: address and height
    rows: Int32s  # [trip's row, term]
    columns: Int32s  # [term, trip's column]
    ways: Int32s  # [term]
    out_of: int


class Scratch(NamedTuple):
    """One thread's working space."""

    values: Int32s  # [other side's state, lane], and a spare row for the gaps in cells
    best_link: Int32s  # [number, lane]
    links: Int64s  # [link]: the link before it, a row's address, and its bytes to the next block
    maxima: Int32s  # [link, column of the block]


Turn = tuple[AttackArrays, LookupArrays, Scratch]
Initiative = tuple[Int32s, Int32s, Doubles]  # the mover's ranks, and the other's with their chances

# The same types as numba knows them. `::1` marks the axis along which an array is contiguous.
_LIST, _GRID, _SHORT, _LONG = int32[::1], int32[:, ::1], int16[:, ::1], int64[:, ::1]
_RANGES = _SHORT, _SHORT, _GRID
_ATTACKS = types.NamedTuple((*_RANGES, _LONG, _GRID, _GRID, _LONG, _GRID), AttackArrays)
_LOOKUPS = types.NamedTuple((_LONG, _GRID, _GRID), LookupArrays)
_TURN = types.Tuple((_ATTACKS, _LOOKUPS, types.NamedTuple((_GRID, _GRID, _LONG, _GRID), Scratch)))
_TRIP_TERMS = types.NamedTuple((_LONG, _GRID, _GRID, _LIST, int64), TripTerms)


@inlined
def _link_attacks(attacks: AttackArrays, targets: int, tile: int, scratch: Scratch) -> int:
    """Chain together each lane's attacks on each number, sharing what the chains have in common.

    A 5 and a 3 take a 4 or 5 by the chain (5), a 1 to 3 by the chain (5, 3), and an 8 by the chain
    (5+3). That is three links, and so three maxima for all six numbers. Link 0 is no attack.
    """
    best_link, links = scratch.best_link, scratch.links
    least, most = attacks.targets[targets, LEAST], attacks.targets[targets, MOST]
    for number in range(least, most + 1):
        store(best_link, number, lanes.in_every_lane(0))
    count = 0
    for pattern in range(attacks.low.shape[0]):
        action = attacks.action[targets, pattern]
        if action < 0:
            continue
        for lane in range(min(LANES, attacks.low.shape[1] - tile * LANES)):
            roll, before = tile * LANES + lane, -1
            low, high = attacks.low[pattern, roll], attacks.high[pattern, roll]
            for number in range(max(low, least), min(high, most) + 1):
                if best_link[number, lane] != before:
                    before, count = best_link[number, lane], count + 1
                    row = attacks.rows[action, attacks.result[pattern, roll]]
                    links[count, BEFORE] = before
                    links[count, ROW] = attacks.tables[action, ADDRESS] + 4 * LANES * row
                    links[count, STRIDE] = 4 * LANES * attacks.tables[action, HEIGHT]
                best_link[number, lane] = count
    return count


@inlined
def _attack(attacks: AttackArrays, targets: int, first: int, tile: int, scratch: Scratch) -> None:
    """Raise the tile's values to the best attack on some targets, a block of columns at a time."""
    values, best_link, links, maxima = scratch
    count = _link_attacks(attacks, targets, tile, scratch)
    if count == 0:
        return
    cells, end, block = attacks.cells, attacks.targets[targets, END], -1
    for cell in range(first, end):
        if cells[cell, BLOCK] != block:
            block = cells[cell, BLOCK]
            for link in range(1, count + 1):
                address = links[link, ROW] + block * links[link, STRIDE]
                lanes.prefetch_far(lanes.table_at(address + links[link, STRIDE]), 0)
                after = load(lanes.table_at(address), 0)
                store(maxima, link, larger(load(maxima, links[link, BEFORE]), after))
        following = cells[min(cell + 1, end - 1)]
        for lane in range(LANES):
            lanes.prefetch(values, following[lane])
        # The table has the other side's rolls across the lanes, and the tile has the mover's.
        lanes.raise_to_columns(values, cells[cell], maxima, best_link[cells[cell, NUMBER]])


@inlined
def _look_up(lookups: LookupArrays, lookup: int, tile: int, values: Int32s) -> None:
    table, height = lanes.table_at(lookups.tables[lookup, ADDRESS]), lookups.tables[lookup, HEIGHT]
    for lane in range(min(LANES, lookups.rows.shape[1] - tile * LANES)):
        row = lookups.rows[lookup, tile * LANES + lane]
        if row < 0:
            continue
        for other in range(lookups.columns.shape[1]):
            column = lookups.columns[lookup, other]
            if column >= 0 and values[other, lane] == NO_MOVE:
                values[other, lane] = table[_place(height, row, column)]


@inlined
def _place(height: int, row: int, column: int) -> int:
    return (column // LANES * height + row) * LANES + column % LANES


@inlined
def _play(turn: Turn, tile: int) -> Int32s:
    """The mover's value of each position of the tile."""
    attacks, lookups, scratch = turn
    store(scratch.maxima, 0, lanes.in_every_lane(NO_MOVE))
    for other in range(lookups.columns.shape[1]):
        store(scratch.values, other, lanes.in_every_lane(NO_MOVE))
    first = 0
    for targets in range(len(attacks.targets)):
        _attack(attacks, targets, first, tile, scratch)
        first = attacks.targets[targets, END]
    for lookup in range(len(lookups.tables)):
        _look_up(lookups, lookup, tile, scratch.values)
    return scratch.values


@inlined
def _average(values: Int32s, rolls: int, ends: Int32s, terms: Int32s) -> None:
    """The value of each afterstate, from those before it in the list."""
    start, last = uint32(0), uint32(len(terms) - 1)  # with no sign, indexing is quicker
    for afterstate in range(len(ends)):
        end = uint32(ends[afterstate])
        if terms[start, WEIGHT] == fixed_point.PICKED:  # by the other side, to hurt the mover
            value = lanes.in_every_lane(ONE)
            for term in range(start, end):
                value = lanes.smaller(value, load(values, terms[term, STATE]))
        else:
            total = lanes.empty_total()
            for term in range(start, end):
                lanes.prefetch(values, terms[min(term + uint32(_TERMS_AHEAD), last), STATE])
                outcome = load(values, terms[term, STATE])
                total = lanes.add_weighted(total, terms[term, WEIGHT], outcome)
            value = lanes.rounded(total)
        store(values, rolls + afterstate, value)
        start = end


@kernel(_TURN, types.Tuple((_LIST, _GRID, _LIST)), int32[:, :, ::1], int64, int64)
def fill_tiles(turn: Turn, means: tuple[Int32s, ...], table: Blocks, start: int, stop: int) -> None:
    """Fill some blocks of a turn's table, with the values for the side that is not to move."""
    ends, terms, wanted = means  # as in `Means`
    for tile in range(start, stop):
        values = _play(turn, tile)
        _average(values, turn[1].columns.shape[1], ends, terms)
        for row in range(len(wanted)):
            value = lanes.for_the_other_side(load(values, wanted[row]))
            store(table, tile * len(wanted) + row, value)


@kernel(_TURN, types.Tuple((_LIST, _LIST, float64[::1])), float64[:, ::1], int64, int64)
def weigh_tiles(turn: Turn, initiative: Initiative, totals: Doubles, start: int, stop: int) -> None:
    """For each roll of the mover, add up value times chance over the rolls that it goes before."""
    ranks, other_ranks, chances = initiative
    for tile in range(start, stop):
        values, own, total = _play(turn, tile), ranks[tile * LANES :], totals[tile]
        for other in range(len(chances)):
            rank, half_chance = other_ranks[other], chances[other] / 2
            for lane in range(LANES):
                halves = (own[lane] < rank) + (own[lane] <= rank)  # a coin settles a tie
                total[lane] += half_chance * (halves * values[other, lane])


@kernel(_TRIP_TERMS, int32[:, :, ::1], int64, int64)
def average_trip(terms: TripTerms, table: Blocks, start: int, stop: int) -> int:
    """Fill some blocks of a trip's table, and return the most that an entry has changed."""
    (count, width), change = terms.columns.shape, 0
    tops = np.empty((count, LANES), np.int64)  # the address of the column that each term reads
    totals = np.empty(LANES, np.uint64)
    for block in range(start, stop):
        for term in range(count):
            for lane in range(LANES):
                column = terms.columns[term, min(block * LANES + lane, width - 1)]
                top = _place(terms.tables[term, HEIGHT], 0, column)
                tops[term, lane] = terms.tables[term, ADDRESS] + 4 * top
        for row in range(table.shape[1]):
            totals[:] = terms.out_of // 2  # so that the mean goes to the nearest
            for term in range(count):
                ways, down = int64(terms.ways[term]), LANES * int64(terms.rows[row, term])
                for lane in range(LANES):
                    totals[lane] += uint64(ways * lanes.table_at(tops[term, lane])[down])
            for lane in range(LANES):
                mean = int64(totals[lane] // uint64(terms.out_of))
                change = max(change, abs(mean - table[block, row, lane]))
                table[block, row, lane] = mean
    return change
