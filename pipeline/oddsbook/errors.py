"""The errors that users are meant to see, as one line and no traceback."""


class InputError(Exception):
    """Something the user can put right. Its message is one line that names the cause."""


class CheckError(Exception):
    """A table failed one of its checks."""
