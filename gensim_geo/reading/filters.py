"""Row filters such as ``lang=en`` or ``year>=1900``."""

import operator
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ..corpus.columns import label_key
from ..corpus.corpus import as_list
from ..corpus.times import as_years
from ..errors import InputError
from ..support.csv_export import EMPTY

_ORDERINGS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


class Filter(NamedTuple):
    column: str
    relation: str
    values: list[str]

    def passes(self, cells: pa.Array, is_time: bool, time_format: str | None) -> np.ndarray:
        coded = cells.dictionary_encode(null_encoding="encode")
        distinct = coded.dictionary.to_pylist()
        if self.relation in _ORDERINGS:
            if is_time:
                numbers, bound = as_years(distinct, time_format), as_years(self.values)[0]
            else:
                numbers, bound = self._numbers(distinct), self._numbers(self.values)[0]
            passing = _ORDERINGS[self.relation](numbers, bound)
        else:
            keys = {label_key(value) for value in self.values}
            passing = np.array([label_key(cell) in keys for cell in distinct]) == (self.relation != "!=")
        return passing[coded.indices.to_numpy()]

    def _numbers(self, cells: Sequence[str | None]) -> np.ndarray:
        try:
            return pd.to_numeric(
                pd.Series([None if label_key(cell) in EMPTY else cell for cell in cells], dtype=object)
            ).to_numpy(float)
        except ValueError as error:
            raise InputError(
                f"{self.relation} compares numbers, and {self.column!r} is not numeric: {error}."
            ) from error


def parse_filters(where: str | Sequence[str] | Mapping[str, Any] | None) -> list[Filter]:
    if isinstance(where, Mapping):
        return [Filter(column, "=", [str(value) for value in as_list(values)]) for column, values in where.items()]
    filters = []
    for condition in as_list(where or []):
        parts = re.fullmatch(r"\s*(.+?)\s*(!=|>=|<=|==?|<|>)\s*(.+?)\s*", str(condition))
        if parts is None:
            raise InputError(f"cannot read the filter {condition!r}. Write it like lang=en, state=NY,NJ or year>=1900.")
        filters.append(Filter(parts[1], parts[2], [parts[3]] if parts[2] in _ORDERINGS else parts[3].split(",")))
    return filters
