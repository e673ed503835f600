"""The values of a mechanic's parameters: how they are read, combined and checked."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, product
from math import prod
from typing import Any, NamedTuple, TypeVar

from oddsbook.arguments import from_numpy, shown
from oddsbook.dice.notation.tree import Comparison, Label, Mechanic, Name, Product, Sum, nodes
from oddsbook.errors import InputError, WrongTypeError, about, quoted

T = TypeVar("T")

Value = int | str  # a whole number, or a label
Values = Mapping[str, Value]  # one for each parameter
Ranges = Mapping[str, Sequence[Value]]  # all those of each parameter

MAX_COMBINATIONS = 100_000
MAX_VALUE = 2**31 - 1  # which a table's INTEGER holds

_NUMBER = r"([+-]?[0-9]{1,30})"
_NUMBERS = re.compile(rf"{_NUMBER}(?:\s*\.\.\s*{_NUMBER}(?:\s+by\s+{_NUMBER})?)?", re.IGNORECASE)
_FROM_TO = re.compile(r"^([+-]?[0-9]+)\s+to\s+(?=[+-]?[0-9]+(?:\s+by\s+[0-9]+)?$)", re.IGNORECASE)
_ITEM = re.compile(r'(?:"[^"]*"|[^,])+')  # a label in quotes may have commas
_WORDS = re.compile(r"[A-Za-z]\w*( \w+)*")
_THOUSANDS = re.compile(r"[0-9],0[0-9]{2}\b")
_HOW = "write a whole number, a list such as 3,5,7, or a range such as 10..20 or 10..100 by 10"


class Axis(NamedTuple):
    """Something that tells the cases of a grid apart."""

    name: str
    values: Sequence[Any]


@dataclass(frozen=True)
class Sweep:
    """Each of the listed `cases`, with every combination of the other parameters' values."""

    ranges: Ranges = field(default_factory=dict)  # of every parameter, in the columns' order
    cases: Sequence[Values] = ()  # all of which name the same parameters

    @property
    def rows(self) -> list[Values]:
        """The last parameter changes fastest."""
        self.check_size()
        factors, in_order = self._factors(), dict.fromkeys(self.ranges, 0)
        names = list(chain(*factors))
        each = (zip(names, sum(parts, ()), strict=True) for parts in product(*factors.values()))
        return [in_order | dict(pairs) for pairs in each]

    @property
    def axes(self) -> list[Axis]:
        """What varies, slowest first. Listed cases are one axis, such as "dice, sides"."""
        return [
            Axis(", ".join(names), [", ".join(map(str, it)) if it[1:] else it[0] for it in values])
            for names, values in self._factors().items()
            if len(values) > 1
        ]

    @property
    def fixed(self) -> Values:
        return {name: values[0] for name, values in self.ranges.items() if len(values) == 1}

    @property
    def labelled(self) -> set[str]:
        """The parameters whose values are labels, in lower case."""
        return {name.lower() for name, values in self.ranges.items() if isinstance(values[0], str)}

    def titled(self, title: str) -> str:
        """A title, and under it the values that all the cases share."""
        return f"{title}\nWith {say_values(self.fixed)}".strip() if self.fixed else title

    def check_size(self) -> None:
        _check_count(prod(map(len, self._factors().values())))

    def spelled_as(self, parameters: Collection[str]) -> "Sweep":
        cases = [respelled(case, parameters) for case in self.cases]
        return Sweep(respelled(self.ranges, parameters), cases)

    def over(self, table: "Sweep") -> "Sweep":
        """These values, and a table's for the parameters that are left out.

        A given value selects the table's listed cases that have it. If none has it, it replaces
        that parameter's value in all of them.
        """
        if not table.cases or table.cases[0].keys() <= self.ranges.keys():
            return Sweep({**table.ranges, **self.ranges}, self.cases)
        joined = {*table.cases[0], *(self.cases[0] if self.cases else ())}
        asked = Sweep({n: some for n, some in self.ranges.items() if n in joined}, self.cases).rows
        _check_count(len(asked) * len(table.cases))
        listed = _of_cases(
            [{**case, **row} for row in asked for case in agreeing(table.cases, row) or table.cases]
        )
        return Sweep({**table.ranges, **self.ranges, **listed.ranges}, listed.cases)

    def _factors(self) -> dict[tuple[str, ...], list[tuple[Value, ...]]]:
        """The parameters that vary together, and their values."""
        listed = [name for name in self.ranges if self.cases and name in self.cases[0]]
        together = tuple(name for name in listed if len(self.ranges[name]) > 1)
        factors: dict[tuple[str, ...], list[tuple[Value, ...]]] = {}
        for name, values in self.ranges.items():
            if name not in together:
                factors[name,] = [(value,) for value in values]
            elif name == together[0]:
                factors[together] = [tuple(case[n] for n in together) for case in self.cases]
        return factors


