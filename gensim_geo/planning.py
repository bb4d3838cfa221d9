"""The random choices of a training job: subsampling, window sizes and negatives."""

from typing import NamedTuple

import numpy as np

from .differentials import RowIndex, find_row
from .kernels import Plan
from .runtime import kernel
from .sampling import draw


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
    kept = 0
    for span in range(len(spans.starts)):
        for at in range(spans.starts[span], spans.stops[span]):
            state, luck, reach = draw(state)
            plan.words[kept] = sampling.vocabulary[tokens[at], 0]
            plan.reach[kept] = 1 + (reach * sampling.window >> 32) if sampling.shrink_windows else sampling.window
            kept += luck < sampling.vocabulary[tokens[at], 1]
        plan.bounds[span + 1] = kept
        for facet in range(spans.labels.shape[1]):
            label = spans.labels[span, facet]
            for token in range(plan.bounds[span], kept):
                plan.active[token, facet] = find_row(index, label, plan.words[token]) if label >= 0 else -1
    for token in range(kept):
        for which in range(sampling.negative):
            state, place, luck = draw(state)
            word = place * len(sampling.noise) >> 32
            alias = np.int64(sampling.noise[word, 1])
            plan.negatives[token, which] = word if luck < sampling.noise[word, 0] else alias
