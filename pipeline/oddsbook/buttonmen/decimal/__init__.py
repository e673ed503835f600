"""The decimal solver: perfect play for whole rounds, within a proven bound on the rounding.

There are two questions: `position` values each move or reaction, and `whole_round` a round from
before its roll. `dice`, `sides` and `attacks` turn the rules into arrays. `job` finds the `tables`
that a question needs, `schedule` puts them in order, and `filler` works them out.
"""

from oddsbook.buttonmen.decimal.dice import MAX_DICE as MAX_DICE
from oddsbook.buttonmen.decimal.dice import UnplayableError as UnplayableError
from oddsbook.buttonmen.decimal.dice import unplayed_skills as unplayed_skills
from oddsbook.buttonmen.decimal.forecast import Forecast as Forecast
from oddsbook.buttonmen.decimal.job import MAX_ERROR as MAX_ERROR
from oddsbook.buttonmen.decimal.job import cores as cores
from oddsbook.buttonmen.decimal.position import estimate_moves as estimate_moves
from oddsbook.buttonmen.decimal.position import plan_moves as plan_moves
from oddsbook.buttonmen.decimal.position import plan_reactions as plan_reactions
from oddsbook.buttonmen.decimal.whole_round import Round as Round

# Raise it when a cached value could be off by more than its bound, so that all are counted again.
METHOD_VERSION = 1
