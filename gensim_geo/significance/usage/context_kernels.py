"""Kernels that turn each use of a word into a context vector, and each unit's uses into one summary."""

from typing import NamedTuple

import numpy as np

from ...support.registers import every_lane, load, store
from ...support.runtime import inner_kernel, summing_kernel
from ...support.simd import LANES, add_scaled, address, prefetch
from ..words.occurrences import Grouped, unit_weights

# Tuned on planted changes. They bear on the power alone, since they treat every shuffle alike.
FIT_SLOPE = 0.5  # a context's axes are not independent, so their summed log odds overstate the fit
FIT_OFFSET = 0.5  # most uses have the usual sense, so one that fits both alike is under half strange
STRANGE_WEIGHT, STRANGE_FADE = 7, 2  # the second half's variance against the first's is 7 / (2 + uses per unit)
_BYTES = 4 * LANES


class Recipe(NamedTuple):
    """A context vector is a sum of terms, each a table's row for the word at some distance."""

    slots: np.ndarray  # per token of the corpus, its row of tables
    tables: np.ndarray  # row, table, axis; row 0 is zeros, for words with no vector
    terms: np.ndarray  # distance, table, first axis of the result; sorted by that
    weights: np.ndarray  # per term
    axes: int


@summing_kernel
def use_contexts(offsets: np.ndarray, uses: Grouped, recipe: Recipe) -> np.ndarray:
    """Every read is from a far place, so the rows are listed first, and fetched some uses before they are added."""
    size, terms, width = len(uses.tokens), len(recipe.terms), recipe.tables.shape[2]
    contexts, rows = np.empty((size, recipe.axes), np.float32), np.empty((size, terms), np.int64)
    distances, tables, stride = np.empty(terms, np.int64), np.empty(terms, np.int64), recipe.tables.strides[0]
    parts, last_part = np.zeros(terms + 1, np.int64), 0  # where the terms for each part of the result start
    for term in range(terms):
        distances[term], tables[term] = (
            recipe.terms[term, 0],
            address(recipe.tables, 0) + 4 * width * recipe.terms[term, 1],
        )
        last_part += term == 0 or recipe.terms[term, 2] != recipe.terms[term - 1, 2]
        parts[last_part] = term + 1
    for use in range(size):
        ahead = min(use + 16, size - 1)
        prefetch(address(recipe.slots, uses.tokens[ahead]) + 2 * distances[0], 1)
        prefetch(address(recipe.slots, uses.tokens[ahead]) - 2 * distances[0], 1)
        prefetch(address(offsets, uses.rows[ahead]), 1)
        start, stop, token = offsets[uses.rows[use]], offsets[uses.rows[use] + 1], uses.tokens[use]
        for term in range(terms):
            at = token + distances[term]
            inside = min(max(at, start), stop - 1)
            rows[use, term] = tables[term] + stride * recipe.slots[np.uint64(inside)] * (at == inside)
    for use in range(size):
        for term in range(terms):
            prefetch(rows[min(use + 4, size - 1), term], width)
        for part in range(last_part):
            target = address(contexts, use) + 4 * recipe.terms[parts[part], 2]
            _add_rows(target, rows, use, recipe.weights, (parts[part], parts[part + 1]), 4 * width)
    return contexts


@inner_kernel
def _add_rows(target: int, rows: np.ndarray, use: int, weights: np.ndarray, terms: tuple[int, int], size: int) -> None:
    """Four registers at a time, so that no addition waits for the one before. ``size`` is in bytes."""
    for offset in range(0, size, 4 * _BYTES):
        left = size - offset
        a = b = c = d = every_lane(0)
        for term in range(terms[0], terms[1]):
            weight, at = every_lane(weights[np.uint64(term)]), rows[use, np.uint64(term)] + offset
            a += weight * load(at)
            if left > _BYTES:
                b += weight * load(at + _BYTES)
            if left > 2 * _BYTES:
                c += weight * load(at + 2 * _BYTES)
            if left > 3 * _BYTES:
                d += weight * load(at + 3 * _BYTES)
        for place, total in enumerate((a, b, c, d)):
            if left > place * _BYTES:
                store(target + offset + place * _BYTES, total)


def cell_means(contexts: np.ndarray, uses: Grouped) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's mean context, and its weight."""
    totals = uses.totals()
    return _means(contexts, uses, totals), unit_weights(totals)


