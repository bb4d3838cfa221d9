"""KeyedVectors for a model and for each of its regions."""

import os
from collections import deque
from threading import RLock
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from gensim.models import KeyedVectors

from ..errors import InputError, listing
from .differentials import Differentials

_KEPT_BYTES = 1 << 29
ViewKey = tuple[tuple[int, ...], int]  # the active labels, and the fewest uses under each


class Vectors(KeyedVectors):
    """gensim's KeyedVectors, with a checked export. Saved alone, it opens with gensim alone."""

    def save_word2vec_format(self, fname: Any, *args: Any, **kwargs: Any) -> None:
        unreadable = [key for key in self.index_to_key if " " in str(key) or "\n" in str(key)]
        if unreadable:
            raise InputError(
                f"the word2vec format cannot hold words with spaces: {listing(map(repr, unreadable))}. "
                "Join their parts with _ before training, or use save()."
            )
        super().save_word2vec_format(os.fspath(fname), *args, **kwargs)

    def save(self, fname_or_handle: Any, *args: Any, **kwargs: Any) -> None:
        is_path = isinstance(fname_or_handle, os.PathLike)
        super().save(os.fspath(fname_or_handle) if is_path else fname_or_handle, *args, **kwargs)

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        """gensim checks the array's type and size for every word, which is most of the time of build_vocab."""
        values = self.expandos.get(attr)
        if attr in ("count", "sample_int") and values is not None and len(values) == len(self.index_to_key):
            values[self.get_index(key)] = val
        else:
            super().set_vecattr(key, attr, val)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return KeyedVectors, (self.vector_size,), self.__dict__

    def fill(self, words: list[str], vectors: np.ndarray, counts: np.ndarray) -> None:
        self.index_to_key, self.key_to_index = words, dict(zip(words, range(len(words)), strict=True))
        self.vectors, self.norms, self.expandos, self.next_index = vectors, None, {"count": counts}, len(words)


def label_counts(main: Vectors, table: Differentials, active: tuple[int, ...]) -> np.ndarray:
    """Each word's uses under the active label that uses it least."""
    counts = [table.word_counts(number, len(main)) for number in active]
    return np.min(counts, axis=0) if counts else main.expandos["count"].copy()


def _fill_view(view: Vectors, key: ViewKey, main: Vectors, table: Differentials) -> None:
    active, min_count = key
    counts = label_counts(main, table, active)
    kept = np.flatnonzero(counts >= min_count)
    view.fill([main.index_to_key[row] for row in kept.tolist()], table.summed(main.vectors, active, kept), counts[kept])


class Views:
    """Regional vectors, computed once and brought up to date whenever the model changes."""

    def __init__(self) -> None:
        self._alive: WeakValueDictionary[ViewKey, Vectors] = WeakValueDictionary()
        self._recent: deque[Vectors] = deque()
        self._lock = RLock()

    def get(self, key: ViewKey, main: Vectors, table: Differentials) -> Vectors:
        with self._lock:
            view = self._alive.get(key)
            if view is None:
                view = Vectors(main.vector_size)
                _fill_view(view, key, main, table)
                self._alive[key] = view
                self._recent.append(view)
                while len(self._recent) > 2 and sum(kept.vectors.nbytes for kept in self._recent) > _KEPT_BYTES:
                    self._recent.popleft()
            return view

    def refresh(self, main: Vectors, table: Differentials) -> None:
        main.norms = None
        with self._lock:
            self._recent.clear()  # only views that a caller still holds are worth the work
            for key, view in list(self._alive.items()):
                _fill_view(view, key, main, table)
