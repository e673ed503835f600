"""Progress on long work. Counting code takes a `Track`, so that it never prints by itself."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from time import monotonic
from typing import Any, Protocol, TypeVar

T = TypeVar("T")

_SLOW_SECONDS = 1.5

Say = Callable[[str], None]  # reports one line about the work


class Track(Protocol):
    """Hands back the steps of a job, reporting as it goes."""

    def __call__(self, steps: Collection[T], label: str) -> Iterable[T]: ...


def quietly(steps: Collection[T], label: str) -> Iterable[T]:
    return steps


def with_bar(steps: Collection[T], label: str) -> Iterable[T]:
    """Draw a bar on standard error, if that is a terminal, once the job has proved slow."""
    start, rest = monotonic(), iter(steps)
    for done, step in enumerate(rest, start=1):
        yield step
        if monotonic() - start > _SLOW_SECONDS and sys.stderr and sys.stderr.isatty():
            from tqdm import tqdm  # only now, as it would add a tenth to a quick command

            yield from tqdm(rest, label, len(steps), leave=False, initial=done, mininterval=0.5)
            return


def silently(line: str) -> None:
    """A `Say` that discards its line."""


# Work of unknown size has no bar. Its meter reports its progress through this instead.
status: ContextVar[Say] = ContextVar("status", default=silently)


@contextmanager
def status_line() -> Iterator[None]:
    """Keep the latest `status` on standard error, if that is a terminal, and clear it after."""

    @cache
    def line() -> Any:
        from tqdm import tqdm

        return stack.enter_context(tqdm(bar_format="{desc}", leave=False, disable=None))

    with ExitStack() as stack:
        stack.callback(status.reset, status.set(lambda news: line().set_description_str(news)))
        yield
