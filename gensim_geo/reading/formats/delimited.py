"""CSV and its kin. Every cell stays text: NA is Namibia, and 06 keeps its zero."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from ...corpus.encoding import MAX_TEXT_BYTES
from ...errors import InputError
from ...support.notes import Note
from ..batches import Batch, batch_of_rows, batches_of_rows, matching_name
from ..files import SIZE_LIMIT, File

TITLE_LINES = 50  # how far down the header may be
QUOTINGS = ("csv", "none")
SEPARATORS = "\t,;|"
_ALWAYS_QUOTED = ",;"  # prose is full of these, so every program quotes the cells between them
_WHOLE_LINE = re.compile(r"\n *[^\s].*\n")
_RULE = re.compile(r"(?:\W*-{3,})+\W*")  # the dashes under a database's header


class Layout(NamedTuple):
    separator: str
    names: list[str]
    lines_above: int  # before the first row
    padded: bool = False  # with spaces around its cells


class BrokenRowError(InputError):
    line = 0


def read(file: File) -> Iterator[Batch]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    head = list(islice(file.lines(), TITLE_LINES + 3))
    if not any(line.strip() for line in head):
        return
    layout = _named_by_user(file, head) if file.options.columns else _named_by_header(file, head)
    yield batch_of_rows(layout.names, [])  # so that a wrong column's name is reported before any long work
    quoted = file.options.quoting == "csv" if file.options.quoting else _is_quoted(file, layout)
    doubtful = not file.options.quoting and layout.separator in _ALWAYS_QUOTED and len(layout.names) > 1
    yield from batches_of_rows(layout.names, _rows(file, layout, quoted, doubtful))


def split_line(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    return []


def _named_by_user(file: File, head: list[str]) -> Layout:
    names, first = list(file.options.columns), next(line for line in head if line.strip())
    separators = file.options.separator or SEPARATORS
    # A tab never occurs in prose by chance, and a comma does.
    fitting = (
        mark for mark in separators if (mark == "\t" and mark in first) or len(split_line(first, mark)) == len(names)
    )
    return Layout(next(fitting, separators[0]), names, 0)


def _named_by_header(file: File, head: list[str]) -> Layout:
    """The header is the first line that names the text's column. It alone decides the separator."""
    separators = file.options.separator or SEPARATORS
    filled = [at for at, line in enumerate(head[:TITLE_LINES]) if line.strip()] or [len(head) - 1]
    readings = ((at, mark, split_line(head[at], mark)) for at in filled for mark in separators)
    headers = [(at, mark, names) for at, mark, names in readings if names_text(names, file)]
    headers = headers or [(filled[0], mark, split_line(head[filled[0]], mark)) for mark in separators]
    # One cell alone is a title if a wider header follows.
    at, separator, names = min(headers, key=lambda found: (len(found[2]) == 1, found[0], -len(found[2])))
    if len(names) == 1 and not file.options.separator and ".csv" in file.path.name.lower():
        separator = ","
    if "".join(head[:at]).strip(" \n" + separator):
        note_title(file, at)
    padded = separator != " " and f"{separator} " in head[at]
    if separator in _ALWAYS_QUOTED:  # a later line could be the inside of a cell
        around_quotes = rf'[^"]*{separator} "|(?:[^"]*{separator})?"[^"]*" +(?:{separator}|$)'
        padded |= any(re.match(around_quotes, line) for line in head[at : at + 2])
    while names and not names[-1]:
        names.pop()
    if at + 1 < len(head) and _RULE.fullmatch(head[at + 1]):
        names, at = [name for name in names if name], at + 1  # such headers are aligned with extra tabs
    return Layout(separator, names, at + 1, padded)


def names_text(names: Sequence[str], file: File) -> bool:
    return any(matching_name(names, text) for text in file.options.text)


def note_title(file: File, lines: int) -> None:
    file.notes.append(
        Note(
            f"{file.short_path}: the header is on line {lines + 1}; the lines above it were skipped.",
            shareable=f"Skipped the lines above line {lines + 1} of a file.",
        )
    )


