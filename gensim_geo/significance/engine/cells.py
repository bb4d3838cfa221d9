"""What a signal hands to the permutation engine."""

from typing import NamedTuple

import numpy as np

AUTHOR_SHARE = 0.25  # how alike two uses by one unit are taken to be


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
    design_effect: float = 1.0  # chance is taken to vary this many times as much as the shuffles do


def unit_weights(uses: np.ndarray) -> np.ndarray:
    """A weight that levels off with a unit's uses, so that no unit counts for many."""
    return (uses / (1 + AUTHOR_SHARE * uses)).astype(np.float32)
