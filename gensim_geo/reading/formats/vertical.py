"""Vertical files, as CWB and Sketch Engine take them: a token to a line, between lines of XML-like tags."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from xml.sax.saxutils import unescape

from ...errors import InputError
from ..batches import Batch, Record, batches_of_records, matching_name
from ..files import File
from .annotated import AnnotatedText, tag_of
from .elements import OpenElements

TAG_LINE = re.compile(r"\s*(?:<(/?)([A-Za-z_][\w.:-]*)((?:\s[^\t]*?)?)(/?)>|<[?!].*>)\s*")
_ATTRIBUTE = re.compile(r"""(?<![\w.:-])([\w.:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_DECLARED_FIELDS = re.compile(r"<!-- #vrt positional-attributes: (.*?) ?-->")
_WITHIN_A_SENTENCE = {"name", "ne", "hi", "font", "phr", "mwe", "g"}
_LIKE_A_TAG = re.compile(r"(?=.*[^\W\d_])\S{1,60}")
_QUOTES = {"&quot;": '"', "&apos;": "'"}
_LINES_LOOKED_AT = 2000


class TokenFields(NamedTuple):
    """Where on a token's line each part is, if anywhere."""

    word: int
    tag: int | None
    lemma: int | None


def read(file: File) -> Iterator[Batch]:
    return batches_of_records(_texts(file), file.options.text[-1])


def _texts(file: File) -> Iterator[Record]:
    """Each sentence is a text, unless ``text=`` names a larger element."""
    at, text_column = _token_fields(file), file.options.text[-1]
    whole = "s" if text_column == "text" else text_column
    width = max(index for index in at if index is not None) + 1
    elements, text, last_number = OpenElements(file.short_path), AnnotatedText(), 0

    def finished() -> Iterator[Record]:
        if (tokens := text.take()) and (whole == "s" or whole in elements):
            yield elements.columns | {text_column: tokens}

    for number, line in file.filled_lines():
        if number > last_number + 1 and whole not in elements:  # with no <s>, a blank line ends a sentence
            yield from finished()
        last_number = number
        if "<" not in line or not (markup := TAG_LINE.fullmatch(line)):
            fields = (unescape(line, _QUOTES) if "&" in line else line).split("\t")
            fields += [""] * (width - len(fields))
            tag, lemma = (None if index is None else fields[index].strip() for index in (at.tag, at.lemma))
            if word := fields[at.word].strip():
                text.add(word, tag_of(tag, lemma))
            continue
        closes, name, attributes, is_empty = markup.groups()
        if name == "g":
            text.join()
        if not name or is_empty or (name != whole and name in _WITHIN_A_SENTENCE):
            continue
        if name == whole or whole not in elements or name in elements:
            yield from finished()
        if name in elements:  # closed, or left open until the next of its kind
            elements.close(name)
        if not closes and (name == whole or whole not in elements):
            pairs = _ATTRIBUTE.findall(attributes)
            elements.open(name, {key: unescape("".join(value), _QUOTES) for key, *value in pairs})
    yield from finished()


def _token_fields(file: File) -> TokenFields:
    head = [line for _, line in islice(file.filled_lines(), _LINES_LOOKED_AT)]
    declared = next((found[1].replace("/", "").split() for line in head if (found := _DECLARED_FIELDS.match(line))), ())
    if names := file.options.columns or declared:
        word, tag, lemma = (_position(names, *usual) for usual in (("word", "form"), ("tag", "pos"), ("lemma",)))
        if word is None:
            raise InputError("for a vertical file, columns= (--columns) must name the word: word,tag,lemma.")
        return TokenFields(word, tag, lemma)
    tokens = [line.split("\t") for line in head if not TAG_LINE.fullmatch(line)]
    if sum(" " in fields[0].strip() for fields in tokens) > len(tokens) / 2:
        raise InputError(
            f"{file} is not vertical: it must have one token on each line, with tabs before its tag and lemma. "
            "For running text within tags, use --format xml."
        )
    at = _fields_by_content([fields for fields in tokens if fields[0][:1].isalpha()])
    if at.tag not in (1, None) or at.lemma not in (2, None):
        tags, lemmas = ("no field" if index is None else f"field {index + 1}" for index in (at.tag, at.lemma))
        note = f"Took tags from {tags} of each token's line, and lemmas from {lemmas}. --columns names them otherwise."
        file.notes.append(note)
    return at


def _position(names: Sequence[str], *usual: str) -> int | None:
    return next((names.index(name) for wanted in usual if (name := matching_name(names, wanted))), None)


def _fields_by_content(tokens: list[list[str]]) -> TokenFields:
    """The file does not name its fields. Lemmas begin as their words do, and vary less than other spellings."""
    words, *others = zip(*tokens, strict=False) if tokens else [()]
    like_words, tags, variety = [], [], [len(set(values)) for values in (words, *others)]
    for index, values in enumerate(others, 1):
        alike = sum(value[:2].casefold() == word[:2].casefold() for word, value in zip(words, values, strict=True))
        if alike > len(words) / 2:
            like_words.append(index)
        elif sum(map(bool, map(_LIKE_A_TAG.fullmatch, values))) > len(words) / 2:
            tags.append(index)
    if len(tags) == len(others) == 2:  # lemmas in another script, say; there are more of them than tags
        return TokenFields(0, *sorted(tags, key=variety.__getitem__))
    return TokenFields(0, next(iter(tags), None), min(reversed(like_words), key=variety.__getitem__, default=None))
