"""GeoWord2Vec."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import Word2Vec

from ..corpus.columns import Label
from ..errors import InputError, unknown_word
from ..support.ragged import bounds_of, gather
from ..support.storage import PathLike
from ..training.likelihood import log_probabilities
from .trainable import TrainableModel
from .vectors import Vectors

Facets = Mapping[str, Label] | None
WELL_ATTESTED = 10  # uses in a region, below which a word's vector there says little of that region


class GeoWord2Vec(TrainableModel):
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
        options |= {"epochs": epochs, "workers": workers, "seed": seed}
        if sentences is None and corpus_file is None:
            self._start(regions, facets, options | {"trim_rule": trim_rule, "callbacks": callbacks})
            return
        self._start(regions, facets, options)
        corpus = self._encode(sentences, corpus_file)
        self.build_vocab(corpus, trim_rule=trim_rule)
        self.train(corpus, total_examples=len(corpus), epochs=epochs, callbacks=callbacks)

    @property
    def regions(self) -> list[Label]:
        return self.differentials.of_facet("region") or list(self._listed_regions or [])

    def _active(self, region: Label | None, facets: Facets) -> tuple[int, ...]:
        labels = ({} if region is None else {"region": region}) | dict(facets or {})
        return tuple(self.differentials.find(facet, label) for facet, label in labels.items())

    def word_row(self, word: str) -> int:
        """The word's row in ``wv``."""
        if word not in self.wv.key_to_index:
            why = f"the model has only the words that occur {self.min_count} times or more (min_count)"
            raise unknown_word(word, self.wv.index_to_key, why)
        return self.wv.key_to_index[word]

    def region_vector(self, word: str, region: Label | None, facets: Facets = None) -> np.ndarray:
        """The word's main vector, plus its differentials for the region and for any further labels."""
        active, row = self._active(region, facets), self.word_row(word)
        return self._summed(active, np.array([row]))[0]

    def _summed(self, active: tuple[int, ...], words: np.ndarray) -> np.ndarray:
        vectors = self.wv.vectors[words]
        for number in active:
            places, rows = self.differentials.among(number, words)
            vectors[places] += self.differentials.vectors[rows, : self.vector_size]
        return vectors

    def region_wv(self, region: Label | None, facets: Facets = None, *, min_count: int = 0) -> Vectors:
        """KeyedVectors for a region and any further labels, such as ``{"decade": 1890}``.

        A word that the region never uses has its main vector. ``min_count`` keeps only the words
        used that often under each label. Further training updates the object.
        """
        return self._views.get((self._active(region, facets), min_count), self.vector_size, self._fill_view)

    def _fill_view(self, key: tuple[tuple[int, ...], int], view: Vectors) -> None:
        active, min_count = key
        counts = self._counts(active)
        kept = np.flatnonzero(counts >= min_count)
        words = self.wv.index_to_key
        view.fill([words[row] for row in kept.tolist()], self._summed(active, kept), counts[kept])

    def _counts(self, active: tuple[int, ...]) -> np.ndarray:
        counts = [self.differentials.word_counts(number, len(self.wv)) for number in active]
        return np.min(counts, axis=0) if counts else self.wv.expandos["count"].copy()

    def region_counts(self, region: Label) -> np.ndarray:
        """How often the region uses each word of ``wv``."""
        return self._counts(self._active(region, None))

    def counterparts(
        self, word: str, source: Label, target: Label, *, topn: int = 10, min_count: int = WELL_ATTESTED
    ) -> list[tuple[str, float]]:
        """The words of ``target`` that are most like ``word`` as ``source`` uses it, with their similarity."""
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
        """As in gensim, with the context read in a region."""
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
        """The log probability of each sentence in ``region``, or by default in its own. Needs ``hs=1``."""
        if self._tree is None:
            raise RuntimeError("only a model with hierarchical softmax (hs=1) and a vocabulary can score sentences.")
        corpus = self._encode(sentences, None)
        words, own = self.corpus_rows(corpus)[corpus.contents.tokens], corpus.column("region")
        known = words >= 0
        words, bounds = words[known], bounds_of(known)[corpus.contents.offsets]
        codes = own.codes if region is None else np.full(len(corpus), -1)
        shape, scores = (int(self.window), bool(self.sg), bool(self.cbow_mean)), np.zeros(len(corpus))
        for code in np.unique(codes):
            rows, active = (
                np.flatnonzero(codes == code),
                self._active(own.labels[code] if code >= 0 else region, facets),
            )
            picked = gather(words, bounds, rows)
            places, used = pd.factorize(picked)
            tables = self._summed(active, used), self.syn1
            scores[rows] = log_probabilities(
                (picked, places), bounds_of(np.diff(bounds)[rows]), tables, self._tree, shape
            )
        return scores[:total_sentences]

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
