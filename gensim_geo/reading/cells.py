"""The one way in which a cell of any type, from any format, becomes text and then a label."""

import math
import re
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..corpus.columns import WHOLE_FLOAT
from ..errors import InputError
from .batches import LIST_TYPES, Values

# Case matters: NA is Namibia, and Nan is a province of Thailand.
_MISSING_MARKS = pa.array(
    r"NULL null Null None NaN nan NaT <NA> N/A n/a \N #N/A #NULL! #VALUE! #REF! #NAME? - . ?".split(),  # noqa: SIM905
    pa.large_string(),
)
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")  # left where a program cut an emoji in two
_ARROW_WRITES_WELL = (
    pa.types.is_string,
    pa.types.is_large_string,
    pa.types.is_integer,
    pa.types.is_timestamp,
    pa.types.is_date,
)


class NestedCellError(InputError):
    """A cell holds fields of its own, so it is no text."""


def as_cells(values: Values) -> pa.Array:
    """Values of any type as text, or null."""
    if isinstance(values, pa.Array):
        if pa.types.is_dictionary(values.type):
            values = values.dictionary_decode()
        if any(is_kind(values.type) for is_kind in _ARROW_WRITES_WELL):
            return values.cast(pa.large_string())
        values = _python_values(values)
    with suppress(pa.ArrowException, UnicodeError):
        return pa.array(values, pa.large_string())
    if set(map(type, values)) <= {int, type(None)}:
        with suppress(OverflowError):
            return pa.array(values, pa.int64()).cast(pa.large_string())
    return pa.array(list(map(_cell_text, values)), pa.large_string())


def _python_values(values: pa.Array) -> list[Any]:
    if pa.types.is_floating(values.type):
        return list(values.to_numpy(zero_copy_only=False))  # as Python's float, a 32-bit 1.1 is 1.100000023
    if pa.types.is_fixed_size_binary(values.type):  # UUIDs and hashes
        return [value and value.hex() for value in values.to_pylist()]
    if getattr(values.type, "extension_name", "").startswith("pandas."):  # periods and intervals
        return list(pa.table([values], ["values"]).to_pandas()["values"])
    return values.to_pylist()


def _cell_text(value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, str):
        return value if value.isascii() else _HALF_A_CHARACTER.sub("\ufffd", value)
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, int):
        return str(value)
    if isinstance(value, dict):
        if value:
            raise NestedCellError
        return None
    if isinstance(value, LIST_TYPES):
        return " ".join(filter(None, map(_cell_text, value)))
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeError:
            raise InputError(f"a cell holds bytes that are not UTF-8 text: {value[:40]!r}.") from None
    if pd.isna(value) is True:
        return None
    if isinstance(value, float | np.floating | Decimal) and math.isfinite(value) and value == int(value):
        return str(int(value))
    return str(value)


def as_labels(cells: pa.Array, marks_found: Counter[str] | None = None) -> pa.Array:
    """Without spaces around them or a float's ``.0``, and null where empty or marked as missing."""
    labels = pc.utf8_trim_whitespace(cells)
    if pc.ends_with(labels, ".0").true_count:  # a column of ids with one gap becomes floats in pandas and R
        labels = pc.replace_substring_regex(labels, WHOLE_FLOAT, r"\1")
    marked = pc.is_in(labels, _MISSING_MARKS)
    if marks_found is not None and marked.true_count:
        marks_found.update(labels.filter(marked).to_pylist())
    return pc.if_else(pc.or_(marked, pc.equal(labels, "")), None, labels)


def is_blank(texts: pa.Array) -> np.ndarray:
    """Whether each text is empty, or is a mark for a missing value that nobody would write."""
    blank = pc.match_substring_regex(texts, r"\A[\s\v\pZ\x{85}]*(?:\\N|#N/A)?\z")
    return blank.fill_null(True).to_numpy(zero_copy_only=False)
