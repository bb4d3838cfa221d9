"""How corpora and results look in a terminal and in Jupyter."""

from __future__ import annotations

import re
import textwrap
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the command line imports this before it knows whether it will need pandas
    import pandas as pd

ROWS_SHOWN = 20
WIDTH = 110  # of wrapped text
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from a corpus must not be able to send commands to a terminal."""
    return _CONTROLS.sub(" ", text)


def short_number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def table_text(table: pd.DataFrame) -> str:
    return printable(table.to_string(float_format=short_number, na_rep="")) if len(table) else ""


def notes_text(notes: list[str]) -> str:
    return "\n".join(textwrap.fill(printable(f"Note: {note}"), WIDTH, subsequent_indent="  ") for note in notes)


class Displayed:
    """Shown as a title, the top of a table, and notes."""

    def _display(self) -> tuple[str, pd.DataFrame, list[str]]:
        raise NotImplementedError

    def _parts(self) -> tuple[str, pd.DataFrame, str, list[str]]:
        title, table, notes = self._display()
        more = f"... and {len(table) - ROWS_SHOWN:,} more" if len(table) > ROWS_SHOWN else ""
        return title, table.head(ROWS_SHOWN), more, notes

    def __repr__(self) -> str:
        title, table, more, notes = self._parts()
        return "\n".join(filter(None, [printable(title), table_text(table), more, notes_text(notes)]))

    def _repr_html_(self) -> str:
        title, table, more, notes = self._parts()
        body = table.to_html(float_format=short_number, na_rep="") if len(table) else ""
        lines = "".join(f"<p>{escape(line)}</p>" for line in [more, *notes] if line)
        return f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(title)}</b></p>{body}{lines}</div>'
