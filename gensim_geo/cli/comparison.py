"""The analysis that ``compare`` and ``demo`` run: every test on one design."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np

from ..analysis.signals import signal_table
from ..annotation.tagging import Tagger, load_pipeline
from ..corpus.corpus import Corpus
from ..report.page import write_report
from ..significance.design.design import Design
from ..significance.frequency import compare_frequency
from ..significance.grammar import compare_grammar
from ..significance.result import Result
from ..significance.usage.retrain import retrain_test
from ..significance.usage.score_test import compare_usage
from ..significance.variants import compare_variants, named_sets
from ..support.csv_export import write_csv
from ..support.display import notes_text, printable, table_text
from ..support.runtime import step_name
from .pipeline import Files, Reading, Settings, run
from .run_folder import CORPUS, MODEL, REPORT

TABLES = {"usage": "words.csv", "frequency": "frequency.csv", "grammar": "pos.csv", "variants": "variants.csv"}
FILES = [CORPUS, MODEL, REPORT, "signals.csv", "regions.csv", "shares.csv", *TABLES.values()]
FILES += [f"{signal}.npz" for signal in TABLES]
MAPPED_WORDS = 200


@dataclass
class Comparison:
    source: Reading | Corpus
    settings: Settings
    out: Path
    regions: tuple[str | None, str | None]
    tagger: Any = None  # a spaCy pipeline or "given", to test grammar too
    tags: str = "fine"
    variants: Sequence[Sequence[str]] = ()
    examples: bool = True
    results: list[Result] = field(default_factory=list)

    def run(self) -> list[Result]:
        if self.tagger not in (None, "given"):
            self.tagger = load_pipeline(self.tagger)
        run(self.source, self.settings, self._analyse, self.out, FILES)
        click.echo(f"\nOpen {self.out / REPORT} for the evidence. The tables are beside it.")
        return self.results

    def _analyse(self, corpus: Corpus) -> Files:
        options, model, retraining = self.settings.options, self.settings.model, self.settings.retraining
        _adopt_tags(corpus, self.out / CORPUS)
        tagger = self.tagger and Tagger(corpus, self.tagger, self.tags)
        design, mapped = options.design(corpus, *self.regions), replace(options, by_region=MAPPED_WORDS)
        # The other signals' effects are on other scales, and for retraining n_permutations counts models.
        quick = replace(mapped, min_effect=0, n_permutations=None if retraining else options.n_permutations)

        # The quick tests go first, so that whatever they refuse is refused before training.
        with step_name("Frequency"):
            frequency, variants = compare_frequency(design, quick), []
            if self.variants:
                variants.append(compare_variants(design, replace(quick, words=None), named_sets(self.variants)))
        model.build_vocab(corpus)
        # Retraining needs only the vocabulary, and may refuse its checkpoint.
        retrained = retrain_test(design, options, model, retraining) if retraining else None
        model.train(corpus, total_examples=len(corpus), epochs=model.epochs)
        results = [retrained or compare_usage(design, mapped, model), frequency]
        if tagger:
            results.append(compare_grammar(design, quick, tagger))
        self.results = results + variants
        _print_results(self.results, corpus.notes)

        files: dict[str, Any] = {
            MODEL: model.save,
            CORPUS: corpus.save,
            "signals.csv": partial(write_csv, signal_table(*results)),
        }
        for result in self.results:
            files |= {TABLES[result.setup.signal]: result.to_csv, f"{result.setup.signal}.npz": result.save}
        if "by_region" in results[0].details:
            files["regions.csv"] = partial(write_csv, results[0].by_region)
        if variants:
            files["shares.csv"] = partial(write_csv, variants[0].shares)
        page = {"model": model, "examples": self.examples, "design": design, **self._origin(design)}
        return files | {REPORT: lambda path: write_report(path, corpus, *results, **page)}

    def _origin(self, design: Design) -> dict[str, Any]:
        """What the report is told of where the corpus came from."""
        if isinstance(reading := self.source, Corpus):
            return {"source": "A synthetic corpus"}
        shapes = {name: reading.options.get(name) for name in ("polygons", "polygon_name")}
        return shapes | {"source": Path(reading.source).name, "settings": reading.recorded(design.corpus, design.unit)}


def _print_results(results: list[Result], corpus_notes: list[str]) -> None:
    for result, rows in zip(results, (20, 10, 10, 10), strict=False):
        click.echo(f"\n{printable(result.describe())}\n{table_text(result.brief().head(rows))}".rstrip())
        if result.setup.options.words or result.setup.signal == "variants":
            for word, reason in result.skipped.items():
                click.echo(printable(f"Not tested: {word} ({reason})"))
    if notes := list(dict.fromkeys([*corpus_notes, *(note for result in results for note in result.notes)])):
        click.echo(f"\n{notes_text(notes)}")


def _adopt_tags(corpus: Corpus, earlier: Path) -> None:
    """Take over what an earlier run on the same text has tagged."""
    if earlier.is_file() and (old := Corpus.load(earlier)).contents.tags:
        pairs = zip((old.contents.offsets, *old.written), (corpus.contents.offsets, *corpus.written), strict=True)
        if all(np.array_equal(*pair) for pair in pairs):
            corpus.contents.tags = {
                name: tags for name, tags in old.contents.tags.items() if name != "given"
            } | corpus.contents.tags
