"""Kernels that turn each use of a word into a context vector, and each unit's uses into one summary."""

from typing import NamedTuple

import numpy as np

from ..runtime import summing_kernel
from ..simd import add_scaled, address, prefetch
from .cells import unit_weights
from .occurrences import Grouped


class Recipe(NamedTuple):
    """A context vector is a sum of terms, each a table's row for the word at some distance."""

    slots: np.ndarray  # corpus word -> row of tables, or -1
    tables: np.ndarray  # row, table, axis
    terms: np.ndarray  # distance, table, first axis of the result
    weights: np.ndarray  # per term
    axes: int


@summing_kernel
def use_contexts(tokens: np.ndarray, offsets: np.ndarray, uses: Grouped, recipe: Recipe) -> np.ndarray:
    contexts, width = np.zeros((len(uses.tokens), recipe.axes), np.float32), recipe.tables.shape[2]
    for use, centre in enumerate(uses.tokens):
        ahead = min(use + 8, len(uses.tokens) - 1)
        prefetch(address(tokens, max(uses.tokens[ahead] - 8, 0)), 32)
        prefetch(address(offsets, uses.rows[ahead]), 1)
        start, stop = offsets[uses.rows[use]], offsets[uses.rows[use] + 1]
        for term in range(len(recipe.terms)):
            at = centre + recipe.terms[term, 0]
            if start <= at < stop and recipe.slots[tokens[at]] >= 0:
                row = address(recipe.tables, recipe.slots[tokens[at]]) + 4 * width * recipe.terms[term, 1]
                target = address(contexts, use) + 4 * recipe.terms[term, 2]
                add_scaled(target, target, row, recipe.weights[term], width)
    return contexts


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
                strange = np.float32(uses.counts[use] / (1 + np.exp(np.minimum(0.5 * fit + 0.5, 30.0))))
                for axis in range(axes):
                    shift[axis] += strange * contexts[use, axis]
                strangeness, count = strangeness + strange, count + uses.counts[use]
            for axis in range(axes):
                values[cell, axes + axis] = (
                    (shift[axis] - strangeness * (habit[axis] + usual[axis])) * scale[axis] / count
                )
            for axis in range(axes):
                values[cell, axis] *= scale[axis]
        # With many uses to a unit, its mean is already sharp and the second half adds less.
        per_unit = (uses.bounds[last] - uses.bounds[first]) / max(last - first, 1)
        _balance(values[first:last], weights[first:last], 7 / (2 + per_unit))
    return values


@summing_kernel
def _balance(values: np.ndarray, weights: np.ndarray, ratio: float) -> None:
    """Give the second half of the axes ``ratio`` times the variance of the first."""
    half, mean, spread = (
        values.shape[1] // 2,
        np.zeros(values.shape[1], np.float32),
        np.zeros(values.shape[1], np.float32),
    )
    total = weights.sum()
    for cell in range(len(weights)):
        for axis in range(2 * half):
            mean[axis] += weights[cell] / total * values[cell, axis]
    for cell in range(len(weights)):
        for axis in range(2 * half):
            spread[axis] += weights[cell] * (values[cell, axis] - mean[axis]) ** 2
    # Where no use looks strange, the second half is rounding error and must stay small.
    factor = np.float32(
        np.sqrt(ratio * spread[:half].sum() / max(spread[half:].sum(), 1e-4 * spread[:half].sum(), 1e-30))
    )
    for cell in range(len(weights)):
        for axis in range(half, 2 * half):
            values[cell, axis] *= factor
