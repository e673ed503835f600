"""Readers for the files that users write: configs and rosters."""
