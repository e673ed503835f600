"""Not written yet."""

from oddsbook.stages.schema import Stage, StageSettings

STAGE = Stage("bm-pairs", "Not written yet.", StageSettings, lambda _: (), lambda _, track: ())
