"""The ``gensim-geo`` command. Heavy imports wait until a command runs, so that --help is quick."""

import errno
import gc
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from .. import __version__
from ..errors import InputError
from ..support.display import printable
from . import analyse, explore, senses


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__)
def commands() -> None:
    """Find the words whose meaning, grammar or frequency differs between regions."""


for _command in (*analyse.COMMANDS, *senses.COMMANDS, *explore.COMMANDS):
    commands.add_command(_command)


@contextmanager
def _unwinding_when_stopped() -> Iterator[None]:
    """By default these signals end the process at once, which would leave its unfinished files behind."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [number for number in numbers if in_main_thread and signal.getsignal(number) is signal.SIG_DFL]

    def handle_by(handler: Any) -> None:
        for number in numbers:
            signal.signal(number, handler)

    def stop(number: int, _: Any) -> None:
        handle_by(signal.SIG_IGN)  # a second signal must not cut the clearing short
        sys.exit(128 + number)

    handle_by(stop)
    try:
        yield
    finally:
        handle_by(signal.SIG_DFL)


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(100_000)  # importing and reading make many objects and few cycles
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has every script
    try:
        with _unwinding_when_stopped():
            # On Windows, Click would turn a quoted pattern into many arguments, which would be taken for regions.
            commands(arguments, prog_name="gensim-geo", windows_expand_args=False)
    except (InputError, OSError, MemoryError) as error:
        message = printable(str(error)) or "out of memory. Use part of the text, as with gensim-geo compare --sample."
        if getattr(error, "errno", None) == errno.ENOSPC:
            message += " Large corpora use temporary files too; TMPDIR says where."
        sys.exit(f"error: {message}")
