"""Fills the planned tables, by handing their arrays to the kernels."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from math import inf
from threading import Semaphore

import numpy as np

from oddsbook.buttonmen.decimal.arrays.sides import SideStates
from oddsbook.buttonmen.decimal.arrays.targets import Targets
from oddsbook.buttonmen.decimal.filling import kernels
from oddsbook.buttonmen.decimal.filling.arena import Arena, aligned
from oddsbook.buttonmen.decimal.fixed_point import (
    LANES,
    ONE,
    Blocks,
    block_count,
    final_values,
    in_blocks,
)
from oddsbook.buttonmen.decimal.openings import OpeningTable
from oddsbook.buttonmen.decimal.plan.costs import steps_to_fill
from oddsbook.buttonmen.decimal.plan.schedule import TableGroup
from oddsbook.buttonmen.decimal.plan.tables import ValueTable
from oddsbook.buttonmen.decimal.plan.trips import TripTable
from oddsbook.buttonmen.decimal.plan.turns import TurnTable
from oddsbook.buttonmen.rules.rounds import ME
from oddsbook.dice.budget import STEPS_PER_SECOND

# A kernel cannot be interrupted, so each call is short. A very short one is not worth a thread.
_LONGEST_CALL = STEPS_PER_SECOND / 20
_SHORTEST_SHARED = STEPS_PER_SECOND / 1000


class Filler:
    """Fills one group after another, sharing each table among the threads."""

    def __init__(self, arena: Arena, pool: Executor, threads: int, for_scratch: float) -> None:
        """`for_scratch` is the bytes that all the threads may use together."""
        self._arena, self._pool = arena, pool
        self._threads, self._for_scratch = threads, for_scratch

    def fill(self, group: TableGroup) -> None:
        for table in group.kept:
            if table.memory:
                self._arena.place(table)
        if group.is_loop:
            self._sweep(group)
        else:
            self._fill(*group.tables)

    def drop(self, groups: Iterable[TableGroup]) -> None:
        for table in (table for group in groups for table in group.kept if table.memory):
            self._arena.free(table)

    def _sweep(self, group: TableGroup) -> None:
        """Value iteration. It starts with every trip lost for me, and rounding keeps order, so
        each sweep can only raise my values: it must come to rest.
        """
        for trip in group.trips:
            trip.blocks[:] = 0 if trip.situation.player == ME else ONE
        change = inf
        while change > group.settled_change:
            change = 0
            for table in group.tables:
                if table not in group.kept:
                    self._arena.place(table)
                change = max(change, self._fill(table))
                for spent in group.spent_after(table):
                    self._arena.free(spent)

    def _fill(self, table: ValueTable) -> int:
        """It gives the most that a value has changed, if the table is a trip's."""
        if isinstance(table, TripTable):
            return self._average_trip(table)
        if isinstance(table, OpeningTable):
            table.totals[:] = 0
            self._play(table, kernels.weigh_tiles, table.initiative, table.totals)
        elif isinstance(table, TurnTable):
            means = table.means.ends, table.means.terms, table.means.wanted
            self._play(table, kernels.fill_tiles, means, table.blocks)
        else:
            table.fill()
        return 0

    def _play(self, table: TurnTable, kernel: Callable[..., None], *rest: object) -> None:
        attacks = _attack_arrays(table)
        lookups, _final_scores = _lookups(table)  # the kernel has only the address of the scores
        numbers = 1 + max((action.targets.numbers[-1] for action in table.actions), default=0)
        links = LANES * len(attacks.low) * numbers + 1

        def run(start: int, stop: int) -> None:
            room, states = aligned(table.means.count + 1 + numbers + links), table.means.count + 1
            values, best_link, maxima = room[:states], room[states:-links], room[-links:]
            scratch = kernels.Scratch(values, best_link, np.empty((links, 3), np.int64), maxima)
            kernel(attacks, lookups, *rest, start, stop, scratch)

        self._share(run, block_count(len(table.columns)), table)

    def _average_trip(self, trip: TripTable) -> int:
        terms, changes = _trip_terms(trip), np.zeros(len(trip.blocks), np.int32)

        def run(start: int, stop: int) -> None:
            addresses = np.empty((LANES, trip.term_count), np.int64)
            kernels.average_trip(terms, trip.out_of, trip.blocks, changes, start, stop, addresses)

        self._share(run, len(changes), trip)
        return int(changes.max())

    def _share(self, run: Callable[[int, int], None], count: int, table: ValueTable) -> None:
        """Call `run(start, stop)` on pieces of `range(count)`, among the threads."""
        if count == 1 or (steps := steps_to_fill(table)) < _SHORTEST_SHARED:
            run(0, count)
            return
        threads = int(min(self._threads, self._for_scratch / table.scratch))
        calls = min(count, threads * (1 + int(steps / _LONGEST_CALL / threads)))
        ends = [count * call // calls for call in range(calls + 1)]
        permits = Semaphore(threads)

        def run_when_permitted(start: int, stop: int) -> None:
            with permits:
                run(start, stop)

        list(self._pool.map(run_when_permitted, ends, ends[1:]))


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
    return kernels.AttackArrays(
        *(ranges.low, ranges.high, ranges.result, ranges.widest_first),
        np.array(described, np.int64).reshape(-1, 3),
        np.concatenate(cells),
        action,
        np.array([each.table.location for each in table.actions], np.int64).reshape(-1, 2),
        rows,
    )


def _trip_terms(trip: TripTable) -> kernels.TripTerms:
    parts = []
    for result, after, rows, columns, rolls in trip.transitions:
        mine, theirs, ways = result.outcomes.T
        tables = np.full((len(ways), 2), after.location, np.int64)
        places = after.find_rows(rows)[mine], after.columns_with(rolls).find(columns)[theirs]
        parts.append((tables, *places, ways.astype(np.int32)))
    tables, rows, columns, ways = map(np.concatenate, zip(*parts, strict=True))
    return kernels.TripTerms(tables, np.ascontiguousarray(rows.T), columns.astype(np.int32), ways)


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
        scores = in_blocks(final_values(table.situation.banked + mine[:, None] - theirs))
        tables[-1] = scores.ctypes.data, len(mine)
    return kernels.LookupArrays(tables, rows, columns), scores
