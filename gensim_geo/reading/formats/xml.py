"""XML, such as TEI, ParlaMint, the BNC and Hansard. The element that ``text=`` names is a text.

The parser streams, builds no tree, and opens no other file or address.
"""

import re
from collections import Counter
from collections.abc import Iterator
from html.entities import html5
from xml.parsers import expat

from ...errors import InputError
from ..batches import BATCH_CHARACTERS, Batch, Record, batch_of_records, batch_of_rows
from ..files import File
from .elements import OpenElements

Attributes = dict[str, str]
# What an editor or a transcriber added, and nobody in the text said.
_NOT_SAID = {"teiHeader", "note", "desc", "figDesc", "gap", "vocal", "kinesic", "incident", "event", "stage"}
_NOT_SAID |= {"speaker", "from", "fw", "del", "rdg", "linkGrp", "script", "style"}
_EDITORS_CHOICES = {"corr", "reg", "expan"}  # within <choice>, beside what was written
# These may begin or end inside a word. Any other element parts the words around it.
_INLINE = {"a", "b", "i", "em", "strong", "span", "sub", "sup", "font", "hi", "emph", "c", "g", "m", "ex", "add"}
_INLINE |= {"supplied", "unclear", "choice", "sic", "orig", "abbr", "name", "persName", "placeName", "phrase", "ref"}
_HEAD_BYTES = 1 << 20


def read(file: File) -> Iterator[Batch]:
    return XmlParser(file).batches()


def head_of(file: File) -> bytes:
    with file.binary() as data:
        return data.read(_HEAD_BYTES).replace(b"\0", b"")  # without its zeros, UTF-16 markup is ASCII


def commonest_elements(file: File) -> list[str]:
    names = Counter(re.findall(rb"<(?:\w+:)?([A-Za-z][\w.-]*)(?:\s[^<>]*)?(?<!/)>", head_of(file)))
    return [name.decode() for name, _ in names.most_common()]


class XmlParser:
    def __init__(self, file: File) -> None:
        self._file, self._elements = file, OpenElements(file.short_path)
        self._records: list[Record] = []
        self._people: dict[str, Attributes] = {}  # those that the header describes, by id
        self._open_texts: list[str] = []
        self._holds_other_texts = False  # said of the innermost open text
        self._characters: list[str] = []
        self._listening = False  # within a text, and in nothing that is skipped
        self._skipped_depth = self._choices = 0
        self._expat = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.UseForeignDTD(True)  # none is read, but an undeclared entity is then no error
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.SkippedEntityHandler, parser.ExternalEntityRefHandler = self._undeclared_entity, self._external_entity

    def batches(self) -> Iterator[Batch]:
        file, found = self._file, False
        # XML names its own encoding, so only an unusual one needs the option.
        with file.binary() if file.is_utf8 else file.text() as stream:
            block = stream.read(BATCH_CHARACTERS).lstrip()
            while block:
                following = stream.read(BATCH_CHARACTERS)
                self._parse(block, last=not following)
                if self._records:
                    found, records, self._records = True, self._records, []
                    yield batch_of_records(records)
                block = following
        if not found:
            yield batch_of_rows(commonest_elements(file), [])

    def _parse(self, block: bytes | str, last: bool) -> None:
        try:
            self._expat.Parse(block, last)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            raise InputError(f"{self._file}, line {error.lineno}: broken XML ({cause}).") from error
        except InputError:
            raise
        except (ValueError, LookupError) as error:
            raise InputError(f"cannot decode {self._file} ({error}). Name its encoding (--encoding).") from error

    def _undeclared_entity(self, name: str, is_parameter: bool) -> None:
        """One from a DTD that is not read. Those are nearly always HTML's."""
        if self._listening and not is_parameter:
            if f"{name};" not in html5:
                self._external_entity(name, None, f"&{name};", None)
            self._characters.append(html5[f"{name};"])

    def _external_entity(self, context: str | None, base: str | None, source: str | None, public: str | None) -> int:
        raise InputError(
            f"{self._file}, line {self._expat.CurrentLineNumber}: {source!r} is an entity from another file, and "
            "those are never opened. Write it out in this one, as xmllint --noent does."
        )

    def _listen(self) -> None:
        self._listening = bool(self._open_texts) and not self._skipped_depth
        self._expat.CharacterDataHandler = self._characters.append if self._listening else None

    def _start(self, name: str, attributes: Attributes) -> None:
        name = name.rpartition(":")[2]
        if name == "person" and "xml:id" in attributes:
            self._people[attributes["xml:id"]] = {f"who.{key}": value for key, value in attributes.items()}
        if self._skipped_depth:
            self._skipped_depth += 1
        elif name in self._file.options.text and "teiHeader" not in self._elements:
            self._finish_text()
            self._elements.open(name, attributes)
            self._open_texts.append(name)
            self._holds_other_texts = False
            self._listen()
        elif not self._open_texts:
            if name == "date" and "when" in attributes and "setting" in self._elements:
                self._elements.set_for_document("date", attributes["when"])
            self._elements.open(name, attributes)
        elif name in _NOT_SAID or (self._choices and name in _EDITORS_CHOICES):
            self._skipped_depth = 1
            self._listen()
        else:
            self._choices += name == "choice"
            self._start_within_text(name, attributes)

    def _end(self, name: str) -> None:
        name = name.rpartition(":")[2]
        if self._skipped_depth:
            self._skipped_depth -= 1
            if not self._skipped_depth:
                self._characters.append("" if name in _EDITORS_CHOICES or name == "del" else " ")
                self._listen()
        elif not self._open_texts:
            self._elements.close(name)
        elif name == self._open_texts[-1]:
            self._finish_text(even_if_empty=not self._holds_other_texts)
            self._elements.close(self._open_texts.pop())
            self._holds_other_texts = True
            self._listen()
        else:
            self._choices -= name == "choice"
            self._end_within_text(name)

    def _finish_text(self, even_if_empty: bool = False) -> None:
        if self._open_texts and ((text := self._take_text()) or even_if_empty):
            columns = self._elements.columns
            self._records.append(
                {**columns, **self._people.get(columns.get("who", ""), {}), self._open_texts[-1]: text}
            )

    def _start_within_text(self, name: str, attributes: Attributes) -> None:
        if attributes.get("break") == "no":  # a line or page ends inside a word
            self._characters[:] = ["".join(self._characters).rstrip()]
        elif name not in _INLINE:
            self._characters.append("\n")

    def _end_within_text(self, name: str) -> None:
        if name not in _INLINE and name not in ("lb", "pb", "cb"):
            self._characters.append("\n")

    def _take_text(self) -> str:
        text = "".join(self._characters).strip()
        self._characters.clear()
        return "\n".join(filter(None, map(str.strip, text.split("\n")))) if "\n" in text else text
