"""Explicit SIMD for Numba: one register of float32, and the instructions that we emit on it.

Memory is named by byte address, so that one instruction serves rows of different arrays.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, register_jitable

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES.split(",") else 8
LINE = 64  # bytes in a cache line

FLOAT, INT32, INT64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
REGISTER = ir.VectorType(FLOAT, LANES)
ONE = np.float32(1)


@register_jitable
def aligned_zeros(rows: int, width: int) -> np.ndarray:
    """A table of float32 that starts a cache line."""
    flat = np.zeros(rows * width + LINE // 4, np.float32)
    start = -np.int64(flat.ctypes.data) % LINE // 4
    return flat[start : start + rows * width].reshape(rows, width)


class Emitter:
    """Writes register instructions into the function that Numba is compiling."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self.builder = builder

    def call(self, name: str, result: ir.Type, *args: ir.Value) -> ir.Value:
        kind = ir.FunctionType(result, [arg.type for arg in args])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), args)

    def pointer(self, address: ir.Value, kind: ir.Type, offset: ir.Value | int = 0) -> ir.Value:
        start = self.builder.inttoptr(address, ir.IntType(8).as_pointer())
        moved = self.builder.gep(start, [INT64(offset) if isinstance(offset, int) else offset])
        return self.builder.bitcast(moved, kind.as_pointer())

    def read(self, address: ir.Value, offset: ir.Value | int = 0, kind: ir.Type = REGISTER) -> ir.Value:
        return self.builder.load(self.pointer(address, kind, offset), align=4)

    def write(self, value: ir.Value, address: ir.Value, offset: ir.Value | int = 0) -> None:
        self.builder.store(value, self.pointer(address, value.type, offset), align=4)

    def constant(self, number: float) -> ir.Value:
        return ir.Constant(REGISTER, [number] * LANES)

    def shuffle(self, first: ir.Value, second: ir.Value, lanes: Sequence[int]) -> ir.Value:
        return self.builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(INT32, len(lanes)), list(lanes)))

    def broadcast(self, scalar: ir.Value) -> ir.Value:
        one = self.builder.insert_element(ir.Constant(ir.VectorType(scalar.type, LANES), None), scalar, INT32(0))
        return self.shuffle(one, one, [0] * LANES)

    def fma(self, a: ir.Value, b: ir.Value, addend: ir.Value | None) -> ir.Value:
        if addend is None:
            return self.builder.fmul(a, b)
        return self.call(f"llvm.fmuladd.v{LANES}f32", REGISTER, a, b, addend)

    def lane_sums(self, registers: Sequence[ir.Value | None]) -> ir.Value:
        """Lane i of the result is the sum of register i. Missing registers leave their lane undefined."""
        level = [*registers, *[None] * (LANES - len(registers))]
        run = 1
        while len(level) > 1:
            level = [self._fold(first, second, run) for first, second in zip(level[::2], level[1::2], strict=True)]
            run *= 2
        return level[0]

    def _fold(self, first: ir.Value | None, second: ir.Value | None, run: int) -> ir.Value | None:
        if first is None and second is None:
            return None
        first, second = first or second, second or first
        stay = [lane + (LANES if lane & run else 0) for lane in range(LANES)]
        cross = [lane ^ run for lane in stay]
        return self.builder.fadd(self.shuffle(first, second, stay), self.shuffle(first, second, cross))

    def sigmoid(self, score: ir.Value) -> ir.Value:
        """1 / (1 + exp(-score)) to within 0.0007, as a Padé approximant, whose chain of steps is short.

        Past a score of 7.3 it is exactly 0 or 1. A gradient that never quite reached zero would
        inflate the vectors of a repeated word for ever.
        """
        builder, number = self.builder, self.constant
        square = builder.fmul(score, score)
        above = self.fma(builder.fadd(square, number(420.0)), square, number(15120.0))
        below = self.fma(self.fma(square, number(60.0), number(6720.0)), square, number(60480.0))
        value = builder.fadd(builder.fdiv(builder.fmul(score, above), below), number(0.5))
        value = builder.select(builder.fcmp_ordered("<", value, number(1.0)), value, number(1.0))
        return builder.select(builder.fcmp_ordered(">", value, number(0.0)), value, number(0.0))

    @contextmanager
    def sweep(self, floats: ir.Value, step: int = 4 * LANES) -> Iterator[ir.Value]:
        """Loop over the byte offsets of a row."""
        stop = self.builder.mul(floats, INT64(4))
        with cgutils.for_range_slice(self.builder, INT64(0), stop, INT64(step)) as (offset, _):
            yield offset


@intrinsic
def address(_: Any, array: Any, index: Any) -> Any:
    """Where ``array[index]`` starts. Checked like any index under NUMBA_BOUNDSCHECK."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        view = context.make_array(array)(context, builder, args[0])
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, args[1], builder.extract_value(view.shape, 0), 0)
        return builder.add(
            builder.ptrtoint(view.data, INT64), builder.mul(args[1], builder.extract_value(view.strides, 0))
        )

    return types.int64(array, types.int64), emit


@intrinsic
def add_scaled(_: Any, target: Any, base: Any, extra: Any, scale: Any, floats: Any) -> Any:
    """target = base + scale * extra, on rows of any length."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        target, base, extra, scale, floats = args
        simd = Emitter(builder)
        with builder.if_else(builder.icmp_signed(">=", floats, INT64(LANES)), likely=True) as (long, short):
            with long:
                # The last register may overlap the one before, which is far quicker on AMD than a masked store.
                def total(offset: ir.Value) -> ir.Value:
                    return simd.fma(simd.read(extra, offset), simd.broadcast(scale), simd.read(base, offset))

                leading = builder.sub(floats, INT64(LANES))
                last = total(end := builder.mul(leading, INT64(4)))
                with simd.sweep(leading) as offset:
                    simd.write(total(offset), target, offset)
                simd.write(last, target, end)
            with short, simd.sweep(floats, 4) as offset:
                step = builder.fmul(simd.read(extra, offset, FLOAT), scale)
                simd.write(builder.fadd(simd.read(base, offset, FLOAT), step), target, offset)

    return types.void(types.int64, types.int64, types.int64, types.float32, types.int64), emit


@intrinsic
def clear(_: Any, start: Any, size: Any) -> Any:
    """Set ``size`` bytes to zero."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        cgutils.memset(builder, Emitter(builder).pointer(args[0], ir.IntType(8)), args[1], 0)

    return types.void(types.int64, types.int64), emit


@intrinsic
def prefetch(_: Any, row: Any, floats: Any) -> Any:
    """Start to fetch a row that will soon be written."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        simd = Emitter(builder)
        with simd.sweep(args[1], LINE) as offset:
            line = simd.pointer(args[0], ir.IntType(8), offset)
            simd.call("llvm.prefetch.p0", ir.VoidType(), line, INT32(1), INT32(3), INT32(1))

    return types.void(types.int64, types.int64), emit


@intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])
