"""Sets of variants, such as truck and lorry, tested for how their uses divide."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..corpus.corpus import as_list
from ..errors import InputError
from ..support.ragged import bounds_of
from .categories import Split, run_share_test, share_signal
from .confounds import check_confounds
from .design.design import Design
from .options import Options
from .result import Result
from .words.candidates import Candidates, count_sets, count_uses
from .words.pooled_counts import count_pooled

Variants = Sequence[Sequence[str]] | Mapping[str, Sequence[str]]


def named_sets(variants: Variants) -> dict[str, list[str]]:
    if not isinstance(variants, Mapping):
        sets: Any = [variants] if all(isinstance(item, str) for item in variants) else variants
        ordered = [sorted(group) if isinstance(group, set) else as_list(group) for group in sets]
        variants = {"/".join(map(str, group)): group for group in ordered}
    for name, group in variants.items():
        if len(set(as_list(group))) < 2:
            raise InputError(
                f"a set of variants needs two or more words, such as ['truck', 'lorry'], and {name!r} has fewer."
            )
    return {str(name): as_list(group) for name, group in variants.items()}


def variant_words(
    design: Design, sets: dict[str, list[str]]
) -> tuple[Candidates, dict[str, dict[int, str]], list[str]]:
    """The sets that can be tested, their members by id, and notes on absent members."""
    corpus, skipped, members, notes = design.corpus, {}, {}, list[str]()
    for name, group in sets.items():
        found = {index: word for word in group if (index := corpus.look_up(word)) >= 0}
        absent = [word for word in group if corpus.look_up(word) < 0]
        if len(found) > 1:
            members[name] = found
            notes.extend(f"{word!r}, of the set {name!r}, is not in the corpus." for word in absent)
        else:
            skipped[name] = "fewer than two of its variants are in the corpus"
    words = count_sets(design, {name: list(found) for name, found in members.items()}, skipped).required()
    return words, members, notes


def compare_variants(design: Design, options: Options, sets: dict[str, list[str]]) -> Result:
    result = _test_shares(design, options, sets)
    check_confounds(result, design, partial(_test_shares, sets=sets))
    return result


def _test_shares(design: Design, options: Options, sets: dict[str, list[str]]) -> Result:
    words, members, notes = variant_words(design, sets)
    each = count_uses(design, {index: word for found in members.values() for index, word in found.items()}, {})
    places = [pd.Index(each.ids).get_indexer(list(found)) for found in members.values()]
    pools, widest = count_pooled(design, each.ids, options), max(map(len, places))

    def split(batch: np.ndarray) -> Split:
        parts = [np.pad(pools.counts[:, places[i]], ((0, 0), (0, widest - len(places[i])))) for i in batch]
        users = [np.flatnonzero(part.any(1)).astype(np.int32) for part in parts]
        counts = np.concatenate([part[rows] for part, rows in zip(parts, users, strict=True)])
        return Split(bounds_of(np.array(list(map(len, users)))), np.concatenate(users), counts)

    rows = [
        (index, side, each.names[place], count)
        for index, group in enumerate(places)
        for place in group
        for side, count in enumerate(each.counts[place])
    ]
    signal = share_signal(split, np.full(len(members), len(pools.sizes)), pools.stands_for)
    tallies = pd.DataFrame(rows, columns=["word", "side", "category", "count"])
    result = run_share_test("variants", signal, tallies, design, words, options)
    result.notes += notes
    return result
