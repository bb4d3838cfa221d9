"""The kernel that finds the tokens in UTF-8 bytes: the default tokeniser's, or those between spaces."""

import numpy as np

from ...support.runtime import inner_kernel, kernel
from .characters import (
    APOSTROPHE,
    DIGIT,
    EMOJI,
    FIRST_FLAG,
    LAST_FLAG,
    LETTER,
    MARK,
    OTHER,
    SPACE,
    UNSPACED_LETTER,
    peek,
)

_JOINER, _ZERO_WIDTH_SPACE = 0x200D, 0x200B
_DOT, _COMMA, _AT, _HASH, _UNDERSCORE, _AMPERSAND = b".,@#_&"
_AROUND_AMPERSAND = 3  # letters in all, as in AT&T; rules&regs is two words
_MANY = 100


@inner_kernel
def _word_end(data: np.ndarray, at: int, end: int, classes: np.ndarray, underscores: bool) -> int:
    last = OTHER
    while True:
        kind, point, after = peek(data, at, end, classes)
        if kind >= DIGIT:
            last = kind
        elif kind == SPACE or (point == _ZERO_WIDTH_SPACE and last == UNSPACED_LETTER):  # Khmer's word break
            return at
        elif kind != MARK:
            following = peek(data, after, end, classes)[0]
            in_word = (kind == APOSTROPHE or point == _AT) and following >= LETTER
            in_number = last == DIGIT and following == DIGIT and point in (_DOT, _COMMA)
            if not (in_word or in_number or (underscores and point == _UNDERSCORE and following >= DIGIT)):
                return at
        at = after


@inner_kernel
def _letters(data: np.ndarray, at: int, end: int, classes: np.ndarray) -> tuple[int, int]:
    """How many letters stand at ``at``, if only a few, and where they stop."""
    count = 0
    while count <= _AROUND_AMPERSAND:
        kind, _, after = peek(data, at, end, classes)
        if kind != LETTER and not (kind == MARK and count):
            return count, at
        at, count = after, count + (kind == LETTER)
    return _MANY, at


@inner_kernel
def _abbreviation_end(data: np.ndarray, start: int, end: int, classes: np.ndarray) -> int:
    """The end of ``U.S.`` or ``A&E`` at ``start``, or 0."""
    letters, stop = _letters(data, start, end, classes)
    if letters and stop < end and data[stop] == _AMPERSAND:
        more, stop = _letters(data, stop + 1, end, classes)
        return stop if more and letters + more <= _AROUND_AMPERSAND else 0
    initials, last_stop = 0, 0
    while letters == 1:
        initials, last_stop = initials + 1, stop
        if stop == end or data[stop] != _DOT:
            break
        last_stop = stop + 1
        letters, stop = _letters(data, last_stop, end, classes)
    return last_stop if initials > 1 else 0


@inner_kernel
def _hashtag_end(data: np.ndarray, at: int, end: int, classes: np.ndarray) -> int:
    while True:
        kind, point, after = peek(data, at, end, classes)
        if kind < MARK and point != _UNDERSCORE:
            return at
        at = after


@inner_kernel
def _emoji_end(data: np.ndarray, at: int, end: int, classes: np.ndarray, first: int) -> int:
    last = first
    while True:
        kind, point, after = peek(data, at, end, classes)
        flag = FIRST_FLAG <= first <= LAST_FLAG and FIRST_FLAG <= point <= LAST_FLAG
        if not (kind == MARK or flag or (kind == EMOJI and last == _JOINER)):
            return at
        at, last, first = after, point, 0


@inner_kernel
def _token(data: np.ndarray, at: int, end: int, classes: np.ndarray, in_italics: bool) -> tuple[bool, int]:
    """Whether a token starts at ``at``, and where it or the skipped character ends."""
    kind, point, after = peek(data, at, end, classes)
    if kind == EMOJI:
        return True, _emoji_end(data, after, end, classes, point)
    if point == _HASH and peek(data, after, end, classes)[0] >= DIGIT:
        return True, _hashtag_end(data, after, end, classes)
    if kind < DIGIT:
        return False, after
    # An underscore joins plane_nn, but not the parts of a word that is partly in italics: _any_body, any_body_.
    stop = _word_end(data, at, end, classes, not in_italics)
    following = data[stop] if stop < end else 0
    if following == _UNDERSCORE:
        return True, _word_end(data, at, end, classes, False)
    longer = _abbreviation_end(data, at, end, classes) if following in (_DOT, _AMPERSAND) else 0
    if longer and (data[longer - 1] != _DOT or peek(data, longer, end, classes)[0] == APOSTROPHE):
        longer = _word_end(data, longer, end, classes, False)
    return True, max(stop, longer)


@inner_kernel
def _between_spaces(data: np.ndarray, start: int, end: int, classes: np.ndarray) -> tuple[bool, int]:
    """As ``_token``. Marks and invisible characters make no token on their own."""
    at, visible = start, False
    while True:
        kind, _, after = peek(data, at, end, classes)
        if kind == SPACE:
            return visible, after if at == start else at
        at, visible = after, visible or kind != MARK


@kernel
def scan(
    data: np.ndarray,
    bounds: np.ndarray,
    addresses: np.ndarray,
    classes: np.ndarray,
    at_spaces: bool,
    found: tuple[np.ndarray, ...],
) -> int:
    """Fill ``found`` for the texts between ``bounds``. Returns the number of tokens.

    An address's form is one byte, its kind, which no word can contain.
    """
    lengths, spans, form_bytes, form_bounds = found
    tokens = filled = address = 0
    for text in range(len(bounds) - 1):
        base, text_end, first = bounds[text], bounds[text + 1], tokens
        at = base
        while at < text_end:
            end = min(text_end, addresses[address, 0]) if address < len(addresses) else text_end
            while at < end:
                if data[at] == 32:
                    at += 1
                    continue
                if at_spaces:
                    is_token, stop = _between_spaces(data, at, end, classes)
                else:
                    is_token, stop = _token(data, at, end, classes, at > base and data[at - 1] == _UNDERSCORE)
                if is_token:
                    for i in range(at, stop):
                        form_bytes[filled] = data[i]
                        filled += 1
                    spans[tokens, 0], spans[tokens, 1], form_bounds[tokens + 1] = at - base, stop - base, filled
                    tokens += 1
                at = stop
            if end < text_end:
                at, form_bytes[filled] = addresses[address, 1], addresses[address, 2]
                spans[tokens, 0], spans[tokens, 1], form_bounds[tokens + 1] = end - base, at - base, filled + 1
                tokens, filled, address = tokens + 1, filled + 1, address + 1
        lengths[text] = tokens - first
    return tokens
