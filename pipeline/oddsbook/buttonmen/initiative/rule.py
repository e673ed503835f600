"""Moved to `opening.rule`."""

from oddsbook.buttonmen.opening.rule import *  # noqa: F403
