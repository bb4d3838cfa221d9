"""Find the words whose meaning, grammar or frequency differs between regions."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that importing the package and --help stay quick.
_HOMES = {
    "Corpus": "corpus.corpus",
    "RegionSentence": "corpus.sentence",
    "read_corpus": "reading.read",
    "tokenize": "corpus.tokenizers",
    "join_phrases": "annotation.transforms",
    "lemmatize": "annotation.transforms",
    "InputError": "errors",
    "GeoWord2Vec": "model.geoword2vec",
    "show_progress": "support.runtime",
    "cosine_scores": "scores",
    "frequency_scores": "scores",
    "pos_distributions": "scores",
    "pos_scores": "scores",
    "Result": "significance.result",
    "null_model": "significance.usage.score_test",
    "frequency_test": "significance.frequency",
    "pos_test": "significance.grammar",
    "Options": "significance.options",
    "concordance": "analysis.examples",
    "explain": "analysis.explanation",
    "neighbours": "analysis.neighbours",
    "shifting_groups": "analysis.neighbours",
    "dialect_distances": "analysis.dialects",
    "distance_over_time": "analysis.history",
    "signal_table": "analysis.signals",
    "write_report": "report.page",
}
_MODULES = ("evaluation", "plot")
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f".{name}", __name__)
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_HOMES, *_MODULES, "__version__"]
