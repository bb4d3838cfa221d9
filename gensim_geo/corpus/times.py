"""Years, dates and Unix times, all as fractional years."""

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


def _fraction(moments: np.ndarray) -> np.ndarray:
    year = moments.astype("datetime64[Y]")
    start, end = year.astype("datetime64[s]"), (year + 1).astype("datetime64[s]")
    return 1970 + year.astype(np.int64) + (moments - start) / (end - start)
