"""Noticing scripts without spaces, of which the default tokeniser would make a word of each sentence."""

import re

import numpy as np

from ...errors import InputError
from ...support.notes import Note
from .characters import UNSPACED_SCRIPTS
from .tokens import Tokens

_UNSPACED = re.compile("|".join(f"[{chr(first)}-{chr(last)}]" for first, last in UNSPACED_SCRIPTS))
MOST_SHARE = 0.2  # of all characters
SPLIT_LENGTH = 3  # Chinese and Japanese words that are already set apart average less than this
_ENOUGH_TO_JUDGE = 1_000_000  # characters


class SpacingCheck:
    def __init__(self) -> None:
        self._forms: set[str] = set()
        self._characters = self._unspaced_characters = self._unspaced_tokens = 0

    def add(self, tokens: Tokens, new_forms: list[str]) -> None:
        self._forms.update(form for form in new_forms if not form.isascii() and _UNSPACED.search(form))
        sizes = np.fromiter(map(len, tokens.forms), np.int64, len(tokens.forms))
        uses = np.bincount(tokens.form_ids, minlength=len(sizes))
        self._characters += int(sizes @ uses)
        if self._forms:
            uses = uses * np.array([form in self._forms for form in tokens.forms], bool)
            self._unspaced_characters += int(sizes @ uses)
            self._unspaced_tokens += uses.sum()
        if self._characters >= _ENOUGH_TO_JUDGE:
            self._refuse_if_much()

    def _example(self) -> str:
        return max(self._forms, key=lambda form: (len(form), form))[:20]

    def _refuse_if_much(self) -> None:
        if self._unspaced_characters > max(MOST_SHARE * self._characters, SPLIT_LENGTH * self._unspaced_tokens):
            raise InputError(
                f"much of this text is in a script without spaces between words, such as {self._example()!r}. Name "
                "its language: language='zh', 'ja' or 'th' (--language). If it is already split, use language='xx'."
            )

    def finish(self) -> list[str]:
        """A note on whatever little there was."""
        self._refuse_if_much()
        runs = sum(len(form) > 2 * SPLIT_LENGTH for form in self._forms)
        if not runs:
            return []
        fault = f"{runs:,} runs of a script without spaces were each read as one word"
        remedy = "To split them, name the language (language=, --language)."
        return [Note(f"{fault}, such as {self._example()!r}. {remedy}", shareable=f"{fault}. {remedy}")]
