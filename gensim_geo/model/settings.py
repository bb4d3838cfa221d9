"""A model's options: quick ones, and their checks. Options are plain attributes, so each use checks them again."""

from collections.abc import Mapping
from typing import Any

from ..errors import InputError, check_non_negative, check_whole
from ..support.runtime import worker_count

_RANGES = {"vector_size": (1, 10_000), "window": (1, 10_000), "negative": (0, 1_000)}
_LARGE_CORPUS = 15_000_000  # tokens; three epochs on these train more than the five that were measured
_LEAST_TRAINING = 2_000_000  # tokens over all epochs; with fewer, a small corpus's vectors stay nearly random
_MOST_EPOCHS = 20


def quick_settings(tokens: int) -> dict[str, Any]:
    """Options that did as well as the paper's in benchmarks/model_settings.py, in a fraction of the time.

    >>> quick_settings(5_000_000)
    {'negative': 5, 'vector_size': 64, 'window': 5, 'epochs': 5}
    """
    epochs = 3 if tokens > _LARGE_CORPUS else min(max(_LEAST_TRAINING // max(tokens, 1), 5), _MOST_EPOCHS)
    return {"negative": 5, "vector_size": 64, "window": 5, "epochs": epochs}


def check_sizes(options: Mapping[str, Any]) -> None:
    for name, (least, most) in _RANGES.items():
        check_whole(name, options[name], least, most)


def check_settings(options: Mapping[str, Any]) -> None:
    check_sizes(options)
    for name in ("alpha", "min_alpha", "l2", "min_count"):
        check_non_negative(name, options[name])
    check_non_negative("sample", options["sample"] or 0)
    if options["max_author_tokens"] is not None:
        check_whole("max_author_tokens", options["max_author_tokens"], 1)
    if not options["hs"] and not options["negative"]:
        raise InputError("hs=0 with negative=0 would train nothing. Set hs=1, or negative=5.")
    facets = options["facets"]
    if "region" in facets or len(set(facets)) < len(facets):
        raise InputError(f"facets must name different columns besides the region, not {facets!r}.")
    worker_count(options["workers"])
