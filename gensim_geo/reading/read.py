"""``read_corpus``: its options, checked before any file is read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..corpus import tokenizers
from ..corpus.corpus import Corpus, as_list
from ..corpus.encoding import RESERVED, check_facet_name
from ..corpus.markup import AS_IT_IS, Cleaner
from ..errors import InputError, check_share, check_whole, listing
from ..support.polygons import Locator
from ..support.runtime import worker_count
from .files import File, FileOptions
from .filters import parse_filters
from .formats import TextKind
from .formats.annotated import TAG_SEPARATOR
from .formats.delimited import QUOTINGS
from .formats.xml import commonest_elements
from .metadata import Metadata
from .path_labels import NamePattern
from .roles import USUAL_NAMES, RoleFinder
from .rows import CorpusBuilder
from .sources import Source, list_sources

Names = str | Sequence[str] | None


def read_corpus(
    source: Any,
    *,
    text: Names = None,
    region: Names = None,
    author: Names = None,
    doc: Names = None,
    time: Names = None,
    count: Names = None,
    facets: Sequence[str] = (),
    tokenizer: Callable[[str], Iterable[str]] | str | None = None,
    language: str | None = None,
    tagged: str | None = None,
    markup: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    quoting: str | None = None,
    columns: Names = None,
    sheet: str | None = None,
    records: str | None = None,
    name_pattern: str | None = None,
    time_format: str | None = None,
    metadata: Any = None,
    on: Names = None,
    polygons: Any = None,
    polygon_name: str | None = None,
    latitude: Names = None,
    longitude: Names = None,
    where: str | Sequence[str] | Mapping[str, Any] | None = None,
    sample: float | None = None,
    seed: int = 1,
    workers: int = -1,
) -> Corpus:
    """Read, tokenise and encode region-tagged text. ``corpus.notes`` says what was left out.

    :param source: a file, a glob pattern, a folder with a folder per region, a DataFrame, a list of
        these, or a mapping from each region to its own.
    :param text, region, author, doc, time, count: column names, with dots for nested fields and list items. Of
        a list of names, each row takes the first that it has. For XML, ``text`` names an element.
        Columns called text, region, author, doc, year or time, in any case, are found unasked.
    :param facets: further columns to keep as labels.
    :param tokenizer: a function from a text to its words, in place of :func:`tokenize`, or ``"spaces"``.
    :param language: a spaCy language code, to use its tokeniser. Unspaced scripts need it.
    :param tagged: the separator in text that already has tags: ``"_"`` for ``lift_NN``.
    :param markup: conventions to take out of the text: ``"html"``, ``"reddit"``, ``"twarc"`` or ``"transcript"``.
        ``"none"`` reads text as it is, even if it looks like markup or a table.
    :param format: needed where neither the file's name nor its first lines tell it.
    :param quoting: ``"csv"`` if quotation marks enclose cells, or ``"none"`` if they are just text.
    :param columns: names for the columns of a table with no header, or for the fields of a vertical file.
    :param records: the JSON field whose list holds the rows.
    :param name_pattern: takes columns from file names, as ``"{region}_{year}_*.txt"`` does.
    :param metadata, on: a second table of labels, and the column that joins it to the texts. ``"doc=ID"`` joins
        the texts' ``doc`` to the table's ``ID``.
    :param polygons: GeoJSON, a shapefile or a GeoDataFrame, which turns ``latitude`` and
        ``longitude`` into the region that its field ``polygon_name`` names, unless ``region`` is given.
    :param where: conditions that rows must meet, such as ``["lang=en", "year>=1900"]``.
    :param sample: the share of rows to keep, drawn with ``seed``.

    >>> from gensim_geo import read_corpus
    >>> import pandas as pd
    >>> posts = pd.DataFrame({"body": ["A lorry!", "A truck."], "country": ["UK", "US"]})
    >>> read_corpus(posts, text="body", region="country")[0][:2]
    (['a', 'lorry'], 'UK')
    """
    if sample not in (None, 1):
        check_share("sample", sample)
    check_whole("seed", seed, 0)
    cleaner, filters, threads = Cleaner(markup), parse_filters(where), worker_count(workers)
    pattern = NamePattern(name_pattern) if name_pattern else None
    given = {"text": text, "region": region, "author": author, "doc": doc, "time": time, "count": count}
    given |= {"latitude": latitude, "longitude": longitude}
    named = {role: [role] for role in (pattern.fields if pattern else ()) if role in RESERVED}
    named |= {role: _alternatives(role, names) for role, names in given.items() if names is not None}
    for facet in as_list(facets):
        check_facet_name(facet)
        named[facet] = [facet]
    named |= {rule.role: [rule.column] for rule in filters}

    notes: list[str] = []
    finder = RoleFinder(named, polygons is not None, notes)
    options = FileOptions(
        text=named.get("text", USUAL_NAMES["text"]),
        wanted=finder.all_names(),
        encoding=encoding,
        separator=separator,
        quoting=quoting,
        columns=[name.strip() for name in (columns.split(",") if isinstance(columns, str) else columns or ())],
        sheet=sheet,
        records=records,
        tagged=tagged,
    )
    _check_layout(options)
    if metadata is not None or on is not None:
        finder.metadata = Metadata(metadata, on, options, notes)
        options = replace(options, wanted=[*options.wanted, finder.metadata.text_key])
    sources = list_sources(
        source, options, notes, format, pattern, markup, finder.metadata.paths if finder.metadata else None
    )
    if text is None:
        _refuse_xml(sources)
    if tokenizer:  # it takes the place of the files' own tokens
        sources = [replace(part, format="xml") if part.format == "xml-words" else part for part in sources]
    kind = _kind_of_text(sources)
    splitter = _splitter(kind, tokenizer, language, tagged)
    is_prose = kind is TextKind.PROSE and not tagged
    if markup not in (None, AS_IT_IS) and not is_prose:
        raise InputError("markup is taken out of running text only, and this text is split into tokens already.")
    builder = CorpusBuilder(
        finder=finder,
        filters=filters,
        time_format=time_format,
        locator=None if polygons is None else Locator(polygons, polygon_name),
        cleaner=cleaner if is_prose else None,
        sample=sample,
        random=np.random.default_rng(seed),
        notes=notes,
    )
    return builder.build(sources, splitter, threads)


def _alternatives(role: str, names: str | Sequence[str]) -> list[str]:
    """``a,b`` is a list of two fields, unless a column has that very name."""
    listed = [str(name) for name in as_list(names)]
    if not listed:
        raise InputError(f"{role} must name a column.")
    if len(listed) == 1 and "," in listed[0]:
        listed += [name.strip() for name in listed[0].split(",") if name.strip()]
    return listed


def _check_layout(options: FileOptions) -> None:
    try:
        "".encode(options.encoding)
    except LookupError:
        raise InputError(f"unknown encoding {options.encoding!r}. Common ones are utf-8, utf-16 and cp1252.") from None
    if options.separator is not None and (len(options.separator) != 1 or options.separator in '"\r\n'):
        raise InputError(f"the separator must be one character, such as ';', not {options.separator!r}.")
    if options.quoting not in (None, *QUOTINGS):
        raise InputError(f"unknown quoting {options.quoting!r}. Choose from: {listing(QUOTINGS)}.")


def _refuse_xml(sources: list[Source]) -> None:
    """A guess at the element would merge speakers, or take in the header."""
    for source in sources:
        if source.format in ("xml", "xml-words") and isinstance(source.data, File):
            raise InputError(
                f"{source} is XML. Name the element that holds each text, as in --text u --author who (text= in "
                f"Python). Its commonest elements are: {listing(commonest_elements(source.data), 20)}."
            )


def _kind_of_text(sources: list[Source]) -> TextKind:
    first_of_kind = {source.kind: source for source in reversed(sources)}
    if len(first_of_kind) > 1:
        kinds = " and ".join(f"{source} holds {kind.value}" for kind, source in first_of_kind.items())
        raise InputError(
            f"{kinds}, so they cannot be read together. Pick one kind with a pattern, such as '*.ana.xml'."
        )
    return next(iter(first_of_kind), TextKind.PROSE)


def _splitter(kind: TextKind, tokenizer: Any, language: str | None, tagged: str | None) -> tokenizers.Splitter:
    if kind is TextKind.ANNOTATED:
        if tokenizer or tagged:
            raise InputError("these files have their own tokens and tags, so they need no tokenizer or tagged.")
        tagged = TAG_SEPARATOR
    elif kind is TextKind.SPACED and not tagged:
        tokenizer = tokenizer or "spaces"
    return tokenizers.choose(tokenizer, language, tagged)
