"""The space in which contexts are compared. It is fitted without looking at labels.

A use's raw context is its tapered window and the two words to either side, in vectors trained
without labels. The space keeps the axes along which words differ most against the noise within one
word, so a neighbour's spelling, which tells words apart hardly at all, hardly counts.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy import linalg, sparse

from ...corpus.columns import recode
from ...corpus.contents import slots_of
from ...corpus.corpus import Corpus
from ...support.ragged import batches
from ...support.runtime import in_threads, one_blas_thread
from ...support.simd import aligned_zeros
from ...support.storage import scratch_array
from ..design.design import Design
from ..engine.cells import Cells
from ..words.occurrences import MAX_UNITS, Occurrences, group_by_unit, sample_uses
from .context_kernels import Recipe, cell_means, summarise, use_contexts
from .word_vectors import SIZE, label_free_vectors

AXES = 64
WINDOW = 5
NEAR = (-1, 1, -2, 2)
REFERENCE_WORDS, REFERENCE_RANKS = 8000, 20_000  # the axes are fitted on so many words, spread over so many ranks
REFERENCE_USES = 50  # that such a word needs for a steady mean context
FEWEST_REFERENCES, RAREST_REFERENCE = 300, 10  # a small corpus goes down to so many uses to find so many words
HABIT_UNITS = 250_000  # a random share of any more gets no correction, which bounds the memory
RIDGE = 1e-2  # of the mean variance, added to every axis so that an empty one is not blown up
COMMON_SHARE = 1e-2  # of the tokens; a word near this counts less in a window, as under word2vec's subsampling
DISTRUST = 4  # a word with twice the usual scatter has a sixteenth of the say in the units' habits
_TAPER = {distance: (WINDOW + 1 - abs(distance)) / WINDOW for distance in range(-WINDOW, WINDOW + 1) if distance}
_BATCH_USES = 1 << 13
_KEPT_TOKENS = 1 << 26

Part = TypeVar("Part")


@dataclass(frozen=True)
class ContextSpace:
    design: Design
    recipe: Recipe
    gains: np.ndarray
    habits: np.ndarray  # what each unit does to every word's context; the last row serves the units with none

    def cells(self, occurrences: Occurrences) -> Cells:
        """The first AXES columns are the mean context, on a scale where two random words are 1 apart."""
        uses = group_by_unit(self.design, occurrences)
        contexts = use_contexts(self.design.corpus.contents.offsets, uses, self.recipe)
        means, weights = cell_means(contexts, uses)
        values = summarise(contexts, uses, (means, weights), self.habits, self.gains)
        return Cells(uses.starts, uses.units, values, weights)


def uses_per_unit(units: np.ndarray, least: int = 5, in_all: int = 3200) -> np.ndarray:
    """More uses of a common word would add little power, and let the test see its neighbours' spellings."""
    return np.maximum(least, in_all // np.maximum(units, 1))


def fit_space(design: Design, seed: int, workers: int) -> ContextSpace:
    corpus = design.corpus
    counts = design.word_counts
    ids, vectors = label_free_vectors(design, counts, seed)
    least = min(REFERENCE_USES, max(counts[ids[:FEWEST_REFERENCES][-1]], min(RAREST_REFERENCE, counts.max())))
    reference = ids[counts[ids] >= least][:REFERENCE_RANKS]
    reference = reference[:: -(-len(reference) // REFERENCE_WORDS)]
    quota = uses_per_unit(np.full(len(reference), min(len(design.unit_side), MAX_UNITS)), least=8, in_all=1000)
    sample = sample_uses(design, reference, MAX_UNITS, quota, seed)

    def over_sample(recipe: Recipe, work: Callable[[Cells], Part]) -> Iterator[Part]:
        def run(span: tuple[int, int]) -> Part:
            uses = group_by_unit(design, sample.of(np.arange(*span)))
            contexts = use_contexts(corpus.contents.offsets, uses, recipe)
            return work(Cells(uses.starts, uses.units, *cell_means(contexts, uses)))

        return in_threads(run, batches(sample.starts, _BATCH_USES), workers)

    with one_blas_thread():
        raw = _raw_recipe(_token_slots(corpus, ids), vectors, counts[ids])
        basis, gains = _telling_axes(over_sample(raw, _spreads))
        recipe = _projected(raw, basis)
        return ContextSpace(design, recipe, gains, _habits(design, over_sample(recipe, _residuals)))


def _token_slots(corpus: Corpus, ids: np.ndarray) -> np.ndarray:
    """Read at random, so worth keeping in memory: a mapped file's small pages would double the time of a read."""
    tokens, slots = corpus.contents.tokens, (slots_of(ids, len(corpus.words)) + 1).astype(np.uint16)
    out = np.empty(len(tokens), np.uint16) if len(tokens) <= _KEPT_TOKENS else scratch_array(len(tokens), np.uint16)
    recode(tokens, slots, out)
    return out


def _raw_recipe(slots: np.ndarray, vectors: np.ndarray, counts: np.ndarray) -> Recipe:
    ratio = COMMON_SHARE * counts.sum() / counts
    weight = np.minimum(np.sqrt(ratio) + ratio, 1)
    mass = counts * weight / (counts @ weight)
    centred = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    centred = centred - mass @ centred
    spread, basis = np.linalg.eigh((centred.T * mass) @ centred)
    white = centred @ basis / np.sqrt(spread + RIDGE * spread.mean() + 1e-12)
    terms = [(distance, 0, 0) for distance in _TAPER]
    terms += [(distance, 1, SIZE * (i + 1)) for i, distance in enumerate(NEAR)]
    weights = np.array([*_TAPER.values(), *[1] * len(NEAR)], np.float32)
    tables = np.stack([white * weight[:, None], white], 1).astype(np.float32)
    tables = _aligned(np.concatenate([tables[:1] * 0, tables]))
    return Recipe(slots, tables, np.array(terms), weights, SIZE * (len(NEAR) + 1))


def _aligned(tables: np.ndarray) -> np.ndarray:
    copy = aligned_zeros(len(tables), tables[0].size).reshape(tables.shape)
    copy[:] = tables
    return copy


def _projected(raw: Recipe, basis: np.ndarray) -> Recipe:
    """The recipe for ``raw context @ basis``, with the product done once per word."""
    window = raw.tables[:, 0] @ basis[:SIZE]
    near = [
        raw.tables[:, 1] @ basis[SIZE * (i + 1) : SIZE * (i + 2)] + _TAPER[at] * window for i, at in enumerate(NEAR)
    ]
    terms = [(at, NEAR.index(at) + 1 if at in NEAR else 0, 0) for at in _TAPER]
    weights = np.array([1 if at in NEAR else taper for at, taper in _TAPER.items()], np.float32)
    return Recipe(raw.slots, _aligned(np.stack([window, *near], 1)), np.array(terms), weights, AXES)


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
        shape = len(present), len(codes)
        by_unit = sparse.csc_array((np.ones(len(codes), np.float32), codes, np.arange(len(codes) + 1)), shape)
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
