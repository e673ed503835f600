"""A family of dice as a user declares it in the config."""

import re
from collections import Counter
from typing import Annotated

from msgspec import Meta

from oddsbook.answers.columns import at_least, chance
from oddsbook.dice.family import Family
from oddsbook.dice.limits import MAX_SPAN, check_size
from oddsbook.dice.weights import weigh
from oddsbook.errors import InputError
from oddsbook.stages.families import AMOUNT, SYMBOL
from oddsbook.stages.schema import StageSettings

RESULT = "result"  # the one symbol of numbered faces
MAX_KINDS = 20
MAX_SYMBOLS = 20
MAX_FACES = 1000

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_TAKEN = [column.name for column in (SYMBOL, AMOUNT, *chance(""), *at_least())]

Amount = Annotated[int, Meta(ge=-MAX_SPAN, le=MAX_SPAN)]
Count = Annotated[int, Meta(ge=1, le=1000)]
Face = Amount | str | list[str] | dict[str, Amount]  # 3, "hit", ["hit", "hit"] or { hit = 2 }
Faces = Annotated[list[Face], Meta(max_length=MAX_FACES)]


class OwnFamily(StageSettings, frozen=True):
    dice: Annotated[dict[str, Faces], Meta(min_length=1, max_length=MAX_KINDS)]
    max_per_die: Count | dict[str, Count] = 6
    max_dice: Count | None = None

    def family(self) -> Family:
        faces = self._faces()
        symbols = self._symbols()
        dice = {
            name: weigh(tuple(face.get(symbol, 0) for symbol in symbols) for face in die)
            for name, die in faces.items()
        }
        limit = self.max_per_die
        most = tuple(limit[name] if isinstance(limit, dict) else limit for name in dice)
        return Family(dice, symbols, most, self.max_dice or sum(most))

    def check(self, name: str) -> None:
        symbols = self._symbols()
        for word in (name, *self.dice, *symbols):
            if not _NAME.fullmatch(word):
                raise InputError(
                    f"{word!r} cannot name a table or column: use up to 40 lower-case letters,"
                    " digits and underscores, starting with a letter"
                )
        for word, uses in Counter([*self.dice, *symbols, *_TAKEN]).items():
            if uses > 1:
                raise InputError(f"{word!r} would name two columns: rename that die or symbol")
        for die, faces in self.dice.items():
            if not faces:
                raise InputError(f"die {die!r} has no faces")
        if len(symbols) > MAX_SYMBOLS:
            raise InputError(f"it has {len(symbols)} symbols, and the limit is {MAX_SYMBOLS}")
        if isinstance(self.max_per_die, dict) and self.max_per_die.keys() != self.dice.keys():
            raise InputError(f"max_per_die must list exactly its dice: {', '.join(self.dice)}")
        check_size(self.family(), "allow fewer dice with max_per_die or max_dice")

    def _faces(self) -> dict[str, list[dict[str, int]]]:
        return {name: list(map(_amounts, die)) for name, die in self.dice.items()}

    def _symbols(self) -> tuple[str, ...]:
        shown = (symbol for die in self._faces().values() for face in die for symbol in face)
        return tuple(dict.fromkeys(shown)) or (RESULT,)


def _amounts(face: Face) -> dict[str, int]:
    """How much of each symbol a face shows. Any empty face is a blank, and so is 0."""
    if not face:
        return {}
    if isinstance(face, int):
        return {RESULT: face}
    return Counter([face] if isinstance(face, str) else face)
