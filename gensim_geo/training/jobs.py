"""The random choices of a training job: subsampling, window sizes and negatives."""

from typing import NamedTuple

import numpy as np

from ..support.random_streams import draw
from ..support.runtime import kernel
from ..support.simd import address, prefetch
from .arrays import Plan, RowIndex, find_row


class Spans(NamedTuple):
    """The stretches of text in one job."""

    starts: np.ndarray
    stops: np.ndarray
    labels: np.ndarray  # one per span and facet; -1 for none


class Sampling(NamedTuple):
    vocabulary: np.ndarray  # per word of the corpus: its row in the model or -1, and its chance in 2^32 to be kept
    noise: np.ndarray  # alias table
    negative: int
    window: int
    shrink_windows: bool


def empty_plan(tokens: int, spans: Spans, negative: int) -> Plan:
    return Plan(
        bounds=np.zeros(len(spans.starts) + 1, np.int64),
        words=np.empty(tokens, np.int32),
        active=np.empty((tokens, spans.labels.shape[1]), np.int32),
        reach=np.empty(tokens, np.int32),
        negatives=np.empty((tokens, negative), np.int32),
    )


def plan_job(tokens: np.ndarray, spans: Spans, sampling: Sampling, index: RowIndex, seed: np.uint64) -> Plan:
    plan = empty_plan(int((spans.stops - spans.starts).sum()), spans, sampling.negative)
    _fill(tokens, spans, sampling, index, seed, plan)
    return Plan(plan.bounds, *(array[: plan.bounds[-1]] for array in plan[1:]))


@kernel
def _fill(tokens: np.ndarray, spans: Spans, sampling: Sampling, index: RowIndex, state: np.uint64, plan: Plan) -> None:
    vocabulary, noise, kept, last = sampling.vocabulary, sampling.noise, np.uint64(0), len(spans.starts) - 1
    for span in range(len(spans.starts)):
        prefetch(address(tokens, min(spans.starts[min(span + 2, last)], len(tokens) - 1)), 64)
        first = kept
        # Indices are unsigned, so that Numba does not test for one from the end.
        for at in range(np.uint64(spans.starts[span]), np.uint64(spans.stops[span])):
            state, luck, reach = draw(state)
            word = np.uint32(tokens[at])
            plan.words[kept] = vocabulary[word, 0]
            plan.reach[kept] = 1 + (reach * sampling.window >> 32) if sampling.shrink_windows else sampling.window
            kept += np.uint64(luck < vocabulary[word, 1])
        plan.bounds[span + 1] = kept
        for facet in range(spans.labels.shape[1]):
            label = spans.labels[span, facet]
            for token in range(first, kept):
                plan.active[token, facet] = find_row(index, label, plan.words[token]) if label >= 0 else -1
    negatives = plan.negatives.reshape(-1)
    for at in range(np.int64(kept) * sampling.negative):
        state, place, luck = draw(state)
        row = np.uint32(place * len(noise) >> 32)
        alias = noise[row, 1]
        negatives[at] = alias + (row - np.int64(alias)) * (luck < noise[row, 0])  # a branch could not be predicted
