"""Rows of `WIDTH` float32 numbers that numba kernels compute with as one value, held in SIMD registers.

DTW hands each result on to the next step, which numba's own vectoriser can only do through memory. LLVM maps
these vectors to whatever the processor has. Every lane is computed alike, so results do not depend on which
lane a number falls in. Positions count along the flattened array and are not checked.

Numba does not notice edits to this file: delete the cached kernels in `__pycache__` after changing it.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import lower_builtin, models, register_jitable, register_model, type_callable

WIDTH = 16

# Numba supplies each intrinsic's first argument, which its type hints do not know.
intrinsic: Any = extending.intrinsic

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INDEX = ir.IntType(32)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: _LanesType) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, position: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [position]), _VECTOR.as_pointer())


def _is_flat(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C")


def _shuffled(builder: Any, a: Any, b: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INDEX, WIDTH), order))


@intrinsic
def load(typing: Any, array: Any, position: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, array, *args), align=4)

    return (_LANES(array, types.intp), build) if _is_flat(array) else None


@intrinsic
def store(typing: Any, array: Any, position: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, array, *args[:2]), align=4)

    return (types.void(array, types.intp, _LANES), build) if _is_flat(array) else None


@intrinsic
def repeated(typing: Any, number: Any) -> Any:
    """The number in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        one = builder.insert_element(_VECTOR(ir.Undefined), args[0], _INDEX(0))
        return _shuffled(builder, one, one, [0] * WIDTH)

    return _LANES(types.float32), build


@intrinsic
def first(typing: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(args[0], _INDEX(0))

    return types.float32(_LANES), build


@intrinsic(prefer_literal=True)
def spliced(typing: Any, a: Any, b: Any, skipped: Any) -> Any:
    """`a` without a constant number of its first lanes, and then the first lanes of `b`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _shuffled(builder, args[0], args[1], [skipped.literal_value + i for i in range(WIDTH)])

    return (_LANES(_LANES, _LANES, skipped), build) if isinstance(skipped, types.IntegerLiteral) else None


@intrinsic
def if_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where a < b, and `otherwise` in the rest, which includes any NaN."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args[:2]), *args[2:])

    return _LANES(_LANES, _LANES, _LANES, _LANES), build


@intrinsic
def least(typing: Any, a: Any, b: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args), *args)

    return _LANES(_LANES, _LANES), build


@intrinsic
def plus_product(typing: Any, total: Any, a: Any, b: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{WIDTH}f32")
        return builder.call(fused, [args[1], args[2], args[0]])

    return _LANES(_LANES, _LANES, _LANES), build


@register_jitable
def plus_square(total: Any, lanes: Any) -> Any:
    return plus_product(total, lanes, lanes)


def aligned(*shape: int) -> np.ndarray:
    """An empty array that starts on a cache line: lanes that straddle two take twice as long to load."""
    size = math.prod(shape)
    spare = np.empty(size + WIDTH, np.float32)
    return spare[-spare.ctypes.data // spare.itemsize % WIDTH :][:size].reshape(shape)


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @lower_builtin(operation, _LANES, _LANES)
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args)

    type_callable(operation)(lambda context: lambda a, b: _LANES if a == b == _LANES else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
