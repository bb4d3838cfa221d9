"""A vector for each use from the corpus alone: what its sentence is about, and how the word fits in."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ...corpus.corpus import Corpus, once_per_corpus
from ...significance.design.design import Design
from ...significance.usage.context_kernels import Recipe, use_contexts
from ...significance.usage.contexts import context_axes
from ...significance.usage.word_vectors import Embedding, WordVectors, unit_length, word_vectors
from ...significance.words.candidates import count_uses
from .clustering import FEWEST_UNITS
from .uses import Uses

REACH = 20  # tokens to each side that show the topic
HALF_WEIGHT_SHARE = 3e-4  # of the tokens; a word this common counts half
STRENGTH_POWER, GAIN_POWER = 0.1, 0.35  # how much more the strongest axes count, in the topic and in the frame
FRAME_WEIGHT = 0.7  # against 1 for the topic
COMMON_WORDS, NEAREST = 10_000, 30  # among which substitutes are sought, and how many are offered
COMMON_PART = 0.55  # of the spread of a word's contexts: the usual length of their mean


@dataclass(frozen=True)
class Contexts:
    """Tables by word have a row for each of ``vectors.slots``, so row 0 is for words with no vector."""

    offsets: np.ndarray
    vectors: WordVectors
    shares: np.ndarray  # of the corpus's tokens
    weights: np.ndarray
    topics: np.ndarray
    frames: Recipe
    frame_scale: np.ndarray
    common_words: np.ndarray  # their vectors, with no row 0

    def around(self, uses: Uses, reach: int) -> tuple[np.ndarray, np.ndarray]:
        """Use by place: the slots of the other words in its text. And each place's distance."""
        steps = np.r_[-reach:0, 1 : reach + 1]
        places, own = uses.tokens[:, None] + steps, uses.tokens[:, None]
        inside = (places >= self.offsets[uses.rows, None]) & (places < self.offsets[uses.rows + 1, None])
        slots = self.vectors.slots[np.where(inside, places, own)]
        return np.where(slots == self.vectors.slots[own], 0, slots), np.abs(steps)

    def of(self, uses: Uses, sample: np.ndarray) -> np.ndarray:
        """Unit vectors. A context word counts more if it is near, rare, and drawn to this word in the ``sample``."""
        slots, distances = self.around(uses, REACH)
        seen = np.bincount(slots[sample].ravel(), minlength=len(self.shares))
        near, pull = np.flatnonzero(seen), np.zeros(len(seen), np.float32)
        pull[near] = self.weights[near] * np.log1p(seen[near] / (self.shares[near] * seen[1:].sum() + 1))
        weights = pull[slots] / np.sqrt(distances, dtype=np.float32)
        starts = np.arange(len(slots) + 1) * len(distances)
        topics = sparse.csr_array((weights.ravel(), slots.ravel(), starts), (len(slots), len(pull))) @ self.topics
        frames = use_contexts(self.offsets, uses.grouped(), self.frames) * self.frame_scale
        return unit_length(np.hstack([unit_length(topics), FRAME_WEIGHT * unit_length(frames)]))

    def words_like(self, uses: Uses) -> np.ndarray:
        """The slots of the common words whose vectors are nearest to the one that these uses would have as a word."""
        similar = self.common_words @ _joined(*self.vectors.of(self.offsets, uses.grouped()))[0]
        nearest = np.argpartition(-similar, min(NEAREST, len(similar)) - 1)[:NEAREST]
        nearest = nearest[similar[nearest] > 0]
        return nearest[np.argsort(-similar[nearest], kind="stable")] + 1


def contexts_for(design: Design, workers: int) -> Contexts:
    """Only words that several units use are offered as substitutes, so that no one person's word is shown."""
    contexts = _contexts_in(design.corpus, workers)
    common = contexts.vectors.ids[:COMMON_WORDS].tolist()
    users = count_uses(design, dict.fromkeys(common, ""), {}).units.sum(1, keepdims=True)
    return replace(contexts, common_words=contexts.common_words * (users >= FEWEST_UNITS))


@once_per_corpus
def _contexts_in(corpus: Corpus, workers: int) -> Contexts:
    vectors, axes = word_vectors(corpus, workers), context_axes(corpus, workers)
    shares = vectors.counts / vectors.counts.sum()
    weights = HALF_WEIGHT_SHARE / (HALF_WEIGHT_SHARE + shares)
    topics = vectors.wide.vectors(power=STRENGTH_POWER)
    topics = unit_length(topics - np.average(topics, 0, shares * weights)).astype(np.float32)
    tables = np.pad(shares, (1, 0)), np.pad(weights, (1, 0)), np.pad(topics, ((1, 0), (0, 0)))
    scale, common_words = np.abs(axes.gains) ** GAIN_POWER, _joined(vectors.narrow, vectors.wide)[:COMMON_WORDS].copy()
    return Contexts(corpus.contents.offsets, vectors, *tables, axes.recipe, scale, common_words)


def _joined(narrow: Embedding, wide: Embedding) -> np.ndarray:
    return np.hstack([narrow.vectors(power=STRENGTH_POWER), wide.vectors(power=STRENGTH_POWER)])


def like_contexts(encoded: np.ndarray) -> np.ndarray:
    """An encoder's vectors of one word share a large part, which differs by model. Cut it to what ours share."""
    encoded = unit_length(encoded)
    mean = encoded.mean(0)
    length, spread = np.linalg.norm(mean), np.sqrt(encoded.var(0).sum())
    return unit_length(encoded - mean * max(0, 1 - COMMON_PART * spread / max(length, 1e-12)))
