"""The calls that repeat a report's tests, for a report that was written from Python."""

from collections.abc import Sequence
from dataclasses import asdict

from ..significance.options import Options
from ..significance.result import Result

_FUNCTIONS = {"usage": "null_model", "frequency": "frequency_test", "grammar": "pos_test", "variants": "frequency_test"}


def python_calls(results: Sequence[Result]) -> str:
    """A line for each result, with its seed and the options that are not the default."""
    return "\n".join(["import gensim_geo as geo", *map(_call, results)])


def _call(result: Result) -> str:
    setup, defaults = result.setup, asdict(Options())
    given = {name: value for name, value in asdict(setup.options).items() if name == "seed" or value != defaults[name]}
    given.pop("workers", None)
    chosen = ["words=words"] if given.pop("words", None) else []  # the list may have words that the page must not show
    arguments = ["corpus", *(repr(region) for region in setup.named if region is not None)]
    arguments += _own_arguments(result) + chosen + [f"{name}={value!r}" for name, value in given.items()]
    return f"{setup.signal} = geo.{_FUNCTIONS[setup.signal]}({', '.join(arguments)})"


def _own_arguments(result: Result) -> list[str]:
    setup = result.setup
    if setup.signal == "variants":
        sets = result.shares.reset_index().groupby("word")["category"].unique()
        return [f"variants={ {name: list(group) for name, group in sets.items()}!r}"]
    if setup.signal == "grammar":
        return ["nlp=nlp", f"tags={setup.tags!r}", f"uses_per_word={setup.uses_per_word!r}"]
    if setup.encoder:
        return ["encoder=encoder"]
    return ["model=model", "method='retrain'"] if setup.method == "retrain" else []
