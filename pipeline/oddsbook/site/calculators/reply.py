"""A reply, as the JSON that `static/draw.js` draws: a headline, and blocks under it.

A figure is its rounded `text` and its `exact` value, which a tap reveals. A block has a `kind`:
text, note, formula, link, csv, table, chart, or a section or fold of other blocks.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from oddsbook.answers.answer import Answer, Headline
from oddsbook.answers.display import Bar, Block, Figure, Grid, percentage
from oddsbook.dice.chance import DecimalMean, say_bound
from oddsbook.dice.chart import Named, of_distributions
from oddsbook.errors import TooLargeError
from oddsbook.figures import decimal

Json = dict[str, Any]
Lines = Mapping[str, Mapping[int, Fraction | float]]  # for each label, y by x

ROWS_AT_FIRST = 12
LONG_AT_FIRST = 30  # of a table that is the answer itself
MOST_ROWS = 500  # a phone lays out this many at once, and nobody reads more


def reply(
    words: str, figure: Json | None, *blocks: Json, onward: Json | None = None, more: str = ""
) -> Json:
    """In the headline, `onward` links to the next question, and `more` is in small print."""
    headline = {"text": words, "figure": figure, "link": onward, "more": more}
    return {"headline": headline, "blocks": list(blocks)}


def led_by(answer: Answer[Any], *blocks: Json, onward: Json | None = None) -> Json:
    """A reply with the answer's own headline."""
    words, figure, more = answer.headline or Headline(answer.title)
    shown = None if figure is None else chance(figure)
    return reply(words, shown, *blocks, onward=onward, more=more)


def by_command(written: str, *blocks: Json, anyway: Json | None = None) -> Json:
    """The refusal of a question that the command can answer. `anyway` links to a longer try."""
    get = {"kind": "link", "text": "Get the command", "href": "command.html"}
    words = "This is too large for a browser, but the command can answer it:"
    if anyway:
        words = "This may take a browser minutes, but the command can answer it sooner:"
        blocks = get, *blocks
    headline = {"code": written, "link": anyway or get}
    return {"refusal": words, "headline": headline, "blocks": list(blocks)}


def too_large(error: TooLargeError) -> str:
    """The error's own words are of a budget, which a visitor does not have."""
    lack = "memory" if error.limit == "gigabytes" else "time"
    advice = f": {error.advice}" if error.advice else ""
    return f"this is too large for a browser, as it needs too much {lack}{advice}"


def sentence(message: str) -> str:
    """An error's message with a capital, unless it opens with what was typed, such as `s(6)`."""
    first_word = message.split()[0].rstrip(":")
    return message[0].upper() + message[1:] if first_word.isalpha() else message


def chance(exact: Fraction | float) -> Json:
    return _figure(percentage(exact))


def mean(exact: Fraction, places: int = 2) -> Json:
    return _figure(Figure.of(exact, decimal(exact, places)))


def text(words: str) -> Json:
    return {"kind": "text", "text": words}


def note(words: str) -> Json:
    return {"kind": "note", "text": words}


def remark(wrapped: str) -> Json:
    """A note from text that was wrapped for a terminal. A page breaks its own lines."""
    return note(" ".join(wrapped.splitlines()))


def formula(written: str) -> Json:
    return {"kind": "formula", "text": written}


def link(words: str, changes: Mapping[str, object]) -> Json:
    """To this question with some fields changed. None and False clear a field, and True ticks it.

    Only the page knows all its fields, so `static/form.js` writes the address."""

    def said(value: object) -> str:
        return "yes" if value is True else "" if value is None or value is False else str(value)

    return {"kind": "link", "text": words, "changes": {n: said(v) for n, v in changes.items()}}


def section(title: str, *blocks: Json) -> Json:
    return {"kind": "section", "title": title, "blocks": list(blocks)}


def fold(title: str, *blocks: Json) -> Json:
    return {"kind": "fold", "title": title, "blocks": list(blocks)}


def chart(title: str, axis: str, lines: Lines, unit: str = "", **look: object) -> Json:
    """`static/chart.js` describes the `look`."""
    drawn = [
        {"label": label, "points": [(x, float(y)) for x, y in line.items()]}
        for label, line in lines.items()
    ]
    return {"kind": "chart", "title": title, "axis": axis, "unit": unit, **look, "lines": drawn}


def charts(named: Named, axis: str = "result") -> list[Json]:
    """Of some distributions."""
    return [chart(**vars(plot)) for plot in of_distributions(named, axis)]


def table(
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    words: Sequence[int] = (0,),
    shown: int | None = None,
) -> Json:
    """A cell is text or a figure. Columns of `words` go left. Rows past `shown` wait for a tap."""
    layout = {"headings": list(headings), "words": list(words), "shown": shown}
    return {"kind": "table", **layout, "rows": [list(row) for row in rows]}


def blocks(answer: Answer[Any], shown: int | None = ROWS_AT_FIRST) -> list[Json]:
    """What the command prints under an answer's title."""
    on_screen = MOST_ROWS if answer.on_screen != 0 else 0
    return laid_out(_for_a_page(answer, on_screen).blocks()[bool(answer.title) :], shown)


def laid_out(some: Iterable[Block], shown: int | None = LONG_AT_FIRST) -> list[Json]:
    return [remark(it) if isinstance(it, str) else _grid(it, shown) for it in some if it]


def rows(answer: Answer[Any]) -> Json:
    """An answer's rows, even where the command says them in a sentence."""
    return _grid(_for_a_page(answer, MOST_ROWS).grid(), ROWS_AT_FIRST)


def _for_a_page(answer: Answer[Any], on_screen: int) -> Answer[Any]:
    """A tap gives any figure's fraction, so a page needs no column of them."""
    measures = [
        measure
        for measure in answer.measures
        if not any(heading.endswith("exactly") for heading in measure.cells)
    ]
    return replace(answer, measures=measures, on_screen=on_screen)


def _grid(grid: Grid, shown: int | None) -> Json:
    columns = zip(grid.alignments, zip(*grid.cells, strict=True), strict=True)
    are_words = (side == "left" and Figure not in map(type, cells) for side, cells in columns)
    words = [column for column, is_words in enumerate(are_words) if is_words]
    return table(grid.headings, (list(map(_cell, row)) for row in grid.cells), words, shown)


def _cell(cell: str) -> str | Json:
    if isinstance(cell, Bar):
        return {"bar": round(cell.share, 4)}
    return _figure(cell) if isinstance(cell, Figure) else cell


def _figure(figure: Figure) -> Json:
    return {"text": str(figure), "exact": in_full(figure.exact)}


def in_full(figure: Fraction | float) -> str:
    if isinstance(figure, DecimalMean):
        return f"{float(figure)} ± {say_bound(figure.error_bound)}"
    return str(figure)
