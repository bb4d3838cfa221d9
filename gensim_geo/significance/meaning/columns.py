"""The columns ``kind``, ``meaning_score`` and ``phrase`` of a usage result."""

import numpy as np
import pandas as pd

from ...support.runtime import step_name
from ..design.design import Design
from ..result import Result
from ..usage.spaces import Space
from ..words.candidates import Candidates
from ..words.occurrences import Occurrences
from .grading import grade_meanings
from .kinds import find_kinds

LEAST_SCORE = 0.05  # of a meaning, however alike the regions are; one use in twenty in a new sense would give it


def add_meanings(result: Result, space: Space, design: Design, words: Candidates, sample: Occurrences) -> None:
    """``sample`` is of ``words``, a few of which the result may have left out."""
    table, options = result.table, result.setup.options
    rows = table[["z", "p"]].assign(side=result.standout_sides()).reindex(words.names, fill_value=0)
    with step_name(None):
        grades = grade_meanings(space, design, options, words, sample, (rows["z"].to_numpy(), rows["side"].to_numpy()))
    rows["large"] = grades.from_free_uses & (grades.score > np.maximum(grades.usual, LEAST_SCORE))
    listed, kinds = rows.index.get_indexer(result.significant.index), pd.DataFrame(columns=["kind", "phrase"])
    if len(listed):
        kinds = find_kinds(space, design, options, rows.iloc[listed], sample.of(listed), len(table))
    table.insert(0, "kind", _text_column(kinds["kind"], table.index))
    table.insert(1, "meaning_score", pd.Series(grades.score, rows.index))
    table.insert(2, "phrase", _text_column(kinds["phrase"], table.index))
    result.sort()


def _text_column(values: pd.Series, words: pd.Index) -> pd.Series:
    """Missing values take the form that they have after saving and loading, in any version of pandas."""
    return pd.Series(list(map(values.dropna().to_dict().get, words)), words)
