"""Calls a function in a second process, while this one goes on with other work.

The pools of `multiprocessing` would run the user's own script again, to start theirs.
"""

import gc
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from subprocess import Popen
from tempfile import TemporaryFile
from typing import TypeVar

from oddsbook.errors import InputError

T = TypeVar("T")


@contextmanager
def aside(call: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Gives a function that waits for the result. Leaving the block ends the process."""
    with TemporaryFile() as question, TemporaryFile() as answer:
        pickle.dump(call, question)
        question.seek(0)
        # In a session of its own, so that Ctrl-C is left to this process.
        command = [sys.executable, "-P", "-m", __name__]
        with Popen(command, stdin=question, stdout=answer, start_new_session=True) as process:

            def result() -> T:
                if process.wait():
                    raise InputError("a second process was stopped, perhaps for lack of memory")
                answer.seek(0)
                found: T | InputError | OSError = pickle.load(answer)
                if isinstance(found, InputError | OSError):
                    raise found
                return found

            try:
                yield result
            finally:
                process.kill()


if __name__ == "__main__":
    gc.set_threshold(200_000)  # as the command does, since looking for cycles would take a sixth
    try:
        pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)
    except (InputError, OSError) as error:
        pickle.dump(error, sys.stdout.buffer)
    gc.freeze()
