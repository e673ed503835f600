"""Which dice to roll in a battle, and which to reroll.

`pieces`, `rules`, `cards` and `goal` hold the game. `one_roll` and `rerolls` count, and `ranking`
and `advice` answer the two questions.
"""
