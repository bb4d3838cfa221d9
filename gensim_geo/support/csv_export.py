"""CSV in which users' text stays text."""

import codecs
import re
from typing import Any

import pandas as pd

from .drafts import PathLike, replacing

EMPTY = ("", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n")  # how programs write a missing number
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    """Write UTF-8 with the byte-order mark that Excel needs, and an apostrophe before text that it would run."""
    table = table.reset_index(drop=not any(table.index.names))
    for column in table.select_dtypes(exclude=["number", "bool"]):
        table[column] = table[column].map(_as_text)
    with replacing(path) as file:
        file.write(codecs.BOM_UTF8)
        table.rename(columns=_as_text).to_csv(file, index=False, float_format="%.6g", lineterminator="\r\n")
