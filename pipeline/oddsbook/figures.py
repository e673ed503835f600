"""A chance as people read it."""

from math import gcd


def percent(ways: int, out_of: int) -> str:
    """A percentage that reads 0% or 100% only when it is exactly that."""
    if ways in (0, out_of):
        return "100%" if ways else "0%"
    if ways * 10_000 < out_of:
        return "<0.01%"
    if (out_of - ways) * 10_000 < out_of:
        return ">99.99%"
    hundredths = (20_000 * ways + out_of) // (2 * out_of)  # a half rounds up
    return f"{hundredths / 100:.2f}%"


def fraction(ways: int, out_of: int) -> str:
    """A fraction in lowest terms."""
    common = gcd(ways, out_of)
    return str(ways // common) if common == out_of else f"{ways // common}/{out_of // common}"
