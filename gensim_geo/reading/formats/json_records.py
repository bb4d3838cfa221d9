"""JSON: a record to a line, an array of records, or records one after another."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...corpus.encoding import MAX_TEXT_BYTES
from ...errors import InputError
from ..batches import BATCH_CHARACTERS, Batch, Record, batch_of_records, find_field
from ..files import SIZE_LIMIT, File

_BETWEEN_RECORDS = re.compile(r"(?:[\s,\[\]\ufeff]+|null)*+")


def read(file: File) -> Iterator[Batch]:
    for records in _parse(file):
        yield batch_of_records(_listed_within(records, file) if file.options.records else records)


def _parse(file: File) -> Iterator[list[Record]]:
    decode, skip = json.JSONDecoder().raw_decode, _BETWEEN_RECORDS.match
    unread, lines_before, open_arrays = "", 0, 0
    with file.text() as text:
        while True:
            more = text.read(max(BATCH_CHARACTERS, len(unread)))
            block, at, records = unread + more, 0, list[Record]()
            try:
                while True:
                    gap = skip(block, at)[0]  # type: ignore[index]
                    if gap != "\n":
                        open_arrays += gap.count("[") - gap.count("]")
                    at += len(gap)
                    if at == len(block):
                        break
                    record, end = decode(block, at)
                    if type(record) is not dict:
                        line = lines_before + block.count("\n", 0, at) + 1
                        raise InputError(
                            f'{file}, line {line}: this holds no records such as {{"text": "...", "region": "US"}}.'
                        )
                    records.append(record)
                    at = end
            except InputError:
                raise
            except (ValueError, RecursionError) as error:
                # Most often the block just ends inside a record.
                if not more or len(block) - at >= MAX_TEXT_BYTES:
                    raise _broken(file, error, block, at, lines_before) from error
            if records:
                yield records
            if not more:
                break
            unread, lines_before = block[at:], lines_before + block.count("\n", 0, at)
    if open_arrays:
        raise InputError(f"{file}, line {lines_before + 1}: broken JSON (the brackets [ and ] do not pair up).")


def _broken(file: File, error: Exception, block: str, start: int, lines_before: int) -> InputError:
    at, cause = getattr(error, "pos", start + 1), getattr(error, "msg", "too large or nested too deeply")
    if len(block) - start >= MAX_TEXT_BYTES and (cause.startswith("Unterminated") or len(block) - at < 20):
        return InputError(f"{file} has a record of over {SIZE_LIMIT}, which is the limit.")
    line = lines_before + block[: max(at, start + 1)].rstrip().count("\n") + 1
    return InputError(f"{file}, line {line}: broken JSON ({cause.removesuffix(' at')}).")


def _listed_within(parents: list[Record], file: File) -> list[Record]:
    """The records in a field's lists. Each also has its parent's fields, where it lacks its own."""
    found = find_field(batch_of_records(parents), str(file.options.records))
    lists: Any = found.values if found else [None] * len(parents)
    if not all(items is None or isinstance(items, list) for items in lists) or (parents and not found):
        raise InputError(f"{file} has no list of records called {file.options.records!r} (--records).")
    return [
        {**parent, **item}
        for parent, items in zip(parents, lists, strict=True)
        for item in items or ()
        if isinstance(item, dict)
    ]
