"""The user's own dice, read from the config without the rest of its settings."""

from pathlib import Path

from oddsbook.dice.own_dice import read_dice
from oddsbook.errors import InputError, about
from oddsbook.inputs.config import read_sections


def read_families(path: Path) -> dict[str, dict[str, object]]:
    """The dice of each family. One pool can be rolled even of a family too large to build."""
    families = read_sections(path).get("sums", {}).get("families", {})
    if not isinstance(families, dict):
        raise InputError(f"{path}: declare each family under [sums.families.NAME]")
    for name, family in families.items():
        with about(f"{path}: family {name!r}"):
            if not (isinstance(family, dict) and isinstance(family.get("dice"), dict)):
                raise InputError('it needs dice, as in dice.coin = ["hit", []]')
            read_dice(family["dice"])
    return {name: family["dice"] for name, family in families.items()}
