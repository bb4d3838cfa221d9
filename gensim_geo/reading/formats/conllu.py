"""CoNLL-U. Each sentence is a text, and its comments are columns."""

import re
from collections.abc import Iterator
from itertools import islice

from ..batches import Batch, Record, batches_of_records
from ..files import File
from .annotated import AnnotatedText, tag_of
from .plain import paragraphs

# Other comments, such as "# region = UK", hold until the next document begins.
_ABOUT_ONE_SENTENCE = re.compile(
    r"(?i)speaker|addressee|participant|utterance|sent|translit|(?:spkr?|who|utt|turn|s)(?![a-z])"
)


def read(file: File) -> Iterator[Batch]:
    return batches_of_records(_sentences(file))


def _sentences(file: File) -> Iterator[Record]:
    lasting = {"doc": file.short_path}
    for first, lines in paragraphs(file):
        comments = [_comment(line) for line in lines if line.startswith("#")]
        own = {key.removeprefix("meta::"): value for key, value in comments}
        if "doc" in own:
            lasting = {"doc": own.pop("doc") or f"{file.short_path}:{first}"}
        for key, value in comments:
            if key != "doc" and not _ABOUT_ONE_SENTENCE.match(key):
                lasting[key.removeprefix("meta::")] = value
        if text := _text(file, first, lines):
            yield lasting | own | {"text": text}


def _comment(line: str) -> tuple[str, str]:
    key, _, value = (part.strip() for part in line[1:].partition("="))
    return ("doc" if key in ("newdoc", "newdoc id", "newdoc_id") else key), value


def _text(file: File, first: int, lines: list[str]) -> str:
    text, words = AnnotatedText(), _words(file, first, lines)
    for index, form, tag, other in words:
        if span := "-" in index and re.fullmatch(r"(\d+)-(\d+)", index):
            parts = islice(words, max(int(span[2]) - int(span[1]) + 1, 0))
            text.add_contraction(form, [(part, part_tag) for _, part, part_tag, _ in parts])
        else:
            text.add(form, tag)
        if "SpaceAfter=No" in other:
            text.join()
    return text.take()


def _words(file: File, first: int, lines: list[str]) -> Iterator[tuple[str, str, str, str]]:
    for number, line in enumerate(lines, first):
        if line.startswith("#"):
            continue
        fields = line.split("\t")
        if len(fields) != 10 or not fields[1]:
            raise file.unexpected(number, line, "the ten tab-separated fields of CoNLL-U")
        index, form, lemma, coarse, fine, features = fields[:6]
        if "." not in index:  # 8.1 is a word that the parse implies and nobody wrote
            yield index, form, tag_of(fine, lemma, coarse, features), fields[9]
