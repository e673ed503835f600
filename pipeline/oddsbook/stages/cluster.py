"""Shares a stage's work between the workers of a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import TypeVar

from oddsbook.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 10
AT_ONCE = 1000  # enough tasks to keep every worker busy, and few enough for the scheduler


def on_cluster(address: str, work: Callable[[T], R], tasks: Iterable[T]) -> Iterator[tuple[T, R]]:
    """Each task with its result, as they finish. Dask hands a lost worker's tasks to another."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ModuleNotFoundError as error:
        raise InputError(
            "a cluster needs Dask: in the source folder, run `pip install '.[cluster]'`"
        ) from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address!r}: {error}") from error

    with client:
        waiting, running, finished = iter(tasks), {}, as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for task in islice(waiting, count):
                future = client.submit(work, task, pure=False)
                running[future] = task
                finished.add(future)

        submit(AT_ONCE)
        for future in finished:
            task = running.pop(future)
            try:
                result = future.result()
            except KilledWorker as error:
                raise InputError(
                    f"workers keep dying on {task}: give each of them more memory"
                ) from error
            except CancelledError as error:
                raise InputError(
                    f"the scheduler at {address!r} was lost: build again to carry on"
                ) from error
            yield task, result
            submit(1)
