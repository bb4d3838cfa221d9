"""Telling a file's format, so that no table or markup is read as prose."""

import csv
import re
from collections import Counter
from pathlib import Path

from ..errors import InputError, listing
from .files import DECOMPRESSORS, File
from .formats import FORMATS
from .formats.delimited import SEPARATORS, names_text, split_line
from .formats.english_corpora import DOC_MARK
from .formats.vertical import TAG_LINE
from .formats.xml_words import has_word_elements

BY_ENDING = {ending: name for name, format in FORMATS.items() for ending in format.endings}
_PROSE = ("documents", "lines")
_HEAD_CHARACTERS = 1 << 16
_HEAD_LINES = 50
_NEARLY_ALL = 0.9
_XML_START = re.compile(r"<\?xml|<!DOCTYPE (?!(?i:html))|<(?:TEI|teiCorpus|bncDoc|text|doc|corpus|u)[\s>]")
_TRANSCRIPT_START = re.compile(r'File type = "ooTextFile|@UTF8$|@Begin$|WEBVTT')  # Praat, CHAT and subtitles
_LIST_ITEM = re.compile(r"(?:\(?[\w.]{1,5}[.)]|\W)\t")  # a numbered paragraph from a word processor is no row
_NAME = re.compile(r"[\w#.:-]*(?: [\w#.:-]+)?", re.ASCII)
_ID = re.compile(r"[\w.:-]*\d[\w.:-]*", re.ASCII)


def ending_of(path: Path) -> str:
    """``csv`` for a.csv and a.CSV.gz."""
    return Path(path.stem if path.suffix.lower() in DECOMPRESSORS else path.name).suffix[1:].lower()


def format_of(file: File, given: str | None, may_be_prose: bool, markup: str | None) -> str:
    """``may_be_prose`` says that the file's path gives it a region, so it needs no column for one."""
    ending = ending_of(file.path)
    format = given or BY_ENDING.get(ending)
    if format is None and file.options.columns:
        return "tsv"
    if format is None or (format in _PROSE and markup != "none"):
        format = _by_content(file, format, ending, may_be_prose, markup)
    return "xml-words" if format == "xml" and has_word_elements(file) else format


def _by_content(file: File, given: str | None, ending: str, may_be_prose: bool, markup: str | None) -> str:
    if ending in ("zip", "tar", "tgz", "7z", "rar"):
        raise InputError(f"{file} is an archive. Unpack it first.")
    unknown = InputError(
        f"cannot tell the format of {file} from its name. Give format= (--format): {listing(FORMATS, 20)}."
    )
    try:
        with file.text() as text:
            head = text.read(_HEAD_CHARACTERS)
    except InputError:
        if given or ending in ("txt", ""):
            raise
        raise unknown from None
    lines = [line for line in head.split("\n") if line.strip()][:_HEAD_LINES]
    if lines and _TRANSCRIPT_START.match(lines[0]) and markup is None:
        raise InputError(
            f"{file} is a Praat, CHAT or subtitle file, whose markup would be read as words. Export it as a table "
            "with a row for each utterance, or take out the common marks with --markup transcript."
        )
    found = _marked_up_format(lines) if lines else None
    if found == "xml" and markup is not None:
        found = None
    if found and not given:
        return found
    if found:
        raise InputError(
            f"{file} looks like the format {found!r}, whose markup would be read as words. Read it with --format "
            f"{found} (format={found!r} in Python), or as it is with --markup none."
        )
    if not given and ending != "txt":
        raise unknown
    if not given and not may_be_prose:
        return "tsv"
    if not given and lines and _is_header(lines[0], file):
        return "tsv"
    if markup == "none" or not (header := _first_row_of_table(lines)):
        return given or "documents"
    raise InputError(
        f"{file} looks like a table, whose ids and labels would be read as words. Its first row is: "
        f"{listing(cell[:40] for cell in header)}. If that is a header, use --format tsv and name the column of text "
        "with --text. If not, name the columns, as in --columns id,text. To read it as prose, add --markup none."
    )


def _is_header(line: str, file: File) -> bool:
    """A line of prose could hold the word *text* between commas, but spaces would follow them."""
    splits = (split_line(line, mark) for mark in file.options.separator or SEPARATORS if f"{mark} " not in line)
    return any(len(names) > 1 and names_text(names, file) for names in splits)


def _marked_up_format(lines: list[str]) -> str | None:
    cells = [line.split("\t") for line in lines]
    if (
        any(DOC_MARK.fullmatch(cell) for row in cells[:3] for cell in row[:3])
        and len(cells[-1 if len(cells) < 5 else -2]) > 2
    ):
        return "wlp"
    if any(DOC_MARK.match(line) for line in lines[: 3 if lines[0].startswith("textID") else 1]):
        return "glowbe"
    if any(len(row) == 10 and row[0] == "1" for row in cells) and all(
        len(row) == 10 or row[0].startswith("#") for row in cells[:-1]
    ):
        return "conllu"
    if re.match(r'\s*\[?\s*\{\s*"[^"\n]*"\s*:', "\n".join(lines[:3])):
        return "jsonl"
    tokens = [row for line, row in zip(lines, cells, strict=True) if not TAG_LINE.fullmatch(line)]
    if TAG_LINE.fullmatch(lines[0]) and sum(len(row) > 1 and bool(row[0].strip()) for row in tokens) > len(tokens) / 2:
        return "vertical"
    if _XML_START.match(lines[0].lstrip()):
        return "xml"
    # Linear text whose first id is lost still has its gaps, and a space before each comma and full stop.
    return "glowbe" if len(cells[0]) == 1 and re.search(" [.,] ", lines[0]) and " @" * 10 in "".join(lines) else None


def _first_row_of_table(lines: list[str]) -> list[str] | None:
    tabbed = [line for line in map(str.strip, lines) if "\t" in line and not _LIST_ITEM.match(line)]
    if (
        tabbed
        and len(tabbed) >= _NEARLY_ALL * len(lines)
        and (len(lines) > 1 or _ID.fullmatch(tabbed[0].split("\t")[0]))
    ):
        return split_line(lines[0], "\t")
    for separator in SEPARATORS.replace("\t", ""):
        try:
            rows = list(csv.reader(lines, delimiter=separator))
        except csv.Error:
            continue
        if len(rows) < 2 or len(rows[0]) < 2 or Counter(map(len, rows))[len(rows[0])] < _NEARLY_ALL * len(rows):
            continue
        # In prose a space follows a comma, and lines do not all begin with an id.
        has_ids = all(_ID.fullmatch(row[0]) and not "".join(row[1:2]).startswith(" ") for row in rows)
        if has_ids or (all(rows[0][1:]) and all(_NAME.fullmatch(cell) and cell == cell.strip() for cell in rows[0])):
            return rows[0]
    return None
