"""Keeps a folder's settings working when a later release reads them differently.

A named roll or a house method keeps its meaning. Its record has a plain spelling beside its text,
and that takes the text's place once the two differ. An older record has no spelling, so one is
checked against its stored rows. A Button Men recipe keeps its meaning too: only one spelling has
changed, and the game knows which.

A mechanic that was misread is counted again. One that is now refused is *held*: it leaves the
settings, and its tables stay as they are until the user rewrites it or removes it. A built-in
mechanic gives way to any stored one that has the name of one of its tables.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from oddsbook.errors import InputError, quoted
from oddsbook.inputs.config import Section, to_settings
from oddsbook.stages import load_stage
from oddsbook.store.checks import file_faults
from oddsbook.store.database import identifier, runs
from oddsbook.store.folder import Folder
from oddsbook.store.records import Respelling, StageRecord, all_files, code_hash

if TYPE_CHECKING:  # a build with nothing to do never loads polars
    import polars as pl

Chances = dict[int, Fraction]

BOOK = "book"
# For each stage that stores rolls or recipes: the setting that has them, and a table of their rows.
_ROLLS = {"rolls": ("named", "rolls"), "dnd": ("methods", "dnd_scores")}
_TEXTS = _ROLLS | {
    "bm-buttons": ("buttons", "bm_buttons"),
    "bm-matchups": ("buttons", "bm_matchups"),
    "bm-endgames": ("matchups", "bm_endgames"),
}
_TEXT_KEYS = "score", "recipe", "mine", "theirs"  # that hold a text, in an entry of those settings
_ENDING = re.compile("_(means|plays)$", re.IGNORECASE)  # of the name of a mechanic's other tables


class NoSpellingError(InputError):
    """A stored roll that reads differently today, and whose rows no spelling gives."""


class Upgrade:
    """What must change in a stage's `settings`, where they are as in the `last` record."""

    def __init__(self, folder: Folder, stage: str, last: StageRecord, settings: Section) -> None:
        self.folder, self.stage, self.last = folder, stage, last
        self.notes: list[str] = []  # for the user
        self.kept: dict[tuple[str, str], str] = {}  # the spelling for each name and text
        self.held: dict[str, Any] = {}
        self.displaced: list[str] = []  # the built-in mechanics that give way
        for name, typed in self._texts(settings):
            (self._check_roll if stage in _ROLLS else self._check_recipe)(name, typed)
        if stage == BOOK and isinstance(settings.get("mechanics"), Mapping):
            self._check_mechanics(settings)

    def applied(self, settings: Section) -> Section:
        """The settings to count with. What is malformed is left to be refused."""
        changed = dict(self._map_texts(settings, lambda name, it: self.kept.get((name, it), it)))
        if self.held:
            own = settings["mechanics"]
            changed["mechanics"] = {name: own[name] for name in own if name not in self.held}
        if self.displaced:
            changed["built_in"] = [it for it in _built_in(settings) if it not in self.displaced]
        return changed

    def spellings(self, settings: Section) -> dict[str, Respelling]:
        """What to record of each roll in the settings that are about to be built."""
        known, spellings = dict(self.last.respelled), {}
        for (name, typed), kept in self.kept.items():  # with the text that the user first typed
            known[name] = Respelling(known[name].typed if name in known else typed, kept)
        for name, text in self._texts(settings) if self.stage in _ROLLS else ():
            if name in known and known[name].plain == text:
                spellings[name] = known[name]
            elif plain := _read(text).plain:
                spellings[name] = Respelling(text, plain)
        return spellings

    def _note(self, line: str) -> None:
        self.notes.append(f"{self.stage}: {line}")

    def _check_roll(self, name: str, typed: str) -> None:
        entry = self.last.settings.get(_ROLLS[self.stage][0], {}).get(name)
        stored: Any = entry["score"] if isinstance(entry, Mapping) else entry
        earlier = self.last.respelled.get(name)
        if typed != stored and earlier != (typed, stored):  # a config may still have the old text
            return
        plain = stored
        if self.last.code != code_hash(self.stage):
            plain = earlier.plain if earlier else stored
            # One release stored any spelling that gave the rows, and only plain ones are stable.
            if not earlier or _read(plain).plain != plain:
                plain = self._spelling_of_rows(name, entry, plain)
        if plain != typed and (_read(plain).plain or plain) != _read(typed).plain:
            self._keep(name, typed, plain, _read(typed).verdict)

    def _spelling_of_rows(self, name: str, entry: str | Section, typed: str) -> str:
        """For a roll whose record is from before plain spellings were stored."""
        if name not in self._rows:
            self._note(f"the rows of {name!r} are gone, so its text is read afresh")
            return typed
        # Not the end rows of a roll that explodes, which hold all that lies beyond them.
        rows = [it for it in self._rows[name] if "true" not in map(it.get, ("or_more", "or_less"))]
        ways = {int(it.get("result") or it["score"]): Decimal(it["ways"]) for it in rows}
        stored = {n: Fraction(ways[n]) / Fraction(Decimal(rows[0]["out_of"])) for n in ways}
        if (today := _chances_today(entry, typed, ways)) == stored:
            return typed
        if today and _read(typed).is_a_mechanic:  # unlike a roll, it has only ever had one meaning
            self._note(f"{name!r} was misread, and is counted again")
            return typed
        methods = _stored_rows(self.folder, "dnd", "dnd_methods") if self.stage == "dnd" else None
        published = {} if methods is None else dict(methods["method", "definition"].rows())
        # Brackets around a number ask for the old reading, as in `d(66)` and `3d6kh2kl(1)`.
        text = re.sub(r"(?<=[a-z=<>])(\d+)", r"(\1)", published.get(name, typed).split("; ")[0])
        faces = ", ".join(f"{outcome}: {ways[outcome].to_integral():f}" for outcome in ways)
        for plain in _read(text).plain, f"d{{{faces}}}":
            if plain and _chances_today(entry, plain, ways) == stored:
                return plain
        problem = f"{self.stage}: {name!r} is {quoted(typed)}, which {_read(typed).verdict}"
        raise NoSpellingError(f"{problem}: write it another way in a config, and build with that")

    def _check_recipe(self, button: str, typed: str) -> None:
        if "d" not in typed.lower():  # which spares loading the game
            return
        from oddsbook.buttonmen.notation.notation import as_stored

        if (plain := as_stored(typed)) == typed:
            return
        was_stored = {(button, typed), (button, plain)} & set(self._texts(self.last.settings))
        # A roster also stores the recipes that were refused, but their buttons have no rows.
        if was_stored and (not button or button in self._rows):
            self._keep(button, typed, plain, "is refused today")

    def _keep(self, name: str, typed: str, plain: str, today: str) -> None:
        self.kept[name, typed] = plain
        kept = f"{name or typed!r} is kept as it was read, {quoted(plain)}"
        self._note(f"{kept}, although {quoted(typed)} {today}")

    def _texts(self, settings: Section) -> list[tuple[str, str]]:
        """The name and the text of each roll or recipe."""
        found: list[tuple[str, str]] = []
        self._map_texts(settings, lambda name, text: found.append((name, text)))
        return found

    def _map_texts(self, settings: Section, change: Callable[[str, str], object]) -> Section:
        def changed(name: Any, entry: Any) -> Any:
            if isinstance(entry, Mapping):
                name = name or str(entry.get("name", ""))
                return {k: changed(name, it) if k in _TEXT_KEYS else it for k, it in entry.items()}
            return change(name, entry) if isinstance(entry, str) else entry

        key, _ = _TEXTS.get(self.stage, ("", ""))
        match settings.get(key):
            case {**named}:
                return {**settings, key: {name: changed(name, named[name]) for name in named}}
            case [*listed]:
                return {**settings, key: [changed("", entry) for entry in listed]}
        return settings

    @cached_property
    def _rows(self) -> dict[str, list[dict[str, str]]]:
        """The stored rows of each roll or button."""
        if (rows := _stored_rows(self.folder, self.stage, _TEXTS[self.stage][1])) is None:
            return {}
        return {part.item(0, 0): part.to_dicts() for part in rows.partition_by(rows.columns[0])}

    def _check_mechanics(self, settings: Section) -> None:
        """Hold the stored ones that are now refused, and make way for their tables."""
        given, stored = settings["mechanics"], self.last.all_settings.get("mechanics", {})
        suspects = self.last.held if self.last.code == code_hash(BOOK) else stored
        unchanged = [name for name in given if suspects.get(name) == given[name]]
        for name, error in _refusals(settings).items() if unchanged else ():
            if name in unchanged:
                self.held[name] = given[name]
                self.notes += [f"{error}; {_table(name)} is left as it was until you rewrite it"]
        for name in (*self.held, *(it for it in given if it in stored and _ENDING.search(it))):
            ours = _ENDING.sub("", name).lower()
            if ours in _built_in(settings) and _table(name) in _tables_of(ours):
                self.displaced.append(ours)
                self._note(f"the built-in {ours} is left out, as {_table(name)} is yours")


