"""Eight float64 lanes as one value inside compiled loops.

A cell's eight moments fill one cache line, and these operations update them in a few
instructions. Numba does not vectorise such short rows by itself. LLVM lowers the lanes to
whatever the processor has.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from parzen._engine.jit import helper
from parzen._utils.typedefs import FloatArray

LANES = 8
COUNT = np.arange(float(LANES))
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
def load_or_nan(_: Any, array: Any, start: Any) -> Any:
    """Like `load`, with NaN in the lanes past the end of a vector."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        size = context.make_array(signature.args[0])(context, builder, arguments[0]).nitems
        pointer, left = (
            _pointer(context, builder, signature, arguments),
            builder.sub(size, arguments[1]),
        )
        lanes = cgutils.alloca_once(builder, _VECTOR)
        whole = builder.icmp_signed(">=", left, left.type(LANES))
        with builder.if_else(whole, likely=True) as (within, beyond):
            with within:
                builder.store(builder.load(pointer, align=8), lanes)
            with beyond:
                builder.store(_VECTOR([math.nan] * LANES), lanes)
                with builder.if_then(builder.icmp_signed(">", left, left.type(0))):
                    cgutils.raw_memcpy(builder, lanes, pointer, left, 8)
        return builder.load(lanes)

    return _lanes(array, types.intp), emit


@_instruction
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    """Assign to `array.flat[start : start + 8]` of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments), align=8)

    return types.none(array, types.intp, _lanes), emit


@_instruction
def scatter(_: Any, array: Any, start: Any, step: Any, value: Any) -> Any:
    """Assign to `array.flat[start : start + 8 * step : step]` of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _, at, step, value = arguments
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        for lane in range(LANES):
            builder.store(builder.extract_element(value, _INT(lane)), builder.gep(data, [at]))
            at = builder.add(at, step)

    return types.none(array, types.intp, types.intp, _lanes), emit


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
        def with_bit(bit: int) -> Any:
            return ir.VectorType(ir.IntType(1), LANES)([int(k & bit > 0) for k in range(LANES)])

        t = _repeat(builder, arguments[0])
        product = builder.select(with_bit(4), t, _VECTOR([1.0] * LANES))
        for bit in (2, 1):  # Square and multiply, by the binary digits of each lane's number.
            square = builder.fmul(product, product)
            product = builder.select(with_bit(bit), builder.fmul(square, t), square)
        return product

    return _lanes(types.float64), emit


@_instruction
def polynomials(_: Any, table: Any, rows: Any, start: Any, lanes: Any) -> Any:
    """At each lane, the polynomial in the row of `table` that `rows[start + lane]` names.

    A row has the coefficients of degree 0 to 14, then a constant that is added last.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table, rows = (
            context.make_array(signature.args[k])(context, builder, arguments[k]).data
            for k in (0, 1)
        )
        start, s = arguments[2:]
        pairs = builder.bitcast(table, ir.ArrayType(_VECTOR, 2).as_pointer())
        places = (builder.add(start, start.type(lane)) for lane in range(LANES))
        chosen = [builder.load(builder.gep(rows, [place])) for place in places]
        terms = []
        for half in map(_INT, range(2)):
            halves = [builder.load(builder.gep(pairs, [row, half]), align=8) for row in chosen]
            terms += _transposed(builder, halves)

        def step(total: Any, factor: Any, term: Any) -> Any:
            product = builder.fmul(total, factor, flags=["contract"])
            return builder.fadd(product, term, flags=["contract"])

        # Even and odd terms apart: two short chains of dependent steps, not one long one.
        square, even, odd = builder.fmul(s, s), terms[14], terms[13]
        for k in range(12, -1, -2):
            even = step(even, square, terms[k])
            odd = step(odd, square, terms[k - 1]) if k else odd
        return builder.fadd(step(odd, s, even), terms[15])

    return _lanes(table, rows, types.intp, _lanes), emit


def _transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Swap each bit of the row's number with that bit of the lane's."""
    for bit in (4, 2, 1):
        low = [k - bit + LANES if k & bit else k for k in range(LANES)]
        picks = [ir.VectorType(_INT, LANES)([k + shift for k in low]) for shift in (0, bit)]
        rows = [
            builder.shuffle_vector(rows[k & ~bit], rows[k | bit], picks[k & bit > 0])
            for k in range(LANES)
        ]
    return rows


@_instruction
def floor(_: Any, lanes: Any) -> Any:
    """Each lane rounded down."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(
            builder.module.declare_intrinsic("llvm.floor.v8f64", (), kind), arguments
        )

    return _lanes(_lanes), emit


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
def where_less(_: Any, left: Any, right: Any, value: Any) -> Any:
    """`value` in the lanes where left < right, and 0 in the others."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        holds = builder.fcmp_ordered("<", arguments[0], arguments[1])
        # Adding −0 changes nothing, so a sum of these becomes one masked instruction.
        return builder.select(holds, arguments[2], _VECTOR([-0.0] * LANES))

    return _lanes(_lanes, _lanes, _lanes), emit


@_instruction
def append_between(_: Any, array: Any, count: Any, value: Any, low: Any, x: Any, high: Any) -> Any:
    """Put the lanes of `value` where low < x < high at `array[count:]`, and return the new count.

    The rest of eight places there may be overwritten.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, count, value, low, x, high = arguments
        kept = builder.and_(builder.fcmp_ordered("<", low, x), builder.fcmp_ordered("<", x, high))
        if _has_avx512():
            kind = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR, kept.type])
            pack = builder.module.declare_intrinsic("llvm.x86.avx512.mask.compress.v8f64", (), kind)
            target = _pointer(context, builder, signature, arguments)
            builder.store(builder.call(pack, [value, value, kept]), target, align=8)
            bits = builder.zext(builder.bitcast(kept, ir.IntType(LANES)), count.type)
            return builder.add(count, builder.ctpop(bits))
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        for lane in map(_INT, range(LANES)):  # LLVM's own stand-in would branch on each lane.
            builder.store(builder.extract_element(value, lane), builder.gep(data, [count]))
            step = builder.zext(builder.extract_element(kept, lane), count.type)
            count = builder.add(count, step)
        return count

    return types.intp(array, types.intp, _lanes, _lanes, _lanes, _lanes), emit


def _has_avx512() -> bool:
    """Whether Numba compiles for it. Each setting is named after its environment variable."""
    settings: Any = config
    if settings.CPU_FEATURES is not None:
        return "+avx512f" in settings.CPU_FEATURES
    return bool(settings.ENABLE_AVX and binding.get_host_cpu_features().get("avx512f"))


@_instruction
def read_only(_: Any, array: Any) -> Any:
    """What `frozen` does, inside a loop: the loops that it calls are then compiled only once."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        context.nrt.incref(builder, signature.return_type, arguments[0])
        return arguments[0]

    return array.copy(readonly=True)(array), emit


@helper
def aligned(size: int) -> FloatArray:
    """Unset floats that start on a cache line. A load that straddles two takes twice as long."""
    spare = np.empty(size + LANES)
    start = -np.int64(spare.ctypes.data) % 64 // 8
    return spare[start : start + size]


def aligned_zeros(rows: int, columns: int) -> FloatArray:
    """A table of zeros that starts on a cache line."""
    table = aligned(rows * columns)
    table.fill(0)
    return table.reshape(rows, columns)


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
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
