"""Import this from `tree`."""

from oddsbook.dice.notation.tree import PlacedError as PlacedError
