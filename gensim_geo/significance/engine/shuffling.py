"""The permutation kernel.

Each unit that uses a word has a value (a vector) and a weight. Values are centred within each
stratum and weighted; a side's departure is the squared length of its sum, over what chance
would give for a side of its make-up. The statistic is the root mean square of the departures,
so one region that stands out is not lost among fifty that do not.
"""

from typing import Any, NamedTuple

import numpy as np

from ...support.random_streams import draw, scramble
from ...support.registers import every_lane, lane_sum, load, positive_part, quotient, store
from ...support.runtime import inner_kernel, summing_kernel
from ...support.simd import LANES, address
from .cells import Cells, Labels
from .layout import SIDE, START, STOP, STRATUM, Layout, alike_sides, lay_out

ENOUGH = 20  # exceedances at which a test's shuffles stop, unless it is close to the list's threshold
TIES = 1e-4  # a shuffle this close to the observed value counts as reaching it
_BYTES = 4 * LANES


class Tally(NamedTuple):
    """Where the shuffles stand. Arrays are word by test: a word has one test, or one for each side."""

    statistic: np.ndarray  # NaN if the test cannot be made
    side: np.ndarray  # the test's own, or else the one that departs most
    shuffles: np.ndarray
    exceedances: np.ndarray
    enough: np.ndarray  # exceedances at which to stop
    null: np.ndarray  # per word, the first shuffles


class _Deal(NamedTuple):
    """The cells as they are dealt to the sides that are still wanted."""

    order: np.ndarray
    runs: np.ndarray  # as in Layout, with START and STOP in ``order``
    bounds: np.ndarray  # of each wanted side's runs
    dealt: np.ndarray  # per stratum, where the dealt cells end
    departures: np.ndarray  # side by lane; a last row has the sum of their squares
    open_sides: np.ndarray  # where each side has a test of its own, those that go on come first
    alike: np.ndarray  # and one draw serves all the sides that are alike


@inner_kernel
def _place_sides(layout: Layout, deal: _Deal, as_labelled: bool) -> int:
    """Give the counted sides their places, so that no more is shuffled than they need. Returns how many they are."""
    for stratum in range(len(deal.dealt)):
        deal.dealt[stratum] = layout.strata[stratum]
    runs = sides = 0
    for run in range(len(layout.runs)):
        side, stratum = layout.runs[run, SIDE], layout.runs[run, STRATUM]
        if layout.counted[side]:
            size = layout.runs[run, STOP] - layout.runs[run, START]
            start = layout.runs[run, START] if as_labelled else deal.dealt[stratum]
            sides += runs == 0 or deal.runs[runs - 1, SIDE] != side
            deal.runs[runs, SIDE], deal.runs[runs, STRATUM] = side, stratum
            deal.runs[runs, START], deal.runs[runs, STOP] = start, start + size
            deal.dealt[stratum] += size
            runs += 1
            deal.bounds[sides] = runs
    return sides


@inner_kernel
def _drop_settled(layout: Layout, deal: _Deal, tests: int, tally: Tally, word: int) -> int:
    """Count only the sides whose draws an open test needs. Returns how many tests are open."""
    still_open = 0
    for index in range(tests):
        side = deal.open_sides[index]
        layout.counted[side] = layout.counted[deal.alike[side]] = False
        if tally.exceedances[word, side] < tally.enough[word, side]:
            deal.open_sides[still_open] = side
            still_open += 1
    for index in range(still_open):
        layout.counted[deal.alike[deal.open_sides[index]]] = True
    return still_open


@inner_kernel
def _swap(order: np.ndarray, first: int, second: int) -> None:
    i, j = np.uint64(first), np.uint64(second)  # unsigned, so Numba does not test for an index from the end
    order[i], order[j] = order[j], order[i]


@inner_kernel
def _shuffle(layout: Layout, deal: _Deal, state: np.uint64) -> np.uint64:
    """Fisher-Yates within each stratum, only as far as needed. Returns the next random state."""
    for stratum in range(len(deal.dealt)):
        stop, end = deal.dealt[stratum], layout.strata[stratum + 1]
        for i in range(layout.strata[stratum], stop, 2):
            state, luck, more_luck = draw(state)
            _swap(deal.order, i, i + (luck * (end - i) >> 32))
            if i + 1 < stop:
                _swap(deal.order, i + 1, i + 1 + (more_luck * (end - i - 1) >> 32))
    return state


@inner_kernel
def _squared_sum(layout: Layout, deal: _Deal, first_run: int, last_run: int) -> Any:
    """Lane by lane, the squares of the sum of these runs' rows."""
    zero, offset, width = every_lane(0), 0, 4 * layout.rows.shape[1]
    square = zero
    while offset + 8 * _BYTES <= width:  # eight registers at a time, so that no addition waits for the one before
        a = b = c = d = e = f = g = h = zero
        for run in range(first_run, last_run):
            for i in range(deal.runs[run, START], deal.runs[run, STOP]):
                at = address(layout.rows, deal.order[np.uint64(i)]) + offset
                a, b, c, d = a + load(at), b + load(at + _BYTES), c + load(at + 2 * _BYTES), d + load(at + 3 * _BYTES)
                at += 4 * _BYTES
                e, f, g, h = e + load(at), f + load(at + _BYTES), g + load(at + 2 * _BYTES), h + load(at + 3 * _BYTES)
        square += (a * a + b * b) + (c * c + d * d) + (e * e + f * f) + (g * g + h * h)
        offset += 8 * _BYTES
    while offset < width:
        a = zero
        for run in range(first_run, last_run):
            for i in range(deal.runs[run, START], deal.runs[run, STOP]):
                a += load(address(layout.rows, deal.order[np.uint64(i)]) + offset)
        square += a * a
        offset += _BYTES
    return square


