"""What people see of an answer: sentences and grids, as plain text or as HTML."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from html import escape

from oddsbook.figures import percent

BAR_WIDTH = 24
PROSE_WIDTH = 96
_EIGHTHS = " ▏▎▍▌▋▊▉"
_SHADES = "░▒▓█"
_FIGURE = re.compile(rf"[<>]?[+-]?[\d.,/%]*(e-\d+|-\d+| or more| or less| [{_SHADES}])?")


class Figure(str):
    """A cell that shows a rounded number, and keeps the `exact` one for a page to reveal."""

    exact: Fraction | float

    @classmethod
    def of(cls, exact: Fraction | float, text: str) -> "Figure":
        figure = cls(text)
        figure.exact = exact
        return figure


class Bar(str):
    """A cell that draws its `share` of the longest bar."""

    share: float


class Code(str):
    """Text in the notation, whose lines and spaces are kept as they are."""


class Prose(str):
    """Sentences too long for one line of a terminal, which would break them inside a word."""

    def __str__(self) -> str:
        from textwrap import fill

        return "\n".join(fill(line, PROSE_WIDTH) for line in self.splitlines())


@dataclass(frozen=True)
class Grid:
    """Rows of cells under their headings. Columns of figures are set to the right."""

    headings: Sequence[str]
    cells: Sequence[Sequence[str]]

    @property
    def alignments(self) -> list[str]:
        columns = zip(*self.cells, strict=True)
        return ["right" if all(map(_FIGURE.fullmatch, cells)) else "left" for cells in columns]

    def __str__(self) -> str:
        from tabulate import tabulate

        return tabulate(self.cells, self.headings, disable_numparse=True, colalign=self.alignments)


Block = str | Grid


def as_html(blocks: Iterable[Block]) -> str:
    return "\n".join(_paragraph(b) if isinstance(b, str) else _table(b) for b in blocks)


def grid(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Grid:
    """A grid of any values, each printed whole. None leaves its cell empty."""
    return Grid(headings, [list(map(as_cell, row)) for row in rows])


def bar(amount: int | Fraction, longest: int | Fraction) -> Bar:
    """A bar that is empty only for nothing at all."""
    blocks, eighths = divmod(max(1, int(8 * BAR_WIDTH * amount // longest)) if amount else 0, 8)
    drawn = Bar(("█" * blocks + _EIGHTHS[eighths]).rstrip())
    drawn.share = float(amount / longest) if amount else 0
    return drawn


def percentage(chance: Fraction | float) -> Figure:
    return Figure.of(chance, percent(chance))


def shade(amount: int, largest: int) -> str:
    """A cell of a heat map, for an amount above nothing."""
    return _SHADES[(amount * len(_SHADES) - 1) // largest]


def as_cell(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else str(value)


def _paragraph(text: str) -> str:
    if isinstance(text, Code):
        return f"<pre>{escape(text)}</pre>"
    return f"<p>{'<br>'.join(map(escape, text.splitlines()))}</p>"


def _table(table: Grid) -> str:
    alignments = table.alignments or ["left"] * len(table.headings)

    def row(tag: str, cells: Sequence[str]) -> str:
        aligned = zip(cells, alignments, strict=True)
        parts = (f'<{tag} style="text-align: {to}">{escape(cell)}</{tag}>' for cell, to in aligned)
        return f"<tr>{''.join(parts)}</tr>"

    body = "".join(row("td", cells) for cells in table.cells)
    return f"<table><thead>{row('th', table.headings)}</thead><tbody>{body}</tbody></table>"
