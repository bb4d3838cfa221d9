"""Undoing the conventions of a source, such as HTML tags or Reddit's quoted lines, and noticing them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError, listing

AS_IT_IS = "none"
FULL_SHARE = 0.05  # of the texts; from here on, markup that was not named is refused
NOTED_SHARE = 0.001
_ENOUGH_IN_A_BATCH = 20  # marked texts, to refuse at once, whatever the rest of the corpus holds
_LOOKED_AT = 500  # texts of a batch, drawn at random because files often take the regions in turn


class Markup(NamedTuple):
    """Patterns are RE2's, which takes time in proportion to the text."""

    looks_like: str
    sign: str  # ordinary text hardly ever matches this
    rewrites: tuple[tuple[str, str], ...]


_ATTRIBUTES = r"""(?:\s(?:"[^"<]*"|'[^'<]*'|[^<>])*)?/?>"""
_INLINE = "a|abbr|b|big|cite|code|del|em|font|hi|i|ins|mark|s|small|span|strike|strong|sub|sup|tt|u|wbr"
_REMOVED = r"(?i:\A\s*\[ ?(?:removed|deleted)(?: by [\w ]+)?\]\s*\z)"
_QUOTE = "&(?:amp;)*gt;"
_LINK_TARGET = r"\]\((?:\\.|[^()\s]|\([^()\s]*\))+(?: \"[^\"\n]*\")?\)"

_UNHEARD = r"/(?:RD-[A-Z]+-\d+|unintelligible|inaudible|\?\?+)/"
_SOUND = r"(?i:[<(](?:laugh|cough|sigh|whisper|breath|clears throat)\w*[>)])"

MARKUPS = {
    # CORAAL, ParlaMint, ICE, Jefferson, CHAT and subtitles. It comes first because ICE also has closing tags.
    "transcript": Markup(
        "a transcript's marks, such as (pause 0.4), <laugh> or [[Applause]]",
        rf"\(pause [\d.]+\)|\(\.\)|{_UNHEARD}|\[\[[^\[\]|]+\]\]|<(?:laugh|cough|sigh|ts)>|<[#$,]\w*>"
        r"|<[\w-]+:[\w:-]*#[\w:]+>|(?m:^[*%]\w{3}:\t)|\d\d:\d\d[.,]\d{3} --> ",
        (
            (r"(?m)^[%@][\w ]+:\t.*$|^@(?:Begin|End|UTF8)$|^\*\w{3}:\t|^(?:\d+\r?\n)?[\d:.,]+ --> .*$", ""),
            (rf"\(pause [\d.]+\)|\(\d*\.\d*\)|{_UNHEARD}|{_SOUND}", "…"),
            (r"\[\[[^\[\]]*\]\]|\(\([^()]*\)\)|<[^<>\s][^<>\n]{0,60}>", "…"),
            (r"[\[\]]", ""),  # around overlapping speech, even inside a word
        ),
    ),
    "html": Markup(
        "HTML or XML tags",
        r"""(?i)</[a-z][\w:]*>|<(?:br|p) ?/?>|<[a-z][\w:]* [\w:-]+=["']""",
        (
            (r"(?is)<!--.*?(?:-->|\z)|<(?:script|style)[\s>].*?(?:</(?:script|style)\s*>|\z)", " "),
            (rf"(?i)</?(?:{_INLINE}){_ATTRIBUTES}", ""),
            (rf"(?i)</?[a-z][\w:-]*{_ATTRIBUTES}|<(?:!doctype|\?xml)[^<>]*>", "\n"),
        ),
    ),
    "reddit": Markup(
        "Reddit's quoted lines, links or [removed]",
        rf"{_REMOVED}|(?m:^(?:{_QUOTE}|> ).*\n\r?\n)|&amp;#x200B;|\]\(https?://",
        (
            (_REMOVED, ""),
            (rf"(?m)^[ \t]*(?:{_QUOTE}|>)(?:[^!\n].*)?$", ""),  # >! opens a spoiler, which is the writer's own
            (rf"!\[(?:gif|img){_LINK_TARGET}", ""),
            (rf"\[([^\[\]\n]*){_LINK_TARGET}", r"\1"),
            (r"\\([[:punct:]])", r"\1"),
        ),
    ),
    "twarc": Markup(
        r"line breaks written as \n",
        # No real line break, no other use of a backslash, and no drive such as C: before the first one.
        r"\A(?:[^\\\n]*(?:[^\\\n:]|\w\w:))?(?:\\n[^\\\n]*)+\z",
        ((r"(?:\\r)?\\n", "\n"),),
    ),
}


class Cleaner:
    """Pass each batch of raw texts through ``clean``, then call ``finish``.

    With no markup named, texts come back as they are, and those that are plainly full of one are refused.
    """

    def __init__(self, markup: str | None) -> None:
        if markup not in (None, AS_IT_IS, *MARKUPS):
            raise InputError(f"unknown markup {markup!r}. Choose from: {listing([*MARKUPS, AS_IT_IS])}.")
        self.markup, self._random = markup, np.random.default_rng(0)
        self._texts, self._marked = 0, dict.fromkeys(MARKUPS, 0.0)

    def clean(self, texts: pa.Array, source: str) -> pa.Array:
        """The texts without their markup. One that held nothing else comes back blank.

        ``source`` names the file in which the batch starts.
        """
        if self.markup is None:
            self._look_at(texts, source)
        elif self.markup != AS_IT_IS:
            for pattern, replacement in MARKUPS[self.markup].rewrites:
                texts = pc.replace_substring_regex(texts, pattern, replacement)
        return texts

    def _look_at(self, texts: pa.Array, source: str) -> None:
        sample = texts
        if len(texts) > _LOOKED_AT:
            sample = texts.take(self._random.choice(len(texts), _LOOKED_AT, replace=False))
        self._texts += len(texts)
        for name, markup in MARKUPS.items():
            found = pc.match_substring_regex(sample, markup.sign).true_count
            share = found / max(len(sample), 1)
            self._marked[name] += share * len(texts)
            if found >= _ENOUGH_IN_A_BATCH and share >= FULL_SHARE:
                raise _refusal(name, share, f" in a part of the corpus (from {source})")

    def finish(self) -> list[str]:
        """A note on each markup of which there was a little."""
        notes = []
        for name, marked in self._marked.items():
            share = marked / max(self._texts, 1)
            if share >= FULL_SHARE and round(marked) > 1:
                raise _refusal(name, share, "")
            if share >= NOTED_SHARE:
                notes.append(
                    f"About {share:.1%} of the texts have {MARKUPS[name].looks_like}, which were read as text. "
                    f"markup={name!r} (--markup {name}) takes them out."
                )
        return notes


def _refusal(name: str, share: float, where: str) -> InputError:
    return InputError(
        f"{share:.0%} of the texts{where} have {MARKUPS[name].looks_like}, which would be read as words. Take them "
        f"out with --markup {name} (markup={name!r} in Python), or read the text as it is with --markup {AS_IT_IS}."
    )
