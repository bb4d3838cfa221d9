"""Figures, on matplotlib. Each function takes ``ax`` and returns it."""

from .figures import (
    dialect_matrix,
    distance_over_time,
    effect_by_frequency,
    frequency_bars,
    neighbourhoods,
    null_histogram,
    pos_bars,
)
from .maps import region_map, word_map
from .senses import sense_shares

__all__ = [
    "dialect_matrix",
    "distance_over_time",
    "effect_by_frequency",
    "frequency_bars",
    "neighbourhoods",
    "null_histogram",
    "pos_bars",
    "region_map",
    "sense_shares",
    "word_map",
]
