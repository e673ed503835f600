"""Button Men: what dice can capture, who goes first, and the best move or swing size.

`rules` holds the game and `buttons` reads what players type. `fields` and `opening` count the first
roll. `endgame` solves positions exactly and `rounds` in decimals; `best_move` and `matchups` ask
them for the best move and the best swing size.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oddsbook.buttonmen.best_move.answers import RankedMove, UnsolvedError
    from oddsbook.buttonmen.best_move.question import solve, solve_game
    from oddsbook.buttonmen.buttons.button import ROSTER, Button
    from oddsbook.buttonmen.buttons.positions import read_position
    from oddsbook.buttonmen.buttons.replies import read_game
    from oddsbook.buttonmen.buttons.specials import Special
    from oddsbook.buttonmen.fields.question import field
    from oddsbook.buttonmen.opening.question import initiative
    from oddsbook.buttonmen.rules.dice import Die, Skill
    from oddsbook.buttonmen.rules.position import Position

# Each name is loaded on first use, so that a question pays only for its own code.
_HOMES = {
    "ROSTER": "buttons.button",
    "Button": "buttons.button",
    "Die": "rules.dice",
    "Position": "rules.position",
    "RankedMove": "best_move.answers",
    "Skill": "rules.dice",
    "Special": "buttons.specials",
    "UnsolvedError": "best_move.answers",
    "field": "fields.question",
    "initiative": "opening.question",
    "read_game": "buttons.replies",
    "read_position": "buttons.positions",
    "solve": "best_move.question",
    "solve_game": "best_move.question",
}
__all__ = [
    "ROSTER",
    "Button",
    "Die",
    "Position",
    "RankedMove",
    "Skill",
    "Special",
    "UnsolvedError",
    "field",
    "initiative",
    "read_game",
    "read_position",
    "solve",
    "solve_game",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
