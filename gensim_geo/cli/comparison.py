"""The analysis that ``compare`` and ``demo`` run: every test on one design."""

import textwrap
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..analysis.senses.finding import listed_senses
from ..analysis.senses.result import Senses
from ..analysis.signals import signal_table
from ..annotation.tagging import GIVEN_TAGS, Tagger, load_pipeline
from ..corpus.corpus import Corpus
from ..model.geoword2vec import GeoWord2Vec
from ..report.page import write_report
from ..significance.design.design import Design
from ..significance.frequency import compare_frequency
from ..significance.grammar import compare_grammar
from ..significance.result import Result
from ..significance.usage.cosine import add_cosine_scores
from ..significance.usage.retrain import retrain_test
from ..significance.usage.score_test import compare_usage
from ..significance.variants import compare_variants, variant_words
from ..support.csv_export import write_csv
from ..support.display import WIDTH, notes_text, printable, table_text
from ..support.runtime import step_name
from ..support.storage import scratch_array
from .pipeline import Files, Reading, Settings, run, show
from .run_folder import CORPUS, MODEL, REPORT

TABLES = {"usage": "words.csv", "frequency": "frequency.csv", "grammar": "pos.csv", "variants": "variants.csv"}
BY_REGION = {signal: name.replace(".csv", "_regions.csv") for signal, name in TABLES.items()} | {"usage": "regions.csv"}
FILES = [CORPUS, MODEL, REPORT, "signals.csv", "senses.csv", "shares.csv", *TABLES.values(), *BY_REGION.values()]
FILES += [f"{signal}.npz" for signal in TABLES]
LIST_ROWS, OTHER_ROWS = 20, 10  # in the terminal


@dataclass
class Comparison:
    source: Reading | Corpus
    settings: Settings
    out: Path
    regions: tuple[str | None, str | None]
    tagger: Any = None  # a spaCy pipeline or "given", to test grammar too
    tags: str = "fine"
    variants: dict[str, list[str]] = field(default_factory=dict)
    examples: bool = True
    command: str | None = None  # that repeats this run
    results: list[Result] = field(default_factory=list)
    senses: Senses | None = None

    def run(self) -> list[Result]:
        if self.tagger not in (None, "given"):
            self.tagger = load_pipeline(self.tagger)
        run(self.source, self.settings, self._analyse, self.out, FILES)
        show(f"\nOpen {self.out / REPORT} for the evidence. The tables are beside it.")
        return self.results

    def _analyse(self, corpus: Corpus) -> Files:
        """Whatever can be refused is checked first. Then comes the list, which is what the user waits for."""
        _adopt_tags(corpus, self.out / CORPUS)
        tagger = self.tagger and Tagger(corpus, self.tagger, self.tags)
        design = self.settings.options.design(corpus, *self.regions)
        if self.variants:
            variant_words(design, self.variants)
        model = self.settings.untrained_model(corpus)

        for result in self._tests(design, model, tagger):
            self.results.append(result)
            _print_result(result)
            if result.setup.signal == "usage":
                self.senses = listed_senses(design, result)
                _print_senses(self.senses, result)
        model.train(corpus, total_examples=len(corpus), epochs=model.epochs)
        if not self.settings.retraining:
            add_cosine_scores(self.results[0], design, model)
        notes = [*corpus.notes, *(note for found in (*self.results, self.senses) if found for note in found.notes)]
        if notes := list(dict.fromkeys(notes)):
            show(f"\n{notes_text(notes)}")
        files = self._tables()
        files[MODEL], files[CORPUS] = model.save, partial(corpus.save, compress=True)
        files[REPORT] = partial(self._report, design, model)
        return files

    def _tests(self, design: Design, model: GeoWord2Vec, tagger: Tagger | None) -> Iterator[Result]:
        options, retraining = self.settings.options, self.settings.retraining
        if retraining:
            yield retrain_test(design, options, model, retraining)
        else:
            yield compare_usage(design, replace(options, by_region=True))
        # The other signals' effects are on other scales, and for retraining n_permutations counts models.
        shuffles = None if retraining else options.n_permutations
        options = replace(options, by_region=True, min_effect=0, n_permutations=shuffles)
        with step_name("Frequency"):
            frequency = compare_frequency(design, options)
        yield frequency
        if tagger:
            yield compare_grammar(design, options, tagger)
        if self.variants:
            yield compare_variants(design, replace(options, words=None), self.variants)

    def _tables(self) -> dict[str, Callable[[Path], None]]:
        of_words = [result for result in self.results if result.setup.signal != "variants"]
        files: dict[str, Callable[[Path], None]] = {"signals.csv": partial(write_csv, signal_table(*of_words))}
        if self.senses:
            files["senses.csv"] = partial(self.senses.to_csv, examples=self.examples)
        for result in self.results:
            signal = result.setup.signal
            files |= {TABLES[signal]: result.to_csv, f"{signal}.npz": result.save}
            if "by_region" in result.details:
                files[BY_REGION[signal]] = partial(write_csv, result.by_region)
            if signal == "variants":
                files["shares.csv"] = partial(write_csv, result.shares)
        return files

    def _report(self, design: Design, model: GeoWord2Vec, path: Path) -> None:
        """The page is not told the names of any files, since a file can be named after an informant."""
        page: dict[str, Any] = {"model": model, "examples": self.examples, "command": self.command}
        if isinstance(self.source, Corpus):
            page["source"] = "A synthetic corpus"
        else:
            page |= {name: self.source.options.get(name) for name in ("polygons", "polygon_name")}
        write_report(path, design.corpus, *self.results, senses=self.senses, design=design, **page)


def _print_result(result: Result) -> None:
    rows = LIST_ROWS if result.setup.signal == "usage" else OTHER_ROWS
    show(f"\n{printable(result.describe())}\n{table_text(result.brief().head(rows))}".rstrip())
    if result.setup.options.words or result.setup.signal == "variants":
        for word, reason in result.skipped.items():
            show(printable(f"Not tested: {word} ({reason})"))


def _print_senses(senses: Senses | None, usage: Result) -> None:
    if senses is None:
        return
    show("\nWhat the first words mean, with each sense's share of the uses and its interval:")
    for word in senses.words[:OTHER_ROWS]:
        line = f"{word}: {senses.answer(word, usage.row(word).get('standout'))}"
        show(textwrap.fill(printable(line), WIDTH, subsequent_indent="    "))


def _adopt_tags(corpus: Corpus, earlier: Path) -> None:
    """Take over what an earlier run on the same text has tagged."""
    if not earlier.is_file():
        return
    with zipfile.ZipFile(earlier) as archive:  # a look at the names spares most reruns the loading
        if not any(name.startswith("tags") for name in archive.namelist()):
            return
    old, new = Corpus.load(earlier), corpus.contents
    if all(map(np.array_equal, (old.contents.offsets, *old.written), (new.offsets, *corpus.written))):
        for source, tags in old.contents.tags.items():
            if source != GIVEN_TAGS and source not in new.tags:
                codes = scratch_array(len(tags.codes), tags.codes.dtype)
                codes[:] = tags.codes  # Windows cannot replace the earlier file while a part of it is mapped
                new.tags[source] = replace(tags, codes=codes)
