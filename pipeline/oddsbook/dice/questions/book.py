"""The book: mechanics that have a name and ranges of values, ours in `book/` and a user's own."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from oddsbook.dice.distribution import RESULT
from oddsbook.dice.notation.grammar.scanner import DIE_WORD, KEYWORDS
from oddsbook.dice.notation.parameters import MissingValueError, fit_values
from oddsbook.dice.notation.reading import parse_mechanic, read_mechanic
from oddsbook.dice.notation.symbols import Families, named_dice
from oddsbook.dice.notation.tree import FUNCTIONS, Mechanic, Name, NamedDie, has_symbols, nodes
from oddsbook.dice.own_dice import by_plain_name
from oddsbook.dice.questions import values as parameters
from oddsbook.dice.questions.aims import Aim, Ranks, read_ladder
from oddsbook.dice.questions.values import Ranges, Sweep, Values, agreeing, respelled, spell_values
from oddsbook.errors import InputError, about, quoted, suggestion

if TYPE_CHECKING:
    from oddsbook.dice.mechanics.lowering import Callee, Rules

MAX_AIMS = 12
PLAYERS = "you", "opponent"

_WORDS = "about", "title", "rule", "edition", "leaves_out", "note"
# The type of each key, and how to write it.
_KEYS: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(["roll", *_WORDS], (str, "text in quotes")),
    "for": (Mapping, 'a table, as in for = { ac = "10..20" }'),
    "cases": (list | tuple, "a list of tables, as in cases = [{ dice = 2, sides = 6 }]"),
    "usual": (Mapping, "a table, as in usual = { ac = 15 }"),
    "meanings": (Mapping, 'a table, as in meanings = { ac = "The armour class." }'),
    "ladder": (list | tuple, 'a list from the worst, as in ladder = ["miss", "hit"]'),
    "asks": (Mapping, 'a table, as in asks = { chance = "to hit", at_least = 1 }'),
    "keywords": (list | tuple, 'a list of texts, as in keywords = ["5e"]'),
    "plays": (bool | Mapping, "true, or the values to publish them for, as in plays = { ac = 15 }"),
    **dict.fromkeys(["table", "decimals"], (bool, "true or false")),
}
_ITEMS: dict[str, type] = {"cases": Mapping, "keywords": str}  # the type of what a list holds
# The keys that `asks` may have together, for each kind of result.
_BOUNDED = [{"chance", "at_least"}, {"chance", "at_most"}]
_ASKS = {"condition": [{"chance"}], "number": [{"mean"}, *_BOUNDED], "label": _BOUNDED}


class Asks(NamedTuple):
    """The question that a game asks of its mechanic, with which an answer leads."""

    chance: str = ""  # completes "The chance ..." and "Ways ...", as "to hit" does
    mean: str = ""  # completes "The mean ..."
    aims: tuple[Aim, ...] = ()  # those of the chance, unless the result is a condition

    @property
    def words(self) -> str:
        if self.chance:
            return f"The chance {self.chance}"
        return f"The mean {self.mean}" if self.mean else ""


class Book(Mapping[str, "Callee"]):
    """The mechanics that a text may call: a user's own, and ours, which are read on demand."""

    def __init__(self, own: Mapping[str, "Entry"] = {}) -> None:
        self.own = own

    def __getitem__(self, name: str) -> "Callee":
        is_ours = name not in self.own and name in listed_names()
        return (listed(name) if is_ours else self.own[name]).callee

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self.own, *listed_names()]))

    def __len__(self) -> int:
        return len({*self.own, *listed_names()})


LISTED_RULES = Book()


