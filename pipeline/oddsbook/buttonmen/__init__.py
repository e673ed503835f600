"""Button Men: what dice can capture, who goes first, and the best move or swing size.

rules/         the game, as plain functions on plain values
notation/      reads what players type
fields/        counts what the opening roll can capture
going_first/   counts who has the initiative
reactions.py   finds the best use of focus and chance dice, from either solver's values
exact/         solves positions in fractions
decimal/       solves positions and whole rounds in decimals
questions/     the public functions, with the rows of their answers
"""

from typing import TYPE_CHECKING

from oddsbook.lazy import exports

if TYPE_CHECKING:
    from oddsbook.buttonmen.notation.button import ROSTER as ROSTER
    from oddsbook.buttonmen.notation.button import Button as Button
    from oddsbook.buttonmen.notation.positions import read_position as read_position
    from oddsbook.buttonmen.notation.replies import read_game as read_game
    from oddsbook.buttonmen.questions.best_move import RankedMove as RankedMove
    from oddsbook.buttonmen.questions.best_move import UnsolvedError as UnsolvedError
    from oddsbook.buttonmen.questions.best_move import solve as solve
    from oddsbook.buttonmen.questions.best_move import solve_game as solve_game
    from oddsbook.buttonmen.questions.field import field as field
    from oddsbook.buttonmen.questions.initiative import initiative as initiative
    from oddsbook.buttonmen.questions.matchups.question import matchup as matchup
    from oddsbook.buttonmen.rules.dice import Die as Die
    from oddsbook.buttonmen.rules.dice import Skill as Skill
    from oddsbook.buttonmen.rules.position import Position as Position
    from oddsbook.buttonmen.rules.specials import Special as Special
else:
    __getattr__, __dir__ = exports(__name__)
