"""The order in which tables are filled and dropped, and the bound on their error.

Tables are filled in groups, and nearly every group is one table. But a missed trip can bring a
position back, so some tables need each other. Such a loop is solved by value iteration.

A group is dropped after its last use. If that does not fit the memory, some are dropped before it,
and filled again when they are next needed, which is rematerialization. The ones to go are the large
ones that will wait longest, as in Belady's rule for a cache, or simply the largest. Neither rule is
always the better, so both are tried.
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

from oddsbook.buttonmen.decimal.fixed_point import UNIT
from oddsbook.buttonmen.decimal.tables import TripTable, ValueTable
from oddsbook.dice.chains.components import components

# A loop is swept until stopping can add no more than this to the error.
LOOP_TOLERANCE = 2e-7
_USUAL_SWEEPS = 5
MOST_REFILLING = 3  # times the work of filling each table once


class TableGroup:
    """`tables` are in the order of filling. Those in `kept` are held until the group is dropped.

    A maximum or a mean is no further off than the worst of its terms, plus its own rounding. So
    the `error_bound` is that of the worst source, plus what these tables add.
    """

    def __init__(
        self, tables: list[ValueTable], sources: "list[TableGroup]", shared: Container[ValueTable]
    ) -> None:
        """`shared` has the tables that another group reads."""
        self.tables = self.kept = tables
        self.sources, self.is_loop, self.working_memory = sources, len(tables) > 1, 0
        self.steps = sum(table.steps for table in tables)
        self.error_bound = sum(table.rounding for table in tables)
        if self.is_loop:
            self._plan_sweeps(shared)
        self.memory = sum(table.memory for table in self.kept)
        self.error_bound += max((source.error_bound for source in sources), default=0)

    def _plan_sweeps(self, shared: Container[ValueTable]) -> None:
        """A table that only the loop reads is dropped as soon as a sweep has used it.

        Let d be the error of the trip that is furthest off, p its chance of a hit, and r the
        rounding on the way from the next trips to it. If the last sweep changed the trips by c at
        most, then d <= c + (1 - p) d + r, so d <= (c + r) / p.
        """
        self.trips = [table for table in self.tables if isinstance(table, TripTable)]
        self.kept = [table for table in self.tables if table in shared or table in self.trips]
        self.tables = self._in_sweep_order()
        last_reader = {source: table for table in self.tables for source in table.sources}
        own = [table for table in self.tables if table not in self.kept]
        self.spent_after = {by: [it for it in own if last_reader[it] is by] for by in self.tables}
        held = 0
        for table in self.tables:
            held += table.memory * (table in own)
            self.working_memory = max(self.working_memory, held)
            held -= sum(spent.memory for spent in self.spent_after[table])

        hit_chance = min(trip.hit_chance for trip in self.trips)
        self.steps *= max(_USUAL_SWEEPS, 1 / hit_chance)  # an estimate of the number of sweeps
        # The units by which a sweep may change a trip's value and be the last.
        self.settled_change = int(LOOP_TOLERANCE * hit_chance / UNIT)
        change = self.settled_change * UNIT
        self.error_bound += max((change + t.rounding_of_a_miss) / t.hit_chance for t in self.trips)

    def _in_sweep_order(self) -> list[ValueTable]:
        """Their trips and then mine, which so use fresh values (Gauss-Seidel)."""
        order: list[ValueTable] = []

        def add(table: ValueTable) -> None:
            for source in table.sources:
                if source in self.tables and source not in order and source not in self.trips:
                    add(source)
            order.append(table)

        for trip in sorted(self.trips, key=lambda trip: -trip.situation.player):
            add(trip)
        return order


def table_groups(wanted: Sequence[ValueTable]) -> list[TableGroup]:
    """The wanted tables in order, each just after those of its sources that are still missing."""
    tables = list(dict.fromkeys(wanted))
    number = {table: index for index, table in enumerate(tables)}
    for table in tables:  # which grows
        for source in table.sources:
            if number.setdefault(source, len(tables)) == len(tables):
                tables.append(source)
    needs = [[number[source] for source in table.sources] for table in tables]
    grouped = [[tables[at] for at in members] for members in components(needs)]
    read = [[it for table in own for it in table.sources if it not in own] for own in grouped]
    shared = set(wanted).union(*read)
    group_of: dict[ValueTable, TableGroup] = {}
    for members, sources in zip(grouped, read, strict=True):
        group = TableGroup(members, list(dict.fromkeys(group_of[it] for it in sources)), shared)
        group_of.update(dict.fromkeys(members, group))
    return list(dict.fromkeys(group_of.values()))


class Filling(NamedTuple):
    dropped: list[TableGroup]  # first, to make room
    group: TableGroup
    held: int  # bytes, at most, while it is filled


def schedule(groups: Sequence[TableGroup], room: float) -> list[Filling] | None:
    """Fill these groups in order, holding no more than so many bytes, if there is a way."""
    first = _Scheduler(by_wait=True).fillings(groups, room)
    if first is not None and len(first) == len(groups):
        return first
    found = filter(None, (first, _Scheduler(by_wait=False).fillings(groups, room)))
    return min(found, key=lambda fillings: sum(it.group.steps for it in fillings), default=None)


class _Scheduler:
    def __init__(self, *, by_wait: bool) -> None:
        self._by_wait = by_wait
        self._to_do: list[TableGroup] = []  # a stack: the last is next
        self._uses: dict[TableGroup, list[int]] = defaultdict(list)  # as places in that stack
        self._under_way: set[int] = set()  # the places of those that wait only for their sources
        self._held: dict[TableGroup, None] = {}

    def fillings(self, groups: Sequence[TableGroup], room: float) -> list[Filling] | None:
        fillings, filled, dropped = list[Filling](), set[TableGroup](), list[TableGroup]()
        memory, steps_left = 0, MOST_REFILLING * sum(group.steps for group in groups)
        self._push(groups)
        while self._to_do:
            group = self._to_do[-1]
            if group not in filled or (self._uses[group] and group not in self._held):
                self._under_way.add(len(self._to_do) - 1)
                if missing := self._missing(group, {}):
                    self._push(list(missing))
                    continue
                memory, steps_left = memory + group.memory, steps_left - group.steps
                while memory + group.working_memory > room and (spared := self._least_needed()):
                    del self._held[spared]
                    dropped.append(spared)
                    memory -= spared.memory
                fillings.append(Filling(dropped, group, memory + group.working_memory))
                if fillings[-1].held > room or steps_left < 0:
                    return None
                self._held[group], dropped = None, []
                filled.add(group)
            for spent in self._pop():
                del self._held[spent]
                dropped.append(spent)
                memory -= spent.memory
        return fillings

    def _push(self, groups: Sequence[TableGroup]) -> None:
        for group in reversed(groups):
            for source in group.sources:
                self._uses[source].append(len(self._to_do))
            self._to_do.append(group)

    def _pop(self) -> list[TableGroup]:
        """Finish with the next group, and return those that now have no further use."""
        group = self._to_do.pop()
        self._under_way.discard(len(self._to_do))
        for source in group.sources:
            self._uses[source].pop()
        return [it for it in (*group.sources, group) if it in self._held and not self._uses[it]]

    def _missing(self, group: TableGroup, found: dict[TableGroup, None]) -> dict[TableGroup, None]:
        """What must be filled again before this group can be, in order."""
        for source in group.sources:
            if source not in self._held and source not in found:
                self._missing(source, found)[source] = None
        return found

    def _least_needed(self) -> TableGroup | None:
        """None of the sources of a group that is under way, or it might never be filled."""
        now = len(self._to_do) - 1
        spare = (group for group in self._held if self._under_way.isdisjoint(self._uses[group]))
        waits = {group: now - self._uses[group][-1] if self._by_wait else 1 for group in spare}
        return max(waits, key=lambda group: group.memory * waits[group], default=None)
