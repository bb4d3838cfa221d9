"""The elements that are open around a text, whose attributes are its columns. XML and vertical files share this."""

from collections.abc import Mapping
from typing import NamedTuple

_DOCUMENTS = {"doc", "document", "text", "article", "TEI", "bncDoc"}


class _Open(NamedTuple):
    columns: dict[str, str]
    in_document: bool


class OpenElements:
    """An attribute is a column both as ``id``, where the innermost wins, and as ``speech.id``."""

    def __init__(self, file_name: str) -> None:
        self._file_name, self._unnamed_documents = file_name, 0
        self._stack = [_Open({}, False)]
        self._names: list[str] = []

    @property
    def columns(self) -> dict[str, str]:
        return self._stack[-1].columns

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def open(self, name: str, attributes: Mapping[str, str]) -> None:
        columns, in_document = self._stack[-1]
        columns = dict(columns)
        for key, value in attributes.items():
            if key == "who":  # TEI points to a speaker as #ann
                value = value.replace("#", "")
            columns[key] = columns[f"{name}.{key}"] = value
            if key.startswith("xml:"):
                columns[key[4:]] = columns[f"{name}.{key[4:]}"] = value
        if name in _DOCUMENTS and not in_document:
            in_document = True
            columns.setdefault("doc", columns.get(f"{name}.id") or self._new_document())
        self._stack.append(_Open(columns, in_document))
        self._names.append(name)

    def _new_document(self) -> str:
        self._unnamed_documents += 1
        return self._file_name if self._unnamed_documents == 1 else f"{self._file_name}:{self._unnamed_documents}"

    def close(self, name: str) -> None:
        """In a vertical file, elements may overlap or stay open, so this closes those within it too."""
        while self._names.pop() != name:
            pass
        del self._stack[len(self._names) + 1 :]

    def set_for_document(self, key: str, value: str) -> None:
        """A column from a document's header, for the texts that follow it."""
        for element in self._stack:
            if element.in_document:
                element.columns.setdefault(key, value)
