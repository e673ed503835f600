"""How numba compiles the kernels, and keeps them from one run to the next."""

import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from inspect import getsource
from typing import Any, TypeVar

from numba import njit
from numba.core import event

from oddsbook.buttonmen.decimal import fixed_point, lanes

F = TypeVar("F", bound=Callable[..., object])

_INLINED_SOURCE = getsource(lanes) + getsource(fixed_point)
_NOT_KEPT = (
    "The compiled solver cannot be kept for next time: "
    "set NUMBA_CACHE_DIR to a folder that can be written."
)

inlined = njit(forceinline=True, error_model="numpy")


def kernel(*argument_types: Any) -> Callable[[F], F]:
    """Compile a function that Python calls. Stating the types gets all of them done in one run."""

    def compile_or_load(function: F) -> Any:
        # numba's cache notices changes only to a function's own file, but its name is in the key.
        function.__qualname__ += f"_{zlib.crc32(_INLINED_SOURCE.encode()):08x}"
        jit = partial(njit, argument_types, nogil=True, error_model="numpy")
        # A cache only saves time, so no fault in it may cost the answer.
        with event.install_listener("numba:compile", _Announcer()):
            with suppress(Exception):  # unpickling a damaged file can raise nearly anything
                return jit(cache=True)(function)
            with suppress(OSError, RuntimeError):  # a full disk, or no folder that can be written
                njit(cache=True)(function).recompile()  # which empties the cache's index
                return jit(cache=True)(function)
            _say_once(_NOT_KEPT)
            return jit()(function)

    return compile_or_load


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        _say_once("Compiling the decimal solver, which takes a few seconds.")

    def on_end(self, ended: Any) -> None:
        pass


@cache
def _say_once(line: str) -> None:
    logging.getLogger(__package__).warning(line)
