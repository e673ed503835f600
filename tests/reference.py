"""Reference cases: the full sets where they are at hand, or else the project's own sample."""

import json
from pathlib import Path

import pytest

SAMPLES = Path(__file__).with_name("cases")
FULL_SETS = Path(__file__).resolve().parents[2] / "shared" / "cases"


def case_file(name):
    for folder in (FULL_SETS, SAMPLES):
        if (folder / name).is_file():
            return folder / name
    pytest.skip(f"{name} is not part of the project, and is not beside this checkout")


def cases(name):
    lines = case_file(f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]
