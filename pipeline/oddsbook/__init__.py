"""Exact odds for tabletop dice."""

__version__ = "0.2.0"
