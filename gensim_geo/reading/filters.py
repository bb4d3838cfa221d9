"""Row filters such as ``lang=en`` or ``year>=1900``."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ..corpus.columns import label_key, spelling_key
from ..corpus.corpus import PERIODS, as_list
from ..corpus.times import TimeError, as_years, span_of
from ..errors import InputError
from ..support.csv_export import EMPTY
from .cells import as_cells
from .roles import FILTERED, RoleCells

_ORDERINGS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
Cells = Sequence[str | None]


class Filter(NamedTuple):
    column: str
    relation: str
    values: list[str]

    @property
    def role(self) -> str:
        return FILTERED + self.column

    def passes(self, rows: RoleCells, time_format: str | None) -> np.ndarray:
        name = self.column.lower()
        # Where no column has the filter's name, it may be that of a role, or of a period of the time.
        role = self.role if self.role in rows.cells else name if name in rows.cells or name not in PERIODS else "time"
        is_time, is_region = (
            role == key or rows.columns.get(role, "") == rows.columns.get(key) for key in ("time", "region")
        )
        years = PERIODS.get(name, 1) if role == "time" else 1

        def test(cells: Cells) -> np.ndarray:
            if self.relation not in _ORDERINGS:
                equal = self._same_label(cells, spelling_key if is_region else label_key)
                if is_time:
                    with suppress(TimeError):
                        equal |= self._compare_times(cells, time_format, years)
                return equal == (self.relation != "!=")
            return self._compare_times(cells, time_format, years) if is_time else self._compare(cells, time_format)

        return per_distinct(rows.of(role), test)

    def _same_label(self, cells: Cells, key: Callable[[object], str]) -> np.ndarray:
        keys = set(map(key, self.values))
        return np.array([key(cell) in keys for cell in cells], bool)

    def _compare(self, cells: Cells, time_format: str | None) -> np.ndarray:
        try:
            return _ORDERINGS[self.relation](_numbers(cells), _numbers(self.values)[0])
        except ValueError as error:
            with suppress(TimeError):
                return self._compare_times(cells, time_format, 1)
            raise InputError(
                f"{self.relation} compares numbers or dates, and {self.column!r} has neither: {error}."
            ) from error

    def _compare_times(self, cells: Cells, time_format: str | None, period: int) -> np.ndarray:
        """A bound covers its whole year, month or day."""
        times, passing = as_years(cells, time_format), np.zeros(len(cells), bool)
        if period > 1:
            times = np.floor(times / period) * period
        for start, end in map(span_of, self.values):
            by_relation = {"<": times < start, "<=": times < end, ">": times >= end, ">=": times >= start}
            passing |= by_relation.get(self.relation, (times >= start) & (times < end))
        return passing


def per_distinct(cells: pa.Array, convert: Callable[[Cells], np.ndarray]) -> np.ndarray:
    """Convert each distinct cell once."""
    coded = cells.dictionary_encode(null_encoding="encode")
    return convert(coded.dictionary.to_pylist())[coded.indices.to_numpy()]


def _numbers(cells: Cells) -> np.ndarray:
    known = [None if label_key(cell) in EMPTY else cell for cell in cells]
    return pd.to_numeric(pd.Series(known, dtype=object)).to_numpy(float)


def parse_filters(where: str | Sequence[str] | Mapping[str, Any] | None) -> list[Filter]:
    if isinstance(where, Mapping):
        return [
            Filter(column, "=", [str(cell) for cell in as_cells(as_list(values)).to_pylist()])
            for column, values in where.items()
        ]
    filters = []
    for condition in as_list(where or []):
        parts = re.fullmatch(r"\s*(.+?)\s*(!=|>=|<=|==?|<|>)\s*(.+?)\s*", str(condition))
        if parts is None:
            raise InputError(f"cannot read the filter {condition!r}. Write it like lang=en, state=NY,NJ or year>=1900.")
        filters.append(Filter(parts[1], parts[2], [parts[3]] if parts[2] in _ORDERINGS else parts[3].split(",")))
    return filters
