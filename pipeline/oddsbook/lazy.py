"""Lets a package export names that are loaded on first use, so that importing it is instant.

The package lists its names once, as the imports that it shows to type checkers:

    if TYPE_CHECKING:
        from oddsbook.dice.budget import Budget as Budget
    else:
        __getattr__, __dir__ = exports(__name__)

They are read from its source when a name is first wanted, so it must be installed with its source.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any


def exports(package: str) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """A package's `__getattr__` and `__dir__`."""

    def load(name: str) -> object:
        homes = _homes(package)
        if name == "__all__":
            return list(homes)
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        if homes[name] == package:
            return import_module(f"{package}.{name}")
        return getattr(import_module(homes[name]), name)

    return load, lambda: sorted(_homes(package))


@cache
def _homes(package: str) -> dict[str, str]:
    """The module of each name that the package imports as `name as name`."""
    import ast  # only now, as it takes longer than importing the package does

    loader: Any = import_module(package).__loader__
    nodes = ast.walk(ast.parse(loader.get_source(package)))
    imports = (node for node in nodes if isinstance(node, ast.ImportFrom))
    return {name.asname: str(it.module) for it in imports for name in it.names if name.asname}
