"""The manual's recipes in other languages print what they say they do."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

QUESTIONS = Path(__file__).parents[2] / "docs" / "questions"


@pytest.mark.parametrize(
    ("page", "language", "command"),
    [
        ("tables-in-sql.md", "sqlite", ["sqlite3", "-bail"]),
        ("tables-in-my-program.md", "js", ["node", "--input-type=module"]),
    ],
)
def test_a_recipe_prints_what_it_promises(built, page, language, command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    text = (QUESTIONS / page).read_text(encoding="utf-8")
    [(recipe, promised)] = re.findall(rf"```{language}\n(.*?prints (\S+))\n```", text, re.DOTALL)
    printed = subprocess.check_output(command, input=recipe, text=True, cwd=built.parent)
    assert printed.strip() == promised
