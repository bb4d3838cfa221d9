"""The permutation kernel.

Each unit that uses a word has a value (a vector) and a weight. Values are centred within each
stratum and weighted; a side's departure is the squared length of its sum, over what chance
would give for a side of its make-up. The statistic is the root mean square of the departures,
so one region that stands out is not lost among fifty that do not.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..runtime import inner_kernel, summing_kernel
from ..sampling import draw, scramble
from ..simd import INT64, LANES, Emitter, address

ENOUGH = 20  # exceedances at which a word's draws stop
TIES = 1e-4  # a draw this close to the observed value counts as reaching it


class Cells(NamedTuple):
    """One summary for each (word, unit) pair of a batch of words."""

    starts: np.ndarray  # of each word's cells
    units: np.ndarray
    values: np.ndarray  # float32, a row per cell
    weights: np.ndarray
    counts: np.ndarray = np.zeros((0, 0))  # for counted data, a row per cell: its tokens in each category


class Labels(NamedTuple):
    side: np.ndarray  # per unit
    stratum: np.ndarray
    sides: int
    min_units: int  # a side with fewer is only ever part of the rest


class Tally(NamedTuple):
    """Where each word's draws stand."""

    statistic: np.ndarray  # NaN if the word cannot be tested
    standout: np.ndarray  # the side that departs most
    draws: np.ndarray
    exceedances: np.ndarray
    null: np.ndarray  # the first draws


class _Word(NamedTuple):
    rows: np.ndarray  # sorted by stratum and side: the centred and weighted value, padding, weight and variance
    runs: np.ndarray  # per side within a stratum: side, first row, end, and end of the stratum
    run_masses: np.ndarray  # per run: its stratum's weight and variance
    order: np.ndarray
    sums: np.ndarray  # per side
    departures: np.ndarray
    counted: np.ndarray  # per side: whether it has enough units
    implied: int  # of two sides the larger, which mirrors the other; else -1


