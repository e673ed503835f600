"""Arithmetic on LANES numbers at once, for the kernels.

numba turns only long, simple loops into the processor's vector instructions. These few operations
ask LLVM for them outright, and LLVM picks the widest that the machine has. An intrinsic takes the
types of its arguments, and returns its signature with a function that writes its instructions.

numba checks only kernels.py for changes: after editing this file, touch that one.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from oddsbook.buttonmen.rounds.fixed_point import BITS, LANES, ONE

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


def _writing(signature: Any, write: Callable[..., Any]) -> Any:
    """`write` gets LLVM's builder, and then the arguments, with arrays as their first addresses."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        plain = [
            context.make_array(kind)(context, builder, argument).data
            if isinstance(kind, types.Array)
            else argument
            for kind, argument in zip(signature.args, arguments, strict=True)
        ]
        return write(builder, *plain)

    return signature, generate


def _address(builder: Any, start: Any, row: Any, lane: Any = None, width: int = LANES) -> Any:
    offset = builder.add(builder.mul(row, _INT64(LANES)), lane or _INT64(0))
    return builder.bitcast(builder.gep(start, [offset]), ir.VectorType(_INT32, width).as_pointer())


def _shuffled(builder: Any, first: Any, second: Any, picks: range | list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT32, len(picks))(list(picks)))


def _repeated(builder: Any, number: Any) -> Any:
    single = builder.insert_element(_VALUES.ir(ir.Undefined), number, _INT32(0))
    return _shuffled(builder, single, single, [0] * LANES)


@intrinsic
def table_at(_: Any, address: Any) -> Any:
    """The 32-bit numbers from an address on."""
    pointer = types.CPointer(types.int32)
    return _writing(pointer(types.int64), lambda b, at: b.inttoptr(at, _INT32.as_pointer()))


@intrinsic
def load(_: Any, rows: Any, row: Any) -> Any:
    signature = _VALUES(rows, types.int64)
    return _writing(signature, lambda b, start, at: b.load(_address(b, start, at), align=4))


@intrinsic
def store(_: Any, rows: Any, row: Any, values: Any) -> Any:
    def write(builder: Any, start: Any, row: Any, values: Any) -> None:
        builder.store(values, _address(builder, start, row), align=4)

    return _writing(types.none(rows, types.int64, _VALUES), write)


@intrinsic
def in_every_lane(_: Any, number: Any) -> Any:
    return _writing(_VALUES(types.int32), _repeated)


@intrinsic
def larger(_: Any, first: Any, second: Any) -> Any:
    signature = _VALUES(_VALUES, _VALUES)
    return _writing(signature, lambda b, x, y: b.select(b.icmp_signed(">", x, y), x, y))


@intrinsic
def smaller(_: Any, first: Any, second: Any) -> Any:
    signature = _VALUES(_VALUES, _VALUES)
    return _writing(signature, lambda b, x, y: b.select(b.icmp_signed("<", x, y), x, y))


@intrinsic
def for_the_other_side(_: Any, values: Any) -> Any:
    return _writing(_VALUES(_VALUES), lambda b, x: b.sub(_VALUES.ir([ONE] * LANES), x))


@intrinsic
def empty_total(_: Any) -> Any:
    """It starts at half a unit, so that `rounded` goes to the nearest."""
    return _writing(_TOTALS(), lambda b: _TOTALS.ir([ONE // 2] * LANES))


@intrinsic
def add_weighted(_: Any, total: Any, weight: Any, values: Any) -> Any:
    def write(builder: Any, total: Any, weight: Any, values: Any) -> Any:
        factors = [builder.sext(each, _TOTALS.ir) for each in (_repeated(builder, weight), values)]
        return builder.add(total, builder.mul(*factors))

    return _writing(_TOTALS(_TOTALS, types.int32, _VALUES), write)


@intrinsic
def rounded(_: Any, total: Any) -> Any:
    shift = _TOTALS.ir([BITS] * LANES)
    return _writing(_VALUES(_TOTALS), lambda b, x: b.trunc(b.lshr(x, shift), _VALUES.ir))


@intrinsic
def transposed(_: Any, rows: Any, picks: Any, which: Any, first: Any) -> Any:
    """QUAD columns from `first` on, of the matrix whose rows are `rows[picks[which]]`."""

    def write(builder: Any, start: Any, picks: Any, which: Any, first: Any) -> Any:
        pieces = []
        for lane in range(LANES):
            pick = builder.bitcast(_address(builder, picks, which, _INT64(lane)), picks.type)
            row = builder.sext(builder.load(pick), _INT64)
            pieces.append(builder.load(_address(builder, start, row, first, QUAD), align=4))
        while len(pieces) > 2:  # join them end to end
            both = range(2 * pieces[0].type.count)
            pairs = zip(pieces[::2], pieces[1::2], strict=True)
            pieces = [_shuffled(builder, left, right, both) for left, right in pairs]
        columns = ir.ArrayType(_VALUES.ir, QUAD)(ir.Undefined)
        for column in range(QUAD):
            values = _shuffled(builder, pieces[0], pieces[1], range(column, QUAD * LANES, QUAD))
            columns = builder.insert_value(columns, values, column)
        return columns

    return _writing(types.UniTuple(_VALUES, QUAD)(rows, picks, types.int64, types.int64), write)
