from dataclasses import replace

import numpy as np
import pytest

from oddsbook.errors import InputError
from oddsbook.stages import sums
from oddsbook.store import api
from oddsbook.store.folder import SavedWork


def test_a_program_builds_opens_and_verifies(tmp_path):
    count = "select count(*) from arcs_pools"
    assert api.build(str(tmp_path), "arcs", settings={"arcs": {"max_per_die": 1}}) == ["arcs"]
    assert api.build(tmp_path, ["arcs"]) == []
    with api.open_tables(tmp_path) as earlier:
        api.build(tmp_path, "arcs", settings={"arcs": {"max_per_die": 2}})
        with api.open_tables(tmp_path) as later:
            assert [db.execute(count).fetchone() for db in (earlier, later)] == [(8,), (27,)]
    assert api.verify(tmp_path) == []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"arcs": {"max_per_die": 11}}, r"^\[arcs\] max_per_die"), ({"sums": {}}, "not being built")],
)
def test_bad_settings_are_refused_in_a_programs_words(tmp_path, settings, cause):
    with pytest.raises(InputError, match=cause):
        api.build(tmp_path, "arcs", settings=settings)


def test_saved_work_outlives_a_failed_build_and_a_clean(tables, monkeypatch):
    found = []

    def count(settings, run):
        found.append(dict(run.saved))
        run.saved["piece"] = [0.1, "done"]
        raise InputError("stopped")

    monkeypatch.setattr(sums, "STAGE", replace(sums.STAGE, count=count))
    for cleaning in (["clean"], ["clean"], ["clean", "--all"]):
        tables(*cleaning)
        tables("build", "sums")
    assert found == [{}, {"piece": [0.1, "done"]}, {}]


def test_saved_work_passes_over_torn_and_altered_lines(tmp_path):
    saved = SavedWork(tmp_path, "slow")
    saved.update(altered=1111111, whole=2, torn=3)
    saved.path.write_bytes(saved.path.read_bytes().replace(b"1111111", b"1111112")[:-1])
    SavedWork(tmp_path, "slow")["later"] = 4
    assert SavedWork(tmp_path, "slow") == {"whole": 2, "later": 4}


def test_settings_may_hold_numpys_numbers(tmp_path):
    settings = {"sums": {"max_dice": np.int64(2), "sides": np.array([4])}}
    api.build(tmp_path, "sums", settings=settings)
    with api.open_tables(tmp_path) as tables:
        assert tables.execute("select max(result) from dice_sums").fetchone() == (8,)