@intrinsic
def _add_rows(_: Any, target: Any, table: Any, width: Any, picks: Any, count: Any) -> Any:
    """target += the sum of the picked rows of a table whose width is a multiple of LANES."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        target, table, width, picks, count = args
        simd, stride = Emitter(builder), builder.mul(width, INT64(4))

        def add_columns(offset: ir.Value, registers: int) -> None:
            places = [builder.add(offset, INT64(4 * LANES * i)) for i in range(registers)]
            totals = [cgutils.alloca_once_value(builder, simd.read(target, place)) for place in places]
            with cgutils.for_range(builder, count) as loop:
                row = builder.add(
                    table, builder.mul(simd.read(picks, builder.mul(loop.index, INT64(8)), INT64), stride)
                )
                for total, place in zip(totals, places, strict=True):
                    builder.store(builder.fadd(builder.load(total), simd.read(row, place)), total)
            for total, place in zip(totals, places, strict=True):
                simd.write(builder.load(total), target, place)

        wide = builder.and_(width, INT64(-4 * LANES))
        with simd.sweep(wide, 16 * LANES) as offset:
            add_columns(offset, 4)
        with simd.sweep(builder.sub(width, wide)) as offset:
            add_columns(builder.add(offset, builder.mul(wide, INT64(4))), 1)

    return types.void(*[types.int64] * 5), emit


@summing_kernel
def _arrange(cells: Cells, word: int, labels: Labels, by_residuals: bool) -> _Word:
    first, size, axes = cells.starts[word], cells.starts[word + 1] - cells.starts[word], cells.values.shape[1]
    keys, members = np.empty(size, np.int64), np.zeros(labels.sides, np.int64)
    for i in range(size):
        unit = cells.units[first + i]
        keys[i] = np.int64(labels.stratum[unit]) * labels.sides + labels.side[unit]
        members[labels.side[unit]] += 1
    order = np.argsort(keys, kind="mergesort")
    rows, masses = np.zeros((size, axes + 2 + -(axes + 2) % LANES), np.float32), np.zeros((size, 2))
    runs, run_masses = np.zeros((size, 4), np.int64), np.zeros((size, 2))
    start, n_runs, energy, variance = 0, 0, 0.0, 0.0
    while start < size:
        stop, weight, mean, first_run = start, 0.0, np.zeros(axes), n_runs
        while stop < size and keys[order[stop]] // labels.sides == keys[order[start]] // labels.sides:
            cell = first + order[stop]
            masses[stop, 0] = cells.weights[cell]
            weight += cells.weights[cell]
            for axis in range(axes):
                mean[axis] += np.float64(cells.weights[cell]) * cells.values[cell, axis]
            if stop == start or keys[order[stop]] != keys[order[stop - 1]]:
                runs[n_runs, 0], runs[n_runs, 1] = keys[order[stop]] % labels.sides, stop
                n_runs += 1
            stop += 1
            runs[n_runs - 1, 2] = stop
        if n_runs == first_run + 1:  # a stratum with one side says nothing
            n_runs -= 1
            members[runs[n_runs, 0]] -= stop - start
        else:
            stratum_variance = 0.0
            for i in range(start, stop):
                square = 0.0
                for axis in range(axes):
                    rows[i, axis] = masses[i, 0] * (
                        cells.values[first + order[i], axis] - np.float32(mean[axis] / weight)
                    )
                    square += rows[i, axis] * rows[i, axis]
                masses[i, 1] = square if by_residuals else masses[i, 0]
                energy, stratum_variance = energy + square, stratum_variance + masses[i, 1]
            variance += stratum_variance
            for run in range(first_run, n_runs):
                runs[run, 3], run_masses[run, 0], run_masses[run, 1] = stop, weight, stratum_variance
        start = stop
    for i in range(size):  # so that a departure is about 1 by chance
        for axis in range(axes):
            rows[i, axis] *= np.sqrt(variance / energy) if energy > 0 else 0.0
        rows[i, -2], rows[i, -1] = masses[i, 0], masses[i, 1]
    counted, total = np.zeros(labels.sides, np.bool_), members.sum()
    for side in range(labels.sides):
        counted[side] = labels.min_units <= members[side] <= total - labels.min_units
    for i in range(size):
        order[i] = i
    implied = int(members[1] >= members[0]) if labels.sides == 2 else -1
    sums = np.zeros((labels.sides, rows.shape[1]), np.float32)
    return _Word(rows, runs[:n_runs], run_masses, order, sums, np.zeros(labels.sides), counted, implied)


@inner_kernel
def _swap(order: np.ndarray, first: int, second: int) -> None:
    i, j = np.uint64(first), np.uint64(second)  # unsigned, so Numba does not test for an index from the end
    order[i], order[j] = order[j], order[i]


@inner_kernel
def _statistic(word: _Word, state: np.uint64, shuffle: bool) -> tuple[float, np.uint64]:
    """The statistic as the labels stand, or after a new shuffle; and the next random state."""
    order, width = word.order, word.rows.shape[1]
    for side in range(len(word.sums)):
        word.departures[side] = 0
        for axis in range(width):
            word.sums[side, axis] = 0
    stratum_end, at = -1, 0
    for run in range(len(word.runs)):
        side, start, stop, end = word.runs[run, 0], word.runs[run, 1], word.runs[run, 2], word.runs[run, 3]
        if end != stratum_end:
            stratum_end, at = end, start
        if side == word.implied or not word.counted[side]:
            continue
        if shuffle:  # Fisher-Yates, only as far as needed
            start, stop, at = at, at + stop - start, at + stop - start
            for i in range(start, stop, 2):
                state, luck, more_luck = draw(state)
                _swap(order, i, i + (luck * (end - i) >> 32))
                if i + 1 < stop:
                    _swap(order, i + 1, i + 1 + (more_luck * (end - i - 1) >> 32))
        _add_rows(address(word.sums, side), address(word.rows, 0), width, address(order, start), stop - start)
        share, variance = word.sums[side, width - 2] / word.run_masses[run, 0], word.sums[side, width - 1]
        word.departures[side] += (1 - share) ** 2 * variance + share**2 * max(word.run_masses[run, 1] - variance, 0)
        word.sums[side, width - 2] = word.sums[side, width - 1] = 0
    total, sides = 0.0, 0
    for side in range(len(word.sums)):
        if word.counted[side] and side != word.implied:
            square = np.float32(0)
            for axis in range(width):
                square += word.sums[side, axis] * word.sums[side, axis]
            word.departures[side] = square / word.departures[side] if word.departures[side] > 0 else 0.0
            total, sides = total + word.departures[side] ** 2, sides + 1
    return np.sqrt(total / sides), state


@summing_kernel
def permute(cells: Cells, labels: Labels, by_residuals: bool, seeds: np.ndarray, most: int, tally: Tally) -> None:
    """Go on drawing for each word until ENOUGH draws reach its statistic, or ``most`` are made.

    ``by_residuals`` takes each unit's variance from its own residual, not from its weight.
    """
    kept = tally.null.shape[1]
    for index in range(len(seeds)):
        word = _arrange(cells, index, labels, by_residuals)
        state, step, observed = scramble(seeds[index]), tally.draws[index] - 1, np.nan
        while True:
            value, state = _statistic(word, state, not np.isnan(observed))
            if np.isnan(value):
                break
            if np.isnan(observed):
                observed = tally.statistic[index] = value
                tally.standout[index] = 0 if labels.sides == 2 else np.argmax(word.departures)
            else:
                if step < kept:
                    tally.null[index, step] = value
                if tally.exceedances[index] < ENOUGH and step < most:
                    tally.draws[index] += 1
                    tally.exceedances[index] += value >= observed - TIES * max(observed, 1.0)
            step += 1
            if step >= kept and (step >= most or tally.exceedances[index] >= ENOUGH):
                break
