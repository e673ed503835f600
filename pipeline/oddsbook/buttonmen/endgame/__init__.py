"""The rest of a round, solved exactly. `position` and `tablebase` are the ways in."""
