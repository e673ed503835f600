"""Any roll, exactly.

Text is read by `grammar` into a `tree`, which `checks` looks over and `counting` counts. Dice
with symbols on their faces are counted by `symbols`. `questions` puts these together.
"""

from oddsbook.dice.rolls.questions import in_words, roll, roll_odds

__all__ = ["in_words", "roll", "roll_odds"]
