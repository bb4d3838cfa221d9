"""One HTML file that works offline."""

import base64
import hashlib
import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from .. import __version__
from ..analysis.senses.result import Senses
from ..annotation.names import names_in
from ..corpus.corpus import Corpus
from ..corpus.privacy import mask, shareable_settings
from ..errors import InputError
from ..model.geoword2vec import GeoWord2Vec
from ..significance.by_region import side_sizes
from ..significance.design.design import Design
from ..significance.result import Result
from ..significance.words.occurrences import group_by_unit, sample_uses
from ..support.drafts import PathLike, replacing
from ..support.notes import shareable
from .encoding import as_json
from .evidence import Evidence, gather_evidence
from .reproduce import python_calls
from .senses import SenseData, sense_data
from .shapes import Geography, geography
from .signals import SignalData, counts_every_text, page_words, signal_data
from .untested import Untested, untested_words

SIGNALS = ("usage", "frequency", "grammar", "variants")
_LIBRARIES = ("gensim", "numba", "numpy", "scipy", "pandas", "spacy")
_STYLES = ("base", "table", "word", "print")
# Joined in this order into one script. Each uses only those before it.
_SCRIPTS = (
    *("dom", "data", "export", "figures", "claims", "shares", "senses", "map", "word"),
    *("lists", "columns", "search", "address", "table", "main"),
)
_NAME_SAMPLE = 50  # units, with one use from each


@dataclass
class PageData:
    """What the scripts read. A word is its position in ``words``, and a side in ``sides``."""

    sides: list[str]
    tokens: list[int]  # of each side, in the texts from which the words were counted
    unit: str
    confidence: float
    language: str | None
    examples: bool
    words: list[str]
    names: list[int]
    signals: list[SignalData]
    senses: SenseData | None
    evidence: dict[int, Evidence]
    geography: Geography
    untested: Untested


def write_report(
    path: PathLike,
    corpus: Corpus,
    *results: Result,
    model: GeoWord2Vec | None = None,
    senses: Senses | None = None,
    examples: bool = True,
    source: str | None = None,
    command: str | None = None,
    settings: Mapping[str, Any] | None = None,
    polygons: Any = None,
    polygon_name: str | None = None,
    design: Design | None = None,
) -> None:
    """Write the page for results on the same regions: one each at most for usage, frequency, grammar and variants.

    :param model: adds each word's neighbours.
    :param senses: what :func:`senses` found for the listed words, on the same regions.
    :param examples: False leaves out the sentences, for a corpus that may not be shared.
    :param source: what to call the corpus.
    :param command: the command that repeats the run. Without one the page gives the calls in Python.
    :param settings: further options to record, such as those that read the corpus.
    :param polygons: shapes for maps of regions other than US states.
    :param design: the results' design, if it is at hand. Otherwise the same one is made again.

    >>> import tempfile
    >>> import gensim_geo as geo
    >>> corpus = geo.evaluation.demo_corpus()
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     geo.write_report(f"{folder}/report.html", corpus, geo.frequency_test(corpus, "US", "UK"))
    """
    ordered = _checked(results, senses)
    setup, options, words = ordered[0].setup, ordered[0].setup.options, page_words(ordered)
    design = design or ordered[0].design(corpus)
    evidence = gather_evidence(design, ordered, model, examples, options.seed)
    shown = pd.Index(list(evidence)).intersection(words)
    data = PageData(
        sides=[str(side) for side in setup.sides],
        tokens=side_sizes(design).tolist() if counts_every_text(ordered[0]) else setup.tokens,
        unit=setup.unit,
        confidence=options.confidence,
        language=corpus.contents.language,
        examples=examples,
        words=[mask(word) for word in words],
        names=_likely_names(design, ordered, words),
        signals=[signal_data(result, words, shown) for result in ordered],
        senses=None if senses is None else sense_data(senses, words, ordered[0].standout_sides(), examples),
        evidence={words.get_loc(word): evidence[word] for word in shown},
        geography=geography(setup.sides, polygons, polygon_name),
        untested=untested_words(design, ordered, words, examples),
    )
    given = shareable_settings(settings or {})
    page = _render(
        data,
        results={result.setup.signal: result for result in ordered},
        setup=setup,
        senses=senses,
        source=source and mask(source),
        notes=_notes(corpus, ordered, senses),
        command=command and mask(command),
        calls=mask(python_calls(ordered)),
        settings={name: mask(str(value)) for name, value in given.items() if value not in (None, [], ())},
        model=None if model is None else model.options(),
    )
    with replacing(path) as file:
        file.write(page.encode())


def _checked(results: Sequence[Result], senses: Senses | None) -> list[Result]:
    """The results in the page's order."""
    signals = [result.setup.signal for result in results if isinstance(result, Result)]
    if not results or len(set(signals) & set(SIGNALS)) < len(results):
        raise InputError(
            "give the corpus, and then at most one result each for usage, frequency, grammar and variants."
        )
    if len({tuple(part.sides) for part in (*results, senses) if part is not None}) > 1:
        raise InputError("the results and senses of one report must be for the same regions, in the same order.")
    return sorted(results, key=lambda result: SIGNALS.index(result.setup.signal))


def _notes(corpus: Corpus, results: Sequence[Result], senses: Senses | None) -> list[str]:
    """A note that only one of several tests has is headed by that test's name."""
    notes_of = {result.setup.signal: result.notes for result in results}
    if senses is not None:
        notes_of["senses"] = senses.notes
    signals_of: dict[str, list[str]] = {note: [] for note in shareable(corpus.notes)}
    for signal, notes in notes_of.items():
        for note in shareable(notes):
            signals_of.setdefault(note, []).append(signal)
    return [
        mask(f"{signals[0].capitalize()}: {note}" if len(signals) == 1 < len(notes_of) else note)
        for note, signals in signals_of.items()
    ]


def _likely_names(design: Design, results: Sequence[Result], words: pd.Index) -> list[int]:
    """A listed word's kind says whether it is a name. For the others, a sample of their uses does."""
    ids = pd.Series([design.corpus.look_up(word) for word in words], dtype=np.int64)
    ids = ids[ids >= 0].drop_duplicates()
    sample = sample_uses(design, ids.to_numpy(), _NAME_SAMPLE, np.ones(len(ids), np.int64))
    uses = group_by_unit(design, sample)
    in_name = pd.Series(names_in(design.corpus).find(uses.rows, uses.tokens)[0])
    shares = in_name.groupby(ids.index.repeat(np.diff(sample.starts))).mean()
    likely = (shares > 0.5).reindex(range(len(words)), fill_value=False)
    for result in results:
        if "kind" in result.table:
            likely[words.get_indexer(result.significant.index)] = (result.significant["kind"] == "name").to_numpy()
    return np.flatnonzero(likely).tolist()


def _render(data: PageData, **values: Any) -> str:
    loader = jinja2.PackageLoader(__package__, "web")
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    templates.filters |= {"whole": "{:,}".format, "percent": lambda share: f"{100 * share:g}%"}

    def joined(folder: str, names: Sequence[str], suffix: str) -> str:
        return "\n".join(loader.get_source(templates, f"{folder}/{name}.{suffix}")[0] for name in names)

    script = '"use strict";\n' + joined("scripts", _SCRIPTS, "js")
    versions = {"gensim_geo": __version__, "Python": platform.python_version()}
    return templates.get_template("page.html").render(
        page=data,
        data=as_json(data),
        style=joined("styles", _STYLES, "css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        versions=versions | {name: metadata.version(name) for name in _LIBRARIES},
        **values,
    )
