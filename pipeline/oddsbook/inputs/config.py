"""The config: a TOML file with a section of settings for each stage."""

import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import msgspec
from msgspec import inspect
from msgspec.structs import fields

from oddsbook.dice.own_dice import read_dice
from oddsbook.errors import InputError, about, suggestion
from oddsbook.inputs.text import read_text
from oddsbook.stages import STAGES, load_stage
from oddsbook.stages.schema import StageSettings

Section = Mapping[str, Any]


class SettingError(InputError):
    """One key has a bad value. A caller that took it from elsewhere can say so in its own words."""

    def __init__(self, stage: str, key: str, problem: str) -> None:
        super().__init__(f"[{stage}] {key}".rstrip() + f": {problem}")
        self.stage, self.key, self.problem = stage, key, problem


def load_config(path: Path | None, stages: Collection[str] = STAGES) -> dict[str, Any]:
    """The settings of these stages. What the file says of others is checked too."""
    check_stages(stages)
    sections = read_config(path) if path else {}
    with about(path):
        settings = {name: to_settings(name, section) for name, section in sections.items()}
    return {name: settings.get(name) or to_settings(name, {}) for name in stages}


def read_config(path: Path) -> dict[str, Section]:
    """The sections of a file, with any rosters read but nothing else checked yet."""
    sections = read_sections(path)
    with about(path):
        sections = with_families(sections)
        return {name: with_roster(name, section, path.parent) for name, section in sections.items()}


def read_sections(path: Path) -> dict[str, Any]:
    """The file as it stands, for a command that wants one part of it and loads no stage."""
    try:
        sections = tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    with about(path):
        for name, section in sections.items():
            if not isinstance(section, dict):
                raise InputError(f"key {name!r} must stand under a stage, such as [arcs]")
        check_stages(sections)
    return sections


def check_stages(names: Iterable[str]) -> None:
    for name in names:
        if name not in STAGES:
            raise InputError(f"unknown stage {name!r}: {suggestion(name, STAGES, 'stages')}")


def with_roster(stage: str, section: Section, folder: Path) -> Section:
    """Put a roster's buttons in place of its name, so that the settings alone decide the tables."""
    if "roster" not in section or "buttons" not in load_stage(stage).settings.__struct_fields__:
        return section
    from oddsbook.inputs.roster import read_roster  # it brings in the whole game

    rest = dict(section)
    named = rest.pop("roster")
    if not isinstance(named, str | Path) or "\0" in str(named):
        raise SettingError(stage, "roster", "expected the name of a file")
    if "buttons" in rest:
        raise SettingError(stage, "roster", "give either a roster or buttons, not both")
    return rest | {"buttons": msgspec.to_builtins(read_roster(folder / named))}


def with_families(sections: Mapping[str, Section]) -> dict[str, Any]:
    """Give the mechanics the families' dice, so that a stage's settings alone decide its tables."""
    families, book = sections.get("sums", {}).get("families"), sections.get("book", {})
    if not (families and book.get("mechanics")):
        return dict(sections)
    return {**sections, "book": {**book, "families": dice_of(families)}}


def dice_of(families: Any) -> dict[str, dict[str, object]]:
    """Sizes are not checked, as one pool can be rolled even of a family too large to build."""
    if not isinstance(families, dict):
        raise InputError("declare each family under [sums.families.NAME]")
    for name, family in families.items():
        with about(f"family {name!r}"):
            if not (isinstance(family, dict) and isinstance(family.get("dice"), dict)):
                raise InputError('it needs dice, as in dice.coin = ["hit", []]')
            read_dice(family["dice"])
    return {name: family["dice"] for name, family in families.items()}


def to_settings(stage: str, section: Section) -> StageSettings:
    kind: type[StageSettings] = load_stage(stage).settings
    try:
        with about(f"[{stage}]"):
            return msgspec.convert(section, kind)
    except msgspec.ValidationError as error:
        if isinstance(error.__cause__, InputError):  # msgspec wraps any that is a TypeError too
            raise InputError(f"[{stage}]: {error.__cause__}") from error
        raise SettingError(stage, *_misfit(section, kind)) from error


def _misfit(value: Any, kind: Any, place: str = "") -> tuple[str, str]:
    """Which part of a value does not fit its declared type, and why, in a config writer's words.

    The place is the innermost one, such as `methods.heroic.rolls`.
    """
    for option in _options(kind):
        if inspect.is_struct_type(option) and isinstance(value, Mapping):
            keys = {field.name: field.required for field in fields(option)}
            if unknown := [key for key in value if key not in keys]:
                return place, f"unknown key `{unknown[0]}`; the keys are {', '.join(keys)}"
            if missing := [key for key in keys if keys[key] and key not in value]:
                return place, f"missing key `{missing[0]}`"
        for name, part, part_kind in _parts(value, option):
            try:
                msgspec.convert(part, part_kind)
            except msgspec.ValidationError:
                return _misfit(part, part_kind, f"{place}{name}".removeprefix("."))
    return place, f"expected {_described(inspect.type_info(kind))}"


def _options(kind: Any) -> list[Any]:
    """The types that a union allows, without their bounds."""
    if get_origin(kind) is Annotated:
        return _options(get_args(kind)[0])
    if get_origin(kind) in (Union, UnionType):
        return [option for member in get_args(kind) for option in _options(member)]
    return [kind]


def _parts(value: Any, kind: Any) -> Iterator[tuple[str, Any, Any]]:
    """The name, value and type of each item of a list or a table."""
    if get_origin(kind) is tuple and isinstance(value, list | tuple):
        yield from ((f" item {n}", item, get_args(kind)[0]) for n, item in enumerate(value, 1))
    elif get_origin(kind) is dict and isinstance(value, Mapping):
        yield from ((f".{key}", item, get_args(kind)[1]) for key, item in value.items())
    elif inspect.is_struct_type(kind) and isinstance(value, Mapping):
        yield from ((f".{f.name}", value[f.name], f.type) for f in fields(kind) if f.name in value)


def _described(kind: inspect.Type) -> str:
    match kind:
        case inspect.UnionType():
            return " or ".join(_described(t) for t in kind.types if t != inspect.NoneType())
        case inspect.IntType():
            return "a whole number" + (f" from {kind.ge} to {kind.le:,}" if kind.le else "")
        case inspect.FloatType():
            return "a number" + ("" if kind.gt is None else f" above {kind.gt:g}")
        case inspect.VarTupleType() | inspect.DictType() if kind.max_length:
            noun = "table" if isinstance(kind, inspect.DictType) else "list"
            return f"a {noun} of {kind.min_length or 0} to {kind.max_length:,} items"
        case inspect.VarTupleType():
            return "a list"
        case inspect.StrType():
            return "text in quotes"
    return "true, false" if isinstance(kind, inspect.BoolType) else "a table"
