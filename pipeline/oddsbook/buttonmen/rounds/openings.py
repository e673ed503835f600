"""The first turn of a round, over all the opening rolls."""

from math import fsum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.rounds.fixed_point import LANES, UNIT, Flags, Indexes, block_count
from oddsbook.buttonmen.rounds.squads import Lineups
from oddsbook.buttonmen.rounds.tables import Moment, Standing
from oddsbook.buttonmen.rounds.turns import TurnTable


class Openings(NamedTuple):
    """A side's opening rolls, each with its chance and its rank for initiative, lowest first."""

    rolls: Lineups
    chances: NDArray[np.float64]
    ranks: Indexes

    def where(self, flags: Flags) -> "Openings":
        return Openings(self.rolls.where(flags), self.chances[flags], self.ranks[flags])


class OpeningTable(TurnTable):
    """The positions in which the mover goes first. It keeps only a total for each of its rolls."""

    is_opening = True
    totals: NDArray[np.float64]

    def __init__(self, mover: Openings, other: Openings) -> None:
        super().__init__(Standing(mover.rolls.squad, other.rolls.squad, 0), Moment.TURN)
        self._mover, self._other = mover, other
        padded = np.resize(mover.ranks, LANES * block_count(len(mover.ranks)))
        self.initiative = padded, other.ranks, other.chances

    @property
    def memory(self) -> int:
        return 8 * len(self.columns)

    @property
    def wins(self) -> float:
        """The chance that the round opens in one of these positions, and the mover wins."""
        chances = self._mover.chances
        return fsum(chances * self.totals.ravel()[: len(chances)]) * UNIT

    @property
    def chance(self) -> float:
        """The chance that the round opens in one of these positions."""
        mover, other = self._mover, self._other
        at_rank = np.bincount(other.ranks, other.chances, minlength=mover.ranks.max() + 1)
        later = np.cumsum(at_rank[::-1])[::-1] - at_rank / 2
        return fsum(mover.chances * later[mover.ranks])
