"""Fills the planned tables, by handing their arrays to the kernels."""

import mmap
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from math import inf
from threading import Semaphore
from typing import Any

import numpy as np

from oddsbook.buttonmen.decimal import fixed_point, kernels
from oddsbook.buttonmen.decimal.attacks import Targets
from oddsbook.buttonmen.decimal.fixed_point import LANES, ONE, Blocks, Int32s
from oddsbook.buttonmen.decimal.openings import OpeningTable
from oddsbook.buttonmen.decimal.schedule import TableGroup
from oddsbook.buttonmen.decimal.sides import SideStates
from oddsbook.buttonmen.decimal.tables import Reading, TripTable, TurnTable, ValueTable
from oddsbook.buttonmen.rules.rounds import ME
from oddsbook.dice.budget import STEPS_PER_SECOND

LARGE = 1_000_000  # bytes
# A kernel cannot be interrupted, so each call is short. A very short one is not worth a thread.
_LONGEST_CALL = STEPS_PER_SECOND / 20
_SHORTEST_SHARED = STEPS_PER_SECOND / 1000


class Filler:
    """Fills one group after another, sharing each table among the threads."""

    def __init__(self, pool: Executor, threads: int, for_scratch: float) -> None:
        """`for_scratch` is the bytes that all the threads may use together."""
        self._pool, self._threads, self._for_scratch = pool, threads, for_scratch

    def drop(self, groups: Iterable[TableGroup]) -> None:
        _free(table for group in groups for table in group.kept)

    def fill(self, group: TableGroup) -> None:
        for table in group.kept:
            _allocate(table, LARGE)
        if group.is_loop:
            self._sweep(group)
        else:
            self._fill(*group.tables)

    def _sweep(self, group: TableGroup) -> None:
        """Value iteration. It starts with every trip lost for me, and rounding keeps order, so
        each sweep can only raise my values: it must converge.
        """
        for trip in group.trips:
            trip.blocks[:] = 0 if trip.situation.player == ME else ONE
        change = inf
        while change > group.settled_change:
            change = 0
            for table in group.tables:
                if table not in group.kept:
                    _allocate(table, large=inf)  # `malloc` reuses the memory of the last sweep
                change = max(change, self._fill(table))
                _free(group.spent_after[table])

    def _fill(self, table: ValueTable) -> int:
        """Returns the most that a value has changed, if the table is a trip's."""
        if isinstance(table, TripTable):
            average = partial(kernels.average_trip, _trip_terms(table), table.blocks)
            return int(max(self._share(average, table)))
        if isinstance(table, OpeningTable):
            totals = np.zeros((table.width // LANES, LANES), np.float64)
            self._play(table, kernels.weigh_tiles, table.initiative, totals)
            table.results = [table.wins(totals)]
        elif isinstance(table, TurnTable):
            means = table.means.ends, table.means.terms, table.means.wanted
            self._play(table, kernels.fill_tiles, means, table.blocks)
        elif isinstance(table, Reading):
            table.results = list(table.read())
        return 0

    def _play(self, table: TurnTable, kernel: Callable[..., None], *rest: object) -> None:
        attacks = _attack_arrays(table)
        lookups, _final_scores = _lookups(table)  # the kernel has only the address of the scores
        numbers = 1 + max((action.targets.numbers[-1] for action in table.actions), default=0)
        states, links = table.means.count + 1, LANES * len(attacks.low) * numbers + 1

        def run(start: int, stop: int) -> None:
            room = _aligned(states + numbers + links)
            values, best_link, maxima = room[:states], room[states:-links], room[-links:]
            scratch = kernels.Scratch(values, best_link, np.empty((links, 3), np.int64), maxima)
            kernel((attacks, lookups, scratch), *rest, start, stop)

        self._share(run, table)

    def _share(self, run: Callable[[int, int], Any], table: ValueTable) -> list[Any]:
        """Call `run(start, stop)` on runs of a table's blocks, among the threads."""
        if (blocks := table.width // LANES) == 1 or table.steps < _SHORTEST_SHARED:
            return [run(0, blocks)]
        threads = int(min(self._threads, self._for_scratch / table.scratch))
        calls = min(blocks, threads * (1 + int(table.steps / _LONGEST_CALL / threads)))
        ends = [blocks * call // calls for call in range(calls + 1)]
        permits = Semaphore(threads)

        def run_when_permitted(start: int, stop: int) -> Any:
            with permits:
                return run(start, stop)

        return list(self._pool.map(run_when_permitted, ends, ends[1:]))


def _allocate(table: ValueTable, large: float) -> None:
    """A large table maps its own pages, as `malloc` does not always give freed memory back."""
    if table.memory > large:
        pages = mmap.mmap(-1, table.memory, access=mmap.ACCESS_COPY)
        with suppress(AttributeError, OSError):  # Linux has huge pages, which are faster to touch
            pages.madvise(mmap.MADV_HUGEPAGE)
        rows = np.frombuffer(pages, np.int32)
    elif table.memory:
        rows = _aligned(table.memory // (4 * LANES))
    else:
        return
    table.blocks = rows.reshape(-1, len(table.rows), LANES)
    table.location = table.blocks.ctypes.data, len(table.rows)


def _free(tables: Iterable[ValueTable]) -> None:
    for table in tables:
        if table.memory:
            del table.blocks, table.location


def _aligned(rows: int) -> Int32s:
    """By [row, lane], and empty. Each row is one line of the cache and not parts of two."""
    room = np.empty((rows + 1) * LANES, np.int32)
    start = -room.ctypes.data // room.itemsize % LANES
    return room[start : start + rows * LANES].reshape(rows, LANES)


def _attack_arrays(table: TurnTable) -> kernels.AttackArrays:
    """Actions on the same targets, whose tables have the same columns, are played together."""
    ranges = table.ranges
    together: dict[tuple[Targets, SideStates], list[int]] = defaultdict(list)
    rows = np.empty((len(table.actions), len(ranges.results)), np.int32)
    for index, (targets, _, after) in enumerate(table.actions):
        together[targets, after.columns_with(targets.left)].append(index)
        rows[index] = after.rows_of(ranges.results)
    action = np.full((len(together), len(ranges.low)), -1, np.int32)
    described, cells, last = [], [np.empty((0, LANES + 2), np.int32)], 0
    for at, ((targets, columns), indexes) in enumerate(together.items()):
        for index in indexes:
            action[at].put(table.actions[index].patterns, index)
        cells.append(targets.cells(columns))
        last += len(cells[-1])
        described.append((targets.numbers[0], targets.numbers[-1], last))
    hits = ranges.low, ranges.high, ranges.result
    by_targets = np.array(described, np.int64).reshape(-1, 3)
    tables = np.array([each.table.location for each in table.actions], np.int64).reshape(-1, 2)
    return kernels.AttackArrays(*hits, by_targets, np.concatenate(cells), action, tables, rows)


def _trip_terms(trip: TripTable) -> kernels.TripTerms:
    parts = []
    for result, after, rows, row_at, columns, column_at in trip.transitions:
        mine, theirs, ways = result.outcomes.T
        own_rows = after.rows_of(rows)[row_at[mine]]
        own_columns = after.columns_with(columns).places_of(columns)[column_at[theirs]]
        tables = np.full((len(ways), 2), after.location, np.int64)
        parts.append((tables, own_rows, own_columns, ways.astype(np.int32)))
    tables, by_row, by_column, ways = map(np.concatenate, zip(*parts, strict=True))
    return kernels.TripTerms(tables, np.ascontiguousarray(by_row.T), by_column, ways, trip.out_of)


def _lookups(table: TurnTable) -> tuple[kernels.LookupArrays, Blocks | None]:
    count, scores = len(table.handovers) + table.may_end, None
    tables = np.empty((count, 2), np.int64)
    rows = np.full((count, len(table.columns)), -1, np.int32)
    columns = np.full((count, len(table.others)), -1, np.int32)
    for index, (after, movers, others, rolls, places) in enumerate(table.handovers):
        tables[index] = after.location
        np.copyto(rows[index], after.rows_of(table.columns), where=movers)
        columns[index, others] = after.columns_with(rolls).places_of(rolls)[places]
    if table.may_end:
        mine, rows[-1] = table.columns.kept
        theirs, columns[-1] = table.others.kept
        rows[-1, ~table.stuck] = -1
        leads = table.situation.banked + mine[:, None] - theirs
        scores = fixed_point.in_blocks(fixed_point.final_values(leads))
        tables[-1] = scores.ctypes.data, len(mine)
    return kernels.LookupArrays(tables, rows, columns), scores
