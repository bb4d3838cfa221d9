"""The full-text downloads of english-corpora.org, such as GloWbE, COCA and NOW.

For copyright's sake, ten words in every 200 are replaced by @. A text ends there, so that no context spans the gap.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from ..batches import Batch, batches_of_rows
from ..files import File
from .annotated import CLITIC, CLOSING, AnnotatedText, follows_closely, tag_of

DOC_MARK = re.compile(r"(?:##|@@)(\d+)(?!\S)")
# A heading, a paragraph, a gap, a speaker (@!NAME, or qwq @ ! NAME), a stage direction, or a numbered code.
_BREAK = r"<[hp]>|#|(?:qwq )?@ ?! ?\S+(?: :)?|@\([^()]{0,80}\)|@qwx\d+|@(?: @)*"
_SPLIT_AT_BREAKS = re.compile(f" (?:{_BREAK})(?= )").split
_IS_BREAK = re.compile(_BREAK).fullmatch
_ADDED_SPACE = re.compile(rf" (?=(?:{CLITIC}|{CLOSING}|(?<=\b[Gg]on )na|(?<=\b[Ww]an )na|(?<=\b[Gg]ot )ta)(?!\S))")
_HEADER_LINES = 3


def read_linear(file: File) -> Iterator[Batch]:
    """A document to a line, after its id, with spaces between the tagger's tokens."""

    def rows() -> Iterator[tuple[str, str]]:
        doc = file.short_path
        for number, line in file.filled_lines():
            if mark := DOC_MARK.match(line):
                doc, line = mark[1], line[mark.end() :]
            elif number <= _HEADER_LINES and line.startswith(("textID", "---")):
                continue
            for piece in _SPLIT_AT_BREAKS(f" {line} ".replace("\u00a0", " ").replace("\t", " ")):
                if piece := piece.strip():
                    yield _ADDED_SPACE.sub("", piece), doc

    return batches_of_rows(["text", "doc"], rows())


def read_wlp(file: File) -> Iterator[Batch]:
    """A word, its lemma and its tag on each line. Newer files put the text's id, and the word's, before them."""

    def rows() -> Iterator[tuple[str, str]]:
        doc, text = file.short_path, AnnotatedText()
        for number, line in file.filled_lines():
            fields = line.split("\t")
            if number <= _HEADER_LINES and line.startswith(("textID", "---")):
                continue
            if not 3 <= len(fields) <= 5 and not DOC_MARK.match(line):
                raise file.unexpected(number, line, "a word, its lemma and its tag, between tabs")
            word = fields[-3 if len(fields) > 3 else 0].strip()
            mark = DOC_MARK.match(word)
            line_doc = fields[0] if len(fields) > 3 else mark[1] if mark else doc
            is_markup = mark or _IS_BREAK(word)
            if is_markup or line_doc != doc:
                yield text.take(), doc
                doc = line_doc
            if word and not is_markup:
                if follows_closely(word):
                    text.join()
                text.add(word, tag_of(_likeliest_tag(fields[-1]), fields[-2].strip("\0 ")))
        yield text.take(), doc

    return batches_of_rows(["text", "doc"], (row for row in rows() if row[0]))


@lru_cache(1 << 12)
def _likeliest_tag(tags: str) -> str:
    """CLAWS lists the tags that it could not choose between, and marks rare ones: vvg_nn1@."""
    return tags.strip().partition("_")[0].rstrip("@%")
