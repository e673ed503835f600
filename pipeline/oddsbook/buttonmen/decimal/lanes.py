"""Arithmetic on LANES numbers at once, for the kernels.

numba turns only long, simple loops into the processor's vector instructions. These few operations
ask LLVM for them outright, and LLVM picks the widest that the machine has. Each is a function that
writes instructions with LLVM's builder, `b`. A kernel calls it without that first argument.
"""

from collections.abc import Callable
from functools import wraps
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model
from numba.types import int32, int64, none

from oddsbook.buttonmen.decimal.fixed_point import BITS, LANES, ONE

QUAD = 4  # numbers in the narrowest vector register
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        self.ir = ir.VectorType(ir.IntType(bits), LANES)
        super().__init__(f"lanes{bits}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        super().__init__(manager, vector, vector.ir)


_VALUES, _TOTALS = _VectorType(32), _VectorType(64)
_ARRAY = types.Any  # an array or a pointer, of which an operation gets the first address


def _operation(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a numba intrinsic of a function that writes its instructions."""

    def define(write: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, called: Any, arguments: Any) -> Any:
            plain = [
                context.make_array(kind)(context, builder, argument).data
                if isinstance(kind, types.Array)
                else argument
                for kind, argument in zip(called.args, arguments, strict=True)
            ]
            return write(builder, *plain)

        @wraps(write)
        def typed(_: Any, *given: Any) -> Any:
            pairs = zip(signature.args, given, strict=True)
            kinds = [kind if stated is _ARRAY else stated for stated, kind in pairs]
            return signature.return_type(*kinds), generate

        return intrinsic(typed)

    return define


def _address(b: Any, rows: Any, row: Any, lane: int = 0, width: int = LANES) -> Any:
    offset = b.add(b.mul(row, _INT64(LANES)), _INT64(lane))
    return b.bitcast(b.gep(rows, [offset]), ir.VectorType(_INT32, width).as_pointer())


def _shuffled(b: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return b.shuffle_vector(first, second, ir.VectorType(_INT32, len(picks))(picks))


def _repeated(b: Any, number: Any) -> Any:
    single = b.insert_element(ir.VectorType(number.type, LANES)(ir.Undefined), number, _INT32(0))
    return _shuffled(b, single, single, [0] * LANES)


def _larger(b: Any, first: Any, second: Any) -> Any:
    return b.select(b.icmp_signed(">", first, second), first, second)


_binary = _operation(_VALUES(_VALUES, _VALUES))

in_every_lane = _operation(_VALUES(int32))(_repeated)
larger = _binary(_larger)
smaller = _binary(lambda b, x, y: b.select(b.icmp_signed("<", x, y), x, y))
for_the_other_side = _operation(_VALUES(_VALUES))(lambda b, x: b.sub(_VALUES.ir([ONE] * LANES), x))
# It starts at half of what it will be divided by, so that the mean goes to the nearest.
empty_total = _operation(_TOTALS())(lambda b: _TOTALS.ir([ONE // 2] * LANES))


@_operation(types.CPointer(int32)(int64))
def table_at(b: Any, address: Any) -> Any:
    """The 32-bit numbers from an address on."""
    return b.inttoptr(address, _INT32.as_pointer())


@_operation(_VALUES(_ARRAY, int64))
def load(b: Any, rows: Any, row: Any) -> Any:
    return b.load(_address(b, rows, row), align=4)


@_operation(none(_ARRAY, int64, _VALUES))
def store(b: Any, rows: Any, row: Any, values: Any) -> None:
    b.store(values, _address(b, rows, row), align=4)


@_operation(_TOTALS(_TOTALS, int32, _VALUES))
def add_weighted(b: Any, total: Any, weight: Any, values: Any) -> Any:
    factors = [b.zext(each, _TOTALS.ir) for each in (_repeated(b, weight), values)]
    return b.add(total, b.mul(*factors))


@_operation(_VALUES(_TOTALS))
def rounded(b: Any, total: Any) -> Any:
    return b.trunc(b.lshr(total, _TOTALS.ir([BITS] * LANES)), _VALUES.ir)


def _prefetch(b: Any, rows: Any, row: Any, locality: int) -> None:
    """Start to bring a row into the cache. A row that does not exist does no harm."""
    address = b.bitcast(_address(b, rows, row), rows.type)
    arguments = [address, _INT32(0), _INT32(locality), _INT32(1)]  # 0 to read, and 1 for data
    kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    b.call(b.module.declare_intrinsic("llvm.prefetch", [rows.type], kind), arguments)


# Into the cache's first level, or its second.
prefetch = _operation(none(_ARRAY, int64))(lambda b, rows, row: _prefetch(b, rows, row, 3))
prefetch_far = _operation(none(_ARRAY, int64))(lambda b, rows, row: _prefetch(b, rows, row, 2))


@_operation(none(_ARRAY, _ARRAY, _ARRAY, _ARRAY))
def raise_to_columns(b: Any, rows: Any, places: Any, matrix: Any, picks: Any) -> None:
    """`rows[places] = maximum(rows[places], matrix[picks].T)`, as in numpy."""
    sources, targets = (
        [b.sext(b.load(b.gep(listed, [_INT64(lane)])), _INT64) for lane in range(LANES)]
        for listed in (picks, places)
    )
    for column, lane in product(range(0, LANES, QUAD), repeat=2):
        corners = [_address(b, matrix, row, column, QUAD) for row in sources[lane : lane + QUAD]]
        square = [b.load(address, align=4) for address in corners]
        for _ in range(2):  # two perfect shuffles of the rows of a 4 by 4 matrix transpose it
            pairs = (square[0], square[2]), (square[1], square[3])
            halves = [0, 4, 1, 5], [2, 6, 3, 7]
            square = [_shuffled(b, *pair, half) for pair in pairs for half in halves]
        for row, values in zip(targets[column:], square, strict=False):
            address = _address(b, rows, row, lane, QUAD)
            b.store(_larger(b, b.load(address, align=4), values), address, align=4)
