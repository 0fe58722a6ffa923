"""Eight float64 lanes as one value inside compiled loops.

A cell's eight moments fill one cache line, and these operations update them in a few
instructions. Numba does not vectorise such short rows by itself. LLVM lowers the lanes to
whatever the processor has.
"""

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
SHORT_LANES = 32  # So many int16 fill the same room.
_STACK_BYTES = 1 << 14
COUNT = np.arange(float(LANES))
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_MASK = ir.VectorType(ir.IntType(1), LANES)
_INT = ir.IntType(32)
_BYTES = ir.IntType(8).as_pointer()


class _Vector(types.Type):
    """Numba's name for eight floats, or for the eight flags that comparing them gives."""


_lanes, _flags = _Vector("lanes"), _Vector("flags")
register_model(_Vector)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR if kind == _lanes else _MASK)
)


def _instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Compiled code calls the result without the definition's first argument."""
    return cast("Callable[..., Any]", intrinsic(definition))


def _repeat(builder: Any, scalar: Any, kind: Any = _VECTOR) -> Any:
    first = builder.insert_element(kind(ir.Undefined), scalar, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, kind.count)(None))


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
def load_or(_: Any, array: Any, start: Any, filler: Any) -> Any:
    """Like `load`, with `filler` in the lanes past the end of a vector."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        size = context.make_array(signature.args[0])(context, builder, arguments[0]).nitems
        pointer, left = (
            _pointer(context, builder, signature, arguments),
            builder.sub(size, arguments[1]),
        )
        lanes, spare = (cgutils.alloca_once(builder, _VECTOR) for _ in range(2))
        whole = builder.icmp_signed(">=", left, left.type(LANES))
        with builder.if_else(whole, likely=True) as (within, beyond):
            with within:
                builder.store(builder.load(pointer, align=8), lanes)
            with beyond:  # Through `spare`, so that `lanes` can stay in a register.
                builder.store(_repeat(builder, arguments[2]), spare)
                with builder.if_then(builder.icmp_signed(">", left, left.type(0))):
                    cgutils.raw_memcpy(builder, spare, pointer, left, 8)
                builder.store(builder.load(spare), lanes)
        return builder.load(lanes)

    return _lanes(array, types.intp, types.float64), emit


@_instruction
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    """Assign to `array.flat[start : start + 8]` of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments), align=8)

    return types.none(array, types.intp, _lanes), emit


