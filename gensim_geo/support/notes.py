"""Notes on what was left out or assumed, and their wording for files that get passed on."""

import re
from collections.abc import Iterable, Sequence

# The notes of format 1 that quote a file's name, a cell or the text, each with wording that does not.
_QUOTING_IN_FORMAT_1 = {
    r".*: the header is on line (\d+); the lines above it were skipped\.": r"A file's header is on line \1.",
    r".*: left out ([\d,]+ lines that [\w -]+)\.": r"Left out \1.",
    r"(Left out files that are in no region's folder): .*": r"\1.",
    r"The column .* is not used: .*": "A column of times is not used, because one of its cells is no time.",
    r"([\d,]+ runs of a script without spaces were each read as one word), such as .*": r"\1.",
}


class Note(str):
    """A note that quotes the user's data: text, a cell, an id or a file's name. A plain string quotes none.

    It reads in full in a terminal. Reports and tables get ``shareable`` in its place.
    Formatting or joining it gives a plain string, so pass it on whole.

    >>> note = Note("Left out ann_smith.txt.", shareable="Left out 1 file.")
    >>> shareable([note, "Set aside 3 texts."])
    ['Left out 1 file.', 'Set aside 3 texts.']
    """

    shareable: str

    def __new__(cls, text: str, shareable: str) -> "Note":
        note = super().__new__(cls, text)
        note.shareable = shareable
        return note

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return Note, (str(self), self.shareable)


def _shareable(note: str) -> str:
    return note.shareable if isinstance(note, Note) else note


def shareable(notes: Iterable[str]) -> list[str]:
    """The notes as a report or a table may show them, each once."""
    return list(dict.fromkeys(map(_shareable, notes)))


def pack_notes(notes: Iterable[str]) -> list[list[str]]:
    """Both wordings of each note, for JSON."""
    return [[str(note), _shareable(note)] for note in notes]


def unpack_notes(saved: Iterable[str | Sequence[str]]) -> list[str]:
    """The reverse of ``pack_notes``. It also takes the bare strings of format 1."""
    return [_from_format_1(note) if isinstance(note, str) else Note(*note) for note in saved]


def _from_format_1(note: str) -> str:
    for pattern, wording in _QUOTING_IN_FORMAT_1.items():
        if found := re.fullmatch(pattern, note, re.DOTALL):
            return Note(note, found.expand(wording))
    return note
