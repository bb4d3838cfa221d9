"""Scoring a result against what was planted."""

import numpy as np
import pandas as pd

from .planting import CHANGED_KINDS, NEW_MEANINGS


def average_precision(scores: pd.Series, relevant: pd.Series) -> float:
    """The mean, over the relevant words, of the share of relevant words at or above their rank.

    >>> import gensim_geo as geo
    >>> import pandas as pd
    >>> geo.evaluation.average_precision(pd.Series([0.9, 0.5, 0.1]), pd.Series([False, True, False]))
    0.5
    """
    hits = relevant.to_numpy()[np.argsort(-scores.to_numpy(), kind="stable")]
    return float((np.cumsum(hits) / np.arange(1, len(hits) + 1))[hits].mean()) if hits.any() else np.nan


def grade(table: pd.DataFrame, truth: pd.DataFrame, ranking: str = "z") -> pd.Series:
    """Error rates and power among the words tested. Rates are shares, from 0 to 1.

    >>> import gensim_geo as geo
    >>> fake = geo.evaluation.fake_regions(geo.evaluation.demo_corpus())
    >>> planted = geo.evaluation.plant(fake, swapped=4, shares=[0.8], decoys=0)
    >>> float(geo.evaluation.grade(geo.null_model(planted.corpus).table, planted.truth)["found, 80% swapped"])
    1.0
    """
    rows = table.rename(columns={"kind": "called"}).join(truth[["kind", "share"]])
    changed, unchanged = rows["kind"].isin(CHANGED_KINDS), rows["kind"] == "unchanged"
    figures = {"tested": len(rows), "listed": rows["significant"].sum()}
    figures["false in list"] = (rows["significant"] & ~changed).sum() / max(figures["listed"], 1)
    figures |= {f"unchanged at p <= {level}": (rows["p"][unchanged] <= level).mean() for level in (0.05, 0.01)}
    for kind, words in rows.groupby("kind"):
        if kind in ("decoy", "respelled"):
            figures[f"{kind} at p <= 0.05"] = (words["p"] <= 0.05).mean()
        if kind in CHANGED_KINDS:
            rivals = rows[~changed | (rows["kind"] == kind)]
            figures[f"AP, {kind}"] = average_precision(rivals[ranking], rivals["kind"] == kind)
            power = words.groupby("share")["significant"].mean()
            figures |= {f"found, {share:.0%} {kind}": found for share, found in power.items()}
    if "called" in rows:
        figures |= _grade_kinds(rows)
    return pd.Series(figures, dtype=float)


def _grade_kinds(rows: pd.DataFrame) -> dict[str, float]:
    """``kind`` is the truth, and ``called`` is what the test said."""
    real, listed = rows["kind"].isin(NEW_MEANINGS), rows["significant"]
    meanings = rows["called"].isin(["meaning"])
    figures = {
        "AP by meaning_score": average_precision(rows["meaning_score"], real),
        "called meanings": meanings[listed & real].mean(),
        "false in meanings": (meanings & ~real).sum() / max(meanings.sum(), 1),
    }
    for kind in ("name", "phrase"):
        if (planted := rows["kind"] == kind).any():
            figures[f"called {kind}s"] = rows["called"][listed & planted].isin([kind]).mean()
    return figures
