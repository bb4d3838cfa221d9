"""JSON: a record to a line, an array of records, or records one after another."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...corpus.encoding import MAX_TEXT_BYTES
from ...errors import InputError
from ..batches import BATCH_CHARACTERS, Batch, Record, batch_of_records, find_field
from ..files import SIZE_LIMIT, File

_BETWEEN_RECORDS = re.compile(r"(?:[\s,\[\]\ufeff]+|null)*+")
_DECODER = json.JSONDecoder()


def read(file: File) -> Iterator[Batch]:
    for records in filter(None, _Parser(file).blocks()):
        yield batch_of_records(_listed_within(records, file) if file.options.records else records)


class _Parser:
    def __init__(self, file: File) -> None:
        self._file, self._unread = file, ""
        self._lines_before = self._open_arrays = 0

    def blocks(self) -> Iterator[list[Record]]:
        with self._file.text() as text:
            while more := text.read(max(BATCH_CHARACTERS, len(self._unread))):
                self._unread += more
                yield self._whole_lines() or self._one_by_one(at_end=False)
        yield self._one_by_one(at_end=True)
        if self._open_arrays:
            raise self._error(0, "broken JSON (the brackets [ and ] do not pair up)")

    def _whole_lines(self) -> list[Record]:
        """Where each line is a record, all are parsed in one call, which is twice as fast."""
        lines, _, rest = self._unread.rpartition("\n")
        with suppress(ValueError, RecursionError):
            records = json.loads("[" + lines.replace("\n", ",\n") + "]")
            if set(map(type, records)) == {dict}:
                self._unread, self._lines_before = rest, self._lines_before + lines.count("\n") + 1
                return records
        return []

    def _one_by_one(self, at_end: bool) -> list[Record]:
        block, at, records = self._unread, 0, list[Record]()
        while gap := _BETWEEN_RECORDS.match(block, at):
            self._open_arrays += gap[0].count("[") - gap[0].count("]")
            if (at := gap.end()) == len(block):
                break
            try:
                record, end = _DECODER.raw_decode(block, at)
            except (ValueError, RecursionError) as error:
                if at_end or len(block) - at >= MAX_TEXT_BYTES:
                    raise self._broken(error, at) from error
                break  # most likely, the block just ends inside this record
            if not isinstance(record, dict):
                raise self._error(at, 'this holds no records such as {"text": "...", "region": "US"}')
            records.append(record)
            at = end
        self._unread, self._lines_before = block[at:], self._lines_before + block.count("\n", 0, at)
        return records

    def _broken(self, error: Exception, start: int) -> InputError:
        at, cause = getattr(error, "pos", start), getattr(error, "msg", "too large or nested too deeply")
        runs_on = cause.startswith("Unterminated") or len(self._unread) - at < 20
        if runs_on and len(self._unread) - start >= MAX_TEXT_BYTES:
            return self._error(start, f"a record of over {SIZE_LIMIT}, which is the limit")
        # What is missing at the end of one line is noticed at the start of the next.
        at = max(start, len(self._unread[:at].rstrip()))
        return self._error(at, f"broken JSON ({cause.removesuffix(' at')})")

    def _error(self, at: int, cause: str) -> InputError:
        line = self._lines_before + self._unread.count("\n", 0, at) + 1
        return InputError(f"{self._file}, line {line}: {cause}.")


def _listed_within(parents: list[Record], file: File) -> list[Record]:
    """The records in a field's lists. Each also has its parent's fields, where it lacks its own."""
    found = find_field(batch_of_records(parents), str(file.options.records))
    lists: Any = found.values if found else []
    if not found or not all(items is None or isinstance(items, list) for items in lists):
        raise InputError(f"{file} has no list of records called {file.options.records!r} (--records).")
    return [
        {**parent, **item}
        for parent, items in zip(parents, lists, strict=True)
        for item in items or ()
        if isinstance(item, dict)
    ]