def read_sweep(
    ranges: Mapping[str, object],
    cases: Sequence[Mapping[str, object]] = (),
    labelled: Collection[str] = (),
) -> Sweep:
    """With each name in lower case. The parameters of the cases come first."""
    rows: list[Values] = []
    for number, case in enumerate(cases, start=1):
        with about(f"case {number}"):
            own = read_ranges(case, labelled)
            if not own or (rows and own.keys() != rows[0].keys()):
                raise InputError("every case gives values to the same parameters")
            rows += Sweep(own).rows
            _check_count(len(rows))
    listed, others = _of_cases(rows), read_ranges(ranges, labelled)
    if twice := [name for name in others if name in listed.ranges]:
        raise InputError(f"{twice[0]} has values in the cases, and so it takes no others")
    return Sweep({**listed.ranges, **others}, listed.cases)


def read_ranges(given: Mapping[str, object], labelled: Collection[str] = ()) -> Ranges:
    """The values of each parameter, under its name in lower case."""
    ranges: dict[str, Sequence[Value]] = {}
    for typed, values in given.items():
        if (name := typed.strip().lower()) in ranges:
            raise InputError(f"{name} is given twice, as case does not matter")
        with about(name if name.isidentifier() else quoted(name), "values", name):
            ranges[name] = read_values(values, as_labels=name in labelled)
    return ranges


def read_values(given: object, as_labels: bool = False) -> tuple[Value, ...]:
    """From a number, a list, or text such as "1..3, 10", "1 to 3" or "normal, advantage".

    A value that is given twice is kept once. With `as_labels`, 2 means the label "2".
    """
    given = from_numpy(given)
    if isinstance(given, str):
        given = [_FROM_TO.sub(r"\1..", item) for item in items_of(given)]
    if isinstance(given, bytes | Mapping) or not isinstance(given, Iterable):
        given = [given]
    values = list(islice(chain.from_iterable(map(_values_in, given)), MAX_COMBINATIONS + 1))
    if not 1 <= len(values) <= MAX_COMBINATIONS:
        raise InputError(f"a parameter has 1 to {MAX_COMBINATIONS:,} values")
    if as_labels:
        values = list(map(str, values))
    if len(set(map(type, values))) > 1:
        label = next(value for value in values if isinstance(value, str))
        raise InputError(
            f"{quoted(label)} is among numbers: {_HOW}; if all are labels, put those that look "
            """like numbers in double quotes, as in '"1", "2", boss'"""
        )
    if any(isinstance(value, int) and abs(value) > MAX_VALUE for value in values):
        raise InputError(f"a value is from {-MAX_VALUE:,} to {MAX_VALUE:,}")
    if isinstance(given, set | frozenset):
        values.sort()
    return tuple(dict.fromkeys(values))


def check_numbers(name: str, values: Sequence[Value]) -> None:
    if isinstance(values[0], str):
        raise InputError(f"{name}: {quoted(values[0])} is not a number: {_HOW}")


def check_values(
    name: str,
    values: Sequence[Value],
    mechanics: Sequence[Mechanic],
    in_table: Sequence[Value] = (),
) -> None:
    """Check a parameter's values against those of a table, or else the labels in the text.

    A value that the text never writes takes every `else`. That is how `mode=normal` works, and it
    would also let a typo, such as `mode=adv`, give the answer to another question.
    """
    if in_table and isinstance(in_table[0], str):
        if unknown := [value for value in values if value not in in_table]:
            raise InputError(f"{name} is one of {spell_values(in_table)}, not {unknown[0]!r}")
        return
    written = [] if in_table else [label for mechanic in mechanics for label in mechanic.labels]
    every = list(nodes(tuple(mechanics))) if written else []
    uses, compared = _uses(name, every), compared_labels(name, every)
    if not written or 0 < uses == _uses(name, _arithmetic_operands(every)):
        check_numbers(name, values)
        return
    has_other_uses = uses > len(compared)
    if isinstance(values[0], int):
        if compared and (not has_other_uses or any(str(value) in compared for value in values)):
            raise InputError(
                f"{name} is compared with labels, which no number equals: "
                f"give it labels, as in {spell_values([*dict.fromkeys(compared)])}"
            )
        return
    known = written if has_other_uses else compared
    others = {label.lower(): label for label in known if label not in values}
    for value in map(str, values):
        if value not in known and (meant := _near_miss(value.lower(), others)):
            raise InputError(
                f"{name}: {quoted(value)} is not in the text: did you mean {others[meant]}? "
                "If not, ask for both"
            )


