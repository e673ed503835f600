"""Helpers for the tests of the Button Men stages."""

import polars as pl

from oddsbook.stages.schema import Run


def count(stage, **settings):
    """A stage's tables as frames, by name."""
    batches = {}
    for table, frame in stage.count(stage.settings(**settings), Run()):
        batches.setdefault(table.name, []).append(frame)
    return {name: pl.concat(frames) for name, frames in batches.items()}
