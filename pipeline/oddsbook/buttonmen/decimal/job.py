"""Plans a question: works forward to every table that it needs, and to their rows and columns.

Near an opening most dice still show what they did, so those tables are small parts of what they
could be. The plan is complete before any value is worked out, and is then a `Job`.
"""

from collections import defaultdict
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from heapq import heappop, heappush
from itertools import count
from math import inf

from oddsbook.buttonmen.decimal import tables
from oddsbook.buttonmen.decimal.attacks import RuleArrays
from oddsbook.buttonmen.decimal.dice import UnplayableError
from oddsbook.buttonmen.decimal.fixed_point import UNIT
from oddsbook.buttonmen.decimal.schedule import Filling, TableGroup, schedule, table_groups
from oddsbook.buttonmen.decimal.sides import Side, SideStates, union
from oddsbook.buttonmen.decimal.tables import DecidedTable, TripKey, TurnKey, ValueTable
from oddsbook.buttonmen.rules.position import Specials, makes_skill_attacks
from oddsbook.buttonmen.rules.rounds import ME, THEM
from oddsbook.dice.budget import GIGABYTE, STEPS_PER_SECOND, Meter, rounded_up
from oddsbook.dice.chance import DecimalChance
from oddsbook.progress import Track, quietly

Progress = Generator[float, None, None]  # does some work, and gives the share of it that is done

MAX_ERROR = 0.00001
# Planning may take this many seconds whatever the budget, so that a refusal can say what is needed.
GRACE = 5
PROGRAM_BYTES = 200_000_000  # Python, numpy and numba themselves
_BYTES_A_TABLE = 5000
_STEPS_AN_ENTRY, _BYTES_AN_ENTRY, _BYTES_WHILE_MAKING = 7, 12, 48  # of an array of the rules
# The arrays for a list of columns then take more memory than the table, so one list serves many.
_FEW_ROWS = 100
_SLACK = 1.2  # what a plan frees is not all given back
_FOR_THREADS = 40_000_000  # bytes. Two threads always have room, and up to eight within this.
_SHARES_TO_TRY = 0.4, 0.6, 0.8  # of the memory with which no table is filled twice
_TICKS = 100  # of a progress bar


class TablePlanner:
    """Makes the table of each key once, and gathers what is wanted of it."""

    def __init__(self, sides: Sequence[Side], specials: Sequence[Specials], meter: Meter) -> None:
        def reserve(entries: int) -> None:
            kept, borrowed = entries * _BYTES_AN_ENTRY, entries * _BYTES_WHILE_MAKING
            meter.spend(steps=entries * _STEPS_AN_ENTRY, kept=kept, borrowed=borrowed)

        self.meter, self._arrays = meter, list[RuleArrays]()  # by player
        for own, other in (ME, THEM), (THEM, ME):
            skill_attacks = makes_skill_attacks(specials[own], specials[other])
            self._arrays.append(RuleArrays(sides[own], sides[other], skill_attacks, reserve))
        self._tables: dict[TurnKey | TripKey, ValueTable] = {}
        self._rows: dict[ValueTable, set[SideStates]] = defaultdict(set)
        self._columns: dict[ValueTable, set[SideStates]] = defaultdict(set)
        self._queue: list[tuple[int, int, int, ValueTable]] = []
        self._waiting: set[ValueTable] = set()
        self.decided, self._tickets = cache(DecidedTable), count()

    def want(self, key: TurnKey | TripKey, rows: SideStates, columns: SideStates) -> ValueTable:
        now = key.situation
        if key.slice and (tables.dice_in(now) < key.slice.fewest_dice or tables.is_small(now)):
            key = key._replace(slice=None)
        if (table := self._tables.get(key)) is None:
            table = self._tables[key] = self._new_table(key)
        return table if isinstance(table, DecidedTable) else self.add(table, rows, columns)

    def add(self, table: ValueTable, rows: SideStates, columns: SideStates) -> ValueTable:
        """See that a table gets these rows and columns, even one that no key names."""
        is_new = rows not in self._rows[table] or columns not in self._columns[table]
        self._rows[table].add(rows)
        self._columns[table].add(columns)
        if is_new and table not in self._waiting:
            self._waiting.add(table)
            soonest = -tables.dice_in(table.situation), -table.phase, next(self._tickets)
            heappush(self._queue, (*soonest, table))
        return table

    def finish(self) -> None:
        """Plan each table once all before it have asked. Only trips bring one back again."""
        to_fill = 0.0
        while self._queue:
            table = heappop(self._queue)[-1]
            self._waiting.remove(table)
            rows, columns = union(self._rows[table]), union(self._columns[table])
            if table.may_widen and tables.is_small(table.situation):
                rows, columns = rows.widened, columns.widened
            elif table.may_widen and len(rows) <= _FEW_ROWS:
                is_much = 4 * len(columns) > columns.side.roll_count
                columns = columns.widened if is_much else columns
            if (before := table.steps) and (rows, columns) == (table.rows, table.columns):
                continue
            table.rows, table.columns = rows, columns
            player = table.situation.player
            table.plan(self._arrays[player], self._arrays[1 - player], self.want)
            self.meter.spend(steps=tables.STEPS_A_TABLE, kept=_BYTES_A_TABLE)
            to_fill += table.steps - before
            if self.meter.steps > GRACE * STEPS_PER_SECOND:
                self.meter.budget.check(self.meter.work, steps=to_fill)

    def _new_table(self, key: TurnKey | TripKey) -> ValueTable:
        """A trip's table has the mover's values, and a turn's has the other side's."""
        result = key.situation.result(lambda side: self._arrays[side.player].stakes(side))
        if isinstance(key, TripKey):
            return tables.TripTable(key) if result is None else self.decided(result)
        return tables.TurnTable(key, may_widen=True) if result is None else self.decided(-result)


