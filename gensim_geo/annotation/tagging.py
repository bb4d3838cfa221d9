"""Tagging the text as written with spaCy, aligning the tags with our tokens, and keeping them."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd

from ..corpus.columns import MISSING, Column, Interner
from ..corpus.corpus import Corpus
from ..corpus.encoding import GIVEN_TAGS
from ..corpus.text.spelling import without_long_runs
from ..corpus.tokenizers import TAG_PARTS
from ..errors import InputError, listing
from ..support.drafts import draft_folder
from ..support.ragged import batches, bounds_of, gather_runs
from ..support.runtime import progress_bar
from ..support.storage import scratch_array
from .sentences import split_sentences

DEFAULT_PIPELINE = "en_core_web_sm"
KINDS = ("fine", "coarse", "morph", "lemma")  # the parts of a stored tag, in order
_ATTRIBUTES = ["TAG", "POS", "MORPH", "LEMMA"]
_NEVER_NEEDED = {"ner", "entity_ruler", "entity_linker", "span_ruler", "spancat", "textcat", "textcat_multilabel"}
# Coarse tags and morphology come from rules that read the parse. Fine tags do not.
_NOT_NEEDED = {
    "fine": {"parser", "senter", "lemmatizer"},
    "coarse": {"lemmatizer"},
    "morph": {"lemmatizer"},
    "lemma": set(),
}
CHUNK_TOKENS = 20_000
PROCESS_TOKENS = 200_000  # less than this is tagged sooner than a worker process starts


class Chunk(NamedTuple):
    data: np.ndarray  # the sentences' bytes, end to end
    bounds: np.ndarray
    spans: np.ndarray  # of our tokens in data


def load_pipeline(nlp: Any) -> Any:
    if hasattr(nlp, "pipe"):
        return nlp
    import spacy

    try:
        return spacy.load(nlp)
    except OSError as error:
        name = nlp if str(nlp).isidentifier() else DEFAULT_PIPELINE
        raise InputError(
            f"cannot load the spaCy pipeline {str(nlp)!r}. To install one: python -m spacy download {name}"
        ) from error


def _needless(nlp: Any, kind: str) -> list[str]:
    needless = _NEVER_NEEDED | _NOT_NEEDED[kind]
    if kind == "fine" and "attribute_ruler" in nlp.pipe_names:  # a third of the time, often just to tag white space
        rules = nlp.get_pipe("attribute_ruler").patterns
        if all(rule["attrs"].get("TAG", rule["attrs"].get("tag", "_SP")) == "_SP" for rule in rules):
            needless = needless | {"attribute_ruler"}
    return [name for name in nlp.pipe_names if name in needless]


class Tagger:
    """One kind of tag for a corpus, from a spaCy pipeline or from the corpus's own files."""

    def __init__(self, corpus: Corpus, nlp: Any, kind: str) -> None:
        if kind not in KINDS:
            raise InputError(f"unknown kind of tags {kind!r}. Choose from: {listing(KINDS[:3])}.")
        self.corpus, self.kind, self.source = corpus, kind, GIVEN_TAGS
        self.nlp: Any = None
        self.segments = split_sentences(corpus)
        if nlp in (None, GIVEN_TAGS) and GIVEN_TAGS in corpus.contents.tags:
            if kind == "lemma" and TAG_PARTS not in str(corpus.contents.tags[GIVEN_TAGS].labels[0]):
                raise InputError(f"this corpus's own tags have no lemmas. Name a pipeline, such as {DEFAULT_PIPELINE}.")
            return
        if nlp == GIVEN_TAGS:
            raise InputError(
                "this corpus came with no tags. Read word_TAG text with tagged='_' (--tagged _), or CoNLL-U."
            )
        self.nlp = load_pipeline(DEFAULT_PIPELINE if nlp is None else nlp)
        self.disabled = _needless(self.nlp, kind)
        running = [name for name in self.nlp.pipe_names if name not in self.disabled]
        digest = hashlib.sha256(repr(running).encode() + self.nlp.to_bytes(exclude=["vocab", "meta.json"])).hexdigest()
        self.source = f"{self.nlp.lang}_{self.nlp.meta['name']} {self.nlp.meta['version']} ({digest[:12]})"
        if self.source not in corpus.contents.tags:
            self._check_it_tags()

    def _check_it_tags(self) -> None:
        """spaCy raises nothing when a pipeline lacks a part: its tags are just empty, or all alike."""
        spread = np.unique(np.linspace(0, len(self.segments.starts) - 1, 40).astype(np.int64))
        codes, labels = _tag(self.nlp, self.disabled, self._chunk(spread))
        found = {self._part(label) for label in labels} - {None}
        if len(found) < (2 if len(codes) >= 20 else 1):
            raise InputError(
                f"the pipeline ({listing(self.nlp.pipe_names)}) gives {'only one' if found else 'no'} {self.kind} tag. "
                f"Use a whole trained pipeline, such as this one: python -m spacy download {DEFAULT_PIPELINE}"
            )

    def _part(self, label: Any) -> str | None:
        parts = str(label).split(TAG_PARTS)
        part = parts[min(KINDS.index(self.kind), len(parts) - 1)]
        return None if part in ("", "_") else part  # CoNLL-U writes _ for no tag

    def _stored(self) -> Column:
        tags = self.corpus.contents.tags
        if self.source not in tags:
            codes = scratch_array(len(self.corpus.contents.tokens), np.int32)
            codes[:] = MISSING
            tags[self.source] = Column(codes, [])
        return tags[self.source]

    def tags_at(self, tokens: np.ndarray | slice) -> Column:
        """The tags of some tokens, as far as they have been tagged. Labels are sorted."""
        stored = self._stored()
        return Column(stored.codes[tokens], stored.labels).renamed(self._part)

    def _chunk(self, sentences: np.ndarray) -> Chunk:
        written, (bounds, starts, stops) = self.corpus.written, self.segments
        lengths, byte_bounds = (
            bounds[sentences + 1] - bounds[sentences],
            bounds_of(stops[sentences] - starts[sentences]),
        )
        tokens = self.segments.tokens_of(sentences)
        rows = self.corpus.contents.rows_of(bounds[sentences])
        shift = np.repeat(written.bounds[rows] - starts[sentences] + byte_bounds[:-1], lengths)
        data = gather_runs(written.data, starts[sentences], stops[sentences])
        return Chunk(data, byte_bounds, written.spans[tokens] + shift[:, None])

    def tag(self, sentences: np.ndarray | None, workers: int) -> None:
        """Tag those of the sentences (default: all) that have no tags yet."""
        stored, bounds = self._stored(), self.segments.bounds
        sentences = np.arange(len(bounds) - 1) if sentences is None else sentences
        sentences = sentences[stored.codes[bounds[sentences]] == MISSING]
        if self.nlp is None or not len(sentences):
            return
        if not stored.codes.flags.writeable:
            stored = Column(stored.codes.copy(), stored.labels)
        sizes = bounds_of(bounds[sentences + 1] - bounds[sentences])
        parts = [sentences[start:stop] for start, stop in batches(sizes, CHUNK_TOKENS)]
        labels = list(stored.labels)
        known = Interner((label, code) for code, label in enumerate(labels))
        self.corpus.contents.tags[self.source] = Column(stored.codes, labels)
        with (
            progress_bar("Tagging", int(sizes[-1]), "tokens") as bar,
            self._results(parts, workers if sizes[-1] > PROCESS_TOKENS else 1) as results,
        ):
            for part, (codes, names) in zip(parts, results, strict=True):
                labels += [name for name in names if name not in known]
                stored.codes[self.segments.tokens_of(part)] = known.encode(names)[codes]
                bar.update(len(codes))

    @contextmanager
    def _results(self, parts: list[np.ndarray], workers: int) -> Iterator[Iterator[tuple[np.ndarray, list[str]]]]:
        chunks = (self._chunk(part) for part in parts)
        if workers == 1:
            yield (_tag(self.nlp, self.disabled, chunk) for chunk in chunks)
            return
        import srsly

        # Through a file, the pipeline reaches each worker once.
        with draft_folder(Path(tempfile.gettempdir()), "gensim_geo-", mode=0o700) as folder:
            path = Path(folder, "pipeline.pickle")
            path.write_bytes(srsly.pickle_dumps(self.nlp))
            tasks = (joblib.delayed(_tag_in_worker)(path, self.disabled, chunk) for chunk in chunks)
            yield joblib.Parallel(workers, backend="loky", return_as="generator", batch_size=1, max_nbytes=None)(tasks)


