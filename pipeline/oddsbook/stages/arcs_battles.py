"""Not written yet."""

from oddsbook.stages.schema import Stage, StageSettings

STAGE = Stage("arcs-battles", "Not written yet.", StageSettings, lambda _: (), lambda _, track: ())
