"""Arcs: the odds of a roll, and the best play in one battle or in several in a row.

`rules` holds the game, `one_battle` counts rolls and rerolls, `turn` chains battles together, and
`questions` has the functions below.
"""

from oddsbook.arcs.dice import FACES, Face, Pool
from oddsbook.arcs.questions.advice import advice
from oddsbook.arcs.questions.costs import costs
from oddsbook.arcs.questions.defend import defend
from oddsbook.arcs.questions.pools import best_pools, trade_off
from oddsbook.arcs.questions.roll import compare, odds, outcomes
from oddsbook.arcs.rules.battle import Battle
from oddsbook.arcs.rules.cards import CARDS
from oddsbook.arcs.rules.goal import Goal
from oddsbook.arcs.rules.notation import FACE_NAMES
from oddsbook.arcs.rules.pieces import Pieces
from oddsbook.arcs.turn.ranking import MAX_BATTLES

__all__ = [
    "CARDS",
    "FACES",
    "FACE_NAMES",
    "MAX_BATTLES",
    "Battle",
    "Face",
    "Goal",
    "Pieces",
    "Pool",
    "advice",
    "best_pools",
    "compare",
    "costs",
    "defend",
    "odds",
    "outcomes",
    "trade_off",
]