@lru_cache(maxsize=1)
def _unpickled(path: Path) -> Any:
    import srsly

    return srsly.pickle_loads(path.read_bytes())


def _tag_in_worker(path: Path, disabled: list[str], chunk: Chunk) -> tuple[np.ndarray, list[str]]:
    return _tag(_unpickled(path), disabled, chunk)


def _tag(nlp: Any, disabled: list[str], chunk: Chunk) -> tuple[np.ndarray, list[str]]:
    """A code for each of our tokens, and the distinct tags."""
    character = bounds_of((chunk.data & 0xC0) != 0x80)  # at each byte
    text, edges = (
        np.where(chunk.data < 32, np.uint8(32), chunk.data).tobytes().decode(),
        character[chunk.bounds].tolist(),
    )
    sentences = [without_long_runs(text[start:stop]) for start, stop in pairwise(edges)]
    docs = nlp.pipe((sentence.strip() or "." for sentence in sentences), disable=disabled, batch_size=32)
    tables = [doc.to_array(["IDX", *_ATTRIBUTES]) for doc in docs]
    shifts = [edge + len(sentence) - len(sentence.lstrip()) for edge, sentence in zip(edges, sentences, strict=False)]
    table = np.concatenate(tables)
    starts = table[:, 0].astype(np.int64) + np.repeat(shifts, [len(rows) for rows in tables])
    # One of our tokens can be several of spaCy's, as don't is do + n't.
    spans = character[chunk.spans]
    first = np.maximum(np.searchsorted(starts, spans[:, 0], "right") - 1, 0)
    last = np.maximum(np.searchsorted(starts, spans[:, 1] - 1, "right") - 1, first)
    keys = pd.DataFrame(np.column_stack([table[first, 1:], table[last, 1:], last > first]))
    codes = keys.groupby(list(keys.columns), sort=False).ngroup().to_numpy(np.int32)
    names = [_name(nlp, row) for row in keys.to_numpy()[np.unique(codes, return_index=True)[1]].tolist()]
    distinct = Interner()
    return distinct.encode(names)[codes], list(distinct)


def _name(nlp: Any, key: list[int]) -> str:
    def parts(ids: list[int]) -> list[str]:
        fine, coarse, features, lemma = (nlp.vocab.strings[value] if value else "" for value in ids)
        return [fine, coarse, f"{coarse}|{features}" if features not in ("", "_") else coarse, lemma]

    head, tail = parts(key[:4]), parts(key[4:8])
    if key[8]:  # a contraction has both tags, and no one lemma
        head = [f"{a}+{b}" if a and b else a or b for a, b in zip(head[:3], tail[:3], strict=True)] + [""]
    return TAG_PARTS.join(head)
