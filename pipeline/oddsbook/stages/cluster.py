"""Shares a stage's work between the workers of a Dask cluster."""

import pkgutil
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any, TypeVar

import oddsbook
from oddsbook.errors import InputError
from oddsbook.progress import Say, silently

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 10
POLL_SECONDS = 0.1
AT_ONCE = 1000  # enough tasks to keep every worker busy, and few enough for the scheduler
# A call that needs only the standard library, as a worker exits if it cannot import a task.
_VERSION = pkgutil.resolve_name, "oddsbook:__version__"


def on_cluster(
    address: str, work: Callable[[T], R], tasks: Iterable[T], say: Say = silently
) -> Iterator[tuple[T, R]]:
    """Each task with its result, as they finish. Dask hands a lost worker's tasks to another."""
    try:
        from distributed import Client, KilledWorker
    except ModuleNotFoundError as error:
        advice = "in the source folder, run `pip install '.[cluster]'`"
        raise InputError(f"a cluster needs Dask: {advice}") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address!r}: {error}") from error

    lost = InputError(f"the scheduler at {address!r} was lost: build again to carry on")

    def workers() -> set[str]:
        try:
            return set(client.nthreads())
        except (OSError, RuntimeError, AttributeError) as error:  # as far as Dask got in closing
            raise lost from error

    waiting = iter(tasks)
    running: dict[Any, T] = {}
    checked: set[str] = set()
    with client:
        try:  # the scheduler unpacks each task, so it needs the package too
            client.run_on_scheduler(*_VERSION)
        except ImportError:
            raise InputError("the scheduler has no oddsbook: install it there too") from None
        while (more := list(islice(waiting, AT_ONCE - len(running)))) or running:
            finished = [future for future in running if future.done()]
            if (more or not finished) and not workers():  # Dask would wait for ever, in silence
                command = f"dask worker {client.scheduler.address}"
                say(f"waiting for a worker: start one with `{command}`")
                while not workers():
                    time.sleep(POLL_SECONDS)
            # This comes before any task is sent, and before any result is believed.
            if new := sorted(workers() - checked):
                checked |= _with_our_version(client, new)
            running |= {client.submit(work, task, pure=False): task for task in more}
            for future in finished:
                task = running.pop(future)
                try:
                    result = future.result()
                except KilledWorker as error:
                    advice = "give each of them more memory"
                    raise InputError(f"workers keep dying on {task}: {advice}") from error
                except CancelledError as error:
                    raise lost from error
                yield task, result
            time.sleep(POLL_SECONDS)


def _with_our_version(client: Any, workers: list[str]) -> set[str]:
    """Refuse a worker that has another. One that gives an `OSError` has merely left."""
    versions = client.run(*_VERSION, workers=workers, on_error="return")
    for worker, version in versions.items():
        if version != oddsbook.__version__ and not isinstance(version, OSError):
            has = f"oddsbook {version}" if isinstance(version, str) else "no oddsbook"
            advice = f"install oddsbook {oddsbook.__version__} there, or stop that worker"
            raise InputError(f"the worker {worker} has {has}: {advice}")
    return {worker for worker in versions if versions[worker] == oddsbook.__version__}
