"""Labels such as regions and authors, held as one integer code per row."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError, UnknownKeyError, listing
from ..support.storage import GrowingArray

Label = str | int
MISSING = -1
WHOLE_FLOAT = r"^(-?[0-9]+)\.0$"
_CHUNK = 1 << 20
_STRAY_PUNCTUATION = re.compile(r"""\.(?!\d)|^["']+|[,;:"']+$""")


@dataclass(frozen=True)
class Column:
    codes: np.ndarray  # index into labels, or MISSING
    labels: Sequence[Label]

    @classmethod
    def of(cls, values: Sequence[Any] | np.ndarray) -> "Column":
        builder = ColumnBuilder()
        builder.extend(values)
        return builder.finish()

    def __getitem__(self, row: int) -> Label | None:
        return None if self.codes[row] == MISSING else self.labels[self.codes[row]]

    def spread(self, per_label: np.ndarray | Sequence[Any], missing: Any) -> np.ndarray:
        """A value per label, as a value per row."""
        values = np.asarray(per_label, dtype=np.asarray(missing).dtype)
        return np.append(values, missing)[self.codes]

    def totals(self, weights: np.ndarray | None = None) -> np.ndarray:
        return totals_by(self.codes, weights, len(self.labels))

    def renamed(self, rename: Callable[[Label], Label | None]) -> "Column":
        """Labels that get the same name merge, and those that get None go missing."""
        names = Column.of([rename(label) for label in self.labels])
        return Column(self.spread(names.codes, np.int32(MISSING)), names.labels)

    def take(self, rows: np.ndarray) -> "Column":
        """Those rows, with only the labels that they use."""
        taken = Column(self.codes[rows], self.labels)
        used = taken.totals() > 0
        labels = [label for label, kept in zip(self.labels, used, strict=True) if kept]
        return Column(taken.spread(np.cumsum(used) - 1, np.int32(MISSING)), labels)


def totals_by(codes: np.ndarray, weights: np.ndarray | None = None, size: int | None = None) -> np.ndarray:
    """``np.bincount`` without the MISSING, in little memory."""
    totals = np.zeros((codes.max(initial=MISSING) + 1 if size is None else size) + 1, np.int64)
    for start in range(0, len(codes), _CHUNK):
        part = slice(start, start + _CHUNK)
        np.add.at(totals, codes[part], 1 if weights is None else weights[part].astype(np.int64))
    return totals[:-1]


def clean_label(value: Any) -> Label | None:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.replace("\u200b", "").replace("\ufeff", "").strip()) or None
    if value is None or pd.isna(value) is True:
        return None
    if isinstance(value, int | np.integer) or (isinstance(value, float | np.floating) and value.is_integer()):
        return int(value)
    return str(value)


def label_key(label: object) -> str:
    """What two spellings of one label share: ``UK`` and ``uk``, or ``6``, ``"6"`` and ``"6.0"``."""
    key = " ".join(unicodedata.normalize("NFKC", str(clean_label(label))).split()).casefold()
    return re.sub(WHOLE_FLOAT, r"\1", key) if key.endswith(".0") else key


def spelling_key(label: object) -> str:
    """The same for regions and facets, in which ``US``, ``US.`` and ``U.S.`` are one too. 1.1 and 11 are not."""
    key = label_key(label)
    return _STRAY_PUNCTUATION.sub("", key).strip() or key


def find_label(labels: Sequence[Label], wanted: object, kind: str, owner: str) -> int:
    if wanted in labels:
        return labels.index(wanted)
    for key in (label_key, spelling_key):
        if key(wanted) in (keys := list(map(key, labels))):
            return keys.index(key(wanted))
    raise UnknownKeyError(f"unknown {kind} {wanted!r}. This {owner} has: {listing(labels, 60)}.")


def merge_spellings(column: Column) -> tuple[Column, dict[Label, Label]]:
    """Give labels that differ only in case, spacing or full stops their commonest spelling, and say which changed."""
    usual: dict[str, Label] = {}
    punctuated = np.array([spelling_key(label) != label_key(label) for label in column.labels], bool)
    for code in np.lexsort((punctuated, -column.totals())):
        usual.setdefault(spelling_key(column.labels[code]), column.labels[code])
    changes = {label: name for label in column.labels if (name := usual[spelling_key(label)]) != label}
    return (column.renamed(lambda label: changes.get(label, label)) if changes else column), changes


class Interner(dict[Any, int]):
    """Numbers its keys in order of arrival."""

    def __missing__(self, key: Any) -> int:
        self[key] = code = len(self)
        return code

    def encode(self, keys: Any, count: int = -1) -> np.ndarray:
        return np.fromiter(map(self.__getitem__, keys), np.int32, count)


class ColumnBuilder:
    def __init__(self, missing_rows: int = 0) -> None:
        self._seen, self._codes = Interner({None: 0}), GrowingArray(np.int32)
        self._codes.extend(np.zeros(missing_rows, np.int32))

    def extend(self, values: Sequence[Any] | np.ndarray | pa.Array) -> None:
        if isinstance(values, pa.Array):
            coded = values.dictionary_encode(null_encoding="encode")
            self._codes.extend(self._seen.encode(coded.dictionary.to_pylist())[coded.indices.to_numpy()])
            return
        try:
            self._codes.extend(self._seen.encode(values))
        except TypeError as error:
            raise InputError(f"a region, author or other label must be one string or integer ({error}).") from error

    def finish(self) -> Column:
        """Labels come out sorted, so that their codes do not depend on the order of the rows."""
        cleaned = [clean_label(value) for value in self._seen]
        labels = sorted({label for label in cleaned if label is not None}, key=lambda x: (isinstance(x, str), x))
        code_of: dict[Label | None, int] = {label: code for code, label in enumerate(labels)}
        codes = self._codes.finish()
        recode(codes, np.array([code_of.get(label, MISSING) for label in cleaned], np.int32))
        return Column(codes, labels)


def recode(codes: np.ndarray, new_code: np.ndarray, out: np.ndarray | None = None) -> None:
    """``out[:] = new_code[codes]``, in little memory, and by default in place."""
    for start in range(0, len(codes), _CHUNK):
        part = slice(start, start + _CHUNK)
        (codes if out is None else out)[part] = new_code.take(codes[part])
