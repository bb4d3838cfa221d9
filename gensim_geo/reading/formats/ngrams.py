"""Google Books n-grams: a year to a line (2009, 2012), or all years on one line (2020)."""

import re
from collections.abc import Iterator

from ...support.notes import Note
from ..batches import Batch, batches_of_rows
from ..files import File

_TAG = re.compile(r"_(NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT|X|\.|START|END|ROOT)(_?)(?= |$)")


def read(file: File) -> Iterator[Batch]:
    return batches_of_rows(["text", "year", "count"], _rows(file))


def _rows(file: File) -> Iterator[tuple[str, str, str]]:
    repeats, tagged = 0, file.options.tagged
    for number, line in file.filled_lines():
        ngram, *fields = line.split("\t")
        years = [field.split(",") for field in fields] if fields and "," in fields[0] else [fields]
        if not all(len(year) >= 2 and year[0].isdigit() and year[1].isdigit() for year in years):
            raise file.unexpected(number, line, "an n-gram with its years and counts")
        # The files list each n-gram again with tags on its words. Only one form may count.
        tags = _TAG.findall(ngram)
        fully_tagged = len(tags) == len(ngram.split()) and not any(bare for _, bare in tags)
        if not fully_tagged if tagged else tags:
            repeats += 1
            continue
        for year in years:
            yield ngram, year[0], year[1]
    if repeats:
        kind = "lack a tag on some word" if tagged else "repeat an n-gram with part-of-speech tags"
        lines = f"{repeats:,} lines that {kind}"
        file.notes.append(Note(f"{file.short_path}: left out {lines}.", shareable=f"Left out {lines}."))
