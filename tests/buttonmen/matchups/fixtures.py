import shutil

import pytest

from oddsbook.buttonmen.questions.matchups import results
from oddsbook.buttonmen.questions.matchups.results import Matchup


@pytest.fixture
def counted(monkeypatch, tmp_path):
    """The matchups that are counted in this process, which starts with none kept."""
    monkeypatch.setenv(results.CACHE_VARIABLE, str(tmp_path / "cache"))
    counted, solve = [], Matchup.solve

    def solve_and_note(matchup, *rest):
        if matchup == matchup.in_order:
            counted.append(matchup)
        return solve(matchup, *rest)

    monkeypatch.setattr(Matchup, "solve", solve_and_note)
    return counted


def forget():
    """Empty the cache of a test that uses `counted`."""
    shutil.rmtree(results._folder())
