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

from .simd import FLOAT, INT64, LANES, REGISTER, Emitter

COLUMNS = 4
ROWS = LANES // COLUMNS


def _each_shape(simd: Emitter, tile: ir.Value) -> Iterator[tuple[list[ir.Value], list[ir.Value], ir.Value]]:
    """Branch on the tile's shape. The caller emits each branch, given its rows and their width."""
    builder = simd.builder
    inputs, rows, outputs, columns, width = cgutils.unpack_tuple(builder, tile)
    done = builder.append_basic_block()
    switch = builder.switch(builder.add(builder.mul(rows, INT64(COLUMNS)), columns), done)
    for height, breadth in product(range(1, ROWS + 1), range(1, COLUMNS + 1)):
        branch = builder.append_basic_block()
        switch.add_case(INT64(height * COLUMNS + breadth), branch)
        builder.position_at_end(branch)
        yield (
            [simd.read(inputs, 8 * r, INT64) for r in range(height)],
            [simd.read(outputs, 8 * c, INT64) for c in range(breadth)],
            width,
        )
        builder.branch(done)
    builder.position_at_end(done)


_TILE = types.UniTuple(types.int64, 5)  # inputs, how many, outputs, how many, floats in a row


@intrinsic
def score_tile(_: Any, tile: Any, targets: Any, rate: Any, scores: Any, errors: Any) -> Any:
    """scores = input · output, and errors = rate * (target - sigmoid(score))."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        tile, targets, rate, scores, errors = args
        simd, score = Emitter(builder), cgutils.alloca_once(builder, REGISTER)
        for inputs, outputs, width in _each_shape(simd, tile):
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
def update_tile(_: Any, tile: Any, errors: Any, gains: Any) -> Any:
    """output += error * input, and input += gain * error * output, in one sweep."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        simd = Emitter(builder)
        for inputs, outputs, width in _each_shape(simd, args[0]):
            rows = range(len(inputs))
            errors = [
                [simd.broadcast(simd.read(args[1], 4 * (c * ROWS + r), FLOAT)) for r in rows]
                for c in range(len(outputs))
            ]
            gains = [simd.broadcast(simd.read(args[2], 4 * r, FLOAT)) for r in rows]
            with simd.sweep(width) as offset:
                before = [simd.read(row, offset) for row in inputs]
                steps: list[ir.Value | None] = [None] * len(inputs)
                # Each row is read just before it is written, so one that appears twice gets both updates.
                for output, column in zip(outputs, errors, strict=True):
                    old = new = simd.read(output, offset)
                    for r in rows:
                        steps[r] = simd.fma(column[r], old, steps[r])
                        new = simd.fma(column[r], before[r], new)
                    simd.write(new, output, offset)
                for r in rows:
                    simd.write(simd.fma(steps[r], gains[r], simd.read(inputs[r], offset)), inputs[r], offset)

    return types.void(_TILE, types.int64, types.int64), emit
