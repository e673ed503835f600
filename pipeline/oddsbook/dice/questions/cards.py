"""A strategy card: the plays of one choice, with neighbouring situations that agree merged.

It is a decision tree over the names of a situation, whose equal branches are joined. It says
nothing about a situation that no play can reach, so a rule may cover some of those too.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from oddsbook.dice.outcomes import Faces, Shown

MOST_RUNS = 5  # in a sentence such as "roll up to 20, then hold"


class Span(NamedTuple):
    """The values of a name from `low` to `high`. None leaves an end open."""

    low: Shown | None = None
    high: Shown | None = None

    def __str__(self) -> str:
        low, high = self
        if low is None:
            return "any" if high is None else f"up to {high}"
        if high is None:
            return f"{low} or more"
        return say(low) if low == high else f"{low} to {high}"


class Every(NamedTuple):
    """The play of taking all the dice that show these faces."""

    faces: Faces


class Rule(NamedTuple):
    spans: tuple[Span, ...]  # one for each of the card's names
    play: Shown | Every


class Card(NamedTuple):
    names: tuple[str, ...]  # of those that the play depends on. The last changes fastest
    rules: list[Rule]


def card_of(situation: Mapping[str, Sequence[Any]], best: Sequence[Any]) -> Card:
    """From a column for each name, and one of the best options."""
    names = _in_order(situation, best)
    rows = list(zip(*(situation[name] for name in names), best, strict=True))
    ends = [_ends(situation[name]) for name in names]
    for place in reversed(range(len(names))):
        rows.sort(key=itemgetter(place) if ends[place] else partial(_rank_at, place))
    rules = list(_rules(_tree(rows, 0, ends))) if rows else []
    used = [n for n in range(len(names)) if any(rule.spans[n] != Span() for rule in rules)]
    rules = [Rule(tuple(spans[n] for n in used), play) for spans, play in rules]
    return Card(tuple(names[n] for n in used), rules)


def say(shown: Shown | Every) -> str:
    if isinstance(shown, Every):
        faces, ends = shown.faces, _ends(shown.faces)
        if ends and ends[1] - ends[0] + 1 == len(faces) > 3:
            return f"every die from {Span(*ends)}"
        return f"every {say_list(list(map(str, faces)))}"
    return (", ".join(map(str, shown)) or "none") if isinstance(shown, tuple) else str(shown)


def say_situation(situation: Mapping[str, Shown]) -> str:
    return say_list([f"{name} = {say(value)}" for name, value in situation.items()])


def say_list(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _in_order(situation: Mapping[str, Sequence[Any]], best: Sequence[Any]) -> list[str]:
    """Names with fewer values come first. Last is the one along which the play changes least."""
    sizes = {name: len(set(values)) for name, values in situation.items()}
    names = sorted(
        situation, key=lambda name: (tuple in map(type, situation[name][:1]), sizes[name])
    )
    if not best or not all(_ends(situation[name]) for name in names[-1:]):
        return names
    import numpy as np  # which a plain roll never loads

    columns = {name: np.array(_codes(situation[name])) for name in names}
    plays = np.array(_codes(best))

    def runs(last: str) -> tuple[bool, int, int]:
        """A sort key: is any line too long, how many plays start a line, and how many runs."""
        others = [columns[name] for name in names if name != last]
        order = np.lexsort([columns[last], *others])
        starts = np.arange(len(order)) == 0  # of the lines
        for column in others:
            starts[1:] |= np.diff(column[order]) != 0
        is_new = starts | (np.diff(plays[order], prepend=-1) != 0)
        longest = np.bincount(np.cumsum(starts)[is_new]).max()
        return bool(longest > MOST_RUNS), len(np.unique(plays[order][starts])), int(is_new.sum())

    last = min(reversed(names), key=runs, default="")
    return sorted(names, key=lambda name: name == last)


def _codes(values: Sequence[Any]) -> list[int]:
    codes = {value: n for n, value in enumerate(sorted(set(values), key=_rank))}
    return list(map(codes.__getitem__, values))


def _rank(value: Any) -> tuple[Any, ...]:
    """Numbers come before labels, and fewer dice before more."""
    if isinstance(value, tuple):
        return 2, len(value), tuple(map(_rank, value))
    return isinstance(value, str), value


def _rank_at(place: int, row: tuple[Any, ...]) -> tuple[Any, ...]:
    return _rank(row[place])


def _ends(values: Sequence[Any]) -> tuple[int, int] | None:
    """The lowest and the highest, if they are numbers."""
    return (min(values), max(values)) if set(map(type, values)) == {int} else None


def _tree(rows: list[tuple[Any, ...]], depth: int, ends: Sequence[tuple[int, int] | None]) -> Any:
    """A play, or else a list of branches: each span of the next name, with its own tree."""
    if depth == len(ends):
        return rows[0][-1]
    if depth == len(ends) - 1 and (every := _every(rows)):
        return [(Span(), every)]
    limits, runs = ends[depth], []
    for value, group in groupby(rows, itemgetter(depth)):
        runs.append((value, _tree(list(group), depth + 1, ends)))
    if all(below == runs[0][1] for _, below in runs):
        return [(Span(), runs[0][1])]
    if not limits:
        return [(Span(value, value), below) for value, below in runs]
    branches, (first, _), (last, _) = [], runs[0], runs[-1]
    for below, run in groupby(runs, itemgetter(1)):
        values = [value for value, _ in run]
        low, high = values[0], values[-1]
        # The outer spans are open, except that the lowest value alone is "1" and not "up to 1".
        start = None if low == first and high != limits[0] else low
        stop = None if high == last and low != limits[1] else high
        branches.append((Span(start, stop), below))
    return branches


def _every(rows: list[tuple[Any, ...]]) -> Every | None:
    """If each die of a hand is taken or left by its own face alone."""
    if len(rows) < 3 or not all(isinstance(one, tuple) for one in rows[0][-2:]):
        return None
    faces = {face for *_, taken in rows for face in taken}
    if faces and all(tuple(f for f in hand if f in faces) == taken for *_, hand, taken in rows):
        return Every(tuple(sorted(faces, key=_rank)))
    return None


def _rules(tree: Any, spans: tuple[Span, ...] = ()) -> Iterator[Rule]:
    if not isinstance(tree, list):
        yield Rule(spans, tree)
        return
    for span, below in tree:
        yield from _rules(below, (*spans, span))
