"""Plans a build: which stages to count, with which settings, and whether their names are free."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from oddsbook.errors import InputError
from oddsbook.inputs.config import Section, to_settings
from oddsbook.inputs.request import Given, Request
from oddsbook.stages import STAGES, load_stage
from oddsbook.stages.schema import StageSettings
from oddsbook.store import descriptor, records
from oddsbook.store.folder import Folder
from oddsbook.store.records import FORMAT_VERSION, StageRecord, code_hash, data_hash, file_names
from oddsbook.store.sql_files import definitions
from oddsbook.store.upgrade import NoSpellingError, Upgrade

MAX_NAMED = 20

# Settings are compared as JSON, where the order of keys counts: a family's dice are its columns.
_encoded = msgspec.json.encode


class Order(NamedTuple):
    settings: StageSettings
    record: StageRecord  # the new one, so far with only the tables that need no counting
    must_count: bool  # false where only the source of a setting has changed


def plan(folder: Folder, request: Request) -> dict[str, Order]:
    """An order for each stage that is asked for and out of date, or that is damaged."""
    for name, given in request.given.items():
        with suppress(NoSpellingError):  # which matters only if the stage is to be counted
            request.check(name, _upgrade(folder, request, name, given.values).applied(given.values))
    orders = {}
    wanted = {*request.stages, *folder.records, *folder.described.config}
    for name in (name for name in STAGES if name in wanted):
        try:
            if order := _order(folder, request, name):
                orders[name] = order
        except NoSpellingError as error:
            if name not in folder.records or records.is_in_older_format(folder.records):
                raise  # there are no tables that could stay
            folder.say(f"{error}; until then, the tables of {name} are left as they are")
    return orders


def _upgrade(folder: Folder, request: Request, name: str, settings: Section) -> Upgrade:
    is_afresh = request.defaults and name in request.stages
    last = StageRecord({}) if is_afresh else folder.last_built(name)
    return Upgrade(folder, name, last, settings)


def _order(folder: Folder, request: Request, name: str) -> Order | None:
    last, is_whole = folder.last_built(name), name in folder.records and name not in folder.damage
    if name not in request.stages and is_whole and last.format_version == FORMAT_VERSION:
        return None
    earlier = Given({key: last.all_settings.get(key) for key in last.given}, last.given)
    given, now = request.after(name, earlier), request.given.get(name, Given())
    if name in request.stages and (kept := [k for k in given.sources if k not in now.sources]):
        folder.say(f"{name}: keeping your {', '.join(kept)} from an earlier build")
    upgrade = _upgrade(folder, request, name, given.values)
    for line in upgrade.notes:
        folder.say(line)
    values, is_reusable = upgrade.applied(given.values), is_whole and last.code == code_hash(name)
    is_current = is_reusable and (last.data, last.held) == (data_hash(name), upgrade.held)
    if is_current and _encoded(earlier) in map(_encoded, (given, (values, given.sources))):
        return None  # which spares importing the stage
    try:
        settings = to_settings(name, values)
    except InputError as error:
        raise InputError(f"{error} (with the settings kept in {folder.path})") from error
    recorded = msgspec.json.decode(_encoded(settings))
    for line in _losses(upgrade.applied(last.all_settings), recorded):
        folder.say(f"{name}: {line}")
    record = StageRecord(
        recorded,
        code_hash(name),
        given=dict(given.sources),
        format_version=FORMAT_VERSION,
        data=data_hash(name),
        respelled=upgrade.spellings(recorded),
        held=upgrade.held,
    )
    # A table stays if it is held, or if the same code built it with the same fingerprint.
    tables = load_stage(name).tables(settings) if is_reusable else ()
    same = {(it.name, it.fingerprint) for it in tables if it.fingerprint}
    record.tables.extend(it for it in last.tables if (it.table.name, it.table.fingerprint) in same)
    record.tables.extend(it for it in last.tables if it.table.name in record.held_tables)
    return Order(settings, record, not is_current or _encoded(last.settings) != _encoded(settings))


def _losses(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[str]:
    """What the tables had under the old settings, and will not have under the new."""
    for key, old in before.items():
        new = after.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            gone = [name for name in old if name not in new]
            if changed := [name for name in old if new.get(name, old[name]) != old[name]]:
                yield f"replacing in {key}: {_listed(changed)}"
        elif isinstance(old, list) and isinstance(new, list):
            staying = set(map(_encoded, new))
            gone = [item for item in old if _encoded(item) not in staying]
        else:
            gone = []
            if old != new:
                yield f"{key} goes from {_named(old)} to {_named(new)}"
        if gone:
            yield f"removing from {key}: {_listed(gone)}"


def _listed(items: list[Any]) -> str:
    more = f" and {len(items) - MAX_NAMED:,} more" if items[MAX_NAMED:] else ""
    return ", ".join(map(_named, items[:MAX_NAMED])) + more


def _named(item: Any) -> str:
    if isinstance(item, dict):
        return _named(item.get("name") or " / ".join(str(v) for v in item.values() if v != ""))
    return "none" if item is None else str(item) or "a blank"


def check_names(folder: Folder, stages: Mapping[str, StageSettings]) -> None:
    """Refuse a build that needs a name which another stage, or the user, already has."""
    names = {stage: _names(stage, settings) for stage, settings in stages.items()}
    # A name from the config may clash with one of any stage, built today or later. The others are
    # imported only if there is such a name.
    for stage in (stage for stage in names if names[stage] != _names(stage)):
        taken = {n for other in STAGES if other != stage for n in names.get(other) or _names(other)}
        if clashes := [name for name in names[stage] if name in taken]:
            advice = "rename your family of dice, or your mechanic"
            raise InputError(f"the table name {clashes[0]} is taken: {advice}")
    theirs = {name.lower() for name, _ in folder.catalog.keys() - folder.our_objects()}
    if taken := theirs & set().union(*names.values()):
        raise InputError(f"{folder.database} has a {min(taken)} of your own: rename it first")
    _check_files(folder, table_names(stages))


def table_names(stages: Mapping[str, StageSettings]) -> set[str]:
    return {table.name for stage, it in stages.items() for table in load_stage(stage).tables(it)}


def _names(stage: str, settings: StageSettings | None = None) -> list[str]:
    settings = settings or load_stage(stage).settings()
    named: list[Any] = [*load_stage(stage).tables(settings), *definitions(stage, settings)]
    return [it.name for it in named]


def _check_files(folder: Folder, tables: set[str]) -> None:
    ours = folder.our_tables()
    unrecorded = [name for table in sorted(tables - ours.keys()) for name in file_names(table)]
    if not ours:
        unrecorded.append(descriptor.FILE)
    if found := [name for name in unrecorded if (folder.path / name).exists()]:
        named = found[0] + (f" and {len(found) - 1} more files" if found[1:] else "")
        advice = "make room, or build in another folder"
        if ours and not folder.described.resources:  # as after a merge that left a conflict in it
            advice = (
                f"if git brought them, restore {descriptor.FILE}, which cannot be read, with"
                f" `git checkout HEAD -- {folder.path}`; otherwise {advice}"
            )
        raise InputError(f"{folder.path} has {named} that no recorded build wrote: {advice}")