def misread(folder: Folder, now: StageRecord) -> Iterator[str]:
    """A line for each mechanic whose text is unchanged, and whose new chances differ."""
    last = folder.last_built(BOOK)
    for name, entry in last.settings.get("mechanics", {}).items() if last.code != now.code else ():
        new = folder.scratch / f"{_table(name)}.csv"
        if now.settings["mechanics"].get(name) == entry and new.exists():
            before = _stored_rows(folder, BOOK, new.stem)
            if before is not None and _chances(before) != _chances(_read_csv(new)):
                yield f"{BOOK}: {name!r} was misread, and is counted again: {new.stem} has changed"


def _chances(rows: "pl.DataFrame") -> set[tuple[object, ...]]:
    """Each case and result that can come up, with its chance. A release may add other columns."""
    keys = rows.columns[: rows.columns.index("ways" if "ways" in rows else "probability")]
    chances = rows.select(*keys, "probability").iter_rows()
    return {(*key, float(chance)) for *key, chance in chances if float(chance)}


def _stored_rows(folder: Folder, stage: str, table: str) -> "pl.DataFrame | None":
    """What was built, as text, if it is still there. The CSV outlives `clean`, and has a hash."""
    import polars as pl

    csv, built = f"{table}.csv", folder.described.files | all_files(folder.last_built(stage).tables)
    if csv in built and not file_faults(folder.path, {csv: built[csv]}):
        return _read_csv(folder.path / csv)
    as_text = f"select columns(*)::varchar from {identifier(table)}"
    if folder.current and stage in folder.records and runs(folder.current, as_text):
        return pl.DataFrame(folder.current.sql(as_text))
    return None


