"""Not written yet."""

from oddsbook.stages.schema import Stage, StageSettings

STAGE = Stage("bm-sets", "Not written yet.", StageSettings, lambda _: (), lambda _, track: ())