@_instruction
def add_four(_: Any, array: Any, start: Any, value: Any) -> Any:
    """Add the first four lanes to `array.flat[start : start + 4]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        four = builder.shuffle_vector(
            arguments[2], arguments[2], ir.VectorType(_INT, 4)([0, 1, 2, 3])
        )
        pointer = builder.bitcast(
            _pointer(context, builder, signature, arguments), four.type.as_pointer()
        )
        builder.store(builder.fadd(builder.load(pointer, align=8), four), pointer, align=8)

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
        def with_bit(bit: int) -> Any:
            flags = ir.IntType(LANES)(sum(1 << k for k in range(LANES) if k & bit))
            if _has_avx512():  # Hidden from LLVM, which would shuffle where it could mask.
                with builder.goto_entry_block():
                    kind = ir.FunctionType(flags.type, [flags.type])
                    flags = builder.asm(kind, "", "=r,0", [flags], side_effect=False)
            return builder.bitcast(flags, _MASK)

        t = _repeat(builder, arguments[0])
        product = builder.select(with_bit(4), t, _VECTOR([1.0] * LANES))
        for bit in (2, 1):  # Square and multiply, by the binary digits of each lane's number.
            square = builder.fmul(product, product)
            product = builder.select(with_bit(bit), builder.fmul(square, t), square)
        return product

    return _lanes(types.float64), emit


@_instruction
def columns(_: Any, table: Any, starts: Any, first: Any, skip: Any) -> Any:
    """Eight sets of lanes, of which set k has `table.flat[starts[first + lane] + skip + k]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table, starts = (
            context.make_array(signature.args[k])(context, builder, arguments[k]).data
            for k in (0, 1)
        )
        table, starts = builder.gep(table, arguments[3:]), builder.gep(starts, arguments[2:3])
        places = (builder.load(builder.gep(starts, [_INT(lane)])) for lane in range(LANES))
        pointers = (
            builder.bitcast(builder.gep(table, [at]), _VECTOR.as_pointer()) for at in places
        )
        rows = _transposed(builder, [builder.load(pointer, align=8) for pointer in pointers])
        return context.make_tuple(builder, signature.return_type, rows)

    return types.UniTuple(_lanes, LANES)(table, starts, types.intp, types.intp), emit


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
def shifted(_: Any, lanes: Any) -> Any:
    """Each lane takes the next one's value, and the last takes 0."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        following = ir.VectorType(_INT, LANES)(list(range(1, LANES + 1)))
        return builder.shuffle_vector(arguments[0], _VECTOR([0.0] * LANES), following)

    return _lanes(_lanes), emit


@_instruction
def floor(_: Any, lanes: Any) -> Any:
    """Each lane rounded down."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(
            builder.module.declare_intrinsic("llvm.floor.v8f64", (), kind), arguments
        )

    return _lanes(_lanes), emit


def _chooser(order: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(order, b, a), b, a)


def _pairwise(merge: Callable[..., Any]) -> Callable[..., Any]:
    signature = _lanes(_lanes, _lanes)
    return _instruction(lambda _, a, b: (signature, lambda _, code, __, pair: merge(code, *pair)))


def _across(merge: Callable[..., Any]) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        merged = arguments[0]
        for bit in (4, 2, 1):
            partners = ir.VectorType(_INT, LANES)([k ^ bit for k in range(LANES)])
            merged = merge(builder, merged, builder.shuffle_vector(merged, merged, partners))
        return builder.extract_element(merged, _INT(0))

    return _instruction(lambda _, lanes: (types.float64(_lanes), emit))


# Lane by lane. A NaN in the second operand is passed over.
minimum, maximum = _pairwise(_chooser("<")), _pairwise(_chooser(">"))
# The least of the lanes, the greatest, and their sum.
lowest, highest = _across(_chooser("<")), _across(_chooser(">"))
total = _across(lambda builder, a, b: builder.fadd(a, b))


@_instruction
def where(_: Any, flags: Any, chosen: Any, other: Any) -> Any:
    """`chosen` in the lanes whose flag is set, and `other` in the rest."""
    return _lanes(_flags, _lanes, _lanes), lambda _, builder, __, given: builder.select(*given)


@_instruction
def append(_: Any, array: Any, start: Any, value: Any, flags: Any) -> Any:
    """Put the flagged lanes of `value` at `array.flat[start:]`, and return their number.

    The rest of eight places there may be overwritten.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, at, value, kept = arguments
        if _has_avx512():
            kind = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR, _MASK])
            pack = builder.module.declare_intrinsic("llvm.x86.avx512.mask.compress.v8f64", (), kind)
            target = _pointer(context, builder, signature, arguments)
            builder.store(builder.call(pack, [value, value, kept]), target, align=8)
        else:  # LLVM's own stand-in would branch on each lane.
            data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
            for lane in map(_INT, range(LANES)):
                builder.store(builder.extract_element(value, lane), builder.gep(data, [at]))
                at = builder.add(at, builder.zext(builder.extract_element(kept, lane), at.type))
        return _count(builder, kept)

    return types.intp(array, types.intp, _lanes, _flags), emit


@_instruction
def count_less(_: Any, shorts: Any, start: Any, limit: Any) -> Any:
    """How many of `shorts[start : start + 32]`, which are int16, lie below `limit`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.VectorType(ir.IntType(16), SHORT_LANES)
        pointer = _pointer(context, builder, signature, arguments)
        values = builder.load(builder.bitcast(pointer, kind.as_pointer()), align=2)
        return _count(
            builder, builder.icmp_signed("<", values, _repeat(builder, arguments[2], kind))
        )

    return types.intp(shorts, types.intp, types.int16), emit


def _count(builder: Any, flags: Any) -> Any:
    bits = builder.bitcast(flags, ir.IntType(flags.type.count))
    return builder.ctpop(builder.zext(bits, cgutils.intp_t))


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


@_instruction
def scratch(_: Any, size: Any, dtype: Any) -> Any:
    """An unset vector that starts on a cache line, for use until the function returns.

    A short one is on the stack, where it costs nothing; each turn of a loop gets the same one.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.return_type)(context, builder)
        step = cgutils.intp_t(dtype.instance_type.bitwidth // 8)
        stack = cgutils.alloca_once(builder, ir.IntType(8), _STACK_BYTES)
        stack.align, length = 64, builder.mul(arguments[0], step)
        data = builder.bitcast(stack, array.data.type)
        context.populate_array(
            array, data=data, shape=arguments[:1], strides=[step], itemsize=step, meminfo=None
        )
        with builder.if_then(builder.icmp_unsigned(">", length, length.type(_STACK_BYTES))):
            array.meminfo = context.nrt.meminfo_alloc_aligned(builder, length, 64)
            array.data = builder.bitcast(
                context.nrt.meminfo_data(builder, array.meminfo), data.type
            )
        return array._getvalue()

    return dtype.instance_type[::1](types.intp, dtype), emit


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


def _define(operation: Any, operand: Any, result: Any, apply: Callable[..., Any]) -> None:
    """Give lanes or flags an operator. On its right, one float or bool will do too."""
    single = types.float64 if operand == _lanes else types.boolean

    def result_type(left: Any, right: Any) -> Any:
        return result if left == operand and right in (operand, single) else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = arguments
        alike = right if right.type == left.type else _repeat(builder, right, left.type)
        return apply(builder, left, alike)

    type_callable(operation)(lambda _: result_type)
    lower_builtin(operation, _Vector, types.Any)(emit)


_define(operator.add, _lanes, _lanes, lambda code, a, b: code.fadd(a, b, flags=["contract"]))
_define(operator.sub, _lanes, _lanes, lambda code, a, b: code.fsub(a, b, flags=["contract"]))
_define(operator.mul, _lanes, _lanes, lambda code, a, b: code.fmul(a, b, flags=["contract"]))
_define(operator.lt, _lanes, _flags, lambda code, a, b: code.fcmp_ordered("<", a, b))
_define(operator.le, _lanes, _flags, lambda code, a, b: code.fcmp_ordered("<=", a, b))
_define(operator.ge, _lanes, _flags, lambda code, a, b: code.fcmp_ordered(">=", a, b))
_define(operator.and_, _flags, _flags, lambda code, a, b: code.and_(a, b))
_define(operator.or_, _flags, _flags, lambda code, a, b: code.or_(a, b))
