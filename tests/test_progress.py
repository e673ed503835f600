import pytest

from oddsbook import progress


@pytest.mark.parametrize(("slow_after", "is_drawn"), [(1000, False), (-1, True)])
def test_every_step_comes_once_and_only_slow_work_gets_a_bar(
    slow_after, is_drawn, monkeypatch, capsys
):
    monkeypatch.setattr(progress, "_SLOW_SECONDS", slow_after)
    assert list(progress.with_bar(range(5), "pools")) == [0, 1, 2, 3, 4]
    assert ("1/5" in capsys.readouterr().err) == is_drawn
