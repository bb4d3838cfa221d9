"""A model and a corpus as the plain arrays of training/. Kernels check no bounds, so they are checked here."""

import numpy as np
from gensim.models import Word2Vec

from ..corpus.corpus import Corpus
from ..errors import InputError
from ..support.random_streams import alias_table
from ..support.runtime import worker_count
from ..training.arrays import NO_TREE, KernelSettings, Tree, Weights, as_padded, padded_zeros
from ..training.blocks import sharing
from ..training.epochs import EpochInputs, Texts, expected_visits
from ..training.jobs import Sampling
from .labels import label_columns
from .vocabulary import noise_weights, text_weights


def texts_of(model: Word2Vec, corpus: Corpus) -> Texts:
    columns, offsets = label_columns(corpus, model.facets), corpus.contents.offsets
    numbers = model.differentials.numbers
    labels = [column.spread(numbers(facet, column.labels), np.int32(-1)) for facet, column in columns.items()]
    visits = expected_visits(offsets, text_weights(corpus, model.max_author_tokens))
    return Texts(corpus.contents.tokens, offsets, labels, visits)


def check_fit(model: Word2Vec, tree: Tree | None) -> None:
    """A caller, or whoever saved the model, may have replaced any of its parts."""
    wv, words = model.wv, len(model.wv)
    shape = words, model.vector_size
    if wv.vectors.shape != shape:
        raise InputError(f"wv.vectors must have shape {shape}, not {wv.vectors.shape}.")
    fits = {
        "syn1": not model.hs or np.shape(getattr(model, "syn1", ())) == shape,
        "syn1neg": not model.negative or np.shape(getattr(model, "syn1neg", ())) == shape,
        "the tree": not model.hs or (tree is not None and len(tree.starts) == words + 1),
        "a word's count": all(np.shape(wv.expandos.get(name)) == (words,) for name in ("count", "sample_int")),
        "a regional vector": model.differentials.words.max(initial=-1) < words,
    }
    if misfits := [name for name, fit in fits.items() if not fit]:
        raise InputError(
            f"{misfits[0]} does not fit the vocabulary. After changing hs, negative or wv, call build_vocab again."
        )


def _output_table(model: Word2Vec, name: str, used: bool) -> np.ndarray:
    if not used:
        return padded_zeros(0, model.vector_size)
    table = as_padded(getattr(model, name))
    setattr(model, name, table[:, : model.vector_size])
    return table


def _weights(model: Word2Vec) -> Weights:
    wv, words = model.wv, len(model.wv)
    wv.vectors = np.ascontiguousarray(wv.vectors, np.float32)
    locks = np.array(wv.vectors_lockf, np.float32)
    if locks.shape not in ((1,), (words,)) or not np.isfinite(locks).all():
        raise InputError(f"wv.vectors_lockf must hold one number, or one for each of the {words:,} words.")
    model.differentials.vectors = as_padded(model.differentials.vectors)
    outputs = _output_table(model, "syn1", model.hs)[: words - 1], _output_table(model, "syn1neg", model.negative)
    return Weights(wv.vectors, model.differentials.vectors, *outputs, locks)


def kernel_settings(model: Word2Vec, group: int = 1, shared_nodes: int = 0) -> KernelSettings:
    architecture = bool(model.sg), bool(model.cbow_mean), int(model.window)
    return KernelSettings(*architecture, bool(model.compute_loss), worker_count(model.workers), group, shared_nodes)


def epoch_inputs(model: Word2Vec, tree: Tree | None, word_rows: np.ndarray, rate: float) -> EpochInputs:
    check_fit(model, tree)
    weights, table, window = _weights(model), model.differentials, int(model.window)
    chances = np.where(word_rows >= 0, model.wv.expandos["sample_int"][word_rows].astype(np.int64) + 1, 0)
    frequencies = noise_weights(model)
    noise = alias_table(frequencies) if model.negative else np.zeros((0, 2), np.uint32)
    vocabulary, row_index = np.column_stack([word_rows, chances]), table.index(len(model.wv))
    step = rate * (2 + len(model.facets)) * np.abs(weights.locks).max()  # a main row, a region's and each facet's
    group, shared_nodes = sharing(frequencies, weights, bool(model.sg), window, step)
    sampling = Sampling(vocabulary, noise, int(model.negative), window, bool(model.shrink_windows), group)
    settings = kernel_settings(model, group, shared_nodes)
    return EpochInputs(weights, tree or NO_TREE, row_index, sampling, settings, float(model.l2), table.words)


def epoch_stream(model: Word2Vec) -> np.random.Generator:
    """It continues gensim's own stream, which is saved, so further training never repeats an epoch's choices."""
    return np.random.default_rng(list(model.random.bytes(16)))
