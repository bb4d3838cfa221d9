"""An epoch: which texts it visits, in what order, on which threads and at what rate."""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..kernels import train_job
from ..support.ragged import batches, bounds_of
from ..support.runtime import in_threads
from .arrays import KernelSettings, RowIndex, Tree, Weights, new_scratch
from .jobs import Sampling, Spans, sample_job

LONGEST_SPAN = 10_000  # tokens; a longer text trains as several, which no window crosses
JOB_WORK = 1 << 32  # multiply-adds, roughly: long enough to hide Python, short enough for Ctrl-C
MOST_SHUFFLED = 1 << 22  # a corpus with more texts is shuffled in short runs of adjacent ones
ROUND_TEXTS = 1 << 18
PENALTY_ROUNDS = 16  # steps of the L2 penalty in an epoch
SMALL_EPOCH = 1 << 20  # tokens; counted rows may always fill this much
MOST_REPEATS = 8  # beyond which an epoch visits at most this many times the stored tokens


class Texts(NamedTuple):
    tokens: np.ndarray
    offsets: np.ndarray
    labels: list[np.ndarray]  # per facet, the label of each text; -1 for none
    visits: np.ndarray | None  # expected visits to each text in an epoch; None for one each

    def epoch_size(self) -> float:
        return (
            len(self.tokens) if self.visits is None else float(np.einsum("i,i->", np.diff(self.offsets), self.visits))
        )


class EpochInputs(NamedTuple):
    weights: Weights
    tree: Tree
    row_index: RowIndex
    sampling: Sampling
    settings: KernelSettings
    l2: float
    differential_words: np.ndarray  # the word of each differential row


class JobReport(NamedTuple):
    trained: int  # tokens
    seen: int
    loss: float


def expected_visits(offsets: np.ndarray, weights: np.ndarray | None) -> np.ndarray | None:
    """Visits in proportion to each text's weight, scaled down where counts would make an epoch huge."""
    if weights is None:
        return None
    wanted = float(np.einsum("i,i->", np.diff(offsets), weights, dtype=float))
    return weights * min(1.0, max(MOST_REPEATS * float(offsets[-1]), SMALL_EPOCH) / max(wanted, 1.0))


def _rounds(texts: Texts, least_rounds: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    """An epoch's visits to texts, shuffled, a part at a time."""
    total = len(texts.offsets) - 1
    run = -(-total // MOST_SHUFFLED)
    runs = random.permutation(-(-total // run)) * run
    rounds = max(least_rounds, -(-total // ROUND_TEXTS))
    # A row that outweighs a whole round's share is spread over all rounds.
    heavy = np.zeros(0, np.int64) if texts.visits is None else np.flatnonzero(texts.visits >= max(rounds, 2))
    for part in np.array_split(runs, rounds):
        rows = (part[:, None] + np.arange(run)).ravel()
        rows = rows[rows < total]
        if texts.visits is not None:
            light = rows[texts.visits[rows] < max(rounds, 2)]
            visits = np.concatenate([texts.visits[light], texts.visits[heavy] / rounds])
            rows = np.repeat(np.concatenate([light, heavy]), (visits + random.random(len(visits))).astype(np.int64))
        yield rows if texts.visits is None and run == 1 else random.permutation(rows)


def _spans(texts: Texts, rows: np.ndarray, longest: int, random: np.random.Generator) -> Spans:
    starts, stops = texts.offsets[rows], texts.offsets[rows + 1]
    parts = -(-(stops - starts) // longest)
    if parts.max(initial=0) > 1:
        part = np.arange(parts.sum()) - np.repeat(bounds_of(parts)[:-1], parts)
        order = random.permutation(len(part))
        rows = np.repeat(rows, parts)[order]
        starts = texts.offsets[rows] + part[order] * longest
        stops = np.minimum(starts + longest, texts.offsets[rows + 1])
    labels = np.empty((len(rows), len(texts.labels)), np.int32)
    for facet, codes in enumerate(texts.labels):
        labels[:, facet] = codes[rows]
    return Spans(starts, stops, labels)


def _job_seed(random: np.random.Generator) -> np.uint64:
    """Each job has a stream of its own, so its choices do not depend on the thread that takes it."""
    return random.integers(2**63, dtype=np.uint64)


def train_epoch(
    texts: Texts, inputs: EpochInputs, rates: tuple[float, float], random: np.random.Generator
) -> Iterator[JobReport]:
    """Train while the rate falls from ``rates[0]`` to ``rates[1]``, reporting each job as it ends."""
    weights, settings, total = inputs.weights, inputs.settings, max(texts.epoch_size(), 1)
    depth = int(np.diff(inputs.tree.starts).max(initial=0))
    outputs = depth + inputs.sampling.negative + 1
    token_work = 3 * weights.main.shape[1] * outputs * (settings.window if settings.skip_gram else 2)
    job_tokens = int(max(min(JOB_WORK / token_work, total / (8 * settings.threads), 1 << 17), 64))
    longest = int(np.clip(2 * JOB_WORK / token_work, 64, LONGEST_SPAN))
    per_thread = threading.local()

    def rate_after(tokens: float) -> float:
        return rates[0] + (rates[1] - rates[0]) * min(tokens / total, 1.0)

    def run(task: tuple[Spans, int, int, np.uint64]) -> JobReport:
        spans, before, after, seed = task
        if not hasattr(per_thread, "scratch"):
            per_thread.scratch = new_scratch(weights, settings, depth, inputs.sampling.negative)
        job = sample_job(texts.tokens, spans, inputs.sampling, inputs.row_index, seed)
        job_rates = rate_after(before), rate_after(after)
        loss = train_job(job, weights, inputs.tree, settings, per_thread.scratch, job_rates)
        return JobReport(len(job.words), after - before, loss)

    done = 0
    for rows in _rounds(texts, PENALTY_ROUNDS if inputs.l2 else 1, random):
        spans = _spans(texts, rows, longest, random)
        bounds = done + bounds_of(spans.stops - spans.starts)
        tasks = (
            (Spans(*(part[a:b] for part in spans)), int(bounds[a]), int(bounds[b]), _job_seed(random))
            for a, b in batches(bounds, job_tokens)
        )
        yield from in_threads(run, tasks, settings.threads)
        if inputs.l2:
            _shrink(inputs, rate_after((done + bounds[-1]) / 2) * (bounds[-1] - done) / total)
        done = bounds[-1]
    if not np.isfinite(weights.main[:1000]).all():
        raise InputError(f"training diverged at a rate of {rates[0]:.3g}. Use a smaller alpha; the default is 0.025.")


def _shrink(inputs: EpochInputs, step: float) -> None:
    """Follow the gradient of ``l2 * (sum of all squared weights)`` exactly, so that no l2 overshoots."""
    weights, pull = inputs.weights, np.float32(-2 * inputs.l2 * step)
    for table in (weights.tree_output, weights.noise_output):
        table *= np.exp(pull)
    factors = np.exp(pull * np.resize(weights.locks, len(weights.main)))[:, None]
    np.multiply(weights.main, factors, out=weights.main)
    np.multiply(weights.differentials, factors[inputs.differential_words], out=weights.differentials)
