"""Tables whose cells have types: DataFrames, Parquet and spreadsheets."""

from collections.abc import Iterator
from functools import cache, partial

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from ...errors import InputError, listing
from ..batches import BATCH_ROWS, Batch, Values, batch_of_rows, matching_name, splits_of
from ..files import File
from .delimited import TITLE_LINES, names_text, note_title


def read_data_frame(frame: pd.DataFrame) -> Iterator[Batch]:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = [str(name).strip() for name in frame.columns]

    def values(start: int, name: str) -> Values:
        column = frame.iloc[start : start + BATCH_ROWS, names.index(name)]
        if column.dtype == object or isinstance(column.dtype, pd.CategoricalDtype | pd.SparseDtype):
            return column.tolist()
        try:
            return pa.chunked_array(pa.array(column)).combine_chunks()
        except (pa.ArrowException, UnicodeError):
            return column.tolist()

    for start in range(0, max(len(frame), 1), BATCH_ROWS):
        yield Batch(min(BATCH_ROWS, len(frame) - start), names, partial(values, start))


@cache
def _register_pandas_types() -> None:
    """Until pandas has converted a period, Arrow reads one as a count from 1970."""
    pa.array(pd.period_range("2000", periods=1, freq="Y").array)


def _flat(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return table


def _column(table: pa.Table, name: str) -> Values:
    """A column that nobody asked for was not read."""
    if name not in table.column_names:
        return pa.nulls(table.num_rows)
    column = table.column(table.column_names.index(name)).combine_chunks()
    if pa.types.is_map(column.type):
        return [pairs and dict(pairs) for pairs in column.to_pylist()]
    return column


def read_parquet(file: File) -> Iterator[Batch]:
    _register_pandas_types()
    try:
        with file.path.open("rb") as data, pq.ParquetFile(data, buffer_size=1 << 20, pre_buffer=False) as parquet:
            names = _flat(pa.Table.from_batches([], parquet.schema_arrow)).column_names
            wanted = [*file.options.wanted, *(outer for name in file.options.wanted for outer, _ in splits_of(name))]
            needed = [name for name in names if matching_name(wanted, name)]
            yield batch_of_rows(names, [])
            for batch in parquet.iter_batches(BATCH_ROWS, columns=needed):
                yield Batch(batch.num_rows, names, partial(_column, _flat(pa.Table.from_batches([batch]))))
    except pa.ArrowException as error:
        raise InputError(f"{file} is not a whole Parquet file ({str(error)[:100]}).") from error


def read_spreadsheet(file: File) -> Iterator[Batch]:
    sheet = file.options.sheet
    try:
        with file.path.open("rb") as data, CalamineWorkbook.from_filelike(data) as book:
            if sheet and sheet not in book.sheet_names:
                raise InputError(f"{file} has no sheet {sheet!r}. It has: {listing(book.sheet_names)}.")
            sheets = {
                name: book.get_sheet_by_name(name).to_python() for name in ([sheet] if sheet else book.sheet_names)
            }
    except CalamineError as error:
        raise InputError(f"{file} is not a readable spreadsheet ({error}).") from error
    if file.options.columns:
        sheets = {name: [list(file.options.columns), *rows] for name, rows in sheets.items() if rows}
    header_at = {
        name: at
        for name, rows in sheets.items()
        for at, row in reversed(list(enumerate(rows[:TITLE_LINES])))
        if names_text(list(map(str, row)), file)
    }
    if len(header_at) > 1:
        raise InputError(f"{file} has data on several sheets: {listing(header_at)}. Pick one with sheet= (--sheet).")
    name, at = next(iter(header_at.items()), (next((name for name in sheets if sheets[name]), ""), 0))
    header, *rows = sheets.get(name, [[]])[at:]
    if rows and len(rows[0]) != len(header):
        raise InputError(f"{file} has {len(rows[0])} columns, and columns= (--columns) names {len(header)}.")
    if at:
        note_title(file, at)
    yield from read_data_frame(pd.DataFrame(rows, columns=header, dtype=object))
