"""Not written yet."""

from oddsbook.stages.schema import Stage, StageSettings

STAGE = Stage("bm-endgames", "Not written yet.", StageSettings, lambda _: (), lambda _, track: ())
