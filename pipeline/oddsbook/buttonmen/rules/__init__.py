"""The rules of Button Men, as plain functions on plain values.

`rulebook` says what each skill does. The other modules play the game, and name no skill.
"""
