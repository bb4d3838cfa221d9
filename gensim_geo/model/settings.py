"""Checks of a model's options. They are plain attributes, so they are checked again before each use."""

from collections.abc import Mapping
from typing import Any

from ..errors import InputError, check_non_negative, check_whole
from ..support.runtime import worker_count

_RANGES = {"vector_size": (1, 10_000), "window": (1, 10_000), "negative": (0, 1_000)}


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
