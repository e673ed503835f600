"""Kronecker substitution: a polynomial packed into one long number.

With a power of ten for x that is above every coefficient, arithmetic on the number is arithmetic
on the polynomial. At x = 100, a d3 is x + x**2 + x**3 = 01 01 01 00. Its square is
01 02 03 02 01 00 00, which spells out the ways to roll 6, 5, 4, 3 and 2 on two dice.

The numbers are Decimals, which multiply long operands much faster than ints do. Calculate with
them inside `with exactly():`, where nothing is ever rounded. Only a small polynomial is quicker as
an int with x = 2**64, since its coefficients are then machine words that need no converting.
"""

import struct
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal, Inexact, localcontext
from math import ceil, log10

Packed = Decimal
ONE = Packed(1)
ZERO = Packed((0, (0,), MAX_EMAX))  # a sum takes the lower exponent, so this pads it with no zeros

BYTES_PER_DIGIT = 6  # of a product, while it is being made

WORD = 2**64
MOST_WORDS = 1000  # past which ints multiply more slowly than Decimals

_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[Inexact])


def exactly() -> AbstractContextManager[Context]:
    return localcontext(_EXACT)


def digits(number: int) -> int:
    """Enough decimal digits to write the number."""
    return ceil(number.bit_length() * log10(2))


def product_steps(digits: int) -> int:
    """The budget's steps for a product of so many digits.

    They grow with its square, until a number-theoretic transform takes over at 20 for a digit.
    """
    return digits * min(1 + digits // 2500, 20)


def pack(polynomial: Mapping[int, int], bits: int) -> int:
    """The polynomial at x = 2**bits. This suits many small steps, as multiplying by x is a shift.

    Coefficients may be negative, and must be smaller than half of x.
    """
    return sum([coefficient << power * bits for power, coefficient in polynomial.items()])


def unpack(packed: int, bits: int, first: int = 0) -> dict[int, int]:
    """The polynomial times x**first. Cutting it in halves keeps the shifts short."""
    if packed.bit_length() < bits:
        return {first: packed} if packed else {}
    half = (packed.bit_length() // bits + 1) // 2
    high = (packed >> half * bits - 1) + 1 >> 1  # to the nearest, as the low half has a sign
    return unpack(packed - (high << half * bits), bits, first) | unpack(high, bits, first + half)


def as_words(ways: Mapping[int, int]) -> int:
    """The polynomial at x = WORD, divided by its lowest power of x."""
    counts = [ways.get(total, 0) for total in range(min(ways), max(ways) + 1)]
    return int.from_bytes(struct.pack(f"<{len(counts)}Q", *counts), "little")


def from_words(packed: int, least: int, terms: int) -> dict[int, int]:
    counts = struct.unpack(f"<{terms}Q", packed.to_bytes(8 * terms, "little"))
    return {total: ways for total, ways in enumerate(counts, least) if ways}


class Packing:
    """Gives each coefficient `width` digits, which is room for any count up to `most_ways`."""

    def __init__(self, most_ways: int) -> None:
        self.width = digits(most_ways)
        # Python refuses to turn long integers into text and back, but not Decimals.
        self._is_long = self.width > sys.int_info.default_max_str_digits

    def x(self, exponent: int) -> Packed:
        return ONE.scaleb(exponent * self.width)

    def pack(self, ways: Mapping[int, int], least: int = 0) -> Packed:
        """The polynomial divided by x**least."""
        low, high, width = min(ways), max(ways), self.width
        counts = [ways.get(total, 0) for total in range(high, low - 1, -1)]
        texts = [str(n).zfill(width) for n in (map(Decimal, counts) if self._is_long else counts)]
        return Packed(f"{''.join(texts)}e{(low - least) * width}")

    def unpack(self, packed: Packed, least: int = 0) -> dict[int, int]:
        """The polynomial times x**least."""
        width, text = self.width, f"{packed:.0f}"
        text = text.zfill(len(text) + -len(text) % width)
        texts = (text[end - width : end] for end in range(len(text), 0, -width))
        counts = map(int, map(Decimal, texts) if self._is_long else texts)
        return {total: ways for total, ways in enumerate(counts, least) if ways}
