import pytest


@pytest.mark.parametrize("group", ["", "arcs", "bm", "dnd"])
def test_no_summary_of_a_command_is_cut_off(run, group, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    _, listed = run(*group.split(), "--help").stdout.split("Commands:")
    assert "..." not in listed
