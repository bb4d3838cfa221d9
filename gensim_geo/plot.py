"""Figures, on matplotlib. Each function takes ``ax`` and returns it."""

from .report.maps import region_map, word_map
from .report.plots import (
    dialect_matrix,
    distance_over_time,
    effect_by_frequency,
    frequency_bars,
    neighbourhoods,
    null_histogram,
    pos_bars,
)

__all__ = [
    "dialect_matrix",
    "distance_over_time",
    "effect_by_frequency",
    "frequency_bars",
    "neighbourhoods",
    "null_histogram",
    "pos_bars",
    "region_map",
    "word_map",
]