@dataclass
class Entry:
    """What a config says under `[book.mechanics.NAME]`."""

    name: str
    roll: str
    title: str
    sweep: Sweep = field(default_factory=Sweep)  # the cases of its table
    meanings: Mapping[str, str] = field(default_factory=dict)  # of its parameters and results
    about: str = ""
    rule: str = ""
    edition: str = ""
    leaves_out: str = ""
    note: str = ""  # shown with every answer, which would be misread without it
    usual: Values = field(default_factory=dict)
    ranks: Ranks = field(default_factory=dict)
    asks: Asks = field(default_factory=Asks)
    keywords: tuple[str, ...] = ()
    has_table: bool = True  # or else it is only for calling
    plays: Sweep | None = None  # the cases whose best plays are published
    players: Collection[object] = PLAYERS  # whose plays those are
    decimals: bool = False
    takes_own_dice: bool = False  # whether it uses the question's dice, and not its config's
    dice: Mapping[str, NamedDie] = field(default_factory=dict, repr=False)
    rules: "Rules" = field(default_factory=Book, repr=False, compare=False)

    @cached_property
    def mechanic(self) -> Mechanic:
        read = read_mechanic(self.roll, self.dice, [*self.values, *self.usual], self.rules)
        is_an_amount = not read.statements and has_symbols(read.result)  # as (n) ram is
        return read._replace(gives="number", labels=()) if is_an_amount else read

    @cached_property
    def callee(self) -> "Callee":
        from oddsbook.dice.mechanics.lowering import Callee  # a plain roll need not load it

        parsed = parse_mechanic(self.roll, self.dice, [*self.values, *self.usual])
        usual = {**self.sweep.fixed, **self.usual}
        return Callee(parsed, respelled(usual, ()), respelled(self.values, ()))

    @property
    def table(self) -> str:
        return f"book_{self.name}"

    @property
    def values(self) -> Ranges:
        return self.sweep.ranges

    @property
    def opening(self) -> Values:
        """The case that a page opens on: the first that has the usual values."""
        case, *_ = agreeing(self.sweep.cases, self.usual) or [{}]
        return {**{name: values[0] for name, values in self.values.items()}, **case, **self.usual}

    def is_about(self, words: str) -> bool:
        """Whether its name, its title or its keywords have each of these words."""
        known = _words_in(" ".join([self.name, self.title, *self.keywords]))
        return bool(wanted := _words_in(words)) and wanted <= known


def entries(
    own: Mapping[str, Any] = {},
    built_in: bool | Sequence[str] = True,
    families: Families | None = None,
) -> dict[str, Entry]:
    """The book, by name: all, none or some of ours, and a user's own, which take precedence."""
    names = (listed_names() if built_in else []) if isinstance(built_in, bool) else built_in
    if unknown := [name for name in names if name not in listed_names()]:
        hint = suggestion(unknown[0], listed_names(), "mechanics")
        raise InputError(f"built_in: the book has no {quoted(unknown[0])}: {hint}")
    book = {name: listed(name) for name in names} | read_entries(own, families)
    return dict(sorted(book.items()))


def read_entries(sections: Mapping[str, Any], families: Families | None = None) -> dict[str, Entry]:
    """The mechanics of a config, checked as far as they can be without counting."""
    # A table's d6 is always the ordinary one. A die of that name goes by its family's too.
    dice = {
        name: die
        for name, die in named_dice(families or {}).items()
        if not (DIE_WORD.fullmatch(name) or name in KEYWORDS or name in FUNCTIONS)
    }
    names = by_plain_name(sections)
    book: dict[str, Entry] = {}
    for name, typed in names.items():  # all are parsed first, as any may call a later one
        with about(f"mechanic {name!r}"):
            book[name] = _parsed(name, sections[typed], dice, Book(book))
    for name, typed in names.items():
        with about(f"mechanic {name!r}"):
            _complete(book[name], sections[typed])
    return book


def as_a_name(typed: str) -> str:
    """How the book spells a name such as "Death saves"."""
    return "_".join(typed.lower().replace("-", " ").split())


@cache
def listed_names() -> list[str]:
    return sorted(file.name[:-5] for file in _folder().iterdir() if file.name.endswith(".toml"))


