"""The decimal solver: perfect play for whole rounds."""

from oddsbook.buttonmen.rounds.job import Job
from oddsbook.buttonmen.rounds.moves import plan_moves
from oddsbook.buttonmen.rounds.states import UnplayableError

__all__ = ["Job", "UnplayableError", "plan_moves"]
