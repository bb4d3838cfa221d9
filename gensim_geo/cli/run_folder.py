"""A run's folder. It is replaced only by a whole run, and only where the files are our own."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError, listing

CORPUS, MODEL, REPORT = "corpus.npz", "model.npz", "report.html"
RECORD = ".gensim-geo.json"  # file name -> checksums of what we wrote there


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class OutputFolder:
    """``names`` are all the files that this kind of run may write."""

    def __init__(self, path: Path, names: Sequence[str]) -> None:
        self.path, self.names = path, names
        nearest = next(folder for folder in (self.path.absolute(), *self.path.absolute().parents) if folder.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(
                f"cannot write to {self.path}: {nearest} is not a folder that you may write in. Choose another --out."
            )
        self._refuse_foreign(names)

    def _record(self) -> dict[str, list[str]]:
        try:
            return dict(json.loads((self.path / RECORD).read_text("utf-8")))
        except (FileNotFoundError, ValueError, TypeError):
            return {}

    def _refuse_foreign(self, names: Sequence[str]) -> None:
        record, present = self._record(), [self.path / name for name in names if os.path.lexists(self.path / name)]
        if foreign := [
            path.name for path in present if not path.is_file() or _checksum(path) not in record.get(path.name, ())
        ]:
            raise InputError(
                f"{self.path} has files that gensim-geo did not write, or that were changed since: {listing(foreign)}. "
                "Move them, or choose another --out."
            )

    def _write_record(self, record: dict[str, list[str]]) -> None:
        from ..support.storage import replacing

        with replacing(self.path / RECORD) as file:
            file.write(json.dumps(record).encode())

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """A folder to write the files in. They move into place if the block ends well."""
        self.path.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix="unfinished-", dir=self.path))
        try:
            yield draft
        except BaseException:
            shutil.rmtree(draft)
            raise
        try:
            self._refuse_foreign(self.names)
        except InputError as error:
            raise InputError(f"{error} This run's files are in {draft}.") from None
        old, new = self._record(), {path.name: [_checksum(path)] for path in draft.iterdir()}
        # Both versions are ours while the files move, in case this is cut short.
        self._write_record(old | {name: old.get(name, []) + sums for name, sums in new.items()})
        for name in self.names:
            if name in new:
                (draft / name).replace(self.path / name)
            else:  # an earlier run's file would be mistaken for this one's
                (self.path / name).unlink(missing_ok=True)
        self._write_record({name: sums for name, sums in old.items() if name not in self.names} | new)
        draft.rmdir()


def saved(run_folder: Path, name: str) -> Path:
    if not (run_folder / name).is_file():
        raise InputError(f"{run_folder} has no {name}. Give the folder that gensim-geo compare wrote with --out.")
    return run_folder / name