def compared_labels(name: str, trees: Iterable[object]) -> list[str]:
    """The label in each of these trees that compares this parameter with one."""
    pairs = [(it.left, it.right) for it in trees if isinstance(it, Comparison)]
    return [it.text for pair in pairs if _uses(name, pair) for it in pair if isinstance(it, Label)]


def respelled(named: Mapping[str, T], spellings: Iterable[str]) -> dict[str, T]:
    """With each name in its case among the `spellings`, or else in lower case."""
    spelled = {name.lower(): name for name in spellings}
    return {spelled.get(name.lower(), name.lower()): value for name, value in named.items()}


def agreeing(cases: Sequence[Values], row: Values) -> list[Values]:
    """The cases that differ from the row in no parameter that both have."""
    return [it for it in cases if all(it.get(name, value) == value for name, value in row.items())]


def spell_values(values: Sequence[Value]) -> str:
    """As `read_values` reads them: "1..4", "4..12 by 2", "1, 2, 5" or "normal, advantage"."""
    first, last = values[0], values[-1]
    if len(values) > 3 and isinstance(first, int) and isinstance(last, int):
        step = (last - first) // (len(values) - 1)
        if step > 0 and tuple(values) == tuple(range(first, last + 1, step)):
            return f"{first}..{last}" + (f" by {step}" if step > 1 else "")
    return ", ".join(map(spell_value, values))


def say_values(values: Values) -> str:
    return ", ".join(f"{name} = {spell_value(value)}" for name, value in values.items())


def spell_value(value: object) -> str:
    is_plain = not isinstance(value, str) or _WORDS.fullmatch(value)
    return str(value) if is_plain else f'"{value}"'


def items_of(text: str) -> list[str]:
    if '"' not in text and _THOUSANDS.search(text):
        raise InputError(f"in {quoted(text)}, a comma separates values: write 1000 for 1,000")
    return [item.strip() for item in _ITEM.findall(text) if item.strip()]


def _values_in(item: object) -> Iterator[Value]:
    item = from_numpy(item)
    if isinstance(item, int):
        return iter([int(item)])  # True is 1, as a condition is
    if not isinstance(item, str):
        raise WrongTypeError(f"a value is a whole number or a label, not {shown(item)}")
    if numbers := _NUMBERS.fullmatch(item.strip()):
        first, last, step = int(numbers[1]), int(numbers[2] or numbers[1]), int(numbers[3] or 1)
        if first > last or step < 1:
            raise InputError(f"{quoted(item)} has no values: a range goes upwards")
        return iter(range(first, last + 1, step))
    label = item[1:-1] if item.startswith('"') and item.endswith('"') else item
    if label == item and not any(map(str.isalpha, item)):
        as_label = """a label with no letter needs double quotes of its own, as in '"1-3"'"""
        raise InputError(f"{quoted(item)} is not a value: {_HOW}; {as_label}")
    if not label or not label.isprintable() or '"' in label:
        raise InputError(f"{quoted(item)} is not a label, which is printable text with no quotes")
    return iter([label])


def _of_cases(cases: Sequence[Values]) -> Sweep:
    distinct = list({frozenset(case.items()): case for case in cases}.values())
    names = cases[0] if cases else ()
    ranges = {name: tuple(dict.fromkeys(case[name] for case in cases)) for name in names}
    for name, values in ranges.items():
        if len(set(map(type, values))) > 1:
            raise InputError(f"{name} is a number in one case, and a label in another")
    return Sweep(ranges, distinct)


def _check_count(count: int) -> None:
    if count > MAX_COMBINATIONS:
        raise InputError(
            f"there are {count:,} combinations of values, and the limit is {MAX_COMBINATIONS:,}"
        )


def _uses(name: str, trees: Iterable[object]) -> int:
    return sum(isinstance(tree, Name) and tree.text.lower() == name.lower() for tree in trees)


def _arithmetic_operands(trees: Iterable[object]) -> Iterator[object]:
    for tree in trees:
        if isinstance(tree, Sum | Product):
            yield from (operand for _, operand in tree[0])
        elif isinstance(tree, Comparison) and tree.comparison not in ("=", "!="):
            yield from (tree.left, tree.right)


def _near_miss(typed: str, labels: Collection[str]) -> str | None:
    """A label of which this is a misspelling, or the start."""
    from difflib import get_close_matches  # only an unwritten label should pay for loading it

    close = get_close_matches(typed, labels, n=1, cutoff=0.8)
    return next(iter(close or (label for label in labels if label.startswith(typed))), None)
