"""The user's own dice and rolls, read from the config without the rest of its settings."""

from pathlib import Path
from typing import Any, NamedTuple

from oddsbook.dice.own_dice import read_dice
from oddsbook.errors import InputError, about
from oddsbook.inputs.config import read_sections


class Declared(NamedTuple):
    families: dict[str, dict[str, object]]  # the dice of each
    named: dict[str, str]  # the expression of each roll


def read_declared(path: Path) -> Declared:
    """Sizes are not checked, as one pool can be rolled even of a family too large to build."""
    sections = read_sections(path)
    named = sections.get("rolls", {}).get("named", {})
    if not (isinstance(named, dict) and all(isinstance(roll, str) for roll in named.values())):
        raise InputError(f'{path}: write each roll under [rolls.named], as in fireball = "8d6"')
    return Declared(_families(sections.get("sums", {}).get("families", {}), path), named)


def _families(families: Any, path: Path) -> dict[str, dict[str, object]]:
    if not isinstance(families, dict):
        raise InputError(f"{path}: declare each family under [sums.families.NAME]")
    for name, family in families.items():
        with about(f"{path}: family {name!r}"):
            if not (isinstance(family, dict) and isinstance(family.get("dice"), dict)):
                raise InputError('it needs dice, as in dice.coin = ["hit", []]')
            read_dice(family["dice"])
    return {name: family["dice"] for name, family in families.items()}
