"""From what is written to the word that it counts as."""

import html
import re
import unicodedata
from functools import lru_cache
from html.entities import html5

import pyarrow as pa
import pyarrow.compute as pc

from .characters import INVISIBLE, JOINERS

_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,8};|#[xX][0-9a-fA-F]{1,8};|[a-zA-Z][a-zA-Z0-9]{1,31};)")
_PLAIN = str.maketrans(
    dict.fromkeys("’‘´ʼ", "'")
    | dict.fromkeys(INVISIBLE, "")
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
    | {"İ": "i"}
)
_IDLE_JOINERS = re.compile(f"(?<![\u0590-\U0010ffff])[{JOINERS}]+")  # after Latin, Greek, Cyrillic or Armenian
_LONGEST_WORD = 256
_LONG_RUN = re.compile(r"((?:[^\w\s]|_){20})(?:[^\w\s]|_)+")
# What a language does to its capitals, beyond what lower() does.
_DOTLESS_I = re.compile("I"), "ı"
_CASING = {
    "tr": _DOTLESS_I,
    "az": _DOTLESS_I,
    "ga": (re.compile("^([nt])(?=[AEIOUÁÉÍÓÚ])"), r"\1-"),  # nAthair is n-athair, and nathair another word
}


def decode_entities(text: str) -> str:
    """Only whole entities count, so ``rules&regs`` stays. One that was escaped twice is decoded all the way.

    >>> decode_entities("caf&eacute; don&amp;#39;t rules&regs;")
    "café don't rules&regs;"
    """
    return _ENTITY.sub(lambda entity: _decoded(entity[1]), text)


@lru_cache(maxsize=1024)
def _decoded(name: str) -> str:
    return html.unescape("&" + name) if name[0] == "#" or name in html5 else "&" + name


def without_entities(texts: pa.Array) -> pa.Array:
    escaped = pc.match_substring_regex(texts, "&[#0-9a-zA-Z]+;")
    if not escaped.true_count:
        return texts
    decoded = [decode_entities(text) for text in texts.filter(escaped).to_pylist()]
    return pc.replace_with_mask(texts, escaped, pa.array(decoded, texts.type))


def without_long_runs(text: str) -> str:
    """For spaCy, which takes quadratic time over a run of punctuation or marks. Spaces keep the text's length."""
    return _LONG_RUN.sub(lambda run: run[1].ljust(len(run[0])), text)


def is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


def normalise(form: str, language: str | None = None) -> str:
    """The word that a written form counts as: lower case, composed accents, a straight apostrophe.

    >>> normalise("Irmak’ta"), normalise("Irmak’ta", "tr")
    ("irmak'ta", "ırmak'ta")
    """
    if not form.isascii():
        form = _IDLE_JOINERS.sub("", _composed(form).translate(_PLAIN))
    if language in _CASING:
        capital, replacement = _CASING[language]
        form = capital.sub(replacement, form)
    return form.lower() if form.isascii() else _composed(form.lower())


def _composed(form: str) -> str:
    """Python sorts a letter's marks in quadratic time, so what is too long for a word goes a piece at a time."""
    pieces = (form[at : at + _LONGEST_WORD] for at in range(0, len(form), _LONGEST_WORD))
    return "".join(unicodedata.normalize("NFC", piece) for piece in pieces)
