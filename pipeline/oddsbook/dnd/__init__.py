"""Dungeons & Dragons: the six ability scores of a new character. One roll is `oddsbook.roll`."""

from oddsbook.dnd.questions import odds, one_score, total
from oddsbook.dnd.rules import METHODS, Method, read_scores

__all__ = ["METHODS", "Method", "odds", "one_score", "read_scores", "total"]
