"""The errors that users are meant to see, as one line and no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Something the user can put right. Its message is one line that names the cause."""


class CheckError(Exception):
    """A table failed one of its checks."""


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Name the file, method or recipe that any `InputError` from within is about."""
    try:
        yield
    except InputError as cause:
        raise InputError(f"{subject}: {cause}") from None
