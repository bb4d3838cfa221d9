"""Delimited text and JSON, which DuckDB parses. Every value stays text: NA is Namibia, and 06 keeps its zero."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import duckdb
import pyarrow as pa

from ..corpus.encoding import MAX_TEXT_BYTES
from ..errors import InputError
from .table import BATCH_ROWS, Batch, Request, Table, decoded

TITLE_LINES = 50  # how far down the header may be
_HEAD_LINES = 10_000
_SPACES_ALONE = re.compile(rb"\n +(?=\n)")
_FILLED = re.compile(r"\S")
_CSV = (
    "read_csv($path, header=false, auto_detect=false, columns=$columns, skip=$skip, delim=$delim, quote=$quote, "
    f"escape=$quote, max_line_size={MAX_TEXT_BYTES}, buffer_size={MAX_TEXT_BYTES + 1024})"
)
_JSON = f"read_json_objects($path, format=$layout, maximum_object_size={MAX_TEXT_BYTES})"


def _connect(request: Request) -> duckdb.DuckDBPyConnection:
    options: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "temp_directory": str(request.workshop),
        "threads": 2,
    }
    connection = duckdb.connect(config=options)
    connection.execute("SET enable_progress_bar = false")
    return connection


def _head(file: IO[str], lines: int, request: Request) -> list[str]:
    head, size = [], 0
    for line in islice(iter(lambda: file.readline(MAX_TEXT_BYTES), ""), lines):
        head.append(line)
        if (size := size + len(line)) >= MAX_TEXT_BYTES:
            break
    if not "".join(head).strip():
        raise InputError(f"{request.path} is empty.")
    return head


def _copy(request: Request, name: str, head: list[str], rest: IO[str] | None = None, by_line: bool = True) -> str:
    """Write the decoded text where DuckDB can read it, in blocks of whole lines."""
    blocks = iter(lambda: rest.read(1 << 20) + rest.readline(MAX_TEXT_BYTES), "") if rest else ()
    with (request.workshop / name).open("wb") as copy:
        for block in chain(["".join(head)], blocks):
            data = _SPACES_ALONE.sub(b"\n", b"\n" + block.encode())[1:]
            # DuckDB can drop a row that outgrows its buffer without a word.
            if by_line and len(data) >= MAX_TEXT_BYTES and max(map(len, data.split(b"\n"))) >= MAX_TEXT_BYTES:
                raise InputError(f"{request.path} has a line of over {MAX_TEXT_BYTES >> 20} MB, which is the limit.")
            copy.write(data)
    return copy.name


def _batches(request: Request, query: str, values: dict[str, Any], wanted: list[str]) -> Iterator[Batch]:
    with _connect(request) as connection:
        for batch in connection.sql(query, params=values).to_arrow_reader(BATCH_ROWS):
            yield {name: column.cast(pa.large_string()) for name, column in zip(wanted, batch.columns, strict=True)}


def delimited(request: Request) -> Table:
    with decoded(request) as file, _connect(request) as connection:
        head = _head(file, TITLE_LINES, request)
        at, separator, columns = _find_header(connection, head, request)
        request.require(columns)
        if at and "".join(head[:at]).strip(" \n" + separator):
            request.notes.append(
                f"{request.path.name}: the header is on line {at + 1}; the lines above it were skipped."
            )
        # Blank lines stand in for the title, whose quotes could be unbalanced.
        copy = _copy(request, "rows.csv", ["\n"] * (at + 1) + head[at + 1 :], file)
        values = {"path": copy, "skip": at + 1, "delim": separator}
        values["columns"] = {f"c{index}": "VARCHAR" for index in range(len(columns))}
        # The whole file is checked first. Tab-separated files often leave quotation marks as they are.
        errors = []
        for quote in ('"', "") if separator == "\t" else ('"',):
            try:
                connection.execute(f"SELECT count(COLUMNS(*)) FROM {_CSV}", values | {"quote": quote}).fetchall()
            except duckdb.InvalidInputException as error:
                errors.append(error)
            else:
                break
        else:
            raise _broken_row(request, Path(copy), errors[-1])

    def read(wanted: list[str]) -> Iterator[Batch]:
        picked = ", ".join(f"c{columns.index(name)}" for name in wanted)
        return _batches(request, f"SELECT {picked} FROM {_CSV}", values | {"quote": quote}, wanted)

    return Table(columns, read)


def _find_header(
    connection: duckdb.DuckDBPyConnection, head: list[str], request: Request
) -> tuple[int, str, list[str]]:
    """The header's line, separator and names. Only that line is sniffed, so a broken row cannot change them."""
    edge = re.escape(request.separator) if request.separator else "[,;|\t]"
    names_it = re.compile(rf"""(^|{edge})[ "']*{re.escape(request.header_cell)}[\s"']*({edge}|$)""", re.IGNORECASE)
    filled = [at for at, line in enumerate(head) if line.strip()]
    at = next((at for at in filled if names_it.search(head[at])), filled[0])
    values = {"path": _copy(request, "header.csv", [head[at]])}
    try:
        query = "SELECT Delimiter FROM sniff_csv($path, header=true)"
        separator = request.separator or connection.execute(query, values).fetchall()[0][0]
        query = "SELECT * FROM read_csv($path, delim=$delim, header=false, all_varchar=true, quote='\"', comment='')"
        cells = connection.execute(query, values | {"delim": separator}).fetchall()[0]
    except duckdb.Error as error:
        raise InputError(f"{request.path}, line {at + 1}: cannot read this as a header: {head[at][:80]!r}.") from error
    return at, separator, [(cell or "").strip() for cell in cells]


