"""Arcs: its dice and its battles."""
