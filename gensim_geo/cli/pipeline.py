"""Read, train, test, write: what the commands run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..analysis.signals import signal_table
from ..annotation.tagging import Tagger, load_pipeline
from ..annotation.transforms import join_phrases, lemmatize
from ..corpus.corpus import Corpus
from ..errors import InputError, listing
from ..model.geoword2vec import GeoWord2Vec
from ..reading.read import read_corpus
from ..report.page import write_report
from ..significance.frequency import frequency_test
from ..significance.grammar import pos_test
from ..significance.options import sharing_designs
from ..significance.result import Result
from ..significance.usage.replicates import connect
from ..significance.usage.score_test import check_method, null_model
from ..support.csv_export import write_csv
from ..support.runtime import step_name
from .run_folder import CORPUS, MODEL, REPORT, OutputFolder

TABLES = {"usage": "words.csv", "frequency": "frequency.csv", "grammar": "pos.csv", "variants": "variants.csv"}
FILES = [
    CORPUS,
    MODEL,
    REPORT,
    "signals.csv",
    "regions.csv",
    "shares.csv",
    *TABLES.values(),
    *(f"{name}.npz" for name in TABLES),
]
MAPPED_WORDS = 200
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

    def load_for(self, testing: dict[str, Any], facets: Sequence[str] = ()) -> Corpus:
        shared = {name: testing[name] for name in ("seed", "workers") if name in testing}
        return self.load([testing.get("unit"), *testing.get("strata", ()), *facets], **shared)

    def recorded(self, corpus: Corpus, unit: str) -> dict[str, Any]:
        """For the report, which shows neither this machine's folders nor any author."""
        options = self.options | {
            name: Path(self.options[name]).name for name in ("metadata", "polygons") if name in self.options
        }
        private = tuple(name.lower() for name in (corpus.contents.read_from.get("author", "author"), unit))
        options["where"] = [
            "(a filter on authors)" if rule.strip().lower().startswith(private) else rule
            for rule in options.get("where", ())
        ]
        return options | {
            "merge": self.blocs or None,
            "lemmas": self.lemmas and Path(self.lemmas).name,
            "phrases": self.phrases or None,
        }


@dataclass
class Plan:
    """What ``compare`` runs on a corpus."""

    regions: tuple[str | None, str | None] = (None, None)
    training: dict[str, Any] = field(default_factory=dict)
    testing: dict[str, Any] = field(default_factory=dict)  # the Options of every test
    retraining: dict[str, Any] = field(default_factory=dict)  # method, checkpoint and scheduler
    tagging: dict[str, Any] = field(default_factory=dict)  # for pos_test; empty for none
    variants: Sequence[Sequence[str]] = ()
    examples: bool = True

    def check(self) -> None:
        """Whatever can fail without the corpus fails now."""
        retraining: dict[str, Any] = {"method": "score", "checkpoint": None, "scheduler": None} | self.retraining
        check_method(**retraining, options=self.testing)
        self.new_model()
        if self.tagging and self.tagging["nlp"] != "given":
            self.tagging["nlp"] = load_pipeline(self.tagging["nlp"])
        if retraining["scheduler"]:
            with connect(retraining["scheduler"]):
                pass

    def new_model(self) -> GeoWord2Vec:
        shared = {name: self.testing[name] for name in ("seed", "workers") if name in self.testing}
        return GeoWord2Vec(**{"min_count": min(5, self.testing.get("min_count", 5))} | shared | self.training)


def compare(reading: Reading, plan: Plan, out: Path) -> list[Result]:
    folder = OutputFolder(out, FILES)
    plan.check()
    corpus = reading.load_for(plan.testing, plan.training.get("facets", ()))
    geography = {name: reading.options[name] for name in ("polygons", "polygon_name") if name in reading.options}
    return run(corpus, plan, folder, Path(reading.source).name, reading, **geography)


@sharing_designs()
def run(
    corpus: Corpus, plan: Plan, folder: OutputFolder, source: str, reading: Reading | None = None, **geography: Any
) -> list[Result]:
    _adopt_tags(corpus, folder.path / CORPUS)
    if plan.tagging:
        Tagger(corpus, plan.tagging["nlp"], plan.tagging.get("tags", "fine"))
    retraining = plan.retraining.get("method") == "retrain"
    a, b = plan.regions
    testing: dict[str, Any] = plan.testing | {"by_region": MAPPED_WORDS}
    # The other signals' effects are on other scales, and for retraining n_permutations counts models.
    quick: dict[str, Any] = testing | {"min_effect": 0} | ({"n_permutations": None} if retraining else {})

    # The quick tests go first, so that a design that cannot be tested is refused before training.
    with step_name("Frequency"):
        frequency = frequency_test(corpus, a, b, **quick)
        variants = (
            [frequency_test(corpus, a, b, variants=plan.variants, **quick | {"words": None})] if plan.variants else []
        )
    model = plan.new_model()
    model.build_vocab(corpus)
    # Retraining needs only the vocabulary, and may refuse its checkpoint.
    retrained = null_model(corpus, a, b, model=model, **plan.retraining, **plan.testing) if retraining else None
    model.train(corpus, total_examples=len(corpus), epochs=model.epochs)
    results = [retrained or null_model(corpus, a, b, model=model, **testing), frequency]
    if plan.tagging:
        results.append(pos_test(corpus, a, b, **plan.tagging, **quick))

    with folder.writing() as draft:
        for result in results + variants:
            result.to_csv(draft / TABLES[result.about["signal"]])
            result.save(draft / f"{result.about['signal']}.npz")
        write_csv(signal_table(*results), draft / "signals.csv")
        if "by_region" in results[0].details:
            write_csv(results[0].by_region, draft / "regions.csv")
        if variants:
            write_csv(variants[0].shares, draft / "shares.csv")
        model.save(draft / MODEL)
        corpus.save(draft / CORPUS)
        settings = reading.recorded(corpus, frequency.about["unit"]) if reading else None
        write_report(
            draft / REPORT,
            corpus,
            *results,
            model=model,
            examples=plan.examples,
            source=source,
            settings=settings,
            **geography,
        )
    results[0].notes[:0] = corpus.notes
    return results + variants


def _adopt_tags(corpus: Corpus, earlier: Path) -> None:
    """Take over what an earlier run on the same text has tagged."""
    if earlier.is_file() and (old := Corpus.load(earlier)).contents.tags:
        pairs = zip((old.contents.offsets, *old.written), (corpus.contents.offsets, *corpus.written), strict=True)
        if all(np.array_equal(*pair) for pair in pairs):
            corpus.contents.tags = {
                name: tags for name, tags in old.contents.tags.items() if name != "given"
            } | corpus.contents.tags
