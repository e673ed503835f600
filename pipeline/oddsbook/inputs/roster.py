"""Rosters of buttons. Not written yet."""
