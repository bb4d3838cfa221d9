"""Why a column cannot be used, with the option that would settle it."""

from collections.abc import Iterable

import pyarrow as pa

from ..errors import InputError, UnknownKeyError, listing
from .batches import Batch, Field, holds_records, leaf_names
from .cells import NestedCellError, as_cells
from .files import File
from .recognition import ending_of
from .sources import Source


def no_column(source: Source, batch: Batch, name: str, option: str, also: Iterable[str] = ()) -> InputError:
    """``also`` are the columns from outside the file."""
    names = [leaf for column in batch.names for leaf in leaf_names(column, batch.values(column))]
    if source.format in ("xml", "xml-words") and option == "text":
        return UnknownKeyError(f"{source} has no element {name!r}. It has: {listing(names, 40)}. Name one with --text.")
    message = f"{source} has no column {name!r}. Its columns are: {listing(dict.fromkeys([*names, *also]), 40)}."
    if option != "keep":  # several options ask for a facet
        message += f" Name the right one with --{option} ({option}= in Python)."
    if option == "text":
        message += _records_advice(source, [Field(column, batch.values(column)) for column in batch.names])
        if source.format in ("csv", "tsv", "excel"):
            message += " If it has no header, name its columns, as in --columns id,region,text."
        if isinstance(source.data, File) and ending_of(source.data.path) == "txt":
            message += " If it is plain text, add --format documents or --format lines."
    if option == "on":
        message += " If the key has two names, give the texts' and then the table's, as in --on doc=ID."
    if option == "region" and isinstance(source.data, File):
        message += " Regions can also come from a folder for each, from --name-pattern or from --metadata."
    return UnknownKeyError(message)


def cells_of(field: Field, source: Source, batch: Batch, option: str) -> pa.Array:
    """A field as text, unless it is ambiguous or has fields of its own."""
    if list(batch.names).count(field.name) > 1:
        raise InputError(f"{source} has two columns called {field.name!r}. Rename one of them.")
    try:
        return as_cells(field.values)
    except NestedCellError:
        raise NestedCellError(
            f"in {source}, {field.name!r} holds fields of its own. Name one of them with --{option}: "
            f"{listing(leaf_names(*field))}.{_records_advice(source, [field])}"
        ) from None


def _records_advice(source: Source, fields: list[Field]) -> str:
    if source.format in ("json", "jsonl"):
        for name, values in fields:
            if isinstance(values[0], dict) and "0" in values[0]:
                return " If pandas wrote this file, write it again with orient='records'."
            if any(map(holds_records, values)):
                return f" {name!r} is a list of records: to read each of them as a row, add --records {name}."
    return ""
