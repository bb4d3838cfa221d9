"""One small reader for each format. It yields batches of rows; all else is shared."""

from collections.abc import Callable, Iterator
from enum import Enum
from typing import NamedTuple

from ..batches import Batch
from ..files import File
from . import conllu, delimited, english_corpora, frames, json_records, ngrams, plain, vertical, xml, xml_words


class TextKind(Enum):
    PROSE = "prose"
    SPACED = "tokens between spaces"
    ANNOTATED = "tokens with tags"  # as annotated.AnnotatedText writes them


class Format(NamedTuple):
    read: Callable[[File], Iterator[Batch]]
    endings: tuple[str, ...] = ()
    kind: TextKind = TextKind.PROSE


FORMATS = {
    "csv": Format(delimited.read, ("csv",)),
    "tsv": Format(delimited.read, ("tsv", "tab")),
    "jsonl": Format(json_records.read, ("jsonl", "ndjson")),
    "json": Format(json_records.read, ("json",)),
    "parquet": Format(frames.read_parquet, ("parquet", "pq")),
    "excel": Format(frames.read_spreadsheet, ("xlsx", "xlsm", "xls", "ods")),
    "documents": Format(plain.read_document),
    "lines": Format(plain.read_lines),
    "geosglm": Format(plain.read_geosglm),
    "ngrams": Format(ngrams.read, kind=TextKind.SPACED),
    "conllu": Format(conllu.read, ("conllu",), TextKind.ANNOTATED),
    "glowbe": Format(english_corpora.read_linear),
    "wlp": Format(english_corpora.read_wlp, ("wlp",), TextKind.ANNOTATED),
    "vertical": Format(vertical.read, ("vert", "vrt"), TextKind.ANNOTATED),
    "xml": Format(xml.read, ("xml", "tei")),
    "xml-words": Format(xml_words.read, kind=TextKind.ANNOTATED),
}
