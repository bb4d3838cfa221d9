"""What every file format turns into: named columns of text, read in batches."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from lzma import LZMAError
from pathlib import Path
from typing import IO, NamedTuple

import pyarrow as pa
import smart_open

from ..corpus.columns import label_key
from ..errors import InputError

BATCH_ROWS = 1 << 15
Batch = dict[str, pa.Array]  # large strings


class Table(NamedTuple):
    columns: list[str]
    read: Callable[[list[str]], Iterator[Batch]]


class Request(NamedTuple):
    """What a format needs to know to open a file."""

    path: Path
    header_cell: str  # a column that the header must name, which tells it from a title
    require: Callable[[list[str]], object]  # raises if a column that must be there is not
    encoding: str
    separator: str | None
    sheet: str | None
    tagged: str | None
    workshop: Path  # a temporary folder
    notes: list[str]


def find_column(columns: Sequence[str], name: str) -> str | None:
    if name in columns:
        return name
    return next((column for column in columns if label_key(column) == label_key(name)), None)


@contextmanager
def decoded(request: Request) -> Iterator[IO[str]]:
    """The file as text: decompressed, with no byte-order mark and with plain newlines."""
    encoding = "utf-8-sig" if re.fullmatch("(?i)utf[-_]?8", request.encoding) else request.encoding
    try:
        with smart_open.open(request.path.resolve(), encoding=encoding) as file:
            yield file
    except UnicodeError as error:
        raise InputError(
            f"{request.path} is not {request.encoding} text. Name its encoding, such as encoding='cp1252' or "
            "'utf-16' (--encoding)."
        ) from error
    except (EOFError, OSError, zlib.error, LZMAError) as error:
        if getattr(error, "errno", None):
            raise
        raise InputError(f"{request.path} is cut short, or is not compressed as its name says ({error}).") from error


def table_of_rows(columns: list[str], rows: Callable[[], Iterable[Sequence[str | None]]]) -> Table:
    def read(wanted: list[str]) -> Iterator[Batch]:
        remaining = iter(rows())
        while batch := list(islice(remaining, BATCH_ROWS)):
            yield {
                name: pa.array([row[at] for row in batch], pa.large_string())
                for at, name in enumerate(columns)
                if name in wanted
            }

    return Table(columns, read)
