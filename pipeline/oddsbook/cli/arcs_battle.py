"""`oddsbook arcs battle`."""


def battle() -> None:
    """Not written yet."""
