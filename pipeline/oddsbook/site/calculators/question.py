"""A question as a page's form puts it, and the ways to refuse one."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil
from typing import Any, TypedDict

from oddsbook.dice.budget import DEFAULT_BUDGET, Budget
from oddsbook.errors import InputError, TooLargeError
from oddsbook.progress import Track, quietly

# The command's allowance of work, as a page can cancel it. A browser's 32 bits hold less memory.
BROWSER_BUDGET = Budget(gigabytes=2)
# Nobody is sent to the command for more than this.
LAPTOP = Budget(seconds=3600, gigabytes=16)


class Work(TypedDict):
    budget: Budget
    track: Track


@dataclass(frozen=True)
class Question:
    """`fields` leaves out what is empty, unticked or hidden."""

    fields: Mapping[str, str]
    house: Mapping[str, Any]  # what the config adds to the game
    track: Track = quietly
    budget: Budget = BROWSER_BUDGET

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    @property
    def work(self) -> Work:
        return {"budget": self.budget, "track": self.track}

    def text(self, name: str) -> str:
        return self.fields.get(name, "").strip()

    def number(self, name: str) -> int | None:
        return self.count(name) if name in self else None

    def count(self, name: str, otherwise: int = 0) -> int:
        try:
            return int(self.fields.get(name, otherwise))
        except ValueError:
            raise refusal("enter a whole number", field=name) from None


def refusal(message: str, **details: object) -> InputError:
    """An error with `details` for the page: the `field` at fault, and the `line` in it."""
    error = InputError(message)
    details_of(error).update(details)
    return error


def details_of(error: InputError) -> dict[str, Any]:
    details: dict[str, Any] = vars(error).setdefault("details", {})
    return details


@contextmanager
def in_field(name: str) -> Iterator[None]:
    """Any mistake from within is in this field, which the page then names and marks."""
    try:
        yield
    except InputError as error:
        if not isinstance(error, TooLargeError):
            details_of(error).setdefault("field", name)
        raise


def command(name: str, *arguments: str, **options: object) -> str:
    """A command to paste. An option is left out if it is empty, and repeated if it is a list."""
    words = ["oddsbook", *name.split(), *(f" {it}" if it[:1] == "-" else it for it in arguments)]
    for option, given in options.items():
        flag = f"--{option.replace('_', '-')}"
        for value in given if isinstance(given, list) else [given]:
            if value is True:
                words.append(flag)
            elif value is not None and value is not False and value != "":
                words += [flag, str(value)]
    return shlex.join(words)


@contextmanager
def or_else(written: str | None) -> Iterator[None]:
    """Offer this command for work that is too large, if it is known what budget is enough."""
    try:
        yield
    except TooLargeError as error:
        if written and error.needs:
            # The estimate is of the largest step, so leave as much again for the others.
            seconds, gigabytes = (ceil(2 * need) for need in error.needs)
            if seconds <= LAPTOP.seconds and gigabytes <= LAPTOP.gigabytes:
                written += f" --budget {seconds}" * (seconds > DEFAULT_BUDGET.seconds)
                written += f" --memory {gigabytes}" * (gigabytes > DEFAULT_BUDGET.gigabytes)
                details_of(error)["command"] = written
        raise
