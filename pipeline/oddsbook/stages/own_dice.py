"""A family of dice as a user declares it in the config."""

from collections import Counter
from typing import Annotated, Any

from msgspec import Meta

from oddsbook.answers.columns import at_least, chance
from oddsbook.dice.family import Family
from oddsbook.dice.family_bounds import check_size
from oddsbook.dice.own_dice import by_plain_name, read_dice, symbols_of
from oddsbook.dice.weights import weigh
from oddsbook.errors import InputError
from oddsbook.stages.families import AMOUNT, SYMBOL
from oddsbook.stages.schema import StageSettings

_TAKEN = [column.name for column in (SYMBOL, AMOUNT, *chance(""), *at_least())]

Count = Annotated[int, Meta(ge=1, le=1000)]


class OwnFamily(StageSettings, frozen=True):
    dice: dict[str, Any]  # `read_dice` checks them, and can say which die and face is wrong
    max_per_die: Count | dict[str, Count] = 6
    max_dice: Count | None = None

    def family(self) -> Family:
        faces = read_dice(self.dice)
        symbols = symbols_of(faces)
        dice = {
            name: weigh(tuple(face.get(symbol, 0) for symbol in symbols) for face in die)
            for name, die in faces.items()
        }
        most = self._most_of_each(list(dice))
        return Family(dice, symbols, most, self.max_dice or sum(most))

    def check(self) -> None:
        family = self.family()
        for word, uses in Counter([*family.dice, *family.symbols, *_TAKEN]).items():
            if uses > 1:
                raise InputError(f"{word!r} would name two columns: rename that die or symbol")
        check_size(family)

    def _most_of_each(self, dice: list[str]) -> tuple[int, ...]:
        if isinstance(self.max_per_die, int):
            return (self.max_per_die,) * len(dice)
        listed = by_plain_name(self.max_per_die)
        if listed.keys() != set(dice):
            raise InputError(f"max_per_die must list exactly its dice: {', '.join(self.dice)}")
        return tuple(self.max_per_die[listed[die]] for die in dice)
