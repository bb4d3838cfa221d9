"""The encoded corpus."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ..errors import EmptyCorpusError, InputError, UnknownKeyError, listing, unknown_word
from ..support import storage
from ..support.display import Displayed
from . import contents as arrays
from .columns import MISSING, Column, Label, find_label, label_key
from .contents import Contents, Written
from .encoding import RESERVED, encode_sentences
from .privacy import hide_addresses
from .sentence import RegionSentence
from .text.spelling import normalise
from .tokenizers import from_callable

Rest = ParamSpec("Rest")
Made = TypeVar("Made")

PERIODS = {"year": 1, "decade": 10, "century": 100}
NO_AUTHOR = frozenset(
    {"[deleted]", "[removed]", "[unknown]", "deleted", "unknown", "anonymous", "anon", "anon.", "n/a", "#n/a"}
    | {"na", "nan", "<na>", "none", "null", "\\n", "-", "?"}
)


class Corpus(Displayed):
    """Region-tagged texts, encoded once into flat arrays. Large ones live in temporary files.

    Each sentence is ``(words, region)``, a :class:`RegionSentence`, or bare words with no region.
    Words are taken as they are. With ``tokenizer``, each text is a string for it to split.

    >>> from gensim_geo import Corpus
    >>> corpus = Corpus([(["we", "won", "the", "test"], "IN"), (["a", "math", "test"], "US")])
    >>> corpus.regions, corpus.n_tokens
    (['IN', 'US'], 7)
    """

    def __init__(
        self, sentences: Iterable[Any] | Contents, *, tokenizer: Callable[[str], Iterable[str]] | None = None
    ) -> None:
        if isinstance(sentences, Corpus):
            sentences = sentences.contents
        if not isinstance(sentences, Contents):
            sentences = encode_sentences(sentences, None if tokenizer is None else from_callable(tokenizer))
        self.contents: Contents = sentences
        if not len(sentences.tokens):
            raise EmptyCorpusError(
                " ".join(
                    [
                        "the corpus has no words. Give it sentences such as [(words, region), ...]; an iterator can be "
                        "read only once.",
                        *sentences.notes,
                    ]
                )
            )

    @property
    def words(self) -> list[str]:
        """The vocabulary, commonest first."""
        return self.contents.words

    @property
    def regions(self) -> list[Label]:
        return list(self.contents.columns["region"].labels)

    @property
    def facets(self) -> list[str]:
        return [name for name in self.contents.columns if name not in RESERVED]

    @property
    def notes(self) -> list[str]:
        """What reading left out or changed."""
        return self.contents.notes

    @property
    def n_tokens(self) -> int:
        """Running words, each row counting as often as its ``count`` says."""
        return int(self.word_counts.sum())

    @cached_property
    def word_counts(self) -> np.ndarray:
        return arrays.count_words(self.contents, self.contents.count)

    @cached_property
    def word_index(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @cached_property
    def written(self) -> Written:
        return self.contents.written or arrays.spell_out(self.contents)

    def text_sizes(self) -> np.ndarray:
        """Tokens in each row, times its count."""
        offsets = self.contents.offsets
        lengths = np.subtract(offsets[1:], offsets[:-1], out=np.empty(len(self), np.int32), casting="unsafe")
        return lengths if self.contents.count is None else lengths * self.contents.count

    def counts_in(self, rows: np.ndarray) -> np.ndarray:
        """Uses of each word in the rows that a mask picks."""
        return arrays.count_words(self.contents, self.contents.count, np.flatnonzero(rows))

    def look_up(self, word: str) -> int:
        """The position of the word as given, or else as the corpus's language writes it; -1 if neither occurs."""
        return self.word_index.get(word, self.word_index.get(normalise(str(word).strip(), self.contents.language), -1))

    def word_id(self, word: str) -> int:
        if (index := self.look_up(word)) < 0:
            raise unknown_word(word, self.words, "it is not in the corpus")
        return index

    def region_code(self, region: Label) -> int:
        return find_label(self.regions, region, "region", "corpus")

    def rows_in(self, regions: Iterable[Label]) -> np.ndarray:
        """A mask of the rows from any of these regions."""
        return np.isin(self.column("region").codes, [self.region_code(region) for region in regions])

    def column(self, name: str) -> Column:
        """A label per text: region, author, doc, a facet, or the year, decade or century of its time.

        >>> from gensim_geo import Corpus, RegionSentence
        >>> Corpus([RegionSentence(["lorry"], "UK", time="1995-03-01")]).column("decade").labels
        [1990]
        """
        columns, timed = self.contents.columns, self.contents.time is not None
        names = [*columns, *(period for period in PERIODS if timed and period not in columns)]
        name = str(names[find_label(names, "year" if name == "time" and timed else name, "column", "corpus")])
        if name == "author":
            return self._authors
        return columns[name] if name in columns else self.periods(PERIODS[name])

    @cached_property
    def _authors(self) -> Column:
        authors = self.contents.columns["author"]
        nobody = {label for label in authors.labels if str(label).lower() in NO_AUTHOR}
        return authors.renamed(lambda label: None if label in nobody else label) if nobody else authors

    def periods(self, years: float) -> Column:
        """Each text's time window, named by the year in which it starts."""
        if self.contents.time is None:
            raise UnknownKeyError(
                "this corpus has no times. Give RegionSentence a time, or read_corpus time= (--time)."
            )
        codes, starts = pd.factorize(np.floor(self.contents.time / years) * years, sort=True)
        labels = [int(start) if start == int(start) else f"{start:.6g}" for start in starts]
        return Column(codes.astype(np.int32), labels)

    def text(self, row: int) -> str:
        """A text as it was written."""
        row, written = range(len(self))[row], self.written
        return written.data[written.bounds[row] : written.bounds[row + 1]].tobytes().decode()

    def __len__(self) -> int:
        return len(self.contents.offsets) - 1

    def __getitem__(self, row: int) -> RegionSentence:
        row, contents = range(len(self))[row], self.contents
        labels = {name: label for name, column in contents.columns.items() if (label := column[row]) is not None}
        region, author, doc = (labels.pop(name, None) for name in ("region", "author", "doc"))
        words = [
            self.words[word] for word in contents.tokens[contents.offsets[row] : contents.offsets[row + 1]].tolist()
        ]
        time = None if contents.time is None or np.isnan(contents.time[row]) else float(contents.time[row])
        count = 1 if contents.count is None else int(contents.count[row])
        return RegionSentence(words, region, author, time, count, labels or None, doc)

    def __iter__(self) -> Iterator[RegionSentence]:
        return map(self.__getitem__, range(len(self)))

    def select(self, regions: Sequence[Label] | None = None, *, rows: np.ndarray | None = None) -> "Corpus":
        """The texts of some regions, or those that a mask over the rows picks, or both.

        >>> from gensim_geo import Corpus
        >>> Corpus([(["lorry"], "UK"), (["truck"], "US")]).select(["UK"]).words
        ['lorry']
        """
        kept = np.ones(len(self), bool) if regions is None else self.rows_in(as_list(regions))
        if rows is not None:
            if np.shape(rows) != kept.shape or np.asarray(rows).dtype != bool:
                raise InputError(f"rows must be {len(self):,} booleans, one for each text.")
            kept &= np.asarray(rows)
        return Corpus(arrays.take(self.contents, np.flatnonzero(kept)))

    def merge_regions(self, blocs: Mapping[Label, Sequence[Label]]) -> "Corpus":
        """Rename regions as blocs, such as ``{"Pacific": ["CA", "OR", "WA"]}``. Others keep their names.

        >>> from gensim_geo import Corpus
        >>> Corpus([(["hi"], "CA"), (["hey"], "OR"), (["yo"], "NY")]).merge_regions({"West": ["CA", "OR"]}).regions
        ['NY', 'West']
        """
        bloc_of: dict[Label, Label] = {}
        spelling = {label_key(name): name for name in [*blocs, *self.regions]}
        for bloc, members in blocs.items():
            for member in as_list(members):
                region = self.regions[self.region_code(member)]
                if bloc_of.setdefault(region, spelling[label_key(bloc)]) != spelling[label_key(bloc)]:
                    raise InputError(f"region {region!r} is in two blocs: {listing([bloc_of[region], bloc])}.")
        return self.with_regions(self.column("region").renamed(lambda region: bloc_of.get(region, region)))

    def with_regions(self, regions: Column) -> "Corpus":
        """The same texts under other region labels, sharing this corpus's memory."""
        return Corpus(replace(self.contents, columns=self.contents.columns | {"region": regions}))

    def summary(self) -> pd.DataFrame:
        """Texts, tokens, authors and documents in each region.

        >>> from gensim_geo import Corpus
        >>> Corpus([(["a", "lorry"], "UK"), (["trucks"], "US")]).summary()["tokens"].to_dict()
        {'UK': 2, 'US': 1}
        """
        region = self.column("region")
        table = {"texts": region.totals(self.contents.count), "tokens": region.totals(self.text_sizes())}
        for name in ("author", "doc"):
            if name in self.contents.columns:
                other = self.column(name)
                known = (region.codes != MISSING) & (other.codes != MISSING)
                pairs = pd.unique(other.codes[known].astype(np.int64) * len(region.labels) + region.codes[known])
                table[f"{name}s"] = np.bincount(pairs % max(len(region.labels), 1), minlength=len(region.labels))
        return pd.DataFrame(table, index=pd.Index(region.labels, name="region"))

    def _display(self) -> tuple[str, pd.DataFrame, list[str]]:
        title = f"Corpus of {len(self):,} texts, {self.n_tokens:,} tokens and {len(self.words):,} words"
        return title, self.summary(), self.notes

    def save(self, path: storage.PathLike, *, compress: bool = False) -> None:
        """Save as one file. With ``compress`` it is a quarter of the size, and is unpacked rather than mapped."""
        storage.save(path, "corpus", *arrays.pack(self.contents), compress)

    @classmethod
    def load(cls, path: storage.PathLike, mmap: storage.MapMode = "c") -> "Corpus":
        """Open a saved corpus, by default memory-mapped."""
        details, saved = storage.load(path, "corpus", mmap)
        with storage.reporting_damage(path, "corpus"):
            contents = arrays.unpack(details, saved)
            in_format_1 = "language" not in details
            return cls(hide_addresses(contents) if in_format_1 else contents)


def once_per_corpus(make: Callable[Concatenate[Corpus, Rest], Made]) -> Callable[Concatenate[Corpus, Rest], Made]:
    """Keep what is made for as long as the corpus lives. It must depend on the corpus alone, and not refer to it."""
    made = WeakKeyDictionary[Corpus, Made]()

    @wraps(make)
    def remembered(corpus: Corpus, /, *args: Rest.args, **kwargs: Rest.kwargs) -> Made:
        if corpus not in made:
            made[corpus] = make(corpus, *args, **kwargs)
        return made[corpus]

    return remembered


def as_corpus(sentences: Iterable[Any]) -> Corpus:
    return sentences if isinstance(sentences, Corpus) else Corpus(sentences)


def as_list(names: Any) -> list[Any]:
    """One name stands for a list of one, never for its letters."""
    return [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
