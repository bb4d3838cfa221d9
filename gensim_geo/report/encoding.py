"""How tables travel to the page: as JSON, a list for each column."""

import json
from typing import Any

import numpy as np
import pandas as pd

from ..corpus.privacy import mask

Columns = dict[str, list[Any]]
DIGITS = 4


def rounded(values: Any) -> list[float | None]:
    """To a few significant digits, with None for what is not a number.

    >>> rounded([1 / 3, float("nan")])
    [0.3333, None]
    """
    numbers = np.asarray(values, float)
    finite = np.isfinite(numbers).tolist()
    return [float(f"{value:.{DIGITS}g}") if ok else None for value, ok in zip(numbers.tolist(), finite, strict=True)]


def columns_of(table: pd.DataFrame) -> Columns:
    """Text is masked, truth becomes 0 or 1, and a missing cell None.

    >>> columns_of(pd.DataFrame({"word": ["@ann", None], "listed": [True, False]}))
    {'word': ['<user>', None], 'listed': [1, 0]}
    """
    return {name: _cells(column) for name, column in table.items()}


def _cells(column: pd.Series) -> list[Any]:
    if pd.api.types.is_float_dtype(column):
        return rounded(column)
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return [None if missing else mask(cell) if isinstance(cell, str) else int(cell) for cell, missing in cells]


def as_json(data: Any) -> str:
    """Dataclasses become objects. No text in it can close the script element that holds it.

    >>> print(as_json(["</script>"]))
    ["\\u003c/script>"]
    """
    text = json.dumps(data, default=vars, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return text.replace("<", "\\u003c")
