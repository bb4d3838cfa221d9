"""Words laid out for shuffling.

A layout holds one word, whose axes fill the lanes of a few registers, or up to LANES words with one
axis and the same units, a word to a lane. One shuffle then serves them all.
"""

from typing import NamedTuple

import numpy as np

from ...support.random_streams import scramble
from ...support.runtime import summing_kernel
from ...support.simd import LANES, aligned_zeros
from .cells import Cells, Labels

SIDE, START, STOP, STRATUM = range(4)


class Layout(NamedTuple):
    rows: np.ndarray  # a cell's centred and weighted values; cells are sorted by stratum and side
    masses: np.ndarray  # a cell's weight in each word, and then its variance unless that is the same
    runs: np.ndarray  # the cells of one SIDE in one STRATUM, from START to STOP; sorted by side
    strata: np.ndarray  # where each starts, and the last one ends
    totals: np.ndarray  # per stratum and lane: 1 / weight, and variance
    counted: np.ndarray  # per side: whether it has enough units
    words: int  # 1 or LANES


@summing_kernel
def _sort(units: np.ndarray, labels: Labels) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cells in order, their runs and their strata. A stratum with one side says nothing, and is left out."""
    keys = np.empty(len(units), np.int64)
    for i in range(len(units)):
        keys[i] = np.int64(labels.stratum[units[i]]) * labels.sides + labels.side[units[i]]
    order = np.argsort(keys, kind="mergesort")
    runs, strata = np.zeros((len(units), 4), np.int64), np.zeros(len(units) + 1, np.int64)
    places = np.zeros(labels.sides + 1, np.int64)
    start = kept = n_runs = n_strata = 0
    while start < len(units):
        stop, limit = start, (keys[order[start]] // labels.sides + 1) * labels.sides
        while stop < len(units) and keys[order[stop]] < limit:
            stop += 1
        if keys[order[start]] != keys[order[stop - 1]]:
            previous = -1
            for i in range(start, stop):
                if keys[order[i]] != previous:
                    previous, side = keys[order[i]], labels.side[units[order[i]]]
                    runs[n_runs, SIDE], runs[n_runs, START], runs[n_runs, STRATUM] = side, kept, n_strata
                    n_runs += 1
                    places[side + 1] += 1
                order[kept] = order[i]
                kept += 1
                runs[n_runs - 1, STOP] = kept
            n_strata += 1
            strata[n_strata] = kept
        start = stop
    for side in range(labels.sides):
        places[side + 1] += places[side]
    by_side = np.zeros((n_runs, 4), np.int64)
    for run in range(n_runs):
        for column in range(4):
            by_side[places[runs[run, SIDE]], column] = runs[run, column]
        places[runs[run, SIDE]] += 1
    return order[:kept], by_side, strata[: n_strata + 1]


@summing_kernel
def alike_sides(layout: Layout) -> np.ndarray:
    """For each side, the first that has as many cells in every stratum. Chance is the same for them."""
    keys, alike = np.zeros(len(layout.counted), np.int64), np.empty(len(layout.counted), np.int64)
    for run in layout.runs:
        keys[run[SIDE]] += np.int64(scramble(np.uint64(run[STRATUM] << 32 | run[STOP] - run[START])))
    order = np.argsort(keys, kind="mergesort")
    for place, side in enumerate(order):
        alike[side] = alike[order[place - 1]] if place and keys[side] == keys[order[place - 1]] else side
    return alike


@summing_kernel
def lay_out(cells: Cells, first: int, words: int, labels: Labels, by_residuals: bool) -> Layout:
    """``by_residuals`` takes each unit's variance from its own residual, not from its weight."""
    order, runs, strata = _sort(cells.units[cells.starts[first] : cells.starts[first + 1]], labels)
    axes, members, counted = cells.values.shape[1], np.zeros(labels.sides, np.int64), np.zeros(labels.sides, np.bool_)
    for run in range(len(runs)):
        members[runs[run, SIDE]] += runs[run, STOP] - runs[run, START]
    for side in range(labels.sides):
        counted[side] = labels.min_units <= members[side] <= len(order) - labels.min_units
    if labels.sides == 2:  # the larger mirrors the other
        counted[int(members[1] >= members[0])] = False
    rows, masses = aligned_zeros(len(order), axes + -axes % LANES), aligned_zeros(len(order), words << by_residuals)
    totals, mean = np.zeros((len(strata) - 1, 2 * LANES), np.float32), np.zeros(axes)
    for lane in range(min(words, len(cells.starts) - 1 - first)):
        values, weights = cells.values[cells.starts[first + lane] :], cells.weights[cells.starts[first + lane] :]
        energy = variance = 0.0
        for stratum in range(len(totals)):
            weight, before = 0.0, variance
            mean[:] = 0
            for i in range(strata[stratum], strata[stratum + 1]):
                weight += weights[order[i]]
                for axis in range(axes):
                    mean[axis] += np.float64(weights[order[i]]) * values[order[i], axis]
            for axis in range(axes):
                mean[axis] /= weight
            for i in range(strata[stratum], strata[stratum + 1]):
                cell, row, square = order[i], rows[i, lane:], 0.0
                for axis in range(axes):
                    row[axis] = weights[cell] * (values[cell, axis] - np.float32(mean[axis]))
                    square += row[axis] * row[axis]
                own = square if by_residuals else np.float64(weights[cell])
                masses[i, lane], masses[i, masses.shape[1] - words + lane] = weights[cell], own
                energy, variance = energy + square, variance + own
            totals[stratum, lane], totals[stratum, LANES + lane] = 1 / weight, variance - before
        if not by_residuals:  # so that a departure is about 1 by chance
            scale = np.float32(np.sqrt(variance / energy) if energy > 0 else 0.0)
            for i in range(len(rows)):
                for axis in range(axes):
                    rows[i, lane + axis] *= scale
    return Layout(rows, masses, runs, strata, totals, counted, words)
