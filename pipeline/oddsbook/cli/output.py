"""Prints an answer: as rows for programs, or as text for people."""

import json
import sys
from collections.abc import Iterable, Sequence
from math import isfinite
from typing import Any

from oddsbook.answers.answer import Answer
from oddsbook.answers.csv_rows import write_csv
from oddsbook.answers.markdown import as_markdown, table_lines
from oddsbook.cli.options import Format


class Exact(int):
    """An integer that must keep every digit, so JSON gets it as a string."""


def print_answer(answer: Answer[Any], output: Format, top: int | None = None) -> None:
    """Print an answer, or only its `top` rows."""
    answer = answer.top(top) if top else answer
    if output.is_for_people:
        print(answer if output is Format.TABLE else as_markdown(answer.blocks()))
        if answer.is_cut_short:
            print("--top N lists more.", file=sys.stdout if output is Format.TABLE else sys.stderr)
        return
    columns = answer.columns
    is_long = [column.is_exact for column in columns]
    rows = (
        [Exact(v) if long and v is not None else v for v, long in zip(row, is_long, strict=True)]
        for row in map(dict.values, answer.records())
    )
    stream([column.name for column in columns], rows, output)


def print_with_notes(answer: Answer[Any], output: Format) -> None:
    """CSV and JSON have no place for an answer's notes, so those go to standard error."""
    print_answer(answer, output)
    if answer.notes and not output.is_for_people:
        say("\n".join(answer.notes))


def stream(columns: Sequence[str], rows: Iterable[Iterable[object]], output: Format) -> None:
    """Print any number of rows as CSV, JSON or Markdown, holding one at a time."""
    if output is Format.MARKDOWN:
        sys.stdout.writelines(f"{line}\n" for line in table_lines(columns, rows))
        return
    if output is Format.CSV:
        write_csv(sys.stdout, columns, rows)
        return
    sys.stdout.write("[")
    for index, row in enumerate(rows):
        cells = dict(zip(columns, map(_json_cell, row), strict=True))
        sys.stdout.write(f"{',' if index else ''}\n  {json.dumps(cells)}")
    print("\n]")


def _json_cell(value: object) -> object:
    beyond_json = isinstance(value, float) and not isfinite(value)
    return str(value) if isinstance(value, Exact) or beyond_json else value


def say(line: str) -> None:
    """Report progress on standard error, apart from the results."""
    print(line, file=sys.stderr)
