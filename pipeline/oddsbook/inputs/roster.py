"""Reads a roster of buttons: a CSV as a spreadsheet saves it, or the site's JSON export."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from oddsbook.errors import InputError, about
from oddsbook.inputs.text import read_text
from oddsbook.stages.bm_buttons import Button

_SEPARATORS = ",;\t|"
_NAME_HEADERS = ("buttonname", "name", "names", "button", "buttons")
_RECIPE_HEADERS = ("recipe", "recipes", "buttonrecipe")
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[{\]])')


class _SiteButton(msgspec.Struct, rename="camel"):
    button_name: str | int | None = None
    name: str | int | None = None
    recipe: str | None = None


class _SiteReply(msgspec.Struct):
    data: list[_SiteButton]


def read_roster(path: Path) -> tuple[Button, ...]:
    text = read_text(path)
    with about(path):
        buttons = tuple(_from_json(text) if _JSON.match(text) else _from_csv(text))
    if not buttons:
        raise InputError(f"{path} lists no buttons")
    return buttons


def _from_json(text: str) -> Iterator[Button]:
    try:
        reply = msgspec.json.decode(text, type=_SiteReply | list[_SiteButton])
    except (msgspec.DecodeError, RecursionError) as cause:
        raise InputError(f"not the site's export of buttons: {cause}") from None
    for button in reply if isinstance(reply, list) else reply.data:
        yield Button(str(button.button_name or button.name or ""), button.recipe or "")


def _from_csv(text: str) -> Iterator[Button]:
    lines = io.StringIO(text, newline=None).readlines()
    start, separator, columns, width = _find_header(lines)
    rows = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 2
    try:
        for row in rows:
            cells = _with_recipe_whole(row, columns[1], width) if separator == "," else row
            name, recipe = (cells[i].strip() if i < len(cells) else "" for i in columns)
            if (name or recipe) and _columns(row) != columns:
                yield Button(name, recipe)
            line = start + 2 + rows.line_num
    except csv.Error as cause:
        raise InputError(f"line {line} is not CSV ({cause}): check its quotes") from None


def _find_header(lines: Sequence[str]) -> tuple[int, str, tuple[int, int], int]:
    """The header alone tells the separator: the recipes below it are full of commas."""
    for index, line in enumerate(lines):
        if "recipe" in line.lower() and len(line) < csv.field_size_limit():
            for separator in _SEPARATORS:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                if columns := _columns(cells):
                    return index, separator, columns, len(cells)
    raise InputError("no header row names the two columns 'name' and 'recipe'")


def _columns(cells: Sequence[str]) -> tuple[int, int] | None:
    """Where the name and the recipe are, if these cells are a header."""
    headers = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    name, recipe = (
        next((headers.index(header) for header in known if header in headers), None)
        for known in (_NAME_HEADERS, _RECIPE_HEADERS)
    )
    return None if name is None or recipe is None else (name, recipe)


def _with_recipe_whole(cells: list[str], recipe: int, width: int) -> list[str]:
    """Rejoin a recipe typed without quotes, which a comma in (4,4), or between dice, has split."""
    end = recipe + 1
    while end < len(cells):
        is_spare_die = "(" in cells[end] and end - recipe <= len(cells) - width
        if not is_spare_die and not _splits_a_twin(cells[end - 1], cells[end]):
            break
        end += 1
    return [*cells[:recipe], ",".join(cells[recipe:end]), *cells[end:]]


def _splits_a_twin(before: str, after: str) -> bool:
    return bool(re.search(r"\([\w=]+$", before) and re.match(r"[\w=]+\)", after))
