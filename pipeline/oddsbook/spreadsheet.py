"""Keeps text as text when a CSV opens in a spreadsheet."""

import re

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_REWRITTEN = re.compile(
    rf"""
      [\t\r'] | \s*[=+\-@#]  # a formula, an error, or our own mark
    | \s*(?:true|false)\s*$
    | \s*\(?(?:[$€£]\s*)?\.?\d[\d.,:/\-T ]*(?:e[+-]?\d+|[ap]m|[%$€£])?\)?\s*$  # (99), 1/6
    | \s*(?:\d+[-/ ]?{_MONTH}|{_MONTH}[-/ ]?\d)[\d,/\- ]*$  # May 5
    """,
    re.IGNORECASE | re.VERBOSE,
)


def as_text(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run, or read as a number or date."""
    return f"'{cell}" if _REWRITTEN.match(cell) else cell
