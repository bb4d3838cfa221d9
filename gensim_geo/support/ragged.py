"""Rows of different lengths, held as one flat array and the bounds of each row in it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from .runtime import kernel
from .storage import scratch_array

_CHUNK = 1 << 20


def batches(bounds: np.ndarray, size: int) -> Iterator[tuple[int, int]]:
    """Runs of rows that each span about ``size``, or one row where that is longer."""
    start = 0
    while start < len(bounds) - 1:
        stop = max(start + 1, int(np.searchsorted(bounds, bounds[start] + size, "right")) - 1)
        yield start, stop
        start = stop


def bounds_of(lengths: np.ndarray) -> np.ndarray:
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def combine(*columns: np.ndarray) -> np.ndarray:
    """A code for each combination of codes, in their sorted order."""
    combined = np.zeros(len(columns[0]), np.int32)
    for codes in columns:
        if len(codes) and codes.min() < codes.max():
            keys = combined * np.int64(codes.max() + 2)
            keys += codes
            known = pd.Index(np.sort(pd.unique(keys)))
            for start in range(0, len(keys), _CHUNK):  # a corpus can have a hundred million rows
                combined[start : start + _CHUNK] = known.get_indexer(keys[start : start + _CHUNK])
    return combined


def summing(codes: np.ndarray, size: int, weights: np.ndarray | None = None) -> sparse.csc_array:
    """The matrix that adds up weighted rows by their codes."""
    weights = np.ones(len(codes), np.float32) if weights is None else weights
    return sparse.csc_array((weights, codes, np.arange(len(codes) + 1)), (size, len(codes)))


def gather(values: np.ndarray, bounds: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """``values[bounds[row]:bounds[row + 1]]`` for each row, end to end."""
    return gather_runs(values, bounds[rows], bounds[rows + 1])


def gather_runs(values: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    item = values.itemsize * int(np.prod(values.shape[1:]))
    gathered = scratch_array(int((stops - starts).sum()) * item, np.uint8)
    _copy_runs(values.reshape(-1).view(np.uint8), starts * item, stops * item, gathered)
    return gathered.view(values.dtype).reshape(-1, *values.shape[1:])


def close_gaps(values: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """As ``gather_runs`` for runs that are in order, but in place."""
    item, data = values.strides[0], values.reshape(-1).view(np.uint8)
    _copy_runs(data, starts * item, stops * item, data)
    return values[: int((stops - starts).sum())]


@kernel
def _copy_runs(source: np.ndarray, starts: np.ndarray, stops: np.ndarray, target: np.ndarray) -> None:
    filled = 0
    for run in range(len(starts)):
        part, room = source[starts[run] : stops[run]], target[filled:]
        for at in range(len(part)):
            room[at] = part[at]
        filled += len(part)
