"""Word2Vec's training and saving, rerouted through our kernels and storage."""

from collections.abc import Iterable
from time import perf_counter
from typing import Any, Self

import numpy as np

from ..corpus.corpus import Corpus
from ..errors import InputError, check_whole, listing
from ..support import storage
from ..support.random_streams import alias_table
from ..support.runtime import progress_bar, worker_count
from ..training.arrays import Options, Tree, Weights, as_padded, padded_zeros
from ..training.epochs import Setup, Texts, expected_visits, train_epoch
from ..training.jobs import Sampling
from . import saving
from .vocabulary import VocabularyModel


class TrainableModel(VocabularyModel):
    """The part of GeoWord2Vec that learns."""

    def train(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: storage.PathLike | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> tuple[int, int]:
        """As in gensim, on sentences with regions. Returns the tokens trained and the tokens seen."""
        self._check_training_sanity(epochs=epochs, total_examples=total_examples, total_words=total_words)
        check_whole("epochs", epochs, 1)
        if not self.wv.vectors.flags.writeable:
            raise InputError(
                "this model was loaded read-only, with mmap='r'. To train it, load it with mmap='c' or None."
            )
        corpus = self._encode(corpus_iterable, corpus_file)
        known = self.differentials.labels
        labels = self._labels_for(corpus, self._listed_regions if corpus.regions else None, known)
        if known and len(labels) > len(known):
            new = listing(f"{facet} {label!r}" for facet, label in labels[len(known) :])
            raise InputError(f"this model has no {new}. Add it first, with build_vocab(sentences, update=True).")
        self.differentials.labels = labels
        self._add_rows(corpus, count_again=False)
        texts = self._texts(corpus)
        if len(args) < 6:  # compute_loss was not given by position
            kwargs.setdefault("compute_loss", self.compute_loss)
        with progress_bar("Training", round(texts.epoch_size() * (epochs or 0)), "tokens") as bar:
            return super().train(
                (texts, self.corpus_rows(corpus), bar), None, total_examples, total_words, epochs, *args, **kwargs
            )

    def _texts(self, corpus: Corpus) -> Texts:
        columns = self._columns(corpus).items()
        labels = [
            column.spread(self.differentials.numbers(facet, column.labels), np.int32(-1)) for facet, column in columns
        ]
        offsets = corpus.contents.offsets
        return Texts(corpus.contents.tokens, offsets, labels, expected_visits(offsets, self._text_weights(corpus)))

    def _output_table(self, name: str, used: bool) -> np.ndarray:
        if not used:
            return padded_zeros(0, self.vector_size)
        if getattr(getattr(self, name, None), "shape", None) != self.wv.vectors.shape:
            raise InputError(
                f"{name} does not fit the vocabulary. After changing hs, negative or wv, call build_vocab again."
            )
        table = as_padded(getattr(self, name))
        setattr(self, name, table[:, : self.vector_size])
        return table

    def _weights(self) -> Weights:
        """Kernels check no bounds, so whatever a caller may have replaced is checked here."""
        words = len(self.wv)
        self.wv.vectors = np.ascontiguousarray(self.wv.vectors, np.float32)
        if self.wv.vectors.shape != (words, self.vector_size):
            raise InputError(f"wv.vectors must have shape {(words, self.vector_size)}, not {self.wv.vectors.shape}.")
        locks = np.array(self.wv.vectors_lockf, np.float32)
        if locks.shape not in ((1,), (words,)) or not np.isfinite(locks).all():
            raise InputError(f"wv.vectors_lockf must hold one number, or one for each of the {words:,} words.")
        self.differentials.vectors = as_padded(self.differentials.vectors)
        tree_output = self._output_table("syn1", self.hs)[: words - 1]
        return Weights(
            self.wv.vectors,
            self.differentials.vectors,
            tree_output,
            self._output_table("syn1neg", self.negative),
            locks,
        )

    def _setup(self, word_rows: np.ndarray) -> Setup:
        weights = self._weights()
        chances = np.where(word_rows >= 0, self.wv.expandos["sample_int"][word_rows].astype(np.int64) + 1, 0)
        noise = alias_table(self._noise_weights()) if self.negative else np.zeros((0, 2), np.uint32)
        sampling = Sampling(
            np.column_stack([word_rows, chances]),
            noise,
            int(self.negative),
            int(self.window),
            bool(self.shrink_windows),
        )
        options = Options(
            bool(self.sg), bool(self.cbow_mean), int(self.window), bool(self.compute_loss), worker_count(self.workers)
        )
        tree = self._tree or Tree(np.zeros(1, np.int64), np.zeros(0, np.uint32), np.zeros(0, np.uint8))
        return Setup(
            weights,
            tree,
            self.differentials.index(len(self.wv)),
            sampling,
            options,
            float(self.l2),
            self.differentials.words,
        )

    def _train_epoch(
        self, prepared: tuple[Texts, np.ndarray, Any], cur_epoch: int = 0, **_: Any
    ) -> tuple[int, int, int]:
        texts, word_rows, bar = prepared
        self._check_options()
        rates = self._get_next_alpha(0, cur_epoch), self._get_next_alpha(1, cur_epoch)
        random = np.random.default_rng(list(self.random.bytes(16)))
        started, trained, seen, jobs = perf_counter(), 0, 0, 0
        try:
            for job in train_epoch(texts, self._setup(word_rows), rates, random):
                trained, seen, jobs = trained + job.trained, seen + job.seen, jobs + 1
                self.running_training_loss += job.loss
                bar.update(job.seen)
        finally:
            self._changed()
            self.total_train_time += perf_counter() - started
        return trained, seen, jobs

    # Saving

    def __getstate__(self) -> saving.State:
        return saving.take_apart(self.__dict__)

    def __setstate__(self, state: saving.State) -> None:
        self.__dict__.update(saving.put_together(*state))

    def save(self, fname_or_handle: Any, *_: Any, ignore: Iterable[str] = (), **__: Any) -> None:
        """Save as one file, which replaces an older one only once it is whole."""
        plain, arrays = self.__getstate__()
        saving.save(fname_or_handle, (plain | dict.fromkeys(set(ignore) & set(plain)), arrays))

    @classmethod
    def load(cls, fname: storage.PathLike, mmap: storage.MapMode = None) -> Self:
        """Open a saved model. Like any gensim model it holds a pickle: open only files that you trust."""
        model = cls.__new__(cls)
        model.__setstate__(saving.load(fname, mmap))
        return model
