"""Folders for unfinished files. These can hold the whole corpus, so none may outlast its run for long.

A draft's owner holds a lock on a file in it. The system drops that lock however the owner ends, so a
later run can tell what kill -9 left behind from what another run is still writing.
"""

import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from ..errors import InputError

if sys.platform != "win32":
    import fcntl

LOCK = ".gensim-geo.lock"

PathLike = str | os.PathLike[str]


def _lock(file: IO[bytes]) -> None:
    if sys.platform != "win32":  # there, a file that is open cannot be removed, which is lock enough
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def clear_abandoned(parent: Path, prefix: str) -> None:
    """Remove the drafts whose owners have died."""
    for lock in list(parent.glob(f"{prefix}*/{LOCK}")):
        with suppress(OSError):  # its owner is alive, or it is not ours to remove
            if lock.stat().st_size and not lock.parent.is_symlink():
                with lock.open("r+b") as file:
                    _lock(file)
                lock.unlink()
                shutil.rmtree(lock.parent)


@contextmanager
def draft_folder(parent: Path, prefix: str, mode: int = 0o777) -> Iterator[Path]:
    """A new folder, which is removed at the end of the block or else by the next one with this prefix."""
    clear_abandoned(parent, prefix)
    folder = parent / f"{prefix}{uuid.uuid4().hex[:8]}"
    folder.mkdir(mode)
    try:
        with (folder / LOCK).open("xb", buffering=0) as lock:
            with suppress(OSError):  # where the file system has no locks, the draft is never taken for abandoned
                _lock(lock)
                lock.write(b"held")  # only now, so that a lock about to be taken is not mistaken for a dropped one
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes the place of ``path`` if the block ends well, and vanishes if not."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {target.parent}.")
    with draft_folder(target.parent, ".unfinished-") as folder:
        draft = folder / "file"
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
