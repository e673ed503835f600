"""Runs a loop over arrays, compiled by numba where that repays its loading, and otherwise as it is.

A kernel is plain Python that only indexes its arrays. So it also runs in a browser, on memoryviews.
"""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

# Python makes about this many passes of a loop over edges while numba loads, in half a second.
WORTH_COMPILING = 1_000_000
_WORTH_CALLING = 2_000  # once it has loaded


_compiled: dict[Callable[..., Any], Callable[..., Any]] = {}


def is_compiled(passes: float) -> bool:
    return passes > (_WORTH_CALLING if _compiled else WORTH_COMPILING) and bool(find_spec("numba"))


def run(kernel: Callable[..., T], passes: float, *arguments: Any) -> T:
    """The kernel may write to its arrays. It makes about so many passes of its inner loop."""
    if is_compiled(passes):
        if kernel not in _compiled:
            import numba

            _compiled[kernel] = numba.njit(cache=True)(kernel)
        result: T = _compiled[kernel](*arguments)
        return result
    return kernel(*[one.data if isinstance(one, np.ndarray) else one for one in arguments])
