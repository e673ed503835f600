"""Exact odds for tabletop dice, precomputed."""
