"""The one error that users are meant to see."""


class InputError(Exception):
    """Something the user can put right. Its message is one line that names the cause."""
