"""Arcs: the odds of a roll, and the best play in one battle or in several in a row.

`rules` holds the game, `counting` finds the best play, and `questions` has the public functions.
Each loads on first use, so the odds of a roll need no numpy.
"""

from typing import TYPE_CHECKING

from oddsbook.lazy import exports

if TYPE_CHECKING:
    from oddsbook.arcs.counting.ranking import MAX_BATTLES as MAX_BATTLES
    from oddsbook.arcs.dice import FACES as FACES
    from oddsbook.arcs.dice import Face as Face
    from oddsbook.arcs.dice import Pool as Pool
    from oddsbook.arcs.questions.advice import advice as advice
    from oddsbook.arcs.questions.costs import costs as costs
    from oddsbook.arcs.questions.defend import defend as defend
    from oddsbook.arcs.questions.pools import best_pools as best_pools
    from oddsbook.arcs.questions.pools import trade_off as trade_off
    from oddsbook.arcs.questions.roll import compare as compare
    from oddsbook.arcs.questions.roll import odds as odds
    from oddsbook.arcs.questions.roll import outcomes as outcomes
    from oddsbook.arcs.rules.battle import Battle as Battle
    from oddsbook.arcs.rules.cards import CARDS as CARDS
    from oddsbook.arcs.rules.notation import FACE_NAMES as FACE_NAMES
    from oddsbook.arcs.rules.pieces import Goal as Goal
    from oddsbook.arcs.rules.pieces import Pieces as Pieces
else:
    __getattr__, __dir__ = exports(__name__)
