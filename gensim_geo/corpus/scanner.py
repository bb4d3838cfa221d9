"""The default tokeniser's kernel: finds the tokens in UTF-8 bytes."""

import unicodedata
from functools import cache

import numpy as np

from ..support.runtime import inner_kernel, kernel

OTHER, SPACE, APOSTROPHE, EMOJI, MARK, DIGIT, LETTER = range(7)
# Links, handles and addresses become one of these bytes, which no word can contain.
URL, USER, EMAIL = 1, 2, 3
_CLASSIFIED = 0x20000  # code points; the planes above hold only ideographs and controls
_JOINER, _FLAGS, _FLAGS_END = 0x200D, 0x1F1E6, 0x1F1FF
_LOOKAHEAD = 64  # bytes; keeps the scan linear on text such as a.a.a.a
_DOT, _COMMA, _AT, _HASH, _UNDERSCORE, _SLASH, _COLON, _DASH, _PLUS, _AMPERSAND, _SEMICOLON = b".,@#_/:-+&;"
_U, _W = b"uw"


@cache
def character_classes() -> np.ndarray:
    by_category = {"L": LETTER, "M": MARK, "Z": SPACE}
    categories = [unicodedata.category(chr(point)) for point in range(_CLASSIFIED)]
    classes = np.array([DIGIT if name == "Nd" else by_category.get(name[0], OTHER) for name in categories], np.uint8)
    classes[0x2600:0x27C0] = classes[0x1F300:0x1FB00] = classes[_FLAGS : _FLAGS_END + 1] = EMOJI
    classes[0x1F3FB:0x1F400] = MARK  # skin tones
    for characters, kind in (("\t\n\v\f\r\x85", SPACE), ("'’‘´·׳״", APOSTROPHE), ("\u00ad\u200c\u200d\u2060", MARK)):
        classes[[ord(character) for character in characters]] = kind
    return classes


@inner_kernel
def _peek(data: np.ndarray, at: int, end: int, classes: np.ndarray) -> tuple[int, int, int]:
    """The class and code point of the character at ``at``, and where the next one starts."""
    if at >= end:
        return SPACE, 0, at
    point = int(data[at])
    if point < 0x80:
        return int(classes[point]), point, at + 1
    size = 2 if point < 0xE0 else 3 if point < 0xF0 else 4
    point &= 0x7F >> size
    for i in range(at + 1, min(at + size, end)):
        point = point << 6 | data[i] & 0x3F
    return (int(classes[point]) if point < _CLASSIFIED else LETTER if point < 0x40000 else OTHER), point, at + size


@inner_kernel
def _word_end(data: np.ndarray, at: int, end: int, classes: np.ndarray, underscores: bool) -> int:
    last = OTHER
    while True:
        kind, point, after = _peek(data, at, end, classes)
        if kind < MARK and not (underscores and point == _UNDERSCORE):
            in_word = kind == APOSTROPHE and not underscores
            in_number = last == DIGIT and (point == _DOT or point == _COMMA)  # noqa: SIM109 (faster in Numba)
            if not (in_word or in_number) or _peek(data, after, end, classes)[0] != (LETTER if in_word else DIGIT):
                return at
        at, last = after, kind


@inner_kernel
def _emoji_end(data: np.ndarray, at: int, end: int, classes: np.ndarray, first: int) -> int:
    last = first
    while True:
        kind, point, after = _peek(data, at, end, classes)
        flag = _FLAGS <= first <= _FLAGS_END and _FLAGS <= point <= _FLAGS_END
        if not (kind == MARK or flag or (kind == EMOJI and last == _JOINER)):
            return at
        at, last, first = after, point, 0


@inner_kernel
def _name_end(data: np.ndarray, at: int, end: int, classes: np.ndarray) -> tuple[int, int]:
    """The end of a host or mailbox name, and the last dot in it that a letter follows (0 for none)."""
    dot, end = 0, min(end, at + _LOOKAHEAD)
    while at < end and data[at] < 0x80:
        byte = data[at]
        if classes[byte] < DIGIT and byte != _UNDERSCORE:
            if byte not in (_DOT, _DASH, _PLUS) or _peek(data, at + 1, end, classes)[0] < DIGIT:
                break
            if byte == _DOT and classes[data[at + 1]] == LETTER:
                dot = at
        at += 1
    return at, dot