@inner_kernel
def _chance(layout: Layout, deal: _Deal, run: int) -> Any:
    """What a run adds to the variance of its side's sum."""
    weight = variance = every_lane(0)
    second = np.uint64(layout.masses.shape[1] - layout.words)
    for i in range(deal.runs[run, START], deal.runs[run, STOP]):
        cell = deal.order[np.uint64(i)]
        if layout.words == 1:
            weight += every_lane(layout.masses[cell, 0])
            variance += every_lane(layout.masses[cell, second])
        else:
            at = address(layout.masses, cell)
            weight, variance = weight + load(at), variance + load(at + 4 * np.int64(second))
    totals = address(layout.totals, deal.runs[run, STRATUM])
    share = weight * load(totals)
    rest = every_lane(1) - share
    return rest * rest * variance + share * share * positive_part(load(totals + _BYTES) - variance)


@inner_kernel
def _depart(layout: Layout, deal: _Deal, sides: int) -> None:
    total = every_lane(0)
    for index in range(sides):
        first_run, last_run = deal.bounds[index], deal.bounds[index + 1]
        square, chance = _squared_sum(layout, deal, first_run, last_run), every_lane(0)
        for run in range(first_run, last_run):
            chance += _chance(layout, deal, run)
        departure = quotient(every_lane(lane_sum(square)) if layout.words == 1 else square, chance)
        store(address(deal.departures, deal.runs[first_run, SIDE]), departure)
        total += departure * departure
    store(address(deal.departures, len(deal.departures) - 1), total)


@inner_kernel
def _test_layout(
    layout: Layout, deal: _Deal, first: int, state: np.uint64, most: int, design_effect: float, tally: Tally
) -> None:
    each_side, kept = tally.shuffles.shape[1] > 1, tally.null.shape[1]
    sides = _place_sides(layout, deal, True)
    tests = sides if each_side else min(layout.words, len(tally.shuffles) - first)
    for index in range(sides):
        deal.open_sides[index] = deal.runs[deal.bounds[index], SIDE]
    step, labelled = 0, True
    while sides:
        _depart(layout, deal, sides)
        place_again, going = labelled, step + 1 - labelled < kept
        for index in range(tests):
            side = deal.open_sides[index] if each_side else 0
            word, lane = (first, 0) if each_side else (first + index, index)
            if each_side:
                value = deal.departures[side if labelled else deal.alike[side], 0]
            else:
                value = np.sqrt(deal.departures[-1, lane] / np.float32(sides))
            if labelled:
                step = max(step, tally.shuffles[word, side])
                tally.statistic[word, side] = value
                for other in range(len(layout.counted) if len(layout.counted) > 2 and not each_side else 0):
                    if deal.departures[other, lane] > deal.departures[tally.side[word, 0], lane]:
                        tally.side[word, 0] = other
            else:
                value *= np.float32(design_effect)
                if step < kept:
                    tally.null[word, step] = value
                if tally.exceedances[word, side] < tally.enough[word, side] and tally.shuffles[word, side] < most:
                    observed = tally.statistic[word, side]
                    tally.shuffles[word, side] += 1
                    tally.exceedances[word, side] += value >= observed - TIES * max(observed, 1.0)
            if tally.exceedances[word, side] < tally.enough[word, side]:
                going |= tally.shuffles[word, side] < most
            elif each_side:
                place_again = True
        if not going:
            break
        step, labelled = step + 1 - labelled, False
        if place_again:
            tests = _drop_settled(layout, deal, tests, tally, first) if each_side else tests
            sides = _place_sides(layout, deal, False)
        state = _shuffle(layout, deal, state)


@summing_kernel
def permute(
    cells: Cells, labels: Labels, by_residuals: bool, together: int, seeds: np.ndarray, most: int, tally: Tally
) -> None:
    """Go on shuffling for each test until enough shuffles reach its statistic, or ``most`` are made.

    ``together`` is the number of words in a layout.
    """
    for first in range(0, len(seeds), together):
        layout = lay_out(cells, first, together, labels, by_residuals)
        order, departures = np.empty(len(layout.rows), np.uint32), np.zeros((labels.sides + 1, LANES), np.float32)
        for i in range(len(order)):
            order[i] = i
        for side in range(labels.sides):
            departures[side, :] = -1  # a side that is not counted never stands out
        bounds, dealt = np.zeros(labels.sides + 1, np.int64), np.zeros(len(layout.totals), np.int64)
        runs, open_sides = np.zeros((len(layout.runs), 4), np.int64), np.zeros(labels.sides, np.int64)
        alike = alike_sides(layout) if tally.shuffles.shape[1] > 1 else np.zeros(0, np.int64)
        deal = _Deal(order, runs, bounds, dealt, departures, open_sides, alike)
        _test_layout(layout, deal, first, scramble(seeds[first]), most, labels.design_effect, tally)