def _broken_row(request: Request, copy: Path, error: Exception) -> InputError:
    found = re.search(r"Line: (\d+)\s+Original Line: ([^\n]*).*?\n([^\n]+)\n+Possible", str(error), re.DOTALL)
    if found is None:
        return InputError(f"cannot read {request.path}: {str(error)[:300]}")
    record, start, cause = int(found[1]), found[2][:60], found[3].strip(" .")
    # DuckDB counts a quoted cell with line breaks as one line.
    with copy.open(encoding="utf-8") as file:
        line = next((at for at, text in enumerate(file, 1) if at >= record and text.startswith(start)), record)
    return InputError(
        f"{request.path}, line {line}: broken row ({cause}): {start!r}. A cell that holds the separator, a line "
        'break or a quotation mark must be in quotes, with each " inside it doubled, '
        f"and under {MAX_TEXT_BYTES >> 20} MB."
    )


def json_records(request: Request) -> Table:
    """One record to a line, an array of records, or records one after another."""
    with decoded(request) as file:
        head = _head(file, _HEAD_LINES, request)
        first = next(line for line in head if line.strip()).strip()
        by_line = first.startswith("{") and first.endswith("}")
        values = {"layout": "newline_delimited" if by_line else "auto"}
        if by_line:  # a wrong column name is reported before a large file is read
            request.require(list(_json_fields(request, values | {"path": _copy(request, "head.json", head)})))
        values["path"] = _copy(request, "rows.json", head, file, by_line)
    fields = _json_fields(request, values)

    def read(wanted: list[str]) -> Iterator[Batch]:
        picked = ", ".join(f"found[{index + 1}]" for index in range(len(wanted)))
        query = f"SELECT {picked} FROM (SELECT json_extract_string(json, $fields) AS found FROM {_JSON})"
        return _batches(request, query, values | {"fields": [fields[name] for name in wanted]}, wanted)

    return Table(list(fields), read)


def _json_fields(request: Request, values: dict[str, str]) -> dict[str, str]:
    """Each field in any record, as a dotted name and a JSON pointer."""
    fields: dict[str, str] = {}
    try:
        with _connect(request) as connection:
            shapes = connection.execute(f"SELECT DISTINCT json_structure(json) FROM {_JSON} ORDER BY 1", values)
            while row := shapes.fetchone():
                shape = json.loads(row[0])
                fields.update(_leaves(shape, "", "") if isinstance(shape, dict) else ())
    except duckdb.InvalidInputException as error:
        raise _broken_json(request, values) from error
    if not fields:
        raise InputError(f'{request.path} holds no records such as {{"text": "...", "region": "US"}}.')
    # A field that is null in some records and holds further fields in others is not a column itself.
    parents = {pointer.rpartition("/")[0] for pointer in fields.values()}
    return {name: pointer for name, pointer in fields.items() if pointer not in parents}


def _broken_json(request: Request, values: dict[str, str]) -> InputError:
    """DuckDB counts records, not lines, so Python's parser is asked where the fault is."""
    by_line, decoder, lines_before = values["layout"] == "newline_delimited", json.JSONDecoder(), 0
    with Path(values["path"]).open(encoding="utf-8") as file:
        for text in file if by_line else [file.read()]:
            at = 0
            while start := _FILLED.search(text, at):
                try:
                    record, end = decoder.raw_decode(text.rstrip() if by_line else text, start.start())
                    json.dumps(record, ensure_ascii=False).encode()
                except (ValueError, RecursionError) as error:
                    line = lines_before + getattr(error, "lineno", text.count("\n", 0, start.start()) + 1)
                    cause = (
                        "half of a surrogate pair, as in a cut-off emoji"
                        if isinstance(error, UnicodeError)
                        else getattr(error, "msg", "nested too deeply")
                    )
                    return InputError(f"{request.path}, line {line}: broken JSON ({cause}).")
                at = end
            lines_before += 1
    return InputError(
        f"{request.path} has a record of over {MAX_TEXT_BYTES >> 20} MB, which is the limit, or several on one line."
    )


def _leaves(structure: dict[str, Any], name: str, pointer: str) -> Iterator[tuple[str, str]]:
    for key, value in structure.items():
        path = f"{pointer}/{key.replace('~', '~0').replace('/', '~1')}"
        if isinstance(value, dict):
            yield from _leaves(value, f"{name}{key}.", path)
        else:
            yield name + key, path
