"""The line that repeats a command, for a report that may be passed on."""

import re
import shlex
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

# A value is shown only if its kind is listed here, so that a new option is private until someone decides otherwise.
_SHOWN_KINDS = {"COL", "FIELD", "CODE", "CHAR", "A,B", "BLOC=A,B", "[REGION [REGION]]"}
_SHOWN_OPTIONS = {"format", "encoding", "time_format", "method", "markup", "quoting"}
_SHOWN_UNLESS_A_PATH = {"LIST", "MODEL"}
_WITHOUT_EFFECT = {"quiet", "checkpoint", "scheduler"}  # on the tables
_NUMBERS_AND_CHOICES = (click.types.IntParamType, click.types.FloatParamType, click.Choice)


def command_line(context: click.Context) -> str:
    """What the user typed, with a placeholder in capitals for each file, folder, sheet and value of a filter."""
    words = ["gensim-geo", str(context.info_name)]
    for parameter in context.command.params:
        name = str(parameter.name)
        if name in _WITHOUT_EFFECT or context.get_parameter_source(name) is not ParameterSource.COMMANDLINE:
            continue
        given = context.params[name]
        for value in given if isinstance(given, tuple) else [given]:
            if isinstance(parameter, click.Option):
                words.append(parameter.opts[0])
            if not isinstance(value, bool):
                words.append(_shareable(parameter, value))
    return shlex.join(words)


def _shareable(parameter: click.Parameter, value: Any) -> str:
    if isinstance(parameter.type, _NUMBERS_AND_CHOICES):
        return str(value)
    if parameter.metavar in _SHOWN_KINDS or parameter.name in _SHOWN_OPTIONS:
        return value
    if parameter.metavar in _SHOWN_UNLESS_A_PATH and not _is_path(value):
        return value
    if parameter.name == "where" and (rule := re.match(r"[^=!<>]*[=!<>]=?", value)):
        return f"{rule[0]}VALUE"
    return str(parameter.name).upper()


def _is_path(value: str) -> bool:
    return len(value) < 250 and Path(value).exists()