@cache
def listed(name: str) -> Entry:
    """A built-in mechanic, from its file in `book/`."""
    import tomllib

    config = tomllib.loads((_folder() / f"{name}.toml").read_text(encoding="utf-8"))
    return read_entries(config["book"]["mechanics"])[name]


def _folder() -> Any:
    from importlib.resources import files  # slow to import, and most rolls name no mechanic

    return files("oddsbook") / "book"


def _parsed(name: str, section: object, dice: Mapping[str, NamedDie], rules: "Rules") -> Entry:
    """An entry that can be called. Its parameters' names are still in lower case."""
    if not isinstance(section, Mapping):
        raise InputError(f'write it under [book.mechanics.{name}], as in roll = "2d6 >= 8"')
    _check_keys(section, _KEYS)
    for key, value in section.items():
        kind, expected = _KEYS[key]
        items = value if key in _ITEMS else ()
        if not (isinstance(value, kind) and all(isinstance(it, _ITEMS[key]) for it in items)):
            raise InputError(f"{key}: expected {expected}")
    if "roll" not in section:
        raise InputError("missing key `roll`")
    with about("for"):
        parameters.read_ranges(section.get("for", {}))
    sweep = parameters.read_sweep(section.get("for", {}), section.get("cases", ()))
    words: dict[str, Any] = {key: _one_line(section[key]) for key in _WORDS if key in section}
    entry = Entry(name, section["roll"], words.pop("title", name), sweep, **words)
    entry.dice, entry.rules = dice, rules
    entry.keywords = tuple(map(_one_line, section.get("keywords", ())))
    entry.has_table, entry.decimals = section.get("table", True), section.get("decimals", False)
    with about("usual"):
        entry.usual = _usual(section.get("usual", {}), sweep)
    with about("roll"):
        _ = entry.callee
    return entry


def _complete(entry: Entry, section: Mapping[str, Any]) -> None:
    """Add the keys that depend on its text, and spell each parameter as the text does."""
    with about("roll"):
        mechanic = entry.mechanic
    _check_values(entry)
    entry.sweep = entry.sweep.spelled_as(mechanic.parameters)
    entry.usual = respelled(entry.usual, mechanic.parameters)
    with about("usual"):
        _check_parameters(entry.usual, mechanic.parameters)
    if (plays := section.get("plays", False)) is not False:
        with about("plays"):
            entry.plays, entry.players = _plays({} if plays is True else plays, entry)
    with about("ladder"):
        entry.ranks = _ranks(section.get("ladder", ()), entry)
    if section.get("asks"):
        with about("asks"):
            entry.asks = _asks(section["asks"], entry)
    entry.meanings = _meanings(section.get("meanings", {}), mechanic)


def _check_values(entry: Entry) -> None:
    """A mechanic with no table may leave parameters open, as its caller gives them values."""
    left_open = () if entry.has_table else map(str.lower, entry.mechanic.parameters)
    try:
        fit_values(entry.mechanic, dict.fromkeys([*entry.values, *left_open]))
    except MissingValueError as error:
        hint = f'as in for.{error.missing[0]} = "1..6", or table = false if it is only for calling'
        raise InputError(f"{error} ({hint})") from error
    entry.sweep.check_size()
    for name, values in entry.values.items():
        parameters.check_values(name, values, [entry.mechanic])


def _usual(given: Mapping[str, object], sweep: Sweep) -> Values:
    usual = {}
    for name, values in parameters.read_ranges(given, sweep.labelled).items():
        in_the_table = sweep.ranges.get(name, values)
        if values[1:] or values[0] not in in_the_table:
            raise InputError(f"{name} takes one of its values: {spell_values(in_the_table)}")
        usual[name] = values[0]
    if sweep.cases and not agreeing(sweep.cases, usual):
        raise InputError(f"no case has {parameters.say_values(usual)}")
    return usual


