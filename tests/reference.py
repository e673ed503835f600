"""Reference cases, which are kept beside the checkout and not in it."""

import json
from pathlib import Path

import pytest

CASES = Path(__file__).resolve().parents[2] / "shared" / "cases"


def case_file(name):
    if not (CASES / name).is_file():
        pytest.skip(f"the reference file {name} is not beside this checkout")
    return CASES / name


def cases(name):
    lines = case_file(f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]
