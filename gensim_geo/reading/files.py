"""Opening one file: what a format is told about it, and its bytes, text or lines."""

import bz2
import gzip
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any

from ..corpus.encoding import MAX_TEXT_BYTES
from ..errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SIZE_LIMIT = f"{MAX_TEXT_BYTES >> 20} MB"
DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    # Reddit's dumps are made with zstd --long=31, which the default window refuses.
    ".zst": partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: 31}),
}
_BAD_BYTE = re.compile("[\udc80-\udcff]")
_ACCENTED = re.compile("[^\x00-\x7f\udc80-\udcff]")


@dataclass(frozen=True)
class FileOptions:
    """The options of ``read_corpus`` that say how a file is laid out."""

    text: Sequence[str]  # the names that the text's column, or XML element, may have
    wanted: Sequence[str] = ()  # every column that may be asked for
    encoding: str = "utf-8"
    separator: str | None = None
    quoting: str | None = None
    columns: Sequence[str] = ()
    sheet: str | None = None
    records: str | None = None
    tagged: str | None = None


@dataclass(frozen=True)
class File:
    path: Path
    options: FileOptions
    notes: list[str]
    short_path: str = ""  # the end of the path: enough to tell this file from the others

    def __str__(self) -> str:
        return printable_path(self.path)

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """The bytes, decompressed. A link may have the telling name, or its target may."""
        decompress = DECOMPRESSORS.get(self.path.suffix.lower())
        if decompress is None and self.path.is_symlink():
            decompress = DECOMPRESSORS.get(self.path.resolve().suffix.lower())
        try:
            with (decompress or open)(self.path, "rb") as data:
                yield data
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            if getattr(error, "errno", None):
                raise
            raise InputError(f"{self} is cut short, or is not compressed as its name says ({error}).") from error

    @property
    def is_utf8(self) -> bool:
        return bool(re.fullmatch("(?i)utf[-_]?8(-sig)?", self.options.encoding))

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The text, with no byte-order mark and with plain newlines."""
        try:
            with self.binary() as data:
                yield TextIOWrapper(data, "utf-8-sig" if self.is_utf8 else self.options.encoding)
        except UnicodeError as error:
            raise self._not_text() from error

    def _not_text(self) -> InputError:
        where, encoding = str(self), self.options.encoding
        with self.binary() as data, suppress(UnicodeError):
            text, partly_right = TextIOWrapper(data, encoding, "surrogateescape"), False
            for number, line in enumerate(iter(partial(text.readline, MAX_TEXT_BYTES), ""), 1):
                partly_right = partly_right or bool(_ACCENTED.search(line))
                if bad := _BAD_BYTE.search(line):
                    where = f"{self}, line {number}"
                    if self.is_utf8 and (partly_right or _ACCENTED.search(text.read(1 << 20))):
                        return InputError(
                            f"{where}: the byte {ord(bad[0]) & 0xFF:#x} is not UTF-8, though other accents in the "
                            "file are. Mend or delete that line."
                        )
                    break
        return InputError(
            f"{where} is not {encoding} text. Name the file's encoding, such as encoding='cp1252' or 'utf-16' "
            "(--encoding)."
        )

    def lines(self) -> Iterator[str]:
        """Each line, with its newline."""
        with self.text() as text:
            for line in iter(partial(text.readline, MAX_TEXT_BYTES), ""):
                if len(line) == MAX_TEXT_BYTES:
                    raise InputError(f"{self} has a line of over {SIZE_LIMIT}, which is the limit.")
                yield line

    def filled_lines(self) -> Iterator[tuple[int, str]]:
        """Each line that is not blank, with its number and without its newline."""
        return ((number, line.rstrip("\n")) for number, line in enumerate(self.lines(), 1) if not line.isspace())

    def unexpected(self, number: int, line: str, expected: str) -> InputError:
        return InputError(f"{self}, line {number}: expected {expected}, not {line[:60]!r}.")


def printable_path(path: Path | str) -> str:
    """A name that is not UTF-8, as old archives have, shows its odd bytes as escapes."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")
