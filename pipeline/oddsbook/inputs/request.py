"""What one build is told, and how that joins what earlier builds were told."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from oddsbook.errors import InputError, about
from oddsbook.inputs.config import (
    Section,
    SettingError,
    check_stages,
    read_config,
    to_settings,
    with_families,
    with_roster,
)
from oddsbook.stages import STAGES

DIRECTLY = ""  # the source of a setting that came from no config


class Given(NamedTuple):
    """The settings of one stage that the user chose. All others follow the release's defaults."""

    values: Mapping[str, Any] = {}
    sources: Mapping[str, str] = {}  # for each key, the name of the config that gave it


@dataclass(frozen=True)
class Request:
    stages: Collection[str]
    given: Mapping[str, Given] = field(default_factory=dict)
    config: Path | None = None
    defaults: bool = False

    def after(self, stage: str, earlier: Given) -> Given:
        """Each setting as last given. A config given again replaces all that it said before."""
        if stage not in self.stages:
            return earlier
        now = self.given.get(stage, Given())
        again = self.config.name if self.config else None
        kept = {} if self.defaults else {k: s for k, s in earlier.sources.items() if s != again}
        values = {key: earlier.values[key] for key in kept}
        return Given({**values, **now.values}, dict(sorted({**kept, **now.sources}.items())))

    def check(self, stage: str, values: Section) -> None:
        """Refuse a stage's bad settings, and name the config if they are in it."""
        try:
            to_settings(stage, values)
        except InputError as error:
            sources = self.given[stage].sources
            blamed = sources.get(error.key) if isinstance(error, SettingError) else None
            is_direct = blamed == DIRECTLY or set(sources.values()) == {DIRECTLY}
            with about(None if is_direct else self.config):
                raise


def read_request(
    stages: Collection[str] | None,
    config: Path | None,
    settings: Mapping[str, Section],
    defaults: bool,
) -> Request:
    check_stages([*(stages or ()), *settings])
    stages = stages or STAGES
    if idle := [name for name in settings if name not in stages]:
        raise InputError(f"there are settings for {idle[0]}, which is not being built")
    sections = read_config(config) if config else {}
    settings = with_families(settings)
    given = {
        name: _given(name, config, sections.get(name, {}), settings.get(name, {}))
        for name in STAGES
        if name in sections or name in settings
    }
    return Request(stages, given, config, defaults)


def _given(stage: str, config: Path | None, section: Section, direct: Section) -> Given:
    direct = with_roster(stage, direct, Path())
    sources = dict.fromkeys(section, config.name if config else DIRECTLY)
    return Given({**section, **direct}, sources | dict.fromkeys(direct, DIRECTLY))
