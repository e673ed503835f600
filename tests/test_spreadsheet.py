import pytest

from oddsbook.spreadsheet import as_text

REWRITTEN = ["=1+1", "+(4) (6)", "-x", "@a", " =1", "(99)", "(4/8)", "1/6", "4-6-8", "007", "1e5"]


@pytest.mark.parametrize(
    "cell", [*REWRITTEN, "TRUE", "May 5", "5%", "$ 5", "2020-01-01T10:00", "'quoted"]
)
def test_what_a_spreadsheet_would_rewrite_is_marked(cell):
    assert as_text(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["d4+d4", "3d6", "2d6+6", "(4) (6)", "X=12", "2 keys", "May", ""])
def test_other_text_is_left_alone(cell):
    assert as_text(cell) == cell
