"""Import this from `arithmetic`."""

from oddsbook.dice.arithmetic import compound as compound