def _plays(given: Mapping[str, object], entry: Entry) -> tuple[Sweep, Collection[object]]:
    """The cases and the players whose plays are published."""
    if not (entry.mechanic.has_choices and entry.has_table):
        raise InputError("only a mechanic with a choice and a table can publish them")
    known = {**entry.values, "player": PLAYERS}
    ranges = respelled(parameters.read_ranges(given, entry.sweep.labelled), known)
    _check_parameters(ranges, known)
    for name, values in ranges.items():
        if not {*values} <= {*known[name]}:
            raise InputError(f"{name} takes some of its values: {spell_values(known[name])}")
    players = ranges.pop("player", PLAYERS)
    return Sweep(ranges).over(entry.sweep), players


def _ranks(steps: Sequence[object], entry: Entry) -> Ranks:
    if steps and entry.mechanic.gives != "label":
        raise InputError(f"it ranks labels, and the result is a {entry.mechanic.gives}")
    given = [it for values in entry.values.values() for it in values if isinstance(it, str)]
    return read_ladder(steps, dict.fromkeys([*entry.mechanic.labels, *given]))


def _asks(given: Mapping[str, Any], entry: Entry) -> Asks:
    _check_keys(given, ["chance", "mean", *Aim._fields])
    if (gives := entry.mechanic.gives) == "several":
        raise InputError("it has several results, and a question is about one")
    if set(given) not in _ASKS[gives]:
        offered = ", or ".join(" with ".join(sorted(form, reverse=True)) for form in _ASKS[gives])
        raise InputError(f"the result is a {gives}, so give {offered}")
    chance, mean = (given.get(key, "") for key in ("chance", "mean"))
    if not (isinstance(chance, str) and isinstance(mean, str)):
        raise InputError('expected words in quotes, as in chance = "to hit"')
    ends = [end for end in Aim._fields if end in given]
    aims = [Aim(**{end: bound}) for end in ends for bound in _bounds(end, given[end], entry)]
    if len(aims) > MAX_AIMS:
        raise InputError(f"it has {len(aims)} bounds, and the limit is {MAX_AIMS}")
    aims = [aim.on_ladder(entry.ranks) for aim in aims] if entry.ranks else aims
    return Asks(_one_line(chance), _one_line(mean), tuple(aims))


def _bounds(end: str, given: object, entry: Entry) -> Sequence[object]:
    if entry.ranks:
        return given if isinstance(given, list | tuple) else [given]
    if entry.mechanic.gives == "label":
        raise InputError("its labels need a ladder, to say which are better")
    if entry.mechanic.has_choices:
        raise InputError(
            "the table is played for the highest mean: to play for a chance, make it the result"
        )
    with about(end):
        bounds = parameters.read_values(given)
    parameters.check_numbers(end, bounds)
    return bounds


def _meanings(given: Mapping[str, object], mechanic: Mechanic) -> dict[str, str]:
    """A name that the text sets may be a column too: as one of several results, or in its plays."""
    trees = nodes((mechanic.statements, mechanic.result))
    names = [*(it.text for it in trees if isinstance(it, Name)), RESULT.name, *mechanic.parameters]
    for name, meaning in given.items():
        if name.lower() not in map(str.lower, names) or not isinstance(meaning, str):
            raise InputError(f"meanings.{name}: expected a parameter or result, and text in quotes")
    return respelled({name: _one_line(str(meaning)) for name, meaning in given.items()}, names)


def _check_keys(given: Iterable[str], known: Collection[str]) -> None:
    if unknown := [key for key in given if key not in known]:
        raise InputError(f"unknown key `{unknown[0]}`: {suggestion(unknown[0], known, 'keys')}")


def _check_parameters(given: Iterable[str], known: Collection[str]) -> None:
    if unknown := [name for name in given if name not in known]:
        raise InputError(f"the text has no parameter called {quoted(unknown[0])}")


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    if any(character < " " for character in line):
        raise InputError(f"{line[:40]!r} has a control character in it")
    return line


def _words_in(text: str) -> set[str]:
    return set("".join(c if c.isalnum() or c == "&" else " " for c in text.casefold()).split())
