"""The option that `oddsbook build` shares with the Button Men commands."""

from oddsbook.cli.bm import RosterOption as RosterOption
