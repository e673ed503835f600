from fractions import Fraction

import pytest

from oddsbook.arcs import Battle, Goal, Pieces, best_pools
from oddsbook.arcs.counting.survey import survey_battles, survey_turns
from oddsbook.arcs.dice import POOLS
from oddsbook.progress import quietly
from oddsbook.stages.arcs_columns import every_start


@pytest.mark.parametrize("goal", [Goal(destroy_city=True), Goal(keys=2, no_outrage=True)])
def test_any_three_buildings_fare_as_their_stand_in_does(goal):
    starts = every_start(1, 0, 3)._replace(ships=(Pieces(3, 1),), enemies=(Pieces(0, 1),))
    pools, ways = survey_battles(starts, [goal], quietly)
    turns = survey_turns(starts, [goal], 2, quietly)
    for place, buildings in enumerate(starts.buildings):
        battle, at = Battle("3,1", "0,1", *buildings), (0, 0, place, 0)
        one, two = (best_pools(battle, goal, battles=n)[0] for n in (1, 2))
        assert (POOLS[pools[at]], ways[at]) == (one.pool, one.chance.ways)
        (pool,), (row,) = turns.pools[at], turns.rows[at]
        figures = (Fraction(n[row], turns.out_of[row]) for n in (turns.ways, turns.ships_lost))
        assert (POOLS[pool], *figures) == (two.pool, two.chance, two.ships_lost)
