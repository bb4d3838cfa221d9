"""The space in which contexts are compared. It is fitted without looking at labels.

A use's raw context is its tapered window, in the corpus's wide vectors, and the two words to either
side, in its narrow ones. The space keeps the axes along which words differ most against the noise within one
word, so a neighbour's spelling, which tells words apart hardly at all, hardly counts.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import linalg, sparse

from ...corpus.corpus import Corpus, once_per_corpus
from ...support.ragged import summing
from ...support.runtime import one_blas_thread
from ...support.simd import aligned_zeros
from ..design.content_order import word_hashes
from ..design.design import Design, whole_corpus
from ..engine.cells import Cells
from ..words.occurrences import MAX_UNITS, Grouped, Occurrences, group_by_unit, over_batches, sample_uses, uses_per_unit
from .context_kernels import Recipe, cell_means, summarise, use_contexts
from .word_vectors import NARROW_SIZE, WIDE_SIZE, WIDE_WINDOW, WordVectors, word_vectors

AXES = 64
NEAR = (-1, 1, -2, 2)
AXIS_WORDS, HABIT_WORDS = 3000, 5000  # reference words on which the axes, and the units' habits, are fitted
REFERENCE_RANKS = 20_000  # the commonest words, from which they are picked
REFERENCE_USES = 50  # that such a word needs for a steady mean context
FEWEST_REFERENCES, RAREST_REFERENCE = 300, 10  # a small corpus goes down to so many uses to find so many words
HABIT_UNITS = 250_000  # a random share of any more gets no correction, which bounds the memory
RIDGE = 1e-2  # of the mean variance, added to every axis so that an empty one is not blown up
COMMON_SHARE = 1e-2  # of the tokens; a word near this counts less in a window, as under word2vec's subsampling
DISTRUST = 4  # a word with twice the usual scatter has a sixteenth of the say in the units' habits
TAPER = {at: (WIDE_WINDOW + 1 - abs(at)) / WIDE_WINDOW for at in range(-WIDE_WINDOW, WIDE_WINDOW + 1) if at}

Part = TypeVar("Part")


class Axes(NamedTuple):
    """The same for every comparison in a corpus."""

    recipe: Recipe
    gains: np.ndarray  # how far words differ along each axis, where the noise within a word is 1


@dataclass(frozen=True)
class ContextSpace:
    design: Design
    axes: Axes
    habits: np.ndarray  # what each unit does to every word's context; the last row serves the units with none

    def contexts(self, uses: Grouped) -> np.ndarray:
        return use_contexts(self.design.corpus.contents.offsets, uses, self.axes.recipe)

    def cells(self, occurrences: Occurrences) -> Cells:
        """The first AXES columns are the mean context, on a scale where two random words are 1 apart."""
        offsets, rows = self.design.corpus.contents.offsets, occurrences.uses[:, 0]
        # A word that is a whole text has no context, and taking its unit's habit off that would invent one.
        uses = group_by_unit(self.design, occurrences.where(offsets[1:][rows] - offsets[rows] > 1))
        contexts = self.contexts(uses)
        means, weights = cell_means(contexts, uses)
        values = summarise(contexts, uses, (means, weights), self.habits, self.axes.gains)
        return Cells(uses.starts, uses.units, values, weights)


def fit_space(design: Design, workers: int) -> ContextSpace:
    axes = context_axes(design.corpus, workers)
    with one_blas_thread():
        return ContextSpace(
            design, axes, _habits(design, _over_references(design, HABIT_WORDS, axes.recipe, _residuals, workers))
        )


@once_per_corpus
def context_axes(corpus: Corpus, workers: int) -> Axes:
    vectors = word_vectors(corpus, workers)
    with one_blas_thread():
        raw = _raw_recipe(vectors)
        basis, gains = _telling_axes(_over_references(whole_corpus(corpus), AXIS_WORDS, raw, _spreads, workers))
        return Axes(_projected(raw, basis), gains)


def reference_words(design: Design, most: int) -> np.ndarray:
    """Words that stand for all: common enough to have a steady context, and picked by a hash of their spelling."""
    counts = design.word_counts
    ids = np.argsort(-counts, kind="stable")[: min(REFERENCE_RANKS, np.count_nonzero(counts))]
    least = min(REFERENCE_USES, max(counts[ids[:FEWEST_REFERENCES][-1]], min(RAREST_REFERENCE, counts.max())))
    ids = ids[counts[ids] >= least]
    return ids[np.sort(np.argsort(word_hashes(design.corpus)[ids], kind="stable")[:most])]


def _over_references(
    design: Design, words: int, recipe: Recipe, work: Callable[[Cells], Part], workers: int
) -> Iterator[Part]:
    reference = reference_words(design, words)
    quota = uses_per_unit(np.full(len(reference), min(len(design.unit_side), MAX_UNITS)), least=8, in_all=1000)
    sample = sample_uses(design, reference, MAX_UNITS, quota)

    def run(_: np.ndarray, uses: Grouped) -> Part:
        contexts = use_contexts(design.corpus.contents.offsets, uses, recipe)
        return work(Cells(uses.starts, uses.units, *cell_means(contexts, uses)))

    return over_batches(design, sample, run, workers)


def _raw_recipe(vectors: WordVectors) -> Recipe:
    ratio = COMMON_SHARE * vectors.counts.sum() / vectors.counts
    weight = np.minimum(np.sqrt(ratio) + ratio, 1)
    mass = vectors.counts * weight / (vectors.counts @ weight)
    window = _whitened(vectors.wide.vectors(), mass) * weight[:, None]
    # Tables are equally wide, so the window has several. The narrow vectors' table is the last.
    tables = np.hstack([window, _whitened(vectors.narrow.vectors(), mass)]).reshape(len(mass), -1, NARROW_SIZE)
    parts = tables.shape[1] - 1
    terms = [(at, part, NARROW_SIZE * part) for part in range(parts) for at in TAPER]
    terms += [(at, parts, WIDE_SIZE + NARROW_SIZE * i) for i, at in enumerate(NEAR)]
    weights = np.array([*TAPER.values()] * parts + [1] * len(NEAR), np.float32)
    return Recipe(vectors.slots, slot_tables(tables), np.array(terms), weights, WIDE_SIZE + NARROW_SIZE * len(NEAR))


def _whitened(vectors: np.ndarray, mass: np.ndarray) -> np.ndarray:
    centred = vectors - mass @ vectors
    spread, basis = np.linalg.eigh((centred.T * mass) @ centred)
    return centred @ basis / np.sqrt(spread + RIDGE * spread.mean() + 1e-12)


def slot_tables(tables: np.ndarray) -> np.ndarray:
    """Aligned for the kernel, after a row of zeros for the words with no vector."""
    copy = aligned_zeros(len(tables) + 1, tables[0].size).reshape(-1, *tables.shape[1:])
    copy[1:] = tables
    return copy


def _projected(raw: Recipe, basis: np.ndarray) -> Recipe:
    """The recipe for ``raw context @ basis``, with the product done once per word."""
    window, narrow = raw.tables[1:, :-1].reshape(-1, WIDE_SIZE) @ basis[:WIDE_SIZE], raw.tables[1:, -1]
    places = np.split(basis[WIDE_SIZE:], len(NEAR))
    near = [narrow @ place + TAPER[at] * window for place, at in zip(places, NEAR, strict=True)]
    terms = [(at, NEAR.index(at) + 1 if at in NEAR else 0, 0) for at in TAPER]
    weights = np.array([1 if at in NEAR else taper for at, taper in TAPER.items()], np.float32)
    return Recipe(raw.slots, slot_tables(np.stack([window, *near], 1)), np.array(terms), weights, AXES)


def centred(cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """Each word's mean, and each cell's departure from it."""
    by_word = sparse.csr_array((cells.weights, np.arange(len(cells.units)), cells.starts))
    centres = by_word @ cells.values / by_word.sum(1)[:, None]
    return centres, cells.values - np.repeat(centres, np.diff(cells.starts), axis=0)


def _spreads(cells: Cells) -> tuple[np.ndarray, np.ndarray, int]:
    centres, residuals = centred(cells)
    noise = residuals[::2] * np.sqrt(cells.weights[::2, None])
    return centres, noise.T @ noise, len(noise)


def _telling_axes(parts: Iterator[tuple[np.ndarray, np.ndarray, int]]) -> tuple[np.ndarray, np.ndarray]:
    centres, noise, cells = [], np.zeros(()), 0
    for part_centres, scatter, size in parts:
        centres.append(part_centres)
        noise, cells = noise + scatter, cells + size
    spread = np.concatenate(centres).astype(float)
    spread -= spread.mean(0)
    signal, noise = spread.T @ spread / len(spread), noise / cells
    # A tiny or repetitive corpus has axes with no noise, or no signal, at all.
    noise += np.eye(len(noise)) * (RIDGE * noise.diagonal().mean() + 1e-3 * signal.diagonal().mean() + 1e-9)
    gains, basis = linalg.eigh(signal + noise / len(spread), noise)  # asked for a subset, LAPACK can fail on ties
    return basis[:, -AXES:].astype(np.float32), gains[-AXES:].astype(np.float32)


def _residuals(cells: Cells) -> tuple[Cells, np.ndarray]:
    centres, residuals = centred(cells)
    sizes = np.diff(cells.starts)
    squares = cells.weights * np.einsum("ij,ij->i", residuals, residuals)
    scatter = np.add.reduceat(squares, cells.starts[:-1]) / sizes / AXES
    # A word whose units disagree far more than usual has changed itself, and says little of their habits.
    trust = np.repeat(np.maximum(scatter, 1) ** -DISTRUST, sizes).astype(np.float32)
    return cells._replace(values=residuals, weights=cells.weights * trust), centres


def _habits(design: Design, parts: Iterator[tuple[Cells, np.ndarray]]) -> np.ndarray:
    """The mean context of all words, plus each unit's own shift as far as different words agree on it."""
    units = min(len(design.unit_side), HABIT_UNITS)
    sums, totals = np.zeros((units + 1, AXES), np.float32), np.zeros(units + 1)
    own_products, own_weight, centres = np.zeros(AXES), 0.0, []
    for cells, part_centres in parts:
        kept = cells.units < units
        weights, weighted = cells.weights[kept], cells.values[kept] * cells.weights[kept, None]
        present, codes = np.unique(cells.units[kept], return_inverse=True)
        by_unit = summing(codes, len(present))
        sums[present] += by_unit @ weighted
        totals[present] += by_unit @ weights
        own_products, own_weight = own_products + np.square(weighted).sum(0), own_weight + float(weights @ weights)
        centres.append(part_centres)
    cross_products = np.einsum("ij,ij->j", sums, sums, dtype=float) - own_products
    shared = (np.maximum(cross_products, 0) / max(totals @ totals - own_weight, 1.0)).astype(np.float32)
    sums *= shared
    sums /= totals[:, None].astype(np.float32) * shared + 1
    sums += np.concatenate(centres).mean(0)
    return sums
