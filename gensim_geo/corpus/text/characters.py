"""What kind of character stands at a place in UTF-8 bytes."""

import unicodedata
from functools import cache

import numpy as np

from ...support.runtime import inner_kernel

# In this order: a word starts with DIGIT or above, and goes on with MARK or above.
OTHER, SPACE, APOSTROPHE, EMOJI, MARK, DIGIT, LETTER, UNSPACED_LETTER = range(8)
# Thai and Lao, Burmese, Khmer, kana and Han.
UNSPACED_SCRIPTS = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3040, 0x30FF),
    (0x3400, 0x9FFF),
    (0x20000, 0x3FFFF),
)
# The soft hyphen, zero-width spaces, marks of direction and variation selectors. None changes a word.
INVISIBLE = (
    "\u00ad\u034f\u061c\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e"
    "\u2060\u2061\u2062\u2063\u2064\u2066\u2067\u2068\u2069\ufe0e\ufe0f\ufeff"
)
JOINERS = "\u200c\u200d"  # invisible too, but part of the spelling in Persian and Indic scripts, and of emoji
FIRST_FLAG, LAST_FLAG = 0x1F1E6, 0x1F1FF
_CLASSIFIED = 0x20000  # code points; the planes above hold only ideographs and controls


@cache
def character_classes() -> np.ndarray:
    by_category = {"L": LETTER, "M": MARK, "Z": SPACE}
    categories = [unicodedata.category(chr(point)) for point in range(_CLASSIFIED)]
    classes = np.array([DIGIT if name == "Nd" else by_category.get(name[0], OTHER) for name in categories], np.uint8)
    for first, last in UNSPACED_SCRIPTS:
        script = classes[first : last + 1]
        script[script == LETTER] = UNSPACED_LETTER
    classes[0x2600:0x27C0] = classes[0x1F300:0x1FB00] = classes[FIRST_FLAG : LAST_FLAG + 1] = EMOJI
    classes[0x1F3FB:0x1F400] = MARK  # skin tones
    for characters, kind in (("\t\n\v\f\r\x85", SPACE), ("'’‘´·׳״", APOSTROPHE), (INVISIBLE + JOINERS, MARK)):
        classes[[ord(character) for character in characters]] = kind
    return classes


@inner_kernel
def peek(data: np.ndarray, at: int, end: int, classes: np.ndarray) -> tuple[int, int, int]:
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
    if point < _CLASSIFIED:
        return int(classes[point]), point, at + size
    return (UNSPACED_LETTER if point < 0x40000 else OTHER), point, at + size
