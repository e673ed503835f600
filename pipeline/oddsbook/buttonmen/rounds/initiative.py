"""The opening rolls of a round, and the part of its value that comes from one side going first."""

from math import factorial

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.rounds.fixed_point import LANES, Indexes, block_count
from oddsbook.buttonmen.rounds.tables import Moment, Standing
from oddsbook.buttonmen.rounds.turns import TurnTable


class OpeningTable(TurnTable):
    """It keeps no values, only their total for each roll of the mover."""

    is_opening = True
    totals: NDArray[np.float64]

    def __init__(
        self, standing: Standing, ranks: Indexes, other_ranks: Indexes, chances: NDArray[np.float64]
    ) -> None:
        super().__init__(standing, Moment.TURN)
        padded = np.resize(ranks, LANES * block_count(len(ranks)))
        self.initiative = padded, other_ranks, chances

    @property
    def memory(self) -> int:
        return 8 * len(self.columns)
