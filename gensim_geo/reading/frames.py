"""Tables whose cells have types: DataFrames, Parquet and spreadsheets."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from ..corpus.columns import clean_label
from ..corpus.tokenizers import as_texts
from ..errors import InputError, listing
from .delimited import TITLE_LINES
from .table import BATCH_ROWS, Batch, Request, Table, find_column


def _cell(value: Any) -> str | None:
    if isinstance(value, str):
        return value
    if pd.api.types.is_list_like(value):
        return " ".join(map(str, value))
    label = clean_label(value.decode() if isinstance(value, bytes) else value)
    return None if label is None else str(label)


def _as_text(values: pa.Array) -> pa.Array:
    if pa.types.is_nested(values.type):
        return as_texts([_cell(value) for value in values.to_pylist()])
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values)
    return values.cast(pa.large_string())


def data_frame(frame: pd.DataFrame) -> Table:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    series = [(str(name).strip(), values) for name, values in frame.items()]
    for name, values in series:  # grows while it is walked
        if values.dtype == object and isinstance(next(iter(values.dropna()), None), dict):
            records = pd.DataFrame([value if isinstance(value, dict) else {} for value in values], dtype=object)
            series += [(f"{name}.{key}", field) for key, field in records.items()]
    columns = [name for name, _ in series]

    def convert(values: pd.Series) -> pa.Array:
        if values.dtype == object:
            return as_texts([_cell(value) for value in values])
        return _as_text(pa.chunked_array(pa.array(values)).combine_chunks())

    def read(wanted: list[str]) -> Iterator[Batch]:
        for start in range(0, len(frame), BATCH_ROWS):
            yield {name: convert(series[columns.index(name)][1].iloc[start : start + BATCH_ROWS]) for name in wanted}

    return Table(columns, read)


def _flat(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return table


def parquet(request: Request) -> Table:
    def read(wanted: list[str]) -> Iterator[Batch]:
        with pq.ParquetFile(request.path) as file:
            for batch in file.iter_batches(BATCH_ROWS, columns=wanted):
                flat = _flat(pa.Table.from_batches([batch]))
                yield {name: _as_text(flat[name].combine_chunks()) for name in wanted}

    try:
        return Table(_flat(pq.read_schema(request.path).empty_table()).column_names, read)
    except pa.ArrowInvalid as error:
        raise InputError(f"{request.path} is not a whole Parquet file.") from error


def spreadsheet(request: Request) -> Table:
    try:
        with CalamineWorkbook.from_path(request.path) as book:
            if request.sheet and request.sheet not in book.sheet_names:
                raise InputError(f"{request.path} has no sheet {request.sheet!r}. It has: {listing(book.sheet_names)}.")
            names = [request.sheet] if request.sheet else book.sheet_names
            sheets = {name: book.get_sheet_by_name(name).to_python() for name in names}
    except CalamineError as error:
        raise InputError(f"{request.path} is not a readable spreadsheet ({error}).") from error
    headers = {
        name: at
        for name, rows in sheets.items()
        for at, row in reversed(list(enumerate(rows[:TITLE_LINES])))
        if find_column(list(map(str, row)), request.header_cell)
    }
    if len(headers) > 1:
        raise InputError(
            f"{request.path} has data on several sheets: {listing(headers)}. Pick one with sheet= (--sheet)."
        )
    name, at = next(iter(headers.items()), (names[0], 0))
    header, *rows = sheets[name][at:] or [[]]
    return data_frame(pd.DataFrame(rows, columns=header, dtype=object))
