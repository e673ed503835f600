"""A pool's generating function, written out."""

from collections.abc import Iterable, Mapping

from oddsbook.arcs.dice import SYMBOL_LETTERS, SYMBOL_WORDS, WEIGHTS, Face

KEY = ", ".join(f"{letter} = {SYMBOL_WORDS[symbol]}" for symbol, letter in SYMBOL_LETTERS.items())


def factor(die: str) -> str:
    """One die's polynomial. Its coefficients are the ways to roll each face."""
    return f"({polynomial(sorted(WEIGHTS[die].items()))})"


def product(pool: Mapping[str, int]) -> str:
    return " ".join(_power(factor(die), count) for die, count in pool.items() if count) or "1"


def polynomial(terms: Iterable[tuple[Face, int]]) -> str:
    return " + ".join(_term(symbols, ways) for symbols, ways in terms)


def _term(symbols: Face, ways: int) -> str:
    powers = [_power(SYMBOL_LETTERS[symbol], n) for symbol, n in symbols._asdict().items() if n]
    return " ".join(powers if ways == 1 and powers else [str(ways), *powers])


def _power(base: str, exponent: int) -> str:
    return base if exponent == 1 else f"{base}^{exponent}"
