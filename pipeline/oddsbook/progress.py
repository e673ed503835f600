"""Progress on long work. Counting code takes a `Track`, so that it never prints by itself."""

from collections.abc import Callable, Collection, Iterable
from typing import Protocol, TypeVar

T = TypeVar("T")

Say = Callable[[str], None]  # reports a line of news about the work


class Track(Protocol):
    """Hands back the steps of a job, reporting as it goes."""

    def __call__(self, steps: Collection[T], label: str) -> Iterable[T]: ...


def quietly(steps: Collection[T], label: str) -> Iterable[T]:
    return steps


def with_bar(steps: Collection[T], label: str) -> Iterable[T]:
    """Draw a bar on standard error, once the job has proved slow."""
    from tqdm import tqdm

    return tqdm(steps, desc=label, delay=1.5, mininterval=0.5, leave=False)


def silently(line: str) -> None:
    """The `Say` that tells nobody."""
