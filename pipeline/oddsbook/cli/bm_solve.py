"""`oddsbook bm solve`."""


def solve() -> None:
    """Not written yet."""
