"""A concordance on which the user has written each line's sense."""

import codecs
import csv
import io
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from python_calamine import CalamineError

from ...corpus.corpus import Corpus
from ...errors import InputError, listing
from ...significance.design.design import Design
from ...support.drafts import PathLike
from ..examples import Line, line_at
from .uses import Division, Uses

COLUMNS = ("row", "word", "sense")
COMPARED = 20  # letters to each side of the word
_FIRST_LINE = 2  # as a spreadsheet numbers them, below the header


class Coded(NamedTuple):
    divisions: list[Division]
    notes: list[str]


def read_coded(source: PathLike | pd.DataFrame, design: Design) -> Coded:
    lines, notes = (source, []) if isinstance(source, pd.DataFrame) else _read_file(Path(source))
    lines = lines.astype("string").fillna("").rename(columns=lambda name: str(name).strip().lower())
    if "written" in lines:  # as in Senses.uses
        lines = lines.assign(word=lines["written"])
    lines = lines.set_axis(np.arange(len(lines)) + _FIRST_LINE)
    if any(list(lines.columns).count(name) != 1 for name in COLUMNS):
        raise InputError(
            f"a coded concordance needs one each of the columns {listing(COLUMNS)}. "
            f"This one has: {listing(lines.columns, 20)}."
        )
    lines = lines[(lines != "").any(axis=1)]
    senses = lines["sense"].str.strip().str.replace(r"^'(?=[=+@-])|(?<=\d)\.0$", "", regex=True)
    if blank := int((senses == "").sum()):
        notes.append(f"Left out {blank:,} lines that have no sense.")
    lines, senses = lines[senses != ""], senses[senses != ""]
    # Spreadsheets add capitals unasked.
    uses = pd.DataFrame({"sense": senses.groupby(senses.str.casefold()).transform("first")})
    uses = _without_repeats(uses.assign(token=_locate(design.corpus, lines)))
    outside = Uses.at(design, uses["token"].to_numpy()).units < 0
    if outside.all():
        raise InputError(f"no line of the concordance has a sense and comes from {listing(design.sides)}.")
    if outside.any():
        notes.append(f"Left out {outside.sum():,} coded lines from other regions, or from texts that were set aside.")
    uses = uses[~outside]
    by_word = uses.groupby(design.corpus.contents.tokens[uses["token"]], sort=False)
    return Coded([_division(design, own) for _, own in by_word], notes)


def _read_file(path: Path) -> tuple[pd.DataFrame, list[str]]:
    if not path.is_file():
        raise InputError(f"there is no file {path}.")
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        try:
            return pd.read_excel(path, dtype=str, keep_default_na=False, engine="calamine"), []
        except CalamineError as error:
            raise InputError(f"cannot read {path} as a workbook: {error}.") from error
    data, notes = path.read_bytes(), []
    try:
        text = data.decode("utf-16" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig")
    except UnicodeDecodeError:  # Excel's plain CSV. Under a wrong code page only the senses' names suffer.
        text = data.decode("cp1252", "backslashreplace")
        notes.append('The coded file is not UTF-8. If a name looks wrong, save it as "CSV UTF-8".')
    text = re.sub(r"\Asep=.\s+", "", text)
    separator = max(",;\t", key=text.partition("\n")[0].count)
    try:
        header, *rows = [*csv.reader(io.StringIO(text, newline=""), delimiter=separator)] or [[]]
        return pd.DataFrame([(row + [""] * len(header))[: len(header)] for row in rows], columns=header), notes
    except csv.Error as error:
        raise InputError(f"cannot read {path} as CSV: {error}.") from error


def _locate(corpus: Corpus, lines: pd.DataFrame) -> np.ndarray:
    """Each line's position among the corpus's tokens, once its text is seen to stand there."""
    tokens, strangers = np.zeros(len(lines), np.int64), []
    for at, (number, cells) in enumerate(lines.loc[:, ~lines.columns.duplicated()].to_dict("index").items()):
        line, row = Line(*(cells.get(name, "") for name in Line._fields)), _whole_number(cells, "row", number)
        start, stop = corpus.contents.offsets[row : row + 2] if row < len(corpus) else (0, 0)
        if "position" in cells:
            places = np.arange(start, stop)[_whole_number(cells, "position", number) :][:1]
        else:
            places = start + np.flatnonzero(corpus.contents.tokens[start:stop] == corpus.look_up(line.word))
        fits = [_fit(line, line_at(corpus, row, token)) for token in places.tolist()]
        if not any(fits):
            raise _other_corpus(number)
        tokens[at] = places[np.argmax(fits)]
        if max(fits) == _WORD_ALONE:
            strangers.append(number)
    if len(strangers) > len(lines) / 2:  # a few may have been edited, or taken for dates or formulas
        raise _other_corpus(strangers[0])
    return tokens


_NOT_THERE, _WORD_ALONE, _WHOLE = range(3)


def _fit(cells: Line, written: Line) -> int:
    """Only ASCII is compared, since nothing else is sure to survive a spreadsheet."""
    left, word, right = map(_letters, cells)
    true_left, true_word, true_right = map(_letters, written)
    if word != true_word and true_word.isalpha() and written.word.isascii():
        return _NOT_THERE
    same = true_left.endswith(left[-COMPARED:]) and true_right.startswith(right[:COMPARED])
    garbled = re.search(r"[?\x80-\xff]", cells.word)
    return _WHOLE if same and (garbled or _plain(cells.word) == _plain(written.word)) else _WORD_ALONE


def _letters(text: str) -> str:
    return re.sub(r"\\x\w\w|[^a-z]", "", text.lower())


def _plain(word: str) -> str:
    return word.casefold().strip(" '")


def _whole_number(cells: dict[str, str], column: str, number: int) -> int:
    if not (found := re.fullmatch(r"\s*(\d+)(?:[.,]00?)?\s*", cells[column])):
        raise InputError(
            f"line {number} of the concordance has {cells[column]!r} for its {column}, not a whole number."
        )
    return int(found[1])


def _other_corpus(number: int) -> InputError:
    return InputError(
        f"the coded concordance is not from this corpus: the text of its line {number} is not at that row and "
        "position. Give the corpus that it was drawn from, read with the same options, and keep those columns as "
        "they were."
    )


def _without_repeats(uses: pd.DataFrame) -> pd.DataFrame:
    uses = uses.drop_duplicates()
    if len(clashes := uses["token"][uses.duplicated("token")]):
        numbers = uses.index[uses["token"] == clashes.iloc[0]]
        raise InputError(f"lines {listing(numbers)} of the concordance give the same use different senses.")
    return uses


def _division(design: Design, lines: pd.DataFrame) -> Division:
    uses, names = Uses.at(design, lines["token"].to_numpy()), lines["sense"].value_counts().index
    order, word = (
        np.lexsort((uses.tokens, uses.units)),
        design.corpus.words[design.corpus.contents.tokens[uses.tokens[0]]],
    )
    return Division(
        word, uses.take(order), names.get_indexer(lines["sense"])[order], list(names), ["sense"] * len(names)
    )
