"""The notation of rolls and mechanics.

`reading` is the way in. `grammar/` reads text into a `tree`, and `spelling` writes one out again.
`checks` refuses what makes no sense, and `parameters` matches values with names. `counting` counts
a plain roll, and `symbols` a pool of dice with symbols on their faces.
"""
