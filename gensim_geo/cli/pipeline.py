"""What every command that analyses a corpus does: check, read, analyse, write."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from ..annotation.tagging import load_pipeline
from ..annotation.transforms import join_phrases, lemmatize
from ..corpus.corpus import Corpus
from ..errors import InputError, listing
from ..model.geoword2vec import GeoWord2Vec
from ..model.settings import quick_settings
from ..reading.read import read_corpus
from ..significance.options import Options
from ..significance.usage.replicates import Retraining, connect
from .run_folder import CORPUS, OutputFolder

Files = Mapping[str, Callable[[Path], None]]  # what writes each
Analysis = Callable[[Corpus], Files]
MODEL_MIN_COUNT = 5  # as in gensim, unless rarer words are to be tested
_BUILT_IN_COLUMNS = {"author", "doc", "region", "text", "block", "time", "year", "decade", "century"}


@dataclass
class Reading:
    """How to get the corpus: ``options`` for read_corpus, then what to do to it."""

    source: str
    options: dict[str, Any] = field(default_factory=dict)
    blocs: dict[Any, Any] = field(default_factory=dict)
    lemmas: Any = None
    phrases: Sequence[str] | bool = False

    def load(self, columns: Sequence[str | None] = (), out: Path | None = None, **shared: Any) -> Corpus:
        """``columns`` are those that later steps will ask for, and ``out`` is where they will write."""
        nlp = self.lemmas if self.lemmas in (None, "given") else load_pipeline(self.lemmas)
        saved = Path(self.source, CORPUS) if Path(self.source, CORPUS).is_file() else Path(self.source)
        if saved.suffix == ".npz":
            if unusable := self.options.keys() - {"facets", "polygons", "polygon_name"}:
                raise InputError(
                    f"{saved} has been read already, so these options cannot apply: {listing(sorted(unusable))}."
                )
            replaced = out is not None and saved.resolve().parent == out.resolve()
            corpus = Corpus.load(saved, None if replaced else "c")  # Windows cannot replace a file that is mapped
        else:
            extra = [name for name in columns if name and name.lower() not in _BUILT_IN_COLUMNS]
            facets = list(dict.fromkeys([*self.options.get("facets", ()), *extra]))
            options: dict[str, Any] = self.options | shared | {"facets": facets}
            corpus = read_corpus(self.source, **options)
        if self.blocs:
            corpus = corpus.merge_regions(self.blocs)
        if nlp is not None:
            corpus = lemmatize(corpus, nlp, workers=shared.get("workers", -1))
        return join_phrases(corpus, None if self.phrases is True else self.phrases) if self.phrases else corpus

    def load_for(self, options: Options, facets: Sequence[str] = (), out: Path | None = None) -> Corpus:
        return self.load([options.unit, *options.strata, *facets], out, seed=options.seed, workers=options.workers)


@dataclass
class Training:
    """What the user asked of the model. None leaves a setting to its default."""

    paper_settings: bool = False
    vector_size: int | None = None
    window: int | None = None
    epochs: int | None = None
    negative: int | None = None
    l2: float | None = None
    max_author_tokens: int | None = None
    facets: Sequence[str] = ()


@dataclass
class Settings:
    """The options of an analysis. Whatever can fail without the corpus fails as they are made."""

    options: Options = field(default_factory=Options)
    retraining: Retraining | None = None
    training: Training = field(default_factory=Training)

    def __post_init__(self) -> None:
        self._new_model(n_tokens=1)
        if self.retraining and self.retraining.scheduler:
            with connect(self.retraining.scheduler):
                pass

    def _new_model(self, n_tokens: int) -> GeoWord2Vec:
        given = {name: value for name, value in vars(self.training).items() if value is not None}
        # Retraining is the paper's method, so it keeps the paper's settings, which are the model's own defaults.
        defaults = {} if given.pop("paper_settings") or self.retraining else quick_settings(n_tokens)
        least = MODEL_MIN_COUNT if self.options.min_count is None else min(MODEL_MIN_COUNT, self.options.min_count)
        return GeoWord2Vec(min_count=least, seed=self.options.seed, workers=self.options.workers, **defaults | given)

    def untrained_model(self, corpus: Corpus) -> GeoWord2Vec:
        model = self._new_model(corpus.n_tokens)
        model.build_vocab(corpus)
        return model

    def keywords(self, corpus: Corpus) -> dict[str, Any]:
        """For a public function that takes ``method`` and the options."""
        if not self.retraining:
            return vars(self.options)
        return vars(self.options) | vars(self.retraining) | {"method": "retrain", "model": self.untrained_model(corpus)}


def show(text: str) -> None:
    """Print a finding. The files are still to be written, so the run goes on if a reader such as ``head`` has left."""
    try:
        click.echo(text)
    except OSError:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())


def run(
    source: Reading | Corpus, settings: Settings, analysis: Analysis, out: Path | None, names: Sequence[str]
) -> None:
    """The analysis prints what it finds. ``names`` are all the files that its kind may write in ``out``."""
    folder = out and OutputFolder(out, names)
    corpus = source if isinstance(source, Corpus) else source.load_for(settings.options, settings.training.facets, out)
    files = analysis(corpus)
    if folder:
        with folder.writing() as draft:
            for name, write in files.items():
                write(draft / name)
