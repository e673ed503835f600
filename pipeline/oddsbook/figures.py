"""Exact numbers as people read them. A half always rounds up, away from zero."""

from decimal import Decimal
from fractions import Fraction


def percent(ways: int | Fraction | float, out_of: int = 1) -> str:
    """A percentage that reads 0% or 100% only when it is exactly that."""
    if getattr(ways, "error_bound", 0) and ways in (0, 1):  # rounding may have made it that
        return ">99.99%" if ways else "<0.01%"
    ways, per = ways.as_integer_ratio() if not isinstance(ways, int) else (ways, 1)
    out_of *= per
    if ways in (0, out_of):
        return "100%" if ways else "0%"
    if ways * 10_000 < out_of:
        return "<0.01%"
    if (out_of - ways) * 10_000 < out_of:
        return ">99.99%"
    return f"{decimal(Fraction(100 * ways, out_of))}%"


def decimal(number: Fraction | float, places: int = 2) -> str:
    """A number to some decimal places. It reads as zero only when it is exactly that."""
    units = abs(scaled(number, places))
    whole, part = divmod(units or int(number != 0), 10**places)
    sign = "-" if number < 0 else ""
    nearer_to_zero = "" if units or not number else ">" if sign else "<"
    return f"{nearer_to_zero}{sign}{whole}.{part:0{places}}"


def scaled(number: Fraction | float, places: int) -> int:
    """The digits of a number, rounded to some decimal places: 1/8 to two places gives 13."""
    numerator, denominator = Fraction(number).as_integer_ratio()
    units: int = (2 * abs(numerator) * 10**places + denominator) // (2 * denominator)
    return -units if numerator < 0 else units


def digits(number: int) -> str:
    """An integer of any length written out, which `str` refuses to do for a very long one."""
    return str(Decimal(number))


def short_fraction(number: Fraction, longest: int) -> str | None:
    """A fraction in lowest terms, unless it has more than `longest` characters."""
    if max(abs(number.numerator), number.denominator) >= 10**longest:
        return None  # Python refuses even to print a very long one
    return text if len(text := str(number)) <= longest else None


def duration(seconds: float) -> str:
    """A rough time, in the largest unit of which there are two or more."""
    for unit, length in (("days", 86_400), ("hours", 3_600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return "a second"
