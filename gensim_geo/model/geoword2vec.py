"""GeoWord2Vec: gensim's interface, with each method handing its work to the modules beside this one."""

import copy
from collections.abc import Iterable, Sequence
from time import perf_counter
from typing import Any, Self

import numpy as np
from gensim import utils
from gensim.models import Word2Vec

from ..corpus.columns import Label
from ..corpus.corpus import Corpus, as_list
from ..errors import EmptyCorpusError, InputError, check_whole, listing, unknown_word
from ..support.memory import check_fits
from ..support.runtime import progress_bar, worker_count
from ..support.storage import MapMode, PathLike
from ..training.arrays import Tree
from ..training.epochs import train_epoch
from ..training.huffman import huffman_tree
from . import saving, vocabulary
from .differentials import Differentials, Facets
from .kernel_inputs import epoch_inputs, epoch_stream, texts_of
from .labels import checked_regions, label_uses, new_labels
from .scoring import score_texts
from .settings import check_settings, check_sizes
from .vectors import Vectors, Views, label_counts

WELL_ATTESTED = 10  # uses in a region, below which a word's vector there says little of that region


class GeoWord2Vec(Word2Vec):
    """Word2Vec in which a word's vector is its main vector plus a differential for each active label.

    It takes every option of gensim's Word2Vec. The defaults are those of Kulkarni, Perozzi and
    Skiena: skip-gram, hierarchical softmax, 200 dimensions and a window of 10.

    :param sentences: a :class:`Corpus`, or anything that one can be made from.
    :param regions: the regions to model, in order. By default, those in the text.
    :param facets: further columns whose labels get differentials, such as ``["decade", "genre"]``.
    :param l2: adds ``l2`` times the sum of all squared weights to an epoch's loss.
    :param max_author_tokens: each epoch samples about this many tokens at most from one author.
    :param negative: given alone, switches to negative sampling.
    :param workers: threads; -1 for all cores. Only ``workers=1`` is exactly repeatable.

    >>> from gensim_geo import GeoWord2Vec
    >>> sentences = [(["we", "won", "the", "test"], "IN"), (["we", "failed", "the", "test"], "US")]
    >>> model = GeoWord2Vec(sentences, regions=["US", "IN"], min_count=1, vector_size=20)
    >>> model.region_vector("test", "IN").shape
    (20,)
    """

    def __init__(
        self,
        sentences: Iterable[Any] | None = None,
        corpus_file: PathLike | None = None,
        vector_size: int = 200,
        *,
        regions: Sequence[Label] | None = None,
        facets: Sequence[str] = (),
        l2: float = 0.0,
        max_author_tokens: int | None = None,
        window: int = 10,
        sg: int = 1,
        hs: int | None = None,
        negative: int | None = None,
        epochs: int = 5,
        workers: int = -1,
        seed: int = 1,
        trim_rule: Any = None,
        callbacks: Sequence[Any] = (),
        **options: Any,
    ) -> None:
        self.l2, self.max_author_tokens = l2, max_author_tokens
        hs = int(not negative) if hs is None else hs
        negative = (0 if hs else 5) if negative is None else negative
        options |= {"vector_size": vector_size, "window": window, "sg": sg, "hs": hs, "negative": negative}
        options |= {"epochs": epochs, "workers": worker_count(workers), "seed": seed}
        check_sizes(options)
        check_whole("epochs", epochs, 1)
        check_whole("seed", seed, 0)
        self.facets, self._listed_regions = as_list(facets), checked_regions(regions)
        self.raw_vocab: Any = None
        self._tree: Tree | None = None
        self.wv, self.differentials, self._views = Vectors(vector_size), Differentials(vector_size), Views()
        no_text = sentences is None and corpus_file is None
        super().__init__(**options | ({"trim_rule": trim_rule, "callbacks": callbacks} if no_text else {}))
        check_settings(vars(self))
        if not no_text:
            corpus = vocabulary.encode(sentences, corpus_file)
            self.build_vocab(corpus, trim_rule=trim_rule)
            self.train(corpus, total_examples=len(corpus), epochs=epochs, callbacks=callbacks)

    # Regional vectors

    @property
    def regions(self) -> list[Label]:
        return self.differentials.of_facet("region") or list(self._listed_regions or [])

    def word_row(self, word: str) -> int:
        """The word's row in ``wv``."""
        if word not in self.wv.key_to_index:
            why = f"the model has only the words that occur {self.min_count} times or more (min_count)"
            raise unknown_word(word, self.wv.index_to_key, why)
        return self.wv.key_to_index[word]

    def corpus_rows(self, corpus: Corpus) -> np.ndarray:
        """Each corpus word's row in this model, or -1."""
        return np.array([self.wv.key_to_index.get(word, -1) for word in corpus.words], np.int32)

    def region_vector(self, word: str, region: Label | None, facets: Facets = None) -> np.ndarray:
        """The word's main vector, plus its differentials for the region and for any further labels.

        >>> from gensim_geo import GeoWord2Vec
        >>> GeoWord2Vec([(["a", "lift"], "UK")], min_count=1).region_vector("lift", "UK").shape
        (200,)
        """
        active, row = self.differentials.active(region, facets), self.word_row(word)
        return self.differentials.summed(self.wv.vectors, active, np.array([row]))[0]

    def region_wv(self, region: Label | None, facets: Facets = None, *, min_count: int = 0) -> Vectors:
        """KeyedVectors for a region and any further labels, such as ``{"decade": 1890}``.

        A word that the region never uses has its main vector. ``min_count`` keeps only the words
        used that often under each label. Further training updates the object.

        >>> from gensim_geo import GeoWord2Vec
        >>> model = GeoWord2Vec([(["a", "lift"], "UK"), (["an", "elevator"], "US")], min_count=1)
        >>> sorted(model.region_wv("UK", min_count=1).index_to_key)
        ['a', 'lift']
        """
        return self._views.get((self.differentials.active(region, facets), min_count), self.wv, self.differentials)

    def region_counts(self, region: Label) -> np.ndarray:
        """How often the region uses each word of ``wv``.

        >>> from gensim_geo import GeoWord2Vec
        >>> model = GeoWord2Vec([(["a", "lift"], "UK"), (["an", "elevator"], "US")], min_count=1)
        >>> int(model.region_counts("US")[model.wv.get_index("lift")])
        0
        """
        return label_counts(self.wv, self.differentials, self.differentials.active(region))

    def counterparts(
        self, word: str, source: Label, target: Label, *, topn: int = 10, min_count: int = WELL_ATTESTED
    ) -> list[tuple[str, float]]:
        """The words of ``target`` that are most like ``word`` as ``source`` uses it, with their similarity.

        >>> from gensim_geo import GeoWord2Vec
        >>> model = GeoWord2Vec([(["a", "lift"], "UK"), (["elevator"], "US")], min_count=1)
        >>> [word for word, _ in model.counterparts("lift", "UK", "US", min_count=1)]
        ['elevator']
        """
        vector = self.region_vector(word, source)
        if not self.region_counts(source)[self.word_row(word)]:
            raise InputError(f"region {source!r} never uses {word!r}, so it has no sense of its own there.")
        candidates = self.region_wv(target, min_count=min_count)
        if not len(candidates):
            raise InputError(f"region {target!r} uses no word {min_count} times. Lower min_count.")
        return candidates.similar_by_vector(vector, topn=topn)

    def predict_output_word(
        self, context_words_list: Sequence[str], topn: int = 10, *, region: Label | None = None, facets: Facets = None
    ) -> Any:
        """As in gensim, with the context read in a region.

        >>> from gensim_geo import GeoWord2Vec
        >>> model = GeoWord2Vec([(["a", "lift"], "UK")], min_count=1, negative=5)
        >>> len(model.predict_output_word(["a"], topn=2, region="UK"))
        2
        """
        regional = Word2Vec.__new__(Word2Vec)
        regional.__dict__.update(vars(self), wv=self.region_wv(region, facets))
        return regional.predict_output_word(context_words_list, topn)

    def score(
        self,
        sentences: Iterable[Any],
        total_sentences: int | None = None,
        *_: Any,
        region: Label | None = None,
        facets: Facets = None,
        **__: Any,
    ) -> np.ndarray:
        """The log probability of each sentence in ``region``, or by default in its own. Needs ``hs=1``.

        >>> from gensim_geo import GeoWord2Vec
        >>> GeoWord2Vec([(["a", "lift"], "UK")], min_count=1).score([["a", "lift"]], region="UK").round(1)
        array([-1.4])
        """
        if self._tree is None or not self.hs:
            raise RuntimeError("only a model with hierarchical softmax (hs=1) and a vocabulary can score sentences.")
        check_settings(vars(self))
        return score_texts(self, self._tree, vocabulary.encode(sentences, None), region, facets)[:total_sentences]

    # The vocabulary

    def build_vocab(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: PathLike | None = None,
        update: bool = False,
        progress_per: int = 10000,
        keep_raw_vocab: bool = False,
        trim_rule: Any = None,
        *,
        regions: Sequence[Label] | None = None,
        **kwargs: Any,
    ) -> None:
        """As in gensim. With ``update=True``, new regions are added; ``regions`` replaces the model's list.

        >>> from gensim_geo import GeoWord2Vec
        >>> model = GeoWord2Vec([(["a", "lift"], "UK")], min_count=1)
        >>> model.build_vocab([(["a", "lift"], "IE")], update=True)
        >>> model.regions
        ['UK', 'IE']
        """
        check_settings(vars(self))
        corpus = vocabulary.encode(corpus_iterable, corpus_file)
        listed = self._listed_regions if regions is None else checked_regions(regions)
        known = self.differentials.labels if update else []
        labels = known + new_labels(corpus, self.facets, listed, known)
        self.corpus_total_words, self.corpus_count = self.scan_vocab(corpus)
        self.prepare_vocab(update=update, keep_raw_vocab=keep_raw_vocab, trim_rule=trim_rule, **kwargs)
        self._listed_regions, self.differentials.labels = listed, labels
        self._add_rows(corpus, count_again=True)
        self.prepare_weights(update=update)
        self.add_lifecycle_event("build_vocab", update=update, trim_rule=str(trim_rule))

    def build_vocab_from_freq(self, word_freq: dict[str, int], *args: Any, **kwargs: Any) -> None:
        super().build_vocab_from_freq(word_freq, *args, **kwargs)
        self.corpus_total_words = sum(word_freq.values())

    def scan_vocab(self, corpus_iterable: Any = None, corpus_file: Any = None, *_: Any, **__: Any) -> tuple[int, int]:
        check_settings(vars(self))
        corpus = vocabulary.encode(corpus_iterable, corpus_file)
        self.raw_vocab = vocabulary.raw_vocabulary(corpus, self.max_author_tokens, self.max_vocab_size)
        return corpus.n_tokens, len(corpus)

    def prepare_vocab(
        self, update: bool = False, keep_raw_vocab: bool = False, trim_rule: Any = None, **kwargs: Any
    ) -> Any:
        least = kwargs.get("min_count") or self.min_count
        kept = (word for word, count in self.raw_vocab.items() if utils.keep_vocab_item(word, count, least, trim_rule))
        if update:
            vocabulary.check_update(self, kept)
        elif not kwargs.get("dry_run"):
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

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        running = np.cumsum(vocabulary.noise_weights(self))
        self.cum_table = np.round(running / running[-1] * domain).astype(np.uint32)

    def prepare_weights(self, update: bool = False) -> None:
        self._check_fits(0)
        super().prepare_weights(update=update)
        self._views.refresh(self.wv, self.differentials)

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
        report = {**(report or {}), "differentials": self.differentials.vectors.nbytes}
        return super().estimate_memory(vocab_size, report)

    def _check_fits(self, new_rows: int) -> None:
        size = self.estimate_memory()["total"] + new_rows * self.differentials.vectors.shape[1] * 4
        check_fits(size, "this model", "Lower vector_size, raise min_count, or merge regions.")

    def _add_rows(self, corpus: Corpus, count_again: bool) -> None:
        seen = label_uses(corpus, self.facets, self.differentials, self.corpus_rows(corpus))
        self.differentials.add(seen, count_again, self._check_fits)

    # Training

    def train(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: PathLike | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> tuple[int, int]:
        """As in gensim, on sentences with regions. Returns the tokens trained and the tokens seen.

        >>> from gensim_geo import GeoWord2Vec
        >>> texts = [(["a", "lift"], "UK")]
        >>> GeoWord2Vec(texts, min_count=1, sample=0).train(texts, total_examples=1, epochs=3)
        (6, 6)
        """
        self._check_training_sanity(epochs=epochs, total_examples=total_examples, total_words=total_words)
        check_whole("epochs", epochs, 1)
        if not self.wv.vectors.flags.writeable:
            raise InputError(
                "this model was loaded read-only, with mmap='r'. To train it, load it with mmap='c' or None."
            )
        check_settings(vars(self))
        corpus = vocabulary.encode(corpus_iterable, corpus_file)
        known = self.differentials.labels
        added = new_labels(corpus, self.facets, self._listed_regions if corpus.regions else None, known)
        if known and added:
            new = listing(f"{facet} {label!r}" for facet, label in added)
            raise InputError(f"this model has no {new}. Add it first, with build_vocab(sentences, update=True).")
        self.differentials.labels = known + added
        self._add_rows(corpus, count_again=False)
        texts = texts_of(self, corpus)
        if len(args) < 6:  # compute_loss was not given by position
            kwargs.setdefault("compute_loss", self.compute_loss)
        with progress_bar("Training", round(texts.epoch_size() * (epochs or 0)), "tokens") as bar:
            prepared = texts, self.corpus_rows(corpus), bar  # gensim hands this to _train_epoch
            return super().train(prepared, None, total_examples, total_words, epochs, *args, **kwargs)

    def _check_corpus_sanity(self, *args: Any, **kwargs: Any) -> None:
        """Encoding has checked the corpus already."""

    def _train_epoch(self, prepared: Any, cur_epoch: int = 0, **_: Any) -> tuple[int, int, int]:
        texts, word_rows, bar = prepared
        check_settings(vars(self))
        rates = self._get_next_alpha(0, cur_epoch), self._get_next_alpha(1, cur_epoch)
        started, trained, seen, jobs = perf_counter(), 0, 0, 0
        try:
            inputs = epoch_inputs(self, self._tree, word_rows, max(rates))
            for job in train_epoch(texts, inputs, rates, epoch_stream(self)):
                trained, seen, jobs = trained + job.trained, seen + job.seen, jobs + 1
                self.running_training_loss += job.loss
                bar.update(job.seen)
        finally:
            self._views.refresh(self.wv, self.differentials)
            self.total_train_time += perf_counter() - started
        return trained, seen, jobs

    def options(self) -> dict[str, Any]:
        """The options that decide what training does."""
        names = "vector_size window sg hs negative ns_exponent cbow_mean shrink_windows alpha min_alpha epochs"
        return {name: getattr(self, name) for name in f"{names} min_count sample facets l2 max_author_tokens".split()}

    def untrained_copy(self, *, seed: int, workers: int) -> "GeoWord2Vec":
        """A model with this one's options and vocabulary, fresh weights and no regions."""
        blank = type(self).__new__(type(self))
        skipped = ("wv", "differentials", "_views", "_tree", "syn1", "syn1neg", "lifecycle_events", "raw_vocab")
        blank.__dict__.update({name: copy.copy(value) for name, value in vars(self).items() if name not in skipped})
        blank.seed, blank.workers, blank._listed_regions, blank.raw_vocab = seed, workers, None, None
        blank.reset_from(self)
        return blank

    # Saving

    def __getstate__(self) -> saving.State:
        return saving.take_apart(self.__dict__)

    def __setstate__(self, state: saving.State) -> None:
        self.__dict__.update(saving.put_together(*state))

    def save(self, fname_or_handle: Any, *_: Any, ignore: Iterable[str] = (), **__: Any) -> None:
        """Save as one file, which replaces an older one only once it is whole.

        >>> from gensim_geo import GeoWord2Vec
        >>> GeoWord2Vec([(["a", "lift"], "UK")], min_count=1).save("model.npz")
        """
        plain, arrays = self.__getstate__()
        saving.save(fname_or_handle, (plain | dict.fromkeys(set(ignore) & set(plain)), arrays))

    @classmethod
    def load(cls, fname: PathLike, mmap: MapMode = None, *, allow_pickle: bool = False) -> Self:
        """Open a saved model. This runs no code from the file.

        :param allow_pickle: a model from version 0.1 can hold your own functions and objects, such as a
            ``hashfxn``. They are left out, with a warning, unless this is true. Then the file can run any code.

        >>> from gensim_geo import GeoWord2Vec
        >>> GeoWord2Vec([(["a", "test"], "US")], min_count=1).save("model.npz")
        >>> GeoWord2Vec.load("model.npz").regions
        ['US']
        """
        model = cls.__new__(cls)
        model.__dict__.update(saving.load(fname, mmap, allow_pickle))
        return model
