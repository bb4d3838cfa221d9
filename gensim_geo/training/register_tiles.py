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

from ..support.simd import FLOAT, INT64, LANES, Emitter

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
def score_tile(_: Any, tile: Any, scores: Any) -> Any:
    """scores = input · output."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        tile, scores = args
        simd = Emitter(builder)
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
            simd.write(simd.lane_sums([totals.get((lane % ROWS, lane // ROWS)) for lane in range(LANES)]), scores)

    return types.void(_TILE, types.int64), emit


@intrinsic
def error_tile(_: Any, tally: Any, stride: Any, rate: Any, scores: Any, errors: Any) -> Any:
    """errors = rate * (true - paired * sigmoid(score)). Each input's tally is ``stride`` bytes after the last."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        simd, (tally, stride, rate, scores, errors) = Emitter(builder), args
        kind = ir.VectorType(FLOAT, 2 * COLUMNS)
        counts = [simd.read(tally, builder.mul(stride, INT64(r)), kind) for r in range(ROWS)]
        while len(counts) > 2:
            counts = [
                simd.shuffle(a, b, range(2 * a.type.count)) for a, b in zip(counts[::2], counts[1::2], strict=True)
            ]
        places = [2 * (lane % ROWS * COLUMNS + lane // ROWS) for lane in range(LANES)]
        paired, true = (simd.shuffle(counts[0], counts[1], [at + part for at in places]) for part in (0, 1))
        error = simd.fma(builder.fneg(paired), simd.sigmoid(simd.read(scores)), true)
        simd.write(builder.fmul(error, simd.broadcast(rate)), errors)

    return types.void(types.int64, types.int64, types.float32, types.int64, types.int64), emit


def _emit_update(builder: ir.IRBuilder, args: Any, to_inputs: bool, to_outputs: bool) -> None:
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
                if to_outputs:
                    simd.write(new, output, place)
        for r, row in enumerate(rows if to_inputs else []):
            gain = simd.broadcast(simd.read(args[2], 4 * r, FLOAT))
            for place, totals in zip(places, steps, strict=True):
                simd.write(simd.fma(builder.load(totals[r]), gain, simd.read(row, place)), row, place)

    abreast = 2 if to_inputs and to_outputs else 4  # registers of each row; more would not fit
    for count in _each_case(builder, height, range(1, ROWS + 1)):
        rows, whole = _addresses(simd, inputs, count), builder.and_(width, INT64(-abreast * LANES))
        with simd.sweep(whole, 4 * abreast * LANES) as offset:
            update(rows, [builder.add(offset, INT64(4 * LANES * place)) for place in range(abreast)])
        with simd.sweep(builder.sub(width, whole)) as offset:
            update(rows, [builder.add(offset, builder.mul(whole, INT64(4)))])


def _updater(to_inputs: bool, to_outputs: bool) -> Any:
    """output += error * input, and input += gain * error * output, for a strip: a tile of any number of outputs."""

    @intrinsic
    def update(_: Any, strip: Any, errors: Any, gains: Any) -> Any:
        signature = types.void(_TILE, types.int64, types.int64)
        return signature, lambda _, builder, __, args: _emit_update(builder, args, to_inputs, to_outputs)

    return update


update_both, update_inputs, update_outputs = _updater(True, True), _updater(True, False), _updater(False, True)
