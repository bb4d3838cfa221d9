"""CSV in which users' text stays text."""

import csv
import io
import re
from typing import Any

import numpy as np
import pandas as pd

from .drafts import PathLike, replacing

EMPTY = ("", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n")  # how programs write a missing number
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_ROWS_AT_ONCE = 20_000


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _cells(column: pd.Series) -> list[Any]:
    """Several times as fast as ``to_csv``, which formats each number through layers of calls."""
    if column.dtype.kind == "f":
        cells = list(map("%.6g".__mod__, column.to_numpy(float, na_value=np.nan).tolist()))
    elif column.dtype.kind in "iub":
        cells = column.tolist()
    else:
        cells = list(map(_as_text, column.tolist()))
    for row in np.flatnonzero(column.isna()):
        cells[row] = ""
    return cells


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    """Write UTF-8 with the byte-order mark that Excel needs, and an apostrophe before text that it would run."""
    table = table.reset_index(drop=not any(table.index.names))
    with replacing(path) as file:
        writer = csv.writer(text := io.TextIOWrapper(file, "utf-8-sig", newline=""))
        writer.writerow(map(_as_text, table.columns))
        for start in range(0, len(table), _ROWS_AT_ONCE):
            columns = (_cells(column) for _, column in table.iloc[start : start + _ROWS_AT_ONCE].items())
            writer.writerows(zip(*columns, strict=True))
        text.detach()
