"""The two register-tiled primitives behind every kind of training.

A tile is up to ROWS input vectors against up to COLUMNS output vectors, so its scores fill
one register: the score of input r and output c is in lane ``c * ROWS + r``. Each smaller shape
gets code of its own, so no arithmetic is spent on padding. Every argument but the shape is an
address, and ``inputs`` and ``outputs`` point at lists of row addresses.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..support.simd import FLOAT, INT64, LANES, REGISTER, Emitter

COLUMNS = 4
ROWS = LANES // COLUMNS


def _each_case(builder: ir.IRBuilder, value: ir.Value, cases: range) -> Iterator[int]:
    """Branch on a value. The caller emits each branch."""
    done = builder.append_basic_block()
    switch = builder.switch(value, done)
    for case in cases:
        branch = builder.append_basic_block()
        switch.add_case(INT64(case), branch)
        builder.position_at_end(branch)
        yield case
        builder.branch(done)
    builder.position_at_end(done)


def _addresses(simd: Emitter, listed: ir.Value, count: int) -> list[ir.Value]:
    return [simd.read(listed, 8 * i, INT64) for i in range(count)]


_TILE = types.UniTuple(types.int64, 5)  # inputs, how many, outputs, how many, floats in a row


@intrinsic
def score_tile(_: Any, tile: Any, targets: Any, rate: Any, scores: Any, errors: Any) -> Any:
    """scores = input · output, and errors = rate * (target - sigmoid(score))."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        tile, targets, rate, scores, errors = args
        simd, score = Emitter(builder), cgutils.alloca_once(builder, REGISTER)
        listed_inputs, height, listed_outputs, breadth, width = cgutils.unpack_tuple(builder, tile)
        shape = builder.add(builder.mul(height, INT64(COLUMNS)), builder.sub(breadth, INT64(1)))
        for case in _each_case(builder, shape, range(COLUMNS, (ROWS + 1) * COLUMNS)):
            inputs = _addresses(simd, listed_inputs, case // COLUMNS)
            outputs = _addresses(simd, listed_outputs, case % COLUMNS + 1)
            sums = {
                (r, c): cgutils.alloca_once_value(builder, simd.constant(0.0))
                for r, c in product(range(len(inputs)), range(len(outputs)))
            }
            with simd.sweep(width) as offset:
                left, right = ([simd.read(row, offset) for row in rows] for rows in (inputs, outputs))
                for (r, c), total in sums.items():
                    builder.store(simd.fma(left[r], right[c], builder.load(total)), total)
            totals = {cell: builder.load(total) for cell, total in sums.items()}
            builder.store(simd.lane_sums([totals.get((lane % ROWS, lane // ROWS)) for lane in range(LANES)]), score)
        simd.write(builder.load(score), scores)
        wanted = simd.read(targets, 0, ir.VectorType(FLOAT, COLUMNS))
        wanted = simd.shuffle(wanted, wanted, [lane // ROWS for lane in range(LANES)])
        simd.write(builder.fmul(builder.fsub(wanted, simd.sigmoid(builder.load(score))), simd.broadcast(rate)), errors)

    return types.void(_TILE, types.int64, types.float32, types.int64, types.int64), emit


@intrinsic
def update_rows(_: Any, strip: Any, errors: Any, gains: Any) -> Any:
    """output += error * input, and input += gain * error * output, for a tile of any number of outputs."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        simd, (inputs, height, outputs, columns, width) = Emitter(builder), cgutils.unpack_tuple(builder, args[0])

        def update(rows: list[ir.Value], places: list[ir.Value]) -> None:
            before = [[simd.read(row, place) for row in rows] for place in places]
            steps = [[cgutils.alloca_once_value(builder, simd.constant(0.0)) for _ in rows] for _ in places]
            # Each row is read just before it is written, so one that appears twice gets both updates.
            with cgutils.for_range(builder, columns) as loop:
                output = simd.read(outputs, builder.mul(loop.index, INT64(8)), INT64)
                own = builder.add(args[1], builder.mul(loop.index, INT64(4 * ROWS)))
                errors = [simd.broadcast(simd.read(own, 4 * r, FLOAT)) for r in range(len(rows))]
                for place, values, totals in zip(places, before, steps, strict=True):
                    old = new = simd.read(output, place)
                    for error, value, total in zip(errors, values, totals, strict=True):
                        builder.store(simd.fma(error, old, builder.load(total)), total)
                        new = simd.fma(error, value, new)
                    simd.write(new, output, place)
            for r, row in enumerate(rows):
                gain = simd.broadcast(simd.read(args[2], 4 * r, FLOAT))
                for place, totals in zip(places, steps, strict=True):
                    simd.write(simd.fma(builder.load(totals[r]), gain, simd.read(row, place)), row, place)

        for count in _each_case(builder, height, range(1, ROWS + 1)):
            rows, paired = _addresses(simd, inputs, count), builder.and_(width, INT64(-2 * LANES))
            with simd.sweep(paired, 8 * LANES) as offset:
                update(rows, [offset, builder.add(offset, INT64(4 * LANES))])
            with builder.if_then(builder.icmp_signed("<", paired, width)):
                update(rows, [builder.mul(paired, INT64(4))])

    return types.void(_TILE, types.int64, types.int64), emit
