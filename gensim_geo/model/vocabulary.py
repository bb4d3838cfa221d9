"""Word2Vec's options and vocabulary, built from our corpus and extended with labels."""

import os
from collections.abc import Iterable, Sequence
from heapq import nlargest
from typing import Any

import numpy as np
from gensim import utils
from gensim.models import Word2Vec

from ..corpus.columns import MISSING, Column, Label, clean_label, label_key
from ..corpus.contents import count_words
from ..corpus.corpus import Corpus, as_corpus, as_list
from ..errors import EmptyCorpusError, InputError, check_non_negative, check_whole, listing
from ..support import storage
from ..support.memory import check_fits
from ..support.ragged import bounds_of
from ..support.runtime import worker_count
from ..training.arrays import Tree
from ..training.huffman import huffman_tree
from . import saving
from .differentials import Differentials
from .vectors import Vectors, Views

MAX_VECTOR_SIZE = 10_000
MAX_WINDOW = 10_000
MAX_NEGATIVE = 1_000
_LIMITS = {"vector_size": MAX_VECTOR_SIZE, "window": MAX_WINDOW, "negative": MAX_NEGATIVE}


class VocabularyModel(Word2Vec):
    """The part of GeoWord2Vec that holds its options, words and labels."""

    def _start(self, regions: Sequence[Label] | None, facets: Sequence[str], options: dict[str, Any]) -> None:
        self.facets = as_list(facets)
        self.raw_vocab: Any = None
        self._listed_regions = _checked_regions(regions)
        self._tree: Tree | None = None
        self._views = Views()
        for name in ("vector_size", "window", "negative", "epochs", "seed"):
            check_whole(name, options[name], int(name not in ("negative", "seed")), _LIMITS.get(name))
        self.wv = Vectors(options["vector_size"])
        self.differentials = Differentials(options["vector_size"])
        Word2Vec.__init__(self, **options | {"workers": worker_count(options["workers"])})
        self._check_options()

    def _check_options(self) -> None:
        """Options are plain attributes, so they are checked again before each use."""
        for name, limit in _LIMITS.items():
            check_whole(name, getattr(self, name), int(name != "negative"), limit)
        for name in ("alpha", "min_alpha", "l2", "min_count"):
            check_non_negative(name, getattr(self, name))
        check_non_negative("sample", self.sample or 0)
        if self.max_author_tokens is not None:
            check_whole("max_author_tokens", self.max_author_tokens, 1)
        if not self.hs and not self.negative:
            raise InputError("hs=0 with negative=0 would train nothing. Set hs=1, or negative=5.")
        if "region" in self.facets or len(set(self.facets)) < len(self.facets):
            raise InputError(f"facets must name different columns besides the region, not {self.facets!r}.")
        worker_count(self.workers)

    def _fill_view(self, key: Any, view: Vectors) -> None:
        raise NotImplementedError

    def _changed(self) -> None:
        self.wv.norms = None
        self._views.refresh(self._fill_view)

    def _encode(self, sentences: Any, corpus_file: storage.PathLike | None) -> Corpus:
        self._check_options()
        if (sentences is None) == (corpus_file is None):
            raise TypeError("give either sentences or corpus_file, and not both.")
        if corpus_file is None:
            return as_corpus(sentences)
        with utils.open(os.fspath(corpus_file), encoding="utf-8-sig") as lines:
            return Corpus(line.split() for line in lines)

    def _check_corpus_sanity(self, *args: Any, **kwargs: Any) -> None:
        """Encoding has checked the corpus already."""

    # The vocabulary

    def build_vocab(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: storage.PathLike | None = None,
        update: bool = False,
        progress_per: int = 10000,
        keep_raw_vocab: bool = False,
        trim_rule: Any = None,
        *,
        regions: Sequence[Label] | None = None,
        **kwargs: Any,
    ) -> None:
        """As in gensim. With ``update=True``, new regions are added; ``regions`` replaces the model's list."""
        corpus = self._encode(corpus_iterable, corpus_file)
        listed = self._listed_regions if regions is None else _checked_regions(regions)
        labels = self._labels_for(corpus, listed, self.differentials.labels if update else [])
        self.corpus_total_words, self.corpus_count = self.scan_vocab(corpus)
        self.prepare_vocab(update=update, keep_raw_vocab=keep_raw_vocab, trim_rule=trim_rule, **kwargs)
        self._listed_regions, self.differentials.labels = listed, labels
        self._add_rows(corpus, count_again=True)
        self.prepare_weights(update=update)
        self.add_lifecycle_event("build_vocab", update=update, trim_rule=str(trim_rule))

    def build_vocab_from_freq(self, word_freq: dict[str, int], *args: Any, **kwargs: Any) -> None:
        super().build_vocab_from_freq(word_freq, *args, **kwargs)
        self.corpus_total_words = sum(word_freq.values())

    def scan_vocab(
        self, corpus_iterable: Any = None, corpus_file: Any = None, *args: Any, **kwargs: Any
    ) -> tuple[int, int]:
        corpus = self._encode(corpus_iterable, corpus_file)
        counts = corpus.word_counts
        if self.max_author_tokens is not None:  # subsampling and the tree should fit what training sees
            weights = np.ceil(1024 * self._text_weights(corpus)).astype(np.int64)
            counts = -(-count_words(corpus.contents, weights) // 1024)
        self.raw_vocab = dict(zip(corpus.words, counts.tolist(), strict=True))
        if self.max_vocab_size:
            self.raw_vocab = dict(nlargest(self.max_vocab_size, self.raw_vocab.items(), key=lambda item: item[1]))
        return corpus.n_tokens, len(corpus)

    def prepare_vocab(
        self, update: bool = False, keep_raw_vocab: bool = False, trim_rule: Any = None, **kwargs: Any
    ) -> Any:
        least = kwargs.get("min_count") or self.min_count
        kept = (word for word, count in self.raw_vocab.items() if utils.keep_vocab_item(word, count, least, trim_rule))
        if update and not len(self.wv.vectors):
            raise EmptyCorpusError("there is no vocabulary to update. Call build_vocab without update first.")
        if update and self.hs and (new := [word for word in kept if word not in self.wv.key_to_index]):
            raise InputError(
                f"cannot add words ({listing(new, 5)}) to a model with hierarchical softmax: a new tree would void "
                "what it has learned. Train a new model on all the text, or use negative=5 from the start."
            )
        if not update and not kwargs.get("dry_run"):
            if next(kept, None) is None:
                raise EmptyCorpusError(f"no word occurs min_count={least} times. Lower min_count, or give more text.")
            self._forget()
        return super().prepare_vocab(update=update, keep_raw_vocab=keep_raw_vocab, trim_rule=trim_rule, **kwargs)

    def _forget(self) -> None:
        self.wv, self.differentials = Vectors(self.vector_size), Differentials(self.vector_size)
        self.wv.vectors_lockf = np.ones(1, np.float32)
        self._tree, self._views, self.train_count, self.min_alpha_yet_reached = None, Views(), 0, self.alpha
        self.random = np.random.RandomState(self.seed)

    def create_binary_tree(self) -> None:
        if self._tree is None:
            self._tree = huffman_tree(self.wv.expandos["count"])
            saving.attach_paths(self.wv, self._tree)

    def _noise_weights(self) -> np.ndarray:
        return np.maximum(self.wv.expandos["count"], 1).astype(float) ** self.ns_exponent

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        running = np.cumsum(self._noise_weights())
        self.cum_table = np.round(running / running[-1] * domain).astype(np.uint32)

    def prepare_weights(self, update: bool = False) -> None:
        self._check_fits(0)
        super().prepare_weights(update=update)
        self._changed()

    def reset_from(self, other_model: Word2Vec) -> None:
        """Start afresh with a copy of another model's vocabulary."""
        self._forget()
        other = other_model.wv
        self.wv.fill(list(other.index_to_key), self.wv.vectors, other.expandos["count"].copy())
        self.wv.expandos["sample_int"] = other.expandos["sample_int"].copy()
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words
        if self.hs:
            self.create_binary_tree()
        self.make_cum_table()
        self.prepare_weights()

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        return super().estimate_memory(
            vocab_size, {**(report or {}), "differentials": self.differentials.vectors.nbytes}
        )

    def _check_fits(self, new_rows: int) -> None:
        size = self.estimate_memory()["total"] + new_rows * self.differentials.vectors.shape[1] * 4
        check_fits(size, "this model", "Lower vector_size, raise min_count, or merge regions.")

    # Labels

    def _columns(self, corpus: Corpus) -> dict[str, Column]:
        """Bare sentences have no facets to look for."""
        return {
            facet: corpus.column(facet)
            for facet in ["region", *self.facets]
            if corpus.regions or facet in corpus.facets
        }

    def _labels_for(
        self, corpus: Corpus, listed: list[Label] | None, known: list[tuple[str, Label]]
    ) -> list[tuple[str, Label]]:
        """``known``, followed by the labels that this corpus adds."""
        found = {facet: column.labels for facet, column in self._columns(corpus).items()}
        if listed is not None:
            keys = {label_key(region) for region in listed}
            if outside := [region for region in corpus.regions if label_key(region) not in keys]:
                raise InputError(
                    f"the text has regions that are not in regions=[{listing(listed)}]: {listing(outside)}. "
                    "List them too, or take a subset with Corpus(sentences).select(regions=[...])."
                )
            keys = {label_key(label) for label in [*corpus.regions, *(label for _, label in known)]}
            if absent := [region for region in listed if label_key(region) not in keys]:
                raise InputError(
                    f"there is no text for region {listing(absent)}. The text has: {listing(corpus.regions)}."
                )
            found["region"] = listed
        old = {(facet, label_key(label)) for facet, label in known}
        return known + [
            (facet, label)
            for facet, labels in found.items()
            for label in labels
            if (facet, label_key(label)) not in old
        ]

    def corpus_rows(self, corpus: Corpus) -> np.ndarray:
        """Each corpus word's row in this model, or -1."""
        return np.array([self.wv.key_to_index.get(word, -1) for word in corpus.words], np.int32)

    def _add_rows(self, corpus: Corpus, count_again: bool) -> None:
        word_rows, seen = self.corpus_rows(corpus), {}
        for facet, column in self._columns(corpus).items():
            order = np.argsort(column.codes, kind="stable")
            bounds = bounds_of(column.totals()) + np.count_nonzero(column.codes == MISSING)
            for code, number in enumerate(self.differentials.numbers(facet, column.labels)):
                counts = count_words(corpus.contents, corpus.contents.count, order[bounds[code] : bounds[code + 1]])
                used = np.flatnonzero((counts > 0) & (word_rows >= 0))
                seen[int(number)] = word_rows[used], counts[used]
        self.differentials.add(seen, count_again, self._check_fits)

    def _text_weights(self, corpus: Corpus) -> Any:
        counts = corpus.contents.count
        if self.max_author_tokens is None:
            return counts
        authors = corpus.column("author")
        shares = np.minimum(1, self.max_author_tokens / np.maximum(authors.totals(corpus.text_sizes()), 1))
        return authors.spread(shares, 1.0) * (1 if counts is None else counts)


def _checked_regions(regions: Sequence[Label] | None) -> list[Label] | None:
    if regions is None:
        return None
    cleaned = [label for region in as_list(regions) if (label := clean_label(region)) is not None]
    if len({label_key(label) for label in cleaned}) < len(as_list(regions)):
        raise InputError(f"regions must be a list of different names, not {regions!r}.")
    return cleaned