class Job:
    """`steps` and `memory`, in bytes, are within the budget that it was planned for."""

    def __init__(self, meter: Meter, wanted: Sequence[ValueTable]) -> None:
        """`meter` has the cost of the plan. The `wanted` tables are filled in that order."""
        self._meter, self._wanted = meter, dict.fromkeys(wanted)
        groups = table_groups(wanted)
        self.error_bound = UNIT + max((it.error_bound for it in groups), default=0)  # 1 for doubles
        if self.error_bound > 0.99 * MAX_ERROR:  # callers round the bound up
            raise UnplayableError(
                "trips here can miss so many times over that the decimal solver cannot "
                f"keep its error under {MAX_ERROR:.5f}"
            )
        scratch = max([0, *(table.scratch for group in groups for table in group.tables)])
        self._for_scratch = max(2 * scratch, min(8 * scratch, _FOR_THREADS))
        fixed = PROGRAM_BYTES + _SLACK * meter.memory + self._for_scratch
        self._fillings, self.memory = _fitting(groups, fixed, meter.budget.gigabytes)
        self.steps = meter.steps + sum(filling.group.steps for filling in self._fillings)
        meter.budget.check(meter.work, steps=self.steps, memory=self.memory)

    def solve(self, track: Track = quietly, threads: int | None = None) -> list[DecimalChance]:
        """The answer, which is the same to the last bit for any number of threads."""
        follow(self.filling(threads), track)
        return [DecimalChance(value, self.error_bound) for value in self.results()]

    def filling(self, threads: int | None = None) -> Progress:
        from oddsbook.buttonmen.decimal.filler import Filler  # which alone needs numba

        spare = self._meter.budget.gigabytes * GIGABYTE - self.memory
        threads, done = threads or cores(), self._meter.steps
        # Threads of its own, which end with it, leave the process safe to fork.
        with ThreadPoolExecutor(threads) as pool:
            filler = Filler(pool, threads, self._for_scratch + spare)
            for dropped, group, _ in self._fillings:
                filler.drop(dropped)
                filler.fill(group)
                done += group.steps
                yield done / self.steps
            filler.drop(self._fillings[-1].group.sources if self._fillings else ())

    def results(self) -> list[float]:
        """Those of the wanted tables, once the filling is over."""
        return [value for table in self._wanted for value in table.results]


def _fitting(
    groups: Sequence[TableGroup], fixed: float, gigabytes: float
) -> tuple[list[Filling], float]:
    """An order of filling, and the bytes that it needs with those that are `fixed`.

    If none fits, it is the one for a larger figure that a refusal can name. That very figure is
    tried, since a little more room does not always give a better order.
    """
    if fillings := schedule(groups, gigabytes * GIGABYTE - fixed):
        return fillings, fixed + max(filling.held for filling in fillings)
    roomy = schedule(groups, inf) or []
    most = fixed + max((filling.held for filling in roomy), default=0)
    for figure in (float(rounded_up(share * most / GIGABYTE)) for share in _SHARES_TO_TRY):
        if figure > gigabytes and (fillings := schedule(groups, figure * GIGABYTE - fixed)):
            return fillings, figure * GIGABYTE - 1
    return roomy, most


def cores() -> int:
    """Those that this process may use."""
    from numba import config

    return int(config.NUMBA_NUM_THREADS)


def follow(progress: Progress, track: Track) -> None:
    """Do all the work, moving a progress bar evenly."""
    with closing(progress):
        done = 0.0
        for tick in track(range(1, _TICKS + 1), "tables"):
            while done < (tick / _TICKS if tick < _TICKS else inf):
                done = next(progress, inf)
