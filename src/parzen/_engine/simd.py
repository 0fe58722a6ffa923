"""Eight float64 lanes as one value inside compiled loops.

A cell's eight moments fill one cache line, and these operations update them in a few
instructions. Numba does not vectorise such short rows by itself. LLVM lowers the lanes to
whatever the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from parzen._utils.typedefs import FloatArray

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INT = ir.IntType(32)
_BYTES = ir.IntType(8).as_pointer()


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


_lanes = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Compiled code calls the result without the definition's first argument."""
    return cast("Callable[..., Any]", intrinsic(definition))


def _repeat(builder: Any, scalar: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), scalar, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), _VECTOR.as_pointer())


@_instruction
def repeat(_: Any, scalar: Any) -> Any:
    """The same number in every lane."""
    return _lanes(types.float64), lambda _, builder, __, arguments: _repeat(builder, arguments[0])


@_instruction
def load(_: Any, array: Any, start: Any) -> Any:
    """`array.flat[start : start + 8]` of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments), align=8)

    return _lanes(array, types.intp), emit


@_instruction
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    """Assign to `array.flat[start : start + 8]` of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments), align=8)

    return types.none(array, types.intp, _lanes), emit


@_instruction
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start reading `array.flat[index]` from memory. An index past the end does no harm."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_pointer(context, builder, signature, arguments), _BYTES)
        kind = ir.FunctionType(ir.VoidType(), [_BYTES, _INT, _INT, _INT])
        function = builder.module.declare_intrinsic("llvm.prefetch", [_BYTES], kind)
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # Read data; keep it close.

    return types.none(array, types.intp), emit


@_instruction
def powers(_: Any, scalar: Any) -> Any:
    """1, t, t², ..., t⁷."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        square, one = _repeat(builder, arguments[0]), _VECTOR([1.0] * LANES)
        product = one
        for bit in (1, 2, 4):  # Each lane takes t, t² and t⁴ by the binary digits of its number.
            chosen = ir.VectorType(ir.IntType(1), LANES)([int(k & bit > 0) for k in range(LANES)])
            product = builder.fmul(product, builder.select(chosen, square, one), flags=["contract"])
            square = builder.fmul(square, square)
        return product

    return _lanes(types.float64), emit


@_instruction
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for bit in (4, 2, 1):
            partners = ir.VectorType(_INT, LANES)([k ^ bit for k in range(LANES)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, partners))
        return builder.extract_element(sums, _INT(0))

    return types.float64(_lanes), emit


@_instruction
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit."""
    no = ir.IntType(1)(0)
    return types.uint64(types.uint64), lambda _, builder, __, given: builder.cttz(given[0], no)


def aligned_zeros(rows: int, columns: int) -> FloatArray:
    """A table that starts on a cache line. A load that straddles two takes twice as long."""
    spare = np.zeros(rows * columns + LANES)
    start = -spare.__array_interface__["data"][0] % 64 // 8
    return spare[start : start + rows * columns].reshape(rows, columns)


def _define(operation: Any, instruction: str) -> None:
    """Give lanes an arithmetic operator, with lanes or a float on its right."""

    def result_type(left: Any, right: Any) -> Any:
        return _lanes if left == _lanes and right in (_lanes, types.float64) else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = arguments
        right = right if signature.args[1] == _lanes else _repeat(builder, right)
        return getattr(builder, instruction)(left, right, flags=["contract"])

    type_callable(operation)(lambda _: result_type)
    lower_builtin(operation, _Lanes, types.Any)(emit)


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
