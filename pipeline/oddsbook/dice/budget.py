"""The one limit on work. It is counted and never timed, so every machine refuses alike."""

import sys
from dataclasses import dataclass, replace
from math import ceil, inf

from oddsbook.arguments import check_fields
from oddsbook.errors import InputError, TooLargeError
from oddsbook.progress import status

# A step is numpy's work on one number of a large array. An ordinary core takes a few nanoseconds
# over that, and some fifty times as long over one pass of a loop in Python.
STEPS_PER_SECOND = 200_000_000
PYTHON_STEP = 50
GIGABYTE = 10**9


@dataclass(frozen=True)
class Budget:
    """How much a question may take: about so many seconds of one core, and so much memory."""

    seconds: float = 60
    gigabytes: float = 4

    def __post_init__(self) -> None:
        check_fields(self)
        if not (self.seconds > 0 and self.gigabytes > 0):
            raise InputError("a budget needs more than 0 seconds, and more than 0 gigabytes")

    def allows(self, *, steps: float = 0, memory: float = 0) -> bool:
        return steps <= self.seconds * STEPS_PER_SECOND and memory <= self.gigabytes * GIGABYTE

    def check(self, work: str, *, steps: float = 0, memory: float = 0, advice: str = "") -> None:
        """Refuse `work`, such as "solving this", if a bound on its steps or bytes is too high."""
        if self.allows(steps=steps, memory=memory):
            return
        work_needed = f"{_about(steps, STEPS_PER_SECOND)} seconds of work"
        space_needed = f"{_about(memory, GIGABYTE)} GB of memory"
        if self.allows(memory=memory):
            limit, needed, given = "seconds", work_needed, f"{self.seconds:g}"
        else:
            limit, needed, given = "gigabytes", space_needed, f"{self.gigabytes:g}"
            if not self.allows(steps=steps):
                needed, given = f"{needed} and {work_needed}", f"{given} and {self.seconds:g}"
        # An integer of hundreds of digits has no float, and no budget would be enough for it.
        known = max(steps, memory) < sys.float_info.max
        needs = (steps / STEPS_PER_SECOND, memory / GIGABYTE) if known else None
        why = f"{work} needs {needed}, and the budget is {given}{advice and ': '}{advice}"
        raise TooLargeError(why, limit, needs, advice)


DEFAULT_BUDGET = Budget()
# Whoever asks for a matchup is told its time first, and can stop it. So only memory is capped.
MATCHUP_BUDGET = Budget(seconds=inf, gigabytes=4)


@dataclass
class Meter:
    """Adds up work whose size is not known in advance, and stops it at the budget."""

    budget: Budget
    work: str
    advice: str = ""
    steps: float = 0
    memory: float = 0
    refused_at: float = 0  # the steps that it would have come to, once it has stopped the work

    def afresh(self) -> "Meter":
        """A meter for another try at the same work, with the whole budget."""
        return replace(self, steps=0, memory=0, refused_at=0)

    def spend(self, *, steps: float = 0, kept: float = 0, borrowed: float = 0) -> None:
        """Count the next piece of work, with the bytes that it keeps and its temporary ones."""
        seconds, self.steps = self.steps // STEPS_PER_SECOND, self.steps + steps
        self.memory += kept
        if STEPS_PER_SECOND * (seconds + 1) <= self.steps and self.budget.allows(steps=self.steps):
            done = f"{self.steps / STEPS_PER_SECOND:.0f} s of work"
            status.get()(f"{self.work}: {done}, of the {self.budget.seconds:g} that it may take")
        if not self.budget.allows(steps=self.steps, memory=self.memory + borrowed):
            self.foresee(memory=borrowed)

    def foresee(self, *, steps: float = 0, memory: float = 0) -> None:
        """Stop now if this much more would pass the budget. Nothing is counted."""
        if self.budget.allows(steps=self.steps + steps, memory=self.memory + memory):
            return
        if self.budget.allows(steps=self.steps + steps):
            limit, budget = "gigabytes", f"{self.budget.gigabytes:g} GB of memory"
        else:
            limit, budget = "seconds", f"{self.budget.seconds:g} seconds of work"
        self.refused_at = self.steps + steps
        why = f"{self.work} is past the budget of {budget}{self.advice and ': '}{self.advice}"
        raise TooLargeError(why, limit, advice=self.advice)


def _about(amount: float, unit: int) -> str:
    """Rounded up, so that a budget of this figure is enough."""
    if amount > unit * 10**9:
        return "more than a billion"
    return f"about {rounded_up(amount / unit, ',')}"


def rounded_up(amount: float, separator: str = "") -> str:
    """To a tenth, or from 10 on to a whole number."""
    tenths = ceil(amount * 10)
    return f"{tenths / 10:g}" if tenths < 100 else f"{ceil(amount):{separator}}"