@summing_kernel
def _means(contexts: np.ndarray, uses: Grouped, totals: np.ndarray) -> np.ndarray:
    means = np.zeros((len(totals), contexts.shape[1]), np.float32)
    for cell in range(len(totals)):
        mean = address(means, cell)
        for use in range(uses.bounds[cell], uses.bounds[cell + 1]):
            add_scaled(mean, mean, address(contexts, use), uses.counts[use] / totals[cell], contexts.shape[1])
    return means


@summing_kernel
def summarise(
    contexts: np.ndarray, uses: Grouped, cells: tuple[np.ndarray, np.ndarray], habits: np.ndarray, gains: np.ndarray
) -> np.ndarray:
    """Per cell: its mean context, then the mean of its uses weighted by how unlike the word they look.

    A sense that only some uses have is drowned in the first half and stands out in the second.
    Axes have unit noise, and ``gains`` says how far words differ along each.
    """
    means, weights = cells
    axes = contexts.shape[1]
    values, scale = np.zeros((len(weights), 2 * axes), np.float32), np.sqrt(gains / (2 * gains.sum()))
    total, usual, shift = np.zeros(axes, np.float32), np.zeros(axes, np.float32), np.zeros(axes, np.float32)
    for word in range(len(uses.starts) - 1):
        first, last = uses.starts[word], uses.starts[word + 1]
        weight, total[:] = weights[first:last].sum(), 0
        for cell in range(first, last):
            habit = habits[min(uses.units[cell], len(habits) - 1)]
            for axis in range(axes):
                values[cell, axis] = means[cell, axis] - habit[axis]
                total[axis] += weights[cell] * values[cell, axis]
        for cell in range(first, last):
            # The word's usual context comes from the other units alone, or a large unit would always look usual.
            habit, bias, count = habits[min(uses.units[cell], len(habits) - 1)], np.float32(0), np.float32(0)
            for axis in range(axes):
                others = total[axis] - weights[cell] * values[cell, axis]
                usual[axis] = others * gains[axis] / ((weight - weights[cell]) * gains[axis] + np.float32(1))
                bias += usual[axis] * (habit[axis] + usual[axis] / np.float32(2))
                shift[axis] = 0
            strangeness = np.float32(0)
            for use in range(uses.bounds[cell], uses.bounds[cell + 1]):
                fit = -bias  # log odds of this word against words in general
                for axis in range(axes):
                    fit += contexts[use, axis] * usual[axis]
                strange = np.float32(uses.counts[use] / (1 + np.exp(np.minimum(FIT_SLOPE * fit + FIT_OFFSET, 30.0))))
                for axis in range(axes):
                    shift[axis] += strange * contexts[use, axis]
                strangeness, count = strangeness + strange, count + uses.counts[use]
            for axis in range(axes):
                pull = shift[axis] - strangeness * (habit[axis] + usual[axis])
                values[cell, axes + axis] = pull * scale[axis] / count
            for axis in range(axes):
                values[cell, axis] *= scale[axis]
        # With many uses to a unit, its mean is already sharp and the second half adds less.
        per_unit = (uses.bounds[last] - uses.bounds[first]) / max(last - first, 1)
        _balance(values[first:last], weights[first:last], STRANGE_WEIGHT / (STRANGE_FADE + per_unit))
    return values


@summing_kernel
def _balance(values: np.ndarray, weights: np.ndarray, ratio: float) -> None:
    """Give the second half of the axes ``ratio`` times the variance of the first."""
    half, total = values.shape[1] // 2, weights.sum()
    mean, spread = np.zeros(2 * half, np.float32), np.zeros(2 * half, np.float32)
    for cell in range(len(weights)):
        for axis in range(2 * half):
            mean[axis] += weights[cell] / total * values[cell, axis]
    for cell in range(len(weights)):
        for axis in range(2 * half):
            spread[axis] += weights[cell] * (values[cell, axis] - mean[axis]) ** 2
    # Where no use looks strange, the second half is rounding error and must stay small.
    first = spread[:half].sum()
    factor = np.float32(np.sqrt(ratio * first / max(spread[half:].sum(), 1e-4 * first, 1e-30)))
    for cell in range(len(weights)):
        for axis in range(half, 2 * half):
            values[cell, axis] *= factor
