"""The config: a TOML file with a section for each stage, and flags that override it."""

import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec

from oddsbook.errors import InputError, about
from oddsbook.inputs.text import read_text
from oddsbook.stages import STAGES, load_stage

Sections = Mapping[str, Mapping[str, object]]

# msgspec's words, and a config writer's.
_PLAIN_WORDS = {
    r"Object contains unknown field": "unknown key",
    r"Object missing required field": "missing key",
    r" \| null": "",
    r" \| ": "` or `",
    r"`int`": "a whole number",
    r"`float`": "a decimal",
    r"`str`": "text",
    r"`bool`": "true or false",
    r"`array`": "a list",
    r"`object`": "a table",
    r"^Expected": "expected",
}


def load_config(
    path: Path | None, flags: Sections | None = None, stages: Collection[str] = STAGES
) -> dict[str, Any]:
    """The settings of these stages. What the file or the flags say of others is checked too."""
    _check_stages(stages)
    sections = _read_sections(path) if path else {}
    given = {
        name: {key: flag for key, flag in (flags or {}).get(name, {}).items() if flag is not None}
        for name in STAGES
    }
    config = {
        name: _settings(name, sections.get(name, {}), given[name], path)
        for name in STAGES
        if name in stages or name in sections or given[name]
    }
    return {name: config[name] for name in stages}


def _check_stages(names: Iterable[str]) -> None:
    for name in names:
        if name not in STAGES:
            close = get_close_matches(name.lower(), STAGES, n=1)
            hint = f"did you mean {close[0]}?" if close else f"the stages are {', '.join(STAGES)}"
            raise InputError(f"unknown stage {name!r}: {hint}")


def _read_sections(path: Path) -> dict[str, Any]:
    try:
        sections = tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    for name, section in sections.items():
        if not isinstance(section, dict):
            raise InputError(f"{path}: key {name!r} must stand under a stage, such as [arcs]")
    with about(path):
        _check_stages(sections)
    return sections


def _settings(
    name: str, section: Mapping[str, object], flags: Mapping[str, object], path: Path | None
) -> object:
    values = dict(section)
    if name == "bm-buttons":
        _load_roster(values, flags.get("roster"), path)
    values |= {key: flag for key, flag in flags.items() if key != "roster"}
    try:
        return msgspec.convert(values, load_stage(name).settings)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at ")
        key = re.sub(r"`key` in |[`$]|\[\.\.\.\]", "", place).lstrip(".")
        for pattern, plain in _PLAIN_WORDS.items():
            problem = re.sub(pattern, plain, problem)
        if key in flags:
            raise InputError(f"--{key.replace('_', '-')} {flags[key]}: {problem}") from error
        if problem.startswith("unknown key") and not key:
            problem += f"; the keys are {', '.join(load_stage(name).settings.__struct_fields__)}"
        raise InputError(f"{path}: [{name}] {key}".rstrip() + f": {problem}") from error
    except InputError as error:
        raise InputError(f"{path}: [{name}]: {error}" if section else str(error)) from error


def _load_roster(values: dict[str, object], flag: object, config: Path | None) -> None:
    """Put a roster's buttons in place of its name, so that the settings alone decide the tables."""
    from oddsbook.inputs.roster import read_roster  # it brings in the whole stage

    named = values.pop("roster", None)
    if isinstance(flag, Path):
        values["buttons"] = read_roster(flag)
    elif isinstance(named, str) and "\0" not in named and config:
        values["buttons"] = read_roster(config.parent / named)
    elif named is not None:
        raise InputError(f"{config}: [bm-buttons] roster: expected the name of a file")
