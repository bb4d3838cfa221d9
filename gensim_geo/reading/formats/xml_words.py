"""XML whose words are in ``<w>`` elements, with tags and lemmas, as in the BNC and annotated ParlaMint."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ..batches import Batch
from ..files import File
from .annotated import AnnotatedText, follows_closely, tag_of
from .xml import Attributes, XmlParser, head_of

_TOKENS = {"w", "pc", "c"}


def read(file: File) -> Iterator[Batch]:
    return _WordParser(file).batches()


def has_word_elements(file: File) -> bool:
    """Whether most words are in ``<w>`` elements, judged from where the first one is."""
    head = head_of(file)
    first = re.search(rb"<w[\s>]", head)
    sample = head[first.start() : first.start() + 20_000] if first else b""
    return 2 * sample.count(b"</w>") > len(re.sub(rb"<[^<>]*>?", b" ", sample).split())


class _WordParser(XmlParser):
    def __init__(self, file: File) -> None:
        super().__init__(file)
        self._text = AnnotatedText()
        self._tokens: list[Attributes] = []  # the open token, and those within it
        self._depth = 0
        self._spaces_are_inside = False  # as in the BNC: <w>the </w>

    def _start_within_text(self, name: str, attributes: Attributes) -> None:
        if name in _TOKENS:  # it had a prefix, as in tei:w
            self._start(name, attributes)

    def _end_within_text(self, name: str) -> None:
        if name in _TOKENS:
            self._end(name)
        elif name == "s":
            self._text.part()

    def _start(self, name: str, attributes: Attributes) -> None:
        """Nearly every element is a token, so those skip the other checks."""
        if name not in _TOKENS or not self._listening:
            super()._start(name, attributes)
            return
        if self._characters and not self._depth:
            self._add_loose_words()
        self._depth += 1
        self._tokens.append(attributes)

    def _end(self, name: str) -> None:
        if name not in _TOKENS or not self._listening:
            super()._end(name)
            return
        self._depth -= 1
        if self._depth:
            return
        written, (token, *parts) = "".join(self._characters), self._tokens
        self._characters.clear()
        self._tokens.clear()
        form, join = " ".join(written.split()), token.get("join")
        if not form:
            self._text.part()
            return
        if join in ("left", "both") or (not self._spaces_are_inside and follows_closely(form)):
            self._text.join()
        if parts and all("norm" in part for part in parts):
            self._text.add_contraction(form, [(part["norm"], _tag(part)) for part in parts])
        else:
            self._text.add(form, _tag(token))
        if written[-1] == " " and not parts:
            self._spaces_are_inside = True
        elif self._spaces_are_inside or join in ("right", "both"):
            self._text.join()

    def _add_loose_words(self) -> None:
        if self._characters:
            if self._spaces_are_inside:
                self._text.part()
            for word in "".join(self._characters).split():
                self._text.add(word, tag_of(None, None))
            self._characters.clear()

    def _take_text(self) -> str:
        self._add_loose_words()
        return self._text.take()


def _tag(token: Attributes) -> str:
    if "c5" in token:  # the BNC
        return tag_of(token["c5"], token.get("hw"), token.get("pos"))
    coarse, features = _universal_tag(token.get("msd", ""))
    fine = token.get("pos") or token.get("type") or (None if coarse else features)
    return tag_of(fine, token.get("lemma"), coarse or token.get("class"), features)


@lru_cache(1 << 12)
def _universal_tag(description: str) -> tuple[str, str]:
    """ParlaMint writes UPosTag=NOUN|Number=Sing."""
    found = re.fullmatch(r"UPosTag=([^|]*)\|?(.*)", description)
    return (found[1], found[2]) if found else ("", description)
