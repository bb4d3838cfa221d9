"""The one definition of what is private in a text: links, handles and e-mail addresses."""

import numpy as np

from ...support.runtime import inner_kernel, kernel
from .characters import APOSTROPHE, DIGIT, LETTER, MARK, SPACE, UNSPACED_LETTER, character_classes, peek

URL, USER, EMAIL = 1, 2, 3
PLACEHOLDERS = {URL: "<url>", USER: "<user>", EMAIL: "<email>"}
_AT, _DOT, _DASH, _PLUS, _UNDERSCORE, _SLASH, _COLON, _U, _W = b"@.-+_/:uw"
_WIDE_AT = 0xFF20  # EF BC A0 in UTF-8
_LOWER = 0x20  # the bit that makes an ASCII letter small
_ENDS_A_LINK = tuple(b'"<>')
_AFTER_A_LINK = tuple(b".,;:!?)]'")
_GENERAL_PUNCTUATION = 0x2000


def find_addresses(data: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """A row for each address in the texts between ``bounds``: its start and stop in ``data``, and its kind."""
    found = np.empty(((bounds[-1] - bounds[0]) // 2, 3), np.int64)  # untouched pages cost nothing
    return found[: _find(data, bounds, character_classes(), found)]


@kernel
def _find(data: np.ndarray, bounds: np.ndarray, classes: np.ndarray, found: np.ndarray) -> int:
    count = 0
    for text in range(len(bounds) - 1):
        done, end = bounds[text], bounds[text + 1]
        while True:
            at = sign = _next_sign(data, done, end)
            if sign == end:
                break
            while at > done and data[at - 1] > 32:
                at -= 1
            while at <= sign:
                kind, start, at = _address_at(data, at, end, classes)
                if kind:
                    found[count, 0], found[count, 1], found[count, 2] = start, at, kind
                    count += 1
            done = at
    return count


@inner_kernel
def _next_sign(data: np.ndarray, start: int, end: int) -> int:
    """The next @, slash or "w.". Every address has one, and most text has few."""
    last = 0
    for at in range(start, end):
        byte = data[at]
        slash_or_at = (byte == _SLASH) | (byte == _AT) | ((last == 0xBC) & (byte == 0xA0))
        if slash_or_at | ((byte == _DOT) & (last | _LOWER == _W)):
            return at
        last = byte
    return end


@inner_kernel
def _address_at(data: np.ndarray, at: int, end: int, classes: np.ndarray) -> tuple[int, int, int]:
    """The kind (0 for none), start and stop of the address in the name at ``at``, or else of that name."""
    stop, last_part, dot, www = _name(data, at, end, classes, False)
    _, point, after = peek(data, stop, end, classes)
    linked = point == _SLASH and dot > 0 and stop - dot > 2  # as t.co/abc
    if 0 <= www < dot - 3 or linked:
        return URL, at if www < 0 else www, _link_end(data, stop, end, classes)
    if point == _COLON and stop > at and after + 1 < end and data[after] == _SLASH and data[after + 1] == _SLASH:
        return URL, last_part, _link_end(data, stop, end, classes)
    on_reddit = point == _SLASH and stop == last_part + 1 and data[last_part] | _LOWER == _U
    if point in (_AT, _WIDE_AT) or on_reddit:
        name_stop, _, host_dot, _ = _name(data, after, end, classes, True)
        if on_reddit:
            return (USER, last_part, name_stop) if name_stop - after > 2 else (0, at, after)
        if stop > at and host_dot:
            return EMAIL, at, name_stop
        shortest = 2 if stop > at else 1  # Spanish amig@s has no handle
        return (USER, stop, name_stop) if name_stop - after >= shortest else (0, at, after)
    return 0, at, stop if stop > at else after


@inner_kernel
def _name(data: np.ndarray, start: int, end: int, classes: np.ndarray, handle: bool) -> tuple[int, int, int, int]:
    """Read a host, a mailbox or a handle, such as ``ann.o'neil-smith``.

    Returns its stop, the start of its last part, its last dot before a letter (or 0), and its first "www." (or -1).
    """
    at, last_part, dot, www = start, start, 0, -1
    unspaced = peek(data, start, end, classes)[0] == UNSPACED_LETTER
    while True:
        kind, point, after = peek(data, at, end, classes)
        if kind >= DIGIT:
            # Chinese or Thai runs on after an address without a space.
            if (kind == UNSPACED_LETTER) != unspaced and not (handle and unspaced):
                break
        elif point == _UNDERSCORE:
            last_part = after
        elif kind != MARK:
            next_kind, next_point, _ = peek(data, after, end, classes)
            joins = point in (_DOT, _DASH, _PLUS) or (kind == APOSTROPHE and not handle)
            goes_on = next_point == _UNDERSCORE or (next_kind >= DIGIT and (next_kind != UNSPACED_LETTER or unspaced))
            if at == start or not joins or not goes_on:
                break
            if point == _DOT and next_kind >= LETTER:
                dot = at
            if point == _DOT and www < 0 and _is_www(data, last_part, at):
                www = last_part
            last_part = after
        at = after
    return at, last_part, dot, www


@inner_kernel
def _is_www(data: np.ndarray, start: int, stop: int) -> bool:
    www = stop - start == 3
    for at in range(start, min(stop, start + 3)):
        www &= data[at] | _LOWER == _W
    return www


@inner_kernel
def _link_end(data: np.ndarray, at: int, end: int, classes: np.ndarray) -> int:
    """A link runs to the next space, less the punctuation that ends it."""
    stop, last = at, LETTER
    while True:
        kind, point, after = peek(data, at, end, classes)
        running_on = kind == UNSPACED_LETTER and last in (DIGIT, LETTER)
        if kind == SPACE or point in _ENDS_A_LINK or running_on or (point >= _GENERAL_PUNCTUATION and kind < MARK):
            return stop
        if point not in _AFTER_A_LINK:
            stop = after
        at, last = after, kind
