"""Moved to `opening`."""