@inner_kernel
def _address(data: np.ndarray, start: int, end: int, classes: np.ndarray) -> tuple[int, int]:
    """The kind and end of the link, e-mail address or u/name at ``start``; 0 for none."""
    at, dot = _name_end(data, start, end, classes)
    next_byte = data[at] if at < end else 0
    if next_byte == _AT:
        host_end, host_dot = _name_end(data, at + 1, end, classes)
        return (EMAIL, host_end) if host_dot else (0, 0)
    if next_byte == _SLASH and at == start + 1 and data[start] == _U:
        name_end = _name_end(data, at + 1, end, classes)[0]
        return (USER, name_end) if name_end - at > 3 else (0, 0)
    scheme = next_byte == _COLON and at + 2 < end and data[at + 1] == _SLASH and data[at + 2] == _SLASH
    www = dot > start + 3 and data[start + 3] == _DOT
    for i in range(3 if www else 0):
        www &= data[start + i] | 0x20 == _W
    if not (scheme or www or (dot and at - dot > 2 and next_byte == _SLASH)):
        return 0, 0
    while True:
        kind, point, after = _peek(data, at, end, classes)
        if kind == SPACE or point >= 0x2000:
            return URL, at
        at = after


@inner_kernel
def _token(data: np.ndarray, at: int, end: int, classes: np.ndarray) -> tuple[int, int]:
    """What starts at ``at`` (-1 for no token, 0 for a word, or URL, USER or EMAIL), and where it ends."""
    kind, point, after = _peek(data, at, end, classes)
    if kind >= DIGIT:
        stop = _word_end(data, at, end, classes, False)
        if stop + 1 < end and classes[data[stop]] == OTHER and classes[data[stop + 1]] != SPACE:
            special, special_stop = _address(data, at, end, classes)
            if special:
                return special, special_stop
        return 0, stop
    if kind == EMOJI:
        return 0, _emoji_end(data, after, end, classes, point)
    if point in (_HASH, _AT):
        next_kind, next_point, _ = _peek(data, after, end, classes)
        if point == _HASH and next_kind >= DIGIT:
            return 0, _word_end(data, after, end, classes, True)
        if point == _AT and (next_kind >= DIGIT or next_point == _UNDERSCORE):
            stop = max(_word_end(data, after, end, classes, True), _name_end(data, after, end, classes)[0])
            return USER, stop
    elif point == _AMPERSAND:  # &amp; and its like, as tweets carry them
        stop = _word_end(data, after + (after < end and data[after] == _HASH), min(end, at + 7), classes, False)
        if after + 1 < stop < end and data[stop] == _SEMICOLON and data[after] >= _HASH and not 65 <= data[after] <= 90:
            return -1, stop
    return -1, after


@kernel
def scan(data: np.ndarray, bounds: np.ndarray, classes: np.ndarray, found: tuple[np.ndarray, ...]) -> int:
    """Fill ``found`` for the texts between ``bounds``. Returns the number of tokens."""
    lengths, spans, form_bytes, form_bounds = found
    tokens = filled = 0
    for text in range(len(bounds) - 1):
        at, end, first = bounds[text], bounds[text + 1], tokens
        while at < end:
            if data[at] == 32:
                at += 1
                continue
            kind, stop = _token(data, at, end, classes)
            if kind > 0:
                form_bytes[filled] = kind
                filled += 1
            elif kind == 0:
                for i in range(at, stop):
                    form_bytes[filled] = data[i]
                    filled += 1
            if kind >= 0:
                spans[tokens, 0], spans[tokens, 1] = at - bounds[text], stop - bounds[text]
                tokens += 1
                form_bounds[tokens] = filled
            at = stop
        lengths[text] = tokens - first
    return tokens
