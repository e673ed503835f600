"""The user's own dice, rolls and mechanics, read from the config without its other settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from oddsbook.dice.questions.book import Entry, entries
from oddsbook.errors import InputError, about
from oddsbook.inputs.config import dice_of, read_sections, with_families


class Declared(NamedTuple):
    families: dict[str, dict[str, object]]  # the dice of each
    named: Mapping[str, str | Entry]  # the expression of each roll, and each mechanic


def read_declared(path: Path) -> Declared:
    sections = read_sections(path)  # just once, as it may be a pipe
    named = sections.get("rolls", {}).get("named", {})
    if not (isinstance(named, dict) and all(isinstance(roll, str) for roll in named.values())):
        raise InputError(f'{path}: write each roll under [rolls.named], as in fireball = "8d6"')
    with about(path):
        families = dice_of(sections.get("sums", {}).get("families", {}))
    mechanics = _book(path, sections, with_ours=False)
    # A name in both would be two questions, and neither may stand for the other.
    if both := [name for name in named if name.lower() in mechanics]:
        raise InputError(f"{path}: {both[0]} names both a roll and a mechanic: rename one")
    return Declared(families, {**named, **mechanics})


def read_book(path: Path) -> dict[str, Entry]:
    """All that a build would publish, which has ours unless the config leaves them out."""
    return _book(path, read_sections(path), with_ours=True)


def _book(path: Path, sections: dict[str, Any], with_ours: bool) -> dict[str, Entry]:
    section = sections.get("book", {})
    mechanics, built_in = section.get("mechanics", {}), section.get("built_in", True)
    with about(path):
        is_misplaced = any(isinstance(section[key], dict) for key in section.keys() - {"mechanics"})
        if is_misplaced or not isinstance(mechanics, dict):
            raise InputError("write each mechanic under [book.mechanics.NAME]")
        is_names = isinstance(built_in, list) and all(isinstance(name, str) for name in built_in)
        if not (is_names or isinstance(built_in, bool)):
            raise InputError("[book] built_in: expected true, false or a list")
        families = with_families(sections).get("book", {}).get("families", {})
        return entries(mechanics, with_ours and built_in, families)
