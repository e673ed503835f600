from collections import Counter
from fractions import Fraction
from itertools import product


def chances(dice, symbols):
    """The chance of each total of these dice, each a list of faces, by listing every roll."""
    rolls = list(product(*dice))
    totals = Counter(tuple(sum(f[s] for f in roll) for s in range(symbols)) for roll in rolls)
    return {total: Fraction(ways, len(rolls)) for total, ways in totals.items()}
