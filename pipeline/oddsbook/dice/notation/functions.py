"""Import these from `tree`."""

from oddsbook.dice.notation.tree import FUNCTIONS as FUNCTIONS
