"""``read_corpus``: its options, checked before any file is read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..corpus import tokenizers
from ..corpus.corpus import Corpus, as_list
from ..corpus.encoding import check_facet_name
from ..corpus.tokenizers import Splitter
from ..errors import InputError, check_share, check_whole
from ..support.polygons import Locator
from ..support.runtime import worker_count
from .filters import parse_filters
from .lines import CONLLU_SEPARATOR
from .rows import Reader
from .sources import list_sources


def read_corpus(
    source: Any,
    *,
    text: str | None = None,
    region: str | None = None,
    author: str | None = None,
    doc: str | None = None,
    time: str | None = None,
    count: str | None = None,
    facets: Sequence[str] = (),
    tokenizer: Callable[[str], Iterable[str]] | None = None,
    language: str | None = None,
    tagged: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    sheet: str | None = None,
    time_format: str | None = None,
    metadata: Any = None,
    on: str | None = None,
    polygons: Any = None,
    polygon_name: str | None = None,
    latitude: str | None = None,
    longitude: str | None = None,
    where: str | Sequence[str] | Mapping[str, Any] | None = None,
    sample: float | None = None,
    seed: int = 1,
    workers: int = -1,
) -> Corpus:
    """Read, tokenise and encode region-tagged text. ``corpus.notes`` says what was left out.

    :param source: a file, a glob pattern, a folder with a folder per region, a DataFrame, a list of
        these, or a mapping from each region to its own.
    :param text, region, author, doc, time, count: column names, with dots for nested fields.
        Columns called text, region, author, doc, year or time, in any case, are found unasked.
    :param facets: further columns to keep as labels.
    :param tokenizer: a function from a text to its words, in place of :func:`tokenize`.
    :param language: a spaCy language code, to use its tokeniser. Unspaced scripts need it.
    :param tagged: the separator in text that already has tags: ``"_"`` for ``lift_NN``.
    :param format: needed where the file's name does not tell it.
    :param metadata, on: a second table of labels, and the column that joins it to the texts.
    :param polygons: GeoJSON, a shapefile or a GeoDataFrame, which turns ``latitude`` and
        ``longitude`` into the region that its field ``polygon_name`` names, unless ``region`` is given.
    :param where: conditions that rows must meet, such as ``["lang=en", "year>=1900"]``.
    :param sample: the share of rows to keep, drawn with ``seed``.
    """
    if sample not in (None, 1):
        check_share("sample", sample)
    check_whole("seed", seed, 0)
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}. Common ones are utf-8, utf-16 and cp1252.") from None
    named = {"text": text, "region": region, "author": author, "doc": doc, "time": time, "count": count}
    named |= {"latitude": latitude, "longitude": longitude}
    for facet in as_list(facets):
        check_facet_name(facet)
        named[facet] = facet
    reader = Reader(
        named={role: name for role, name in named.items() if name is not None},
        file_options={"encoding": encoding, "separator": separator, "sheet": sheet, "tagged": tagged},
        filters=parse_filters(where),
        time_format=time_format,
        locator=None if polygons is None else Locator(polygons, polygon_name),
        sample=sample,
        random=np.random.default_rng(seed),
    )
    sources = list_sources(source, format, reader.notes)
    splitter = _splitter(tokenizer, language, tagged, {source.format for source in sources})
    if metadata is not None or on is not None:
        reader.join(metadata, on)
    return reader.read(sources, splitter, worker_count(workers))


def _splitter(tokenizer: Any, language: str | None, tagged: str | None, formats: set[str]) -> Splitter:
    if "conllu" in formats:
        if len(formats) > 1:
            raise InputError("CoNLL-U files cannot be read together with other formats.")
        tagged = CONLLU_SEPARATOR
    return tokenizers.choose(tokenizer, language, tagged)
