"""What every command that analyses a corpus does: check, read, analyse, write."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..annotation.tagging import load_pipeline
from ..annotation.transforms import join_phrases, lemmatize
from ..corpus.corpus import Corpus
from ..errors import InputError, listing
from ..model.geoword2vec import GeoWord2Vec
from ..reading.read import read_corpus
from ..significance.options import Options
from ..significance.usage.replicates import Retraining, connect
from ..significance.usage.score_test import check_method
from .run_folder import CORPUS, OutputFolder

Files = Mapping[str, Callable[[Path], None]]  # what writes each
Analysis = Callable[[Corpus], Files]
_BUILT_IN_COLUMNS = {"author", "doc", "region", "text", "block", "time", "year", "decade", "century"}


@dataclass
class Reading:
    """How to get the corpus: ``options`` for read_corpus, then what to do to it."""

    source: str
    options: dict[str, Any] = field(default_factory=dict)
    blocs: dict[Any, Any] = field(default_factory=dict)
    lemmas: Any = None
    phrases: Sequence[str] | bool = False

    def load(self, columns: Sequence[str | None] = (), **shared: Any) -> Corpus:
        """``columns`` are those that later steps will ask for."""
        nlp = self.lemmas if self.lemmas in (None, "given") else load_pipeline(self.lemmas)
        saved = Path(self.source, CORPUS) if Path(self.source, CORPUS).is_file() else Path(self.source)
        if saved.suffix == ".npz":
            if unusable := self.options.keys() - {"facets", "polygons", "polygon_name"}:
                raise InputError(
                    f"{saved} has been read already, so these options cannot apply: {listing(sorted(unusable))}."
                )
            corpus = Corpus.load(saved)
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

    def load_for(self, options: Options, facets: Sequence[str] = ()) -> Corpus:
        return self.load([options.unit, *options.strata, *facets], seed=options.seed, workers=options.workers)

    def recorded(self, corpus: Corpus, unit: str) -> dict[str, Any]:
        """For the report, which shows neither this machine's folders nor any author."""
        files = {name: Path(path).name for name, path in self.options.items() if name in ("metadata", "polygons")}
        options = self.options | files
        private = tuple(name.lower() for name in (corpus.contents.read_from.get("author", "author"), unit))
        options["where"] = [
            "(a filter on authors)" if rule.strip().lower().startswith(private) else rule
            for rule in options.get("where", ())
        ]
        lemmas = self.lemmas and Path(self.lemmas).name
        return options | {"merge": self.blocs or None, "lemmas": lemmas, "phrases": self.phrases or None}


@dataclass
class Settings:
    """The options of an analysis. Whatever can fail without the corpus fails as they are made."""

    options: Options
    model: GeoWord2Vec  # not yet trained
    retraining: Retraining | None

    @classmethod
    def of(cls, testing: Mapping[str, Any], method: Mapping[str, Any], training: Mapping[str, Any]) -> "Settings":
        options, retraining = check_method(testing, **method)
        least = min(5, testing.get("min_count", 5))
        model = GeoWord2Vec(min_count=least, seed=options.seed, workers=options.workers, **training)
        if retraining and retraining.scheduler:
            with connect(retraining.scheduler):
                pass
        return cls(options, model, retraining)

    def keywords(self, corpus: Corpus) -> dict[str, Any]:
        """For a public function that takes ``method`` and the options."""
        if not self.retraining:
            return vars(self.options)
        self.model.build_vocab(corpus)
        places = {"checkpoint": self.retraining.checkpoint, "scheduler": self.retraining.scheduler}
        return vars(self.options) | places | {"method": "retrain", "model": self.model}


def run(
    source: Reading | Corpus, settings: Settings, analysis: Analysis, out: Path | None, names: Sequence[str]
) -> None:
    """The analysis prints what it finds. ``names`` are all the files that its kind may write in ``out``."""
    folder = out and OutputFolder(out, names)
    corpus = source if isinstance(source, Corpus) else source.load_for(settings.options, settings.model.facets)
    files = analysis(corpus)
    if folder:
        with folder.writing() as draft:
            for name, write in files.items():
                write(draft / name)
