"""What every format yields: some rows, whose columns are found by name."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa

from ..corpus.columns import label_key

BATCH_ROWS = 1 << 13
BATCH_CHARACTERS = 1 << 19
LIST_TYPES = (list, tuple, np.ndarray)
Values: TypeAlias = list[Any] | pa.Array
Record = Mapping[str, Any]
Row = TypeVar("Row")
_name_key = lru_cache(1 << 12)(label_key)


class Batch(NamedTuple):
    size: int
    names: Sequence[str]
    values: Callable[[str], Values]
    names_may_grow: bool = False  # records have no header, so a later one can bring a new field


class Field(NamedTuple):
    name: str  # as the file spells it
    values: Values


def batch_of_records(records: Sequence[Record]) -> Batch:
    names = sorted(set[str]().union(*records), key=str)
    return Batch(len(records), names, lambda name: [record.get(name) for record in records], True)


def batch_of_rows(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> Batch:
    def values(name: str) -> Values:
        at = names.index(name)
        return [row[at] for row in rows]

    return Batch(len(rows), names, values)


def batches_of_records(records: Iterable[Record], text: str = "text") -> Iterator[Batch]:
    return map(batch_of_records, _portions(records, lambda few: sum(len(record[text]) for record in few)))


def batches_of_rows(names: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[Batch]:
    return (
        batch_of_rows(names, portion) for portion in _portions(rows, lambda few: len("".join(chain.from_iterable(few))))
    )


def _portions(rows: Iterable[Row], characters_in: Callable[[list[Row]], int]) -> Iterator[list[Row]]:
    remaining, portion, characters = iter(rows), list[Row](), 0
    while few := list(islice(remaining, 16)):  # to measure each row alone would take as long as to parse it
        portion += few
        characters += characters_in(few)
        if characters >= BATCH_CHARACTERS or len(portion) >= BATCH_ROWS:
            yield portion
            portion, characters = [], 0
    if portion:
        yield portion


def matching_name(names: Sequence[str], wanted: str) -> str | None:
    """The name as given, or else one that differs only in case or spacing."""
    if wanted in names:
        return wanted
    return next((name for name in names if _name_key(name) == _name_key(wanted)), None)


def splits_of(name: str) -> Iterator[tuple[str, str]]:
    """The ways to read a name as a column and a field within it. ``urls[0]`` is ``urls.0``."""
    parts = re.sub(r"\[(\d+)\]", r".\1", name).split(".")
    return ((".".join(parts[:cut]), ".".join(parts[cut:])) for cut in range(len(parts) - 1, 0, -1))


def find_field(batch: Batch, wanted: str) -> Field | None:
    """A column, or a field within one, such as ``user.id`` or ``urls.0``."""
    if (name := matching_name(batch.names, wanted)) is not None:
        return Field(name, batch.values(name))
    for outer, inner in splits_of(wanted):
        name = matching_name(batch.names, outer)
        if name is not None and (found := find_field(_inside(batch.values(name)), inner)):
            return Field(f"{name}.{found.name}", found.values)
    return None


def _inside(values: Values) -> Batch:
    def as_record(value: Any) -> Record:
        if isinstance(value, LIST_TYPES):
            return {str(index): item for index, item in enumerate(value)}
        return value if isinstance(value, dict) else {}

    return batch_of_records([as_record(value) for value in _as_list(values)])


def _as_list(values: Values) -> list[Any]:
    return values if isinstance(values, list) else values.to_pylist()


def holds_records(value: Any) -> bool:
    return isinstance(value, LIST_TYPES) and any(isinstance(item, dict) for item in value)


def leaf_names(name: str, values: Values, depth: int = 5) -> list[str]:
    """For messages: the fields within a column that hold text. Of a list of records, those of the first."""
    if isinstance(values, pa.Array) and not pa.types.is_nested(values.type):
        return [name]
    nested = [value[:1] if holds_records(value) else value for value in _as_list(values)]
    inner = _inside([value for value in nested if isinstance(value, dict) or holds_records(value)])
    if not inner.names or not depth:
        return [name]
    return [leaf for key in inner.names[:50] for leaf in leaf_names(f"{name}.{key}", inner.values(key), depth - 1)]
