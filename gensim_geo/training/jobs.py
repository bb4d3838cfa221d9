"""The random choices of a training job: subsampling, window sizes and negatives."""

from typing import NamedTuple

import numpy as np

from ..support.random_streams import draw
from ..support.runtime import kernel
from ..support.simd import address, prefetch
from .arrays import Job, RowIndex, find_row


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
    group: int  # neighbouring centre words that share their negatives and their reach


def sample_job(tokens: np.ndarray, spans: Spans, sampling: Sampling, index: RowIndex, seed: np.uint64) -> Job:
    most = int((spans.stops - spans.starts).sum())
    job = Job(
        bounds=np.zeros(len(spans.starts) + 1, np.int64),
        words=np.empty(most, np.int32),
        active=np.empty((most, spans.labels.shape[1]), np.int32),
        reach=np.empty(most, np.int32),
        negatives=np.empty((most // sampling.group + len(spans.starts), sampling.negative), np.int32),
    )
    groups = _fill(tokens, spans, sampling, index, seed, job)
    kept = slice(job.bounds[-1])
    return Job(job.bounds, job.words[kept], job.active[kept], job.reach[kept], job.negatives[:groups])


@kernel
def _fill(tokens: np.ndarray, spans: Spans, sampling: Sampling, index: RowIndex, state: np.uint64, job: Job) -> int:
    """Returns the number of groups."""
    vocabulary, noise, kept, last = sampling.vocabulary, sampling.noise, np.uint64(0), len(spans.starts) - 1
    groups = 0
    for span in range(len(spans.starts)):
        prefetch(address(tokens, min(spans.starts[min(span + 2, last)], len(tokens) - 1)), 64)
        first = kept
        # Indices are unsigned, so that Numba does not test for one from the end.
        for at in range(np.uint64(spans.starts[span]), np.uint64(spans.stops[span])):
            state, luck, reach = draw(state)
            word = np.uint32(tokens[at])
            job.words[kept] = vocabulary[word, 0]
            job.reach[kept] = 1 + (reach * sampling.window >> 32) if sampling.shrink_windows else sampling.window
            kept += np.uint64(luck < vocabulary[word, 1])
        job.bounds[span + 1] = kept
        begin, end = job.bounds[span], job.bounds[span + 1]
        for leader in range(begin, end if end - begin > 1 else begin, sampling.group):
            groups += 1
            for member in range(leader + 1, min(leader + sampling.group, end)):
                job.reach[member] = job.reach[leader]
        for facet in range(spans.labels.shape[1]):
            label = spans.labels[span, facet]
            for token in range(first, kept):
                job.active[token, facet] = find_row(index, label, job.words[token]) if label >= 0 else -1
    negatives = job.negatives.reshape(-1)
    for at in range(groups * sampling.negative):
        state, place, luck = draw(state)
        row = np.uint32(place * len(noise) >> 32)
        alias = noise[row, 1]
        negatives[at] = alias + (row - np.int64(alias)) * (luck < noise[row, 0])  # a branch could not be predicted
    return groups
