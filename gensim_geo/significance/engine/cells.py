"""What a signal hands to the permutation engine."""

from typing import NamedTuple

import numpy as np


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
