"""The errors that users are meant to see, as one line and no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Something the user can put right. Its message is one line that names the cause."""


class TooLargeError(InputError):
    """A question past its budget. `limit` names the part of the budget to raise."""

    def __init__(self, message: str, limit: str = "seconds") -> None:
        super().__init__(message)
        self.limit = limit


class CheckError(Exception):
    """A table failed one of its checks."""


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Name the file, method or recipe that any `InputError` from within is about, if any."""
    try:
        yield
    except InputError as cause:
        if subject is not None:
            cause.args = (f"{subject}: {cause}",)
        raise
