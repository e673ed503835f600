"""A button: found by its name or typed as a recipe, alone or facing another."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from unicodedata import normalize

from oddsbook.arguments import check_fields
from oddsbook.buttonmen.notation.notation import WrittenDie, read_dice
from oddsbook.buttonmen.notation.recipes import Recipe, recipe_of
from oddsbook.buttonmen.rules import specials
from oddsbook.buttonmen.rules.specials import Special, read_special, special_of
from oddsbook.errors import InputError, about, quoted

ROSTER = {
    # The Soldiers
    "Avis": "(4) (4) (10) (12) (X)",
    "Bauer": "(8) (10) (12) (20) (X)",
    "Changeling": "(X) (X) (X) (X) (X)",
    "Clare": "(6) (8) (8) (20) (X)",
    "Hammer": "(6) (12) (20) (20) (X)",
    "Hannah": "(8) (10) (10) (10) (X)",
    "Iago": "(20) (20) (20) (X)",
    "Karl": "(4) (6) (6) (20) (X)",
    "Kith": "(6) (8) (12) (12) (X)",
    "Kublai": "(4) (8) (12) (20) (X)",
    "Niles": "(6) (10) (10) (12) (X)",
    "Shore": "(4) (4) (20) (20) (X)",
    "Stark": "(4) (6) (8) (X) (X)",
    # The Vampyres
    "Angel": "s(4) (6) s(12) (12) (X)",
    "Buddy": "s(6) (10) s(20) (20) (X)",
    "Dunkirk": "(6) (6) (10) (20) s(X)",
    "McGinty": "(4) s(10) (12) (12) (X)",
    "Starchylde": "s(6) (8) s(10) (12) (X)",
    "Tiffany": "(4) s(8) (8) (10) s(X)",
    # All shadow or all queer, to compare with those
    "Peace": "s(10) s(12) s(20) s(X) s(X)",
    "Simon": "q(4) q(6) q(12) q(20) q(X)",
    "Wastenott": "s(4) s(8) s(10) s(20) s(X)",
}
_DRAWN_EACH_GAME = "RandomBM"
_STARTS_WITH_A_WORD = re.compile(r"[^\W\d_][^\s\d(]*(\s|$)|[^\W\d_]{4}")
_PLAINLY_A_DIE = re.compile(r"\(\s*([0-9]|\w?\s*[),=])|\b[dD][P-Z]\b")  # as in (6, (X) and dX


@dataclass(frozen=True)
class Button:
    """A typed recipe has no name. Unless a special is given, a button has that of its name."""

    name: str
    recipe: str
    special: Special | None = None

    def __post_init__(self) -> None:
        check_fields(self, special=str | None)
        object.__setattr__(self, "special", read_special(self.special) or special_of(self.name))

    @property
    def label(self) -> str:
        return self.name or self.recipe

    def read(self) -> Recipe:
        """The dice that it plays with, where its opponent makes no difference."""
        return recipe_of(self.written(), self.special)

    def written(self) -> list[WrittenDie]:
        if self.special in specials.COPIES_RECIPE:
            raise InputError("it copies the opponent's recipe, and has none alone")
        if self.name.startswith(_DRAWN_EACH_GAME) and not self.recipe:
            raise InputError("its recipe is drawn anew for each game: type the one that was drawn")
        return read_dice(self.recipe)


# Each button's name, with its recipe.
Roster = Mapping[str, str | Button]


def find_button(
    button: str | Button, special: str | None = None, roster: Roster | None = None
) -> Button:
    """The button of that name, in the given roster or else the built-in one, or that recipe."""
    if isinstance(button, str):
        copiers = {copier.value: "" for copier in specials.COPIES_RECIPE}
        button = _find(button.strip(), [roster or {}, ROSTER, copiers])
    return replace(button, special=read_special(special) or button.special)


def find_pairing(
    mine: str | Button,
    theirs: str | Button,
    special: str | None,
    their_special: str | None,
    roster: Roster | None,
) -> tuple[Button, Button]:
    """Both sides' buttons. An error says whose could not be found."""
    with about("my button", "mine"):
        me = find_button(mine, special, roster)
    with about("their button", "theirs"):
        return me, find_button(theirs, their_special, roster)


def facing(mine: Button, theirs: Button) -> tuple[Recipe, Recipe]:
    """The recipes of two buttons in a game against each other."""
    with about(mine.name or "my recipe", "mine"):
        own = recipe_of(_dice_against(mine, theirs), mine.special)
    with about(theirs.name or "their recipe", "theirs"):
        return own, recipe_of(_dice_against(theirs, mine), theirs.special)


def pinned_pair(
    mine: Recipe, theirs: Recipe, swing: str | Iterable[str], their_swing: str | Iterable[str]
) -> tuple[Recipe, Recipe]:
    """Both recipes with only some of their sizes. An error says whose were wrong."""
    with about("my sizes", "swing"):
        mine = mine.pinned(swing)
    with about("their sizes", "their_swing"):
        return mine, theirs.pinned(their_swing)


def _dice_against(own: Button, other: Button) -> list[WrittenDie]:
    if own.special not in specials.COPIES_RECIPE:
        extra = specials.EXTRA_DICE.get((own.special, other.special), "")
        return own.written() + read_dice(extra)
    if other.special in specials.COPIES_RECIPE:
        return read_dice(specials.RECIPE_OF_TWO_COPIERS)
    # A copy has the same dice, but its own sizes and its own roll.
    return replace(other, recipe=re.sub(r"[:=-]\s*[0-9]+d?", "", other.recipe)).written()


def _find(text: str, rosters: list[Roster]) -> Button:
    for roster in rosters:
        for name in (text, *(name for name in roster if _folded(name) == _folded(text))):
            if name in roster:
                found = roster[name]
                return found if isinstance(found, Button) else Button(name, found)
    if _looks_like_a_name(text):
        raise InputError(f"no button is named {quoted(text)}: {_hint(text, rosters)}")
    return Button("", text)


def _folded(name: str) -> str:
    """Neither its case matters, nor whether its accents were saved as letters of their own."""
    return normalize("NFC", name).casefold()


def _looks_like_a_name(text: str) -> bool:
    """A word that cannot be read as dice. Other text gets the error that names the bad die."""
    if not _STARTS_WITH_A_WORD.match(text) or _PLAINLY_A_DIE.search(text):
        return False
    try:
        read_dice(text)
    except InputError:
        return True
    return False


def _hint(text: str, rosters: list[Roster]) -> str:
    names = {_folded(name): name for roster in rosters for name in roster}
    if close := get_close_matches(_folded(text[:100]), names, n=1, cutoff=0.75):
        return f"did you mean {quoted(names[close[0]])}?"
    if rosters[0]:
        return "it is not in the roster, nor is it a recipe such as (6) s(10) (X)"
    return f"give its recipe, as only {', '.join(ROSTER)} are built in"
