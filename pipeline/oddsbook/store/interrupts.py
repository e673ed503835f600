"""Ctrl-C, at the two moments when Python's own handling of it is not enough."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def interrupts(*, wait: bool) -> Iterator[None]:
    """End in `KeyboardInterrupt` if Ctrl-C was pressed, whatever error DuckDB has made of it.

    With `wait`, the block is first let run to its end.
    """
    if threading.current_thread() is not threading.main_thread():  # no other thread gets signals
        yield
        return
    pressed = False

    def notice(*_: object) -> None:
        nonlocal pressed
        pressed = True
        if not wait:
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGINT, notice)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if pressed:
            raise KeyboardInterrupt
