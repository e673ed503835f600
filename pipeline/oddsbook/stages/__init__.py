"""The stages. This one list drives the command line, the config, the build and the docs."""

from typing import Any

from oddsbook.stages import (
    arcs,
    arcs_battles,
    bm_buttons,
    bm_endgames,
    bm_pairs,
    bm_sets,
    dnd,
    sums,
)
from oddsbook.stages.schema import Stage

STAGES: dict[str, Stage[Any]] = {
    module.STAGE.name: module.STAGE
    for module in (arcs, bm_pairs, sums, dnd, bm_sets, bm_buttons, arcs_battles, bm_endgames)
}
