"""The errors that a user's input can cause. The command line prints them without a traceback."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral, Real


class InputError(ValueError):
    """The data or an option is wrong. The message names the cause and the fix.

    >>> import gensim_geo as geo
    >>> try:
    ...     geo.frequency_test(geo.evaluation.demo_corpus(), "US", "GB")
    ... except geo.InputError as error:
    ...     print(error)
    unknown region 'GB'. This corpus has: UK, US.
    """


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
    parts = str(word).lower().split()
    if len(parts) > 1 and "_".join(parts) not in known:
        return UnknownKeyError(
            f"{word!r} is a phrase, and counts as a word only once it is joined: with join_phrases, or with "
            f'gensim-geo compare --phrases "{" ".join(parts)}". Then ask for {"_".join(parts)}.'
        )
    close = ["_".join(parts)] if len(parts) > 1 else get_close_matches(str(word).lower(), known[:30_000], 3, 0.75)
    advice = f"Did you mean: {listing(close)}?" if close else "Check its spelling."
    return UnknownKeyError(f"unknown word {word!r}: {why}. {advice}")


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
