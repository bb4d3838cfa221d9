"""Years, dates and Unix times, all as fractional years."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..support.csv_export import EMPTY

# A day and a month in unknown order (01/02/2024) is not here: that needs time_format.
_UNAMBIGUOUS = ("ISO8601", "%a %b %d %H:%M:%S %z %Y", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%d-%b-%Y")
_LAST_YEAR = 9999
_FIRST_UNIX_TIME = 1e8  # March 1973; smaller numbers could be dates such as 20240131
_LAST_UNIX_TIME = 1e11
_SECOND = 1 / (366 * 24 * 3600)  # in years; times are kept to the second


class TimeError(InputError):
    pass


def as_years(values: Sequence[Any], time_format: str | None = None) -> np.ndarray:
    """NaN where a value is empty."""
    texts = pd.Series(values, dtype=object).map(str, na_action="ignore").fillna("").astype(str).str.strip()
    years = np.full(len(texts), np.nan)
    unread = ~texts.str.lower().isin(EMPTY).to_numpy()
    if time_format is None:
        numbers = pd.to_numeric(texts, errors="coerce").to_numpy(float, copy=True)
        plain, unix = np.abs(numbers) <= _LAST_YEAR, (numbers >= _FIRST_UNIX_TIME) & (numbers < 1e20)
        years[plain] = numbers[plain]
        seconds = numbers[unix]
        for _ in ("milliseconds", "microseconds", "nanoseconds"):
            seconds[seconds >= _LAST_UNIX_TIME] /= 1000
        years[unix] = _fraction(seconds.astype("datetime64[s]"))
        unread &= ~(plain | unix)
        if unread.any():  # pandas writes a quarter as 1995Q3, and a week as its first and last day
            texts = texts.str.replace(r"^(\d{4})-?Q([1-4])$", _first_month, regex=True)
            texts = texts.str.replace(r"^(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$", r"\1", regex=True)
    for pattern in (time_format,) if time_format else _UNAMBIGUOUS:
        if unread.any():
            try:
                dates = pd.to_datetime(texts[unread], format=pattern, errors="coerce", utc=True)
            except ValueError as error:
                raise InputError(f"time_format {pattern!r} is not valid: {error}") from error
            years[unread] = _fraction(dates.dt.tz_localize(None).to_numpy("datetime64[s]"))
            unread &= np.isnan(years)
    if unread.any():
        raise TimeError(
            f"cannot read {texts[unread].iloc[0][:60]!r} as a time. Use years, dates such as 2024-01-31 or Unix "
            "times, or give the pattern, such as time_format='%d/%m/%Y' (--time-format)."
        )
    return years


def _first_month(quarter: re.Match[str]) -> str:
    return f"{quarter[1]}-{3 * int(quarter[2]) - 2:02}"


def span_of(bound: str) -> tuple[float, float]:
    """The start and end of the year, month, day or moment that a filter names.

    >>> span_of("2020")
    (2020.0, 2021.0)
    """
    try:
        start = float(as_years([bound])[0])
    except TimeError:
        raise TimeError(f"cannot read the bound {bound!r} as a time. Write it like 2024 or 2024-01-31.") from None
    if re.fullmatch(r"\s*-?\d{1,4}(\.0)?\s*", bound):
        return start, start + 1
    try:
        period = pd.Period(bound)
        first, following = as_years([str(part.asfreq("s", "start")) for part in (period, period + 1)])
    except (ValueError, OverflowError, AttributeError):  # a Unix time or a fraction of a year
        return start, start + _SECOND / 2
    return start, start + max(following - first, _SECOND) - _SECOND / 2


def _fraction(moments: np.ndarray) -> np.ndarray:
    year = moments.astype("datetime64[Y]")
    start, end = year.astype("datetime64[s]"), (year + 1).astype("datetime64[s]")
    return 1970 + year.astype(np.int64) + (moments - start) / (end - start)
