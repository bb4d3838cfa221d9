"""The ``gensim-geo`` command. Heavy imports wait until a command runs, so that --help is quick."""

import errno
import sys

import click

from .. import __version__
from ..errors import InputError
from ..support.display import printable
from . import analyse, explore


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__)
def commands() -> None:
    """Find the words whose meaning, grammar or frequency differs between regions."""


for _command in (*analyse.COMMANDS, *explore.COMMANDS):
    commands.add_command(_command)


def main(arguments: list[str] | None = None) -> None:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has every script
    try:
        commands(arguments, prog_name="gensim-geo")
    except (InputError, OSError, MemoryError) as error:
        message = printable(str(error)) or "out of memory. Try --sample, or a smaller --vector-size."
        if getattr(error, "errno", None) == errno.ENOSPC:
            message += " Large corpora use temporary files too; TMPDIR says where."
        sys.exit(f"error: {message}")
