"""Exact odds for tabletop dice.

`roll` counts any roll. `arcs`, `buttonmen` and `dnd` each have a function for every question about
their game. `build` publishes the tables, and `open_tables` reads them.
"""

from typing import TYPE_CHECKING

from oddsbook.lazy import exports

__version__ = "0.4.0"

if TYPE_CHECKING:
    from oddsbook import arcs as arcs
    from oddsbook import buttonmen as buttonmen
    from oddsbook import dnd as dnd
    from oddsbook.answers.answer import Answer as Answer
    from oddsbook.dice.budget import Budget as Budget
    from oddsbook.dice.chance import Chance as Chance
    from oddsbook.dice.chance import DecimalChance as DecimalChance
    from oddsbook.dice.chance import DecimalMean as DecimalMean
    from oddsbook.dice.chance import Mean as Mean
    from oddsbook.dice.distribution import Distribution as Distribution
    from oddsbook.dice.questions import plays as plays
    from oddsbook.dice.questions import roll as roll
    from oddsbook.dice.questions import roll_odds as roll_odds
    from oddsbook.errors import InputError as InputError
    from oddsbook.errors import TooLargeError as TooLargeError
    from oddsbook.store.api import build as build
    from oddsbook.store.api import open_tables as open_tables
    from oddsbook.store.api import verify as verify
else:
    __getattr__, __dir__ = exports(__name__)
