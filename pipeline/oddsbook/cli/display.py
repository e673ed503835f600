"""Pieces of text for people: percentages, fractions, bars and grids."""

import re
from collections.abc import Iterable, Sequence
from math import gcd

_EIGHTHS = " ▏▎▍▌▋▊▉"
_SHADES = "░▒▓█"
_FIGURE = re.compile(rf"[<>+-]?[\d.,/%]*(e-\d+| [{_SHADES}])?")


def percent(ways: int, out_of: int) -> str:
    """A percentage that reads 0% or 100% only when it is exactly that."""
    if ways in (0, out_of):
        return "100%" if ways else "0%"
    if ways * 10_000 < out_of:
        return "<0.01%"
    if (out_of - ways) * 10_000 < out_of:
        return ">99.99%"
    return f"{100 * ways / out_of:.2f}%"


def fraction(ways: int, out_of: int) -> str:
    """A fraction in lowest terms."""
    common = gcd(ways, out_of)
    return str(ways // common) if common == out_of else f"{ways // common}/{out_of // common}"


def bar(amount: int, longest: int, width: int = 24) -> str:
    """A bar that is empty only for nothing at all."""
    if not amount:
        return ""
    blocks, eighths = divmod(max(1, 8 * width * amount // longest), 8)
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
