"""The errors that a user's input can cause. The command line prints them without a traceback."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral, Real


class InputError(ValueError):
    """The data or an option is wrong. The message names the cause and the fix."""


class UnknownKeyError(InputError, KeyError):
    """A word, region or column that is not there."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put quotes around it


class EmptyCorpusError(InputError, RuntimeError):
    """There is no text to work on. gensim raises RuntimeError for this."""


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names for a message, cut short when there are many."""
    shown = [str(name)[:120] for name in names]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest if shown else "(none)"


def unknown_word(word: object, known: Sequence[str], why: str) -> UnknownKeyError:
    close = get_close_matches(str(word).lower(), known[:30_000], 3, 0.75)
    return UnknownKeyError(
        f"unknown word {word!r}: {why}. " + (f"Did you mean: {listing(close)}?" if close else "Check its spelling.")
    )


def check_whole(name: str, value: object, least: int, most: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        allowed = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{name} must be a whole number {allowed}, not {value!r}.")


def check_share(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must lie between 0 and 1, not {value!r}.")


def check_non_negative(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < float("inf"):
        raise InputError(f"{name} must be a number of at least 0, not {value!r}.")
