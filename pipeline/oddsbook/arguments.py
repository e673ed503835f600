"""Refuses an argument of the wrong type, going by the annotations that it already has.

Text is never taken for a list, nor True for a number, nor "False" for a yes. numpy's numbers and
arrays become Python's, which cannot wrap round. A `Decimal`, which is how DuckDB gives a long
integer, becomes an exact number, and a generator becomes a list.
"""

import reprlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from decimal import Decimal
from fractions import Fraction
from functools import cache, wraps
from inspect import getfullargspec
from numbers import Real
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

from oddsbook.errors import WrongTypeError

P = ParamSpec("P")
T = TypeVar("T")

_IN_WORDS: dict[object, str] = {
    NoneType: "None",
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "text",
    PathLike: "a path",
    Callable: "a function",
    **dict.fromkeys([Mapping, dict], "a dictionary"),
    **dict.fromkeys([Iterable, Collection, Sequence, list], "a list"),
}

_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """Check the arguments of each call to a public function."""
    parameters = getfullargspec(function)

    @wraps(function)
    def checking(*args: Any, **kwargs: Any) -> T:
        hints = _hints(function)
        names = parameters.args + [parameters.varargs or ""] * len(args)
        return function(
            *[expect(n, value, hints.get(n, Any)) for n, value in zip(names, args, strict=False)],
            **{n: expect(n, value, hints.get(n, Any)) for n, value in kwargs.items()},
        )

    return checking


def check_fields(instance: Any, **wider: object) -> None:
    """Check a dataclass, first thing in its `__post_init__`.

    `wider` has the types of any fields that may be given in more forms than they are kept in.
    """
    hints = _hints(type(instance)) | wider
    for name in (field.name for field in fields(instance) if field.init):
        object.__setattr__(instance, name, expect(name, getattr(instance, name), hints[name]))


def expect(name: str, value: T, hint: object) -> T:
    """The value, converted if need be, if it is of this type."""
    if _fits(value, hint):
        return value
    given: Any = value
    if isinstance(given, Decimal) and given.is_finite():
        given = int(given) if given == int(given) else Fraction(given)
    elif isinstance(given, Iterator) and _fits([], hint):
        given = list(given)
    converted: T = from_numpy(given)
    if not _fits(converted, hint):
        raise WrongTypeError(f"{name} is {_in_words(hint)}, not {shown(value)}")
    return converted


def from_numpy(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(from_numpy, value))
    if type(value) is dict:
        return {from_numpy(key): from_numpy(item) for key, item in value.items()}
    return value.tolist() if hasattr(value, "tolist") else value


def shown(value: object) -> str:
    """A wrong value as a message shows it."""
    kind = next(kind for kind in type(value).__mro__ if not kind.__name__.startswith("_"))
    if kind.__module__ != "builtins" or isinstance(value, Iterator):
        return _with_article(kind.__name__)
    return "a function" if callable(value) else " ".join(reprlib.repr(value).split())


def _taken_apart(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """A type and its arguments. Our protocols, such as `Track`, all describe functions."""
    kind = Callable if getattr(hint, "_is_protocol", False) else get_origin(hint) or hint
    return UnionType if kind is Union else kind, get_args(hint)


def _fits(value: Any, hint: Any) -> bool:
    if hint is float:
        is_number = isinstance(value, int | float | Real) and value == value  # as nan is not
        return is_number and not isinstance(value, bool) and not hasattr(value, "dtype")
    # The usual case, without the cost of taking the hint apart. A float may yet be nan.
    classes = hint.__args__ if type(hint) is UnionType else (hint,)
    if hint is Any or (type(value) in classes and type(value) is not float):
        return True
    kind, parts = _taken_apart(hint)
    if kind is UnionType:
        return any(_fits(value, part) for part in parts)
    if kind is Literal:
        return isinstance(value, str | int) and value in parts
    if not isinstance(kind, type):
        return True  # a type variable
    if not isinstance(value, kind) or (kind is int and isinstance(value, bool)):
        return False
    return _items_fit(value, kind, parts)


def _items_fit(value: Any, kind: type, parts: tuple[Any, ...]) -> bool:
    if kind in (Mapping, dict) and parts:
        return all(_fits(key, parts[0]) and _fits(item, parts[1]) for key, item in value.items())
    if kind is tuple and parts and parts[-1] is not ...:
        return len(value) == len(parts) and all(map(_fits, value, parts))
    if kind in (Iterable, Collection, Sequence, list, tuple, set, frozenset):
        # An iterator would be used up by looking, and a range may be too long to go through.
        items = value[:1] if isinstance(value, range) else value
        items = items if parts and isinstance(items, Collection) else ()
        return not isinstance(value, str | bytes) and all(_fits(item, parts[0]) for item in items)
    return True


def _in_words(hint: Any) -> str:
    kind, parts = _taken_apart(hint)
    if kind in (UnionType, Literal):
        return " or ".join(dict.fromkeys(map(repr if kind is Literal else _in_words, parts)))
    words = _IN_WORDS.get(kind) or _with_article(kind.__name__)
    if words in ("a list", "a dictionary") and parts and parts[-1] not in (Any, object):
        return f"{words} (each item {_in_words(parts[-1])})"
    return words


def _with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'AEIOUaeiou' else 'a'} {noun}"
