"""Matches the values that are supplied with the parameters of a mechanic."""

import re
from collections.abc import Collection

from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.tree import FUNCTIONS, Mechanic, PlacedError, nodes
from oddsbook.errors import InputError, quoted, suggestion

_OR_A_PARAMETER = "if it is a parameter, give it a value"
_DICE_OF_A_NAME = re.compile(r"(\w+?)(d[0-9]+)", re.IGNORECASE)


class MissingValueError(PlacedError):
    """About the first of the parameters that are `missing` a value."""

    missing: tuple[str, ...] = ()
    may_be_a_slip = False  # as it is nearly a name that is set, or looks like dice


def fit_values(mechanic: Mechanic, given: Collection[str]) -> None:
    """Refuse a parameter that is not `given` a value, and a value that the text does not use."""
    parameters = {name.lower(): name for name in mechanic.parameters}
    fitted = [parameters.get(name.lower(), name) for name in given]
    if len(set(fitted)) < len(fitted):
        raise InputError("a parameter has two values, as case does not matter in its name")
    unused = [name for name in fitted if name not in mechanic.parameters]
    if missing := tuple(name for name in mechanic.parameters if name not in fitted):
        names = (node for node in nodes(mechanic) if isinstance(node, t.Name))
        first = next(name for name in names if name.text == missing[0])
        if why := _no_parameter(first, mechanic):
            raise PlacedError(why, first.place)
        hint = _likely_meaning(first.text, [*FUNCTIONS, *set_names(mechanic)], unused)
        error = MissingValueError(f"{first.text} is never set, and has no value{hint}", first.place)
        error.missing = missing
        error.may_be_a_slip = bool(_likely_meaning(first.text, set_names(mechanic), unused))
        raise error
    for name in unused:
        if name.lower() in (known.lower() for known in set_names(mechanic)):
            raise InputError(f"the text sets {name} itself, so it takes no value for it")
        hint = suggestion(name, mechanic.parameters, "parameters") if parameters else "it has none"
        raise InputError(f"the text has no parameter called {quoted(name)}; {hint}")


def _no_parameter(name: t.Name, mechanic: Mechanic) -> str:
    """Why a name without a value may not be meant as a parameter at all, if it may not."""
    for node in nodes((mechanic.statements, mechanic.result)):
        if isinstance(node, t.Definition) and node.name == name.text:
            return f"{name.text} is a sub-rule: call it as in {name.text}()"
        if isinstance(node, t.Face) and node[:2] == (name, None):  # as in draw(8, {tomb: 4})
            why = f'{name.text} is never set, and a label needs quotes, as in "{name.text}"'
            return f"{why}; {_OR_A_PARAMETER}"
        if isinstance(node, t.SymbolDice) and (symbol := name.text.lower()) in node.faces[0]:
            why = f'{name.text} is never set, and a symbol is counted as in count(p, "{symbol}")'
            return f"{why}; {_OR_A_PARAMETER}"
    return ""


def _likely_meaning(name: str, known: list[str], unused: list[str]) -> str:
    from difflib import get_close_matches  # only a refusal should pay for loading it

    if dice := _DICE_OF_A_NAME.fullmatch(name):
        return f"; a number of dice goes in brackets, as in ({dice[1]}){dice[2]}"
    by_lower_case = {other.lower(): other for other in [*known, *unused]}
    close = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.65)
    if not close:
        return ""
    if (nearest := by_lower_case[close[0]]) in unused:  # then either may be the slip
        return f"; a value was given for {nearest}"
    return f"; did you mean {nearest}?"


def set_names(mechanic: Mechanic) -> list[str]:
    setting = t.Assignment, t.Choose, t.Pick, t.For
    return [node.name for node in nodes(mechanic.statements) if isinstance(node, setting)]