def _is_quoted(file: File, layout: Layout) -> bool:
    """Between tabs, some programs quote cells and others leave quotation marks as they are."""
    opening = f'{layout.separator}{" " if layout.padded else ""}"'
    if layout.separator in _ALWAYS_QUOTED or not any(line[0] == '"' or opening in line for line in file.lines()):
        return True
    as_text, quoted = (_count_rows(file, layout, quoted) for quoted in (False, True))
    if isinstance(as_text, BrokenRowError) and isinstance(quoted, BrokenRowError):
        raise max(as_text, quoted, key=lambda error: error.line)
    if isinstance(as_text, int) and isinstance(quoted, int) and as_text != quoted:
        raise _two_readings(file, as_text, quoted)
    return isinstance(quoted, int)


def _count_rows(file: File, layout: Layout, quoted: bool) -> int | BrokenRowError:
    try:
        return sum(1 for _ in _rows(file, layout, quoted))
    except BrokenRowError as error:
        return error


def _two_readings(file: File, rows_as_text: int, rows_quoted: int) -> InputError:
    return InputError(
        f"{file} can be read in two ways. It has {rows_as_text:,} rows if its quotation marks are just text: say so "
        f"with --quoting none (quoting='none' in Python). It has {rows_quoted:,} if they enclose cells that run "
        "over several lines: --quoting csv."
    )


def _refuse_swallowed_rows(file: File, layout: Layout) -> None:
    """A cell has several lines. If every line of the file could be a row, stray quotes may have made it."""
    as_text = _count_rows(file, layout, False)
    if isinstance(as_text, int) and isinstance(quoted := _count_rows(file, layout, True), int):
        long_cells = [cell for cell in _cells(file, layout) if "\n" in cell]
        # Two lines of prose can have as many commas as two rows, but no label from another row between them.
        pieces = {piece for cell in long_cells for piece in re.split(f"[\n{layout.separator}]", cell)} - {""}
        if any(map(_WHOLE_LINE.search, long_cells)) or not pieces.isdisjoint(_cells(file, layout)):
            raise _two_readings(file, as_text, quoted)


def _cells(file: File, layout: Layout) -> Iterator[str]:
    return chain.from_iterable(_rows(file, layout, True))


def _rows(file: File, layout: Layout, quoted: bool, doubtful: bool = False) -> Iterable[tuple[str, ...]]:
    lines: Iterator[str] = islice(file.lines(), layout.lines_above, None)
    if layout.padded:  # csv skips the spaces before a quoted cell, but not those after it
        lines = map(partial(re.compile(f'" +(?={re.escape(layout.separator)}|$)').sub, '"'), lines)
    reader = csv.reader(
        lines,
        delimiter=layout.separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=layout.padded,
        strict=True,
    )
    width, lines_read = len(layout.names), 0
    try:
        for row in reader:
            if doubtful and reader.line_num > lines_read + 1:
                _refuse_swallowed_rows(file, layout)
                doubtful = False
            if len(row) == width or (len(row) > width and not "".join(row[width:]).strip()):
                yield tuple(row)  # the garbage collector would keep looking at lists
            elif "".join(row).strip():
                raise csv.Error(f"{len(row)} cells where {width} were expected")
            lines_read = reader.line_num
    except csv.Error as error:
        raise _broken_row(file, layout.lines_above + lines_read + 1, str(error)) from error


def _broken_row(file: File, line: int, cause: str) -> BrokenRowError:
    start = next(islice(file.lines(), line - 1, None), "").rstrip("\n")[:60]
    cause = "a quotation mark is never closed" if cause == "unexpected end of data" else cause
    error = BrokenRowError(
        f"{file}, line {line}: broken row ({cause}): {start!r}. A cell that holds the separator, a line break or a "
        f'quotation mark must be in quotes, with each " inside it doubled, and under {SIZE_LIMIT}. If no cell is '
        "in quotes, say so with --quoting none (quoting='none' in Python)."
    )
    error.line = line
    return error
