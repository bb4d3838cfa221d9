"""The data behind the page. Text from the corpus passes through ``mask``, and author ids are never read."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.examples import mask
from ..analysis.explanation import Explainer
from ..analysis.neighbours import nearest
from ..analysis.signals import signal_table
from ..corpus.columns import Label
from ..model.geoword2vec import WELL_ATTESTED, GeoWord2Vec
from ..significance.design.design import Design
from ..significance.result import Result

DETAILED_WORDS = 1000
MOST_ROWS = 30_000
BINS = 30


def _round(values: Any) -> list[float | None]:
    return [float(f"{value:.3g}") if np.isfinite(value) else None for value in np.asarray(values, float).tolist()]


def table_data(results: Sequence[Result]) -> dict[str, Any]:
    """The table, a list for each column."""
    joined = signal_table(*results)
    joined = joined.iloc[: max(MOST_ROWS, int((joined["differs"] != "").sum()))]
    columns: dict[str, Any] = {
        "word": [mask(word) for word in joined.index],
        "capitalised": _round(joined["capitalised"]),
    }
    for result in results:
        rows, index_of = result.table.reindex(joined.index), {side: index for index, side in enumerate(result.sides)}
        columns[result.setup.signal] = {
            **{name: _round(rows[name]) for name in ("effect", "effect_low", "effect_high", "q", "score")},
            "significant": (rows["significant"] == 1).astype(int).tolist(),
            "side": [index_of.get(side, 0) for side in rows["region"]] if "region" in rows else None,
            "counts": rows.filter(regex="^count_").fillna(0).astype(np.int64).to_numpy().T.tolist(),
            "units": rows.filter(regex="^units_").fillna(0).astype(np.int64).to_numpy().T.tolist(),
        }
    return {"columns": columns, "words": joined.index}


def word_details(
    design: Design, results: Sequence[Result], model: GeoWord2Vec | None, examples: bool
) -> dict[str, dict[str, Any]]:
    """The evidence for the top of each list. A run with few findings gets it for its nearest misses too."""
    corpus = design.corpus
    tops = [result.significant.index.append(result.table["p"].nsmallest(20).index) for result in results]
    words = [word for word in dict.fromkeys(chain(*zip_longest(*tops))) if word is not None][:DETAILED_WORDS]
    words, sides = [word for word in words if corpus.look_up(word) >= 0], results[0].sides
    explainer, details = Explainer(design, [corpus.look_up(word) for word in words], results[0].setup.options.seed), {}
    asked: defaultdict[Label | None, list[tuple[str, dict[str, Any]]]] = defaultdict(list)
    tables = [(result, result.table.loc[result.table.index.intersection(words)].to_dict("index")) for result in results]
    for word in words:
        found = [(result, rows[word]) for result, rows in tables if word in rows]
        leading = next((row for _, row in found if row["significant"]), found[0][1])
        side = sides.index(leading["region"]) if len(sides) > 2 else 0
        evidence = explainer.evidence(corpus.look_up(word), side, 8, 3 if examples else 0)
        panels = [
            {
                "contexts": [mask(near) for near, _, _ in part.contexts],
                "examples": [line.masked() for line in part.examples],
            }
            for part in evidence
        ]
        details[word] = {
            "side": side,
            "panels": panels,
            "nulls": {result.setup.signal: _histogram(result, word, row) for result, row in found},
        }
        if model is not None and word in model.wv.key_to_index:
            other = design.regions[1][0] if len(sides) == 2 and len(design.regions[1]) == 1 else None
            for region, panel in zip((sides[side], other), panels, strict=True):
                asked[region].append((word, panel))
    for region, pairs in asked.items():
        assert model is not None
        used = model.wv.expandos["count"] if region is None else model.region_counts(region)
        for (word, panel), near in zip(
            pairs, nearest(model, [word for word, _ in pairs], region, 8, WELL_ATTESTED), strict=True
        ):
            panel["neighbours"] = [mask(other) for other, _ in near] if used[model.word_row(word)] else []
    for result in results:
        _add_tables(result, details)
    return details


def _histogram(result: Result, word: str, row: dict[str, Any]) -> dict[str, Any]:
    null = result.null(word)
    low, high = min(null.min(), row["statistic"]), max(null.max(), row["statistic"])
    high = max(high, low + 1e-3)
    marks = (np.array([row["null_low"], row["null_high"], row["statistic"]]) - low) / (high - low)
    bins = np.bincount(np.minimum((null - low) / (high - low) * BINS, BINS - 1).astype(int), minlength=BINS)
    return {"bins": bins.tolist(), "marks": _round(marks), "range": _round([low, high])}


def _add_tables(result: Result, details: dict[str, dict[str, Any]]) -> None:
    index_of = {side: index for index, side in enumerate(result.sides)}

    def rows_of(name: str) -> Any:
        table = result.details.get(name, pd.DataFrame({"word": []}).set_index("word")).reset_index()
        return table[table["word"].isin(details)].itertuples(index=False)

    for row in rows_of("by_region"):
        maps = details[row.word].setdefault("maps", {}).setdefault(result.setup.signal, {})
        maps[index_of[row.region]] = [*_round([row.effect, row.q]), int(row.significant)]
    for word, region, tag, count, _ in rows_of("shares"):
        counts = details[word].setdefault("tags", {}).setdefault(tag, [0, 0])
        counts[index_of[region] != details[word]["side"]] += int(count)
