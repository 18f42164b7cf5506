"""Eight 64-bit integers as one value, so that a kernel can work on eight boards at once.

It is a portable SIMD vector of LLVM: each processor gets its own widest instructions. `& | ^ ~ << >> + - *` work
lane by lane, and a plain integer on either side stands for eight copies of itself, so `engine.bits` takes vectors too.
"""

import operator
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Int64x8: TypeAlias = Any
Ints: TypeAlias = Any  # one integer, or an Int64x8

LANES = 8
_VECTOR = ir.VectorType(ir.IntType(64), LANES)


class _Int64x8Type(types.Type):
    pass


_INT64X8 = _Int64x8Type("Int64x8")


@register_model(_Int64x8Type)
class _Int64x8Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def splat(builder: Any, vector: Any, value: Any) -> Any:
    """The LLVM vector that has one value in every lane."""
    index = ir.IntType(32)
    first = builder.insert_element(ir.Constant(vector, None), value, index(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(index, vector.count), None))


def vector_pointer(context: Any, builder: Any, array_type: Any, array: Any, start: Any, vector: Any) -> Any:
    """The address of a vector that begins at `array[start]`. `NUMBA_BOUNDSCHECK=1` checks both of its ends."""
    array = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        for end in (start, builder.add(start, start.type(vector.count - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())


def _widen(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    return value if kind == _INT64X8 else splat(builder, _VECTOR, context.cast(builder, value, kind, types.int64))


def _define(instruction: str, *operators: Any) -> None:
    """Numba's low-level way to add an operator. Its `overload` would compile a function for each pair of types."""

    def typer(left: Any, right: Any) -> Any:
        return _INT64X8 if _INT64X8 in (left, right) else None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        operands = (_widen(context, builder, kind, value) for kind, value in zip(signature.args, args, strict=True))
        return getattr(builder, instruction)(*operands)

    for each in operators:
        type_callable(each)(lambda context: typer)
        for pair in ((_Int64x8Type, _Int64x8Type), (_Int64x8Type, types.Any), (types.Any, _Int64x8Type)):
            lower_builtin(each, *pair)(generate)


_define("and_", operator.and_, operator.iand)
_define("or_", operator.or_, operator.ior)
_define("xor", operator.xor, operator.ixor)
_define("shl", operator.lshift)
_define("lshr", operator.rshift)
_define("add", operator.add, operator.iadd)
_define("sub", operator.sub, operator.isub)
_define("mul", operator.mul)
type_callable(operator.invert)(lambda context: lambda value: _INT64X8 if value == _INT64X8 else None)
lower_builtin(operator.invert, _Int64x8Type)(lambda context, builder, signature, args: builder.not_(args[0]))


@intrinsic
def each(typing: Any, value: Any) -> Any:
    """Eight copies of an integer."""
    return _INT64X8(value), lambda context, builder, signature, args: _widen(context, builder, value, args[0])


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    """`array[start : start + 8]` of an integer array, which is read as if it were flat."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(array.dtype.bitwidth), LANES)
        value = builder.load(vector_pointer(context, builder, array, args[0], args[1], vector), align=1)
        return value if vector == _VECTOR else builder.sext(value, _VECTOR)

    return _INT64X8(array, types.intp), generate


@intrinsic
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Set `array[start : start + 8]` of an integer array, keeping each lane's low bits if it is narrower."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(array.dtype.bitwidth), LANES)
        value = args[2] if vector == _VECTOR else builder.trunc(args[2], vector)
        builder.store(value, vector_pointer(context, builder, array, args[0], args[1], vector), align=1)
        return context.get_dummy_value()

    return types.void(array, types.intp, _INT64X8), generate


def _alike(*kinds: Any) -> Any:
    """The type in which to work on these: a vector if any of them is one, and else an int64."""
    return _INT64X8 if _INT64X8 in kinds else types.int64


def _call(builder: Any, name: str, *args: Any) -> Any:
    kind = args[0].type
    name += f".v{LANES}i64" if kind == _VECTOR else ".i64"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * len(args)), name), args
    )


@intrinsic
def count_each(typing: Any, boards: Any) -> Any:
    """The number of cells on one board, or on each of eight."""
    kind = _alike(boards)
    return kind(kind), lambda context, builder, signature, args: _call(builder, "llvm.ctpop", *args)


@intrinsic
def where_any(typing: Any, values: Any) -> Any:
    """All ones for each value that is not zero, so that `where_any(test) & value` is `value if test else 0`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sext(builder.icmp_unsigned("!=", args[0], ir.Constant(args[0].type, None)), args[0].type)

    return _alike(values)(_alike(values)), generate


@intrinsic
def minimum(typing: Any, left: Any, right: Any) -> Any:
    """The smaller of two signed numbers, lane by lane if either is a vector."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if signature.return_type == _INT64X8:
            args = [_widen(context, builder, kind, value) for kind, value in zip(signature.args, args, strict=True)]
        return _call(builder, "llvm.smin", *args)

    return _alike(left, right)(_alike(left), _alike(right)), generate


@intrinsic
def non_zero_lanes(typing: Any, lanes: Any) -> Any:
    """A bit for each lane that is not zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.icmp_unsigned("!=", args[0], ir.Constant(_VECTOR, None)), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.uint64(_INT64X8), generate


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    """The sum of the eight numbers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(64), [_VECTOR])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.add.v{LANES}i64")
        return builder.call(function, args)

    return types.int64(_INT64X8), generate
