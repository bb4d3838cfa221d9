"""Word vectors from counts: positive pointwise mutual information (PPMI), cut down by an SVD.

They see no label, so they are the same under every shuffle, and they need no seed and no order of the rows.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import linalg

from ...corpus.columns import recode
from ...corpus.contents import slots_of
from ...corpus.corpus import Corpus, once_per_corpus
from ...support.random_streams import FIXED_SEED
from ...support.runtime import in_threads, kernel, one_blas_thread, progress_bar
from ...support.simd import address, prefetch
from ...support.storage import scratch_array
from ..design.design import whole_corpus
from ..words.candidates import count_uses
from ..words.occurrences import Grouped, group_by_unit, sample_uses, uses_per_unit

NARROW_SIZE, WIDE_SIZE = 48, 96
NARROW_WINDOW, WIDE_WINDOW = 2, 10
MOST_WORDS = 50_000  # their numbers must fit 16 bits
FEWEST_USES = 4  # for a vector
CONTEXT_WORDS = 4096  # the commonest, whose presence near a word is counted; for narrow vectors half, on each side
CORE_WORDS = 4096  # the commonest words, on which the axes are fitted
SAMPLED_UNITS = 2000
SMOOTHING = 0.75  # the power of a context word's count in PMI, as in word2vec, so that rare ones do not dominate
SVD_ROUNDS, SVD_SPARE_AXES = 10, 16  # with fewer rounds, a small edit of the corpus moves the axes
_BATCH_WORDS = 64


class Embedding(NamedTuple):
    projections: np.ndarray  # word by axis: the PPMI rows, at unit length, on the SVD's axes, strongest first
    basis: np.ndarray  # context word by axis
    strengths: np.ndarray  # the singular values

    def vectors(self, size: int | None = None, power: float = 0.5) -> np.ndarray:
        """Unit vectors on the first axes, each axis weighted by its strength to the ``power``."""
        scaled = self.projections[:, :size] * self.strengths[:size] ** np.float32(power - 1)
        return unit_length(scaled)


class WordVectors(NamedTuple):
    ids: np.ndarray  # in the corpus, commonest first
    counts: np.ndarray
    slots: np.ndarray  # per token of the corpus: one more than its word's place in ids, or 0
    narrow: Embedding  # words are near if they fill the same place in a sentence
    wide: Embedding  # words are near if they share a topic

    def of(self, offsets: np.ndarray, uses: Grouped) -> tuple[Embedding, Embedding]:
        """Narrow and wide vectors for any sets of uses, each taken as if it were a word."""
        narrow, wide = _ppmi(self.slots, offsets, uses, _log_chance(self.counts))
        return (
            self.narrow._replace(projections=narrow @ self.narrow.basis),
            self.wide._replace(projections=wide @ self.wide.basis),
        )


def unit_length(vectors: np.ndarray) -> np.ndarray:
    """Rows of zeros stay zeros."""
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)[:, None]


@once_per_corpus
def word_vectors(corpus: Corpus, workers: int) -> WordVectors:
    design = whole_corpus(corpus)
    counts = design.word_counts
    ids = np.argsort(-counts, kind="stable")[:MOST_WORDS]
    ids = ids[counts[ids] >= min(FEWEST_USES, counts.max())]
    slots = _token_slots(corpus, ids)
    units = count_uses(design, dict.fromkeys(ids.tolist(), ""), {}).units[:, 0]
    sample = sample_uses(design, ids, SAMPLED_UNITS, uses_per_unit(np.minimum(units, SAMPLED_UNITS)))
    log_chance = _log_chance(counts[ids])
    batches = np.array_split(np.arange(len(ids)), range(_BATCH_WORDS, len(ids), _BATCH_WORDS))
    core, rest = batches[: CORE_WORDS // _BATCH_WORDS], batches[CORE_WORDS // _BATCH_WORDS :]

    def ppmi(words: np.ndarray) -> np.ndarray:
        return _ppmi(slots, corpus.contents.offsets, group_by_unit(design, sample.of(words)), log_chance)

    def project(tables: np.ndarray) -> list[np.ndarray]:
        return [rows @ basis for rows, (basis, _) in zip(tables, axes, strict=True)]

    with one_blas_thread(), progress_bar("Word vectors", len(ids), "words") as bar:
        tables = np.empty((2, sum(map(len, core)), log_chance.shape[2]), np.float32)
        for words, rows in zip(core, in_threads(ppmi, core, workers), strict=True):
            tables[:, words] = rows
        axes = list(in_threads(lambda kind: _main_axes(tables[kind], (NARROW_SIZE, WIDE_SIZE)[kind]), (0, 1), workers))
        parts = []
        for part in chain([project(tables)], in_threads(lambda words: project(ppmi(words)), rest, workers)):
            parts.append(part)
            bar.update(len(part[0]))
    narrow, wide = (Embedding(np.concatenate([part[kind] for part in parts]), *axes[kind]) for kind in (0, 1))
    return WordVectors(ids, counts[ids], slots, narrow, wide)


def _log_chance(counts: np.ndarray) -> np.ndarray:
    """For the narrow and the wide window, the log probability of each column. With few words, some stay empty."""
    half = min(CONTEXT_WORDS // 2, len(counts))
    chance = np.array([np.tile(counts[:half], 2), np.pad(counts, (0, half))[: 2 * half]]) ** SMOOTHING
    return np.log(np.maximum(chance / chance.sum(1, keepdims=True), 1e-20), dtype=np.float32)[:, None]


def _token_slots(corpus: Corpus, ids: np.ndarray) -> np.ndarray:
    tokens, slots = corpus.contents.tokens, (slots_of(ids, len(corpus.words)) + 1).astype(np.uint16)
    out = scratch_array(len(tokens), np.uint16, busy=True)
    recode(tokens, slots, out)
    return out


def _ppmi(slots: np.ndarray, offsets: np.ndarray, uses: Grouped, log_chance: np.ndarray) -> np.ndarray:
    """For the narrow and the wide window: word by context word, each row at unit length."""
    tables = np.zeros((2, len(uses.starts) - 1, log_chance.shape[2] + 1), np.float32)
    _count_neighbours(slots, offsets, uses, tables)
    tables = tables[:, :, 1:] / np.maximum(tables[:, :, 1:].sum(2, keepdims=True), 1e-9)
    np.log(np.maximum(tables, 1e-30, out=tables), out=tables)
    tables -= log_chance
    np.maximum(tables, 0, out=tables)
    tables /= np.maximum(np.sqrt(np.einsum("kij,kij->ki", tables, tables)), 1e-9)[..., None]
    return tables


@kernel
def _count_neighbours(slots: np.ndarray, offsets: np.ndarray, uses: Grouped, tables: np.ndarray) -> None:
    """Nearer words count more. Column 0 takes the words that are no context words."""
    width, half = tables.shape[2], tables.shape[2] // 2
    for word in range(len(uses.starts) - 1):
        narrow, wide = tables[0, word], tables[1, word]
        for use in range(uses.bounds[uses.starts[word]], uses.bounds[uses.starts[word + 1]]):
            prefetch(address(slots, uses.tokens[min(use + 8, len(uses.tokens) - 1)]), 1)
            token, row, count = uses.tokens[use], uses.rows[use], uses.counts[use]
            for at in range(max(token - WIDE_WINDOW, offsets[row]), min(token + WIDE_WINDOW + 1, offsets[row + 1])):
                slot, distance = slots[np.uint64(at)], abs(at - token)
                column = np.uint64(slot * ((slot < width) & (distance > 0)))
                wide[column] += count * np.float32(WIDE_WINDOW + 1 - distance)
                if distance <= NARROW_WINDOW and 0 < column <= half:
                    narrow[np.int64(column) + half * (at > token)] += count * np.float32(NARROW_WINDOW + 1 - distance)


def _main_axes(rows: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The first right singular vectors and their values, by subspace iteration. Those that do not exist are zeros."""
    images = np.random.default_rng(FIXED_SEED).standard_normal((len(rows), size + SVD_SPARE_AXES), np.float32)
    for _ in range(SVD_ROUNDS):
        basis = linalg.qr(rows.T @ images, mode="economic", check_finite=False)[0]
        images = rows @ basis
    _, strengths, turn = linalg.svd(images, full_matrices=False, check_finite=False)
    found = int(np.count_nonzero(strengths[:size] > 1e-4 * strengths[0]))
    missing = size - found
    return np.pad(basis @ turn[:found].T, ((0, 0), (0, missing))), np.pad(
        strengths[:found], (0, missing), constant_values=1
    )
