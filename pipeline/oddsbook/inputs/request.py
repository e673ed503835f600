"""What one build is told, and how that joins what earlier builds were told."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from oddsbook.errors import InputError, about
from oddsbook.inputs import config as configs
from oddsbook.inputs.config import Section, SettingError
from oddsbook.stages import STAGES

DIRECTLY = ""  # the source of a setting that came from no config


class Given(NamedTuple):
    """The settings of one stage that the user chose. All others follow the release's defaults."""

    values: Mapping[str, Any] = {}
    sources: Mapping[str, str] = {}  # for each key, the name of the config that gave it


class Request(NamedTuple):
    stages: Collection[str]
    given: Mapping[str, Given]
    config: Path | None
    defaults: bool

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
            configs.to_settings(stage, values)
        except InputError as error:
            sources = self.given[stage].sources
            blamed = sources.get(error.key) if isinstance(error, SettingError) else None
            is_direct = blamed == DIRECTLY or set(sources.values()) == {DIRECTLY}
            with about(None if is_direct else self.config):
                raise


def read_request(
    stages: Collection[str] | None, config: Path | None, settings: Section, defaults: bool
) -> Request:
    configs.check_stages([*(stages or ()), *settings])
    stages = stages or STAGES
    if idle := [name for name in settings if name not in stages]:
        raise InputError(f"there are settings for {idle[0]}, which is not being built")
    sections = configs.read_config(config) if config else {}
    settings = configs.with_families(settings)
    given = {}
    for name in (name for name in STAGES if name in sections or name in settings):
        section = sections.get(name, {})
        direct = configs.with_roster(name, settings.get(name, {}), Path())
        sources = dict.fromkeys(section, config.name if config else DIRECTLY)
        given[name] = Given({**section, **direct}, sources | dict.fromkeys(direct, DIRECTLY))
    return Request(stages, given, config, defaults)
