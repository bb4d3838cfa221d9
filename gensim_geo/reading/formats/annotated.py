"""Writing a file's own tokens, tags and lemmas as one string, which the tagged splitter takes apart."""

import re
from functools import lru_cache

from ...corpus.text.tagged import NO_SPACE, WRITTEN_AS
from ...corpus.tokenizers import TAG_PARTS

TAG_SEPARATOR = "\x1e"  # between a word and its tag
NONE = "_"  # for a tag or lemma that the file does not give
# What taggers split from the word before it.
CLITIC = r"(?i:n['’]t|['’](?:s|re|ve|ll|d|m))"
CLOSING = r"[.,;:?!)]+"
follows_closely = re.compile(f"{CLITIC}|{CLOSING}").fullmatch


@lru_cache(1 << 14)
def tag_of(fine: str | None, lemma: str | None, coarse: str | None = None, features: str | None = None) -> str:
    """The fine, coarse and morphological tags and the lemma. Each kind of tag stands in for a missing one."""
    fine, coarse = (None if fine == NONE else fine), (None if coarse == NONE else coarse)
    fine, coarse = fine or coarse or NONE, coarse or fine or NONE
    morphological = f"{coarse}|{features}" if features and features != NONE else coarse
    return TAG_PARTS.join((fine, coarse, morphological, lemma or NONE))


class AnnotatedText:
    def __init__(self) -> None:
        self._pieces: list[str] = []  # a token, the gap after it, a token, and so on

    def add(self, form: str, tag: str) -> None:
        self._pieces += f"{form}{TAG_SEPARATOR}{tag}".replace(" ", "\u00a0"), " "

    def add_contraction(self, written: str, words: list[tuple[str, str]]) -> None:
        """Words that are written as one, such as *de* and *el* in *del*. Each is a form and a tag."""
        spelled_out = "".join(form for form, _ in words) == written
        for index, (form, tag) in enumerate(words):
            if index:
                self.join()
            self.add(form if spelled_out else f"{'' if index else written}{WRITTEN_AS}{form}", tag)

    def join(self) -> None:
        """No space follows the last token."""
        if self._pieces:
            self._pieces[-1] = NO_SPACE

    def part(self) -> None:
        """A space follows the last token after all."""
        if self._pieces:
            self._pieces[-1] = " "

    def take(self) -> str:
        text, self._pieces = "".join(self._pieces[:-1]), []
        return text