def _read_csv(path: Path) -> "pl.DataFrame":
    import polars as pl

    return pl.read_csv(path.read_bytes(), infer_schema=False).select(pl.all().str.strip_prefix("'"))


class _Reading(NamedTuple):
    plain: str | None  # its plain spelling, unless it is refused
    is_a_mechanic: bool = False
    verdict: str = "means something else today"  # to say if it was once read differently


def _read(text: str) -> _Reading:
    from oddsbook.dice.notation import reading, spelling, tree

    try:
        read = reading.read_mechanic(text)
    except InputError as refusal:
        return _Reading(None, verdict=f"is refused today ({refusal.why})")
    is_a_mechanic = bool(read.statements) or not tree.is_plain(read.result)
    return _Reading(None if read.parameters else spelling.spell(read), is_a_mechanic)


def _chances_today(entry: str | Section, text: str, outcomes: Iterable[int]) -> Chances | None:
    """Of a named roll or a house method, if it has this text. None if that is refused."""
    from oddsbook.dice.questions import roll
    from oddsbook.dnd import Method, one_score

    try:
        method = None if isinstance(entry, str) else Method(**{**entry, "score": text})
        rolled = one_score(method) if method else roll(text)
        return {outcome: rolled.chance(outcome) for outcome in outcomes} or None
    except InputError:
        return None


def _refusals(settings: Section) -> dict[str, InputError]:
    """Why each refused mechanic is refused. One that calls another is accepted only after it."""

    def refusal(mechanics: Section) -> InputError | None:
        families = settings.get("families", {})
        try:
            to_settings(BOOK, {"mechanics": mechanics, "built_in": False, "families": families})
        except InputError as error:
            return error
        return None

    given: Section = settings["mechanics"]
    sound = {} if refusal(given) else given
    while True:
        waiting = [name for name in given if name not in sound]
        errors = {name: it for name in waiting if (it := refusal({**sound, name: given[name]}))}
        if len(errors) == len(waiting):
            return errors
        sound = {name: given[name] for name in given if name not in errors}


def _table(mechanic: str) -> str:
    return f"{BOOK}_{mechanic.lower()}"


def _built_in(settings: Section) -> list[str]:
    """The built-in mechanics that these settings ask for."""
    from oddsbook.dice.questions.book import listed_names

    if (chosen := settings.get("built_in", True)) is True:
        return listed_names()
    return list(chosen) if isinstance(chosen, list | tuple) else []


def _tables_of(built_in: str) -> list[str]:
    return [it.name for it in load_stage(BOOK).tables(to_settings(BOOK, {"built_in": [built_in]}))]
