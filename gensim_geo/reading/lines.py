"""Formats with no header: plain text, Google Books n-grams, geoSGLM's input and CoNLL-U."""

import re
from collections.abc import Iterator
from itertools import chain, groupby

from ..corpus.encoding import MAX_TEXT_BYTES
from ..corpus.tokenizers import TAG_PARTS
from ..errors import InputError
from .table import Request, Table, decoded, table_of_rows

CONLLU_SEPARATOR = "\x1e"  # between a word and its tag
_NGRAM_TAG = re.compile(r"_(NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT|X|\.|START|END|ROOT)(_?)(?= |$)")

Row = tuple[str | None, ...]


def _lines(request: Request) -> Iterator[tuple[int, str]]:
    with decoded(request) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_TEXT_BYTES), ""), 1):
            if len(line) == MAX_TEXT_BYTES:
                raise _broken(request, number, line, f"at most {MAX_TEXT_BYTES >> 20} MB on a line")
            yield number, line.rstrip("\n")


def _filled_lines(request: Request) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in _lines(request) if line.strip())


def _paragraphs(request: Request) -> Iterator[list[tuple[int, str]]]:
    return (list(lines) for filled, lines in groupby(_lines(request), lambda line: bool(line[1].strip())) if filled)


def _broken(request: Request, number: int, line: str, expected: str) -> InputError:
    return InputError(f"{request.path}, line {number}: expected {expected}, not {line[:60]!r}.")


def document(request: Request) -> Table:
    """The file is one document, and each paragraph of it a text."""

    def rows() -> Iterator[Row]:
        for paragraph in _paragraphs(request):
            yield (
                "\n".join(line for _, line in paragraph),
                f"{request.path.parent.name}/{request.path.name}",
                request.path.name,
            )

    return table_of_rows(["text", "doc", "file"], rows)


def text_lines(request: Request) -> Table:
    return table_of_rows(["text", "file"], lambda: ((line, request.path.name) for _, line in _filled_lines(request)))


def geosglm(request: Request) -> Table:
    def rows() -> Iterator[Row]:
        for number, line in _filled_lines(request):
            fields = line.split("\t", 2)
            if len(fields) < 3:
                raise _broken(request, number, line, "id TAB region TAB text")
            yield fields[0].strip('"'), fields[1].strip('"'), fields[2]  # R quotes every cell

    return table_of_rows(["id", "region", "text"], rows)


def ngrams(request: Request) -> Table:
    """Both layouts: a year to a line (2009, 2012), and all years on one line (2020)."""

    def rows() -> Iterator[Row]:
        repeats = 0
        for number, line in _filled_lines(request):
            ngram, *fields = line.split("\t")
            years = [field.split(",") for field in fields] if fields and "," in fields[0] else [fields]
            if not all(len(year) >= 2 and year[0].isdigit() and year[1].isdigit() for year in years):
                raise _broken(request, number, line, "an n-gram with its years and counts")
            # The files list each n-gram again with tags on its words. Only one form may count.
            tags = _NGRAM_TAG.findall(ngram)
            fully_tagged = len(tags) == len(ngram.split()) and not any(bare for _, bare in tags)
            if not fully_tagged if request.tagged else tags:
                repeats += 1
                continue
            for year in years:
                yield ngram, year[0], year[1]
        if repeats:
            kind = "lack a tag on some word" if request.tagged else "repeat an n-gram with part-of-speech tags"
            request.notes.append(f"{request.path.name}: left out {repeats:,} lines that {kind}.")

    return table_of_rows(["text", "year", "count"], rows)


def conllu(request: Request) -> Table:
    """Comments such as ``# author = Eliot`` are columns, and hold until the next document begins."""
    keys = (_comment(line)[0] for _, line in _lines(request) if line.startswith("#") and "=" in line)
    columns = list(dict.fromkeys(chain(["text", "doc", "file"], keys)))

    def rows() -> Iterator[Row]:
        name = f"{request.path.parent.name}/{request.path.name}"
        known: dict[str, str] = {"doc": name}
        for lines in _paragraphs(request):
            comments = dict(_comment(line) for _, line in lines if line.startswith("#"))
            if "doc" in comments:
                known, comments["doc"] = {}, comments["doc"] or f"{name}:{lines[0][0]}"
            words = (_tagged_word(request, *line) for line in lines if not re.match(r"#|\d+[-.]\d", line[1]))
            known |= comments | {"text": " ".join(words), "file": request.path.name}
            if known["text"]:
                yield tuple(known.get(column) for column in columns)

    return table_of_rows(columns, rows)


def _comment(line: str) -> tuple[str, str]:
    key, _, value = (part.strip() for part in line[1:].partition("="))
    return ("doc" if key in ("newdoc", "newdoc id") else key.removeprefix("meta::")), value


def _tagged_word(request: Request, number: int, line: str) -> str:
    fields = line.replace(" ", "\u00a0").split("\t")
    if len(fields) != 10:
        raise _broken(request, number, line, "the ten tab-separated fields of CoNLL-U")
    _, form, lemma, coarse, fine, features = fields[:6]
    parts = (coarse if fine == "_" else fine, coarse, f"{coarse}|{features}".removesuffix("|_"), lemma)
    return form + CONLLU_SEPARATOR + TAG_PARTS.join(parts)
