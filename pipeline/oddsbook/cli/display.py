"""Pieces of text for people: bars, shades and grids."""

import re
from collections.abc import Iterable, Sequence

BAR_WIDTH = 24

_EIGHTHS = " ▏▎▍▌▋▊▉"
_SHADES = "░▒▓█"
_FIGURE = re.compile(rf"[<>+-]?[\d.,/%]*(e-\d+| [{_SHADES}])?")


def bar(amount: int, longest: int) -> str:
    """A bar that is empty only for nothing at all."""
    if not amount:
        return ""
    blocks, eighths = divmod(max(1, 8 * BAR_WIDTH * amount // longest), 8)
    return ("█" * blocks + _EIGHTHS[eighths]).rstrip()


def shade(amount: int, largest: int) -> str:
    """A cell of a heat map, for an amount above nothing."""
    return _SHADES[(amount * len(_SHADES) - 1) // largest]


def grid(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Columns of cells, printed whole, with figures to the right."""
    from tabulate import tabulate

    cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
    align = [
        "right" if all(map(_FIGURE.fullmatch, column)) else "left"
        for column in zip(*cells, strict=True)
    ]
    return tabulate(cells, headers, disable_numparse=True, colalign=align)
